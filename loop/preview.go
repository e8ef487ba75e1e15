package loop

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"continuous-refactoring/agent"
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
	s, queue, err := look(c)
	if err != nil {
		return nil, err
	}
	rows, err := s.repository.Describe(queue.Pending())
	files := make([]RankedFile, len(rows))
	for i, row := range rows {
		files[i] = RankedFile(row)
	}
	slices.SortStableFunc(files, func(a, b RankedFile) int { return cmp.Compare(b.Score, a.Score) })
	return files, err
}

// look opens a session's targets without taking hold of the checkout.
func look(c Config) (*session, *target.Queue, error) {
	c.Events = &tally{next: c.Events}
	s, err := newSession(c)
	if err != nil {
		return nil, nil, err
	}
	queue, err := s.openTargets()
	return s, queue, err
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
	s, queue, err := look(c)
	if err != nil {
		return Preview{}, err
	}
	p := Preview{Seed: s.Targeting.Seed}
	var due []migration.Migration
	if s.migrates() && queue.Unmatched == "" {
		if due, err = s.live(s.Dir).List(); err != nil {
			return p, err
		}
	}
	due = slices.DeleteFunc(due, func(m migration.Migration) bool {
		return !s.due(m) || unsound(m) != nil || m.Manifest.Status.Runnable() && m.Manifest.Current().RequiredEffort.Above(s.MaxEffort)
	})
	slices.SortStableFunc(due, byTurn)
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
		p.First, err = s.firstMigrationCall(ctx, due[0])
	default:
		p.First, err = s.firstTargetCall(queue.Pending()[0])
	}
	return p, err
}

func (s *session) firstTargetCall(t target.Target) (agent.Call, error) {
	call := agent.Call{Role: "refactor", Dir: s.Dir, Model: cmp.Or(t.Model, s.Model), Effort: agent.Effort(s.effort(t.Effort, "", "").Effective)}
	if s.migrates() {
		candidates, err := s.repository.Widen(t)
		call.Role, call.ReadOnly, call.Prompt = "classify", true, prompt.Classify{Target: s.about(t), Taste: s.Taste, Candidates: candidates}.String()
		return call, err
	}
	question, err := s.refactorPrompt(t, s.Dir)
	call.Prompt = question.String()
	return call, err
}

// overheard is an Agent that keeps its call, and does not answer.
type overheard struct{ call agent.Call }

var errOverheard = errors.New("dry run")

func (o *overheard) Run(_ context.Context, call agent.Call) (agent.Reply, error) {
	o.call = call
	return agent.Reply{}, errOverheard
}

func (s *session) firstMigrationCall(ctx context.Context, m migration.Migration) (agent.Call, error) {
	if phase := m.Manifest.Current(); m.Manifest.Status.Runnable() {
		call := agent.Call{Role: "phase.ready-check", Dir: s.Dir, Model: s.Model, Effort: s.DefaultEffort, ReadOnly: true}
		if phase.RequiredEffort.Above(call.Effort) {
			call.Effort = phase.RequiredEffort
		}
		call.Prompt = prompt.ReadyCheck{Phase: prompt.Phase{
			Migration: planning.Describe(m, s.Taste), Name: phase.Name, File: phase.File, Precondition: phase.Precondition, Effort: string(call.Effort),
		}}.String()
		return call, nil
	}
	scratch, err := os.MkdirTemp("", "continuous-refactoring-")
	if err != nil {
		return agent.Call{}, err
	}
	defer os.RemoveAll(scratch)
	var listener overheard
	_, err = planning.Next(ctx, planning.Request{
		Store: s.live(s.Dir), Slug: m.Slug, Repo: s.Dir, Workspaces: scratch,
		Agent: &listener, Model: s.Model, Effort: s.DefaultEffort, MaxEffort: s.MaxEffort, Taste: s.Taste,
	})
	if errors.Is(err, errOverheard) {
		err = nil
	}
	return listener.call, err
}
