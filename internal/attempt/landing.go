package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
)

// landing is a captured change on its way to a commit.
type landing struct {
	*Worker
	job Job
	// change is kept current, since it is what gets saved on any way out.
	change    *git.Change
	rationale string
	// evidence is what the gate checked, for the commit message.
	evidence []string
	// attention is why the commit deserves a look.
	attention []string
	// judged is the base and tree that last passed the gate.
	judged   string
	reviewed bool
}

// landingRounds bounds how often a change is judged again because a hook
// rewrote it or the branch moved.
const landingRounds = 5

// errAgain means that the tree to commit is no longer the one that was judged.
var errAgain = errors.New("the change must be judged again")

func (l *landing) land(ctx context.Context) (string, error) {
	if err := l.dropLitter(); err != nil {
		return "", err
	}
	if l.isolated() {
		// A review takes too long to hold the queue for.
		if l.pipeline.Gate.Reviewer != nil && !l.change.Empty() {
			if err := l.judge(ctx); err != nil && !errors.Is(err, errAgain) {
				return "", err
			}
		}
		l.Emit(event.Infof(event.Activity, nil, "waiting in the merge queue"))
		l.pipeline.queue.Lock()
		defer l.pipeline.queue.Unlock()
	}
	for round := range landingRounds {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		if l.isolated() {
			if err := l.followTip(ctx); err != nil {
				return "", err
			}
		}
		if l.change.Empty() {
			return "", nil
		}
		err := l.judge(ctx)
		var commit string
		if err == nil {
			commit, err = l.commit(ctx, round == 0)
		}
		if err == nil && l.isolated() {
			err = l.deliver(commit)
		}
		if err == nil {
			return commit, l.announce(commit)
		}
		if !errors.Is(err, errAgain) {
			return "", err
		}
	}
	return "", &Rejection{Kind: KindConflict, Summary: "the branch kept moving while the change was judged"}
}

// realign makes the working tree the change again, after something ran in it.
// It gives errAgain if the user committed meanwhile.
func (l *landing) realign() error {
	now, err := l.capture()
	if err != nil {
		return err
	}
	if err := tampered(now); err != nil {
		return err
	}
	if now.Switched {
		return fouled(now)
	}
	moved := now.Base != l.change.Base
	if err := l.moveOnto(now.Base); err != nil {
		return err
	}
	if err := l.putAside(l.name(l.job.Try, "validation"), now.Since(*l.change), leftovers); err != nil {
		return err
	}
	if err := l.snapshot.Place(l.change.Tree); err != nil || !moved {
		return err
	}
	return errAgain
}

func (l *landing) moveOnto(commit string) error {
	moved, err := l.change.Onto(commit)
	var conflict *git.ConflictError
	if errors.As(err, &conflict) {
		return &Rejection{Role: "merge", Kind: KindConflict, Summary: fmt.Sprintf("the change conflicts with commit %s in %s", git.Short(commit), conflict.Path)}
	}
	*l.change = moved
	return err
}

// announce reports a commit. The change has landed, so it needs no saving.
func (l *landing) announce(commit string) error {
	edits, err := l.checkout.Diff(l.change.Base, commit)
	*l.change = git.Change{}
	l.pipeline.Gate.Past.Landed(commit, l.rationale, edits)
	landed := event.Commit{
		Call: l.job.Call(), SHA: commit, Subject: l.subject(), Work: l.job.Work, Rationale: l.rationale,
		Evidence: l.evidence, Attention: l.attention, Bookkeeping: l.job.Bookkeeping,
	}
	for _, edit := range edits {
		landed.Files = append(landed.Files, edit.Path)
		landed.Insertions += edit.Insertions
		landed.Deletions += edit.Deletions
	}
	l.Emit(event.Infof(event.Committed, landed, "Committed: %s", commit))
	return cmp.Or(err, l.pipeline.export(l.checkout, commit))
}
