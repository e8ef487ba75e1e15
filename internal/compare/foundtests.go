package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file chooses the tests of Python and JavaScript that are rerun, and takes in what is found in them.

// foundTests is what a driver tells of those that it has loaded.
type foundTests struct {
	Tests []struct {
		Name, Path string
		// Words are the names that its code uses.
		Words []string
	}
	Inputs []foundInput
	Spots  []foundSpot
}

type foundInput struct {
	Line int
	Code string
	// Value is nil for a statement.
	Value *value
}

type foundSpot struct {
	Line   int
	Code   string
	IsCall bool
}

// testsToRerun gives the few files that seem nearest to the change. It gives none if the change edits a test, since
// each side loads its own, or the terms of what is internal, which a test may call and no caller does.
func (c *comparison) testsToRerun(u *unit) (tests []*source.File) {
	const mostBytes = 120_000
	most := either(u.language == source.Python, 5, 15)
	if slices.ContainsFunc(c.Edits, func(e git.Edit) bool { return guard.IsTestByName(e.Path) || inFixtures().MatchString(e.Path) }) ||
		slices.ContainsFunc(u.probes[oldSide].functions, func(fn *source.Function) bool { return c.Scope.callersAreEdited(&entry{function: fn}) }) {
		return nil
	}
	nearness, size := map[*source.File]int{}, 0
	for _, f := range u.literals.tests {
		nearness[f] = c.Scope.nearnessOfCalls(f.Content)
	}
	for _, f := range slices.SortedStableFunc(slices.Values(u.literals.tests), func(a, b *source.File) int { return nearness[b] - nearness[a] }) {
		hasTests := u.language != source.Python || strings.Contains(f.Content, "def test")
		if hasTests && len(tests) < most && size+len(f.Content) <= mostBytes {
			tests, size = append(tests, f), size+len(f.Content)
		}
	}
	return tests
}

// testNamed takes the title of one of JavaScript's, which a plain script has not.
func testNamed(title string) string {
	return either(title == "", "the test", "the test "+strconv.Quote(text.Ellipsize(title, 60)))
}

// rehearsalOf gives an empty one unless both sides have found the same.
func (u *unit) rehearsalOf(found [2]*foundTests) *rehearsal {
	r := &rehearsal{inputs: map[string]*input{}}
	if found[oldSide] == nil || string(encoded(found[oldSide])) != string(encoded(found[newSide])) {
		return r
	}
	places := cmp.Or(u.marked, found[oldSide])
	constants := map[kind]*shape{}
	for i, f := range places.Inputs {
		if f.Value != nil && isUsualEncoding(*f.Value) {
			continue
		}
		if in := r.addInput(i, excerpt{f.Line, f.Code}); f.Value != nil {
			if constants[f.Value.Kind] == nil {
				constants[f.Value.Kind] = union()
			}
			in.role, in.own, in.parameter.shape = ofConstant, *f.Value, constants[f.Value.Kind]
			in.parameter.shape.learn(in.own)
		}
	}
	for _, f := range places.Spots {
		r.spots = append(r.spots, spot{excerpt{f.Line, f.Code}, f.IsCall})
	}
	nearness, nearnessOf := map[*test]int{}, u.scope.nearnessOfType()
	for _, f := range found[oldSide].Tests {
		t := &test{path: f.Path}
		for _, word := range f.Words {
			nearness[t] = max(nearness[t], nearnessOf(word))
		}
		r.add(t, either(u.language == source.JavaScript, testNamed(f.Name), f.Name))
	}
	// Those that seem far are still tried, in an order that soon gets to each file.
	slices.SortStableFunc(r.tests, func(a, b *test) int { return 16*(nearness[b]-nearness[a]) + a.Number%16 - b.Number%16 })
	return r
}
