package main

import (
	"bytes"
	"strings"
)

// fate tells tests that failed from packages that did not build, or that crashed.
type fate struct {
	failedTests []string
	// failing are the packages with such a test, and ended those whose tests came to their end.
	failing, ended []string
	broken         bool
}

func (f *fate) follow(e event, line []byte) {
	switch {
	case e.Action == "fail" && e.Test != "":
		f.failing = append(f.failing, e.Package)
		if !strings.Contains(e.Test, "/") {
			f.failedTests = append(f.failedTests, e.Test)
		}
	case e.Action == "fail":
		f.broken = f.broken || !contains(f.failing, e.Package) || !contains(f.ended, e.Package)
	case e.Test == "" && e.Output == "FAIL\n":
		f.ended = append(f.ended, e.Package)
	case e.Action == "build-fail" || bytes.HasPrefix(line, []byte("FAIL")): // Before Go 1.24 that is no event.
		f.broken = true
	}
}

func (f *fate) onlyTestsFailed() bool { return len(f.failedTests) > 0 && !f.broken }
