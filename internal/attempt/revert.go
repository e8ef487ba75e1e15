package attempt

import (
	"context"
	"errors"

	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/message"
	"continuous-refactoring/internal/reject"
)

// Revert takes commits back in one new commit, so that all go or none does.
type Revert struct {
	// Commits are newest first.
	Commits []message.Reverted
	Reason  string
}

func (r Revert) make(_ context.Context, a *attempt, _ call.Ask) (_ proposal, err error) {
	tree := a.snapshot.Base().Tree
	for _, commit := range r.Commits {
		tree, err = a.worker.pipeline.Checkout.Objects.Merge(commit.ID, tree, commit.ID+"^")
		if conflict := (*git.ConflictError)(nil); errors.As(err, &conflict) {
			return proposal{}, &reject.Reason{Stage: reject.Merge, Kind: reject.Conflict, Cause: conflict, Summary: "taking " + git.Short(commit.ID) + " back conflicts in " + conflict.Path}
		} else if err != nil {
			return proposal{}, err
		}
	}
	if _, err := a.editsTo(tree); err != nil {
		return proposal{}, err
	}
	p := propose(gate.Revert, "drop", "", r.Reason)
	p.message, p.ifEmpty = message.Revert(r.Reason, r.Commits), event.Nothing{Kind: event.AlreadyApplied, Summary: "it is already reverted"}
	return p, a.snapshot.Restore(tree)
}
