package attempt

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/migration"
	"continuous-refactoring/planning"
	"continuous-refactoring/prompt"
)

// Revision is one change to a migration's plan, from its draft to its commit.
type Revision struct {
	Worker *Worker
	Try    step.Try
	// Request needs neither a store, a repository nor an agent.
	Request planning.Request
	// Subject follows Prefix; if it is empty, it names the planning step that ran.
	Prefix, Subject string
	// Bookkeeping marks a change that is no progress.
	Bookkeeping bool
	// Attended says that a person is at the agent's terminal.
	Attended bool
}

// Decide lands a draft that needs no agent, so no budget stands in its way.
func (r Revision) Decide(ctx context.Context, decide func(planning.Request) (*planning.Draft, error)) (Outcome, error) {
	draft, err := decide(r.request())
	return r.publish(ctx, draft, err)
}

// Plan lands a draft that an agent helps with.
func (r Revision) Plan(ctx context.Context, plan func(context.Context, planning.Request) (*planning.Draft, error)) (Outcome, error) {
	var draft *planning.Draft
	err := r.Worker.caller.WithinBudget(ctx, func(ask call.Ask) (err error) {
		request := r.request()
		request.Agent = planningAgent{&r, ask}
		draft, err = plan(ctx, request)
		return err
	})
	return r.publish(ctx, draft, err)
}

func (r Revision) request() planning.Request {
	r.Request.Repo, r.Request.Model, r.Request.Effort = r.Worker.Dir(), r.Try.Model, agent.Effort(r.Try.Effort.Effective)
	r.Request.Store = migration.Live{Root: r.Request.Repo, Dir: r.Worker.pipeline.Terms.MigrationsDir}
	return r.Request
}

// planningAgent makes calls that cannot change the repository. The revision's try
// follows the latest of them.
type planningAgent struct {
	revision *Revision
	ask      call.Ask
}

func (p planningAgent) Run(ctx context.Context, c agent.Call) (agent.Reply, error) {
	r := p.revision
	r.Try = r.Try.As(c.Role, strings.Replace(c.Role, ".", "/", 1))
	if name, isStep := strings.CutPrefix(c.Role, "planning."); isStep {
		r.Try.PlanningStep = name
	}
	answer, err := r.Worker.consult(ctx, p.ask, call.Question{Try: r.Try, Call: c, Workspace: workspaceOf(c, r.Worker.Dir()), Attended: r.Attended})
	return agent.Reply{Text: answer}, err
}

// workspaceOf gives the one of a call's two directories that is not the project's.
func workspaceOf(c agent.Call, project string) string {
	if c.Dir == project {
		return c.ExtraDir
	}
	return c.Dir
}

func (r Revision) publish(ctx context.Context, draft *planning.Draft, draftErr error) (Outcome, error) {
	if errors.Is(draftErr, planning.ErrBadAnswer) {
		draftErr = &reject.Reason{Kind: reject.StepFailed, Summary: draftErr.Error()}
	} else if reason := reject.In(draftErr); reason != nil {
		reason.Summary = draftErr.Error() // Planning may have added where edits are kept.
	}
	if draftErr != nil {
		rejection, err := r.Worker.conclude(r.Try, reject.Final(draftErr), "", nil)
		return Outcome{Rejection: rejection}, err
	}
	defer draft.Close()
	return r.Worker.Land(ctx, r.Try, record{r, draft})
}

// record is the driver's own commit of one migration's files.
type record struct {
	Revision
	draft *planning.Draft
}

func (r record) make(_ context.Context, a *attempt, _ call.Ask) (proposal, error) {
	subject := cmp.Or(r.Subject, path.Join("planning", r.Request.Slug, string(r.draft.Step)))
	p := propose(gate.Record, "planning", r.Prefix+": "+subject, a.worker.Remarks.Clean(r.draft.Reason))
	live, err := a.live()
	if err != nil {
		return p, err
	}
	p.Migration, p.bookkeeping = path.Join(live.Dir, r.Request.Slug), r.Bookkeeping || r.draft.Parked
	err = r.draft.Publish()
	if errors.Is(err, migration.ErrBlocked) {
		err = &reject.Reason{Stage: reject.Publish, Decision: prompt.Blocked, Kind: reject.PublishBlocked, Summary: err.Error()}
	}
	return p, err
}
