package e2e

import (
	"syscall"
	"testing"

	"continuous-refactoring/internal/testenv"
)

// lingeringChildren leaves what the real CLIs leave: a command in a session of
// its own, and an orphan. Both would outlive any test.
const lingeringChildren = `perl -MPOSIX -e 'setsid; exec "sleep", 600' & echo $! >>$STUB/pids
(sleep 600 & echo $! >>$STUB/pids); echo $$ >>$STUB/pids; touch $STUB/in; wait`

func TestSignalsSaveRestoreAndEndEverything(t *testing.T) {
	type want struct {
		signal       syscall.Signal
		agent, flags string
	}
	each(t, map[string]want{
		"INT in the agent":   {syscall.SIGINT, "git commit -qam unvalidated; " + lingeringChildren, ""},
		"TERM in validation": {syscall.SIGTERM, "true", "--validation-command '! grep -q two a.txt || sh ../linger.sh'"},
		"HUP, TERM ignored":  {syscall.SIGHUP, "trap '' TERM; " + lingeringChildren, ""},
	}, func(r *testenv.Repo, c want) {
		r.Write("../linger.sh", lingeringChildren)
		r.Agent("echo two >>a.txt; " + c.agent)
		run := r.Start("run-once " + testenv.Stubbed + c.flags)
		r.Await("in")
		out := run.Signal(c.signal).Signal(c.signal).Wait().Exits(128 + int(c.signal))
		out.Stderr.Has("Artifact logs: " + out.Artifacts())
		r.File(out.Artifacts() + "/summary.json").Has(`"final_status": "interrupted"`)
		r.File(out.Find(`saved the change that did not land as (\S+)`)).Has("+two")
		r.Subjects().Is("start")
		r.WantClean()
		r.WantDead()
	})
}

func TestASignalEndsAWait(t *testing.T) {
	each(t, map[string][2]string{"limit": {usageLimitFor("3600"), "resumes at"}, "sleep": {"true", "sleeping 1h"}}, func(r *testenv.Repo, c [2]string) {
		r.Agent(c[0])
		run := r.Start("run " + testenv.Stubbed + "--with claude --paths a.txt --max-refactors 2 --sleep 1h")
		run.AwaitOutput(c[1]).Signal(syscall.SIGINT).Wait().Exits(130)
		r.WantCalls(1)
	})
}

func TestTimeLimitsCleanUp(t *testing.T) {
	each(t, map[string][2]string{
		"timeout": {"--timeout 3 --validation-timeout 0", `"timeout"`},
		"idle":    {"--idle-timeout 3", `"stuck"`},
	}, func(r *testenv.Repo, c [2]string) {
		r.Agent("echo two >>a.txt; " + lingeringChildren)
		out := r.Once(c[0]).Exits(1)
		r.File(out.Artifacts() + "/summary.json").Has(`"failure_kind": ` + c[1])
		r.Patches().Has("+two")
		r.WantClean()
		r.WantDead()
	})
}

func TestWaitingOnACommandOrTestsIsNotIdle(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`echo '{"type":"item.started","item":{"id":"c","type":"command_execution"}}' >&8; sleep 3; echo two >>a.txt`)
	r.Once("--idle-timeout 2 --validation-command '! grep -q two a.txt || sleep 3'").Exits(0).Has("Committed")
}

func TestAResultCountsThoughTheAgentStays(t *testing.T) {
	each(t, map[string]string{
		"hangs after its result": `echo '{"type":"turn.completed"}' >&8; ` + lingeringChildren,
		"child holds its pipes":  `sleep 600 >&8 & echo $! >>$STUB/pids`,
	}, func(r *testenv.Repo, script string) {
		r.Agent("echo two >>a.txt; " + script)
		r.Once("").Exits(0).Has("Committed")
		r.WantDead()
	})
}

func TestFloodsOfOutput(t *testing.T) {
	const lines, line = "200000000", "20000000"
	each(t, map[string]string{
		"many lines":    `yes "$(printf '%01000d' 0)" | head -c ` + lines + ` >&8; echo >&8; status blocked "heard it"`,
		"invalid UTF-8": `printf '\377\376\n' >&8; printf '\303\n' >&2; status blocked "heard it"`,
		"one long line": `{ printf '{"type":"item.completed","item":{"type":"agent_message","text":"'; head -c ` + line + ` /dev/zero | tr '\0' x
			status blocked "heard it" | sed 's/$/\\n/' | tr -d '\n'; printf '"}}\n{"type":"turn.completed"}'; } | raw`,
	}, func(r *testenv.Repo, script string) {
		r.WithoutRaceDetector().Agent(script)
		out, peakMiB := r.Start("run-once " + testenv.Stubbed).WaitMeasured()
		out.Exits(1).Has("heard it")
		if size := len(r.Read(out.Artifacts() + "/attempt-001/refactor/agent.stdout.log")); size > 10<<20 {
			r.T.Errorf("the log has %d bytes", size)
		}
		if peakMiB > 100 {
			r.T.Errorf("the run held %.0f MiB", peakMiB)
		}
	})
}

func TestAClosedStdoutDoesNotStopTheRun(t *testing.T) {
	r := testenv.New(t)
	r.Out("{ continuous-refactoring run " + testenv.Stubbed + "--paths a.txt --max-refactors 2; echo $? >&2; } | true").Is("0")
	r.Out("git rev-list --count HEAD").Is("3")
}

func TestOldLogsArePrunedButNeverPatches(t *testing.T) {
	r := testenv.New(t)
	r.Agent("echo broken >>a.txt")
	old := r.Once("").Artifacts()
	r.Sh("touch -t 202001010000 " + old + "/run.log " + r.State("projects/*/failures/*"))
	r.Agent("true")
	recent := r.Once("").Artifacts()
	r.Once("")
	r.Out("ls -d ../tmp/continuous-refactoring/*").Has(recent[len(recent)-22:]).Lacks(old[len(old)-22:])
	r.Patches().Has("+broken")
}
