package attempt

import (
	"errors"
	"fmt"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/state"
)

// saver sees that whatever is taken out of a checkout is saved first.
type saver struct {
	store  state.Store
	events event.Sink
}

func (s saver) capture(snapshot snapshot) (git.Change, error) {
	change, err := snapshot.Capture()
	for _, note := range change.Notes {
		s.events.Emit(event.Concernf("%s", note))
	}
	return change, err
}

// restoreRounds bounds restoring. Each round can uncover files that the ignore
// rules of the round before had hidden.
const restoreRounds = 10

// restore brings the checkout back to its base. What it holds beyond saved is
// put aside first.
func (s saver) restore(snapshot snapshot, capture func() (git.Change, error), saved git.Change, stem, aside string) error {
	for range restoreRounds {
		if snapshot.Settled() {
			return nil
		}
		now, err := capture()
		if err == nil {
			now, err = snapshot.Leftovers(now)
		}
		if err != nil {
			return err
		}
		unsaved := now
		if !saved.Empty() && !now.Empty() && saved.Base == now.Base {
			unsaved = now.Since(saved)
		}
		if err := s.putAside(stem, unsaved, aside); err != nil {
			return err
		}
		if err := snapshot.Restore(snapshot.Base().Tree); err != nil || now.Empty() {
			return err
		}
		saved = git.Change{}
	}
	return errors.New("the checkout keeps changing; stop whatever writes to it")
}

// putAside saves edits that are about to be removed, and says where.
func (s saver) putAside(stem string, edits git.Change, what string) error {
	if edits.Empty() {
		return nil
	}
	patch, err := s.store.SavePatch(stem+"-aside", edits.WritePatch)
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", what, err)
	}
	s.tell(what, patch)
	return nil
}

func (s saver) tell(what, patch string) {
	s.events.Emit(event.Warnf(event.SetAside, event.Saved{Patch: patch}, "saved %s as %s", what, patch))
}
