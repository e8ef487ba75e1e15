package main

import (
	"io"
	"strings"
)

// event is one of `go doc test2json`.
type event struct{ Action, Package, Test, Output string }

// renderer turns events back into the text of `go test`.
type renderer struct {
	out io.Writer
	// local says that no package was named, so that a passing one shows its output too.
	verbose, local bool
	// held are the events of each package that has not ended.
	held   map[string][]event
	failed bool
}

func (r *renderer) show(e event) {
	if e.Package == "" {
		io.WriteString(r.out, e.Output)
		return
	}
	r.held[e.Package] = append(r.held[e.Package], e)
	if e.Test == "" && statuses[e.Action] != "" {
		r.showPackage(r.held[e.Package], e.Action == "fail")
		delete(r.held, e.Package)
	}
}

func (r *renderer) flush() {
	for _, events := range r.held {
		r.showPackage(events, true)
	}
	if r.failed && !r.local {
		io.WriteString(r.out, "FAIL\n")
	}
}

func (r *renderer) showPackage(events []event, failed bool) {
	quiet, last := map[string]bool{}, ""
	for _, e := range events {
		quiet[e.Test] = e.Test != "" && (quiet[e.Test] || e.Action == "pass" || e.Action == "skip")
		if e.Output != "" {
			last = e.Output
		}
	}
	if r.failed = r.failed || failed; !r.verbose && !r.local && !failed {
		io.WriteString(r.out, last)
		return
	}
	// What a test logs is indented. It is shown only if the test fails, and under the line that says so.
	logs := map[string]string{}
	for _, e := range events {
		indent := strings.Repeat("    ", strings.Count(e.Test, "/"))
		switch {
		case r.verbose:
			io.WriteString(r.out, e.Output)
		case e.Test != "" && strings.HasPrefix(e.Output, "    "):
			logs[e.Test] += indent + e.Output
		case strings.HasPrefix(e.Output, "=== ") || quiet[e.Test] && strings.HasPrefix(e.Output, "--- "):
		case strings.HasPrefix(e.Output, "--- FAIL") && indent != "":
			logs[e.Test[:strings.LastIndex(e.Test, "/")]] += indent + e.Output + logs[e.Test]
			delete(logs, e.Test)
		case strings.HasPrefix(e.Output, "--- FAIL"):
			io.WriteString(r.out, e.Output+logs[e.Test])
			delete(logs, e.Test)
		default:
			io.WriteString(r.out, e.Output)
		}
	}
	// A test that crashed has no such line.
	for test, log := range logs {
		if !quiet[test] {
			io.WriteString(r.out, log)
		}
	}
}
