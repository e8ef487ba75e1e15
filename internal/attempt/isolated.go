package attempt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/isolate"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/internal/validation"
	"continuous-refactoring/prompt"
)

// Isolated gives a worker, numbered from 1, with a private checkout outside the
// user's. Its changes reach their branch through the merge queue. setup, if not
// empty, is a command that prepares the checkout.
func (p *Pipeline) Isolated(ctx context.Context, number int, setup string) (*Worker, error) {
	tip, err := p.branch.tip()
	if err != nil {
		return nil, err
	}
	room, err := isolate.Open(isolate.Options{
		Users: p.Checkout, Dir: filepath.Join(p.tenure.record.Worktrees, strconv.Itoa(number)), Commit: tip, Mark: p.branch.mark, Bare: setup != "", Sandbox: p.sandbox,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot make a checkout for --isolate or --jobs: %w", err)
	}
	w := p.newWorker(number, room)
	if setup == "" {
		return w, nil
	}
	return w, w.setUp(ctx, setup)
}

func (w *Worker) isolated() bool { return w.room != nil }

// setUp runs the user's command. Files that it adds are then treated as ignored.
func (w *Worker) setUp(ctx context.Context, command string) error {
	p := w.pipeline
	run, err := validation.Shell(command, validation.SetupEnv(p.Checkout.Env(), p.Checkout.Path(p.Terms.Subdir)))
	if err != nil {
		return fmt.Errorf("--worktree-setup: %w", err)
	}
	place, err := w.room.Lend()
	if err != nil {
		return err
	}
	w.Emit(event.Infof(event.Checking, nil, "setting up: %s", command))
	result, err := w.caller.Steps.Run(ctx, w.command(fmt.Sprintf("baseline/worker-%d", w.number), "setup"), func(ctx context.Context, stdout, stderr io.Writer) error {
		return run(ctx, filepath.Join(place.Root, p.Terms.Subdir), stdout, stderr)
	})
	if err != nil {
		return err
	} else if result.Err != nil {
		return fmt.Errorf("--worktree-setup failed in a new checkout (%w); mend the command.%s The end of its output:\n%s", result.Err, p.sandboxAdvice(), text.Indent(result.Output, "  | "))
	}
	changed, err := w.room.OverlookUntracked()
	if len(changed) > 0 {
		return fmt.Errorf("--worktree-setup changed the tracked %s; use a command that does not, such as `npm ci`", text.Some(changed, 5, ", "))
	}
	return err
}

func (p *Pipeline) sandboxAdvice() string {
	if p.sandbox == nil {
		return ""
	}
	return " Under --sandbox it may also be a denied write, which --sandbox-write DIR allows."
}

// Sync brings an isolated worker's files to the tip of the user's branch.
func (w *Worker) Sync() error {
	if !w.isolated() {
		return nil
	}
	tip, err := w.pipeline.branch.tip()
	if err != nil {
		return err
	}
	return w.room.Begin(tip)
}

// deliver advances the user's branch to an isolated worker's commit.
func (l *landing) deliver(ctx context.Context, commit string) error {
	err := l.worker.pipeline.branch.advance(ctx, l.held.Base, commit)
	var overwrite *git.OverwriteError
	switch {
	case err == nil:
		return l.worker.room.MoveTo(commit)
	case errors.Is(err, git.ErrBaseMoved):
		return l.startOver()
	case errors.Is(err, git.ErrLocked):
		return &reject.Reason{Stage: reject.Merge, Decision: prompt.Abandon, Kind: reject.Overwrite, Summary: err.Error()}
	case errors.As(err, &overwrite):
		return &reject.Reason{Stage: reject.Merge, Decision: prompt.Abandon, Kind: reject.Overwrite, Summary: "the change would overwrite your work: " + overwrite.Error()}
	}
	return err
}
