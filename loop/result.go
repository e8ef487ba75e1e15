package loop

import (
	"context"
	"errors"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/gate"
)

// Result is what a run did. It is valid beside an error too.
type Result struct {
	Outcome Outcome
	// Status is the finer final_status of summary.json, such as "completed".
	Status string
	// Commits are the ids of what landed, oldest first.
	Commits []string
}

// Outcome is a run's result in a word.
type Outcome string

// What stopped a run outranks what it did.
const (
	Committed        Outcome = "committed"
	Nothing          Outcome = "nothing"
	Rejected         Outcome = "rejected"
	NeedsHuman       Outcome = "needs-human"
	BaselineFailed   Outcome = "baseline-failed"
	AgentUnavailable Outcome = "agent-unavailable"
	Failed           Outcome = "error"
	Interrupted      Outcome = "interrupted"
)

// workFailed ends a run because its work did not land, while the tool and its
// surroundings are in order.
type workFailed struct {
	status, message string
	cause           error
}

func (f *workFailed) Error() string { return f.message }
func (f *workFailed) Unwrap() error { return f.cause }

// result sums up a run that ended with err.
func (t *tally) result(ctx context.Context, err error) Result {
	r := Result{Outcome: t.outcome(), Status: "completed", Commits: t.commits}
	var failed *workFailed
	var baseline *gate.RedBaseline
	var unavailable *agent.Failure
	switch {
	case err == nil:
	case ctx.Err() != nil:
		r.Outcome, r.Status = Interrupted, "interrupted"
	case errors.As(err, &failed):
		r.Status = failed.status
	case errors.As(err, &baseline):
		r.Outcome, r.Status = BaselineFailed, "baseline_failed"
	case errors.As(err, &unavailable):
		r.Outcome, r.Status = AgentUnavailable, "failed"
	default:
		r.Outcome, r.Status = Failed, "failed"
	}
	return r
}
