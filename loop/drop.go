package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/ledger"
	"continuous-refactoring/internal/message"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/text"
)

// Drop reverts commits of the current branch in one new commit, which must pass
// validation. Its message has the reason, which later prompts carry. If it cannot land,
// nothing changes, and the error names the later commits that are in the way.
func Drop(ctx context.Context, c Config, reason string, commits ...string) (Result, error) {
	return within(ctx, c, func(s *session, pipeline *attempt.Pipeline) error {
		if s.ValidationCommand == "" || text.Line(reason) == "" || len(commits) == 0 {
			return errors.New("loop: Drop needs a commit, a reason, and a Validator or a ValidationCommand")
		}
		dropped, kept, err := splitHistory(s.checkout, commits)
		if err != nil {
			return err
		}
		w, err := droppingWorker(ctx, s, pipeline)
		if err != nil {
			return err
		}
		a := action{s, w, 1}
		try := a.beginPlain("the revert of "+text.Some(commits, 3, ", ")).As("drop", "drop")
		defer a.finish()
		landed, err := w.Land(ctx, try, attempt.Revert{Commits: dropped, Reason: reason})
		if err == nil && landed.Rejection != nil {
			err = &workFailed{status: "validation_failed", message: "nothing was dropped: " + landed.Rejection.Summary + inTheWay(landed.Rejection, kept)}
		}
		return err
	})
}

// droppingWorker wants no green baseline, since what is dropped may be why that is red.
func droppingWorker(ctx context.Context, s *session, pipeline *attempt.Pipeline) (w *attempt.Worker, err error) {
	dirty, err := s.checkout.Index.Uncommitted()
	if w = pipeline.InPlace(); err == nil && (s.Isolate || len(dirty) > 0) {
		w, err = pipeline.Isolated(ctx, 1, s.WorktreeSetup)
	}
	if err == nil && s.Gate.KnownFailures {
		err = w.Baseline(ctx)
	}
	return w, err
}

// splitHistory gives the named commits and the others since the oldest of them, both newest first.
func splitHistory(checkout *git.Checkout, names []string) (dropped []message.Reverted, kept []git.Past, err error) {
	wanted := map[string]string{}
	for _, name := range names {
		id, err := checkout.Objects.Resolve(name + "^{commit}")
		if err != nil {
			return nil, nil, err
		} else if id == "" {
			return nil, nil, fmt.Errorf("%q is no commit here; `continuous-refactoring report` gives their ids", name)
		}
		wanted[id] = name
	}
	var since ledger.Ledger
	err = checkout.History.Walk([]string{"--topo-order", "HEAD"}, ledger.Depth, ledger.Bulk, func(past git.Past) {
		since.Add(past)
		if _, is := wanted[past.ID]; is && !past.Root {
			dropped = append(dropped, message.Reverted{ID: past.ID, Subject: message.Parse(past.Message).Subject})
			delete(wanted, past.ID)
		} else if len(wanted) > 0 {
			kept = append(kept, past)
		}
	})
	for _, name := range wanted {
		return nil, nil, fmt.Errorf("%s is a merge, has no parent here, or is not among this branch's last %d commits; after a rebase, `continuous-refactoring report` gives the new ids", name, ledger.Depth)
	}
	for _, commit := range dropped {
		if revert := since.RevertOf(commit.ID); revert != nil {
			return nil, nil, fmt.Errorf("nothing was dropped: %s is already reverted, by %s", git.Short(commit.ID), git.Short(revert.ID))
		}
	}
	return dropped, kept, err
}

// inTheWay names the later commits that edit the file in conflict or, if the tests are red, all.
func inTheWay(r *attempt.Rejection, later []git.Past) string {
	heading := "\nA later commit may depend on it:\n"
	if conflict := (*git.ConflictError)(nil); errors.As(r.Cause, &conflict) {
		heading = "\nThese later commits edit that file; drop those that are in the way too, or revert by hand:\n"
		later = slices.DeleteFunc(later, func(past git.Past) bool {
			return past.Edits != nil && !slices.ContainsFunc(past.Edits, func(e git.Edit) bool { return e.Path == conflict.Path || past.Renames[e.Path] == conflict.Path })
		})
	} else if r.Stage != reject.Validation {
		return ""
	}
	var lines []string
	for _, past := range later {
		subject, _, _ := strings.Cut(past.Message, "\n")
		lines = append(lines, git.Short(past.ID)+" "+text.Line(subject))
	}
	if len(lines) == 0 {
		return ""
	}
	return heading + text.Indent(text.Some(lines, 30, "\n"), "  ")
}
