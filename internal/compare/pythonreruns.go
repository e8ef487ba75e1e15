package compare

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/source"
)

// This file has Python's tests rerun. Their driver rewrites them as it loads them, and tells what it found.

// foundTests is what a driver tells of those that it has loaded.
type foundTests struct {
	Tests []struct {
		Name, Path string
		// Words are the names that its code uses.
		Words []string
	}
	Inputs []struct {
		Line int
		Code string
		// Value is nil for a statement.
		Value *value
	}
	Spots []struct {
		Line   int
		Code   string
		IsCall bool
	}
}

// testsToRerun gives the few files that seem nearest to the change, after those with their fixtures. It gives
// none if the change edits a test, since each side loads its own.
func (c *comparison) testsToRerun(near []*source.File) (paths []string) {
	const most, mostBytes = 5, 120_000
	if slices.ContainsFunc(c.Edits, func(e git.Edit) bool { return guard.IsTestByName(e.Path) || inFixtures().MatchString(e.Path) }) {
		return nil
	}
	nearness, size := map[*source.File]int{}, 0
	for _, f := range near {
		nearness[f] = c.Scope.nearnessOfCalls(f.Content)
	}
	for _, f := range slices.SortedStableFunc(slices.Values(near), func(a, b *source.File) int { return nearness[b] - nearness[a] }) {
		if strings.Contains(f.Content, "def test") && len(paths) < most && size+len(f.Content) <= mostBytes {
			paths, size = append(paths, f.Path), size+len(f.Content)
		}
	}
	var shared []string
	for _, f := range c.files[oldSide] {
		isAbove := func(test string) bool { return strings.HasPrefix(test, strings.TrimSuffix(f.Path, conftest)) }
		if path.Base(f.Path) == conftest && slices.ContainsFunc(paths, isAbove) {
			shared = append(shared, f.Path)
		}
	}
	return append(shared, paths...)
}

const conftest = "conftest.py"

// pythonRehearsal gives u with drivers that load some tests.
func (c *comparison) pythonRehearsal(u *unit, tests, roots []string) *unit {
	rehearsed := *u
	for side := range rehearsed.launches {
		s := &rehearsed.launches[side].setup
		s.Tree = filepath.Join(s.Root, c.Subdir)
		for _, file := range tests {
			root := c.rootOf(file, roots, side)
			s.Tests = append(s.Tests, module{Path: file, Name: moduleName(file, root), Support: path.Base(file) == conftest})
			s.Paths = append(slices.Clip(s.Paths), filepath.Join(s.Root, root))
		}
	}
	return &rehearsed
}

// rehearsalOf gives an empty one unless both sides have found the same.
func (u *unit) rehearsalOf(found [2]*foundTests) *rehearsal {
	r := &rehearsal{inputs: map[string]*input{}}
	if found[oldSide] == nil || string(encoded(found[oldSide])) != string(encoded(found[newSide])) {
		return r
	}
	constants := map[kind]*shape{}
	for i, f := range found[oldSide].Inputs {
		in := &input{excerpt: excerpt{f.Line, f.Code}, keyword: strconv.Itoa(i), role: ofStatement, own: countOf(1), parameter: &parameter{Optional: true, shape: &shape{Kind: intKind, closed: true}}}
		if f.Value != nil {
			if constants[f.Value.Kind] == nil {
				constants[f.Value.Kind] = union()
			}
			in.role, in.own, in.parameter.shape = ofConstant, *f.Value, constants[f.Value.Kind]
			in.parameter.shape.learn(in.own)
		}
		r.inputs[in.keyword] = in
	}
	for _, f := range found[oldSide].Spots {
		r.spots = append(r.spots, spot{excerpt{f.Line, f.Code}, f.IsCall})
	}
	nearness, nearnessOf := map[*test]int{}, u.scope.nearnessOfType()
	for _, f := range found[oldSide].Tests {
		t := &test{path: f.Path}
		for _, word := range f.Words {
			nearness[t] = max(nearness[t], nearnessOf(word))
		}
		r.add(t, f.Name)
	}
	// Those that seem far are still tried, in an order that soon gets to each file.
	slices.SortStableFunc(r.tests, func(a, b *test) int { return 16*(nearness[b]-nearness[a]) + a.Number%16 - b.Number%16 })
	return r
}
