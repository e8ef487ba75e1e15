package loop

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/scratch"
	"continuous-refactoring/internal/standing"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/migration"
	"continuous-refactoring/planning"
	"continuous-refactoring/prompt"
)

// RankedFile is a file that a run could work on.
type RankedFile struct {
	Path    string   `json:"path"`
	Score   float64  `json:"score"`
	Reasons []string `json:"reasons"`
}

// Rank gives the files that c's targeting leads to, best first. It changes
// nothing, and needs neither an Agent nor a Store.
func Rank(c Config) ([]RankedFile, error) {
	c.Targeting.Order = string(target.Listed)
	s, err := look(context.Background(), c)
	if err != nil {
		return nil, err
	}
	rows, err := s.repository.Describe(s.queue.Pending())
	files := make([]RankedFile, len(rows))
	for i, row := range rows {
		files[i] = RankedFile(row)
	}
	slices.SortStableFunc(files, func(a, b RankedFile) int { return cmp.Compare(b.Score, a.Score) })
	return files, err
}

// look opens a session's targets without taking hold of the checkout.
func look(ctx context.Context, c Config) (*targets, error) {
	s, err := newSession(c, newTally(c))
	if err != nil {
		return nil, err
	}
	found, err := previewSites(ctx, s)
	if err != nil {
		return nil, err
	}
	return openTargets(s, found)
}

// Preview is how a run would begin.
type Preview struct {
	// Actions describe the work that is due, in order. Later actions depend on
	// how these end.
	Actions []string
	// First is the first call to the agent, if there is an action.
	First agent.Call
	Seed  uint64
}

// DryRun tells how Run would begin. It calls no agent and changes nothing.
func DryRun(ctx context.Context, c Config) (Preview, error) {
	s, err := look(ctx, c)
	if err != nil {
		return Preview{}, err
	}
	p, queue, migrations := Preview{Seed: s.Targeting.Seed}, s.queue, &migrations{session: s.session}
	due, err := migrations.listDue()
	if err != nil {
		return p, err
	}
	due = slices.DeleteFunc(due, func(m migration.Migration) bool { return queue.Unmatched != "" || !migrations.callsAgent(m) })
	for _, m := range due {
		p.Actions = append(p.Actions, "migration "+m.Slug+": "+standing.Of(m, s.MaxEffort, s.Now()).Reason)
	}
	for _, t := range queue.Pending() {
		p.Actions = append(p.Actions, "target "+t.Description)
	}
	if limit := s.Limits.Actions; limit != 0 {
		p.Actions = p.Actions[:min(len(p.Actions), max(limit, 0))]
	}
	switch {
	case len(p.Actions) == 0:
	case len(due) > 0:
		p.First, err = migrations.firstCall(ctx, due[0])
	default:
		p.First, err = s.firstCall(queue.Pending()[0])
	}
	return p, err
}

func (all *targets) firstCall(t target.Target) (agent.Call, error) {
	call := agent.Call{Role: "refactor", Dir: all.Dir, Model: cmp.Or(t.Model, all.Model), Effort: agent.Effort(all.effortFor(t).Effective)}
	if all.migrates() {
		question, err := all.routingPrompt(t)
		call.Role, call.ReadOnly, call.Prompt = "classify", true, question.String()
		return call, err
	}
	question, err := all.refactorPrompt(t, all.Dir)
	call.Prompt = question.String()
	return call, err
}

// callRecorder is an Agent that keeps its call, and does not answer.
type callRecorder struct{ call agent.Call }

var errDryRun = errors.New("dry run")

func (o *callRecorder) Run(_ context.Context, call agent.Call) (agent.Reply, error) {
	o.call = call
	return agent.Reply{}, errDryRun
}

func (all *migrations) firstCall(ctx context.Context, m migration.Migration) (agent.Call, error) {
	if m.Manifest.Status.Runnable() {
		phase, effort := all.phasePrompt(m)
		return agent.Call{
			Role: "phase.ready-check", Prompt: prompt.ReadyCheck{Phase: phase}.String(), Dir: all.Dir, Model: all.Model, Effort: agent.Effort(effort.Effective), ReadOnly: true,
		}, nil
	}
	workspaces, err := scratch.New()
	if err != nil {
		return agent.Call{}, err
	}
	defer workspaces.Remove()
	var recorder callRecorder
	r := all.request(m.Slug)
	r.Store, r.Repo, r.Workspaces, r.Agent, r.Model, r.Effort = all.live(all.Dir), all.Dir, workspaces.Path, &recorder, all.Model, all.DefaultEffort
	if _, err = planning.Next(ctx, r); errors.Is(err, errDryRun) {
		err = nil
	}
	return recorder.call, err
}

// callsAgent reports whether work on a migration that is due would come to a call.
func (all *migrations) callsAgent(m migration.Migration) bool {
	if _, fault := unsound(m); fault != nil {
		return false
	}
	return !m.Manifest.Status.Runnable() || m.NextPhase() != nil && !m.NextPhase().RequiredEffort.Above(all.MaxEffort)
}
