package proc

import (
	"context"
	"sync"
	"time"
)

// beat is how often a Timer looks at the clock. A gap of many beats means that the machine
// slept or that the process was stopped, which not every system's clock leaves out.
const beat = 250 * time.Millisecond

// Timer calls a function after a time in which this process was awake.
type Timer struct {
	ring func()

	mu    sync.Mutex
	timer *time.Timer
	armed bool
	left  time.Duration
	seen  time.Time
}

// NewTimer gives one that is not yet running.
func NewTimer(ring func()) *Timer {
	t := &Timer{ring: ring}
	t.timer = time.AfterFunc(time.Hour, t.tick)
	t.timer.Stop()
	return t
}

// Reset starts it anew.
func (t *Timer) Reset(d time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.armed, t.left, t.seen = true, d, time.Now()
	t.timer.Reset(min(d, beat))
}

// Stop keeps it from ringing.
func (t *Timer) Stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.armed = false
	t.timer.Stop()
}

func (t *Timer) tick() {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	t.left -= min(now.Sub(t.seen), 2*beat)
	t.seen = now
	if t.armed && t.left <= 0 {
		t.armed = false
		t.ring()
	} else if t.armed {
		t.timer.Reset(min(t.left, beat))
	}
}

// WithTimeout is context.WithTimeout by a Timer.
func WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := NewTimer(func() { cancel(context.DeadlineExceeded) })
	timer.Reset(d)
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}
