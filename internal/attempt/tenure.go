package attempt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
)

// tenure is a run's time in a checkout, as other runs see it: the lock, the
// record of the run, and its signs of life.
type tenure struct {
	checkout *git.Checkout
	record   runRecord
	lock     *os.File
	family   *proc.Family
	// stopHeartbeat ends the signs of life, and waits for that.
	stopHeartbeat func()
}

func beginTenure(o Options) (t *tenure, err error) {
	t = &tenure{checkout: o.Checkout, record: runRecord{Version: runVersion, RunID: o.RunID, PID: os.Getpid(), Started: disk.Timestamp(o.Now())}}
	if t.lock, err = lock(o.Checkout); err != nil {
		return nil, err
	}
	err = recovery{o.Checkout, saver{o.Store, o.Events}}.run()
	if err == nil {
		t.record.Branch, err = o.Checkout.Branch()
	}
	if err == nil {
		t.record.Worktrees, err = disk.Resolve(filepath.Join(o.Scratch, "worktrees-"+o.RunID))
	}
	if err == nil {
		err = t.announce()
	}
	if err != nil {
		t.lock.Close()
		return nil, err
	}
	return t, nil
}

// announce records the run, so that a later one can find what it leaves.
func (t *tenure) announce() (err error) {
	if t.family, err = proc.StartFamily(t.checkout.Private(endedFile)); err != nil {
		return err
	}
	path := t.checkout.Private(runFile)
	t.record.Family = t.family.ID
	if err := disk.WriteJSON(path, t.record); err != nil {
		t.family.Close()
		return err
	}
	t.checkout.JoinFamily(t.family)
	ctx, cancel := context.WithCancel(context.Background())
	var beating sync.WaitGroup
	beating.Go(func() {
		for proc.Sleep(ctx, heartbeat) == nil {
			os.Chtimes(path, time.Time{}, time.Now())
		}
	})
	t.stopHeartbeat = func() {
		cancel()
		beating.Wait()
	}
	return nil
}

func (t *tenure) end() error {
	t.stopHeartbeat()
	t.checkout.JoinFamily(nil)
	t.family.Close()
	return errors.Join(removeTraces(t.checkout, t.record), t.lock.Close())
}

// removeTraces forgets a run, unless an attempt of it is still unsettled.
func removeTraces(c *git.Checkout, run runRecord) error {
	if len(journals(c)) > 0 {
		return os.WriteFile(c.Private(endedFile), nil, 0o600)
	}
	if strings.HasPrefix(filepath.Base(run.Worktrees), "worktrees-") {
		if err := c.RemoveWorkers(run.Worktrees); err != nil {
			return err
		}
	}
	if disk.Exists(c.Private(runFile)) {
		c.Release() // What stays does no harm, and the next run tries again.
	}
	return errors.Join(os.RemoveAll(c.Private(runFile)), os.RemoveAll(c.Private(endedFile)), os.RemoveAll(c.Private(stopFile)))
}

func lock(c *git.Checkout) (*os.File, error) {
	held, err := disk.TryLock(c.Private(lockFile))
	if errors.Is(err, disk.ErrLocked) {
		return nil, inUse(c)
	}
	return held, err
}

func inUse(c *git.Checkout) error {
	holder := "another run"
	var run runRecord
	if readVersioned(c.Private(runFile), runVersion, &run) == nil {
		holder = fmt.Sprintf("run %s (pid %d, started %s)", run.RunID, run.PID, run.Started)
	}
	return fmt.Errorf("%s is using %s; wait for it to end, or end it with `continuous-refactoring stop`", holder, c.Root)
}

// Inspect tells, without changing anything, whether a run holds the checkout
// (as an error) or died in it.
func Inspect(c *git.Checkout) (crashed bool, err error) {
	if disk.Held(c.Private(lockFile)) {
		return false, inUse(c)
	}
	return len(journals(c)) > 0, nil
}
