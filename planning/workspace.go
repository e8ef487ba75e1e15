package planning

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/disk"
)

// lockFile marks a workspace as ours to remove, once nobody holds it. Kept
// workspaces and those of the Python tool have none.
const lockFile = "workspace.lock"

// open makes the workspace, and holds it until Close.
func (d *Draft) open() (err error) {
	d.root = filepath.Join(d.request.Workspaces, d.request.Slug, strings.ToLower(rand.Text()))
	// The lock gets its name only once it is held, so that Sweep never sees it free.
	path := filepath.Join(d.root, lockFile)
	if d.lock, err = disk.Lock(path + ".new"); err != nil {
		return err
	}
	if err = os.Rename(path+".new", path); err == nil {
		d.workspace, err = d.live.CopyTo(filepath.Join(d.root, "work"))
	}
	return err
}

// keepEdits saves a review's edits from a failure, and adds where they are.
func (d *Draft) keepEdits(err error) error {
	if err == nil || !d.reviewed {
		return err
	}
	d.kept = true
	os.Remove(filepath.Join(d.root, lockFile))
	return fmt.Errorf("%w; the review's edits are kept in %s", err, d.workspace.Dir)
}

// Close removes the workspace, unless an error has named it as kept.
func (d *Draft) Close() error {
	defer d.lock.Close()
	if d.kept {
		return nil
	}
	return removeWorkspace(d.root)
}

func removeWorkspace(root string) error {
	err := disk.RemoveTree(root)
	os.Remove(filepath.Dir(root)) // Only if no other workspace is in it.
	return err
}

// Sweep removes what killed processes left in a Request's Workspaces.
//
// Deprecated: loop.Run and loop.Amend do this themselves.
func Sweep(workspaces string) {
	locks, _ := fs.Glob(os.DirFS(workspaces), "*/*/"+lockFile)
	for _, lock := range locks {
		// An owner may keep its workspace and let go between the two looks.
		if path := filepath.Join(workspaces, lock); !disk.Held(path) && disk.Exists(path) {
			removeWorkspace(filepath.Dir(path)) // The next sweep tries again.
		}
	}
}
