package planning

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/migration"
	"continuous-refactoring/prompt"
)

const (
	// secondReviewRounds is how often review-2 may send a plan back by itself.
	secondReviewRounds = 2
	// secondReviewLabel tells such feedback from a person's.
	secondReviewLabel = "Findings of review-2:\n"
	reasonLength      = 4000
)

// accept takes a step's answer into the workspace.
func (d *Draft) accept(progress *migration.Progress, answer string) error {
	r := d.request
	d.workspace.Manifest.LastTouch = disk.Timestamp(r.now())
	result := migration.StepResult{Outcome: migration.Completed, Output: answer, Agent: r.AgentName, Model: r.Model, Effort: r.Effort}
	var err error
	switch d.Step {
	case migration.Expand, migration.Revise:
		err = d.workspace.DiscoverPhases()
	case migration.Review, migration.Review2:
		result.Outcome, result.Output, err = d.reviewOutcome(answer)
	case migration.FinalReview:
		result.Outcome, result.Reason, err = d.conclude(answer)
	}
	if err != nil {
		return badAnswer(err)
	}
	if d.Step == migration.Review2 && result.Outcome == migration.Findings {
		return d.sendBack(progress, result.Output)
	}
	if err := progress.Complete(result, r.now()); err != nil {
		return err
	}
	d.Reason = cmp.Or(result.Reason, fmt.Sprintf("planning.%s accepted; next step: %s", d.Step, progress.Next()))
	return nil
}

// reviewOutcome adds the driver's own findings to the agent's. A plan that could
// not be published as ready would otherwise fail at its last step for ever.
func (d *Draft) reviewOutcome(answer string) (migration.Outcome, string, error) {
	clear, err := prompt.ParseReview(answer)
	for _, finding := range d.workspace.Check(migration.ReadyPublish) {
		clear = false
		answer += fmt.Sprintf("\n- The driver found, in %s: %s", filepath.Base(finding.Path), finding.Message)
	}
	if clear {
		return migration.Clear, answer, err
	}
	return migration.Findings, answer, err
}

// sendBack returns a plan to revise, or parks it if that has not helped.
func (d *Draft) sendBack(progress *migration.Progress, findings string) error {
	rounds := 0
	for _, feedback := range slices.Backward(progress.Feedback()) {
		if !strings.HasPrefix(feedback, secondReviewLabel) {
			break
		}
		rounds++
	}
	if rounds < secondReviewRounds {
		d.Reason = "planning.review-2 had findings; next step: revise"
		return progress.SendBack(secondReviewLabel+findings, false, d.request.now())
	}
	d.Parked, d.Reason = true, "planning.review-2 still has findings, so the plan waits for a person"
	d.await(text.Ellipsize(strings.TrimSpace(findings), reasonLength))
	return nil
}

// await makes the plan wait for a person, and shows them the gate changes that
// their approval would cover.
func (d *Draft) await(reason string) {
	m := d.workspace.Manifest
	m.AwaitingReview, m.ReviewReason = true, strings.TrimSpace(reason+"\n"+d.workspace.UnapprovedGateChanges())
}

// conclude applies the final review to the manifest.
func (d *Draft) conclude(answer string) (migration.Outcome, string, error) {
	verdict, err := prompt.ParseFinalReview(answer)
	if err != nil {
		return "", "", err
	}
	outcome, reason := migration.Outcome(verdict.Word), text.Ellipsize(cmp.Or(verdict.Reason, verdict.Word), reasonLength)
	m := d.workspace.Manifest
	switch m.Status = migration.Ready; outcome {
	case migration.Reject:
		err = d.skip(reason)
	case migration.ApproveNeedsHuman:
		d.await(reason)
	case migration.ApproveAuto:
		if d.workspace.UnapprovedGateChanges() != "" {
			d.await("")
			outcome, reason = migration.ApproveNeedsHuman, m.ReviewReason
		}
	}
	return outcome, reason, err
}

func (d *Draft) skip(reason string) error {
	d.workspace.Manifest.Status = migration.Skipped
	note := fmt.Sprintf("# Intentional Skip: %s\n\n## Target\n%s\n\n## Blocker Reason\n%s\n", d.request.Slug, d.workspace.Goal().Description, reason)
	return disk.WriteFile(filepath.Join(d.workspace.Dir, "intentional-skip.md"), []byte(note), 0o644)
}
