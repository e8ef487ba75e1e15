package loop

import (
	"slices"
	"sync"

	"continuous-refactoring/internal/event"
)

// tally follows a run's events on their way to the caller's sink.
type tally struct {
	next event.Sink

	mu                             sync.Mutex
	commits                        []string
	progressed, rejected, needsYou bool
}

func (t *tally) Emit(e event.Event) {
	t.mu.Lock()
	switch detail := e.Detail.(type) {
	case event.Commit:
		t.commits = append(t.commits, detail.SHA)
		t.progressed = t.progressed || !detail.Bookkeeping
	case event.Rejection:
		t.rejected = t.rejected || !slices.Contains(personsKinds, detail.Kind)
	case event.Standing:
		t.needsYou = t.needsYou || detail.NeedsPerson()
	}
	t.mu.Unlock()
	if t.next != nil {
		t.next.Emit(e)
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
