package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"continuous-refactoring/internal/testenv"
)

func TestTheSubjectSaysWhatWasDoneAndTheBodyIsWrapped(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`echo two >>a.txt; status commit "Merge the three copies of the rounding of prices into one helper, so that a later change to the rule is made once"`)
	r.Once("--globs a.txt --json").Exits(0).Stdout.Has(`"target": "a.txt"`)
	r.Subjects().Has("continuous refactor: Merge the three copies of the rounding")
	r.Out("git log -1 --format=%B | awk 'length > 72'").Is("")
	r.LastBody().Has("so that a later change to the rule is made once")
}

func TestTheConsoleSpeaksPlainlyAndTheLogKeepsItsForm(t *testing.T) {
	r := testenv.New(t)
	r.Agent("status abandon 'It is generated'")
	const logged = "target transition: abandon/new-target"
	out := r.Many("--globs a.txt --max-refactors 1").Exits(0)
	out.Has("working on a.txt", "gave up on a.txt: It is generated").Lacks(logged, "call start")
	r.File(out.Artifacts()+"/run.log").Has(logged, "call start")
}

func TestShortHelpShowsADozenFlags(t *testing.T) {
	r := testenv.New(t)
	if shown := strings.Count(r.Run("run -h").Exits(0).Has("--find", "--help").S, "\n  --"); shown > 13 {
		t.Errorf("run -h shows %d flags", shown)
	}
	r.Run("run --help").Exits(0).Has("--flaky-retries").Is(r.Run("help run").S)
}

// threeCommits lands a change to a.txt, one to b.txt, and one on top of the first.
func threeCommits(r *testenv.Repo) (first, second, third string) {
	r.Agent(`case $N in 1 | 3) file=a.txt ;; *) file=b.txt ;; esac; echo step $N >>$file; status commit "Take step $N"`)
	r.Many("--paths a.txt:b.txt --max-refactors 3").Exits(0)
	ids := strings.Fields(r.Sh("git rev-parse HEAD~2 HEAD~1 HEAD"))
	return ids[0], ids[1], ids[2]
}

const dropping = "drop --validation-command 'sh check.sh' "

func TestDrop(t *testing.T) {
	r := testenv.New(t)
	first, second, third := threeCommits(r)
	r.Run(dropping + second).Exits(2).Has("--reason")
	r.Run(dropping + "nonsense --reason no").Exits(1).Has("no commit here")
	r.Run(dropping+second+" "+first+" --reason no").Exits(1).Has("nothing was dropped", third[:12]+" continuous refactor: Take step 3")
	r.Run("drop " + second + " --reason no --validation-command 'grep step b.txt'").Exits(1).Has("nothing was dropped")
	r.Out("git rev-parse HEAD").Is(third)
	r.WantClean()

	r.Sh("echo draft >>check.sh")
	r.Run(dropping + first + " " + third + " --reason 'We like $(touch ran) short files'").Exits(0)
	r.Out("git rev-parse HEAD~1; git status --porcelain; cat a.txt").Is(third + "\n M check.sh\none")
	r.LastBody().Has("We like $(touch ran) short files", "This reverts commit "+first, "This reverts commit "+third)
	r.Run(dropping + third + " --reason again").Exits(1).Has("already reverted")
}

func TestReasonsReachLaterPromptsOnAnyClone(t *testing.T) {
	r := testenv.New(t)
	_, second, third := threeCommits(r)
	r.Run(dropping + second + " --reason 'No more steps in b'").Exits(0)
	r.Sh("GIT_EDITOR='sh -c \"echo Keep a short >>\\$0\"' git revert -e " + third + "; git clone -q . ../clone; rm -rf ~/.local")
	clone := r.In("../clone")
	clone.Once("--paths b.txt --dry-run").Exits(0).Find(`(?s)No more steps in b.*Keep a short`)
	clone.Once("--paths a.txt --dry-run").Exits(0).Find(`(?s)Keep a short.*No more steps in b`)
	r.Agent("true")
	clone.Run("init").Exits(0)
	clone.OnTerminal("continuous-refactoring taste --refine --with codex --model stub").Wait()
	r.Call(4, "prompt").Has("No more steps in b", "Keep a short")
}

func TestAReportStaysTrueAfterARebaseAndARevert(t *testing.T) {
	r := testenv.New(t)
	first, second, third := threeCommits(r)
	r.Run("report").Has("Read 3 of 3", "drop "+second[:12]+" --reason")
	r.Commit("git checkout -qb team HEAD~3; echo more >c.txt")
	r.Sh("git rebase -q --onto team " + first + "~1 main")
	rebased := r.Sh("git rev-parse HEAD~1")
	r.Run(dropping + rebased + " --reason 'Not this one'").Exits(0)
	for _, format := range []string{"text", "markdown", "html"} {
		r.Run("report --format "+format).Exits(0).Has("Read 2 of 2", "Taken back", "Not this one", "Rebased since", "drop "+r.Sh("git rev-parse HEAD~1")[:12]).
			Lacks("drop "+third[:12], "drop "+rebased[:12])
	}
}

func TestReportsPutCommitsInReadingOrder(t *testing.T) {
	r := testenv.New(t)
	readyToCompare(r, goProject)
	r.Agent(`case $N in
		1) echo '// A remark.' >>calc.go; status commit 'Only a remark' ;;
		2) echo two >>a.txt; status commit 'Some data' ;;
		3) seq 300 >>b.txt; status commit 'A large one' ;;
		4) sh $STUB/edit calc.go 's/a \* b/min(a, 100) * b/'; status commit 'A slip' ;;
		5) status blocked 'Who owns this?' ;;
		esac`)
	r.Many("--paths calc.go --max-refactors 5 --validation-command 'go test ./...'").Exits(0)
	for _, format := range []string{"text", "markdown", "html"} {
		shown := r.Run("report --format " + format).Exits(0).Has("Read 3 of 4: 1 differs, 1 marked for attention, 1 unchecked. The rest: 1 cosmetic.")
		shown.Find(`(?s)Needs a person.*Total\(101.*Who owns this.*Behaviour differs.*A slip.*Marked for attention.*A large one.*Unchecked.*Some data.*The rest.*Only a remark`)
	}
}

func TestStopFinishesWhatIsUnderWay(t *testing.T) {
	each(t, map[string]string{"in place": "", "isolated": "--isolate"}, func(r *testenv.Repo, flags string) {
		r.Run("stop").Exits(1).Has("no run")
		r.Agent("reach in; await out; echo two >>a.txt")
		run := r.Start("run " + testenv.Stubbed + "--paths a.txt --max-refactors 9 --sleep 1h " + flags)
		r.Await("in")
		r.Run("stop").Exits(0)
		r.Release("out")
		run.Wait().Exits(0).Has("1 commit, 0 rejected, 1 agent call")
		r.Many("--paths a.txt --max-refactors 2").Exits(0).Has("2 commits")
	})
}

func TestSleepTimesNoAgentOut(t *testing.T) {
	r := testenv.New(t)
	r.Agent("reach in; await out; sleep 0.2; echo two >>a.txt")
	run := r.Start("run-once " + testenv.Stubbed + "--timeout 5 --idle-timeout 5 --validation-timeout 0")
	r.Await("in")
	run.Signal(syscall.SIGSTOP)
	time.Sleep(6 * time.Second)
	run.Signal(syscall.SIGCONT)
	r.Release("out")
	run.Wait().Exits(0).Has("Committed")
}
