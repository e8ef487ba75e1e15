package loop

import (
	"context"
	"path/filepath"
	"slices"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/migration"
	"continuous-refactoring/prompt"
)

// targetTask is an action's work on one target.
type targetTask struct {
	target     target.Target
	targets    *targets
	migrations *migrations
}

func (task targetTask) perform(ctx context.Context, a action) (outcome, error) {
	t := task.target
	try := a.begin(t.Description, t.Model, task.targets.effortFor(t))
	if a.migrates() {
		return task.route(ctx, a, try)
	}
	return task.refactor(ctx, a, try)
}

// route settles the target's scope, then refactors it or begins a plan for it.
func (task targetTask) route(ctx context.Context, a action, try step.Try) (outcome, error) {
	question, err := task.targets.routingPrompt(task.target)
	if err != nil {
		return outcome{}, err
	}
	asking := try.As("classify", "classify")
	answer, rejection, err := a.worker.Inquire(ctx, asking, question.String(), attempt.FilesVariable(task.target.Files))
	if rejection != nil || err != nil {
		return outcome{rejection: rejection}, err
	}
	selection, decision, err := question.Parse(answer)
	if err != nil {
		rejection, err := a.worker.Refuse(asking, reject.Reason{Kind: reject.BadAnswer, Summary: err.Error() + "; --no-migrations skips this question"})
		return outcome{rejection: rejection}, err
	}
	if err := saveVariants(filepath.Join(a.ArtifactsDir, try.As("", "scope-expansion").Logs), task.target, question.Candidates, selection); err != nil {
		return outcome{}, err
	}
	chosen := slices.IndexFunc(question.Candidates, func(c prompt.Candidate) bool { return c.Kind == selection.Word })
	task.target.Files = question.Candidates[chosen].Files
	a.worker.Emit(event.Infof(event.Classified, nil, "Classification: %s — %s", decision.Word, task.target.Description))
	if decision.Word == "cohesive-cleanup" {
		return task.refactor(ctx, a, try)
	}
	about := task.targets.about(task.target)
	return task.migrations.startUnlessKnown(ctx, a, try, migration.Goal{Description: about.Description, Files: about.Files, Scope: about.Scope})
}

func (task targetTask) refactor(ctx context.Context, a action, first step.Try) (outcome, error) {
	t := task.target
	if t.Provenance == target.Fallback {
		a.worker.Emit(event.Infof(event.TargetingFallback, nil, "found no file to target, so the agent chooses"))
	}
	if err := a.worker.Sync(); err != nil {
		return outcome{}, err
	}
	question, err := task.targets.refactorPrompt(t, a.worker.Dir())
	if err != nil {
		return outcome{}, err
	}
	subject := a.CommitPrefix + ": " + t.Description
	if a.Once {
		subject = a.CommitPrefix + ": run-once"
	}
	for try := (tries{Try: first, limit: a.Limits.Tries}); ; {
		question.Try, question.Retry = try.Retry, try.previous
		edit := attempt.Edit{Subject: subject, Prompt: question.String(), About: question.Target, Retries: try.retries()}
		landed, err := a.land(ctx, try.As("refactor", "refactor"), attempt.Refactoring{Edit: edit, Prefix: a.CommitPrefix, Once: a.Once})
		if err == nil {
			err = task.targets.remember(t, landed)
		}
		if err != nil || !try.another(landed.Rejection) {
			if sites := task.targets.sites; sites != nil && (err == nil || landed.Commit != "") {
				sites.tried(t.Files[0], len(t.Findings), landed)
			}
			return outcome{rejection: landed.Rejection, refactoring: true}, err
		}
	}
}
