package step

import (
	"errors"
	"fmt"
	"path"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
)

// Try names one try at an action, for events, logs and snapshots.
type Try struct {
	// Action and Retry count from 1.
	Action, Retry int
	Target, Model string
	Effort        event.Effort
	// BeforeTargets marks work on a migration that plain `run` does first, and that
	// is logged apart.
	BeforeTargets bool
	// Role is what logs call the work in hand, and Logs its directory among the
	// run's artifacts.
	Role, Logs string
	// ValidationRole and PlanningStep, if not empty, are further words for logs.
	ValidationRole, PlanningStep string
}

// As gives the try as it stands at one role, with its logs in dir.
func (t Try) As(role, dir string) Try {
	logs := fmt.Sprintf("attempt-%03d", t.Action)
	if t.BeforeTargets {
		logs = path.Join(fmt.Sprintf("migration-probes/action-%03d", t.Action), logs)
	}
	if t.Retry > 1 {
		logs = path.Join(logs, fmt.Sprintf("retry-%02d", t.Retry))
	}
	t.Role, t.Logs = role, path.Join(logs, dir)
	return t
}

// Call places an event at the try's own role.
func (t Try) Call() event.Call {
	return event.Call{Attempt: t.Action, Retry: t.Retry, Target: t.Target, Role: t.Role, Phase: t.Role}
}

// Announce tells of the start of an agent call or, without an effort, of a
// validation. finish tells of its end.
func (r Runner) Announce(try Try, role string, effort *event.Effort) (finish func(*event.Usage, error)) {
	start, started, finished := event.CallStart{Call: try.Call(), Effort: effort}, event.CallStarted, event.CallFinished
	if start.Role = role; try.BeforeTargets {
		start.MigrationAttempt, started, finished = try.Action, event.ProbeStarted, event.ProbeFinished
	}
	what := role + " — " + try.Target
	if effort != nil {
		what += " (effort=" + effort.Effective + ")"
	}
	r.Events.Emit(event.Infof(started, start, "call start: %s", what))
	return func(usage *event.Usage, err error) {
		end := event.CallEnd{CallStart: start, Status: "finished", ReturnCode: returnCode(err), Usage: usage}
		if err == nil {
			r.Events.Emit(event.Infof(finished, end, "call finished: %s", what))
			return
		}
		end.Status, end.Summary = "failed", disk.Nullable(r.Masker.Mask(text.Line(err.Error())))
		r.Events.Emit(event.Warnf(finished, end, "call failed: %s", what))
	}
}

// returnCode gives the exit status behind err, or nil if no process exited.
func returnCode(err error) *int {
	var exit *proc.ExitError
	var failure *agent.Failure
	switch {
	case err == nil:
		return new(int)
	case errors.As(err, &exit):
		return &exit.Code
	case errors.As(err, &failure) && failure.Kind != agent.Silent:
		return &failure.ExitCode
	}
	return nil
}
