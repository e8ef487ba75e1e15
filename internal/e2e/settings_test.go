package e2e

import (
	"os/exec"
	"testing"

	"continuous-refactoring/internal/testenv"
)

const settingsFile = ".continuous-refactoring/config.json"

func TestAFreshCloneNeedsNoInit(t *testing.T) {
	r := testenv.New(t)
	r.Run("init").Exits(0)
	r.File(settingsFile).Is("")
	out := r.Run("init --with codex --model team --validation-command 'sh check.sh' --in-repo-taste --live-migrations-dir migrations").Exits(0)
	r.Write(".continuous-refactoring/taste.md", "taste-scoping-version: 1\n- the team's way\n")
	r.Sh(out.Find(`(?s)refactoring:\n(.*)\n  continuous-refactoring run-once`))
	r.Commit("mkdir sub; touch sub/x; cp -R $TESTDATA/compat/migrations/done-* migrations")
	r.Sh("git clone -q . ../ci; git -C ../ci worktree add -qb side ../linked; rm -r ~/.local")
	r.Agent(planner(`classify) echo 'decision: cohesive-cleanup' ;;`))
	for _, dir := range []string{"../ci", "../ci/sub", "../linked"} {
		r.In(dir).Run("migration list").Exits(0).Has("done-2026")
		r.In(dir).Run("run-once").Exits(0).Has("Committed")
		r.Call(r.Calls(), "prompt").Has("the team's way")
	}
	r.Out("grep -c created_at " + r.State("manifest.json")).Is("1")

	r.Run("init --live-migrations-dir plans").Exits(0)
	r.File(settingsFile).Has(`"live-migrations-dir": "plans"`, `"model": "team"`)
	r.Run("migration list").Has("done-2026")
}

func TestARegisteredSubdirectoryIsAProjectOfItsOwn(t *testing.T) {
	r := testenv.New(t)
	r.Commit("mkdir app; echo 1 >app/main.py; echo 1 >other.py")
	r.Run("init --path app").Exits(0)
	r.Agent("echo 2 >>$(target)")
	r.In("app").Many("--extensions py --max-refactors 2 --validation-command 'test -e main.py'").Exits(0)
	r.Out("git log -2 --format= --name-only").Is("app/main.py\napp/main.py")
}

func TestFlagsBeatTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	r := testenv.New(t)
	r.Write(settingsFile, "\ufeff{\r\n"+`"with": "codex", "Model": "file", "validation-command": "true", "globs": ["b*"], "max-refactors": 1,`+
		"\r\n"+`"agent-arg": ["-c", "x=1"], "timeout": 90, "sleep": "0s", "show-agent-logs": false}`)
	r.Commit("")
	r.Run("run").Exits(0)
	r.Env = append(r.Env, "CONTINUOUS_REFACTORING_MODEL=env")
	r.Run("run --paths a.txt").Exits(0)
	r.Run("run-once --model flag").Exits(0)
	r.Call(1, "args").Has("\nfile\n", "x=1")
	r.Call(1, "prompt").Has("- b.txt")
	r.Call(2, "args").Has("\nenv\n")
	r.Call(2, "prompt").Has("- a.txt").Lacks("- b.txt")
	r.Call(3, "args").Has("\nflag\n")
	r.Run("doctor --sleep 1").Exits(0).Has("env (CONTINUOUS_REFACTORING_MODEL)", "codex ("+settingsFile+")", "1 (flag)", "low (default)")
}

func TestBadSettingsAreExplained(t *testing.T) {
	each(t, map[string][2]string{
		"unknown key": {`{"validation_command": "x"}`, "did you mean validation-command?"},
		"wrong type":  {`{"max-refactors": "3"}`, `"max-refactors" must be a number, not a string`},
		"bad value":   {`{"with": "claud"}`, "did you mean claude?"},
		"bad JSON":    {"{\n  \"with\": \"codex\",\n}", "line 3, column 1"},
		"flag only":   {`{"force": true}`, "only be given on the command line"},
		"newer":       {`{"schema_version": 2, "future": 1}`, "install a newer"},
		"too large":   {string(make([]byte, 1<<20+1)), "limit of 1 MiB"},
	}, func(r *testenv.Repo, c [2]string) {
		r.Write(settingsFile, c[0])
		r.Once("").Exits(2).Stderr.Has(settingsFile, c[1])
		r.Run("doctor").Exits(1).Stdout.Has(c[1])
		r.Run("help").Exits(0)
	})
}

func TestDoctor(t *testing.T) {
	type want struct {
		setup, flags string
		code         int
		says         string
	}
	each(t, map[string]want{
		"healthy":        {"", "--validate", 0, "`sh check.sh` passed in"},
		"dirty":          {"touch stray", "", 1, "fix: Commit or stash"},
		"no identity":    {"rm ~/.gitconfig; git config user.useConfigOnly true", "", 1, "fix: set one with"},
		"red":            {"echo broken >a.txt; git commit -qam red", "--validate", 1, "FAIL: a file is broken"},
		"no test runner": {"", "--validation-command 'CI=1 no-such-runner -q'", 1, "needs no-such-runner"},
		"logged out":     {"touch ../fails-auth", "--with claude", 1, "claude auth login"},
		"own provider":   {"touch ../fails-login", "", 0, "codex login"},
		"no provider":    {"touch ../fails-login", "--with opencode", 0, "opencode auth login"},
		"no sandbox":     {"touch ../fails-sandbox", "", 0, "user namespaces"},
		"no repository":  {"rm -r .git", "", 1, "git init"},
		"budget":         {"", "--max-cost 1", 1, "--max-tokens"},
	}, func(r *testenv.Repo, c want) {
		const everything = "find . ../home ../tmp -type f | sort | xargs cksum"
		before := r.Sh(c.setup + "\n" + everything)
		r.Run("doctor " + testenv.Stubbed + c.flags).Exits(c.code).Stdout.Has(c.says)
		var checkup struct{ OK bool }
		if r.Run("doctor --json " + testenv.Stubbed + c.flags).Stdout.JSON(&checkup); checkup.OK != (c.code == 0) {
			r.T.Errorf("ok is %t", checkup.OK)
		}
		r.Out(everything).Is(before)
		r.WantCalls(0)
	})
}

func TestReadOnlyCallsSurviveABrokenSandbox(t *testing.T) {
	r := testenv.New(t)
	r.Release("fails-sandbox")
	r.Agent(`if grep -q read-only $CALL/args; then replay codex-sandbox-broken 0; fi; echo 'decision: cohesive-cleanup'`)
	r.Many("--live-migrations-dir plans --paths a.txt --max-refactors 2").Exits(0)
	r.Roles().Is("classify classify refactor classify refactor")
}

func TestCompletion(t *testing.T) {
	each(t, map[string][2]string{
		"bash": {"bash", `bash -c 'source <(continuous-refactoring completion bash); COMP_WORDS=(cr $1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
			_continuous_refactoring; printf "%s\n" "${COMPREPLY[@]}"' -`},
		"zsh": {"zsh", `zsh -fc 'compdef() { :; }; compadd() { print -l -- $found; }; source <(continuous-refactoring completion zsh)
			words=(cr ${=1}); CURRENT=$#words; _continuous_refactoring' -`},
		"fish": {"fish", `fish -N -c 'continuous-refactoring completion fish | source; complete -C "continuous-refactoring $argv"'`},
	}, func(r *testenv.Repo, c [2]string) {
		if _, err := exec.LookPath(c[0]); err != nil {
			r.T.Skip(c[0], "is not installed")
		}
		slug := stage(r, "migrations", "ready")
		for typed, want := range map[string]string{
			"doc": "doctor", "migration wa": "wake", "run --max-ref": "--max-refactors", "run --with cl": "claude", "migration show re": slug, "help safe": "safety",
		} {
			r.Out(c[1] + " '" + typed + "'").Is(want)
		}
	})
}
