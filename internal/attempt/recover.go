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
func Recover(checkout *git.Checkout, openStore func() (state.Store, error), events event.Sink) error {
	crashed, err := Inspect(checkout)
	if err != nil || !crashed {
		return err
	}
	store, err := openStore()
	if err != nil {
		return err
	}
	held, err := lock(checkout)
	if err != nil {
		return err
	}
	defer held.Close()
	return recovery{checkout, saver{store, events}}.run()
}

// recovery ends what a crashed run left running, then settles its attempts the
// way the run itself would have.
type recovery struct {
	checkout *git.Checkout
	saver
}

func (r recovery) run() error {
	dead := runRecord{RunID: "(unknown)"}
	err := readVersioned(r.checkout.Private(runFile), &dead)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lastAlive := r.lastAlive()
	if survivors := proc.EndFamily(dead.Family); survivors > 0 {
		lastAlive = time.Now()
		r.events.Emit(event.Warnf(event.Notice, nil, "stopped %s that outlived run %s", text.Count(survivors, "program"), dead.RunID))
	}
	for _, path := range journals(r.checkout) {
		if err := r.settle(path, dead, lastAlive); err != nil {
			return fmt.Errorf("cannot recover from run %s, which did not end properly: %w", dead.RunID, err)
		}
		if err := os.Remove(path); err != nil {
			return err
		}
		r.events.Emit(event.Warnf(event.Notice, nil, "recovered from run %s, which did not end properly; the tree is restored", dead.RunID))
	}
	return removeTraces(r.checkout, dead)
}

// lastAlive is the latest time at which the dead run can have written a file.
func (r recovery) lastAlive() time.Time {
	if info, err := os.Stat(r.checkout.Private(endedFile)); err == nil {
		return info.ModTime()
	}
	if info, err := os.Stat(r.checkout.Private(runFile)); err == nil {
		return info.ModTime().Add(heartbeatSlack)
	}
	return time.Now()
}

const leftByDeadRun = "what the dead run left"

func (r recovery) settle(path string, dead runRecord, lastAlive time.Time) (err error) {
	var j journal
	if err := readVersioned(path, &j); err != nil {
		return err
	}
	if j.Snapshot == nil {
		return fmt.Errorf("%s holds no snapshot; check the checkout with `git status`, then remove that file", path)
	}
	r.events = asWorker(j.Worker, r.events)
	checkout, stem := r.checkout, j.Name+"-recovered"
	if j.Worker > 0 {
		if !disk.IsDir(j.Snapshot.Root) {
			return nil // Someone removed the worktree, and all that was in it.
		}
		// Nothing in a worktree is the user's, however late it was written.
		lastAlive = time.Now()
		if checkout, err = r.checkout.OpenWorktree(j.Snapshot.Root, dead.Branch); err != nil {
			return err
		}
	}
	if j.HeldTree != "" {
		held, err := checkout.Objects.Between(j.HeldBase, j.HeldTree)
		if err = cmp.Or(err, r.putAside(stem, held, "the change that the dead run was judging")); err != nil {
			return err
		}
	}
	snapshot, err := j.Snapshot.Resume(checkout, lastAlive)
	if err != nil {
		return err
	}
	capture := func() (git.Change, error) { return r.capture(snapshot) }
	if err := r.restore(snapshot, capture, git.Change{}, stem, leftByDeadRun); err != nil || j.Worker == 0 {
		return err
	}
	// The worker may have made its commit, and died before delivering it.
	if head := snapshot.Base().ID; !r.checkout.History.IsAncestor(head, cmp.Or(dead.Branch, "HEAD")) {
		undelivered, err := checkout.Objects.Between(head+"^", head)
		return cmp.Or(err, r.putAside(stem, undelivered, leftByDeadRun))
	}
	return nil
}
