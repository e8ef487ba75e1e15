package loop

import (
	"context"
	"slices"
	"time"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/migration"
	"continuous-refactoring/planning"
)

func (all *migrations) request(slug string) planning.Request {
	return planning.Request{Slug: slug, Workspaces: all.workspaces(), Now: all.Now, AgentName: all.AgentName, MaxEffort: all.MaxEffort, Taste: all.Taste}
}

// revision readies a change to a migration's plan.
func (all *migrations) revision(a action, try step.Try, slug, subject string) attempt.Revision {
	return attempt.Revision{Worker: a.worker, Try: try, Request: all.request(slug), Prefix: all.CommitPrefix, Subject: subject}
}

// start begins a migration, and runs its first step. plan is a person's own, or "".
func (all *migrations) start(ctx context.Context, a action, try step.Try, goal migration.Goal, plan string) (attempt.Outcome, error) {
	slug := all.claimSlug(goal.Description)
	return all.revision(a, try, slug, "plan "+slug).Plan(ctx, func(ctx context.Context, r planning.Request) (*planning.Draft, error) {
		r.Plan = plan
		return planning.Start(ctx, r, goal)
	})
}

// startUnlessKnown begins a migration, unless one with that goal is unfinished or
// was skipped: the target would otherwise start another on every run.
func (all *migrations) startUnlessKnown(ctx context.Context, a action, try step.Try, goal migration.Goal) (outcome, error) {
	known, err := all.live(all.Dir).List()
	if err != nil {
		return outcome{}, err
	}
	sorted := func(files []string) []string { return slices.Sorted(slices.Values(files)) }
	for _, m := range known {
		if m.Manifest == nil || m.Manifest.Status == migration.Done {
			continue
		}
		if g := m.Goal(); g.Description == goal.Description && g.Scope == goal.Scope && slices.Equal(sorted(g.Files), sorted(goal.Files)) {
			a.worker.Emit(event.Infof(event.Notice, nil, "%s (%s) already has this goal, so no migration is started; `continuous-refactoring migration new` starts one anyway", m.Slug, m.Manifest.Status))
			return outcome{}, nil
		}
	}
	started, err := all.start(ctx, a, try, goal, "")
	return outcome{rejection: started.Rejection}, err
}

// planNext runs a migration's next step. A failed step stores nothing, so only
// the run can tell the next try what was wrong.
func (all *migrations) planNext(ctx context.Context, a action, try step.Try, slug string) (*attempt.Rejection, error) {
	revision := all.revision(a, try, slug, "")
	if fault, failed := all.faults.Load(slug); failed {
		revision.Request.Fault = fault.(string)
	}
	planned, err := revision.Plan(ctx, planning.Next)
	if r := planned.Rejection; r == nil {
		all.faults.Delete(slug)
	} else if r.Kind == reject.StepFailed || r.Kind == reject.PublishBlocked || r.Kind == reject.Refused {
		all.faults.Store(slug, r.Summary)
	}
	return planned.Rejection, err
}

// claimSlug gives a name that no migration has, though two begin in one second.
func (all *migrations) claimSlug(goal string) string {
	for when := all.Now(); ; when = when.Add(time.Second) {
		slug := migration.NewSlug(goal, when)
		if _, taken := all.slugs.LoadOrStore(slug, true); !taken && !disk.Exists(all.live(all.Dir).Open(slug).Dir) {
			return slug
		}
	}
}
