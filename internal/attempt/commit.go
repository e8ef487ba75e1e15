package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/message"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/reject"
)

// gitFatal is git's exit status for its own failures; a hook's refusal is 1.
const gitFatal = 128

const commitRetries = 2

// commit commits the judged tree. mayRewrite lets a hook that mends files and
// then refuses, as formatters do, have its result judged in turn.
func (l *landing) commit(ctx context.Context, mayRewrite bool) (string, error) {
	draft := git.Draft{Tree: l.held.Tree, Message: l.proposal.message.With(l.verdict.Evidence).String(), Author: l.proposal.author}
	s := l.worker.command(l.try.Logs, "commit")
	var made git.Commit
	result, err := l.worker.caller.Steps.Run(ctx, s, func(ctx context.Context, stdout, stderr io.Writer) (err error) {
		made, err = l.snapshot.Commit(ctx, draft, stdout, stderr)
		return err
	})
	refused := &reject.Reason{Stage: reject.Commit, Kind: reject.Hook, Summary: "a commit hook refused the change", Output: result.Output}
	var exit *proc.ExitError
	switch {
	case result.Err == nil && made.Tree == draft.Tree:
		return made.ID, nil
	case err != nil:
		return "", err
	case result.Err == nil:
		return l.adopt(ctx, made)
	case errors.Is(result.Err, git.ErrBaseMoved):
		return "", l.startOver()
	case result.TimedOut:
		refused.Summary = fmt.Sprintf("a commit hook or signing timed out after %s", s.Timeout)
		return "", refused
	case errors.As(result.Err, &exit) && exit.Code == gitFatal && l.commitFailures < commitRetries:
		l.commitFailures++
		return "", cmp.Or(proc.Sleep(ctx, time.Duration(l.commitFailures)*time.Second), l.startOver())
	case !errors.As(result.Err, &exit) || exit.Code == gitFatal:
		return "", fmt.Errorf("git cannot commit (%w):\n%s", result.Err, result.Output)
	case mayRewrite:
		if err := l.takeRewrites(); err != nil {
			return "", err
		}
	}
	if plain := l.proposal.plainSubject; plain != "" && l.worker.pipeline.Checkout.ChecksMessages() {
		l.proposal.message.Subject, l.proposal.plainSubject = plain, ""
		return "", l.startOver()
	}
	return "", refused
}

// adopt takes a commit that a hook changed off the branch. It puts it back only
// if its tree passes the gate, and with the evidence for that tree.
func (l *landing) adopt(ctx context.Context, made git.Commit) (string, error) {
	claimed := l.verdict.Evidence
	if l.held = l.held.WithTree(made.Tree); l.held.Empty() {
		return "", l.startOver()
	}
	if _, err := l.putBack(made.Tree); err != nil {
		return "", err
	}
	if err := l.judge(ctx); err != nil {
		return "", err
	}
	if !reflect.DeepEqual(claimed, l.verdict.Evidence) {
		// No hook runs again, since one that edits the tree each time would never end.
		history := l.worker.pipeline.Checkout.History
		draft, parents, err := history.Read(made.ID)
		if err != nil {
			return "", err
		}
		draft.Message = message.Parse(draft.Message).With(l.verdict.Evidence).String()
		if made, err = history.Write(ctx, draft, parents...); err != nil {
			return "", fmt.Errorf("git cannot commit: %w", err)
		}
	}
	return made.ID, l.snapshot.Adopt(made)
}

// takeRewrites gives errJudgeAgain if the hook modified files, which are then
// part of the change. New files are only its litter.
func (l *landing) takeRewrites() error {
	now, err := l.capture()
	if err := cmp.Or(err, tampering(now)); err != nil {
		return err
	}
	edits, err := now.Since(l.held).Edits()
	edits = slices.DeleteFunc(edits, func(e git.Edit) bool { return !e.Old.Regular() || !e.New.Regular() })
	if err != nil || len(edits) == 0 || now.Base != l.held.Base {
		return err
	}
	rewritten, err := l.held.With(edits)
	if err != nil {
		return err
	}
	l.held = rewritten
	return l.startOver()
}

// startOver readies the files for another round.
func (l *landing) startOver() error {
	_, err := l.putBack(l.held.Tree)
	return cmp.Or(err, errJudgeAgain)
}
