package attempt

import (
	"context"
	"fmt"
	"strings"
	"time"

	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
)

// Outcome is what came of a try. With neither a commit nor a rejection, nothing
// changed.
type Outcome struct {
	Commit    string
	Edits     []git.Edit
	Rationale string
	Rejection *Rejection
	// Nothing is why there is neither.
	Nothing event.NothingKind
}

// Land takes work from a clean tree to a commit. On every other way out the
// change is saved as a patch and the tree restored. An error stops the run.
func (w *Worker) Land(ctx context.Context, try step.Try, work Work) (outcome Outcome, err error) {
	var proposed proposal
	var patch string
	once := func(ask call.Ask) (err error) {
		began := time.Now()
		patch, err = w.attempt(try, leftovers, func(a *attempt) (err error) {
			var makeErr error
			proposed, makeErr = work.make(ctx, a, ask)
			change, err := a.capture()
			if err != nil {
				return err
			}
			if a.held = change; makeErr != nil {
				return makeErr
			}
			if err := misuse(change); err != nil || change.Empty() {
				return err
			}
			proposed.ifEmpty = event.Nothing{Kind: event.NothingLeft, Summary: "the branch has the change already, or it was only litter"}
			outcome, err = (&landing{attempt: a, proposal: proposed, began: began}).land(ctx)
			return err
		})
		return err
	}
	var retries *Retries
	if edit, isEdit := work.(interface{ retries() *Retries }); isEdit {
		retries, err = edit.retries(), w.caller.WithinBudget(ctx, once)
	} else {
		err = once(nil)
	}
	if err == nil && outcome.Commit == "" {
		outcome.Nothing = proposed.ifEmpty.Kind
		w.tellNothing(try, proposed.ifEmpty)
	}
	outcome.Rationale = proposed.Rationale
	outcome.Rejection, err = w.conclude(try, err, patch, retries)
	return outcome, err
}

func (w *Worker) tellNothing(try step.Try, why event.Nothing) {
	switch why.Call = try.Call(); why.Kind {
	case event.ClaimedEdit:
		w.Emit(event.Warnf(event.Unchanged, why, "nothing changed: %s: %s", try.Target, why.Summary))
	case event.AlreadyApplied:
		w.Emit(event.Infof(event.Unchanged, why, "skipped, as %s: %s", why.Summary, try.Target))
	default:
		w.Emit(event.Infof(event.Unchanged, why, "nothing changed: %s", try.Target))
	}
}

const leftovers = "files that were changed after the agent (by validation, a hook or a person)"

// misuse rejects a change that is not the agent's honest work on the base.
func misuse(change git.Change) error {
	if err := tampering(change); err != nil || change.Misuse == "" {
		return err
	}
	return &reject.Reason{Kind: reject.GitMisuse, Summary: change.Misuse}
}

// tampering rejects a change during which git's hooks or settings were put back.
func tampering(change git.Change) error {
	if len(change.Control) == 0 {
		return nil
	}
	return &reject.Reason{Stage: reject.Gate, Kind: reject.Refused, Summary: fmt.Sprintf("%s:1: protected: git's hooks and settings are part of the gate", strings.Join(change.Control, ", "))}
}
