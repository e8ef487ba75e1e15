package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/internal/validation"
	"continuous-refactoring/loop"
)

const instructionsLimit = 256 << 10

func runOnce(in *invocation) error {
	in.run.Once = true
	return in.runLoop(runOnceTimeout)
}

func runMany(in *invocation) error {
	t := in.run.Targeting
	limits := in.run.Limits
	listed := t.TargetsFile != "" || t.SARIFFile != "" || t.Find != ""
	switch {
	case in.run.OnlyMigrations && in.run.NoMigrations:
		return badUsage("--focus-on-live-migrations and --no-migrations leave nothing to do; drop one of them")
	case in.run.OnlyMigrations:
		in.run.Targeting, in.refactoringPrompt, in.fixPrompt, in.maxRefactors = loop.Targeting{Shard: t.Shard, Shards: t.Shards, Revisit: t.Revisit}, "", "", 0
	case !listed && len(t.Globs)+len(t.Extensions)+len(t.Paths) == 0 && t.Scope == "":
		return badUsage("run needs to know what to work on; give --find, --extensions, --globs, --paths, --targets, --sarif or --scope-instruction")
	case !listed && !in.given("max-refactors") && limits.CostUSD == 0 && limits.Tokens == 0 && limits.Duration == 0:
		return badUsage("run needs a budget; give --max-refactors (0 for no limit), --max-cost, --max-tokens or --max-duration")
	}
	in.run.Limits.Actions, in.run.Limits.Tries = in.maxRefactors, cmp.Or(in.maxAttempts, -1)
	in.run.Limits.ConsecutiveFailures = max(limits.ConsecutiveFailures, 1)
	if in.run.Targeting.Find != "" && !in.given("max-consecutive-failures") {
		in.run.Limits.ConsecutiveFailures = 0 // A file that fails is not tried again, so the run does end.
	}
	return in.runLoop(runTimeout)
}

func (in *invocation) runLoop(defaultTimeout time.Duration) error {
	in.run.Timeout = cmp.Or(in.run.Timeout, defaultTimeout)
	w, err := in.prepareRun()
	if err != nil {
		return err
	}
	if in.dryRun {
		return in.showDryRun(w)
	}
	return in.recorded(w, func(c loop.Config) (loop.Result, error) { return loop.Run(in.ctx, c) })
}

// prepareRun completes in.run from the flags and the project. It changes nothing.
func (in *invocation) prepareRun() (*workplace, error) {
	if err := cmp.Or(in.checkAgentFlags(), in.checkEfforts(), in.checkLimits()); err != nil {
		return nil, err
	}
	w, err := in.checkoutWorkplace()
	if err != nil {
		return nil, err
	}
	for _, step := range []func(*workplace) error{in.chooseMigrations, in.readPrompts, in.resolvePaths, in.chooseValidation, in.chooseAgent, in.chooseGate} {
		if err := step(w); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// checkoutWorkplace is workplace for commands that need git.
func (in *invocation) checkoutWorkplace() (*workplace, error) {
	w, err := in.workplace()
	if err != nil {
		return nil, err
	}
	in.run.Dir, in.run.Env = w.dir, in.Env
	return w, w.notGit
}

func (in *invocation) checkAgentFlags() error {
	a := in.agent
	switch {
	case a.Name == "":
		return badUsage("no agent is chosen; add `--with claude --model opus` (or codex and its model), or keep that choice with `%s init --with claude --model opus`", program)
	case a.Name == "command" && a.Command == "":
		return badUsage("--with command needs --agent-command 'CMD'")
	case a.Name == "command" && in.typed("agent-arg"):
		return badUsage("--agent-arg is for codex, claude and opencode; put the arguments in --agent-command")
	case a.Name != "command" && in.reviewWith != "command" && in.typed("agent-command"):
		return badUsage("--agent-command needs --with command")
	case a.Name != "command" && in.run.Model == "":
		return badUsage("--with %s needs --model, with a name that %[1]s knows", a.Name)
	}
	return nil
}

func (in *invocation) checkEfforts() error {
	if c := in.run; c.MaxEffort != "" && c.DefaultEffort.Above(c.MaxEffort) {
		return badUsage("--default-effort %s is above --max-allowed-effort %s; lower the one or raise the other", c.DefaultEffort, c.MaxEffort)
	}
	return nil
}

func (in *invocation) chooseMigrations(w *workplace) (err error) {
	if in.run.MigrationsDir, err = in.liveDir(w); err == nil && in.run.MigrationsDir == "" && in.run.OnlyMigrations {
		return noLiveDir(w)
	}
	return err
}

func (in *invocation) checkLimits() error {
	c := in.run
	switch {
	case in.agent.Name == "codex" && c.Limits.CostUSD > 0:
		return badUsage("codex reports no cost, so --max-cost cannot be kept; use --max-tokens")
	case in.agent.Name == "command" && (c.Limits.CostUSD > 0 || c.Limits.Tokens > 0):
		return badUsage("a command reports neither cost nor tokens; use --max-refactors or --max-duration")
	}
	return nil
}

func (in *invocation) readPrompts(w *workplace) error {
	var err error
	if in.refactoringPrompt != "" {
		if in.run.Instructions, err = disk.ReadText(in.refactoringPrompt, instructionsLimit); err != nil {
			return badUsage("--refactoring-prompt: %w", err)
		}
	}
	if in.fixPrompt != "" && !in.run.Once {
		if in.run.RetryInstructions, err = disk.ReadText(in.fixPrompt, instructionsLimit); err != nil {
			return badUsage("--fix-prompt: %w", err)
		}
	}
	taste, err := in.loadTaste(w)
	// A file that cannot be opened is passed over; one that is unusable is not.
	var unopened *fs.PathError
	if errors.As(err, &unopened) {
		in.warn("%v; using the next taste", err)
		err = nil
	}
	in.run.Taste = taste.Text
	return err
}

func (in *invocation) resolvePaths(w *workplace) error {
	t := &in.run.Targeting
	if in.given("seed") && t.Seed == 0 {
		t.Seed = 1 << 32 // To the loop, 0 means that it is to pick one.
	}
	if t.Find != "" {
		if _, err := proc.Shell(t.Find); err != nil {
			return badUsage("--find: %w", err)
		}
		if i := slices.IndexFunc(targetSources[1:], in.typed); i >= 0 {
			return badUsage("--find chooses the files itself; drop --%s, and narrow the finder or use --exclude", targetSources[1+i])
		}
		return nil
	}
	if list := cmp.Or(t.TargetsFile, t.SARIFFile); list != "" {
		if _, err := os.Stat(list); err != nil {
			return badUsage("cannot read the targets: %w", err)
		}
		return nil
	}
	if len(t.Globs)+len(t.Extensions) > 0 {
		return nil
	}
	cwd, err := disk.Resolve(".")
	if err != nil {
		return err
	}
	bases := []string{cwd, w.dir}
	if _, inside := disk.Within(w.dir, cwd); !inside || !in.typed("paths") {
		bases = bases[1:]
	} else if in.repoRoot != "" {
		slices.Reverse(bases)
	}
	if t.Paths, err = target.ResolvePaths(w.dir, bases, t.Paths); err != nil {
		return &exitError{2, err}
	}
	return nil
}

func (in *invocation) chooseValidation(w *workplace) error {
	if !in.given("validation-timeout") {
		in.run.ValidationTimeout = in.run.Timeout
	}
	if in.run.ValidationCommand == "" {
		found, err := validation.Detect(w.dir)
		if err != nil {
			return &exitError{2, err}
		}
		in.run.ValidationCommand, in.run.ValidationDetected = found.Command, true
		in.sources["validation-command"] = source{"detected from " + found.Evidence, []string{found.Command}}
		in.notices = append(in.notices, event.Infof(event.Notice, nil, "detected the validation command `%s` from %s; --validation-command overrides it", found.Command, found.Evidence))
	}
	if _, err := proc.Shell(in.run.ValidationCommand); err != nil {
		return badUsage("--validation-command: %w", err)
	}
	return nil
}

// billedKeys are the variables that make a CLI bill by use, not by subscription.
var billedKeys = map[string][]string{"claude": {"ANTHROPIC_API_KEY"}, "codex": {"CODEX_API_KEY", "OPENAI_API_KEY"}}

func (in *invocation) chooseAgent(*workplace) error {
	cli, err := in.newAgent(in.agent)
	if err != nil {
		return err
	}
	in.run.Agent, in.run.AgentName = cli, in.agent.Name
	if key := in.billedKey(); key != "" {
		in.notices = append(in.notices, event.Warnf(event.Notice, nil, "%s is set, so calls that use it are billed by use", key))
	}
	return nil
}

func (in *invocation) billedKey() string {
	for _, key := range billedKeys[in.agent.Name] {
		if in.getenv(key) != "" {
			return key
		}
	}
	return ""
}

func (in *invocation) newAgent(options agent.Options) (*agent.CLI, error) {
	options.Env, options.Unchecked = git.CleanEnv(in.Env), in.dryRun
	cli, err := agent.New(options)
	var missing *agent.Failure
	if err != nil && !errors.As(err, &missing) {
		return nil, &exitError{2, err}
	}
	return cli, err
}
