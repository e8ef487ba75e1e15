package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"continuous-refactoring/internal/testenv"
)

type result struct {
	Outcome   string
	Error     *string
	Artifacts string
	Commits   []struct {
		SHA, Subject, Target, Rationale string
		Files                           []string
		Insertions, Deletions           int
	}
	Rejected []struct{ Target, Kind, Summary, Patch string }
	Usage    struct {
		Calls   int
		CostUSD *float64 `json:"cost_usd"`
	}
}

func TestOutcomes(t *testing.T) {
	type want struct {
		agent, flags, outcome string
		plain, detailed       int
	}
	const deferring = `if [ $ROLE = phase.ready-check ]; then echo 'ready: VERDICT'; fi`
	each(t, map[string]want{
		"committed":      {"echo $N >>a.txt", "", "committed", 0, 0},
		"nothing":        {"true", "", "nothing", 0, 3},
		"rejected":       {"echo broken >>a.txt", "", "rejected", 0, 4},
		"failure limit":  {"echo broken >>a.txt", "--max-consecutive-failures 1", "rejected", 1, 4},
		"budget":         {"echo $N >>a.txt", "--max-tokens 1", "committed", 0, 0},
		"red baseline":   {"true", "--validation-command false", "baseline-failed", 1, 5},
		"key runs out":   {"[ $((N % 2)) = 1 ] || replay codex-auth; echo $N >>a.txt", "", "agent-unavailable", 1, 6},
		"over its limit": {"replay codex-overloaded", "--max-limit-wait 0", "agent-unavailable", 1, 6},
		"deferred":       {strings.Replace(deferring, "VERDICT", "no", 1), focus, "nothing", 0, 3},
		"needs a person": {strings.Replace(deferring, "VERDICT", "unverifiable", 1), focus, "needs-human", 0, 7},
		"error":          {"true", "--repo-root ../home", "error", 1, 1},
		"bad flag":       {"true", "--no-such-flag", "error", 2, 2},
	}, func(r *testenv.Repo, c want) {
		if c.flags == focus {
			stage(r, "migrations", "ready")
		}
		r.Agent(c.agent)
		var got result
		out := r.Many("--paths a.txt --max-refactors 2 --detailed-exit-codes " + c.flags + " --json").Exits(c.detailed)
		if out.Stdout.Lacks(`"commits": null`, `"rejected": null`).JSON(&got); got.Outcome != c.outcome || (got.Error != nil) != (c.plain != 0) {
			r.T.Errorf("got %s", out.Stdout.S)
		}
		r.Many("--paths a.txt --max-refactors 2 " + c.flags).Exits(c.plain)
	})
}

func TestJSONListsWhatHappenedEvenAfterASignal(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`case $N in 1) printf 'uno\ndos\n' >a.txt; echo why ;; 2) echo broken >>a.txt ;; *) reach in; sleep 600 ;; esac`)
	run := r.Start("run " + testenv.Stubbed + "--with claude --json --paths a.txt --max-refactors 3 --artifacts-dir out --show-agent-logs")
	r.Await("in")
	out := run.Signal(syscall.SIGTERM).Wait().Exits(143)
	var got result
	out.Stdout.JSON(&got)
	out.Stderr.Has("Committed: ")
	out.Stdout.S = fmt.Sprint(got.Outcome, got.Commits, got.Rejected[0].Kind, got.Usage.Calls, *got.Usage.CostUSD)
	out.Stdout.Is("interrupted[{" + r.Sh("git rev-parse HEAD") + " continuous refactor: specified paths specified paths why [a.txt] 2 1}]validation-failed3 0.5")
	r.File(got.Rejected[0].Patch).Has("+broken")
	r.Out("cd out/*; ls . failures").Has("run.log", "summary.json", "report.html", "report.md", "validation.md", "validation.patch")
	r.WantClean()
}

func TestSecretsAndWorkflowCommandsStayOutOfLogs(t *testing.T) {
	r := testenv.New(t)
	r.Env = append(r.Env, "DEPLOY_TOKEN=hunter2hunter2")
	r.Agent(`echo broken $DEPLOY_TOKEN >>a.txt; printf ' ::stop-commands::x\n##[error]y %s\n' $DEPLOY_TOKEN >&2; echo $DEPLOY_TOKEN`)
	r.Once("--show-agent-logs --show-command-logs --json --artifacts-dir ../out").Exits(1).Has("***").Lacks("hunter2", "::stop", "##[")
	r.Out("grep -rl hunter2 ../out ../home | grep -v '.patch$' || true").Is("")
}

func TestProgress(t *testing.T) {
	r := testenv.New(t)
	r.Once("--quiet").Exits(0).Has("run artifacts", "Committed: ", "1 commit").Lacks("working on", "baseline")
	watch := func(env string) testenv.Text {
		return r.OnTerminal("stty cols 60 rows 10; " + env + " continuous-refactoring run " + testenv.Stubbed + "--paths a.txt --max-refactors 2").Wait()
	}
	watch("").Has("\x1b[32mCommitted", "0:00 · specified paths · ", "1 of 2 done · 1 landed · 0 rejected · 1100 tokens").Find(`2 commits, .*\n\z`)
	watch("NO_COLOR=1").Has("1 of 2 done").Lacks("\x1b[32m")
	watch("TERM=dumb").Has("action 1 of 2: working on specified paths").Lacks("\x1b")
}
