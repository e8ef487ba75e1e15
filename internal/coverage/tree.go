package coverage

import (
	"path/filepath"

	"continuous-refactoring/internal/disk"
)

// No system opens a longer path, so following its links would be wasted work.
const pathLimit = 4096

// A tree is the directory that the tests ran in. Some tools spell it as given,
// and others with its symbolic links followed.
type tree struct {
	dir, resolved string
	// reportDir is where the report is, or "".
	reportDir string
}

// baseOf gives the directory that a report's relative names start from. A tool that ran in a
// sub-package wrote the report below that, so it is the nearest that has the most of them.
func (t tree) baseOf(names []string) string {
	const sample = 50
	base, most := t.resolved, 0
	for dir := t.locate(t.reportDir); ; dir = filepath.Dir(dir) {
		if _, inside := disk.Within(t.resolved, dir); !inside {
			return base
		}
		found := 0
		for _, name := range names[:min(len(names), sample)] {
			if !filepath.IsAbs(name) && disk.Exists(filepath.Join(dir, name)) {
				found++
			}
		}
		if found > most {
			base, most = dir, found
		}
		if dir == t.resolved {
			return base
		}
	}
}

func newTree(dir string) tree {
	dir = filepath.Clean(dir)
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		resolved = dir
	}
	return tree{dir: dir, resolved: resolved}
}

// locate gives one absolute spelling for a path that is absolute or relative to
// the tree.
func (t tree) locate(name string) string {
	name = disk.From(t.resolved, name)
	if _, inside := disk.Within(t.resolved, name); inside {
		return name
	}
	if relative, inside := disk.Within(t.dir, name); inside {
		return filepath.Join(t.resolved, relative)
	}
	if len(name) <= pathLimit {
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			return resolved
		}
	}
	return name
}
