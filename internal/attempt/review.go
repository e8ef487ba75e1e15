package attempt

import (
	"context"
	"errors"
	"path"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/prompt"
)

// reviewLimit is the largest diff that leaves room in a prompt for the taste.
const reviewLimit = 400 << 10

// review has a second agent read the validated change. It does so once: what a
// hook or a new tip then alters is validated again, but not reviewed again.
func (l *landing) review(ctx context.Context) error {
	gate := l.pipeline.Gate
	if gate.Reviewer == nil {
		return nil
	}
	if !l.reviewed {
		if err := l.askReviewer(ctx); err != nil {
			if r := Rejected(err); r != nil {
				r.Role = "review"
			}
			return err
		}
	}
	l.reviewed, l.evidence = true, append(l.evidence, "A second agent reviewed the change and approved it.")
	return l.realign()
}

func (l *landing) askReviewer(ctx context.Context) error {
	gate := l.pipeline.Gate
	diff := text.Tail{Limit: reviewLimit + 1}
	if err := l.change.WritePatch(&diff); err != nil {
		return err
	}
	if len(diff.String()) > reviewLimit {
		return &Rejection{Kind: KindReview, Summary: "the diff is over the limit of " + disk.Size(reviewLimit) + " for a review; make a smaller change"}
	}
	try := l.job.Try
	try.Role, try.Logs, try.Model = "review", path.Join(try.Logs, "review"), gate.ReviewModel
	question := prompt.Review{Target: l.job.About, Taste: gate.Taste, Rationale: l.rationale, Diff: diff.String()}
	for {
		// The change in hand is judged even when the budget has ended.
		if err := l.pipeline.meter.wait(ctx); err != nil {
			return err
		}
		answer, err := l.ask(ctx, gate.Reviewer, try, Question{Prompt: question.String(), ReadOnly: true})
		if errors.Is(err, errPaused) {
			continue
		} else if err != nil {
			return err
		}
		switch verdict, err := prompt.ParseApproval(answer); {
		case err != nil:
			return &Rejection{Kind: KindReview, Summary: "the reviewer did not approve: " + err.Error()}
		case verdict.Word == "reject":
			return &Rejection{Kind: KindReview, Summary: "the reviewer rejected the change: " + l.Remark(verdict.Reason)}
		}
		return nil
	}
}
