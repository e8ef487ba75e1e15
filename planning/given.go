package planning

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/migration"
)

// notRun is the stored answer of a step that a person's own plan makes needless. The Python
// tool reads only a state that has every step.
const notRun = "Not run: a person gave the plan."

// expandGivenPlan takes a person's plan to phases in one call. seed is the state to go back to
// after the agent.
func (d *Draft) expandGivenPlan(ctx context.Context, seed migration.Migration) error {
	r := d.request
	progress, err := seed.Progress()
	for err == nil && progress.Next() != migration.Expand {
		err = progress.Complete(migration.StepResult{Outcome: migration.Completed, Output: notRun}, r.now())
	}
	if err != nil {
		return err
	}
	reset := func() error {
		return cmp.Or(d.workspace.ResetPlanning(seed), disk.WriteFile(filepath.Join(d.workspace.Dir, "plan.md"), []byte(r.Plan), 0o644))
	}
	if err := reset(); err != nil {
		return err
	}
	if err := d.step(ctx, reset); err != nil {
		return err
	}
	if found := d.workspace.Check(migration.ReadyPublish); len(found) > 0 {
		return badAnswer(errors.New("the plan did not become usable phases: " + found[0].Message))
	}
	if progress, err = d.workspace.Progress(); err == nil {
		err = progress.Complete(migration.StepResult{Outcome: migration.Clear, Output: notRun}, r.now())
	}
	if err != nil {
		return err
	}
	outcome, reason, err := d.conclude("final-decision: approve-auto — A person gave the plan, so no agent reviewed it.")
	d.Reason = reason
	return cmp.Or(err, progress.Complete(migration.StepResult{Outcome: outcome, Output: notRun, Reason: reason}, r.now()))
}
