package loop

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/migration"
	"continuous-refactoring/prompt"
)

// route settles a target's scope, then refactors it or begins a plan for it.
func (s *session) route(ctx context.Context, w *attempt.Worker, try attempt.Try, a *action) error {
	t := a.target
	candidates, err := s.repository.Widen(t)
	if err != nil {
		return err
	}
	question := prompt.Classify{Target: s.about(t), Taste: s.Taste, Candidates: candidates}
	var selection, decision prompt.Verdict
	err = s.inquire(ctx, w, at(try, "classify", "classify"), attempt.Question{Prompt: question.String()}, func(answer string) (err error) {
		if selection, decision, err = question.Parse(answer); err != nil {
			err = fmt.Errorf("%w; --no-migrations skips this question", err)
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := s.saveVariants(at(try, "", "scope-expansion").Logs, t, candidates, selection); err != nil {
		return err
	}
	t.Files = candidates[slices.IndexFunc(candidates, func(c prompt.Candidate) bool { return c.Kind == selection.Word })].Files
	w.Emit(event.Infof(event.Classified, nil, "Classification: %s — %s", decision.Word, t.Description))
	if decision.Word == "cohesive-cleanup" {
		return s.refactor(ctx, w, try, t)
	}
	about := s.about(t)
	return s.planOnce(ctx, w, try, migration.Goal{Description: about.Description, Files: about.Files, Scope: about.Scope})
}

// planOnce begins a migration, unless one with that goal is unfinished or was
// skipped: the target would otherwise start another on every run.
func (s *session) planOnce(ctx context.Context, w *attempt.Worker, try attempt.Try, goal migration.Goal) error {
	all, err := s.live(s.Dir).List()
	if err != nil {
		return err
	}
	sorted := func(files []string) []string { return slices.Sorted(slices.Values(files)) }
	for _, m := range all {
		if m.Manifest == nil || m.Manifest.Status == migration.Done {
			continue
		}
		if g := m.Goal(); g.Description == goal.Description && g.Scope == goal.Scope && slices.Equal(sorted(g.Files), sorted(goal.Files)) {
			w.Emit(event.Infof(event.Notice, nil, "%s (%s) already has this goal, so no migration is started; `continuous-refactoring migration new` starts one anyway", m.Slug, m.Manifest.Status))
			return nil
		}
	}
	return s.plan(ctx, w, try, goal)
}

// variants is variants.json, which shows how a scope was chosen.
type variants struct {
	Target struct {
		Description string            `json:"description"`
		Files       []string          `json:"files"`
		Provenance  target.Provenance `json:"provenance"`
	} `json:"target"`
	BypassReason *string            `json:"bypass_reason"`
	Candidates   []prompt.Candidate `json:"candidates"`
	Selection    *variantsSelection `json:"selection,omitempty"`
}

type variantsSelection struct {
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
}

func (s *session) saveVariants(logs string, t target.Target, candidates []prompt.Candidate, chosen prompt.Verdict) error {
	v := variants{Candidates: candidates, Selection: &variantsSelection{chosen.Word, chosen.Reason}}
	v.Target.Description, v.Target.Files, v.Target.Provenance = t.Description, append([]string{}, t.Files...), t.Provenance
	if len(t.Files) != 1 {
		v.BypassReason, v.Selection = disk.Nullable("only a target of one file is widened"), nil
	}
	return disk.WriteJSON(filepath.Join(s.ArtifactsDir, logs, "variants.json"), v)
}
