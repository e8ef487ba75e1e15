package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"

	"continuous-refactoring/internal/testenv"
)

func TestOneRunPerCheckout(t *testing.T) {
	r := testenv.New(t)
	r.Agent("reach in; await out")
	first := r.Start("run-once " + testenv.Stubbed)
	r.Await("in")
	r.Once("").Exits(1).Has(fmt.Sprintf("pid %d", first.PID()))
	r.Release("out")
	first.Wait().Exits(0)
	r.WantCalls(1)
}

func TestConcurrentRegistrationsAreAllKept(t *testing.T) {
	r := testenv.New(t)
	r.Sh("for n in 1 2 3 4 5 6 7 8; do mkdir ../p$n; continuous-refactoring init --path ../p$n & done; wait")
	r.Out("grep -c created_at " + r.State("manifest.json")).Is("8")
}

func TestTheNextRunStopsSurvivorsAndRecovers(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`echo broken >>a.txt; git commit -qam unvalidated; echo half >new.txt; ` + lingeringChildren)
	crashed := r.Start("run-once " + testenv.Stubbed)
	r.Await("in")
	crashed.Signal(syscall.SIGKILL).Wait()
	r.Sh("echo user >u.txt; git add u.txt; git commit -qm user u.txt")
	r.Agent("echo two >>a.txt")
	r.Once("").Exits(0).Has("outlived", "recovered", "saved what the dead run left as")
	r.WantDead()
	r.Subjects().Is("continuous refactor: run-once\nuser\nstart")
	r.Patches().Has("+broken", "+half")
	r.WantClean()
}

func TestADeadRunsEditsDoNotSteerTheNextRun(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`git checkout -q --orphan void; mkdir .continuous-refactoring; echo '{"unprotect": "**"}' >` + settingsFile + `; kill -9 $PPID`)
	r.Once("")
	r.Agent("echo true >check.sh")
	r.Once("").Exits(1).Has("recovered", "check.sh:1: protected")
	r.WantClean()
}

func TestEditsMadeAfterACrashStay(t *testing.T) {
	each(t, map[string]string{
		"kill":      "sleep 0.05",
		"power cut": "cd .git/continuous-refactoring; rm ended; touch -t 202001010000 run.json ../../a.txt ../index.lock; cd ../..",
	}, func(r *testenv.Repo, meanwhile string) {
		r.Agent(`echo broken >>a.txt; reach in; await out`)
		crashed := r.Start("run-once " + testenv.Stubbed)
		r.Await("in")
		crashed.Signal(syscall.SIGKILL).Wait()
		r.Release("out")
		r.Await("repo/.git/continuous-refactoring/ended")
		r.Sh(meanwhile + "; echo later >>b.txt; echo later >new.txt")
		r.Once("").Exits(1).Has("recovered", "uncommitted changes")
		r.Out("git status --porcelain; cat a.txt b.txt").Is("M b.txt\n?? new.txt\none\none\nlater")
		r.Patches().Has("+broken").Lacks("later")
	})
}

// dieAtStep is sourced before every child of the driver. The nth kills it,
// before or after doing its own work.
const dieAtStep = `
if [ -s $STUB/fuse ] && [ "$PPID" = "$(cat $STUB/driver)" ]; then
	echo >>$STUB/steps
	read -r fuse when <$STUB/fuse
	if [ "$(wc -l <$STUB/steps)" -ge "$fuse" ]; then
		: >$STUB/fuse
		[ $when = before ] || "$@"
		kill -9 $PPID
		exit 1
	fi
fi
`

// crashAt runs flags with a fuse, and reports whether the driver died of it.
func crashAt(r *testenv.Repo, step int, when, flags string) bool {
	r.Write("../die.sh", dieAtStep)
	r.Write("../fuse", fmt.Sprintln(step, when))
	r.Sh(`mkdir -p ../shim; : >../steps
		for tool in git codex; do real=$(command -v $tool)
			printf '#!/bin/sh\nset -- %s "$@"\n. $STUB/die.sh\nexec "$@"\n' $real >../shim/$tool
		done; chmod +x ../shim/*`)
	return r.Sh(`PATH=$STUB/shim:$PATH sh -c 'echo $$ >$STUB/driver; exec continuous-refactoring "$@"' - `+flags+` >$STUB/crashed.log 2>&1 || echo $?`) != "" &&
		r.Read("../fuse") == ""
}

// Every step of the pipeline starts a child, so dying at each child covers them
// all: for a change that lands, one that is red, and one that a hook spoils. The
// ordinary suite takes every third step, and `make test-kills` each.
func TestACrashAtAnyStepLosesNothing(t *testing.T) {
	t.Parallel()
	const stride = 3
	lanes := 1
	if *kills > 0 {
		lanes = stride
	}
	random := rand.New(rand.NewPCG(7, 7))
	// The three share their first steps, so only one begins at the first.
	for _, c := range []struct {
		kind      string
		firstStep int
	}{{"fine", 1}, {"broken", 22}, {"spoiled", 30}} {
		for lane := range lanes {
			kind, seed := c.kind, random.Uint64()
			t.Run(fmt.Sprint(kind, lane), func(t *testing.T) {
				r := testenv.New(t).WithoutRaceDetector()
				r.Commit("echo .env >.gitignore; echo secret >.env")
				r.Hook("pre-commit", `[ -n "$AGENT" ] || ! grep -qs spoiled a.txt || { echo broken >>b.txt; git add b.txt; }`)
				random := rand.New(rand.NewPCG(seed, 0))
				for step := c.firstStep + lane; ; step += stride {
					work := fmt.Sprintf("%s work %d.", kind, step)
					r.Agent(fmt.Sprintf(`echo '%s' | tee $STUB/made >>a.txt; echo new >%d.txt; AGENT=1 git commit -qam unvalidated
						sleep 600 >/dev/null 2>&1 3>&- 8>&- & echo $! >>$STUB/pids`, work, step))
					if !crashAt(r, step, []string{"before", "after"}[random.IntN(2)], "run-once --paths a.txt "+testenv.Stubbed) {
						break
					}
					t.Log("killed at step", step)
					r.Agent("true")
					r.Once("").Exits(0)
					r.WantClean()
					history := r.Out("git log -p --branches; cat .env").Lacks("unvalidated", "+broken", "+spoiled").Has("secret")
					if strings.Contains(r.Read("../made"), work) && !strings.Contains(history.S, work) {
						r.Patches().Has(work)
					}
				}
				r.WantDead()
				if kind == "fine" {
					r.Out("git log -1 --format=%s").Has("run-once")
				} else {
					r.Patches().Has("+broken")
				}
			})
		}
	}
}
