package migration

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
)

// longestPublish is the age at which a lock's process id must be another
// process's by now.
const longestPublish = 10 * time.Minute

// Recover finishes or undoes the publishes of processes that died, whichever
// tool they were. Each migration ends up whole, old or new. While a live
// process holds the lock, the error wraps ErrBlocked.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (l Live) Recover() error {
	if owner, since, held := l.lockOwner(); held {
		if owner.PID == 0 { // It may be about to write its name.
			time.Sleep(min(time.Until(since.Add(time.Second)), time.Second))
			owner, since, _ = l.lockOwner()
		}
		if owner.PID != os.Getpid() && proc.Alive(owner.PID) && time.Since(since) < longestPublish {
			return fmt.Errorf("%w: process %d holds %s; wait for it to end", ErrBlocked, owner.PID, l.path(transactionsDir, lockDir))
		}
	}
	for _, dir := range l.transactions() {
		if err := l.rollBack(dir); err != nil {
			return err
		}
	}
	return l.unlock()
}

func (l Live) lockOwner() (owner lockOwner, since time.Time, held bool) {
	info, err := os.Stat(l.path(transactionsDir, lockDir))
	if err != nil {
		return owner, since, false
	}
	source, _ := disk.ReadText(l.path(transactionsDir, lockDir, "owner.json"), fileLimit)
	disk.Decode(source, &owner) // An unreadable owner is no owner.
	return owner, info.ModTime(), true
}

func (l Live) transactions() []string {
	entries, _ := os.ReadDir(l.path(transactionsDir))
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != lockDir {
			dirs = append(dirs, l.path(transactionsDir, entry.Name()))
		}
	}
	return dirs
}

// rollBack puts the old migration back if the new one never took its place.
func (l Live) rollBack(transaction string) error {
	old := filepath.Join(transaction, "rollback")
	manifest, err := loadManifest(filepath.Join(old, manifestFile))
	switch unswapped := disk.Exists(filepath.Join(transaction, "staged")) || disk.Exists(filepath.Join(transaction, "failed")); {
	case err == nil && filepath.IsLocal(manifest.Name) && !disk.Exists(l.path(manifest.Name)):
		if err := os.Rename(old, l.path(manifest.Name)); err != nil {
			return err
		}
	case err != nil && unswapped && disk.Exists(old):
		return fmt.Errorf("%s holds a migration whose name cannot be read; move it back into %s yourself", old, l.path())
	}
	return os.RemoveAll(transaction)
}

// Leftovers gives the findings on unfinished publishes.
func (l Live) Leftovers() []Finding {
	var f findings
	root := l.path(transactionsDir)
	if disk.Exists(root) && !disk.IsDir(root) {
		f.add("transaction-root-invalid", root, "Planning transaction root is not a directory.")
	}
	if owner, since, held := l.lockOwner(); held {
		f.add("publish-lock-present", filepath.Join(root, lockDir), "Planning publish lock is present; mtime=%s; pid=%d, operation=%s, created_at=%s.",
			since.Format("2006-01-02T15:04:05-07:00"), owner.PID, owner.Operation, owner.CreatedAt)
	}
	for _, dir := range l.transactions() {
		f.add("transaction-leftover", dir, "Planning transaction directory is still present.")
	}
	return f
}
