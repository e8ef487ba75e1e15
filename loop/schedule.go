package loop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/prompt"
)

// task is the work of one action: a targetTask or a migrationTask.
type task interface {
	perform(context.Context, action) (outcome, error)
}

// assignment is a task that has been handed out.
type assignment struct {
	task   task
	number int
	// afterPause says that the pause between actions is due before this one.
	afterPause bool
}

// setAside is why a run passes over a migration.
type setAside int

const (
	asideWaiting setAside = iota + 1
	asideFailed
	asideBroken
)

// schedule decides what comes next, for all workers.
type schedule struct {
	*session
	targets    *targets
	migrations *migrations

	mu      sync.Mutex
	changed *sync.Cond
	running []*assignment
	// numbered counts the actions handed out, and spent those that used budget.
	numbered, spent int
	failures        int
	pauseDue        bool
	stopped         error
	// aside holds the migrations that this run passes over, and why.
	aside map[string]setAside
}

func newSchedule(targets *targets, migrations *migrations) *schedule {
	s := &schedule{session: targets.session, targets: targets, migrations: migrations, aside: map[string]setAside{}}
	s.changed = sync.NewCond(&s.mu)
	plan := event.Plan{Actions: s.Limits.Actions, Workers: max(s.Jobs, 1), Seed: s.Targeting.Seed, MaxCostUSD: s.Limits.CostUSD, MaxTokens: s.Limits.Tokens}
	if s.OnlyMigrations {
		s.Events.Emit(event.Infof(event.Focused, nil, "working on live migrations only"))
	}
	if pending := len(targets.queue.Pending()); targets.queue.Listed && (plan.Actions == 0 || plan.Actions > pending) {
		plan.Actions = pending
	}
	s.Events.Emit(event.Infof(event.WorkPlanned, plan, "seed: %d", plan.Seed))
	return s
}

// next waits for an action that may start, and gives nil when none ever will.
func (s *schedule) next() *assignment {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.stopped == nil {
		chosen, err := s.choose()
		if chosen != nil && err == nil {
			err = s.meter.Check()
		}
		switch {
		case err != nil:
			s.stopLocked(err)
		case chosen != nil:
			s.numbered++
			a := &assignment{task: chosen, number: s.numbered, afterPause: s.pauseDue}
			s.running, s.pauseDue = append(s.running, a), false
			return a
		case len(s.running) == 0:
			return nil
		default:
			s.changed.Wait()
		}
	}
	return nil
}

// choose gives nil if nothing can start before a running action ends.
func (s *schedule) choose() (task, error) {
	queue := s.targets.queue
	if limit := s.Limits.Actions; limit != 0 && s.spent+len(s.running) >= limit {
		return nil, nil
	}
	if queue.Unmatched != "" || queue.Listed && len(queue.Pending()) == 0 {
		return nil, nil
	}
	if chosen, err := s.chooseMigration(); chosen != nil || err != nil || s.OnlyMigrations {
		return chosen, err
	}
	var busy []target.Target
	for _, a := range s.running {
		if t, is := a.task.(targetTask); is {
			busy = append(busy, t.target)
		}
	}
	t, ok, err := queue.Next(busy)
	if !ok {
		return nil, err
	}
	return targetTask{t, s.targets, s.migrations}, nil
}

func (s *schedule) chooseMigration() (task, error) {
	due, err := s.migrations.listDue()
	if err != nil || !s.migrates() {
		return nil, err
	}
	for _, m := range due {
		next := migrationTask{m.Slug, s.migrations}
		if s.aside[m.Slug] == 0 && !slices.ContainsFunc(s.running, func(a *assignment) bool { return a.task == next }) {
			return next, nil
		}
	}
	if !s.OnlyMigrations || len(s.running) > 0 {
		return nil, nil
	}
	if failed := s.setAside(asideFailed); len(failed) > 0 && s.Limits.ConsecutiveFailures > 0 {
		s.Events.Emit(event.Infof(event.FocusRetry, event.Retried{Slugs: failed}, "nothing else is left, so trying again: %s", strings.Join(failed, ", ")))
		maps.DeleteFunc(s.aside, func(_ string, why setAside) bool { return why == asideFailed })
		return s.chooseMigration()
	}
	s.Events.Emit(event.Infof(event.FocusEmpty, nil, "no migration is left that can go on now"))
	return nil, nil
}

func (s *schedule) setAside(why setAside) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.aside)), func(slug string) bool { return s.aside[slug] != why })
}

// finish takes what came of an action, or the error that must stop the run.
func (s *schedule) finish(a *assignment, o outcome, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Broadcast()
	s.running = slices.DeleteFunc(s.running, func(other *assignment) bool { return other == a })
	if m, is := a.task.(migrationTask); is && o.aside != 0 {
		s.aside[m.slug] = o.aside
	}
	if o.idle && err == nil {
		return
	}
	s.spent, s.pauseDue = s.spent+1, true
	switch limit := s.Limits.ConsecutiveFailures; {
	case err != nil:
		s.stopLocked(err)
	case o.rejection == nil:
		s.failures = 0
	case s.Once:
		s.stopLocked(o.failure())
	case o.refactoring && o.rejection.AgentSaid(prompt.Abandon) && o.rejection.Patch == "":
		// The prompt calls that a good answer.
	default:
		if s.failures++; limit > 0 && s.failures >= limit {
			s.stopLocked(&workFailed{status: "max_consecutive_failures", message: fmt.Sprintf(
				"stopped after %s in a row, the last with: %s. --max-consecutive-failures sets that limit", text.Count(s.failures, "failed action"), o.rejection.Summary)})
		}
	}
}

func (s *schedule) stop(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopLocked(err)
}

// stopLocked keeps the first cause, except that any outranks a reached budget.
func (s *schedule) stopLocked(err error) {
	var reached *call.BudgetReached
	if s.stopped == nil || errors.As(s.stopped, &reached) {
		s.stopped = err
		s.meter.Halt(err)
	}
	s.changed.Broadcast()
}

// end gives why the run ended, unless its work did.
func (s *schedule) end() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.targets.queue.Pending()) == 0 && s.spent > 0 {
		s.targets.notePassedOver()
	}
	if broken := s.setAside(asideBroken); s.stopped == nil && len(broken) > 0 && s.OnlyMigrations {
		return &workFailed{status: "migration_failed", message: "left broken: " + strings.Join(broken, ", ") + "; `continuous-refactoring migration doctor --all` says what to mend"}
	}
	return s.stopped
}
