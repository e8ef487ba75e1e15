// Package reject owns the reasons for which a try does not land.
package reject

import (
	"errors"
	"slices"

	"continuous-refactoring/prompt"
)

// Reason is a failure that is the try's own fault, so the run goes on. Any other
// error is the environment's, and stops the run.
type Reason struct {
	Stage   Stage
	Kind    Kind
	Summary string
	// Output is the end of what the failing step printed.
	Output string
	// Decision is what is to come of the action; it is "retry" if empty.
	Decision prompt.Decision
	// Agent is the account of an agent that gave up by itself. Apart from its
	// decision it is only ever shown.
	Agent *prompt.Status
	Cause error
}

func (r *Reason) Error() string { return r.Summary }
func (r *Reason) Unwrap() error { return r.Cause }

// In gives the reason in err, or nil.
func In(err error) *Reason {
	var reason *Reason
	errors.As(err, &reason)
	return reason
}

// Final makes the reason in err, if there is one, end its action.
func Final(err error) error {
	if r := In(err); r != nil && r.Decision == "" {
		r.Decision = prompt.Abandon
	}
	return err
}

// Stage is how far a try got. Its value is what logs call it.
type Stage string

const (
	// Making is the work itself, which logs name by its role.
	Making     Stage = ""
	Publish    Stage = "planning.publish"
	Validation Stage = "validation"
	Gate       Stage = "gate"
	Review     Stage = "review"
	Commit     Stage = "commit"
	Merge      Stage = "merge"
)

// Kind is the driver's own word for what went wrong.
type Kind string

const (
	Timeout        Kind = "timeout"
	Stuck          Kind = "stuck"
	AgentInfra     Kind = "agent-infra-failure"
	AgentExited    Kind = "agent-exited-nonzero"
	AgentDecided   Kind = "agent-requested-transition"
	BadAnswer      Kind = "invalid-answer"
	Red            Kind = "validation-failed"
	ValidationHung Kind = "validation-infra-failure"
	GitMisuse      Kind = "git-state-changed"
	Refused        Kind = "gate-refused"
	NotApproved    Kind = "review-rejected"
	FlipFlop       Kind = "flip-flop"
	Hook           Kind = "commit-hook-failed"
	Overwrite      Kind = "would-overwrite"
	Conflict       Kind = "conflict"
	InvalidPatch   Kind = "invalid-patch"
	StepFailed     Kind = "planning-step-failed"
	PublishBlocked Kind = "planning-publish-blocked"

	Unverifiable Kind = "phase-ready-unverifiable"
	Unapproved   Kind = "gate-changes-unapproved"
	Inconsistent Kind = "migration-consistency-error"
	BadPlanning  Kind = "planning-consistency-error"
	StateMissing Kind = "planning-state-missing"
	StateInvalid Kind = "planning-state-invalid"
)

// WaitsForPerson reports whether no change was tried, and none can be until a
// person acts.
func (k Kind) WaitsForPerson() bool {
	return slices.Contains([]Kind{Unverifiable, Unapproved, Inconsistent, BadPlanning, StateMissing, StateInvalid}, k)
}
