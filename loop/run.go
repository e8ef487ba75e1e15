package loop

import (
	"context"
	"errors"
	"sync"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/event"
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
	return within(ctx, c, func(s *session, pipeline *attempt.Pipeline) error {
		return s.unlessBudget(run(ctx, s, pipeline))
	})
}

// unlessBudget gives err, unless that is a budget's end or a person's request, which is no failure.
func (s *session) unlessBudget(err error) error {
	var reached *call.BudgetReached
	if errors.As(err, &reached) {
		s.Events.Emit(event.Infof(event.BudgetReached, nil, "%v; no new attempt starts", reached))
		return nil
	}
	return err
}

func run(ctx context.Context, s *session, pipeline *attempt.Pipeline) error {
	s.Events.Emit(event.Infof(event.EffortConfigured, event.EffortBudget{Default: string(s.DefaultEffort), Max: string(s.MaxEffort)},
		"effort budget: default=%s, max=%s", s.DefaultEffort, s.MaxEffort))
	if s.Limits.Tries < 0 {
		s.Events.Emit(event.Warnf(event.AttemptsUnlimited, nil, "tries are unlimited, so one target can take the whole budget"))
	}
	migrations := &migrations{session: s}
	if err := migrations.recover(ctx, pipeline); err != nil {
		return err
	}
	defer migrations.reportStandings()
	schedule, workers, err := prepare(ctx, s, pipeline, migrations)
	if err != nil {
		return err
	}
	defer schedule.targets.reportSites()
	defer context.AfterFunc(ctx, func() { schedule.stop(context.Cause(ctx)) })()
	var busy sync.WaitGroup
	for _, w := range workers {
		busy.Go(func() {
			for next := schedule.next(); next != nil; next = schedule.next() {
				outcome, err := perform(ctx, action{s, w, next.number}, next)
				schedule.finish(next, outcome, err)
			}
		})
	}
	busy.Wait()
	return schedule.end()
}

// prepare finds the targets first, so that a mistake in them shows before the baseline has
// run. A finder needs a worker, so it comes after.
func prepare(ctx context.Context, s *session, pipeline *attempt.Pipeline, migrations *migrations) (plan *schedule, workers []*attempt.Worker, err error) {
	planWith := func(found *sites) error {
		targets, err := openTargets(s, found)
		if err == nil {
			plan = newSchedule(targets, migrations)
		}
		return err
	}
	if s.terms.Finder == nil {
		if err := planWith(nil); err != nil {
			return nil, nil, err
		}
	}
	count := max(s.Jobs, 1)
	if s.Limits.Actions > 0 {
		count = min(count, s.Limits.Actions)
	}
	if workers, err = startWorkers(ctx, s, pipeline, count); err != nil || plan != nil {
		return plan, workers, err
	}
	found, err := countSites(ctx, s, workers[0])
	if err == nil {
		err = planWith(found)
	}
	return plan, workers, err
}

func perform(ctx context.Context, a action, assigned *assignment) (outcome, error) {
	if assigned.afterPause && a.Sleep > 0 {
		name := event.SleepBetweenActions
		if a.OnlyMigrations {
			name = event.SleepBetweenTicks
		}
		a.worker.Emit(event.Infof(name, event.Sleep{Attempt: a.number - 1, Seconds: a.Sleep.Seconds()}, "sleeping %s", a.Sleep))
		if err := a.meter.Rest(ctx, a.Sleep); err != nil {
			return outcome{}, err
		}
	}
	defer a.finish()
	return assigned.task.perform(ctx, a)
}
