package report

import (
	"strings"
	"testing"
	"time"

	"continuous-refactoring/internal/event"
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func busy(c *Console) *Totals {
	totals := &Totals{}
	for _, e := range []event.Event{
		event.Infof(event.WorkPlanned, event.Plan{Actions: 9, MaxTokens: 500}, ""),
		event.Infof(event.EffortResolved, event.Action{Attempt: 1, Target: "store.go", Effort: event.Effort{Source: "default"}}, ""),
		event.Infof(event.CallStarted, event.CallStart{Call: event.Call{Role: "refactor"}}, ""),
		event.Infof(event.Activity, nil, "go test\n\x1b[2J./..."),
		event.Warnf(event.Waiting, event.Wait{Until: start.Add(2 * time.Hour)}, ""),
	} {
		e.Time, e.Worker = start, 2
		c.show(e, totals)
	}
	return totals
}

func TestAPlainConsoleHasAHeartbeatEachMinute(t *testing.T) {
	var out strings.Builder
	c := &Console{Out: &out}
	totals := busy(c)
	for _, seconds := range []time.Duration{59, 61, 62} {
		c.tick(start.Add(seconds*time.Second), totals)
	}
	want := "[INFO] [worker 2] action 1 of 9: working on store.go\n[INFO] still running: [worker 2] 1:01 · store.go · refactor · go test ./... | resumes in 1:58:59 · 0 of 9 done · 0 landed · 0 rejected · 0 of 500 tokens\n"
	if out.String() != want {
		t.Errorf("got %q", out.String())
	}
}

func TestTheBoardFitsAnyWindow(t *testing.T) {
	for size, want := range map[[2]int]string{
		{12, 24}: "[worker 2]…\nresumes in…\x1b[?7h\r\x1b[A",
		{12, 2}:  "resumes in…\x1b[?7h\r",
		{0, 0}:   "\x1b[?7h\r",
	} {
		var out strings.Builder
		c := &Console{Out: &out, Size: func() (int, int) { return size[0], size[1] }}
		totals := busy(c)
		out.Reset()
		c.tick(start, totals)
		if got := strings.TrimPrefix(out.String(), "\r\x1b[J\x1b[?7l"); got != want {
			t.Errorf("%v: got %q", size, got)
		}
	}
}
