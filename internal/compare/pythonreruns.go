package compare

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
)

// This file has Python's tests rerun. Their driver rewrites them as it loads them, and tells what it found.

const conftest = "conftest.py"

// withFixtures gives the paths of some tests, after those of the files with their fixtures.
func (c *comparison) withFixtures(tests []*source.File) (paths []string) {
	for _, f := range c.files[oldSide] {
		isAbove := func(test *source.File) bool {
			return strings.HasPrefix(test.Path, strings.TrimSuffix(f.Path, conftest))
		}
		if path.Base(f.Path) == conftest && slices.ContainsFunc(tests, isAbove) {
			paths = append(paths, f.Path)
		}
	}
	for _, f := range tests {
		paths = append(paths, f.Path)
	}
	return paths
}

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
