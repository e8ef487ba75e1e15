package attempt

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/internal/validation"
)

// SetUp runs the user's command in a new worktree. Files that it adds are then
// treated as ignored there.
func (w *Worker) SetUp(ctx context.Context, command string) error {
	if command == "" {
		return nil
	}
	p := w.pipeline
	run, err := validation.Shell(command, setupEnv(p.Checkout, p.Subdir))
	if err != nil {
		return fmt.Errorf("--worktree-setup: %w", err)
	}
	w.Emit(event.Infof(event.Checking, nil, "setting up: %s", command))
	logs, err := w.openLogs(fmt.Sprintf("baseline/worker-%d", w.number), "setup", p.ShowCommandLogs)
	if err != nil {
		return err
	}
	limited, cancel := p.limit(ctx, p.ValidationTimeout)
	defer cancel()
	err = run(limited, w.Dir(), logs.stdout, logs.stderr)
	if logErr := logs.close(); logErr != nil || ctx.Err() != nil {
		return cmp.Or(logErr, context.Cause(ctx))
	} else if err != nil {
		return fmt.Errorf("--worktree-setup failed in a new worktree (%w); mend the command. The end of its output:\n%s", err, text.Indent(logs.excerpt(), "  | "))
	}
	changed, err := w.checkout.OverlookUntracked()
	if len(changed) > 0 {
		return fmt.Errorf("--worktree-setup changed the tracked %s; use a command that does not, such as `npm ci`", text.Some(changed, 5, ", "))
	}
	return err
}

// CheckTestsSeeWorktree warns if a Python project's tests pass with all its code
// broken. They then run another copy of it, as after an editable install of the
// main checkout, or they do not run it at all.
func (w *Worker) CheckTestsSeeWorktree(ctx context.Context) error {
	p := w.pipeline
	files, err := w.checkout.Files(p.Subdir)
	if err != nil {
		return err
	}
	var broken []git.Edit
	for _, file := range files {
		if path.Ext(file.Path) == ".py" && !guard.IsTestByName(file.Path) && !strings.Contains(p.ValidationCommand, file.Path) {
			broken = append(broken, git.Edit{Path: p.Subdir + file.Path})
		}
	}
	// A stray script does not make a Python project.
	if len(broken) == 0 || 20*len(broken) < len(files) && !strings.Contains(p.ValidationCommand, "py") {
		return nil
	}
	try := Try{Retry: 1, Role: "baseline", Logs: "baseline/code-broken"}
	return w.guarded(try, "files that validation left behind", func(*git.Change) error {
		canary, err := w.checkout.Store("raise ImportError('broken on purpose, to see that the tests notice')\n")
		for i := range broken {
			broken[i].New = canary
		}
		change, captureErr := w.capture()
		tree, graftErr := w.checkout.Graft(change.Tree, broken)
		if err := cmp.Or(err, captureErr, graftErr); err != nil {
			return err
		}
		result := cmp.Or(w.snapshot.Restore(tree), w.runValidation(ctx, try.Logs, "tests"))
		if result == nil {
			w.Emit(event.Warnf(event.Notice, nil, "validation passes in a worktree even with its Python code broken. If that is an editable install of %s, "+
				"every change will look green; install into each worktree with --worktree-setup", p.Checkout.Root))
		} else if Rejected(result) == nil {
			return result
		}
		return w.snapshot.Restore("")
	})
}
