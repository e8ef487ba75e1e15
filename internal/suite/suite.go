// Package suite owns what a run of validation did: which tests passed, and which
// code they reached. Probes in the runners tell it, with no change to the command.
package suite

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// Test names one test, or one case of it.
type Test struct {
	// Language is "" for a test that a JUnit report tells of.
	Language source.Language `json:"language"`
	// File is from the top of the tree, if known. For Go it is the package's directory.
	File string `json:"file"`
	// Suite is the class or group, Name the function or title, and Case the subtest
	// or parameters.
	Suite string `json:"suite"`
	Name  string `json:"name"`
	Case  string `json:"case"`
}

func (t Test) String() string {
	name := t.Name
	if !strings.Contains(name, t.Suite) {
		name = t.Suite + " " + name
	}
	if t.Case != "" {
		name += "/" + t.Case
	}
	return text.Ellipsize(text.Line(name), 100)
}

// Tests counts tests, since a command may run one twice, and two may share a name.
type Tests map[Test]int

// Total is how many there are.
func (ts Tests) Total() (n int) {
	for _, count := range ts {
		n += count
	}
	return n
}

// Without gives those that others lacks.
func (ts Tests) Without(others Tests) Tests {
	left := Tests{}
	for t, n := range ts {
		if n > others[t] {
			left[t] = n - others[t]
		}
	}
	return left
}

// Names gives each once, as people call it.
func (ts Tests) Names() (names []string) {
	for _, t := range ts.Sorted() {
		names = append(names, t.String())
	}
	return slices.Compact(names)
}

// Sorted lists each once.
func (ts Tests) Sorted() []Test {
	return slices.SortedFunc(maps.Keys(ts), func(a, b Test) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Case, b.Case))
	})
}

// List is how each test fared. A test that may fail without harm counts as skipped.
type List struct {
	Passed, Failed, Skipped Tests
	// Crashed says that some of the failures stand for a build error or a crash.
	Crashed bool
}

// Known reports whether any runner told of a test.
func (l List) Known() bool { return len(l.Passed)+len(l.Failed)+len(l.Skipped) > 0 }

// All gives every test, however it fared.
func (l List) All() []Test {
	return slices.Concat(l.Passed.Sorted(), l.Failed.Sorted(), l.Skipped.Sorted())
}

func (l *List) add(t Test, status string) {
	tests := &l.Skipped
	switch status {
	case "passed":
		tests = &l.Passed
	case "failed":
		tests = &l.Failed
	}
	if *tests == nil {
		*tests = Tests{}
	}
	(*tests)[t]++
}

// Place is a function, by its file and its index there.
type Place struct {
	Path     string `json:"path"`
	Function int    `json:"function"`
}

// WholeFile is the index that stands for the loading of a file.
const WholeFile = -1

// PlaceOf gives a function's.
func PlaceOf(fn *source.Function) Place { return Place{fn.File.Path, fn.Index} }

// Run is what the probes saw.
type Run struct {
	List
	// Probed says that they were there to see it.
	Probed bool
	// Reached are those of the watched places that ran.
	Reached map[Place]bool
	// Calls are arguments that the recorded functions got, in the form that compare reads.
	Calls map[Place][]json.RawMessage
	// Traces are series of the tests' calls that got to a traced function, likewise.
	Traces []json.RawMessage
	// Python and Node are the programs that ran watched code, and PythonPath is where that
	// Python looked for modules.
	Python, Node string
	PythonPath   []string
	// Foreign are the files of the user's own checkout that it ran, from the top of that.
	Foreign []string
}

// WasSlowed reports whether a probe stopped the code to note a call. Go's has a run of its own for that.
func (r Run) WasSlowed() bool {
	for place := range r.Reached {
		if place.Function != WholeFile && source.LanguageOf(place.Path) != source.Go {
			return true
		}
	}
	return false
}
