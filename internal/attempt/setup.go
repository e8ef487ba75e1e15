package attempt

import (
	"cmp"
	"context"
	"path"
	"strings"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/step"
)

// CheckTestsSeeWorktree warns if a Python project's tests pass with all its code
// broken. They then run another copy of it, as after an editable install of the
// main checkout, or they do not run it at all.
func (w *Worker) CheckTestsSeeWorktree(ctx context.Context) error {
	p := w.pipeline
	files, err := p.Checkout.Index.Files(p.Terms.Subdir)
	if err != nil {
		return err
	}
	var broken []git.Edit
	for _, file := range files {
		if path.Ext(file.Path) == ".py" && !guard.IsTestByName(file.Path) && !strings.Contains(p.Terms.Command, file.Path) {
			broken = append(broken, git.Edit{Path: p.Terms.Subdir + file.Path})
		}
	}
	// A stray script does not make a Python project.
	if len(broken) == 0 || 20*len(broken) < len(files) && !strings.Contains(p.Terms.Command, "py") {
		return nil
	}
	try := step.Try{Retry: 1, Role: "baseline", Logs: "baseline/code-broken"}
	_, err = w.attempt(try, leftByBaseline, func(a *attempt) error {
		canary, err := p.Checkout.Objects.Store("raise ImportError('broken on purpose, to see that the tests notice')\n")
		for i := range broken {
			broken[i].New = canary
		}
		tree, graftErr := p.Checkout.Objects.Graft(a.snapshot.Base().Tree, broken)
		if err := cmp.Or(err, graftErr); err != nil {
			return err
		}
		result, err := w.lab(baselineSite{a}, try).Validate(ctx, lab.Experiment{Purpose: lab.OfBaseline, Tree: tree})
		if err == nil && result.Failure == nil {
			w.Emit(event.Warnf(event.Notice, nil, "validation passes in a worktree even with its Python code broken. If that is an editable install of %s, "+
				"every change will look green; install into each worktree with --worktree-setup", p.Checkout.Root))
		}
		return err
	})
	return err
}
