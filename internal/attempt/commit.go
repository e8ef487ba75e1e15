package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
)

// gitFatal is git's exit status for its own failures; a hook's refusal is 1.
const gitFatal = 128

// commit commits the judged tree. mayRewrite lets a hook that mends files and
// then refuses, as formatters do, have its result judged in turn.
func (l *landing) commit(ctx context.Context, mayRewrite bool) (string, error) {
	p := l.pipeline
	logs, err := l.openLogs(l.job.Logs, "commit", p.ShowCommandLogs)
	if err != nil {
		return "", err
	}
	limited, cancel := p.limit(ctx, p.ValidationTimeout)
	defer cancel()
	made, err := l.snapshot.Commit(limited, l.change.Tree, l.message(), l.job.Author, logs.stdout, logs.stderr)
	logErr := logs.close()
	var exit *proc.ExitError
	switch {
	case err == nil && made.Tree == l.change.Tree:
		return made.ID, nil
	case logErr != nil:
		return "", logErr
	case err == nil:
		return l.adopt(ctx, made)
	case errors.Is(err, git.ErrBaseMoved):
		return "", l.again()
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case limited.Err() != nil:
		return "", &Rejection{Role: "commit", Kind: KindHook, Output: logs.excerpt(),
			Summary: fmt.Sprintf("a commit hook or signing timed out after %s", p.ValidationTimeout)}
	case !errors.As(err, &exit) || exit.Code == gitFatal:
		return "", fmt.Errorf("git cannot commit (%w):\n%s", err, logs.excerpt())
	}
	if mayRewrite {
		if err := l.takeRewrites(); err != nil {
			return "", err
		}
	}
	return "", &Rejection{Role: "commit", Kind: KindHook, Summary: "a commit hook refused the change", Output: logs.excerpt()}
}

// adopt takes a commit that a hook changed off the branch, and puts it back
// only if its tree passes the gate.
func (l *landing) adopt(ctx context.Context, made git.Made) (string, error) {
	*l.change = l.change.WithTree(made.Tree)
	if l.change.Empty() {
		return "", l.again()
	}
	if err := l.realign(); err != nil {
		return "", err
	}
	if err := l.judge(ctx); err != nil {
		return "", err
	}
	return made.ID, l.snapshot.Adopt(made)
}

// takeRewrites gives errAgain if the hook modified files, which are then part
// of the change. New files are only its litter.
func (l *landing) takeRewrites() error {
	now, err := l.capture()
	if err == nil {
		err = tampered(now)
	}
	if err != nil {
		return err
	}
	edits, err := l.checkout.Diff(l.change.Tree, now.Tree)
	edits = slices.DeleteFunc(edits, func(e git.Edit) bool { return !e.Old.Regular() || !e.New.Regular() })
	if err != nil || len(edits) == 0 || now.Base != l.change.Base {
		return err
	}
	tree, err := l.checkout.Graft(l.change.Tree, edits)
	if err != nil {
		return err
	}
	*l.change = l.change.WithTree(tree)
	return l.again()
}

// again readies the working tree for another round, and gives errAgain.
func (l *landing) again() error {
	if err := l.realign(); err != nil {
		return err
	}
	return errAgain
}
