package attempt

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/state"
)

// heartbeatSlack allows for heartbeats that a power cut kept from the disk.
const heartbeatSlack = time.Minute

// Recover settles what a dead run left in a checkout, if anything. It refuses a
// checkout that a live run holds.
func Recover(checkout *git.Checkout, store func() (state.Store, error), events event.Sink) error {
	crashed, err := Inspect(checkout)
	if err != nil || !crashed {
		return err
	}
	p := &Pipeline{Options: Options{Checkout: checkout, Events: events}}
	if p.Store, err = store(); err != nil {
		return err
	}
	if err := p.takeLock(); err != nil {
		return err
	}
	defer p.lock.Close()
	return p.recoverDeadRun()
}

// recoverDeadRun ends what a crashed run left running, then settles its
// attempts the way the run itself would have.
func (p *Pipeline) recoverDeadRun() error {
	dead := runRecord{RunID: "(unknown)"}
	err := readVersioned(p.Checkout.Private(runFile), &dead)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lastAlive := p.lastAlive()
	if survivors := proc.EndFamily(dead.Family); survivors > 0 {
		lastAlive = time.Now()
		p.Events.Emit(event.Warnf(event.Notice, nil, "stopped %s that outlived run %s", text.Count(survivors, "program"), dead.RunID))
	}
	for _, path := range journals(p.Checkout) {
		if err := p.recoverJournal(path, dead, lastAlive); err != nil {
			return fmt.Errorf("cannot recover from run %s, which did not end properly: %w", dead.RunID, err)
		}
		p.Events.Emit(event.Warnf(event.Notice, nil, "recovered from run %s, which did not end properly; the tree is restored", dead.RunID))
	}
	return p.retire(dead.Worktrees)
}

// lastAlive is the latest time at which the dead run can have written a file.
func (p *Pipeline) lastAlive() time.Time {
	if info, err := os.Stat(p.Checkout.Private(obituaryFile)); err == nil {
		return info.ModTime()
	}
	if info, err := os.Stat(p.Checkout.Private(runFile)); err == nil {
		return info.ModTime().Add(heartbeatSlack)
	}
	return time.Now()
}

func (p *Pipeline) recoverJournal(path string, dead runRecord, lastAlive time.Time) error {
	var j journal
	if err := readVersioned(path, &j); err != nil {
		return err
	}
	if j.Snapshot == nil {
		return fmt.Errorf("%s holds no snapshot; check the checkout with `git status`, then remove that file", path)
	}
	w := &Worker{pipeline: p, number: j.Worker, checkout: p.Checkout, snapshot: j.Snapshot}
	var err error
	switch {
	case !w.isolated():
		j.Snapshot.Relocate(p.Checkout)
	case !disk.IsDir(j.Snapshot.Root):
		return os.Remove(path) // Someone removed the worktree, and all that was in it.
	default:
		// Nothing in a worktree is the user's, however late it was written.
		lastAlive = time.Now()
		if w.checkout, err = p.Checkout.OpenWorktree(j.Snapshot.Root, dead.Branch); err != nil {
			return err
		}
	}
	if j.HeldTree != "" {
		held, err := w.checkout.Between(j.HeldBase, j.HeldTree)
		if err = cmp.Or(err, w.putAside(j.Name+"-recovered", held, "the change that the dead run was judging")); err != nil {
			return err
		}
	}
	if err := w.recoverAttempt(j.Name+"-recovered", dead.Branch, lastAlive); err != nil {
		return err
	}
	return os.Remove(path)
}

func (w *Worker) recoverAttempt(name, branch string, lastAlive time.Time) error {
	const what = "what the dead run left"
	if err := w.snapshot.Resume(w.checkout, lastAlive); err != nil {
		return err
	}
	if _, err := w.settle(name, git.Change{}, what); err != nil || !w.isolated() {
		return err
	}
	// The worker may have made its commit, and died before delivering it.
	if head := w.snapshot.Base; !w.pipeline.Checkout.IsAncestor(head, cmp.Or(branch, "HEAD")) {
		undelivered, err := w.checkout.Between(head+"^", head)
		return cmp.Or(err, w.putAside(name, undelivered, what))
	}
	return nil
}
