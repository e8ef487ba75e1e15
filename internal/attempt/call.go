package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/text"
)

// promptLimit is the most that codex takes.
const promptLimit = 1 << 20

// Question is what an agent is asked.
type Question struct {
	Prompt   string
	ReadOnly bool
	Env      []string
	// Dir is the project's if empty. ExtraDir is as in agent.Call.
	Dir, ExtraDir string
	// Attended says that a person is at the call, so that it has no time limit.
	Attended bool
}

// Consult asks an agent something that must leave the repository as it is. Any
// edit to it is put aside. Call it within Patiently.
func (w *Worker) Consult(ctx context.Context, try Try, q Question) (answer string, err error) {
	err = w.guarded(try, "edits that the "+try.Role+" agent made to the repository", func(*git.Change) error {
		answer, err = w.ask(ctx, w.pipeline.Agent, try, q)
		return err
	})
	return answer, err
}

// ask makes one agent call, with its logs, time limit and accounting.
func (w *Worker) ask(ctx context.Context, who agent.Agent, try Try, q Question) (string, error) {
	p := w.pipeline
	if len(q.Prompt) > promptLimit {
		return "", fmt.Errorf("the %s prompt for %s is over the limit of %s; shorten the taste, the instructions or the target", try.Role, text.Ellipsize(try.Target, 80), disk.Size(promptLimit))
	}
	logs, err := w.openLogs(try.Logs, "agent", p.ShowAgentLogs)
	if err != nil {
		return "", err
	}
	start := w.callStarted(try, try.Role, &try.Effort)
	timeout := p.Timeout
	if q.Attended {
		timeout = 0
	}
	limited, cancel := p.limit(ctx, timeout)
	defer cancel()
	w.snapshot.Disturb()
	reply, err := who.Run(limited, agent.Call{
		Role: try.Role, Prompt: q.Prompt, Dir: cmp.Or(q.Dir, w.Dir()), ExtraDir: q.ExtraDir,
		Model: try.Model, Effort: agent.Effort(try.Effort.Effective), ReadOnly: q.ReadOnly,
		Env: slices.Concat(w.snapshot.AgentEnv(), q.Env), Stdout: logs.stdout, Stderr: logs.stderr,
		Activity: func(doing string) { w.Emit(event.Infof(event.Activity, nil, "%s", doing)) },
	})
	usage := event.Usage{Calls: 1, InputTokens: reply.Usage.InputTokens, OutputTokens: reply.Usage.OutputTokens, CostUSD: reply.Usage.CostUSD}
	p.meter.add(usage, err == nil)
	w.callFinished(try, start, &usage, err)
	lastMessage := filepath.Join(p.Artifacts, try.Logs, "agent-last-message.md")
	if logErr := errors.Join(logs.close(), os.WriteFile(lastMessage, []byte(p.masker.Mask(reply.Text)), 0o600)); logErr != nil {
		return "", logErr
	}
	if err != nil {
		return "", w.blame(ctx, limited, err)
	}
	return reply.Text, nil
}

// blame decides whose fault a failed call is.
func (w *Worker) blame(ctx, limited context.Context, err error) error {
	var failure *agent.Failure
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case limited.Err() != nil:
		return &Rejection{Kind: KindTimeout, Summary: fmt.Sprintf("the agent timed out after %s; --timeout sets that limit", w.pipeline.Timeout)}
	case !errors.As(err, &failure):
		return &Rejection{Kind: KindAgentInfra, Summary: "the agent could not run: " + err.Error()}
	case failure.Kind == agent.UsageLimit, failure.Kind == agent.Transient:
		return w.pipeline.meter.pause(failure)
	case failure.Kind == agent.Unavailable:
		return fmt.Errorf("the agent is unavailable: %w", failure)
	case failure.Kind == agent.Silent:
		return &Rejection{Kind: KindStuck, Summary: failure.Reason}
	}
	return &Rejection{Kind: KindAgentExited, Summary: failure.Reason, cause: failure}
}

// limit gives the context for a child: in the run's family, and bounded unless
// timeout is 0.
func (p *Pipeline) limit(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(p.family.Adopt(ctx))
	}
	return context.WithTimeout(p.family.Adopt(ctx), timeout)
}

func (w *Worker) callStarted(try Try, role string, effort *event.Effort) event.CallStart {
	start, name := event.CallStart{Call: try.Call(), Effort: effort}, event.CallStarted
	start.Role = role
	if try.Probe {
		start.MigrationAttempt, name = try.Action, event.ProbeStarted
	}
	w.Emit(event.Infof(name, start, "call start: %s", describeCall(start)))
	return start
}

func (w *Worker) callFinished(try Try, start event.CallStart, usage *event.Usage, err error) {
	end, name := event.CallEnd{CallStart: start, Status: "finished", ReturnCode: returnCode(err), Usage: usage}, event.CallFinished
	if try.Probe {
		name = event.ProbeFinished
	}
	if err == nil {
		w.Emit(event.Infof(name, end, "call finished: %s", describeCall(start)))
		return
	}
	end.Status, end.Summary = "failed", disk.Nullable(w.pipeline.masker.Mask(text.Line(err.Error())))
	w.Emit(event.Warnf(name, end, "call failed: %s", describeCall(start)))
}

func describeCall(start event.CallStart) string {
	if start.Effort == nil {
		return start.Role + " — " + start.Target
	}
	return fmt.Sprintf("%s — %s (effort=%s)", start.Role, start.Target, start.Effective)
}
