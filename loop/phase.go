package loop

import (
	"context"
	"fmt"
	"path"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/migration"
	"continuous-refactoring/planning"
	"continuous-refactoring/prompt"
)

// phasePrompt gives what is said of a migration's next phase, and its effort.
func (all *migrations) phasePrompt(m migration.Migration) (prompt.Phase, event.Effort) {
	phase := m.NextPhase()
	var required agent.Effort
	if phase.RequiredEffort.Above(all.DefaultEffort) {
		required = phase.RequiredEffort
	}
	effort := all.effort(required, "phase-required", phase.EffortReason)
	return prompt.Phase{Migration: planning.Describe(m, all.Taste), Name: phase.Name, File: phase.File, Precondition: phase.Precondition, Effort: effort.Effective}, effort
}

func (task migrationTask) nextPhase(ctx context.Context, a action, m migration.Migration) (outcome, error) {
	if changes := m.UnapprovedGateChanges(); changes != "" {
		try := task.begin(a, m.Slug, a.usualEffort()).As("phase.execution-gate", "phase-execution-gate")
		return task.handOver(ctx, a, try, reject.Unapproved, changes)
	}
	phase, effort := task.migrations.phasePrompt(m)
	about := fmt.Sprintf("%s %s (%s)", m.Slug, phase.File, phase.Name)
	if effort.Capped {
		summary := fmt.Sprintf("%s needs %s effort, and waits for a run whose --max-allowed-effort allows that", about, effort.Requested)
		a.worker.Emit(event.Infof(event.EffortDeferred, event.Deferral{Target: about, Required: effort.Requested, Max: effort.Max, Reason: effort.Reason, Summary: summary}, "%s", summary))
		return waiting, nil
	}
	try := task.begin(a, about, effort)
	check := try.As("phase.ready-check", "phase-ready-check")
	answer, rejection, err := a.worker.Inquire(ctx, check, prompt.ReadyCheck{Phase: phase}.String(), attempt.MigrationVariable+m.Dir)
	if rejection != nil || err != nil {
		return ended(rejection, err)
	}
	switch verdict, err := prompt.ParseReadyCheck(answer); {
	case err != nil:
		return ended(a.worker.Refuse(check, reject.Reason{Kind: reject.BadAnswer, Summary: err.Error()}))
	case verdict.Word == "yes":
		return task.execute(ctx, a, try, m, phase)
	case verdict.Word == "unverifiable":
		return task.handOver(ctx, a, check, reject.Unverifiable, a.worker.Remarks.Clean(verdict.Reason))
	default:
		return task.notYet(ctx, a, check, a.worker.Remarks.Clean(verdict.Reason))
	}
}

func (task migrationTask) notYet(ctx context.Context, a action, try step.Try, reason string) (outcome, error) {
	if rejection, err := task.postpone(ctx, a, try, reason, false); rejection != nil || err != nil {
		return ended(rejection, err)
	}
	name := event.Notice
	if a.OnlyMigrations {
		name = event.FocusDeferred
	}
	a.worker.Emit(event.Infof(name, nil, "deferred %s for 6 hours: %s", try.Target, reason))
	return waiting, nil
}

func (task migrationTask) execute(ctx context.Context, a action, first step.Try, m migration.Migration, phase prompt.Phase) (outcome, error) {
	work := attempt.Phase{Migration: m, Approved: m.ApprovedGateChanges(*m.Manifest.Current())}
	work.Subject, work.About = a.CommitPrefix+": "+path.Join("migration", m.Slug, phase.File), phase.Target
	document, _ := m.Read(phase.File) // unsound has read it.
	lastFailure, _ := task.migrations.failedPhases.Load(m.Slug + "/" + phase.File)
	previous, _ := lastFailure.(*prompt.Retry)
	for try := (tries{Try: first, limit: a.Limits.Tries, previous: previous}); ; {
		work.Prompt, work.Retries = prompt.Execute{Phase: phase, Gate: a.gatePrompt(work.Approved), DoneCheck: goal.DoneCheck(document), Retry: try.previous}.String(), try.retries()
		landed, err := a.land(ctx, try.As("phase.execute", "phase-execute"), work)
		if r := landed.Rejection; err == nil && r.AgentSaid(prompt.Blocked) {
			if failed, err := task.postpone(ctx, a, first.As("migration.defer", "defer"), r.Summary, true); failed != nil || err != nil {
				return ended(failed, err)
			}
			return outcome{rejection: r, aside: asideWaiting}, nil
		} else if err != nil || !try.another(r) {
			if r != nil {
				task.migrations.failedPhases.Store(m.Slug+"/"+phase.File, r.Retry())
			}
			return ended(r, err)
		}
	}
}
