package attempt

import (
	"errors"
	"fmt"
	"strings"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
)

// settleRounds bounds settling. Each round can uncover files that the ignore
// rules of the round before had hidden.
const settleRounds = 10

// guarded runs work between a journal entry and a clean tree. work notes in
// held the change that must be saved if it does not land. A *Rejection comes
// back with that patch's path.
func (w *Worker) guarded(try Try, aside string, work func(held *git.Change) error) error {
	name := w.name(try, try.Role)
	if err := w.begin(name); err != nil {
		return err
	}
	var held git.Change
	err := work(&held)
	var rejection *Rejection
	rejected := errors.As(err, &rejection)
	if rejected && rejection.Role != "" {
		name = w.name(try, rejection.Role)
	}
	patch, settleErr := w.settle(name, held, aside)
	if settleErr == nil {
		settleErr = w.clearJournal()
	}
	switch {
	case settleErr != nil:
		return fmt.Errorf("the tree is left as it is, and the next run will recover it once this is mended: %w", settleErr)
	case rejected:
		rejection.Patch = patch
	case patch != "":
		w.noteSaved("the change that did not land", patch)
	}
	return err
}

// name is the stem of the try's snapshot and patch.
func (w *Worker) name(try Try, role string) string {
	return fmt.Sprintf("%s-attempt-%03d-retry-%02d-%s", w.pipeline.RunID, try.Action, try.Retry, strings.ReplaceAll(role, ".", "-"))
}

// settle saves, then restores. It gives the patch of held; anything else that
// it removes is saved and reported as aside.
func (w *Worker) settle(name string, held git.Change, aside string) (patch string, err error) {
	if !held.Empty() {
		if patch, err = w.pipeline.Store.SavePatch(name, held.WritePatch); err != nil {
			return "", fmt.Errorf("cannot save the change: %w", err)
		}
	}
	for range settleRounds {
		if w.snapshot.Settled() {
			return patch, nil
		}
		now, err := w.capture()
		if err == nil {
			now, err = w.snapshot.Leftovers(now)
		}
		if err != nil {
			return "", err
		}
		unsaved := now
		if !held.Empty() && !now.Empty() && held.Base == now.Base {
			unsaved = now.Since(held)
		}
		if err := w.putAside(name, unsaved, aside); err != nil {
			return "", err
		}
		if err := w.snapshot.Restore(""); err != nil || now.Empty() {
			return patch, err
		}
		held = git.Change{}
	}
	return "", errors.New("the checkout keeps changing; stop whatever writes to it")
}

// putAside saves edits that are about to be removed, and says where.
func (w *Worker) putAside(name string, edits git.Change, what string) error {
	if edits.Empty() {
		return nil
	}
	patch, err := w.pipeline.Store.SavePatch(name+"-aside", edits.WritePatch)
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", what, err)
	}
	w.noteSaved(what, patch)
	return nil
}

func (w *Worker) noteSaved(what, patch string) {
	w.Emit(event.Warnf(event.SetAside, event.Saved{Patch: patch}, "saved %s as %s", what, patch))
}

func (w *Worker) capture() (git.Change, error) {
	change, err := w.snapshot.Capture()
	for _, note := range change.Notes {
		w.Emit(event.Warnf(event.Notice, nil, "%s", note))
	}
	w.switched = w.switched || change.Switched
	return change, err
}
