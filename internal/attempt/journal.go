package attempt

import (
	"fmt"
	"io/fs"
	"os"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
)

// The files that a run keeps in the driver's part of the git directory.
const (
	lockFile = "lock"
	// runFile describes the run, and its modification time is the heartbeat.
	runFile = "run.json"
	// endedFile appears when the last process of a crashed run has ended.
	endedFile = "ended"
	// stopFile holds the id of a run that is asked to end.
	stopFile       = "stop"
	journalPattern = "journal-*.json"

	runVersion     = 1
	journalVersion = 2
	journalLimit   = 256 << 20
	heartbeat      = 2 * time.Second
)

type runRecord struct {
	Version int    `json:"version"`
	RunID   string `json:"run_id"`
	PID     int    `json:"pid"`
	Started string `json:"started_at"`
	Family  string `json:"family"`
	Branch  string `json:"branch"`
	// Worktrees is the directory that holds the checkouts of isolated workers.
	Worktrees string `json:"worktrees"`
}

// journal is written before an attempt begins and removed when it has settled.
type journal struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Worker  int    `json:"worker"`
	// Snapshot is that of the user's checkout, and Private that of a worker's. In
	// version 1, a worker had a Snapshot of a linked worktree.
	Snapshot *git.Record        `json:"snapshot,omitempty"`
	Private  *git.PrivateRecord `json:"private,omitempty"`
	// HeldBase and HeldTree are a change that the files do not show in full.
	HeldBase string `json:"held_base,omitempty"`
	HeldTree string `json:"held_tree,omitempty"`
}

func readVersioned(path string, known int, into any) error {
	source, err := disk.ReadText(path, journalLimit)
	if err != nil {
		return err
	}
	var header struct{ Version int }
	if err = disk.Decode(source, &header); err == nil {
		if err := disk.CheckVersion(path, header.Version, known); err != nil {
			return err
		}
		err = disk.Decode(source, into)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged (%w); check the checkout with `git status`, then remove that file", path, err)
	}
	return nil
}

func journals(c *git.Checkout) []string {
	names, _ := fs.Glob(os.DirFS(c.Private()), journalPattern)
	for i, name := range names {
		names[i] = c.Private(name)
	}
	return names
}

func journalPath(c *git.Checkout, worker int) string {
	return c.Private(fmt.Sprintf("journal-%d.json", worker))
}
