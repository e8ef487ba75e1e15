// Package attempt owns the one way a change lands: from a clean tree, through
// the gate, to a commit or a saved patch. Every agent call goes through it.
package attempt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/state"
)

// Options are what all attempts of a run share.
type Options struct {
	// Checkout is the user's own.
	Checkout *git.Checkout
	// Subdir is where in a checkout the project is: "", or a path with a final slash.
	Subdir           string
	RunID, Artifacts string
	// Scratch is a directory outside the checkout to make worktrees in.
	Scratch string
	// ExportDir, if not empty, takes each commit as a patch.
	ExportDir string

	Agent   agent.Agent
	Timeout time.Duration
	Budget  Budget

	// Validate gives nil for green. An error other than *proc.ExitError is red too.
	Validate          func(ctx context.Context, dir string, stdout, stderr io.Writer) error
	ValidationCommand string
	// ValidationTimeout bounds hooks and signing too.
	ValidationTimeout time.Duration

	Gate Gate

	Store                          state.Store
	Events                         event.Sink
	ShowAgentLogs, ShowCommandLogs bool
	Now                            func() time.Time
}

// Pipeline is one run's hold on a checkout.
type Pipeline struct {
	Options
	lock     *os.File
	family   *proc.Family
	meter    *meter
	masker   text.Masker
	exported int
	// litter are globs for what validation leaves behind.
	litter []string
	// branch is the user's, or "" for a detached HEAD.
	branch string
	// worktrees holds those of isolated workers, and opened lists them.
	worktrees string
	opened    []*git.Checkout
	// queue is the merge queue: its holder alone may move the user's branch.
	queue        sync.Mutex
	lastSoundTip string
	// stopHeartbeat ends the signs of life, and waits for that.
	stopHeartbeat func()
}

// Open locks the checkout and recovers from a run that died in it.
func Open(options Options) (*Pipeline, error) {
	p := &Pipeline{Options: options, masker: text.NewMasker(options.Checkout.Env())}
	p.meter = &meter{budget: p.Budget, now: p.Now, started: p.Now(), events: p.Events}
	if err := p.takeLock(); err != nil {
		return nil, err
	}
	p.Checkout.KeepWarm()
	err := p.recoverDeadRun()
	if err == nil {
		p.branch, err = p.Checkout.Branch()
	}
	if err == nil {
		p.worktrees, err = disk.Resolve(filepath.Join(p.Scratch, "worktrees-"+p.RunID))
	}
	if err == nil {
		err = p.announce()
	}
	if err != nil {
		p.Checkout.Close()
		p.lock.Close()
		return nil, err
	}
	return p, nil
}

// Close releases the checkout. A journal that could not be cleared stays for
// the next run to recover.
func (p *Pipeline) Close() error {
	p.stopHeartbeat()
	p.family.Close()
	for _, checkout := range append(p.opened, p.Checkout) {
		checkout.Close()
	}
	return errors.Join(p.retire(p.worktrees), p.lock.Close())
}

// InPlace gives the worker that uses the user's own checkout.
func (p *Pipeline) InPlace() *Worker { return &Worker{pipeline: p, checkout: p.Checkout} }

// Worker takes one attempt at a time in a checkout of its own.
type Worker struct {
	pipeline *Pipeline
	// number is 0 in the user's checkout.
	number   int
	checkout *git.Checkout
	// snapshot is set for the length of an attempt.
	snapshot *git.Snapshot
	// switched says that the user checked out another branch under the worker.
	switched bool
}

// Dir is the project's directory in the worker's checkout.
func (w *Worker) Dir() string { return w.checkout.Path(w.pipeline.Subdir) }

// Emit sends an event under the worker's name.
func (w *Worker) Emit(e event.Event) {
	e.Worker = w.number
	w.pipeline.Events.Emit(e)
}

// Try names one try at an action, for events, logs and snapshots.
type Try struct {
	// Action and Retry count from 1.
	Action, Retry int
	// Last says that no retry is left after this try.
	Last bool
	// MayConflict says that a conflict does not use the try up.
	MayConflict bool
	Target      string
	Role        string
	Model       string
	Effort      event.Effort
	// Logs is the try's directory, relative to the run's artifacts.
	Logs string
	// Probe marks work on a migration that plain `run` does before its targets.
	Probe bool
}

// Call places an event at the try's own role.
func (t Try) Call() event.Call {
	return event.Call{Attempt: t.Action, Retry: t.Retry, Target: t.Target, Role: t.Role, Phase: t.Role}
}

// NewRunID names a run that starts at now.
func NewRunID(now time.Time) string {
	return fmt.Sprintf("%s-%06d", now.Format("20060102T150405"), now.Nanosecond()/1000)
}
