// Package call owns the driver's calls to agents: the budget that they spend,
// the waits for usage limits, and whose fault a failure is.
package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/internal/text"
)

// promptLimit is the most that codex takes.
const promptLimit = 1 << 20

// Caller makes one worker's calls.
type Caller struct {
	Meter *Meter
	Steps step.Runner
	// Timeout bounds each call; 0 does not.
	Timeout  time.Duration
	ShowLogs bool
}

// Question is one call.
type Question struct {
	Agent agent.Agent
	Try   step.Try
	// Call needs only what the try does not give.
	agent.Call
	// Workspace, if not empty, is a directory outside the checkout that it works in.
	Workspace string
	// Attended says that a person is at the call, so that it has no time limit.
	Attended bool
}

// Ask makes a call. A *reject.Reason is the call's own fault. Any error must be
// passed on, since it may mean that the work is to begin again.
type Ask func(context.Context, Question) (answer string, err error)

// WithinBudget runs work, if the budget allows. When the agent meets a limit,
// it waits and runs work again from the start.
func (c Caller) WithinBudget(ctx context.Context, work func(Ask) error) error {
	return c.untilAnswered(ctx, c.Meter.Check, work)
}

// BeyondBudget is WithinBudget for a change in hand, which is judged even when
// the budget has ended.
func (c Caller) BeyondBudget(ctx context.Context, work func(Ask) error) error {
	return c.untilAnswered(ctx, func() error { return nil }, work)
}

func (c Caller) untilAnswered(ctx context.Context, mayStart func() error, work func(Ask) error) error {
	for {
		if err := mayStart(); err != nil {
			return err
		}
		if err := c.Meter.wait(ctx); err != nil {
			return err
		}
		if err := work(c.ask); !errors.Is(err, errPaused) {
			return err
		}
	}
}

func (c Caller) ask(ctx context.Context, q Question) (string, error) {
	try := q.Try
	if len(q.Prompt) > promptLimit {
		return "", fmt.Errorf("the %s prompt for %s is over the limit of %s; shorten the taste, the instructions or the target", try.Role, text.Ellipsize(try.Target, 80), disk.Size(promptLimit))
	}
	s := step.Step{Dir: try.Logs, Name: "agent", Timeout: c.Timeout, Shown: c.ShowLogs, ReadOnly: q.ReadOnly}
	if q.Workspace != "" {
		s.AlsoWrites = []string{q.Workspace}
	}
	if q.Attended {
		s.Timeout = 0
	}
	q.Role, q.Model, q.Effort = try.Role, try.Model, agent.Effort(try.Effort.Effective)
	q.Activity = func(doing string) { c.Steps.Events.Emit(event.Infof(event.Activity, nil, "%s", doing)) }
	finish := c.Steps.Announce(try, try.Role, &try.Effort)
	var reply agent.Reply
	result, err := c.Steps.Run(ctx, s, func(ctx context.Context, stdout, stderr io.Writer) (err error) {
		q.Stdout, q.Stderr = stdout, stderr
		reply, err = q.Agent.Run(ctx, q.Call)
		return err
	})
	usage := event.Usage{Calls: 1, InputTokens: reply.Usage.InputTokens, OutputTokens: reply.Usage.OutputTokens, CostUSD: reply.Usage.CostUSD}
	c.Meter.add(usage, result.Err == nil)
	finish(&usage, result.Err)
	lastMessage := filepath.Join(c.Steps.Artifacts, try.Logs, "agent-last-message.md")
	if err := cmp.Or(err, os.WriteFile(lastMessage, []byte(c.Steps.Masker.Mask(reply.Text)), 0o600)); err != nil {
		return "", err
	}
	if result.Err != nil {
		return "", c.blame(result)
	}
	return reply.Text, nil
}

// blame decides whose fault a failed call is.
func (c Caller) blame(result step.Result) error {
	var failure *agent.Failure
	switch {
	case result.TimedOut:
		return &reject.Reason{Kind: reject.Timeout, Summary: fmt.Sprintf("the agent timed out after %s; --timeout sets that limit", c.Timeout)}
	case !errors.As(result.Err, &failure):
		return &reject.Reason{Kind: reject.AgentInfra, Summary: "the agent could not run: " + result.Err.Error()}
	case failure.Kind == agent.UsageLimit, failure.Kind == agent.Transient:
		return c.Meter.pause(failure)
	case failure.Kind == agent.Unavailable:
		return fmt.Errorf("the agent is unavailable: %w", failure)
	case failure.Kind == agent.Silent:
		return &reject.Reason{Kind: reject.Stuck, Summary: failure.Reason}
	}
	return &reject.Reason{Kind: reject.AgentExited, Summary: failure.Reason, Cause: failure}
}
