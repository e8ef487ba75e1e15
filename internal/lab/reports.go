package lab

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/glob"
	"continuous-refactoring/internal/suite"
)

// expectedReports are the JUnit files that match a glob, as they were before
// validation ran.
type expectedReports struct {
	dir, pattern string
	before       map[string]fs.FileInfo
}

func expectReports(dir, pattern string) expectedReports {
	e := expectedReports{dir: dir, pattern: pattern}
	e.before = e.find()
	return e
}

func (e expectedReports) find() map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	if e.pattern == "" {
		return found
	}
	// The walk begins below what the glob spells out.
	whole := disk.From(e.dir, e.pattern)
	top := whole
	for strings.ContainsAny(strings.TrimPrefix(top, e.dir), "*?[") {
		top = filepath.Dir(top)
	}
	matches := glob.Compile(strings.TrimPrefix(whole, top+"/"))
	filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ".git" || entry.Name() == "node_modules") && entry.IsDir() {
			return fs.SkipDir
		}
		if named := top == whole && (path == top || filepath.Ext(path) == ".xml"); named || matches.Match(strings.TrimPrefix(path, top+"/")) {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				found[path] = info
			}
		}
		return nil
	})
	return found
}

// addTo reads those that validation wrote. A test that a probe told of counts once.
func (e expectedReports) addTo(list *suite.List) error {
	var written []string
	for path, now := range e.find() {
		if before := e.before[path]; before == nil || !disk.Untouched(before, now) {
			written = append(written, path)
		}
	}
	slices.Sort(written)
	return list.AddReports(written)
}
