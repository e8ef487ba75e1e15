package git

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// stampRefs changes whenever a ref other than the run's branch does. It spares a
// run of git for the usual attempt, which moves none.
func (s *Snapshot) stampRefs() string {
	c := s.checkout
	except := cmp.Or(s.Branch, c.follows)
	var stamp strings.Builder
	for _, name := range []string{"packed-refs", "logs/" + stashRef} {
		if info, err := os.Stat(filepath.Join(c.CommonDir, name)); err == nil {
			fmt.Fprintln(&stamp, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, root := range []string{"refs/heads", "refs/tags", stashRef, "reftable/tables.list"} {
		filepath.WalkDir(filepath.Join(c.CommonDir, root), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && path != filepath.Join(c.CommonDir, except) {
				content, _ := os.ReadFile(path)
				fmt.Fprintln(&stamp, path, string(content))
			}
			return nil
		})
	}
	return stamp.String()
}
