// Package queue owns the order in which finished changes land. A change that waits may be
// judged meanwhile on top of those ahead, and is told as soon as that is in vain. The queue
// only guesses: whoever lands a change must see that it is the tree that was judged.
package queue

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// ErrVoid means that what a change was being judged on top of is not going to land.
var ErrVoid = errors.New("a change ahead in the queue did not land as it was")

// Offer is what the branch will be if a change lands, and all those ahead of it.
type Offer struct{ Commit, Tree string }

// Queue is empty at first.
type Queue struct {
	mu     sync.Mutex
	places []*Place
	// landed is the tree of the last offer that landed.
	landed string
	// changed is closed at the next change of any place.
	changed chan struct{}
}

// Place is one change's, until it leaves. Only the first may land.
type Place struct {
	queue *Queue
	// offer is empty until it has one, and refused says that it will have none.
	offer   Offer
	refused bool
	// assumed is the tree that either rests on, and void ends the work on that.
	assumed string
	void    context.CancelCauseFunc
	// stale says that it has not yet noticed.
	stale bool
}

// Join takes the last place.
func (q *Queue) Join() *Place {
	p := &Place{queue: q}
	q.update(func() { q.places = append(q.places, p) })
	return p
}

// update makes a change, and voids all that no longer holds after it.
func (q *Queue) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	expected := q.landed
	for _, p := range q.places {
		if p.assumed != "" && p.assumed != expected {
			p.void(ErrVoid)
			p.offer, p.refused, p.assumed, p.stale = Offer{}, false, "", true
		}
		if !p.refused {
			expected = p.offer.Tree
		}
	}
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}

// until waits for holds, which is called with the lock held.
func (q *Queue) until(ctx context.Context, holds func() bool) error {
	for ctx.Err() == nil {
		q.mu.Lock()
		if q.changed == nil {
			q.changed = make(chan struct{})
		}
		done, changed := holds(), q.changed
		q.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// isFirst also ends what p had assumed, since from here on the branch itself counts.
func (p *Place) isFirst() bool {
	if p.queue.places[0] != p {
		return false
	}
	p.assumed, p.stale = "", false
	return true
}

// AwaitTurn waits until p is the first.
func (p *Place) AwaitTurn(ctx context.Context) error { return p.queue.until(ctx, p.isFirst) }

// Assume waits for an offer to build on. valid ends with ErrVoid if that is withdrawn, and is
// nil if p has become the first instead.
func (p *Place) Assume(ctx context.Context) (ahead Offer, valid context.Context, err error) {
	q := p.queue
	err = q.until(ctx, func() bool {
		for _, other := range q.places[:slices.Index(q.places, p)] {
			if !other.refused {
				ahead = other.offer
			}
		}
		if ahead != (Offer{}) {
			valid, p.void = context.WithCancelCause(ctx)
			p.assumed, p.stale = ahead.Tree, false
		}
		return valid != nil || p.isFirst()
	})
	return ahead, valid, err
}

// Offer lets those behind build on p's change.
func (p *Place) Offer(offer Offer) { p.decide(offer, false) }

// Refuse has them go on without it.
func (p *Place) Refuse() { p.decide(Offer{}, true) }

func (p *Place) decide(offer Offer, refused bool) {
	p.queue.update(func() {
		if !p.stale {
			p.offer, p.refused = offer, refused
		}
	})
}

// Leave gives the place up, if it has not been.
func (p *Place) Leave(landed bool) {
	q := p.queue
	q.update(func() {
		if landed && slices.Contains(q.places, p) {
			q.landed = p.offer.Tree
		}
		if q.places = slices.DeleteFunc(q.places, func(other *Place) bool { return other == p }); p.void != nil {
			p.void(nil)
		}
	})
}
