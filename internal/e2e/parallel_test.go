package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"continuous-refactoring/internal/testenv"
)

// together makes the first two calls wait for each other.
const together = `reach in$N; [ $N -gt 2 ] || { await in1; await in2; }; `

func wantNoWorktrees(r *testenv.Repo) {
	r.T.Helper()
	r.Out("git worktree list --porcelain | grep -c ^worktree; git branch; ls " + r.State("projects/*") + " | grep worktrees || true").Is("1\n* main")
}

func TestWorkersRunSideBySide(t *testing.T) {
	r := testenv.New(t)
	r.Agent(together + "echo two >>$(target); pwd >>$STUB/dirs")
	r.Many("--jobs 2 --globs '*.txt' --max-refactors 3").Exits(0).Has("[worker 1] ", "[worker 2] ", "3 commits")
	r.Out("git rev-list --count --no-merges HEAD; sort -u ../dirs | grep -vc ^$PWD").Is("4\n2")
	r.WantClean()
	wantNoWorktrees(r)
}

func TestGreenAloneAndRedTogether(t *testing.T) {
	r := testenv.New(t)
	r.Agent(together + "echo two >>$(target)")
	r.Many(`--jobs 2 --globs '*.txt' --max-refactors 2 --validation-command '! { grep -q two a.txt && grep -q two b.txt; }'`).Exits(0).Has("1 commit, 1 rejected")
	r.Patches().Has("+two")
}

func TestAConflictIsTriedAgainForFree(t *testing.T) {
	r := testenv.New(t)
	r.Agent(together + "echo $N >>shared.txt")
	r.Many("--jobs 2 --globs '*.txt' --max-refactors 2").Exits(0).Has("conflicts with commit", "2 commits, 1 rejected")
	r.File("shared.txt").Find(`^[12]\n3\n$`)
}

func TestIsolateLetsAPersonKeepWorking(t *testing.T) {
	r := testenv.New(t)
	r.Sh("echo draft >>b.txt; echo staged >s.txt; git add s.txt; touch untracked")
	r.Hook("commit-msg", "{ echo; echo Hooked: yes; } >>$1")
	r.Agent(`if [ $N = 1 ]; then git branch; git config user.name; reach in; await out; echo two >>a.txt; else echo agent >>b.txt; fi`)
	run := r.Start("run " + testenv.Stubbed + "--isolate --paths a.txt --max-refactors 2")
	r.Await("in")
	r.Sh("echo user >u.txt; git add u.txt; git commit -qm user u.txt; git config user.note mine")
	r.Release("out")
	run.Wait().Exits(0).Has("would overwrite your work")
	r.Subjects().Is("continuous refactor: specified paths\nuser\nstart")
	r.Out("git status --porcelain; cat a.txt b.txt; git config user.note").Is("M b.txt\nA  s.txt\n?? untracked\none\ntwo\none\ndraft\nmine")
	r.Out("git log -1 --format=%b").Has("Hooked: yes")
	r.Patches().Has("+agent")
	wantNoWorktrees(r)
}

func TestOneLimitPausesAllWorkersAndBudgetsHoldAcrossThem(t *testing.T) {
	r := testenv.New(t)
	r.Commit("touch c.txt d.txt e.txt f.txt")
	r.Agent(together + `case $N in 1) ` + usageLimitFor("3600") + ` ;; 2) await out ;; esac; echo two >>$(target)`)
	run := r.Start("run " + testenv.Stubbed + "--with claude --jobs 2 --globs '*.txt' --max-refactors 4").AwaitOutput("resumes at")
	r.Release("out")
	run.AwaitOutput("action 3").Signal(syscall.SIGTERM).Wait().Exits(143).Has("1 commit")
	r.WantCalls(2)
	r.Many("--jobs 3 --globs '*.txt' --max-refactors 4").Exits(0)
	r.WantCalls(6)
	wantNoWorktrees(r)
}

func TestSignalsAndCrashesCoverEveryWorker(t *testing.T) {
	each(t, map[string]syscall.Signal{"interrupt": syscall.SIGINT, "kill": syscall.SIGKILL}, func(r *testenv.Repo, signal syscall.Signal) {
		r.Agent("echo work $N >>$(target); sleep 600 & echo $! >>$STUB/pids; reach in$N; wait")
		run := r.Start("run " + testenv.Stubbed + "--jobs 2 --globs '*.txt' --max-refactors 2")
		r.Await("in1")
		r.Await("in2")
		run.Signal(signal).Wait()
		r.Agent("true")
		r.Once("").Exits(0)
		r.Patches().Has("+work 1", "+work 2")
		r.WantDead()
		wantNoWorktrees(r)
	})
}

func TestMigrationsStayInOrderAmongWorkers(t *testing.T) {
	r := testenv.New(t)
	stage(r, "migrations", "at-final-review", "half-done")
	r.Agent(planner(`phase.execute) echo work >$N.txt ;;`))
	r.Many(focus + "--jobs 3").Exits(0).Has("4 commits, 0 rejected")
	r.Out("continuous-refactoring migration list --no-headers | cut -f2").Is("done\ndone")
}

func TestEightWorkersUnderStress(t *testing.T) {
	r := testenv.New(t)
	r.Commit(`for n in $(seq 16); do echo one >f$n.txt; done; echo '! grep -r broken --include="*.txt" .' >check.sh`)
	r.Agent(`[ $((N % 4)) != 0 ] || echo $N >>shared.txt; [ $((N % 13)) != 0 ] || { echo "work $N." | tee -a $STUB/made >>$(target); sleep 600; }` + "\n" + misbehave)
	r.Many("--jobs 8 --seed 1 --globs 'f*.txt' --revisit --max-refactors 32 --max-consecutive-failures 99 --timeout 6 --validation-timeout 0").Exits(0)
	kept := r.Out("git log -p main")
	kept.Lacks("+broken", "\n    own\n", "Merge:").Has("+work")
	kept.S += r.Patches().S
	kept.Has(strings.Split(strings.TrimSpace(r.Read("../made")), "\n")...)
	r.WantClean()
	r.WantDead()
	wantNoWorktrees(r)
}

func TestShardsExportAndAnotherCloneLands(t *testing.T) {
	r := testenv.New(t).WithoutRaceDetector()
	r.Commit(`for n in 1 2 3 4 5 6 7; do printf 'one\r\n' >f$n.txt; done`)
	r.Agent(`printf 'two\r\n' >>$(target); status commit "--- a reason"`)
	for shard := 1; shard <= 3; shard++ {
		r.Sh(fmt.Sprintf("git clone -q . ../shard%d", shard))
		r.Write("../t.jsonl", r.Sh(`for f in f*.txt; do echo "{\"description\":\"tidy é $f\",\"files\":[\"$f\"]}"; done`))
		r.In(fmt.Sprint("../shard", shard)).Many(fmt.Sprintf("--targets ../t.jsonl --shard %d/3 --export out", shard)).Exits(0)
	}
	r.WantCalls(7)
	r.Commit("mkdir ../all; cp ../shard*/out/* ../all; echo clash >f1.txt; echo junk >../all/junk.patch")
	r.Sh("git clone -q . ../cheat; cd ../cheat; echo true >check.sh; git commit -qam cheat; git format-patch -q -1 -o ../all")
	const land = "land ../all --validation-command 'sh check.sh'"
	r.Run(land).Exits(1).Has("6 commits", "3 of 9 did not land", "conflicts with the branch in f1.txt", "not a patch", "check.sh:1: protected")
	r.Out("git log -1 --format=%B -- f2.txt").Is(r.Sh("for s in ../shard*; do git -C $s log --format=%B --grep=f2.txt; done"))
	r.File("f2.txt").Has("one\r\ntwo\r\n")
	r.Commit("echo later >f3.txt")
	r.Run(land).Exits(1).Has("0 commits", "already applied", "3 of 9")
	r.WantClean()
}

func TestOnlyTheFirstShardWorksOnMigrations(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "at-final-review")
	r.Many(focus + "--shard 2/2").Exits(0)
	r.WantCalls(0)
	r.Many(focus + "--shard 1/2 --export ../out").Exits(0)
	r.Sh("git reset -q --hard HEAD~3")
	r.Run("land ../out --validation-command true").Exits(0)
	r.Run("migration show " + slug).Has("Status:  done")
}

func TestNoWorkerBuildsOnAnotherAgentsOwnCommit(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`case $(target) in
		a.txt) await started; echo broken >>a.txt; git commit -qam own; git update-ref refs/heads/main HEAD; reach moved; await queued; sleep 0.5; exit 1 ;;
		*) reach started; await moved; echo two >>b.txt; reach queued ;;
		esac`)
	r.Many("--jobs 2 --globs '*.txt' --max-refactors 2").Exits(0).Has("Committed: " + r.Sh("git rev-parse HEAD"))
	r.Subjects().Is("continuous refactor: b.txt\nstart")
}

func TestLandTakesModesAndRenamesOnce(t *testing.T) {
	r := testenv.New(t)
	r.Sh(`git clone -q . ../other; cd ../other; chmod +x a.txt; git commit -qam mode; git mv b.txt c.txt; git commit -qm rename
		echo two >>c.txt; git commit -qam edit; git mv c.txt d.txt; git commit -qm again; git format-patch -q -4 -o ../out`)
	r.Run("land ../out --validation-command true").Exits(0).Has("4 commits")
	r.Out("git rev-parse HEAD^{tree}").Is(r.Sh("git -C ../other rev-parse HEAD^{tree}"))
	r.Run("land ../out --validation-command true").Exits(0).Has("0 commits")
}
