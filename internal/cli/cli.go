// Package cli owns the command line: the table of commands, their flags and
// settings, and the voice of errors. It builds values for the packages below.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/report"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/loop"
)

const program = "continuous-refactoring"

// Process is what the operating system hands the program.
type Process struct {
	Args, Env             []string
	Stdin, Stdout, Stderr *os.File
}

// Interruption is the cause of a context that a signal ended.
type Interruption struct{ Signal syscall.Signal }

func (i Interruption) Error() string { return fmt.Sprintf("stopped by a signal (%s)", i.Signal) }

// invocation is one run of one command.
type invocation struct {
	Process
	ctx     context.Context
	command *command
	// operands are the arguments that are not flags.
	operands []string
	settings
	// sources says, for each flag that was set, where.
	sources map[string]source
	masker  text.Masker
	// found caches the project's whereabouts.
	found *workplace
	// notices wait for the run's first line, which names its artifacts.
	notices []event.Event
	// totals is what the run did, once it has ended.
	totals  report.Totals
	outcome loop.Outcome
	// badSettings is why the settings could not be read, which doctor reports.
	badSettings error
	warnedStale bool
}

// exitError gives an error its exit code. Without a cause, nothing is printed.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string { return fmt.Sprint(e.cause) }
func (e *exitError) Unwrap() error { return e.cause }

// badUsage is a flag, value or combination that cannot work.
func badUsage(format string, args ...any) error { return &exitError{2, fmt.Errorf(format, args...)} }

// Main runs the command that p names, and gives the exit code.
func Main(ctx context.Context, p Process) int {
	in := &invocation{Process: p, ctx: ctx, masker: text.NewMasker(p.Env)}
	err := in.dispatch()
	if err == nil {
		return in.conclude(nil, 0)
	}
	exit := &exitError{1, err}
	var interruption Interruption
	if !errors.As(err, &exit) && errors.As(context.Cause(ctx), &interruption) {
		exit.code = 128 + int(interruption.Signal)
	}
	for _, untold := range in.notices {
		if untold.Level == event.Warn {
			in.warn("%s", untold.Message)
		}
	}
	if exit.cause != nil {
		in.say(in.Stderr, "Error: %v", exit.cause)
	}
	return in.conclude(err, exit.code)
}

func (in *invocation) dispatch() error {
	args := in.Args
	switch {
	case len(args) == 0:
		io.WriteString(in.Stdout, overview())
		return &exitError{code: 1}
	case args[0] == "--version" || args[0] == "-version":
		in.say(in.Stdout, "%s %s", program, fullVersion())
		return nil
	case isHelp(args[0]):
		args = []string{"help"}
	case args[0] == "migration" && len(args) > 1 && isHelp(args[1]):
		args = []string{"help", "migration"}
	}
	var err error
	if in.command, args, err = findCommand(args); err != nil {
		return err
	}
	if err := in.parse(args); errors.Is(err, errHelp) && slices.Contains(args, "-h") {
		io.WriteString(in.Stdout, in.command.briefHelp())
		return nil
	} else if errors.Is(err, errHelp) {
		io.WriteString(in.Stdout, in.command.help())
		return nil
	} else if err != nil {
		return err
	}
	return in.command.run(in)
}

func isHelp(arg string) bool { return slices.Contains([]string{"-h", "-help", "--help"}, arg) }

func (in *invocation) getenv(name string) string { return proc.Env(in.Env).Get(name) }

// say prints a line that may hold text from anywhere.
func (in *invocation) say(to io.Writer, format string, args ...any) {
	io.WriteString(to, text.ForLog(in.masker.Mask(fmt.Sprintf(format, args...)))+"\n")
}

func (in *invocation) warn(format string, args ...any) {
	in.say(in.Stderr, "warning: "+format, args...)
}

// hint gives "; did you mean ...?" if word is close to an option.
func hint(prefix, word string, options []string) string {
	if nearest := text.Nearest(word, options); nearest != "" {
		return "; did you mean " + prefix + nearest + "?"
	}
	return ""
}
