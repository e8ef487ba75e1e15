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
	err := readVersioned(r.checkout.Private(runFile), runVersion, &dead)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lastAlive := r.lastAlive()
	if survivors := proc.EndFamily(dead.Family); survivors > 0 {
		lastAlive = time.Now()
		r.events.Emit(event.Warnf(event.Notice, nil, "stopped %s that outlived run %s", text.Count(survivors, "program"), dead.RunID))
	}
	if dead.Family != "" && r.awaitEnd() {
		lastAlive = r.lastAlive()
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

// awaitEnd gives a git of the dead run, which no signal may cut short, a moment to finish. It
// reports whether one did.
func (r recovery) awaitEnd() bool {
	ended := r.checkout.Private(endedFile)
	if disk.Exists(ended) || time.Now().After(r.lastAlive()) {
		return false
	}
	for deadline := time.Now().Add(2 * time.Second); !disk.Exists(ended) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	return disk.Exists(ended)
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
	if err := readVersioned(path, journalVersion, &j); err != nil {
		return err
	}
	if j.Snapshot == nil && j.Private == nil {
		return fmt.Errorf("%s holds no snapshot; check the checkout with `git status`, then remove that file", path)
	}
	r.events = asWorker(j.Worker, r.events)
	stem := j.Name + "-recovered"
	var held git.Change
	if j.HeldTree != "" {
		held, err = r.checkout.Objects.Between(j.HeldBase, j.HeldTree)
		if err = cmp.Or(err, r.putAside(stem, held, "the change that the dead run was judging")); err != nil {
			return err
		}
	}
	if j.Worker == 0 && j.Snapshot != nil {
		snapshot, err := j.Snapshot.Resume(r.checkout, lastAlive)
		if err != nil {
			return err
		}
		return r.restore(snapshot, func() (git.Change, error) { return r.capture(snapshot) }, git.Change{}, stem, leftByDeadRun)
	}
	if j.Private == nil {
		j.Private = j.Snapshot.InWorktree(r.checkout, dead.Branch, j.Snapshot.Root+".driver")
	}
	if !disk.IsDir(j.Private.Root) {
		return nil // Someone removed the checkout, and all that was in it.
	}
	private, err := j.Private.Resume(r.checkout)
	if err != nil {
		return err
	}
	left, err := r.capture(private)
	if err != nil || left.Tree == held.Tree {
		return err
	}
	return r.putAside(stem, left, leftByDeadRun)
}
