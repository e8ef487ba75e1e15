package compare

import (
	"encoding/json"
	"slices"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/text"
)

// This file finds the files that only serve to make arguments.

var className = text.Regexp(`\b[A-Z][a-z]\w+`)

// addSupport finds the classes that the reaching functions name among their parameters.
func (s *Scope) addSupport() {
	var names []string
	for _, fn := range s.Recorded() {
		names = append(names, slices.DeleteFunc(className().FindAllString(fn.File.Content[fn.Start:fn.Body], -1), fn.File.Defines)...)
	}
	s.addClasses(names)
}

var passedClass = text.Regexp(`"kind": ?"object", ?"type": ?"(\w+)"`)

// addPassed finds those of the objects that the tests have passed, the nearest function's first.
func (s *Scope) addPassed(recorded []*source.Function, calls map[suite.Place][]json.RawMessage) {
	var names []string
	for _, fn := range slices.SortedStableFunc(slices.Values(recorded), func(a, b *source.Function) int { return s.nearness(nameOf(b)) - s.nearness(nameOf(a)) }) {
		for _, call := range calls[suite.PlaceOf(fn)] {
			for _, m := range passedClass().FindAllSubmatch(call, -1) {
				names = append(names, string(m[1]))
			}
		}
	}
	s.addClasses(names)
}

func (s *Scope) addClasses(names []string) {
	const most = 6
	asked := map[string]bool{}
	for _, name := range names {
		if asked[name] || len(asked) >= most || slices.ContainsFunc(slices.Concat(s.files, s.support), func(f *source.File) bool { return f.Defines(name) }) {
			continue
		}
		asked[name] = true
		for _, f := range slices.Concat(s.project.Containing("class "+name), s.project.Containing("function "+name)) {
			if f.Language != source.Go && len(s.onSide(newSide, f.Language)) > 0 && f.Defines(name) && canCall(f) && !s.has(f) && !isSample().MatchString(f.Path) {
				s.support = append(s.support, f)
			}
		}
	}
}
