package loop

import (
	"context"
	"errors"
	"sync"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/gate"
)

// startWorkers gives count workers that are ready for work, with a green baseline.
func startWorkers(ctx context.Context, s *session, pipeline *attempt.Pipeline, count int) ([]*attempt.Worker, error) {
	if !s.Isolate && s.Jobs <= 1 {
		s.Events.Emit(event.Infof(event.Notice, nil, "the checkout %s is in use: edits made there now count as the agent's (--isolate lets you keep working)", s.checkout.Root))
		w := pipeline.InPlace()
		return []*attempt.Worker{w}, w.Baseline(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	workers := make([]*attempt.Worker, count)
	var preparing sync.WaitGroup
	for i := range workers {
		w, err := pipeline.Isolated(i + 1)
		if workers[i] = w; err != nil {
			cancel(err)
			break
		}
		preparing.Go(func() {
			if err := prepare(ctx, w, s.WorktreeSetup, i == 0); err != nil {
				cancel(err)
			}
		})
	}
	preparing.Wait()
	return workers, context.Cause(ctx)
}

func prepare(ctx context.Context, w *attempt.Worker, setup string, withBaseline bool) error {
	if err := w.SetUp(ctx, setup); err != nil || !withBaseline {
		return err
	}
	err := w.Baseline(ctx)
	if red := (*gate.RedBaseline)(nil); errors.As(err, &red) {
		red.Advice = "It ran in a fresh worktree, which lacks ignored files such as dependencies and .env. If it passes in your checkout, prepare each worktree with --worktree-setup 'CMD'."
	}
	if err != nil {
		return err
	}
	return w.CheckTestsSeeWorktree(ctx)
}
