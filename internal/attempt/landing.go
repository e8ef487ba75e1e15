package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/queue"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/text"
)

// landing is a captured change on its way to a commit.
type landing struct {
	*attempt
	proposal proposal
	// began is when the work on it did, and outageSince when validation was first red without it.
	began, outageSince time.Time
	// place is its place in the merge queue, or nil in the user's checkout.
	place *queue.Place
	// verdict is the gate's latest approval. judged are the base's tree and the tree of its
	// latest answer, and refusal is that answer if it was no.
	verdict *gate.Verdict
	judged  [2]string
	refusal *reject.Reason
	// repaired says that validation's own edits have been taken in.
	repaired bool
	// commitFailures counts git's own, as when a smart card is busy.
	commitFailures int
}

// landingRounds bounds how often a change is judged again because a hook
// rewrote it or the branch moved.
const landingRounds = 5

// errJudgeAgain means that the tree to commit is no longer the one that was judged.
var errJudgeAgain = errors.New("the change must be judged again")

// land judges the change without the new files that git ignores, since a clone would
// lack them. They come back unless the tests needed them.
func (l *landing) land(ctx context.Context) (Outcome, error) {
	if err := l.dropLitter(); err != nil {
		return Outcome{}, err
	}
	aside, err := l.snapshot.SetAsideIgnored()
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := l.judgeAndCommit(ctx)
	if reason := reject.In(err); reason != nil && reason.Kind == reject.Red && len(aside.Paths) > 0 {
		reason.Summary += fmt.Sprintf(", perhaps for want of %s, which git ignores and a commit cannot hold", text.Some(aside.Paths, 3, ", "))
	} else {
		aside = aside.PutBack()
	}
	if len(aside.Paths) > 0 {
		l.worker.Emit(event.Concernf("moved the new ignored %s to %s", text.Some(aside.Paths, 5, ", "), aside.Dir))
	}
	return outcome, err
}

// judgeAndCommit takes the change through the gate to a commit, in its turn if there is a merge queue.
func (l *landing) judgeAndCommit(ctx context.Context) (outcome Outcome, err error) {
	var down *outage
	if w := l.worker; w.isolated() {
		// A review takes too long to hold the queue for.
		if w.pipeline.Terms.Policy.Reviewer != nil && !l.held.Empty() {
			if err := l.judge(ctx); err != nil && !errors.Is(err, errJudgeAgain) && !errors.As(err, &down) {
				return Outcome{}, err
			}
		}
		if l.place = l.proposal.place; l.place == nil {
			l.place = w.pipeline.queue.Join()
		}
		defer func() { l.place.Leave(outcome.Commit != "") }()
		if err := l.awaitTurn(ctx); err != nil {
			return Outcome{}, err
		}
	}
	for round := 0; round < landingRounds; {
		switch commit, err := l.round(ctx, round == 0); {
		case commit != "" && err == nil:
			return l.announce(commit)
		case errors.Is(err, errJudgeAgain):
			round++
		case !errors.As(err, &down):
			return Outcome{}, err
		default:
			if err := l.waitOut(ctx, down); err != nil {
				return Outcome{}, err
			}
		}
	}
	return Outcome{}, &reject.Reason{Kind: reject.Conflict, Summary: "the branch kept moving while the change was judged"}
}

// round judges the change and commits it. It gives "" if nothing is left of it.
func (l *landing) round(ctx context.Context, first bool) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if l.worker.isolated() {
		if err := l.followTip(); err != nil {
			return "", err
		}
	}
	if l.held.Empty() {
		return "", nil
	}
	if err := l.judge(ctx); err != nil {
		return "", err
	}
	commit, err := l.commit(ctx, first)
	if err == nil && l.worker.isolated() {
		err = l.deliver(ctx, commit)
	}
	return commit, err
}

// dropLitter takes out of the change, and puts aside, what the gate says is no
// part of the work.
func (l *landing) dropLitter() error {
	edits, err := l.held.Edits()
	if err != nil || l.proposal.Kind == gate.Revert {
		return err
	}
	p := l.worker.pipeline
	litter, err := p.Terms.Litter(p.Checkout.Objects, l.held.Base, edits)
	if err != nil || len(litter) == 0 {
		return err
	}
	var paths []string
	for i := range litter {
		litter[i], paths = litter[i].Reversed(), append(paths, litter[i].Path)
	}
	l.worker.Emit(event.Infof(event.Notice, nil, "left out of the change, as litter or for a secret: %s; --unprotect lets a file through", text.Some(paths, 5, ", ")))
	without, err := l.held.With(litter)
	if err != nil {
		return err
	}
	l.held = without
	if _, err := l.putBack(l.held.Tree); !errors.Is(err, errJudgeAgain) {
		return err
	}
	return nil
}

// judge takes the held change through the gate, unless it has answered for those very trees.
func (l *landing) judge(ctx context.Context) error {
	if trees := [2]string{l.held.BaseTree(), l.held.Tree}; l.judged != trees {
		verdict, err := l.askGate(ctx)
		switch {
		case err != nil:
			return err
		case verdict.Outage != nil:
			return newOutage(verdict.Outage)
		case verdict.Refusal == nil && verdict.Repairs != nil:
			return l.repair(verdict.Repairs)
		case verdict.Refusal == nil:
			l.verdict = &verdict
		}
		l.judged, l.refusal = trees, verdict.Refusal
	}
	if l.refusal != nil {
		return l.refusal
	}
	return nil
}

func (l *landing) askGate(ctx context.Context) (verdict gate.Verdict, err error) {
	c := l.proposal.Candidate
	c.Terms, c.Base, c.Tree, c.Earlier, c.AfterOutage = l.worker.pipeline.Terms, l.held.Base, l.held.Tree, l.verdict, !l.outageSince.IsZero()
	if c.Edits, err = l.held.Edits(); err != nil {
		return verdict, err
	}
	l.worker.hold("change", c.Tree)
	verdict, err = gate.Judge(ctx, c, l.worker.lab(l, l.try))
	l.worker.tellFlakes(verdict.Evidence.Flakes)
	return verdict, err
}

func (w *Worker) tellFlakes(flakes *evidence.Flakes) {
	if flakes != nil {
		w.Emit(event.Warnf(event.Flaked, event.Flakes{Tests: append([]string{}, flakes.Tests...)}, "%s", flakes.Line()))
	}
}

// repair takes into the change what validation mended.
func (l *landing) repair(edits []git.Edit) error {
	if l.repaired {
		return &reject.Reason{Stage: reject.Gate, Kind: reject.Refused, Summary: "validation rewrites " + edits[0].Path + " on every run, so no commit would be the tree that passed"}
	}
	repaired, err := l.held.With(edits)
	if err != nil {
		return err
	}
	l.worker.Emit(event.Infof(event.Notice, nil, "validation rewrote %s, which is now part of the change", edits[0].Path))
	l.held, l.repaired = repaired, true
	return cmp.Or(l.snapshot.Show(l.held.Tree), errJudgeAgain)
}

// Visit lends the checkout to the gate's lab.
func (l *landing) Visit(tree string, work func(git.Place) error) ([]git.Edit, error) {
	// While another tree is in place, only the journal knows the change.
	if tree != l.held.Tree {
		l.worker.hold("experiment", tree)
		if err := l.writeJournal(string(reject.Gate), l.held); err != nil {
			return nil, err
		}
	}
	if err := l.snapshot.Show(tree); err != nil {
		return nil, err
	}
	// After work that is void, the change is still to be judged.
	workErr := l.lendTo(work)
	if workErr != nil && !errors.Is(workErr, queue.ErrVoid) {
		return nil, workErr
	}
	left, err := l.putBack(tree)
	return left, cmp.Or(err, workErr)
}

// putBack makes the files those of the held change again, after something ran on
// the tree shown. It gives what that left, and errJudgeAgain if the user committed.
func (l *landing) putBack(shown string) ([]git.Edit, error) {
	now, err := l.capture()
	if err != nil {
		return nil, err
	} else if len(now.Control) > 0 || now.Switched {
		return nil, misuse(now)
	}
	moved := now.Base != l.held.Base
	before, err := onto(l.held.WithTree(shown), now.Base)
	if err != nil {
		return nil, err
	}
	if l.held, err = onto(l.held, now.Base); err != nil {
		return nil, err
	}
	left := now.Since(before)
	if err := l.saver.putAside(l.worker.pipeline.stem(l.try, string(reject.Validation)), left, leftovers); err != nil {
		return nil, err
	}
	if err := l.snapshot.Show(l.held.Tree); err != nil {
		return nil, err
	} else if moved {
		return nil, errJudgeAgain
	}
	return left.Edits()
}

// onto gives a change as it applies to another commit, or as it was.
func onto(change git.Change, commit string) (git.Change, error) {
	moved, err := change.Onto(commit)
	var conflict *git.ConflictError
	if errors.As(err, &conflict) {
		err = &reject.Reason{Stage: reject.Merge, Kind: reject.Conflict, Summary: fmt.Sprintf("the change conflicts with commit %s in %s", git.Short(commit), conflict.Path)}
	}
	return moved, err
}

// announce reports a commit. The change has landed, so it needs no saving.
func (l *landing) announce(commit string) (Outcome, error) {
	edits, err := l.held.Edits()
	l.held = git.Change{}
	p, shown := l.proposal, l.verdict.Evidence
	landed := event.Commit{
		Call: l.try.Call(), SHA: commit, Subject: text.Line(p.message.Subject), Work: p.label, Rationale: p.Rationale,
		Evidence: shown.Lines(), Level: string(shown.Level), Witness: shown.Witness(), Attention: shown.Attention(), Refactoring: p.Kind == gate.Refactoring, Record: p.Kind == gate.Record, Bookkeeping: p.bookkeeping,
	}
	for _, edit := range edits {
		landed.Files = append(landed.Files, edit.Path)
		landed.Insertions += edit.Insertions
		landed.Deletions += edit.Deletions
	}
	l.worker.Emit(event.Infof(event.Committed, landed, "Committed: %s", commit))
	if landed.Witness != "" {
		l.worker.Emit(event.Warnf(event.Notice, nil, "commit %s changes behaviour: %s", git.Short(commit), landed.Witness))
	}
	if shown.Done.Idle() {
		l.worker.Emit(event.Warnf(event.Notice, nil, "%s", shown.Done.Line()))
	}
	return Outcome{Commit: commit, Edits: edits}, cmp.Or(err, l.worker.pipeline.export(commit))
}

// hold keeps a tree from `git gc`. A lock that a killed run left must not cost the
// change, so if this fails the tree only goes unprotected.
func (w *Worker) hold(purpose, tree string) {
	w.pipeline.Checkout.Hold(fmt.Sprint(purpose, "-", w.number), tree)
}
