package attempt

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/queue"
	"continuous-refactoring/internal/reject"
)

// Reserve takes a place in the merge queue for a Patch, since those must keep their order.
func (p *Pipeline) Reserve() *queue.Place { return p.queue.Join() }

// awaitTurn waits until the change is first in the queue. Judging it meanwhile only saves
// time: the first always follows the real tip, and a verdict counts for its own trees alone.
func (l *landing) awaitTurn(ctx context.Context) error {
	p, own, joined := l.worker.pipeline, l.held, time.Now()
	l.worker.Emit(event.Infof(event.Activity, nil, "waiting in the merge queue"))
	if !p.Concurrent {
		defer func() { p.waits.add(joined.Sub(l.began), time.Since(joined), p.Events) }()
		return l.place.AwaitTurn(ctx)
	}
	for {
		ahead, valid, err := l.place.Assume(ctx)
		if valid != nil {
			if err = l.judgeOn(valid, own, ahead); err == nil {
				err = l.place.AwaitTurn(valid)
			}
		}
		if err == nil {
			return l.dropGuess(own)
		} else if !errors.Is(err, queue.ErrVoid) {
			return err
		}
	}
}

// judgeOn judges own on top of a change that has not landed yet.
func (l *landing) judgeOn(ctx context.Context, own git.Change, ahead queue.Offer) error {
	l.repaired = false
	err := l.moveOnto(own, ahead.Commit)
	for again := err == nil; again; again = errors.Is(err, errJudgeAgain) {
		if err = l.offer(); err == nil && !l.held.Empty() {
			err = l.judge(ctx)
		}
	}
	var down *outage
	if reject.In(err) != nil || errors.As(err, &down) {
		l.place.Refuse()
		return nil
	}
	return err
}

// dropGuess goes back to own, unless the branch has become what the change was put on top of.
func (l *landing) dropGuess(own git.Change) error {
	tip, err := l.worker.pipeline.branch.tip()
	if err != nil || l.held.Base == own.Base {
		return err
	}
	if tree, err := l.worker.pipeline.Checkout.Objects.TreeOf(tip); err != nil || tree == l.held.BaseTree() {
		return err
	}
	l.repaired = false
	return l.moveOnto(own, own.Base)
}

// offer lets those behind in the queue build on the held change.
func (l *landing) offer() error {
	p := l.worker.pipeline
	if !p.Concurrent || l.place == nil {
		return nil
	}
	commit, err := p.Checkout.History.Provisional(l.held.Tree, l.held.Base)
	if err == nil {
		l.worker.hold("offer", commit)
		l.place.Offer(queue.Offer{Commit: commit, Tree: l.held.Tree})
	}
	return err
}

// followTip puts an isolated worker's change on the current tip.
func (l *landing) followTip() error {
	tip, err := l.worker.pipeline.branch.tip()
	if err == nil && tip != l.held.Base {
		err = l.moveOnto(l.held, tip)
	}
	if err != nil {
		return err
	}
	return l.offer()
}

// moveOnto makes a change, as it applies to commit, the held one.
func (l *landing) moveOnto(change git.Change, commit string) error {
	moved, err := onto(change, commit)
	if err != nil {
		return err
	}
	if l.worker.pipeline.Concurrent {
		l.worker.hold("own", change.Tree)
		l.worker.hold("base", commit)
	}
	l.held = moved
	if err := l.worker.room.MoveTo(commit); err != nil {
		return err
	}
	return cmp.Or(l.writeJournal(l.try.Role, l.held), l.snapshot.Show(l.held.Tree))
}

// waits adds up where the workers' time goes.
type waits struct {
	mu              sync.Mutex
	making, waiting time.Duration
	changes         int
	told            bool
}

func (w *waits) add(making, waiting time.Duration, events event.Sink) {
	const leastChanges, leastWait = 3, 2 * time.Second
	w.mu.Lock()
	defer w.mu.Unlock()
	w.making, w.waiting, w.changes = w.making+making, w.waiting+waiting, w.changes+1
	if !w.told && w.changes >= leastChanges && w.waiting > max(w.making, leastWait) {
		w.told = true
		events.Emit(event.Infof(event.Notice, nil, "the workers mostly wait for the merge queue; if your tests can run several times at once, add --concurrent-validation"))
	}
}
