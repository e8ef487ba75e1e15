package loop

import (
	"context"
	"fmt"
	"path"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/migration"
	"continuous-refactoring/planning"
	"continuous-refactoring/prompt"
)

// migrationTask takes a migration one step further: a planning step, or a phase.
type migrationTask struct {
	slug       string
	migrations *migrations
}

// waiting is the outcome of a migration that cannot go on in this run.
var waiting = outcome{idle: true, aside: asideWaiting}

// ended is the outcome of a step that was tried.
func ended(r *attempt.Rejection, err error) (outcome, error) {
	if r == nil {
		return outcome{}, err
	}
	return outcome{rejection: r, aside: asideFailed}, err
}

func (task migrationTask) perform(ctx context.Context, a action) (outcome, error) {
	if err := a.worker.Sync(); err != nil {
		return outcome{}, err
	}
	all := task.migrations
	m := all.live(a.worker.Dir()).Open(task.slug)
	if !all.due(m) { // The user has an uncommitted edit of it.
		return waiting, nil
	}
	if role, fault := unsound(m); fault != nil {
		try := task.begin(a, m.Slug, a.usualEffort())
		try.Role = role
		rejection, err := a.worker.Refuse(try, *fault)
		return outcome{rejection: rejection, idle: true, aside: asideBroken}, err
	}
	if m.Manifest.Status == migration.Planning {
		return ended(all.planNext(ctx, a, task.begin(a, m.Slug, a.usualEffort()), m.Slug))
	}
	if m.Manifest.Current().Done {
		try := task.begin(a, m.Slug, a.usualEffort()).As("migration.advance", "advance")
		if rejection, err := task.note(ctx, a, try, "advance", planning.Advance); rejection != nil || err != nil {
			return ended(rejection, err)
		}
		if m = m.Reload(); m.Manifest == nil || !all.due(m) || m.Manifest.Current().Done {
			return waiting, nil
		}
	}
	return task.nextPhase(ctx, a, m)
}

func (task migrationTask) begin(a action, about string, effort event.Effort) step.Try {
	try := a.begin(about, "", effort)
	try.BeforeTargets, try.ValidationRole = !a.OnlyMigrations && !a.Once, "phase.validation"
	return try
}

// note commits a decision that is no progress.
func (task migrationTask) note(ctx context.Context, a action, try step.Try, verb string, decide func(planning.Request) (*planning.Draft, error)) (*attempt.Rejection, error) {
	revision := task.migrations.revision(a, try, task.slug, path.Join("migration", task.slug, verb))
	revision.Bookkeeping = true
	noted, err := revision.Decide(ctx, decide)
	return noted.Rejection, err
}

// postpone commits a deferral and, with needsPerson, the review flag.
func (task migrationTask) postpone(ctx context.Context, a action, try step.Try, reason string, needsPerson bool) (*attempt.Rejection, error) {
	return task.note(ctx, a, try, "defer", func(r planning.Request) (*planning.Draft, error) { return planning.Defer(r, reason, needsPerson) })
}

// handOver makes the migration wait for a person. That spends an action only
// where the run has no targets to spend it on.
func (task migrationTask) handOver(ctx context.Context, a action, try step.Try, kind reject.Kind, reason string) (outcome, error) {
	if rejection, err := task.postpone(ctx, a, try, reason, true); rejection != nil || err != nil {
		return ended(rejection, err)
	}
	rejection, err := a.worker.Refuse(try, reject.Reason{Decision: prompt.Blocked, Kind: kind, Summary: reason})
	return outcome{rejection: rejection, idle: try.BeforeTargets, aside: asideWaiting}, err
}

// unsound gives what keeps a migration from being worked on, or nil, and the role
// under which that is logged.
func unsound(m migration.Migration) (string, *reject.Reason) {
	role, fault, mode := "phase.execution-gate", &reject.Reason{Decision: prompt.Abandon, Kind: reject.Inconsistent}, migration.ExecutionGate
	planned := m.Manifest != nil && m.Manifest.Status == migration.Planning
	if planned {
		role, fault, mode = "planning.state", &reject.Reason{Decision: prompt.Blocked, Kind: reject.BadPlanning}, migration.Doctor
	}
	found := m.Check(mode)
	if len(found) == 0 {
		return "", nil
	}
	if kind := reject.Kind(found[0].Code); planned && (kind == reject.StateMissing || kind == reject.StateInvalid) {
		fault.Kind = kind
	}
	fault.Summary = fmt.Sprintf("set aside for this run: %s (%s)", found[0].Message, found[0].Code)
	return role, fault
}
