package attempt

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/prompt"
	"continuous-refactoring/state"
)

// Kinds of failure. An agent that gives up may name a kind of its own.
const (
	KindTimeout       = "timeout"
	KindStuck         = "stuck"
	KindAgentInfra    = "agent-infra-failure"
	KindAgentExited   = "agent-exited-nonzero"
	KindAgentDecided  = "agent-requested-transition"
	KindBadAnswer     = "invalid-answer"
	KindRed           = "validation-failed"
	KindValidatorLost = "validation-infra-failure"
	KindGitMisuse     = "git-state-changed"
	KindGate          = "gate-refused"
	KindReview        = "review-rejected"
	KindFlipFlop      = "flip-flop"
	KindHook          = "commit-hook-failed"
	KindOverwrite     = "would-overwrite"
	KindConflict      = "conflict"
)

// Rejection is a failure that is the try's own fault, so the run goes on. Any
// other error from this package is the environment's fault, and stops the run.
type Rejection struct {
	// Role is the step that failed, if not the try's own.
	Role string
	// Decision is "retry" if empty.
	Decision       prompt.Decision
	Recommendation string
	Kind           string
	Summary, Focus string
	Phase          string
	// Output is the end of what the failing step printed.
	Output string
	Patch  string
	// AgentSaid is the decision of an agent that gave up by itself.
	AgentSaid prompt.Decision

	cause error
}

func (r *Rejection) Error() string { return r.Summary }
func (r *Rejection) Unwrap() error { return r.cause }

// Rejected gives the rejection in err, or nil.
func Rejected(err error) *Rejection {
	var rejection *Rejection
	errors.As(err, &rejection)
	return rejection
}

// Retry is what the next try's prompt is told.
func (r *Rejection) Retry() *prompt.Retry {
	return &prompt.Retry{Role: r.Role, Summary: r.Summary, Focus: r.Focus, Output: r.Output}
}

var recommendations = map[prompt.Decision]string{prompt.TryAgain: "same-target", prompt.Abandon: "new-target", prompt.Blocked: "human-review"}

// Report completes the rejection in err, if there is one, and writes its
// snapshot. It gives err back, or the error that kept the snapshot from being
// written.
func (w *Worker) Report(try Try, err error) error {
	r := Rejected(err)
	if r == nil {
		return err
	}
	r.Role, r.Phase, r.Decision = cmp.Or(r.Role, try.Role), cmp.Or(r.Phase, try.Role), cmp.Or(r.Decision, prompt.TryAgain)
	r.Summary, r.Output = w.pipeline.masker.Mask(text.Line(r.Summary)), w.pipeline.masker.Mask(text.Printable(r.Output))
	call := try.Call()
	call.Role, call.Phase = r.Role, r.Phase
	if r.Decision == prompt.TryAgain && try.Last && !(try.MayConflict && r.Kind == KindConflict) {
		r.Decision, r.Recommendation = prompt.Abandon, ""
		if try.Role != "land" {
			r.Summary += " (no tries left)"
		}
		w.Emit(event.Warnf(event.AttemptsExhausted, call, ""))
	}
	r.Recommendation = cmp.Or(r.Recommendation, recommendations[r.Decision])
	snapshot, saveErr := w.pipeline.Store.SaveFailure(state.Failure{
		Name: w.name(try, r.Role), RunID: w.pipeline.RunID, RepoRoot: w.pipeline.Checkout.Root, Target: try.Target,
		Attempt: try.Action, Retry: try.Retry, Role: r.Role, Phase: r.Phase,
		Decision: string(r.Decision), Recommendation: r.Recommendation, Kind: r.Kind, Summary: r.Summary, Focus: r.Focus,
		ValidationCommand: w.pipeline.ValidationCommand, Patch: r.Patch, Output: r.Output,
		Artifacts: w.pipeline.Artifacts, Logs: try.Logs,
	})
	if saveErr != nil {
		return fmt.Errorf("cannot write the failure snapshot: %w", saveErr)
	}
	written := event.Warnf(event.SnapshotWritten, event.Snapshot{Call: call, Path: snapshot}, "failure snapshot written: %s", snapshot)
	if step, planning := strings.CutPrefix(r.Role, "planning."); planning && step != "state" && step != "publish" {
		written.Name, written.Detail = event.StepSnapshotWritten, event.Snapshot{Call: call, Path: snapshot, PlanningStep: step}
	}
	w.Emit(written)
	w.Emit(event.Warnf(event.Rejected, event.Rejection{
		Call: call, Decision: string(r.Decision), Recommendation: r.Recommendation, Kind: r.Kind,
		Summary: r.Summary, Snapshot: snapshot, Patch: r.Patch, Output: r.Output,
	}, "target transition: %s/%s — %s: %s", r.Decision, r.Recommendation, try.Target, r.Summary))
	return err
}
