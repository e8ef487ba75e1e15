// Package loop owns a run: it chooses each action, hands it to a worker, and
// stops when the work or a budget ends.
package loop

import (
	"context"
	"io"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/policy"
	"continuous-refactoring/state"
)

// Validator decides whether the code in a directory is sound.
type Validator interface {
	// Validate gives nil if the code in dir passes. What it writes to stdout and
	// stderr is logged, and the end of it is shown to a retry. It must return
	// soon after ctx ends.
	Validate(ctx context.Context, dir string, stdout, stderr io.Writer) error
}

// Config describes a run. Dir, Agent, Store and one of ValidationCommand and
// Validator are required.
type Config struct {
	// Dir is the project's directory: the root of a git checkout, or inside one.
	Dir string
	// Store keeps patches, failure snapshots and history.
	Store state.Store
	// Taste is the text that every prompt carries.
	Taste string

	Agent agent.Agent
	// AgentName is recorded with planning steps.
	AgentName, Model string
	// DefaultEffort is low and MaxEffort xhigh if empty.
	DefaultEffort, MaxEffort agent.Effort
	// Timeout bounds each agent call; 0 does not.
	Timeout time.Duration
	// Instructions and RetryInstructions replace the built-in parts of the
	// refactoring prompt.
	Instructions, RetryInstructions string

	// ValidationCommand runs through the shell. With a Validator, it is only the
	// name by which prompts and commits call that.
	ValidationCommand string
	Validator         Validator
	// ValidationDetected says that no person chose the command. A change is then
	// refused if it has tests of its own that the command leaves out.
	ValidationDetected bool
	// ValidationTimeout bounds validation, hooks and signing; 0 does not.
	ValidationTimeout time.Duration

	Gate Gate
	// Jobs is the number of workers. With more than one, or with Isolate, each has
	// a checkout of its own, and the checkout may have uncommitted work.
	Jobs    int
	Isolate bool
	// ConcurrentValidation says that validation can run several times at once, so that
	// waiting changes are judged side by side, each on top of those ahead.
	ConcurrentValidation bool
	// ExportDir, if not empty, takes each commit as a patch that Land reads.
	ExportDir string
	// WorktreeSetup is a shell command that prepares each worker's checkout. Without
	// it, that gets a copy of the installed dependencies.
	WorktreeSetup string
	// Sandbox implies Isolate, and has the kernel keep the agent, validation and hooks
	// from writing outside their checkout and SandboxWrite. It needs agents made by
	// agent.New, and no Validator.
	Sandbox      bool
	SandboxWrite []string

	Targeting Targeting
	Limits    Limits
	// MigrationsDir, relative to Dir, is the live migrations directory. If it is
	// empty, targets are not routed and no migration is worked on.
	MigrationsDir string
	// OnlyMigrations takes no targets. NoMigrations takes only targets, unrouted,
	// and still keeps agents out of MigrationsDir.
	OnlyMigrations, NoMigrations bool
	// Once does one action with one try, and fails if that does.
	Once bool
	// Sleep is the pause between actions.
	Sleep time.Duration
	// CommitPrefix begins each subject; it is "continuous refactor" if empty.
	CommitPrefix string

	// ScratchDir, outside the checkout, takes workspaces and checkouts for the
	// length of the run; it is the temporary directory if empty.
	ScratchDir string
	// RunID names the run in snapshots and patches; one is made up if empty.
	RunID string
	// ArtifactsDir takes the logs of agents and validation. If it is empty they
	// go to a temporary directory that is removed at the end.
	ArtifactsDir string
	// OnEvent, if not nil, is told what happens, one event at a time. The run waits
	// for it.
	OnEvent func(Event)
	// Events is the command's own view of a run.
	//
	// Deprecated: No other program can name its type. Use OnEvent.
	Events event.Sink
	// ShowAgentLogs and ShowCommandLogs add raw output to the events.
	ShowAgentLogs, ShowCommandLogs bool
	// Env is the environment of git and validation; nil is this process's.
	Env []string
	// Now is the clock; nil is time.Now.
	Now func() time.Time
}

// Gate tunes what a change must pass besides validation. Its fields are named
// after the flags that `help gate` describes, and `go doc
// continuous-refactoring/internal/policy.Policy` lists them.
type Gate = policy.Policy

// Targeting chooses the work. Of its sources, only the first that is set counts.
type Targeting struct {
	// Find is a shell command that prints sites, as `help goals` describes. Each file
	// that has some is a target, and a change lands only if their number falls.
	Find string
	// TargetsFile has one JSON object a line.
	TargetsFile string
	// SARIFFile makes a target of each file that a linter has findings in.
	SARIFFile string
	// Globs and Extensions make a target of each tracked file that matches.
	Globs, Extensions []string
	// Paths, relative to Config.Dir, are one target together.
	Paths []string

	// Scope is an instruction for every target that has none of its own.
	Scope string
	// Exclude are globs for files that a search must not lead to.
	Exclude []string
	// Revisit also takes files whose last try found nothing to do, and work that
	// waits on another branch.
	Revisit bool
	// Order is "hotspot", "random" or "listed"; if empty, it is random for a
	// targets file and hotspot otherwise.
	Order string
	// Shard, from 1, takes its part of the targets when split in Shards. Only the
	// first works on migrations.
	Shard, Shards int
	// Seed repeats a draw; 0 picks one.
	Seed uint64
}

// Limits bound a run. Zero is no bound, unless a field says otherwise.
type Limits struct {
	Actions int
	// Tries is how many one action gets: 0 is one, and a negative is unlimited.
	Tries               int
	ConsecutiveFailures int
	CostUSD             float64
	Tokens              int64
	Duration            time.Duration
	// LimitWait caps the waiting for usage limits since the last successful
	// call, and for validation to pass again without any change; 0 is no waiting.
	LimitWait time.Duration
}
