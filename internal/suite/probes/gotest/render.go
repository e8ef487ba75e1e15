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
	held map[string][]event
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
}

func (r *renderer) showPackage(events []event, failed bool) {
	quiet, last := map[string]bool{}, ""
	for _, e := range events {
		quiet[e.Test] = e.Test != "" && (quiet[e.Test] || e.Action == "pass" || e.Action == "skip")
		if e.Output != "" {
			last = e.Output
		}
	}
	if !r.verbose && !r.local && !failed {
		io.WriteString(r.out, last)
		return
	}
	for _, e := range events {
		// What a test logs is indented, and is shown only if it fails.
		onlyVerbose := strings.HasPrefix(e.Output, "=== ") || quiet[e.Test] && (strings.HasPrefix(e.Output, "    ") || strings.HasPrefix(e.Output, "--- "))
		if r.verbose || !onlyVerbose {
			io.WriteString(r.out, e.Output)
		}
	}
}
