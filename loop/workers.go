package loop

import (
	"context"
	"sync"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
)

// startWorkers gives count workers that are ready for work, with a green baseline.
func startWorkers(ctx context.Context, s *session, pipeline *attempt.Pipeline, count int) ([]*attempt.Worker, error) {
	if !s.Isolate {
		s.Events.Emit(event.Infof(event.Notice, nil, "the checkout %s is in use: edits made there now count as the agent's (--isolate lets you keep working)", s.checkout.Root))
		w := pipeline.InPlace()
		return []*attempt.Worker{w}, w.Baseline(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	workers := make([]*attempt.Worker, count)
	var preparing sync.WaitGroup
	for i := range workers {
		preparing.Go(func() {
			w, err := pipeline.Isolated(ctx, i+1, s.WorktreeSetup)
			if workers[i] = w; err == nil && i == 0 {
				err = w.Baseline(ctx)
			}
			if err == nil && i == 0 {
				err = w.CheckTestsRunHere(ctx)
			}
			if err != nil {
				cancel(err)
			}
		})
	}
	preparing.Wait()
	return workers, context.Cause(ctx)
}
