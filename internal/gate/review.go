package gate

import (
	"cmp"
	"context"
	"slices"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/prompt"
)

// reviewCheck has a second agent read the validated change. It does so once: what
// a hook or a new tip then alters is not reviewed again, and the commit says so.
var reviewCheck = check{of: landing, examine: examineReview, conclude: concludeReview}

// reviewLimit is the largest diff that leaves room in a prompt for the taste.
const reviewLimit = 400 << 10

type reviewFacts struct {
	// objection is nil if the reviewer approved edits.
	objection *reject.Reason
	edits     []git.Edit
}

func examineReview(ctx context.Context, c Candidate, l Lab, f *Facts) error {
	switch {
	case c.Policy.Reviewer == nil:
		return nil
	case c.Earlier != nil && c.Earlier.reviewed != nil:
		f.review = &reviewFacts{edits: c.Earlier.reviewed}
		return nil
	}
	err := askReviewer(ctx, c, l)
	if f.review = (&reviewFacts{reject.In(err), c.Edits}); f.review.objection == nil {
		return err
	}
	f.review.objection.Stage = cmp.Or(f.review.objection.Stage, reject.Review)
	return nil
}

func askReviewer(ctx context.Context, c Candidate, l Lab) error {
	notApproved := func(why string) error { return &reject.Reason{Kind: reject.NotApproved, Summary: why} }
	diff := text.Tail{Limit: reviewLimit + 1}
	if err := l.WriteDiff(&diff, c.Base, c.Tree); err != nil {
		return err
	}
	if len(diff.String()) > reviewLimit {
		return notApproved("the diff is over the limit of " + disk.Size(reviewLimit) + " for a review; make a smaller change")
	}
	question := prompt.Review{Target: c.About, Taste: c.Taste, Rationale: c.Rationale, Diff: diff.String()}
	answer, remarks, err := l.Review(ctx, lab.Question{Agent: c.Policy.Reviewer, Model: c.Policy.ReviewModel, Tree: c.Tree, Prompt: question.String()})
	if err != nil {
		return err
	}
	switch verdict, err := prompt.ParseApproval(answer); {
	case err != nil:
		return notApproved("the reviewer did not approve: " + err.Error())
	case verdict.Word == "reject":
		return notApproved("the reviewer rejected the change: " + remarks.Clean(verdict.Reason))
	}
	return nil
}

func concludeReview(c Candidate, f *Facts, v *Verdict) {
	switch r := f.review; {
	case r == nil:
	case r.objection != nil:
		v.refuse(r.objection)
	case slices.Equal(r.edits, c.Edits):
		v.Evidence.Review, v.reviewed = evidence.Reviewed, r.edits
	default:
		v.Evidence.Review, v.reviewed = evidence.ReviewedEarlier, r.edits
	}
}
