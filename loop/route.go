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
	return s.plan(ctx, w, try, migration.Goal{Description: about.Description, Files: about.Files, Scope: about.Scope})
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
