// Package attempt owns the one way a change lands: from a clean tree and its
// journal, through capture and the gate, to a commit or a saved patch. It knows
// no rule of the gate.
package attempt

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/isolate"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/queue"
	"continuous-refactoring/internal/secret"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/state"
)

// Options are what all attempts of a run share.
type Options struct {
	// Checkout is the user's own.
	Checkout         *git.Checkout
	RunID, Artifacts string
	// Scratch is a directory outside the checkout for the checkouts of workers.
	Scratch string
	// ExportDir, if not empty, takes each commit as a patch.
	ExportDir string
	// Sandbox confines what isolated workers run. That may also write to SandboxWrite.
	Sandbox      bool
	SandboxWrite []string

	Agent   agent.Agent
	Timeout time.Duration
	Meter   *call.Meter

	Terms gate.Terms
	// Validation's time limit bounds hooks, signing and set-up too.
	Validation lab.Validation
	// Concurrent says that it can run several times at once.
	Concurrent bool

	Store         state.Store
	Events        event.Sink
	ShowAgentLogs bool
	Now           func() time.Time
}

// Pipeline is one run's hold on a checkout.
type Pipeline struct {
	Options
	tenure   *tenure
	masker   text.Masker
	exported int
	// queue is the merge queue: its first alone may move the user's branch.
	queue      queue.Queue
	waits      waits
	neighbours neighbours
	branch     *branch
	sandbox    *isolate.Sandbox
	release    func()
	// inspected guards what inspectIgnored fills in, and inspectionErr is its failure.
	inspected     sync.Once
	inspectionErr error
}

// Open locks the checkout and recovers from a run that died in it.
func Open(options Options) (p *Pipeline, err error) {
	p = &Pipeline{Options: options, masker: text.NewMasker(options.Checkout.Env())}
	if !p.Concurrent {
		p.Validation.Neighbours = &p.neighbours
	}
	p.release = p.Checkout.Objects.KeepWarm()
	if p.tenure, err = beginTenure(options); err != nil {
		p.release()
		return nil, err
	}
	p.branch = &branch{checkout: p.Checkout, name: p.tenure.record.Branch, mark: git.NewMark()}
	if p.Sandbox {
		if p.sandbox, err = isolate.NewSandbox(p.Checkout.Env(), p.SandboxWrite, p.tenure.record.Worktrees); err != nil {
			return nil, errors.Join(err, p.Close())
		}
		p.sandbox.AllowCaches(p.Checkout.Env())
	}
	return p, nil
}

// inspectIgnored finds the secrets and the dependencies among the user's ignored files. It
// waits for the first attempt, whose snapshot has listed them.
func (p *Pipeline) inspectIgnored(first snapshot) error {
	p.inspected.Do(func() {
		var ignored []string
		ignored, p.inspectionErr = first.UsersIgnored()
		p.Terms.Secrets = secret.Find(p.Checkout.Env(), p.Checkout.Root, ignored)
		p.Validation.Dependencies = isolate.Dependencies(p.Checkout, ignored)
	})
	return p.inspectionErr
}

// Close releases the checkout. A journal that could not be cleared stays for
// the next run to recover.
func (p *Pipeline) Close() error {
	p.release()
	if p.sandbox != nil {
		p.sandbox.Close()
	}
	return p.tenure.end()
}

// InPlace gives the worker that uses the user's own checkout.
func (p *Pipeline) InPlace() *Worker { return p.newWorker(0, nil) }

// NewRunID names a run that starts at now.
func NewRunID(now time.Time) string {
	return fmt.Sprintf("%s-%06d", now.Format("20060102T150405"), now.Nanosecond()/1000)
}
