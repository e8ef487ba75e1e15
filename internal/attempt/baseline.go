package attempt

import (
	"cmp"
	"context"
	"errors"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/step"
)

// Baseline checks that validation passes on the untouched tree. If it does not,
// the error is *gate.RedBaseline.
func (w *Worker) Baseline(ctx context.Context) error {
	p := w.pipeline
	w.Emit(event.Infof(event.Checking, nil, "baseline: %s", p.Terms.Command))
	try := step.Try{Retry: 1, Role: "baseline", Logs: "baseline/initial"}
	_, err := w.attempt(try, leftByBaseline, func(a *attempt) (err error) {
		if p.Terms.Baseline, err = gate.TakeBaseline(ctx, p.Terms, w.lab(baselineSite{a}, try), a.snapshot.Base().Tree); err == nil {
			w.tellFlakes(p.Terms.Baseline.Flakes)
			for _, warning := range p.Terms.Baseline.Warnings {
				w.Emit(event.Concernf("%s", warning))
			}
		}
		return err
	})
	if red := (*gate.RedBaseline)(nil); errors.As(err, &red) && w.isolated() {
		red.Advice += " It ran in a fresh checkout, which lacks ignored files such as .env. If it passes in yours, prepare each checkout with --worktree-setup 'CMD'." + p.sandboxAdvice()
	}
	return err
}

// Sites runs the finder on the untouched tree.
func (w *Worker) Sites(ctx context.Context) (sites goal.Sites, err error) {
	try := step.Try{Retry: 1, Role: "find", Logs: "baseline/sites"}
	_, err = w.attempt(try, leftByBaseline, func(a *attempt) (err error) {
		sites, err = w.lab(baselineSite{a}, try).Find(ctx, w.pipeline.Terms.Finder, a.snapshot.Base().Tree)
		return err
	})
	return sites, err
}

const leftByBaseline = "files that validation left behind (.gitignore should list them)"

// baselineSite lends a checkout that no agent has been in, so what happens to
// git's hooks there is the project's own doing.
type baselineSite struct{ *attempt }

func (s baselineSite) Visit(tree string, work func(git.Place) error) ([]git.Edit, error) {
	if tree != s.snapshot.Base().Tree {
		s.worker.hold("experiment", tree)
	}
	if err := s.snapshot.Show(tree); err != nil {
		return nil, err
	}
	workErr := s.lendTo(work)
	if err := cmp.Or(s.snapshot.AcceptControlFiles(), workErr); err != nil {
		return nil, err
	}
	now, err := s.capture()
	if err != nil {
		return nil, err
	}
	left := now
	if tree != s.snapshot.Base().Tree && s.worker.isolated() {
		left = now.Since(now.WithTree(tree))
	}
	if err := s.saver.putAside(s.worker.pipeline.stem(s.try, s.try.Role), left, leftByBaseline); err != nil {
		return nil, err
	}
	edits, err := left.Edits()
	return edits, cmp.Or(err, s.snapshot.Restore(s.snapshot.Base().Tree))
}
