package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/isolate"
	"continuous-refactoring/internal/report"
	"continuous-refactoring/internal/standing"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/internal/validation"
	"continuous-refactoring/migration"
)

// doctor takes the steps that prepare a run, and reports each instead of
// stopping at the first that fails.
func doctor(in *invocation) error {
	c := &report.Checkup{OK: true, Settings: []report.Setting{}}
	in.warnedStale = true
	in.run.Timeout = cmp.Or(in.run.Timeout, runTimeout)
	if w, err := in.workplace(); !c.Fail("project", err) {
		c.Fail("settings", cmp.Or(in.badSettings, in.checkEfforts(), in.checkLimits(), in.resolvePaths(w), in.chooseGate(w)))
		if !c.Fail("git", w.notGit) {
			in.checkGit(c, w.checkout)
		}
		in.checkAgent(c, w)
		in.checkValidation(c, w)
		in.checkSandbox(c)
		in.checkState(c, w)
		in.checkMigrations(c, w)
	}
	for _, name := range slices.Sorted(maps.Keys(in.sources)) {
		if from := in.sources[name]; name != "json" && name != "validate" {
			c.Settings = append(c.Settings, report.Setting{Name: name, Value: strings.Join(from.values, " "), Source: from.origin})
		}
	}
	if err := in.print(c); err != nil || c.OK {
		return err
	}
	return &exitError{code: 1}
}

func (in *invocation) checkGit(c *report.Checkup, checkout *git.Checkout) {
	version, err := checkout.CheckVersion()
	if !c.Fail("git", cmp.Or(err, checkout.CheckCommittable())) {
		c.Pass("git", "version %s, with an identity to commit with", version)
	}
	crashed, err := attempt.Inspect(checkout)
	dirty, statusErr := checkout.Index.Uncommitted()
	switch {
	case c.Fail("tree", cmp.Or(err, statusErr)):
	case crashed:
		c.Warn("tree", "a run died in this checkout", "the next run recovers it; see `help safety`")
	case c.Fail("tree", checkout.CheckSettled()):
	case len(dirty) == 0:
		c.Pass("tree", "clean")
	case in.run.Isolate || in.run.Sandbox || in.run.Jobs > 1:
		c.Pass("tree", "%s, which isolated workers leave alone", text.Count(len(dirty), "uncommitted change"))
	default:
		c.Fail("tree", &git.DirtyError{Paths: dirty})
	}
}

func (in *invocation) checkAgent(c *report.Checkup, w *workplace) {
	name := in.agent.Name
	if c.Fail("agent", in.checkAgentFlags()) || c.Fail("agent", in.chooseAgent(w)) {
		return
	}
	health, err := in.run.Agent.(*agent.CLI).Diagnose(in.ctx)
	if err != nil {
		c.Fail("agent", fmt.Errorf("`%s --version` failed (%w); install %[1]s again", name, err))
		return
	}
	c.Pass("agent", "%s", strings.TrimSpace(name+" "+cmp.Or(health.Version, in.agent.Command)))
	switch key := in.billedKey(); {
	case name == "command":
	case key != "":
		c.Warn("login", key+" is set, so calls that use it are billed by use", "unset it to use a subscription, or set a budget")
	case health.LoggedIn:
		c.Pass("login", "logged in")
	case name == "opencode":
		c.Warn("login", "opencode has no provider but its own free one", "run `opencode auth login`, or see `help air-gapped`")
	case name == "codex":
		c.Warn("login", "codex is not logged in, which works only with a provider of your own", "run `codex login`")
	default:
		c.Fail("login", errors.New("claude is not logged in; run `claude auth login`, or set ANTHROPIC_API_KEY"))
	}
	if !health.ReadOnlyWorks && !in.run.Sandbox {
		c.Warn("sandbox", "codex's sandbox cannot start, so read-only calls are made again without it", "allow unprivileged user namespaces")
	} else if name == "codex" && !in.run.Sandbox {
		c.Pass("sandbox", "codex's read-only sandbox works")
	}
}

func (in *invocation) checkValidation(c *report.Checkup, w *workplace) {
	if c.Fail("validation", in.chooseValidation(w)) {
		return
	}
	command := in.run.ValidationCommand
	if !in.validate {
		if !c.Fail("validation", validation.CheckInstalled(command, w.dir)) {
			c.Pass("validation", "`%s`, not run (--validate runs it)", command)
		}
		return
	}
	run, _ := validation.Shell(command, git.CleanEnv(in.Env)) // chooseValidation has checked it.
	ctx, cancel := context.WithTimeout(in.ctx, cmp.Or(in.run.ValidationTimeout, 1<<62))
	defer cancel()
	stdout, stderr, start := text.Tail{Limit: 4 << 10}, text.Tail{Limit: 4 << 10}, time.Now()
	err := run(ctx, w.dir, &stdout, &stderr)
	took := time.Since(start).Round(10 * time.Millisecond)
	if err == nil {
		c.Pass("validation", "`%s` passed in %s", command, took)
		return
	}
	output := text.Indent(text.LastLines(stdout.String()+stderr.String(), 20), "| ")
	c.Fail("validation", fmt.Errorf("`%s` failed after %s (%w):\n%s\nmend the tests, or name another command with --validation-command", command, took, err, output))
}

// checkSandbox says whether --sandbox would work, which is a problem only if it is on.
func (in *invocation) checkSandbox(c *report.Checkup) {
	const name = "--sandbox"
	err := isolate.TrySandbox(in.Env, in.run.SandboxWrite)
	signals := ""
	if !confine.StopsSignals() {
		signals = "; this kernel cannot stop signals to other processes"
	}
	switch {
	case in.run.Sandbox && c.Fail(name, err):
	case in.run.Sandbox:
		c.Pass(name, "on, and a write outside it is denied%s", signals)
	case err != nil:
		c.Pass(name, "off; %v", err)
	default:
		c.Pass(name, "off, and it would work%s", signals)
	}
}

func (in *invocation) checkState(c *report.Checkup, w *workplace) {
	taste, _ := in.loadTaste(w)
	switch {
	case c.Fail("taste", in.readPrompts(w)):
	case !taste.Customised():
		c.Pass("taste", "the default; `taste --interview` writes your own")
	case !taste.Current():
		c.Warn("taste", taste.Path+" is out of date", "run `"+upgradeCommand(taste.Path, w.home)+"`")
	default:
		c.Pass("taste", "%s", taste.Path)
	}
	if !disk.MayWrite(string(w.home)) {
		c.Fail("state", fmt.Errorf("cannot write to %s; mend its permissions, or set XDG_DATA_HOME", w.home))
	} else if w.project == nil {
		c.Pass("state", "%s; the first run registers this project", w.home)
	} else {
		c.Pass("state", "%s", w.project.Dir())
	}
}

func (in *invocation) checkMigrations(c *report.Checkup, w *workplace) {
	if c.Fail("migrations", in.chooseMigrations(w)) {
		return
	}
	if in.run.MigrationsDir == "" {
		c.Pass("migrations", "off; `init --live-migrations-dir DIR` switches them on")
		return
	}
	live := migration.Live{Root: w.dir, Dir: in.run.MigrationsDir}
	all, err := live.List()
	if !c.Fail("migrations", err) {
		c.Pass("migrations", "%d in %s", len(all), live.Dir)
	}
	for _, m := range all {
		if st := standing.Of(m, in.run.MaxEffort, time.Now()); st.NeedsPerson() {
			c.Warn("migrations", m.Slug+": "+st.Reason, "run `"+program+" "+st.Command+"`")
		}
	}
	if len(live.Leftovers()) > 0 {
		c.Warn("migrations", "a publish was cut short", "the next run recovers it")
	}
}
