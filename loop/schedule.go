package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/internal/text"
)

// action is one pass of the loop.
type action struct {
	number int
	// slug names the migration to work on; without one, the work is target.
	slug   string
	target target.Target
	// idle is set by an action that came to nothing, and so spends no budget.
	idle bool
	// broken is set by one that found its migration unsound.
	broken bool
	// rested says that the pause between actions is due before this one.
	rested bool
}

// schedule decides what comes next, for all workers.
type schedule struct {
	session *session
	targets *target.Queue

	mu      sync.Mutex
	changed *sync.Cond
	running []*action
	// numbered counts the actions handed out, and spent those that used budget.
	numbered, spent int
	failures        int
	restDue         bool
	stopped         error
	// aside holds the migrations that this run passes over, and why.
	aside map[string]setAside
}

func (s *session) newSchedule() (*schedule, error) {
	targets, err := s.openTargets()
	if err != nil {
		return nil, err
	}
	sch := &schedule{session: s, targets: targets, aside: map[string]setAside{}}
	sch.changed = sync.NewCond(&sch.mu)
	plan := event.Plan{Actions: s.Limits.Actions, Workers: max(s.Jobs, 1), Seed: s.Targeting.Seed, MaxCostUSD: s.Limits.CostUSD, MaxTokens: s.Limits.Tokens}
	if s.OnlyMigrations {
		s.Events.Emit(event.Infof(event.Focused, nil, "working on live migrations only"))
	}
	if targets.Listed && (plan.Actions == 0 || plan.Actions > len(targets.Pending())) {
		plan.Actions = len(targets.Pending())
	}
	s.Events.Emit(event.Infof(event.WorkPlanned, plan, "seed: %d", plan.Seed))
	return sch, nil
}

// next waits for an action that may start, and gives nil when none ever will.
func (sch *schedule) next() *action {
	sch.mu.Lock()
	defer sch.mu.Unlock()
	for sch.stopped == nil {
		a, err := sch.choose()
		switch {
		case err != nil:
			sch.stopLocked(err)
		case a != nil:
			sch.numbered++
			a.number, a.rested, sch.restDue = sch.numbered, sch.restDue, false
			sch.running = append(sch.running, a)
			return a
		case len(sch.running) == 0:
			return nil
		default:
			sch.changed.Wait()
		}
	}
	return nil
}

// choose gives nil if nothing can start before a running action ends.
func (sch *schedule) choose() (*action, error) {
	if limit := sch.session.Limits.Actions; limit != 0 && sch.spent+len(sch.running) >= limit {
		return nil, nil
	}
	if sch.targets.Unmatched != "" || sch.targets.Listed && len(sch.targets.Pending()) == 0 {
		return nil, nil
	}
	if a, err := sch.chooseMigration(); a != nil || err != nil || sch.session.OnlyMigrations {
		return a, err
	}
	var busy []target.Target
	for _, a := range sch.running {
		if a.slug == "" {
			busy = append(busy, a.target)
		}
	}
	t, ok, err := sch.targets.Next(busy)
	if !ok {
		return nil, err
	}
	return &action{target: t}, sch.session.pipeline.CheckBudget()
}

// finish takes an action's result: nil, a rejection, or what must stop the run.
func (sch *schedule) finish(a *action, err error) {
	sch.mu.Lock()
	defer sch.mu.Unlock()
	defer sch.changed.Broadcast()
	sch.running = slices.DeleteFunc(sch.running, func(other *action) bool { return other == a })
	rejection := attempt.Rejected(err)
	if sch.noteMigration(a, rejection); a.idle && (err == nil || rejection != nil) {
		return
	}
	sch.spent, sch.restDue = sch.spent+1, true
	switch limit := sch.session.Limits.ConsecutiveFailures; {
	case err == nil:
		sch.failures = 0
	case rejection == nil:
		sch.stopLocked(err)
	case sch.session.Once:
		sch.stopLocked(failedOnce(rejection))
	default:
		if sch.failures++; limit > 0 && sch.failures >= limit {
			sch.stopLocked(&workFailed{status: "max_consecutive_failures", message: fmt.Sprintf(
				"stopped after %s in a row, the last with: %s. --max-consecutive-failures sets that limit", text.Count(sch.failures, "failed action"), rejection.Summary)})
		}
	}
}

func failedOnce(r *attempt.Rejection) error {
	failed := &workFailed{status: "migration_failed", message: r.Summary, cause: r}
	switch r.Role {
	case "refactor":
		failed.status = "agent_failed"
	case "validation", "gate", "review", "commit", "merge":
		failed.status = "validation_failed"
	}
	if r.Patch != "" {
		failed.message += "; the change is saved as " + r.Patch
	}
	return failed
}

func (sch *schedule) stop(err error) {
	sch.mu.Lock()
	defer sch.mu.Unlock()
	sch.stopLocked(err)
}

// stopLocked keeps the first cause, except that any outranks a reached budget.
func (sch *schedule) stopLocked(err error) {
	var reached *attempt.BudgetReached
	if sch.stopped == nil || errors.As(sch.stopped, &reached) {
		sch.stopped = err
		sch.session.pipeline.Halt(err)
	}
	sch.changed.Broadcast()
}

func (sch *schedule) end() error {
	sch.mu.Lock()
	defer sch.mu.Unlock()
	return cmp.Or(sch.stopped, sch.leftBroken())
}
