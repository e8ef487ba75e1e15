package loop

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/target"
)

// Run works until the targets or a budget end, or ctx does. However it ends,
// each change is either a commit that passed the gate or a saved patch.
//
// The error is nil if the run did what it could, even when changes were
// rejected; Result.Outcome tells which.
func Run(ctx context.Context, c Config) (Result, error) {
	if c.Agent == nil || c.Validator == nil && c.ValidationCommand == "" {
		return Result{Outcome: Failed, Status: "failed"}, errors.New("loop: Config needs an Agent, and a Validator or a ValidationCommand")
	}
	return within(ctx, c, func(s *session) error {
		err := s.run(ctx)
		var reached *attempt.BudgetReached
		if errors.As(err, &reached) {
			s.Events.Emit(event.Infof(event.BudgetReached, nil, "%v; no new attempt starts", reached))
			return nil
		}
		return err
	})
}

func (s *session) run(ctx context.Context) error {
	s.Events.Emit(event.Infof(event.EffortConfigured, event.EffortBudget{Default: string(s.DefaultEffort), Max: string(s.MaxEffort)},
		"effort budget: default=%s, max=%s", s.DefaultEffort, s.MaxEffort))
	if s.Limits.Tries < 0 {
		s.Events.Emit(event.Warnf(event.AttemptsUnlimited, nil, "tries are unlimited, so one target can take the whole budget"))
	}
	if err := s.recoverMigrations(ctx); err != nil {
		return err
	}
	defer s.reportStandings()
	schedule, err := s.newSchedule()
	if err != nil {
		return err
	}
	workers := []*attempt.Worker{s.pipeline.InPlace()}
	s.Events.Emit(event.Infof(event.Notice, nil, "the checkout %s is in use: edits made there now count as the agent's (--isolate lets you keep working)", s.checkout.Root))
	if err := workers[0].Baseline(ctx); err != nil {
		return err
	}
	return s.work(ctx, schedule, workers)
}

func (s *session) openTargets() (*target.Queue, error) {
	if s.OnlyMigrations {
		return &target.Queue{}, nil
	}
	t := &s.Targeting
	for t.Seed == 0 {
		t.Seed = uint64(rand.Uint32())
	}
	return target.Open(target.Selection{
		Checkout: s.checkout, Subdir: s.subdir, Seed: t.Seed,
		ListFile: t.TargetsFile, Globs: t.Globs, Extensions: t.Extensions, Paths: t.Paths,
		Warn: func(problem string) { s.Events.Emit(event.Warnf(event.InputWarning, nil, "%s", problem)) },
	})
}

// work keeps every worker busy until the schedule ends.
func (s *session) work(ctx context.Context, schedule *schedule, workers []*attempt.Worker) error {
	defer context.AfterFunc(ctx, func() { schedule.stop(context.Cause(ctx)) })()
	var busy sync.WaitGroup
	for _, w := range workers {
		busy.Go(func() {
			for a := schedule.next(); a != nil; a = schedule.next() {
				schedule.finish(a, s.perform(ctx, w, a))
			}
		})
	}
	busy.Wait()
	return schedule.end()
}
