package agent

import (
	"context"
	"continuous-refactoring/internal/proc"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

// lingerLimit is how long an agent may live on after its final event.
const lingerLimit = 4 * time.Second

var errLingering = errors.New("the agent did not exit after its result")

// watchdog ends a call whose agent went silent, or finished and stayed.
type watchdog struct {
	idleLimit time.Duration
	heard     transcript
	report    func(activity string)
	cancel    context.CancelCauseFunc

	mu           sync.Mutex
	last         progress
	idle, linger *proc.Timer
}

func watch(ctx context.Context, idleLimit time.Duration, heard transcript, report func(string)) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	silent := &Failure{Kind: Silent, Reason: fmt.Sprintf("the agent printed nothing for %s and was stopped; --idle-timeout sets that limit", idleLimit)}
	w := &watchdog{idleLimit: idleLimit, heard: heard, report: report, cancel: cancel}
	w.idle = proc.NewTimer(func() { cancel(silent) })
	w.linger = proc.NewTimer(func() { cancel(errLingering) })
	w.rearm()
	return ctx, w
}

func (w *watchdog) rearm() {
	now := w.heard.progress()
	if w.idleLimit > 0 && !now.waiting && !now.finished {
		w.idle.Reset(w.idleLimit)
	} else {
		w.idle.Stop()
	}
	if !now.finished {
		w.linger.Stop()
	} else if !w.last.finished {
		w.linger.Reset(lingerLimit)
	}
	if now.activity != w.last.activity && w.report != nil {
		w.report(now.activity)
	}
	w.last = now
}

// listen gives a writer for one stream. Any output is a sign of life.
func (w *watchdog) listen(reader, log io.Writer) io.Writer {
	return writerFunc(func(p []byte) {
		if log != nil {
			log.Write(p) // The log reports its own failure.
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		reader.Write(p)
		w.rearm()
	})
}

func (w *watchdog) stop() {
	w.idle.Stop()
	w.linger.Stop()
	w.cancel(nil)
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}
