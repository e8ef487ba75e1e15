package loop

import (
	"sync"

	"continuous-refactoring/internal/event"
)

// tally follows a run's events on their way to the caller's sink.
type tally struct {
	next []event.Sink

	mu                             sync.Mutex
	commits                        []string
	progressed, rejected, needsYou bool
}

func newTally(c Config) *tally {
	t := &tally{}
	if c.Events != nil {
		t.next = append(t.next, c.Events)
	}
	if c.OnEvent != nil {
		t.next = append(t.next, forward(c))
	}
	return t
}

func (t *tally) Emit(e event.Event) {
	t.mu.Lock()
	switch detail := e.Detail.(type) {
	case event.Commit:
		t.commits = append(t.commits, detail.SHA)
		t.progressed = t.progressed || !detail.Bookkeeping
	case event.Rejection:
		t.rejected = t.rejected || !detail.NothingTried
	case event.Standing:
		t.needsYou = t.needsYou || detail.NeedsPerson()
	}
	t.mu.Unlock()
	for _, sink := range t.next {
		sink.Emit(e)
	}
}

func (t *tally) outcome() Outcome {
	switch {
	case t.progressed:
		return Committed
	case t.rejected:
		return Rejected
	case t.needsYou:
		return NeedsHuman
	}
	return Nothing
}
