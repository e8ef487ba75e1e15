package attempt

import (
	"context"
	"os"
	"strings"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/step"
)

// CheckTestsRunHere fails if an isolated worker's validation tests the user's checkout.
func (w *Worker) CheckTestsRunHere(ctx context.Context) error {
	p := w.pipeline
	files, err := p.Checkout.Index.Files(p.Terms.Subdir)
	if err != nil {
		return err
	}
	users := gate.Checkout{Root: p.Checkout.Root}
	for _, file := range files {
		users.Files = append(users.Files, p.Terms.Subdir+file.Path)
	}
	// $PWD will be the worker's.
	command := os.Expand(p.Terms.Command, proc.Env(p.Checkout.Env()).With("PWD", "").Get)
	users.Named = strings.Contains(command+" ", users.Root+"/") || strings.Contains(command+" ", users.Root+" ")
	try := step.Try{Retry: 1, Role: "baseline", Logs: "baseline/code-broken"}
	_, err = w.attempt(try, leftByBaseline, func(a *attempt) error {
		warning, err := gate.CheckTestsRunHere(ctx, p.Terms, w.lab(baselineSite{a}, try), a.snapshot.Base().Tree, users)
		if warning != "" {
			w.Emit(event.Concernf("%s", warning))
		}
		return err
	})
	return err
}
