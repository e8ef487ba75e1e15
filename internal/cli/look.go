package cli

import (
	"cmp"
	"fmt"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/loop"
)

// lookOnly readies in.run for a command that must change nothing, and that
// keeps stdout for its result.
func (in *invocation) lookOnly(w *workplace) {
	in.run.Store = w.sharedStore()
	in.run.Events = event.SinkFunc(func(e event.Event) {
		if e.Message != "" {
			in.warn("%s", e.Message)
		}
	})
}

func listTargets(in *invocation) error {
	w, err := in.checkoutWorkplace()
	if err != nil {
		return err
	}
	if err := cmp.Or(in.chooseMigrations(w), in.readPrompts(w), in.resolvePaths(w), in.protectInputs(w)); err != nil {
		return err
	}
	in.chooseValidation(w) // Without a command, only less is protected.
	in.lookOnly(w)
	files, err := loop.Rank(in.run)
	if err != nil {
		return err
	} else if in.json {
		return in.printJSON(files)
	}
	width := len("FILE")
	for _, f := range files {
		width = max(width, min(len(f.Path), 48))
	}
	var table strings.Builder
	fmt.Fprintf(&table, "%5s %9s  %-*s  %s", "RANK", "SCORE", width, "FILE", "REASONS")
	for i, f := range files {
		fmt.Fprintf(&table, "\n%5d %9.2f  %-*s  %s", i+1, f.Score, width, text.Line(f.Path), text.Line(strings.Join(f.Reasons, "; ")))
	}
	in.say(in.Stdout, "%s", table.String())
	return nil
}

// dryRunResult is what `--dry-run --json` prints.
type dryRunResult struct {
	SchemaVersion int      `json:"schema_version"`
	Actions       []string `json:"actions"`
	Seed          uint64   `json:"seed"`
	Validation    string   `json:"validation_command"`
	Role          string   `json:"role"`
	CommandLine   []string `json:"command_line"`
	Prompt        string   `json:"prompt"`
}

func (r dryRunResult) String() string {
	if len(r.Actions) == 0 {
		return "Dry run: there is nothing to do."
	}
	lines := make([]string, len(r.Actions))
	for i, action := range r.Actions {
		lines[i] = fmt.Sprintf("  %d. %s", i+1, text.Line(action))
	}
	return fmt.Sprintf("Dry run: no agent is called, and nothing changes. --seed %d repeats this draw.\n\nActions:\n%s\n\nValidation:\n  %s\n\nAgent (role %s):\n  %s\n\nFirst prompt:\n\n%s",
		r.Seed, text.Some(lines, 50, "\n"), r.Validation, r.Role, text.ShellQuote(r.CommandLine...), strings.TrimSpace(r.Prompt))
}

func (in *invocation) showDryRun(w *workplace) error {
	in.lookOnly(w)
	preview, err := loop.DryRun(in.ctx, in.run)
	if err != nil {
		return err
	}
	result := dryRunResult{SchemaVersion: 1, Actions: append([]string{}, preview.Actions...), Seed: preview.Seed, Validation: in.run.ValidationCommand, CommandLine: []string{}}
	if len(preview.Actions) > 0 {
		result.Role, result.Prompt, result.CommandLine = preview.First.Role, preview.First.Prompt, in.run.Agent.(*agent.CLI).CommandLine(preview.First)
	}
	return in.print(result)
}
