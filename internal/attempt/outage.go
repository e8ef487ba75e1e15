package attempt

import (
	"context"
	"fmt"
	"time"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/text"
)

// outage is validation that is red without the change too. It is no *reject.Reason, so it
// spends no retry, counts against no target, and ends the run unless it passes.
type outage struct {
	summary, output string
	waited          time.Duration
}

func newOutage(red *reject.Reason) *outage { return &outage{summary: red.Summary, output: red.Output} }

func (o *outage) Error() string {
	told := fmt.Sprintf("validation is red without the change too, so the environment or the branch is at fault: %s. "+
		"No target is blamed, and what did not land is saved. Mend that and run again; the run waited %s, and --max-limit-wait bounds that", o.summary, o.waited.Round(time.Second))
	if o.output != "" {
		told += ". The end of its output:\n" + text.Indent(o.output, "  | ")
	}
	return told
}

// waitOut pauses before the change is judged again, a little longer each time.
func (l *landing) waitOut(ctx context.Context, down *outage) error {
	const shortest, longest = time.Second, 5 * time.Minute
	if l.outageSince.IsZero() {
		l.outageSince = time.Now()
		l.worker.Emit(event.Warnf(event.Notice, nil, "validation is red without the change too, so the change is kept until that passes: %s", down.summary))
	}
	meter := l.worker.pipeline.Meter
	down.waited = time.Since(l.outageSince)
	pause := min(max(down.waited/2, shortest), longest, meter.MayWait(down.waited))
	l.worker.Emit(event.Infof(event.Activity, nil, "waiting for validation to pass again"))
	if pause <= 0 || meter.Rest(ctx, pause) != nil && ctx.Err() == nil {
		return down
	}
	return context.Cause(ctx)
}
