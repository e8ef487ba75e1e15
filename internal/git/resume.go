package git

import (
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"continuous-refactoring/internal/disk"
)

// Resume readies a snapshot that a dead run left in its journal. Whatever was
// written after lastAlive is the user's, and stays.
func (s *Snapshot) Resume(c *Checkout, lastAlive time.Time) error {
	s.checkout, s.crashed = c, lastAlive
	for path := range s.Overlooked {
		c.Overlook(c.Path(path))
	}
	if err := s.clearLocks(0); err != nil {
		return err
	}
	now, err := s.copyRealIndex()
	if err != nil {
		// A power cut can leave the index half written.
		if err := os.RemoveAll(s.index()); err != nil {
			return err
		}
	}
	s.realIndex, s.Layout.dirs = nil, map[string]bool{}
	maps.Copy(s.Layout.dirs, now.dirs)
	if err := s.setBase(s.Base); err != nil {
		return err
	}
	// The real index may hold what the agent forced into it, such as ignored files.
	s.tree = s.baseTree
	if _, err := c.do(command{index: s.index(), args: []string{"read-tree", "--reset", s.Base}}); err != nil {
		return err
	}
	for _, sub := range s.Submodules {
		if checkout, err := Open(sub.Root, c.env); err == nil && checkout.Root == sub.Root {
			if err := sub.Resume(checkout, lastAlive); err != nil {
				return err
			}
		}
	}
	s.Submodules = slices.DeleteFunc(s.Submodules, func(sub *Snapshot) bool { return sub.checkout == nil })
	return nil
}

// usersOwn reports whether the file at path was written after a crash.
func (s *Snapshot) usersOwn(path string) bool {
	if s.crashed.IsZero() {
		return false
	}
	info, err := os.Lstat(path)
	return err == nil && info.ModTime().After(s.crashed)
}

// Relocate follows a checkout that was moved or copied since the snapshot, so
// that recovery never writes to the old place.
func (s *Snapshot) Relocate(to *Checkout) { s.relocate(s.Root, to.Root) }

func (s *Snapshot) relocate(from, to string) {
	moved := func(old string) string {
		if relative, inside := disk.Within(from, old); inside {
			return path.Join(to, relative)
		}
		return old
	}
	control := controlFiles{}
	for name, file := range s.Control {
		control[moved(name)] = file
	}
	s.Root, s.Trace, s.Control = moved(s.Root), moved(s.Trace), control
	for _, sub := range s.Submodules {
		sub.relocate(from, to)
	}
}
