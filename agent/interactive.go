package agent

import (
	"context"
	"errors"
	"fmt"
	"os"

	"continuous-refactoring/internal/proc"
)

// argumentLimit is safely below the 128 KiB that Linux allows one argument.
const argumentLimit = 100 << 10

// screenModes undoes what codex and opencode switch on and, when stopped, leave on:
// keyboard enhancements, bracketed paste, focus reports, modifyOtherKeys, the
// hidden cursor, the alternate screen and mouse reports.
const screenModes = "\x1b[<u\x1b[?2004l\x1b[?1004l\x1b[>4m\x1b[?25h" +
	"\x1b[?1049l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l"

// conversational is a dialect with a form that talks to a person.
type conversational interface {
	// interactiveArgs includes the prompt.
	interactiveArgs(call Call, extra []string) []string
}

// Interactive gives an Agent that talks to the person at these streams, and
// whose replies are empty. A call lasts until they quit or its context ends.
// A plain command has no such form, and is given back as it is.
func (c *CLI) Interactive(stdin, stdout, stderr *os.File) Agent {
	if _, ok := c.dialect.(conversational); ok {
		return &CLI{options: c.options, dialect: c.dialect, terminal: &proc.Terminal{Stdin: stdin, Stdout: stdout, Stderr: stderr}}
	}
	return c
}

func (c *CLI) converse(ctx context.Context, call Call) error {
	if len(call.Prompt) > argumentLimit {
		file, err := os.CreateTemp("", "continuous-refactoring-prompt-*.md")
		if err != nil {
			return err
		}
		defer os.Remove(file.Name())
		_, err = file.WriteString(call.Prompt)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
		call.Prompt = "Read all of " + file.Name() + " and follow the instructions in it."
	}
	name, terminal := c.options.Name, *c.terminal
	if name != "claude" {
		terminal.ResetAfterStop = screenModes
	}
	args := c.dialect.(conversational).interactiveArgs(c.asRun(ctx, call))
	err := terminal.Run(ctx, args, call.Dir, c.env(call))
	if exit := (*proc.ExitError)(nil); errors.As(err, &exit) {
		err = &Failure{Kind: Failed, ExitCode: exit.Code, Reason: fmt.Sprintf("%s exited with status %d", name, exit.Code)}
	}
	return err
}
