package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
)

// Options choose and tune a CLI.
type Options struct {
	// Name is "codex", "claude", "opencode" or "command".
	Name string
	// Command is the shell command of the agent named "command". It gets the
	// prompt on stdin, and its stdout is the answer.
	Command string
	// Args are passed on to codex, claude or opencode.
	Args []string
	// IdleTimeout stops an agent that prints nothing for that long; 0 never does.
	IdleTimeout time.Duration
	// Unchecked lets New pass a program that is not installed, for CommandLine.
	Unchecked bool
	// Env is the environment; nil is this process's.
	Env []string
}

// CLI is an Agent that runs a program for each call.
type CLI struct {
	options Options
	dialect dialect
	// terminal is set for a CLI that talks to a person.
	terminal *proc.Terminal
	// sandboxBroken says that the read-only mode does not work on this machine.
	sandboxBroken atomic.Bool
	// unknownFlags has those of optionalFlags that this version of the program refused.
	unknownFlags sync.Map
}

// dialect is what differs from one program to the next.
type dialect interface {
	batchArgs(call Call, extra []string) []string
	newTranscript() transcript
}

// transcript follows the stdout of one call.
type transcript interface {
	io.Writer
	progress() progress
	// result judges a call that ended; exit is nil, or how its process failed.
	result(exit *Failure) (Reply, error)
}

type progress struct {
	// finished says that the final event has come.
	finished bool
	// waiting says that the agent is silent because a command of its runs.
	waiting  bool
	activity string
}

// New gives the agent that options name. A program that is not installed is a
// *Failure of kind Unavailable.
func New(options Options) (*CLI, error) {
	if options.Env == nil {
		options.Env = os.Environ()
	}
	cli := &CLI{options: options}
	var install string
	switch options.Name {
	case "codex":
		cli.dialect, install = codex{}, "@openai/codex"
	case "claude":
		cli.dialect, install = claude{root: os.Geteuid() == 0}, "@anthropic-ai/claude-code"
	case "opencode":
		cli.dialect, install = opencode{}, "opencode-ai"
	case "command":
		shell, err := proc.Shell(options.Command)
		if err != nil {
			return nil, fmt.Errorf("agent command: %w", err)
		}
		cli.dialect = command{shell}
		return cli, nil
	default:
		return nil, fmt.Errorf("unknown agent %q; use codex, claude, opencode or command", options.Name)
	}
	if _, err := exec.LookPath(options.Name); err != nil && !options.Unchecked {
		return nil, &Failure{Kind: Unavailable, Reason: fmt.Sprintf("%s is not on PATH; install it with `npm install -g %s`, or choose another agent with --with", options.Name, install)}
	}
	return cli, nil
}

// CommandLine gives the program and arguments that Run would start for call.
func (c *CLI) CommandLine(call Call) []string {
	return c.dialect.batchArgs(c.asRun(context.Background(), call))
}

// asRun gives the call and the user's arguments as the program is to get them. Inside
// our sandbox, codex's own runs nothing and still exits 0, and ours does its job.
func (c *CLI) asRun(ctx context.Context, call Call) (Call, []string) {
	if c.options.Name == "codex" && confine.From(ctx) != nil {
		call.ReadOnly = false
		return call, withoutSandbox(c.options.Args)
	}
	call.ReadOnly = call.ReadOnly && !c.sandboxBroken.Load()
	return call, c.options.Args
}

// Run implements Agent. The call's processes have all ended when it returns.
func (c *CLI) Run(ctx context.Context, call Call) (Reply, error) {
	ctx, leave, err := c.enterHome(ctx)
	if err != nil {
		return Reply{}, &Failure{Kind: Unavailable, Reason: err.Error()}
	}
	defer leave()
	if c.options.Name == "opencode" {
		if ctx, leave, err = c.enterOpencode(ctx, call); err != nil {
			return Reply{}, &Failure{Kind: Unavailable, Reason: err.Error()}
		}
		defer leave()
	}
	if c.terminal != nil {
		return Reply{}, c.converse(ctx, call)
	}
	heard, args := c.dialect.newTranscript(), c.args(ctx, call)
	reply, err := c.run(ctx, call, heard)
	for c.dropsUnknownFlag(err, args) {
		heard, args = c.dialect.newTranscript(), c.args(ctx, call)
		reply, err = c.run(ctx, call, heard)
	}
	if t, ok := heard.(*codexTranscript); ok && !t.completed {
		reply.Usage = t.estimate(call.Prompt)
	}
	if t, ok := heard.(*codexTranscript); ok && err == nil && call.ReadOnly && t.sandboxFailed && !c.sandboxWorks(ctx) {
		// codex answered without being able to read a file. The driver checks
		// that nothing changed either way, so ask again outside the sandbox.
		c.sandboxBroken.Store(true)
		blind := reply.Usage
		reply, err = c.run(ctx, call, c.dialect.newTranscript())
		reply.Usage.InputTokens += blind.InputTokens
		reply.Usage.OutputTokens += blind.OutputTokens
	}
	return reply, err
}

// optionalFlags only switch something off or tune it, so a version that lacks one can do
// without. The number is of the values that follow.
var optionalFlags = map[string]int{"--ephemeral": 0, "--no-session-persistence": 0, "--effort": 1}

var unknownFlag = text.Regexp(`(?i)(?:unknown option|unexpected argument) '(--[\w-]+)`)

// dropsUnknownFlag reports whether the program refused one of args that is now left out.
func (c *CLI) dropsUnknownFlag(err error, args []string) bool {
	var failure *Failure
	if !errors.As(err, &failure) || c.options.Name == "command" {
		return false
	}
	m := unknownFlag().FindStringSubmatch(failure.Reason)
	if m == nil {
		return false
	} else if _, isOptional := optionalFlags[m[1]]; !isOptional {
		failure.Kind, failure.Reason = Unavailable, failure.Reason+" — upgrade "+c.options.Name+", or check --agent-arg"
		return false
	}
	c.unknownFlags.Store(m[1], true)
	return slices.Contains(args, m[1])
}

func (c *CLI) args(ctx context.Context, call Call) []string {
	args := c.dialect.batchArgs(c.asRun(ctx, call))
	for flag := range c.unknownFlags.Range {
		for i := slices.Index(args, flag.(string)); i >= 0; i = slices.Index(args, flag.(string)) {
			args = slices.Delete(args, i, min(i+1+optionalFlags[args[i]], len(args)))
		}
	}
	return args
}

func (c *CLI) sandboxWorks(ctx context.Context) bool {
	_, err := c.ask(ctx, "sandbox", "--", "true")
	return err == nil
}

// ask runs a quick subcommand that calls no model.
func (c *CLI) ask(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	stdout, stderr := text.Tail{Limit: 4096}, text.Tail{Limit: 4096}
	err := proc.Run(ctx, proc.Command{Args: append([]string{c.options.Name}, args...), Env: c.options.Env, Stdout: &stdout, Stderr: &stderr})
	if err != nil {
		return text.Line(stdout.String() + " " + stderr.String()), err
	}
	return text.Line(stdout.String()), nil
}

func (c *CLI) env(call Call) []string {
	return slices.Concat(c.options.Env, call.Env, []string{
		"CONTINUOUS_REFACTORING_ROLE=" + call.Role,
		"CONTINUOUS_REFACTORING_CALL_MODEL=" + call.Model,
		"CONTINUOUS_REFACTORING_CALL_EFFORT=" + string(call.Effort),
	})
}

func (c *CLI) run(ctx context.Context, call Call, heard transcript) (Reply, error) {
	watched, dog := watch(ctx, c.options.IdleTimeout, heard, call.Activity)
	stderr := text.Tail{Limit: 4096}
	err := proc.Run(watched, proc.Command{
		Args: c.args(ctx, call), Dir: call.Dir, Env: c.env(call), Stdin: strings.NewReader(call.Prompt),
		Stdout: dog.listen(heard, call.Stdout), Stderr: dog.listen(&stderr, call.Stderr),
	})
	dog.stop()
	var exit *proc.ExitError
	var failure *Failure
	switch {
	case err == nil, errors.Is(err, errLingering):
	case errors.As(err, &exit):
		failure = &Failure{Kind: Failed, ExitCode: exit.Code, Reason: fmt.Sprintf("%s exited with status %d", c.options.Name, exit.Code)}
		if said := text.Line(text.LastLines(stderr.String(), 8)); said != "" {
			failure.Reason += ": " + said
		}
	case errors.Is(err, context.DeadlineExceeded) && heard.progress().finished:
	default:
		reply, _ := heard.result(nil)
		return Reply{Usage: reply.Usage}, err
	}
	return heard.result(failure)
}

// explain puts the program's own reason in the place of a bare exit status.
func explain(exit *Failure, kind FailureKind, reason string) *Failure {
	failure := &Failure{Kind: kind, Reason: text.Ellipsize(text.Line(reason), 1000)}
	if exit != nil {
		failure.ExitCode = exit.ExitCode
	}
	return failure
}

const (
	modelAdvice  = " — check the name given to --model"
	creditAdvice = " — add credit to the account, then run again"
)
