package loop

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/migration"
	"continuous-refactoring/planning"
	"continuous-refactoring/prompt"
)

// consultant is the Agent that planning gets: each of its calls goes through
// the worker's pipeline, and cannot change the repository.
type consultant struct {
	worker *attempt.Worker
	// try follows the latest call.
	try      *attempt.Try
	attended bool
}

func (c consultant) Run(ctx context.Context, call agent.Call) (agent.Reply, error) {
	*c.try = at(*c.try, call.Role, strings.Replace(call.Role, ".", "/", 1))
	answer, err := c.worker.Consult(ctx, *c.try, attempt.Question{
		Prompt: call.Prompt, ReadOnly: call.ReadOnly, Env: call.Env, Dir: call.Dir, ExtraDir: call.ExtraDir, Attended: c.attended,
	})
	return agent.Reply{Text: answer}, err
}

// revision is one change to a migration's plan, from its draft to its commit.
type revision struct {
	slug  string
	draft func(planning.Request) (*planning.Draft, error)
	// subject follows the prefix; by default it names the step that ran.
	subject string
	// free says that no agent is called, so that no budget stands in the way.
	free, bookkeeping, attended bool
}

func (s *session) workspaces() string { return filepath.Join(s.ScratchDir, "planning") }

// revise drafts, publishes and commits a revision.
func (s *session) revise(ctx context.Context, w *attempt.Worker, try attempt.Try, r revision) error {
	request := planning.Request{
		Store: s.live(w.Dir()), Slug: r.slug, Repo: w.Dir(), Workspaces: s.workspaces(), Now: s.Now,
		Agent: consultant{w, &try, r.attended}, AgentName: s.AgentName, Model: try.Model,
		Effort: agent.Effort(try.Effort.Effective), MaxEffort: s.MaxEffort, Taste: s.Taste,
	}
	var draft *planning.Draft
	makeDraft := func() (err error) {
		draft, err = r.draft(request)
		return err
	}
	var err error
	if r.free {
		err = makeDraft()
	} else {
		err = w.Patiently(ctx, makeDraft)
	}
	if errors.Is(err, planning.ErrBadAnswer) {
		err = &attempt.Rejection{Kind: kindStepFailed, Summary: err.Error()}
	} else if rejection := attempt.Rejected(err); rejection != nil {
		rejection.Summary = err.Error() // Planning may have added where edits are kept.
	}
	if err != nil {
		return w.Report(try, abandoned(err))
	}
	defer draft.Close()
	if r.subject == "" {
		r.subject = path.Join("planning", r.slug, string(draft.Step))
	}
	_, err = w.Land(ctx, attempt.Job{
		Try: try, Subject: s.CommitPrefix + ": " + r.subject, Work: "planning",
		Records: path.Join(s.MigrationsDir, r.slug), Bookkeeping: r.bookkeeping || draft.Parked,
		Produce: func(context.Context) (string, error) {
			err := draft.Publish()
			if errors.Is(err, migration.ErrBlocked) {
				err = &attempt.Rejection{Role: "planning.publish", Decision: prompt.Blocked, Kind: kindPublishBlocked, Summary: err.Error()}
			}
			return w.Remark(draft.Reason), err
		},
	})
	return err
}

// abandoned makes a failed call end its action, where there are no retries.
func abandoned(err error) error {
	if r := attempt.Rejected(err); r != nil && r.Decision == "" {
		r.Decision = prompt.Abandon
	}
	return err
}

// plan begins a migration, and runs its first step.
func (s *session) plan(ctx context.Context, w *attempt.Worker, try attempt.Try, goal migration.Goal) error {
	slug := s.claimSlug(goal.Description)
	return s.revise(ctx, w, try, revision{slug: slug, subject: "plan " + slug, draft: func(r planning.Request) (*planning.Draft, error) {
		return planning.Start(ctx, r, goal)
	}})
}

// planNext runs a migration's next step. A failed step stores nothing, so only
// the run can tell the next try what was wrong.
func (s *session) planNext(ctx context.Context, w *attempt.Worker, try attempt.Try, slug string) error {
	fault, _ := s.faults.Load(slug)
	err := s.revise(ctx, w, try, revision{slug: slug, draft: func(r planning.Request) (*planning.Draft, error) {
		r.Fault, _ = fault.(string)
		return planning.Next(ctx, r)
	}})
	if r := attempt.Rejected(err); r == nil {
		s.faults.Delete(slug)
	} else if r.Kind == kindStepFailed || r.Kind == kindPublishBlocked {
		s.faults.Store(slug, r.Summary)
	}
	return err
}

// claimSlug gives a name that no migration has, though two begin in one second.
func (s *session) claimSlug(goal string) string {
	for when := s.Now(); ; when = when.Add(time.Second) {
		slug := migration.NewSlug(goal, when)
		if _, taken := s.slugs.LoadOrStore(slug, true); !taken && !disk.Exists(s.live(s.Dir).Open(slug).Dir) {
			return slug
		}
	}
}
