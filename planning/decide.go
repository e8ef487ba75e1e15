package planning

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"continuous-refactoring/migration"
	"continuous-refactoring/prompt"
)

// decide drafts a change that needs no agent, to a migration that has not ended.
func decide(r Request, operation, reason string, change func(*Draft, *migration.Manifest) error) (*Draft, error) {
	return draft(r, operation, func(d *Draft) error {
		m, err := d.manifest()
		switch {
		case err != nil:
			return err
		case m.Status == migration.Done, m.Status == migration.Skipped:
			return notAllowed("%s is already %s", r.Slug, m.Status)
		}
		d.Reason = reason
		return change(d, m)
	})
}

// Defer holds a migration back for six hours. With needsPerson, it then still
// waits for a review.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
func Defer(r Request, reason string, needsPerson bool) (*Draft, error) {
	return decide(r, "migration.defer", reason, func(_ *Draft, m *migration.Manifest) error {
		if m.Defer(r.now()); needsPerson {
			m.AwaitingReview, m.ReviewReason = true, reason
		}
		return nil
	})
}

// Wake clears both timers.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
func Wake(r Request) (*Draft, error) {
	return decide(r, "migration.wake", "A person ended the wait.", func(_ *Draft, m *migration.Manifest) error {
		m.Wake(r.now())
		return nil
	})
}

// Advance moves the cursor off a phase that a person has marked done.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
func Advance(r Request) (*Draft, error) {
	return decide(r, "migration.advance", "The current phase was marked done by hand.", func(_ *Draft, m *migration.Manifest) error {
		if phase := m.Current(); phase != nil && phase.Done {
			m.CompletePhase(r.now())
		}
		return nil
	})
}

// Skip ends a migration as skipped.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
func Skip(r Request, reason string) (*Draft, error) {
	return decide(r, "migration.skip", reason, func(d *Draft, m *migration.Manifest) error {
		m.Release(r.now())
		return d.skip(reason)
	})
}

// Approve is a person's approval of a migration that waits for review.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
func Approve(r Request) (*Draft, error) {
	return decide(r, "migration.review", "A person approved the plan.", func(d *Draft, m *migration.Manifest) error {
		if err := d.awaiting(m); err != nil {
			return err
		}
		return d.release(true)
	})
}

// Review has the agent review a waiting migration, with the person at the
// terminal if attended. The agent approves by clearing the review fields.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
func Review(ctx context.Context, r Request, attended bool) (*Draft, error) {
	return decide(r, "migration.review", "The review approved the plan.", func(d *Draft, m *migration.Manifest) error {
		if err := cmp.Or(d.awaiting(m), d.mayApprove(attended)); err != nil {
			return err
		}
		question := prompt.MigrationReview{Migration: d.describe(), Repo: r.Repo, Reason: m.ReviewReason, Attended: attended}
		if changes := d.workspace.UnapprovedGateChanges(); !strings.Contains(question.Reason, changes) {
			question.Reason = strings.TrimSpace(question.Reason + "\n" + changes)
		}
		call := d.call("migration.review", question.String(), d.workspace.Dir, false)
		call.ExtraDir = r.Repo
		_, err := r.Agent.Run(ctx, call)
		if d.reviewed = d.workspace.Edited(); err != nil {
			return err
		}
		d.workspace = d.workspace.Reload()
		if after := d.workspace.Manifest; after != nil && (after.AwaitingReview || after.ReviewReason != "") {
			return fmt.Errorf("the review of %s ended without approval, so nothing changed; review it again, or use --approve", r.Slug)
		}
		if err := d.workspace.ResetPlanning(d.live); err != nil {
			return err
		}
		return d.release(attended)
	})
}

// awaiting also accepts gate changes that no run has flagged yet.
func (d *Draft) awaiting(m *migration.Manifest) error {
	if !m.AwaitingReview && (!m.Status.Runnable() || d.workspace.UnapprovedGateChanges() == "") {
		return notAllowed("%s is not waiting for a review; `migration show` says what it is waiting for", m.Name)
	}
	return nil
}

// mayApprove keeps an agent by itself from approving gate changes.
func (d *Draft) mayApprove(byPerson bool) error {
	if changes := d.workspace.UnapprovedGateChanges(); changes != "" && !byPerson {
		return fmt.Errorf("a review with no terminal cannot approve %s; use --approve, or review it at a terminal. %s", d.request.Slug, changes)
	}
	return nil
}

// release ends a review, and moves on a plan that was parked at review-2.
func (d *Draft) release(byPerson bool) error {
	if m := d.workspace.Manifest; m != nil {
		m.Release(d.request.now())
	}
	if found := d.workspace.Check(migration.ReadyPublish); len(found) > 0 {
		return fmt.Errorf("the plan is not sound, so nothing changed: %s (%s); mend it, or use `migration refine`", found[0].Message, found[0].Code)
	}
	if err := d.mayApprove(byPerson); err != nil {
		return err
	}
	if err := d.workspace.ApproveGateChanges(); err != nil {
		return err
	}
	progress, err := d.workspace.Progress()
	if err != nil || d.workspace.Manifest.Status != migration.Planning || progress.Next() != migration.Review2 {
		return nil // Only a migration in planning needs the state.
	}
	return progress.Complete(migration.StepResult{Outcome: migration.Clear, Output: "no findings: a review approved the plan as it stands\n"}, d.request.now())
}
