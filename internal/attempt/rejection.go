package attempt

import (
	"cmp"
	"fmt"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/prompt"
	"continuous-refactoring/state"
)

// Rejection is a try that did not land, and that has been reported.
type Rejection struct {
	*reject.Reason
	// Role is what logs call the step that failed.
	Role string
	// Patch holds the change, if there was one.
	Patch string
}

// AgentSaid reports whether the agent gave up by itself, with that decision.
func (r *Rejection) AgentSaid(decision prompt.Decision) bool {
	return r != nil && r.Agent != nil && r.Agent.Decision == decision
}

// Retry is what the next try's prompt is told.
func (r *Rejection) Retry() *prompt.Retry {
	return &prompt.Retry{Role: r.Role, Summary: r.Summary, Focus: disk.Value(r.Agent).Focus, Output: r.Output}
}

// roleAt gives what logs call a stage of a try.
func roleAt(try step.Try, stage reject.Stage) string {
	if stage == reject.Validation {
		return cmp.Or(try.ValidationRole, string(stage))
	}
	return cmp.Or(string(stage), try.Role)
}

// Refuse reports a try that ends before any change is made.
func (w *Worker) Refuse(try step.Try, reason reject.Reason) (*Rejection, error) {
	return w.conclude(try, reject.Final(&reason), "", nil)
}

// conclude sorts the end of a try into a rejection, which it reports, and an error
// that stops the run. retries is nil for work that never has any.
func (w *Worker) conclude(try step.Try, err error, patch string, retries *Retries) (*Rejection, error) {
	reason := reject.In(err)
	if reason == nil {
		return nil, err
	}
	r, masker := &Rejection{Reason: reason, Role: roleAt(try, reason.Stage), Patch: patch}, w.pipeline.masker
	r.Summary, r.Output = masker.Mask(text.Line(r.Summary)), masker.Mask(text.Printable(r.Output))
	said, at := disk.Value(r.Agent), try.Call()
	at.Role, at.Phase = r.Role, cmp.Or(said.Phase, try.Role)
	switch r.Decision = cmp.Or(r.Decision, prompt.TryAgain); {
	case r.Decision != prompt.TryAgain:
	case retries == nil:
		r.Decision = prompt.Abandon
	case !retries.Left && !(retries.AfterConflict && r.Kind == reject.Conflict):
		r.Decision, said.Recommendation = prompt.Abandon, ""
		r.Summary += " (no tries left)"
		w.Emit(event.Warnf(event.AttemptsExhausted, at, ""))
	}
	return r, w.report(try, r, event.Rejection{
		Call: at, Decision: string(r.Decision), Recommendation: cmp.Or(said.Recommendation, recommendations[r.Decision]),
		Kind: cmp.Or(said.FailureKind, string(r.Kind)), Summary: r.Summary, Patch: r.Patch, Output: r.Output, NothingTried: r.Kind.WaitsForPerson(),
	})
}

var recommendations = map[prompt.Decision]string{prompt.TryAgain: "same-target", prompt.Abandon: "new-target", prompt.Blocked: "human-review"}

// report writes a rejection's failure snapshot, and tells of both.
func (w *Worker) report(try step.Try, r *Rejection, told event.Rejection) (err error) {
	p := w.pipeline
	told.Snapshot, err = p.Store.SaveFailure(state.Failure{
		Name: p.stem(try, r.Role), RunID: p.RunID, RepoRoot: p.Checkout.Root, Target: try.Target,
		Attempt: try.Action, Retry: try.Retry, Role: r.Role, Phase: told.Phase,
		Decision: told.Decision, Recommendation: told.Recommendation, Kind: told.Kind, Summary: r.Summary, Focus: disk.Value(r.Agent).Focus,
		ValidationCommand: p.Terms.Command, Patch: r.Patch, Output: r.Output, Artifacts: p.Artifacts, Logs: try.Logs,
	})
	if err != nil {
		return fmt.Errorf("cannot write the failure snapshot: %w", err)
	}
	name, written := event.SnapshotWritten, event.Snapshot{Call: told.Call, Path: told.Snapshot}
	if r.Stage == reject.Making && try.PlanningStep != "" {
		name, written.PlanningStep = event.StepSnapshotWritten, try.PlanningStep
	}
	w.Emit(event.Warnf(name, written, "failure snapshot written: %s", told.Snapshot))
	w.Emit(event.Warnf(event.Rejected, told, "target transition: %s/%s — %s: %s", r.Decision, told.Recommendation, try.Target, r.Summary))
	return nil
}
