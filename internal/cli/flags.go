package cli

import (
	"math"
	"runtime"
	"slices"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/loop"
)

// settings holds the value of every flag of every command.
type settings struct {
	// Most flags go straight into the values that the packages below take.
	run   loop.Config
	agent agent.Options

	// These need a step first, such as reading a file or finding the project.
	repoRoot, liveMigrationsDir, inRepoTaste string
	refactoringPrompt, fixPrompt, reviewWith string
	maxRefactors, maxAttempts                int

	// Output.
	json, quiet, detailedExitCodes bool
	artifactsDir                   string
	reporting                      reportSettings

	// init and taste.
	path                                      string
	force, global, interview, refine, upgrade bool

	// migration.
	status, message, file, plan, reason     string
	all, approve, awaitingReview, noHeaders bool

	// Looking without working.
	validate, dryRun bool
}

// option is the one definition of a flag. It feeds parsing, the settings file,
// the environment, help and completion.
type option struct {
	name string
	// arg names the value in help; a switch has none.
	arg   string
	group group
	value value
	help  string
	// preset is the default, as a user would type it.
	preset string
	// bare is the value of a flag that may be given without one.
	bare string
}

// group is a purpose. Help shows flags by group, in this order.
type group string

const (
	groupCommand  group = "Options"
	groupAgent    group = "Agent"
	groupTargets  group = "Targets"
	groupGate     group = "Gate"
	groupLimits   group = "Limits"
	groupParallel group = "Parallel"
	groupProject  group = "Project"
	groupOutput   group = "Output"
)

var groups = []group{groupCommand, groupAgent, groupTargets, groupGate, groupLimits, groupParallel, groupProject, groupOutput}

const defaultRepoTaste = ".continuous-refactoring/taste.md"

var agents = []string{"codex", "claude", "opencode", "command"}

var efforts = []string{string(agent.Low), string(agent.Medium), string(agent.High), string(agent.XHigh)}

func (s *settings) options() []option {
	return slices.Concat(s.commandOptions(), s.reportOptions(), s.agentOptions(), s.targetOptions(), s.gateOptions(), s.limitOptions(), s.parallelOptions(), s.projectOptions(), s.outputOptions())
}

func inGroup(g group, options ...option) []option {
	for i := range options {
		options[i].group = g
	}
	return options
}

// commandOptions say what one invocation is to do, so only a flag sets them.
func (s *settings) commandOptions() []option {
	return inGroup(groupCommand,
		option{name: "interview", value: switchValue(&s.interview), help: "Write a new taste by answering an agent's questions."},
		option{name: "refine", value: switchValue(&s.refine), help: "Edit the taste with an agent."},
		option{name: "upgrade", value: switchValue(&s.upgrade), help: "Bring an out-of-date taste up to date with an agent."},
		option{name: "validate", value: switchValue(&s.validate), help: "Run the validation command too, and time it."},
		option{name: "dry-run", value: switchValue(&s.dryRun), help: "Show the first actions, prompt and command line, and do nothing."},
		option{name: "path", arg: "DIR", value: textValue(&s.path), help: "The project's directory, if not the current one."},
		option{name: "force", value: switchValue(&s.force), help: "Replace what is already there, and keep a backup of it."},
		option{name: "global", value: switchValue(&s.global), help: "Use your taste for all projects, not this project's."},
		option{name: "status", arg: "STATUS", value: choice(&s.status, "planning", "ready", "in-progress", "skipped", "done"), help: "Only migrations that are planning, ready, in-progress, skipped or done."},
		option{name: "awaiting-review", value: switchValue(&s.awaitingReview), help: "Only migrations that wait for a review."},
		option{name: "no-headers", value: switchValue(&s.noHeaders), help: "Leave out the line that names the columns."},
		option{name: "all", value: switchValue(&s.all), help: "Check every migration, and unfinished publishes."},
		option{name: "approve", value: switchValue(&s.approve), help: "Approve the plan as it stands, with no agent."},
		option{name: "message", arg: "TEXT", value: textValue(&s.message), help: "Your feedback."},
		option{name: "file", arg: "FILE", value: textValue(&s.file), help: "Read your feedback from FILE."},
		option{name: "plan", arg: "FILE", value: textValue(&s.plan), help: "Take your own plan from FILE, and go straight to its phases."},
		option{name: "reason", arg: "TEXT", value: textValue(&s.reason), help: "Why, in words that will be kept."},
		option{name: "json", value: switchValue(&s.json), help: "Print the result as JSON."},
		option{name: "repo-root", arg: "DIR", value: textValue(&s.repoRoot), help: "Work on the project in DIR, not the one around the current directory."},
	)
}

func (s *settings) agentOptions() []option {
	return inGroup(groupAgent,
		option{name: "with", arg: "AGENT", value: choice(&s.agent.Name, agents...), help: "The agent: codex, claude, opencode or command."},
		option{name: "model", arg: "MODEL", value: textValue(&s.run.Model), help: "The model, as the agent names it. Optional with command."},
		option{name: "agent-command", arg: "CMD", value: textValue(&s.agent.Command), help: "For --with command: a shell command that gets the prompt on stdin and answers on stdout."},
		option{name: "agent-arg", arg: "ARG", value: repeated(&s.agent.Args), help: "Pass ARG on to codex, claude or opencode. Repeatable."},
		option{name: "default-effort", arg: "TIER", value: choice(&s.run.DefaultEffort, efforts...), preset: "low", help: "The effort of a call: low, medium, high or xhigh."},
		option{name: "max-allowed-effort", arg: "TIER", value: choice(&s.run.MaxEffort, efforts...), preset: "xhigh", help: "The most that a target or a phase may ask for."},
		option{name: "refactoring-prompt", arg: "FILE", value: textValue(&s.refactoringPrompt), help: "Replace the built-in refactoring instructions."},
		option{name: "fix-prompt", arg: "FILE", value: textValue(&s.fixPrompt), help: "Replace the instructions that a retry adds."},
	)
}

func (s *settings) targetOptions() []option {
	t := &s.run.Targeting
	return inGroup(groupTargets,
		option{name: "find", arg: "CMD", value: optionalText(&t.Find), help: "Count the sites that this shell command prints, and bring their number down; see help goals."},
		option{name: "targets", arg: "FILE", value: optionalText(&t.TargetsFile), help: "Take each target of a JSON Lines file once."},
		option{name: "sarif", arg: "FILE", value: optionalText(&t.SARIFFile), help: "Take each file that a linter's SARIF report has findings in, once."},
		option{name: "globs", arg: "GLOB:GLOB", value: list(&t.Globs, ":"), help: "Make a target of each tracked file that matches."},
		option{name: "extensions", arg: "EXT,EXT", value: list(&t.Extensions, ","), help: "Make a target of each tracked file with such an extension."},
		option{name: "paths", arg: "PATH:PATH", value: list(&t.Paths, ":"), help: "Make one target of these paths together."},
		option{name: "exclude", arg: "GLOB", value: globs(&t.Exclude), help: "Never pick these files. Repeatable."},
		option{name: "order", arg: "ORDER", value: choice(&t.Order, "hotspot", "random", "listed"), help: "hotspot (a draw weighted by rank), random or listed. The default is hotspot, or random for --targets."},
		option{name: "seed", arg: "N", value: integer(&t.Seed, 0, math.MaxInt64), help: "Repeat the draw of an earlier run."},
		option{name: "revisit", value: switchValue(&t.Revisit), help: "Also take files whose last try found nothing to do or was reverted, and work that waits on another branch."},
		option{name: "shard", arg: "I/N", value: shard(&t.Shard, &t.Shards), help: "Take part I of N of the targets, counting from 1."},
		option{name: "focus-on-live-migrations", value: switchValue(&s.run.OnlyMigrations), help: "Take no targets, and work on migrations until none can go on."},
		option{name: "no-migrations", value: switchValue(&s.run.NoMigrations), help: "Only do the targets: no routing, and no work on migrations."},
		option{name: "scope-instruction", arg: "TEXT", value: optionalText(&t.Scope), help: "Tell the agent what kind of cleanup you want."},
	)
}

func defaultCompare() string {
	if runtime.GOOS == "darwin" {
		return "off"
	}
	return "report"
}

func (s *settings) gateOptions() []option {
	g := &s.run.Gate
	return inGroup(groupGate,
		option{name: "validation-command", arg: "CMD", value: textValue(&s.run.ValidationCommand), help: "The shell command that must pass. Detected if not given."},
		option{name: "validation-timeout", arg: "DURATION", value: duration(&s.run.ValidationTimeout), help: "Bound validation, hooks and signing; 0 for no bound. The default is --timeout."},
		option{name: "protect", arg: "GLOB", value: globs(&g.Protect), help: "Refuse changes to these paths too. Repeatable."},
		option{name: "unprotect", arg: "GLOB", value: globs(&g.Unprotect), help: "Allow changes to these paths, though they are part of the gate. Repeatable."},
		option{name: "tests", arg: "GLOB", value: globs(&g.Tests), help: "Count these paths as test material too. Repeatable."},
		option{name: "test-edits", arg: "MODE", value: choice(&g.TestEdits, "checked", "forbid", "allow"), preset: "checked", help: "How edits to tests are judged: checked, forbid or allow."},
		option{name: "test-report", arg: "GLOB", value: textValue(&g.TestReport), help: "Learn which tests passed from the JUnit XML files that validation writes."},
		option{name: "known-failures", value: switchValue(&g.KnownFailures), help: "Let the tests that fail before the run go on failing. All else must pass."},
		option{name: "flaky-retries", arg: "N", value: integer(&g.FlakyRetries, 0, 100), preset: "0", help: "Run a red validation again, up to N times."},
		option{name: "compare", arg: "MODE", value: choice(&g.Compare, "report", "refuse", "off"), preset: defaultCompare(),
			help: "Call the old code and the new side by side, and report a difference, refuse it, or leave that off."},
		option{name: "min-evidence", arg: "LEVEL", value: choice(&g.MinEvidence, "tested", "compared"), help: "Refuse a change that is not at least tested, or compared."},
		option{name: "max-diff-lines", arg: "N", value: integer(&g.MaxDiffLines, 0, math.MaxInt32), help: "Refuse a change that adds and removes more lines."},
		option{name: "coverage", arg: "FILE", value: textValue(&g.CoverageFile), help: "Read the coverage report that validation writes, from the project's root."},
		option{name: "min-coverage", arg: "PCT", value: amount(&g.MinCoverage, "%", 0, 100), help: "Refuse a change if the tests run less of it."},
		option{name: "review-with", arg: "AGENT", value: choice(&s.reviewWith, agents...), help: "Have a second agent approve each change."},
		option{name: "review-model", arg: "MODEL", value: textValue(&g.ReviewModel), help: "The model for that review."},
	)
}

const (
	runTimeout     = 30 * time.Minute
	runOnceTimeout = 15 * time.Minute
)

func (s *settings) limitOptions() []option {
	l := &s.run.Limits
	return inGroup(groupLimits,
		option{name: "max-refactors", arg: "N", value: integer(&s.maxRefactors, math.MinInt32, math.MaxInt32), help: "Stop after N actions, landed or not; 0 for no limit."},
		option{name: "max-cost", arg: "USD", value: amount(&l.CostUSD, "$", 0.0001, 1e6), help: "Start no attempt once this much is spent. Needs claude or opencode."},
		option{name: "max-tokens", arg: "N", value: integer(&l.Tokens, 1, math.MaxInt64), help: "Start no attempt once N tokens, input plus output, are spent."},
		option{name: "max-duration", arg: "DURATION", value: duration(&l.Duration), help: "Start no attempt after this long."},
		option{name: "max-attempts", arg: "N", value: integer(&s.maxAttempts, 0, math.MaxInt32), preset: "1", help: "Tries for each action; 0 for no limit."},
		option{name: "max-consecutive-failures", arg: "N", value: integer(&l.ConsecutiveFailures, math.MinInt32, math.MaxInt32), preset: "3", help: "Stop after N failed actions in a row."},
		option{name: "timeout", arg: "DURATION", value: duration(&s.run.Timeout), preset: runTimeout.String(), help: "Bound each agent call. Durations are seconds (90) or like 15m."},
		option{name: "idle-timeout", arg: "DURATION", value: duration(&s.agent.IdleTimeout), preset: "5m", help: "Stop an agent that is silent this long; 0 for never."},
		option{name: "max-limit-wait", arg: "DURATION", value: duration(&l.LimitWait), preset: "0", help: "Wait at most this long for usage limits and outages."},
		option{name: "sleep", arg: "DURATION", value: duration(&s.run.Sleep), preset: "0", help: "Pause between actions."},
	)
}

const mostJobs = 256

func (s *settings) parallelOptions() []option {
	return inGroup(groupParallel,
		option{name: "jobs", arg: "N", value: integer(&s.run.Jobs, 1, mostJobs), preset: "1", help: "Work on N changes at once, each in a checkout of its own."},
		option{name: "concurrent-validation", value: switchValue(&s.run.ConcurrentValidation), help: "Your tests can run several times at once, so judge waiting changes side by side."},
		option{name: "isolate", value: switchValue(&s.run.Isolate), help: "Work in a private checkout, so that you can keep editing."},
		option{name: "sandbox", value: switchValue(&s.run.Sandbox), help: "Have the kernel keep the agent, tests and hooks inside that checkout. Implies --isolate."},
		option{name: "sandbox-write", arg: "DIR", value: repeated(&s.run.SandboxWrite), help: "Let them write to DIR too. Repeatable."},
		option{name: "worktree-setup", arg: "CMD", value: textValue(&s.run.WorktreeSetup), help: "Prepare each fresh checkout with this shell command, in place of a copy of your dependencies."},
		option{name: "export", arg: "DIR", value: textValue(&s.run.ExportDir), help: "Also write each commit into DIR, as a patch for land."},
	)
}

func (s *settings) projectOptions() []option {
	return inGroup(groupProject,
		option{name: "commit-message-prefix", arg: "TEXT", value: textValue(&s.run.CommitPrefix), preset: "continuous refactor", help: "Begin each commit's subject with TEXT."},
		option{name: "live-migrations-dir", arg: "DIR", value: textValue(&s.liveMigrationsDir), help: "Keep migrations in DIR, inside the project."},
		option{name: "in-repo-taste", arg: "[PATH]", value: textValue(&s.inRepoTaste), bare: defaultRepoTaste, help: "Keep the taste inside the project, at PATH or " + defaultRepoTaste + "."},
	)
}

func (s *settings) outputOptions() []option {
	return inGroup(groupOutput,
		option{name: "quiet", value: switchValue(&s.quiet), help: "Show only warnings, commits and the total."},
		option{name: "detailed-exit-codes", value: switchValue(&s.detailedExitCodes), help: "Give each outcome an exit code of its own; see help ci."},
		option{name: "artifacts-dir", arg: "DIR", value: textValue(&s.artifactsDir), help: "Put the run's logs, patches and report under DIR."},
		option{name: "show-agent-logs", value: switchValue(&s.run.ShowAgentLogs), help: "Show the agent's raw output."},
		option{name: "show-command-logs", value: switchValue(&s.run.ShowCommandLogs), help: "Show the output of validation and hooks."},
	)
}
