// Package agent owns calls to coding agents: the codex, claude and opencode CLIs
// or any command, with their effort tiers, what a call spent, and why it failed.
package agent

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// Agent answers prompts, and may edit the directory it is given.
type Agent interface {
	// Run makes one call. An error that is a *Failure tells the driver whether
	// to wait, stop or spend a retry; any other error spends a retry. The reply's
	// Usage counts even beside an error. Run must return soon after ctx ends,
	// and may be called from several goroutines.
	Run(ctx context.Context, call Call) (Reply, error)
}

// Call is one request to an agent.
type Call struct {
	// Role says what the call is for, such as "refactor" or "planning.expand".
	Role   string
	Prompt string
	// Dir is the working directory.
	Dir string
	// ExtraDir, if not empty, is a second directory that the call must reach.
	ExtraDir string
	Model    string
	Effort   Effort
	// ReadOnly says that the call must change no file.
	ReadOnly bool
	// Env holds NAME=value pairs to add to the environment of the agent's
	// processes. The driver tells the agent's use of git from the user's by them.
	Env []string
	// Stdout and Stderr, if not nil, take the raw output for the logs.
	Stdout, Stderr io.Writer
	// Activity, if not nil, takes a few words on what the agent is doing.
	Activity func(string)
}

// Reply is an agent's answer.
type Reply struct {
	// Text is the final message.
	Text  string
	Usage Usage
}

// Usage is what a call spent.
type Usage struct {
	// InputTokens includes cached ones.
	InputTokens, OutputTokens int64
	// CostUSD is nil when the agent reports no trustworthy price.
	CostUSD *float64
}

// Effort is how hard a model is asked to think.
type Effort string

// The tiers, in rising order.
const (
	Low    Effort = "low"
	Medium Effort = "medium"
	High   Effort = "high"
	XHigh  Effort = "xhigh"
)

var tiers = []Effort{Low, Medium, High, XHigh}

// ParseEffort reads a tier's name in any letter case.
func ParseEffort(name string) (Effort, error) {
	if effort := Effort(strings.ToLower(strings.TrimSpace(name))); slices.Contains(tiers, effort) {
		return effort, nil
	}
	return "", fmt.Errorf("%q is not an effort; use low, medium, high or xhigh", name)
}

// Above reports whether e is a higher tier than other. "" is below all tiers.
func (e Effort) Above(other Effort) bool { return slices.Index(tiers, e) > slices.Index(tiers, other) }

// Failure is a call that gave no answer.
type Failure struct {
	Kind FailureKind
	// Reason is the agent's own account.
	Reason string
	// ExitCode is that of the agent's process, if it ended by itself.
	ExitCode int
	// ResetAt is when a usage limit ends, if the agent said so.
	ResetAt time.Time
}

func (f *Failure) Error() string { return f.Reason }

// FailureKind says whose fault a failure is, and so what the driver does next.
type FailureKind string

const (
	// Failed is any failure of this one call. It spends a retry.
	Failed FailureKind = "failed"
	// Silent is an agent that was stopped for printing nothing. It spends a retry.
	Silent FailureKind = "silent"
	// UsageLimit makes the driver wait until ResetAt.
	UsageLimit FailureKind = "usage-limit"
	// Transient is a rate limit, an overload or a network failure. The driver
	// backs off and calls again.
	Transient FailureKind = "transient"
	// Unavailable needs a person: a bad key, an empty quota or an unknown model.
	// It ends the run.
	Unavailable FailureKind = "unavailable"
)
