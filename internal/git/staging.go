package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"continuous-refactoring/internal/disk"
)

// stagingArea keeps the real index in step with the driver's own.
type stagingArea struct {
	checkout *Checkout
	layout   layout
	// file is the real index when last seen, and tree what it held then.
	file fs.FileInfo
	tree string
}

func (a *stagingArea) look() { a.file, _ = os.Stat(a.checkout.Index.file) }

func (a *stagingArea) changed() bool {
	now, err := os.Stat(a.checkout.Index.file)
	return err != nil || a.file == nil || !disk.Untouched(a.file, now)
}

func (a *stagingArea) holds(tree string) bool { return a.tree == tree && !a.changed() }

// install makes the real index a copy of that of files.
func (a *stagingArea) install(files *workingFiles) error {
	if err := copyIndex(files.index.file, a.checkout.Index.file); err != nil {
		return err
	}
	err := a.checkout.Index.mark(a.layout, "--")
	a.look()
	a.tree = files.tree
	return err
}

// lockPatience is how long a live git, such as an editor's, gets to finish.
const lockPatience = 1500 * time.Millisecond

func (c *Checkout) locks(branch string) []string {
	locks := []string{c.Index.file + ".lock", filepath.Join(c.GitDir, "HEAD.lock")}
	for _, dir := range slices.Compact([]string{c.GitDir, c.CommonDir}) {
		locks = append(locks, filepath.Join(dir, "reftable/tables.list.lock"))
	}
	if branch != "" {
		locks = append(locks, filepath.Join(c.CommonDir, branch+".lock"))
	}
	return locks
}

// clearLocks removes the lock files of a git that was killed with the attempt.
func (c *Checkout) clearLocks(branch string, crash crash, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for _, lock := range c.locks(branch) {
		for disk.Exists(lock) && time.Now().Before(deadline) {
			time.Sleep(20 * time.Millisecond)
		}
		if disk.Exists(lock) && !crash.precedes(lock) {
			if err := os.Remove(lock); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}
