package loop

import (
	"cmp"
	"context"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/ledger"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/prompt"
)

// action is one pass of the loop, in the hands of a worker.
type action struct {
	*session
	worker *attempt.Worker
	number int
}

// outcome is what came of an action.
type outcome struct {
	// rejection is nil unless the action failed.
	rejection *attempt.Rejection
	// idle says that it came to nothing, and so spends no budget.
	idle bool
	// aside, if not 0, is why the run is to pass over its migration from now on.
	aside setAside
	// refactoring says that the try which ended it was an edit of a target.
	refactoring bool
}

// begin announces the action, and gives its first try.
func (a action) begin(about, model string, effort event.Effort) step.Try {
	try := step.Try{Action: a.number, Retry: 1, Target: about, Model: cmp.Or(model, a.Model), Effort: effort}
	a.worker.Emit(event.Infof(event.EffortResolved, event.Action{Attempt: a.number, Target: about, Model: try.Model, Effort: effort},
		"action %d: %s (effort %s -> %s)", a.number, about, effort.Requested, effort.Effective))
	return try
}

// beginPlain is begin with the run's own model and effort.
func (a action) beginPlain(about string) step.Try { return a.begin(about, "", a.usualEffort()) }

func (a action) finish() {
	a.worker.Emit(event.Infof(event.ActionFinished, event.Call{Attempt: a.number}, ""))
}

// land takes one try's work to its end, and adds its commit to what the run knows.
func (a action) land(ctx context.Context, try step.Try, work attempt.Work) (attempt.Outcome, error) {
	landed, err := a.worker.Land(ctx, try, work)
	if landed.Commit != "" {
		a.repository.Landed(&ledger.Entry{ID: landed.Commit, Reason: landed.Rationale, Edits: landed.Edits})
	}
	return landed, err
}

// tries counts the tries of an action that edits. A first conflict spends none.
type tries struct {
	step.Try
	limit      int
	conflicted bool
	// previous is why the try before did not land, or nil.
	previous *prompt.Retry
}

func (t *tries) retries() attempt.Retries {
	return attempt.Retries{Left: t.limit < 0 || t.Retry < t.limit, AfterConflict: !t.conflicted}
}

// another moves on to the next try, if the rejection of this one calls for it.
func (t *tries) another(r *attempt.Rejection) bool {
	if r == nil || r.Decision != prompt.TryAgain {
		return false
	}
	if t.previous = r.Retry(); r.Kind == reject.Conflict && !t.conflicted {
		t.conflicted = true
	} else {
		t.Retry++
	}
	return true
}

// failure is the error of a run that had this one action, which was rejected.
func (o outcome) failure() error {
	r := o.rejection
	failed := &workFailed{status: "migration_failed", message: r.Summary, cause: r}
	switch r.Stage {
	case reject.Gate, reject.Review, reject.Commit, reject.Merge:
		failed.status = "validation_failed"
	case reject.Validation:
		if o.refactoring {
			failed.status = "validation_failed"
		}
	case reject.Making:
		if o.refactoring {
			failed.status = "agent_failed"
		}
	}
	if r.Patch != "" {
		failed.message += "; the change is saved as " + r.Patch
	}
	return failed
}
