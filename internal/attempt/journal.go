package attempt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
)

// The files that a run keeps in the driver's part of the git directory.
const (
	lockFile = "lock"
	// runFile describes the run, and its modification time is the heartbeat.
	runFile = "run.json"
	// obituaryFile appears when the last process of a crashed run has ended.
	obituaryFile   = "ended"
	journalPattern = "journal-*.json"

	journalVersion = 1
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
	// Worktrees is the directory that holds those of isolated workers.
	Worktrees string `json:"worktrees"`
}

// journal is written before an attempt begins and removed when it has settled.
type journal struct {
	Version  int           `json:"version"`
	Name     string        `json:"name"`
	Worker   int           `json:"worker"`
	Snapshot *git.Snapshot `json:"snapshot"`
	// HeldBase and HeldTree are a change that the files do not show in full.
	HeldBase string `json:"held_base,omitempty"`
	HeldTree string `json:"held_tree,omitempty"`
}

func readVersioned(path string, into any) error {
	source, err := disk.ReadText(path, journalLimit)
	if err != nil {
		return err
	}
	var header struct{ Version int }
	if err = disk.Decode(source, &header); err == nil {
		if err := disk.CheckVersion(path, header.Version, journalVersion); err != nil {
			return err
		}
		err = disk.Decode(source, into)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged (%w); check the checkout with `git status`, then remove that file", path, err)
	}
	return nil
}

func (p *Pipeline) takeLock() (err error) {
	p.lock, err = disk.TryLock(p.Checkout.Private(lockFile))
	if errors.Is(err, disk.ErrLocked) {
		return inUse(p.Checkout)
	}
	return err
}

func inUse(c *git.Checkout) error {
	holder := "another run"
	var run runRecord
	if readVersioned(c.Private(runFile), &run) == nil {
		holder = fmt.Sprintf("run %s (pid %d, started %s)", run.RunID, run.PID, run.Started)
	}
	return fmt.Errorf("%s is using %s; wait for it to end, or stop it", holder, c.Root)
}

// Inspect tells, without changing anything, whether a run holds the checkout
// (as an error) or died in it.
func Inspect(c *git.Checkout) (crashed bool, err error) {
	if disk.Held(c.Private(lockFile)) {
		return false, inUse(c)
	}
	return len(journals(c)) > 0, nil
}

func journals(c *git.Checkout) []string {
	names, _ := fs.Glob(os.DirFS(c.Private()), journalPattern)
	for i, name := range names {
		names[i] = c.Private(name)
	}
	return names
}

// announce records the run, so that a later one can find what it leaves.
func (p *Pipeline) announce() (err error) {
	if p.family, err = proc.StartFamily(p.Checkout.Private(obituaryFile)); err != nil {
		return err
	}
	path := p.Checkout.Private(runFile)
	record := runRecord{Version: journalVersion, RunID: p.RunID, PID: os.Getpid(), Started: disk.Timestamp(p.Now()), Family: p.family.ID, Branch: p.branch, Worktrees: p.worktrees}
	if err := disk.WriteJSON(path, record); err != nil {
		p.family.Close()
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	p.stopHeartbeat = func() {
		cancel()
		<-stopped
	}
	go func() {
		defer close(stopped)
		for proc.Sleep(ctx, heartbeat) == nil {
			os.Chtimes(path, time.Time{}, time.Now())
		}
	}()
	return nil
}

// retire removes the traces of a run, unless an attempt of it is still unsettled.
func (p *Pipeline) retire(worktrees string) error {
	if len(journals(p.Checkout)) > 0 {
		return os.WriteFile(p.Checkout.Private(obituaryFile), nil, 0o600)
	}
	if strings.HasPrefix(filepath.Base(worktrees), "worktrees-") {
		if err := p.Checkout.RemoveWorktrees(worktrees); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(p.Checkout.Private(runFile)), os.RemoveAll(p.Checkout.Private(obituaryFile)))
}

func (w *Worker) journalPath() string {
	return w.pipeline.Checkout.Private(fmt.Sprintf("journal-%d.json", w.number))
}

// begin records the clean checkout durably, before anything may change it.
func (w *Worker) begin(name string) (err error) {
	if w.switched {
		return fmt.Errorf("another branch was checked out in %s during the run; run again to work on it", w.checkout.Root)
	}
	if err := w.Sync(); err != nil {
		return err
	}
	if w.snapshot, err = w.checkout.Record(); err != nil {
		return err
	}
	return w.writeJournal(name, git.Change{})
}

func (w *Worker) writeJournal(name string, held git.Change) error {
	return disk.WriteJSON(w.journalPath(), journal{
		Version: journalVersion, Name: name, Worker: w.number, Snapshot: w.snapshot, HeldBase: held.Base, HeldTree: held.Tree,
	})
}

// clearJournal needs no sync: recovering a settled attempt changes nothing.
func (w *Worker) clearJournal() error {
	w.snapshot = nil
	return os.Remove(w.journalPath())
}
