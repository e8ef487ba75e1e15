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
