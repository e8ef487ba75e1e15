package call

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/proc"
)

// Budget bounds a run. Zero is no bound, except for LimitWait.
type Budget struct {
	CostUSD  float64
	Tokens   int64
	Duration time.Duration
	// LimitWait caps all waiting since the last successful call.
	LimitWait time.Duration
}

// BudgetReached ends a run, and is no failure. Without a Budget, a person asked for the end.
type BudgetReached struct{ Budget string }

func (b *BudgetReached) Error() string {
	if b.Budget == "" {
		return "stopped on request"
	}
	return "reached the budget " + b.Budget
}

// errPaused means that a call met a limit, and is to be made again after a wait.
var errPaused = errors.New("the agent is over a limit")

const (
	firstBackoff   = 2 * time.Second
	longestBackoff = 10 * time.Minute
	// resetMargin allows for clocks that differ a little.
	resetMargin = 3 * time.Second
	localTime   = "2006-01-02 15:04:05 MST"
)

// Meter is what all workers have spent, and how long they must wait.
type Meter struct {
	budget  Budget
	now     func() time.Time
	started time.Time
	events  event.Sink
	// stopAsked reports whether a person wants the run to end.
	stopAsked func() bool

	mu       sync.Mutex
	spent    event.Usage
	resumeAt time.Time
	waited   time.Duration
	backoff  time.Duration
	// halted is why the run is ending, once it is.
	halted error
}

// NewMeter begins a run's accounts.
func NewMeter(budget Budget, now func() time.Time, events event.Sink, stopAsked func() bool) *Meter {
	return &Meter{budget: budget, now: now, started: now(), events: events, stopAsked: stopAsked}
}

// Halt lets no further attempt start, and ends the waits for a limit.
func (m *Meter) Halt(cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.halted = cause
}

// Check gives *BudgetReached once no new attempt may start.
func (m *Meter) Check() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	b, next := m.budget, m.now()
	if m.resumeAt.After(next) {
		next = m.resumeAt
	}
	switch {
	case m.halted != nil:
		return m.halted
	case m.stopAsked():
		return &BudgetReached{}
	case b.CostUSD > 0 && m.spent.CostUSD == nil && m.spent.Tokens() > 0:
		return errors.New("the agent reports no real price for this model, so --max-cost cannot be kept; use --max-tokens")
	case b.CostUSD > 0 && m.spent.CostUSD != nil && *m.spent.CostUSD >= b.CostUSD:
		return &BudgetReached{fmt.Sprintf("--max-cost %g", b.CostUSD)}
	case b.Tokens > 0 && m.spent.Tokens() >= b.Tokens:
		return &BudgetReached{fmt.Sprintf("--max-tokens %d", b.Tokens)}
	case b.Duration > 0 && next.Sub(m.started) >= b.Duration:
		return &BudgetReached{fmt.Sprintf("--max-duration %s", b.Duration)}
	}
	return nil
}

func (m *Meter) add(usage event.Usage, succeeded bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent = m.spent.Plus(usage)
	if succeeded {
		m.waited, m.backoff = 0, 0
	}
}

// pause holds all workers back. It gives errPaused, or the failure itself if
// the wait would pass the cap.
func (m *Meter) pause(failure *agent.Failure) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	// The wall clock, unlike the monotonic one, runs on while a laptop sleeps.
	now := m.now().Round(0)
	until := failure.ResetAt.Add(resetMargin)
	if !until.After(now) {
		if m.resumeAt.After(now) {
			return errPaused
		}
		m.backoff = min(max(2*m.backoff, firstBackoff), longestBackoff)
		until = now.Add(m.backoff)
	}
	if m.resumeAt.After(now) {
		now = m.resumeAt
	}
	if !until.After(now) {
		return errPaused
	}
	when := until.Local().Format(localTime)
	if m.waited+until.Sub(now) > m.budget.LimitWait {
		reset := ""
		if !failure.ResetAt.IsZero() {
			reset = "it resets at " + failure.ResetAt.Local().Format(localTime) + ", and "
		}
		return fmt.Errorf("%s: %w; %swaiting would pass --max-limit-wait %s, so run again later or raise it", describeLimit(failure), failure, reset, m.budget.LimitWait)
	}
	m.waited, m.resumeAt = m.waited+until.Sub(now), until
	m.events.Emit(event.Warnf(event.Waiting, event.Wait{Until: until}, "%s: %s; the run resumes at %s", describeLimit(failure), failure, when))
	return errPaused
}

func describeLimit(failure *agent.Failure) string {
	if failure.Kind == agent.UsageLimit {
		return "usage limit"
	}
	return "the model's service is not answering"
}

func (m *Meter) wait(ctx context.Context) error {
	return m.rest(ctx, func() time.Duration { return m.resumeAt.Sub(m.now()) })
}

// Rest pauses for d, unless the run is to end before that.
func (m *Meter) Rest(ctx context.Context, d time.Duration) error {
	until := time.Now().Add(d)
	return m.rest(ctx, func() time.Duration { return time.Until(until) })
}

// rest calls left with the lock held.
func (m *Meter) rest(ctx context.Context, left func() time.Duration) error {
	for {
		m.mu.Lock()
		pause, halted := left(), m.halted
		m.mu.Unlock()
		switch {
		case pause <= 0:
			return context.Cause(ctx)
		case halted != nil:
			return halted
		case m.stopAsked():
			return &BudgetReached{}
		}
		if err := proc.Sleep(ctx, min(pause, 250*time.Millisecond)); err != nil {
			return err
		}
	}
}

// MayWait is how much longer an outage may be waited for, after so long.
func (m *Meter) MayWait(waited time.Duration) time.Duration {
	left := m.budget.LimitWait - waited
	if m.budget.Duration > 0 {
		left = min(left, m.budget.Duration-m.now().Sub(m.started))
	}
	return left
}
