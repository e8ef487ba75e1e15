package cli

import (
	"math"
	"slices"
	"strings"
)

// command is one entry of the table that feeds dispatch, help and completion.
type command struct {
	name string
	// operands is their synopsis: "TARGET", "[RUN]" or "PATH...".
	operands       string
	summary, about string
	flags          []string
	// common, if there are many flags, are those that -h shows.
	common []string
	// presets override the defaults of flags for this command.
	presets map[string]string
	// lands marks a command that takes changes through the gate.
	lands bool
	// standalone marks a command that the settings file in the checkout does not steer.
	standalone bool
	examples   []string
	run        func(*invocation) error
}

func (c *command) mostOperands() int {
	if strings.Contains(c.operands, "...") {
		return math.MaxInt
	}
	return len(strings.Fields(c.operands))
}

var (
	agentFlags   = []string{"with", "model", "agent-command", "agent-arg"}
	targetFlags  = []string{"find", "targets", "sarif", "globs", "extensions", "paths", "scope-instruction", "exclude", "order", "seed", "revisit", "shard"}
	ruleFlags    = []string{"validation-command", "validation-timeout", "protect", "unprotect", "tests", "test-edits", "max-diff-lines", "worktree-setup"}
	sandboxFlags = []string{"sandbox", "sandbox-write"}
	suiteFlags   = []string{"test-report", "known-failures", "flaky-retries"}
	gateFlags    = slices.Concat(ruleFlags, sandboxFlags, suiteFlags, []string{"concurrent-validation", "compare", "min-evidence", "coverage", "min-coverage", "review-with", "review-model"})
	outputFlags  = []string{"json", "quiet", "detailed-exit-codes", "artifacts-dir", "show-agent-logs", "show-command-logs"}
	onceFlags    = slices.Concat(agentFlags, targetFlags, gateFlags, outputFlags, []string{
		"default-effort", "max-allowed-effort", "refactoring-prompt", "fix-prompt", "timeout", "idle-timeout", "max-limit-wait",
		"max-cost", "max-tokens", "max-duration", "commit-message-prefix", "repo-root",
		"live-migrations-dir", "no-migrations", "isolate", "export",
	})
	runFlags    = slices.Concat(onceFlags, []string{"max-refactors", "max-attempts", "max-consecutive-failures", "sleep", "jobs", "focus-on-live-migrations"})
	commonFlags = []string{"with", "model", "find", "extensions", "scope-instruction", "validation-command", "compare", "sandbox"}
	runPresets  = map[string]string{"max-limit-wait": "6h"}
)

func commands() []*command {
	return slices.Concat(workCommands(), reportCommands(), migrationCommands(), setupCommands())
}

func workCommands() []*command {
	return []*command{{
		name: "run-once", summary: "Make one refactoring, and commit it if it passes the gate",
		about: "Takes one target, has the agent make one cleanup, and commits it if it passes the gate. A change that does not is saved as a patch and rolled back, and the exit code is then 1.",
		flags: slices.Concat(onceFlags, []string{"dry-run"}), presets: map[string]string{"timeout": runOnceTimeout.String()}, run: runOnce, lands: true,
		common: slices.Concat(commonFlags, []string{"agent-command", "paths", "json", "dry-run"}),
		examples: []string{
			"run-once --with claude --model opus",
			"run-once --with codex --model gpt-5 --paths src/app.py",
			"run-once --with command --agent-command 'go fix ./...'",
		},
	}, {
		name: "run", summary: "Keep refactoring until the targets or a budget run out",
		about: "Repeats what run-once does, unattended. It needs a targeting flag or --scope-instruction, and a budget: --max-refactors, --max-cost, --max-tokens or --max-duration. --find, --targets and --sarif are both.",
		flags: slices.Concat(runFlags, []string{"dry-run"}), presets: runPresets, run: runMany, lands: true,
		common: slices.Concat(commonFlags, []string{"max-duration", "max-refactors", "max-cost", "jobs"}),
		examples: []string{
			"run --with claude --model opus --extensions go --max-duration 8h",
			"run --with claude --model opus --find 'go vet ./...'",
			"run --with codex --model gpt-5 --targets todo.jsonl --max-attempts 2",
		},
	}, {
		name: "targets", summary: "Show which files a run would pick, and why",
		about: "Prints the ranking, best first. It calls no agent and changes nothing.",
		flags: slices.Concat(targetFlags, []string{"validation-command", "protect", "unprotect", "refactoring-prompt", "live-migrations-dir", "repo-root", "json"}), run: listTargets,
		examples: []string{"targets", "targets --extensions py --exclude 'legacy/**' --json"},
	}, {
		name: "land", operands: "PATH...", summary: "Take exported patches through the gate, and commit them",
		about:   "Each PATH is a file that --export or git format-patch wrote, or a directory of them. Those that are already applied are skipped. Those that conflict or fail are listed, the rest land, and the exit code is then 1.",
		flags:   slices.Concat(gateFlags, outputFlags, []string{"find", "agent-command", "timeout", "idle-timeout", "max-limit-wait", "jobs", "isolate", "export", "live-migrations-dir", "repo-root"}),
		presets: map[string]string{"jobs": ""}, run: land, lands: true, examples: []string{"land exports/"},
	}, {
		name: "drop", operands: "COMMIT...", summary: "Revert commits, and tell later runs why",
		about: "Reverts them in one new commit, if validation passes on that. The reason goes into its message, and from there into later prompts on any clone. If later commits are in the way it changes nothing, and names them.",
		flags: slices.Concat(sandboxFlags, suiteFlags, []string{"reason", "validation-command", "validation-timeout", "worktree-setup", "isolate", "repo-root", "json", "quiet", "show-command-logs"}),
		run:   drop, lands: true, examples: []string{"drop 1a2b3c4 --reason 'We keep one function for each endpoint'"},
	}, {
		name: "stop", summary: "Have the run in this checkout finish what is under way, and end",
		about: "The run starts nothing new, takes the changes in hand through the gate, and ends as it does at a budget. stop does not wait for that. It exits 1 if there is no run.",
		flags: []string{"repo-root"}, standalone: true, run: stop, examples: []string{"stop"},
	}, {
		name: "check", operands: "[RANGE]", summary: "Hold anyone's commits to the gate's rules, with no agent",
		about: "Judges each commit of RANGE, or the uncommitted changes, with the settings as they were before it. Prints each finding as path:line: rule: message, and exits 1 if there is one. It never touches your checkout.",
		flags: slices.Concat(ruleFlags, []string{"find", "compare", "repo-root", "json"}), presets: map[string]string{"compare": "off"}, standalone: true, run: check,
		examples: []string{"check", "check origin/main..HEAD", "check --compare refuse origin/main..HEAD"},
	}}
}

func setupCommands() []*command {
	return []*command{{
		name: "init", summary: "Set a project up, for you or for your team",
		about: "Registers the project and creates its taste file. A location that is given is remembered, and what was kept at the old one moves there. With --with and --model, it also writes the settings file. Nothing is committed.",
		flags: slices.Concat(teamFlags, []string{"path", "force", "live-migrations-dir", "in-repo-taste"}), run: initProject,
		examples: []string{"init --with claude --model opus", "init --in-repo-taste --live-migrations-dir migrations"},
	}, {
		name: "taste", summary: "Find your preferences, or write them with an agent",
		about: "Prints the path of the taste file, and creates it if need be. Every prompt carries its text.",
		flags: slices.Concat(agentFlags, []string{"global", "interview", "refine", "upgrade", "force", "repo-root"}), run: taste,
		examples: []string{"taste", "taste --global --interview --with claude --model opus"},
	}, {
		name: "doctor", summary: "Check that a run could start, and show the settings",
		about: "Checks git, the tree, the agent, validation, taste, state and migrations, and gives the fix for each problem. It calls no model and changes nothing, and exits 1 if a run with the same flags would not start.",
		flags: slices.Concat(runFlags, []string{"validate"}), presets: runPresets, run: doctor,
		examples: []string{"doctor", "doctor --with claude --model opus --validate"},
	}, {
		name: "completion", operands: "SHELL [WORD]...", summary: "Print a completion script for bash, zsh or fish",
		about: "The script completes commands, flags, their fixed values and migrations. It asks `completion words -- WORD...` for the candidates.",
		run:   completion, standalone: true, examples: []string{"completion bash >>~/.bashrc", "completion fish | source"},
	}, {
		name: "upgrade", summary: "Bring stored state up to date",
		about: "Rewrites the project registry in the current form, and says whether your global taste needs upgrading. Nothing else needs it: older files open as they are.",
		run:   upgrade, standalone: true, examples: []string{"upgrade"},
	}, {
		name: "help", operands: "[COMMAND|TOPIC]...", summary: "Explain a command, or show a topic of the manual",
		about: "The whole manual is in the binary, so it needs no network.",
		run:   help, standalone: true, examples: []string{"help run", "help safety"},
	}}
}

func commandNames() []string {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

// findCommand gives the command that args begin with, and the rest of them.
func findCommand(args []string) (*command, []string, error) {
	for _, c := range commands() {
		if words := strings.Fields(c.name); len(args) >= len(words) && slices.Equal(args[:len(words)], words) {
			return c, args[len(words):], nil
		}
	}
	if args[0] == "migration" && len(args) == 1 {
		return nil, nil, badUsage("migration needs a subcommand.\n%s", strings.TrimSpace(migrationOverview()))
	} else if args[0] == "migration" {
		args = []string{"migration " + args[1]}
	}
	if strings.HasPrefix(args[0], "-") {
		return nil, nil, badUsage("%s is not a command%s\nFlags come after the command; `%s help` lists the commands.", args[0], hint("--", strings.TrimLeft(args[0], "-"), []string{"version", "help"}), program)
	}
	return nil, nil, badUsage("unknown command %q%s\nRun `%s help` for the commands.", args[0], hint("", args[0], commandNames()), program)
}
