package migration

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"continuous-refactoring/internal/disk"
)

// ErrBlocked means that a publish did not begin, and the migration is unchanged.
var ErrBlocked = errors.New("cannot publish")

const (
	transactionsDir = "__transactions__"
	lockDir         = ".lock"
)

type lockOwner struct {
	PID       int    `json:"pid"`
	CreatedAt string `json:"created_at"`
	Operation string `json:"operation"`
}

// transaction is one publish. The lock is a directory, not a flock, because the
// Python tool must respect it too.
type transaction struct {
	live      Live
	workspace Migration
	operation string
	dir       string
}

func (l Live) begin(workspace Migration, operation string) transaction {
	var id [16]byte
	rand.Read(id[:])
	return transaction{l, workspace, operation, l.path(transactionsDir, fmt.Sprintf("%x", id))}
}

// Publish implements Store.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (l Live) Publish(workspace Migration, operation string) error {
	t := l.begin(workspace.Reload(), operation)
	if err := t.check(); err != nil {
		return fmt.Errorf("%w %s: %w", ErrBlocked, workspace.Slug, err)
	}
	for i, step := range t.steps() {
		if err := step(); err != nil && i == 0 {
			return err
		} else if err != nil {
			return errors.Join(err, l.rollBack(t.dir), l.unlock())
		}
	}
	return nil
}

func (t transaction) check() error {
	mode := PlanningSnapshot
	if m := t.workspace.Manifest; m != nil && m.Status.Runnable() {
		mode = ReadyPublish
	}
	if found := t.workspace.Check(mode); len(found) > 0 {
		return fmt.Errorf("%s: %s (%s)", filepath.Base(found[0].Path), found[0].Message, found[0].Code)
	}
	_, err := fingerprint(t.workspace.Dir)
	return err
}

// steps are in an order such that Recover can follow a crash after any of them.
func (t transaction) steps() []func() error {
	l, target := t.live, t.live.path(t.workspace.Slug)
	staged, rollback := filepath.Join(t.dir, "staged"), filepath.Join(t.dir, "rollback")
	return []func() error{
		l.lock,
		func() error {
			return disk.WriteJSON(l.path(transactionsDir, lockDir, "owner.json"), lockOwner{os.Getpid(), disk.Timestamp(time.Now()), t.operation})
		},
		func() error { return copyTree(t.workspace.Dir, staged) },
		func() error {
			if now, err := fingerprint(target); err != nil || now == t.workspace.origin {
				return err
			}
			return fmt.Errorf("%w %s: it was changed in the meantime; run the command again", ErrBlocked, t.workspace.Slug)
		},
		func() error {
			if err := os.Rename(target, rollback); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil
		},
		func() error { return errors.Join(os.Rename(staged, target), disk.Sync(l.path())) },
		func() error { return os.RemoveAll(t.dir) },
		l.unlock,
	}
}

func (l Live) lock() error {
	if err := os.MkdirAll(l.path(transactionsDir), 0o755); err != nil {
		return err
	}
	err := os.Mkdir(l.path(transactionsDir, lockDir), 0o755)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w: another process holds %s; wait for it to end", ErrBlocked, l.path(transactionsDir, lockDir))
	}
	return err
}

func (l Live) unlock() error {
	err := os.RemoveAll(l.path(transactionsDir, lockDir))
	os.Remove(l.path(transactionsDir)) // Only if it is empty.
	return err
}
