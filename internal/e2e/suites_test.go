package e2e

import (
	"maps"
	"testing"

	"continuous-refactoring/internal/testenv"
)

// alwaysRed is a failing test for each runner, which is added to the file of its project's test.
var alwaysRed = map[string][2]string{
	"go":       {"calc_test.go", "\nfunc TestOld(t *testing.T) { t.Fatal(\"broken for years\") }\n"},
	"pytest":   {"test_calc.py", "\n    def test_old(self):\n        self.fail()\n"},
	"unittest": {"test_calc.py", "\n    def test_old(self):\n        self.fail()\n"},
	"node":     {"calc.test.js", "require('node:test')('old', () => { throw new Error('broken') })\n"},
	"jest":     {"calc.test.js", "test('old', () => { throw new Error('broken') })\n"},
	"vitest":   {"calc.test.ts", "test('old', () => { throw new Error('broken') })\n"},
}

func TestEachRunnerCanHaveKnownFailures(t *testing.T) {
	leaveToTheRunners(t)
	cases := map[string]project{}
	for name, p := range projects {
		p.files, p.command = maps.Clone(p.files), p.command+" && sh check.sh"
		p.files[alwaysRed[name][0]] += alwaysRed[name][1]
		cases[name] = p
	}
	each(t, cases, func(r *testenv.Repo, p project) {
		p.write(r)
		r.Env = append(r.Env, "CONTINUOUS_REFACTORING_COMPARE=off")
		edit := "sh $STUB/edit " + p.file
		p.once(r, "").Exits(1).Has("--known-failures")
		r.Agent(`case $N in
			1) ` + edit + ` 's/a \* b/a + b/' ;;
			2) echo ')(' >>` + p.file + ` ;;
			3) echo broken >>a.txt ;;
			4) ` + edit + ` 's/a \* b/b * a/' ;;
			esac`)
		r.Many("--known-failures --max-refactors 4 --max-consecutive-failures 4 --paths "+p.file+" --validation-command '"+p.command+"'").Exits(0).
			Has("1 known failure may go on failing", "tests fail that are no known failures", "1 commit, 3 rejected")
		r.LastBody().Has("It passes apart from 1 known failure")

		r.Commit("echo ')(' >>" + p.file)
		p.once(r, "--known-failures").Exits(1).Has("a build error")
		r.WantCalls(4)
	})
}

// lineRunner has a test for each line of a.txt, which fails if it says "bad".
const lineRunner = `mkdir -p out; { echo '<testsuite>'; sed -e 's|\(.*\) bad|<testcase name="\1"><failure/></testcase>|;t' -e 's|.*|<testcase name="&"/>|' a.txt; echo '</testsuite>'; } >out/r.xml
! grep -q bad a.txt`

func TestKnownFailuresFromAReport(t *testing.T) {
	r := testenv.New(t)
	r.Write("tests.sh", lineRunner)
	r.Commit("echo out >.gitignore; echo 'old bad' >>a.txt")
	const known = "--known-failures --validation-command 'sh tests.sh && sh check.sh' "
	r.Once(known).Exits(1).Has("the list of tests is not known")
	const reported = known + "--test-report 'out/*.xml'"
	r.Agent("echo 'new bad' >>a.txt")
	r.Once(reported).Exits(1).Has("no known failures: new")
	r.Agent("echo broken >>b.txt")
	r.Once(reported).Exits(1).Has("a file is broken")
	r.Agent("echo two >>b.txt")
	r.Once(reported).Exits(0)
	r.LastBody().Has("1 known failure: old")
}

func TestAFlakeIsRetriedAndTold(t *testing.T) {
	r := testenv.New(t)
	r.Write("tests.sh", `mkdir -p out; fate=; ! rm $STUB/flake 2>/dev/null || fate='<failure/>'
		echo "<testsuite><testcase name='moody'>$fate</testcase></testsuite>" >out/r.xml; [ -z "$fate" ]`)
	r.Commit("echo out >.gitignore")
	r.Agent("echo two >>a.txt; touch $STUB/flake")
	const flags = "--validation-command 'sh tests.sh' --test-report 'out/*.xml' "
	r.Once(flags).Exits(1)
	r.Once(flags + "--flaky-retries 1 --json").Exits(0).Stdout.Find(`"flaky_tests": \[\s*"moody"`)
	r.LastBody().Has("these flaked: moody")
	r.Run("report").Find(`(?s)Needs a person.*Flaky tests.*moody.*Marked for attention`)
}

const needsService = `--globs '*.txt' --max-refactors 2 --max-attempts 3 --validation-command '[ ! -e $STUB/down ] || { echo db: refused; false; }' `

func TestAnOutageIsWaitedOut(t *testing.T) {
	r := testenv.New(t)
	r.Agent("echo two >>$(target); [ $N != 1 ] || touch $STUB/down")
	run := r.Start("run " + testenv.Stubbed + needsService).AwaitOutput("red without the change too")
	r.Sh("rm ../down")
	run.Wait().Exits(0).Has("2 commits, 0 rejected")
	r.WantCalls(2)
}

func TestAnOutageThatLastsEndsTheRunAndBlamesNoTarget(t *testing.T) {
	each(t, map[string]string{"in place": "", "isolated": "--isolate"}, func(r *testenv.Repo, flags string) {
		r.Agent("echo two >>$(target); touch $STUB/down")
		r.Many(needsService+"--max-limit-wait 1 "+flags).Exits(1).Has("the environment or the branch is at fault", "db: refused", "0 rejected")
		r.WantCalls(1)
		r.Patches().Has("+two")
		r.WantClean()
		r.Out("cat " + r.State("projects/*/history.jsonl") + " 2>/dev/null || true").Is("")
	})
}

func TestAnotherAgentsTestRunCostsNoChange(t *testing.T) {
	r := testenv.New(t)
	r.Commit(`echo 'mkdir $STUB/port || { touch $STUB/collided; echo address in use; exit 1; }; rmdir $STUB/port' >check.sh`)
	r.Agent(`echo two >>$(target); if [ $N = 1 ]; then mkdir $STUB/port; reach holding; await collided; sleep 0.3; rmdir $STUB/port; else await holding; fi`)
	r.Many("--jobs 2 --globs '*.txt' --max-refactors 2").Exits(0).Has("2 commits, 0 rejected")
}
