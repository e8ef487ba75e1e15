package loop

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/internal/text"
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
	count := max(s.Jobs, 1)
	if s.Limits.Actions > 0 {
		count = min(count, s.Limits.Actions)
	}
	workers, err := s.hire(ctx, count)
	if err != nil {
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
	head, err := s.checkout.Head()
	if err != nil {
		return nil, err
	}
	if s.memory, err = target.Recall(s.Store, s.Taste, s.Instructions, t.Scope); err != nil {
		return nil, err
	}
	queue, err := s.repository.Open(target.Selection{
		ListFile: t.TargetsFile, SARIFFile: t.SARIFFile, Globs: t.Globs, Extensions: t.Extensions, Paths: t.Paths,
		Exclude: t.Exclude, Protected: attempt.Protector(s.checkout, s.subdir, head, s.rules()), Memory: s.memory, Revisit: t.Revisit, Endless: s.Limits.Actions == 0,
		Order: target.Order(t.Order), Seed: t.Seed, Shard: t.Shard, Shards: t.Shards,
		Warn: func(problem string) { s.Events.Emit(event.Warnf(event.InputWarning, nil, "%s", problem)) },
		Note: func(note string) { s.Events.Emit(event.Infof(event.Notice, nil, "%s", note)) },
	})
	if err == nil && queue.Unmatched != "" {
		s.Events.Emit(event.Warnf(event.Notice, nil, "nothing to do: %s", queue.Unmatched))
	} else if err == nil {
		s.notePassedOver(queue)
	}
	return queue, err
}

func (s *session) notePassedOver(queue *target.Queue) {
	if queue.PassedOver == 0 {
		return
	}
	note := fmt.Sprintf("passed over %s whose last try found nothing to do (--revisit takes them again)", text.Count(queue.PassedOver, "file"))
	if len(queue.Pending()) == 0 {
		note = "nothing is left to do: " + note
	}
	s.Events.Emit(event.Infof(event.Notice, nil, "%s", note))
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
	if queue := schedule.targets; len(queue.Pending()) == 0 && schedule.spent > 0 {
		s.notePassedOver(queue)
	}
	return schedule.end()
}
