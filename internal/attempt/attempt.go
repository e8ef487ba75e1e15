package attempt

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
)

// snapshot is a checkout that can be brought back to how it was: the user's own, or
// a private one. git.Snapshot documents the methods.
type snapshot interface {
	Base() git.Commit
	Lend() (git.Place, error)
	Capture() (git.Change, error)
	Settled() bool
	Leftovers(git.Change) (git.Change, error)
	Show(tree string) error
	Restore(tree string) error
	AcceptControlFiles() error
	UsersIgnored() ([]string, error)
	SetAsideIgnored() (git.Aside, error)
	Commit(ctx context.Context, draft git.Draft, stdout, stderr io.Writer) (git.Commit, error)
	Adopt(git.Commit) error
}

// attempt is the time between a journal entry and a clean tree.
type attempt struct {
	worker   *Worker
	try      step.Try
	snapshot snapshot
	saver    saver
	// held is the change that must be saved if it does not land.
	held git.Change
}

// attempt runs work as one. It gives the patch of a change that was rejected.
// Whatever else is in the checkout at the end is saved, and called aside.
func (w *Worker) attempt(try step.Try, aside string, work func(*attempt) error) (patch string, err error) {
	if w.switched {
		return "", fmt.Errorf("another branch was checked out in %s during the run; run again to work on it", w.root)
	}
	if err := w.Sync(); err != nil {
		return "", err
	}
	a := &attempt{worker: w, try: try, saver: saver{w.pipeline.Store, w.Sink}}
	if w.isolated() {
		a.snapshot = w.room
	} else if a.snapshot, err = w.pipeline.Checkout.Snapshot(); err != nil {
		return "", err
	}
	if err := w.pipeline.inspectIgnored(a.snapshot); err != nil {
		return "", err
	}
	if err := a.writeJournal(try.Role, git.Change{}); err != nil {
		return "", err
	}
	err = work(a)
	role, reason := try.Role, reject.In(err)
	if reason != nil {
		role = roleAt(try, reason.Stage)
	}
	patch, settleErr := a.settle(w.pipeline.stem(try, role), aside)
	if settleErr == nil {
		// No sync is needed: recovering a settled attempt changes nothing.
		settleErr = os.Remove(journalPath(w.pipeline.Checkout, w.number))
	}
	if settleErr != nil {
		return "", fmt.Errorf("the tree is left as it is, and the next run will recover it once this is mended: %w", settleErr)
	}
	if reason == nil && patch != "" {
		a.saver.tell("the change that did not land", patch)
	}
	return patch, err
}

// stem begins the names of a try's failure snapshot and patches.
func (p *Pipeline) stem(try step.Try, role string) string {
	return fmt.Sprintf("%s-attempt-%03d-retry-%02d-%s", p.RunID, try.Action, try.Retry, strings.ReplaceAll(role, ".", "-"))
}

// writeJournal records the clean checkout durably, with a change that the files
// are about not to show.
func (a *attempt) writeJournal(role string, hidden git.Change) error {
	w := a.worker
	j := journal{Version: journalVersion, Name: w.pipeline.stem(a.try, role), Worker: w.number, HeldBase: hidden.Base, HeldTree: hidden.Tree}
	if inPlace, is := a.snapshot.(*git.Snapshot); is {
		j.Snapshot = inPlace.Record()
	} else {
		j.Private = w.room.Record()
	}
	return disk.WriteJSON(journalPath(w.pipeline.Checkout, w.number), j)
}

func (a *attempt) ask(ctx context.Context, ask call.Ask, q call.Question) (string, error) {
	p := a.worker.pipeline
	place, err := a.snapshot.Lend()
	if err != nil {
		return "", err
	}
	q.Agent, q.Dir, q.Env = p.Agent, cmp.Or(q.Dir, filepath.Join(place.Root, p.Terms.Subdir)), slices.Concat(place.AgentEnv, q.Env)
	var answer string
	p.neighbours.duringCall(func() { answer, err = ask(ctx, q) })
	if a.worker.isolated() {
		_, strayed := p.branch.tip()
		err = cmp.Or(strayed, err)
	}
	return answer, err
}

func (a *attempt) capture() (git.Change, error) {
	change, err := a.saver.capture(a.snapshot)
	a.worker.switched = a.worker.switched || change.Switched
	return change, err
}

func (a *attempt) settle(stem, aside string) (patch string, err error) {
	if !a.held.Empty() {
		if patch, err = a.saver.store.SavePatch(stem, a.held.WritePatch); err != nil {
			return "", fmt.Errorf("cannot save the change: %w", err)
		}
	}
	return patch, a.saver.restore(a.snapshot, a.capture, a.held, stem, aside)
}

// lendTo runs work, which is no agent's, in the checkout.
func (a *attempt) lendTo(work func(git.Place) error) error {
	place, err := a.snapshot.Lend()
	if err != nil {
		return err
	}
	if a.worker.isolated() {
		defer a.worker.room.Discard()
	}
	return work(place)
}
