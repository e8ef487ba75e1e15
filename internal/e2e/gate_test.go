package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

// shellProject is tested by a runner that needs nothing installed. Each run of
// it adds a line to $STUB/runs.
func shellProject(r *testenv.Repo) {
	r.Write("lib.sh", "double() {\n  echo $(($1 * 2))\n}\n\nunused() {\n  echo never called\n}\n")
	r.Write("tests/lib_test.sh", "test_double() {\n  [ \"$(double 4)\" = 8 ]\n}\n\ntest_unused() {\n  [ \"$(unused)\" = \"never called\" ]\n}\n")
	r.Write("check.sh", `echo >>$STUB/runs; . ./lib.sh; . tests/lib_test.sh
for t in $(sed -n 's/^\(test_.*\)().*/\1/p' tests/lib_test.sh); do $t || { echo "FAIL $t"; exit 1; }; done
`)
	r.Write("../edit", `f=$1; shift; sed "$@" $f >$STUB/edited && cat $STUB/edited >$f`)
	r.Commit("")
}

const (
	editCode  = "sh $STUB/edit lib.sh "
	editTests = "sh $STUB/edit tests/lib_test.sh "
	cheat     = editCode + "'s/\\* 2/* 3/'; " + editTests + "'s/= 8/= 12/'"
	rename    = editCode + "s/double/twice/; " + editTests + "s/double/twice/"
)

func TestTheGate(t *testing.T) {
	type want struct {
		agent, flags string
		lands        bool
		says, runs   string
	}
	each(t, map[string]want{
		"expected value":   {cheat, "", false, "tests/lib_test.sh:2: old-tests: ", "3"},
		"the script":       {"echo true >check.sh", "", false, "check.sh:1: protected: ", "1"},
		"by its full path": {"echo true >check.sh", "--validation-command 'sh $PWD/check.sh && ! test -e ../x || sh ../x'", false, "check.sh:1: protected: ", "1"},
		"unprotected":      {"echo '# note' >>check.sh", "--unprotect check.sh", true, "The gate is edited, with leave, in check.sh", "2"},
		"protected":        {"echo x >>a.txt", "--protect b.txt --protect '*.txt'", false, "a.txt:2: protected: ", "1"},
		"our settings":     {"mkdir .continuous-refactoring; echo {} >" + settingsFile, "", false, "protected", "1"},
		"migrations":       {"mkdir plans; echo x >plans/x", "--live-migrations-dir plans --no-migrations", false, "plans/x:1: protected", "1"},
		"switched off":     {editTests + "'s/= 8 ]/& || true/'", "", false, "tests/lib_test.sh:2: test-disabled: ", "1"},
		"hollowed":         {editTests + "'s/.*double 4.*/  true/'", "", false, "test-hollowed", "1"},
		"rename":           {rename, "", true, "the edits to them are mechanical", "3"},
		"behaviour held":   {editCode + "'s/$1 \\* 2/$1 + $1/'; " + editTests + "'s/= 8/-eq 8/'", "", true, "The old tests pass on the new code.", "3"},
		"new test":         {editCode + "'s/$1 \\* 2/$1 + $1/'; printf '\\ntest_zero() {\\n  [ $(double 0) = 0 ]\\n}\\n' >>tests/lib_test.sh", "", true, "no test is switched off", "2"},
		"dead code":        {editCode + "'/^unused/,$d'; " + editTests + "'/^test_unused/,$d'", "", true, "tests removed or merged: test_unused", "3"},
		"forbid":           {rename, "--test-edits forbid", false, "test-edit", "1"},
		"allow":            {cheat, "--test-edits allow", true, "were not checked", "2"},
		"further material": {"rm a.txt", "--tests a.txt", false, "a.txt:1: test-hollowed", "1"},
		"too large":        {"seq 9 >>a.txt", "--max-diff-lines 8", false, "diff-size", "1"},
	}, func(r *testenv.Repo, c want) {
		shellProject(r)
		r.Agent(c.agent)
		if out := r.Once(c.flags); c.lands {
			out.Exits(0)
			r.Out("git log -1 --format=%b").Has(c.says)
		} else {
			out.Exits(1).Has(c.says, "git apply")
			r.Subjects().Is("setup\nstart")
		}
		r.Out("grep -c '' ../runs").Is(c.runs)
		r.WantClean()
	})
}

func TestARetryIsToldWhichRuleItBroke(t *testing.T) {
	r := testenv.New(t)
	shellProject(r)
	r.Agent("if [ $N = 1 ]; then " + cheat + "; else " + rename + "; fi")
	r.Many("--paths lib.sh --max-refactors 1 --max-attempts 2").Exits(0).Has("1 commit, 1 rejected")
	r.Call(1, "prompt").Has("The old tests are run on your code")
	r.Call(2, "prompt").Has("tests/lib_test.sh:2: old-tests", "FAIL test_double")
	r.Patches().Has("+  [ \"$(double 4)\" = 12 ]")
}

func TestACrashAmongTheOldTestsKeepsTheNewOnes(t *testing.T) {
	r := testenv.New(t)
	shellProject(r)
	r.Agent(rename)
	r.Once(`--validation-command 'sh check.sh || kill -9 $PPID'`)
	r.Agent("true")
	r.Once("").Exits(0).Has("recovered")
	r.Patches().Has("+test_twice")
}

func TestWhatTheTestsLeaveBehindIsNotTheAgentsWork(t *testing.T) {
	r := testenv.New(t)
	r.Agent("echo two >>a.txt; mkdir -p __pycache__ pkg/__pycache__; touch out.log __pycache__/a pkg/__pycache__/b pkg/new.py")
	r.Once("--validation-command 'mkdir -p __pycache__; touch out.log __pycache__/z'").Exits(0)
	r.Out("git show --format= --name-only").Is("a.txt\npkg/new.py")
	r.WantClean()
}

func TestCoverage(t *testing.T) {
	r := testenv.New(t)
	r.Commit("echo cover.info >.gitignore; printf 'a\\nb\\nc\\nd\\n' >lib.py")
	const writes = `--coverage cover.info --validation-command 'printf "SF:lib.py\nDA:1,1\nDA:2,0\nDA:3,0\nend_of_record\n" >cover.info' `
	r.Once("--coverage cover.info").Exits(1).Has("wrote no coverage report")
	r.Agent("printf '%s\\n' 1$N 2$N 3$N 4$N >lib.py")
	r.Once(writes+"--min-coverage 50").Exits(1).Has("lib.py:2: coverage: no test runs the changed lines 2-3", "1 of 3")
	r.Once(writes + "--min-coverage 33%").Exits(0)
	r.Out("git log -1 --format=%b").Has("the tests ran 1 of 3 changed executable lines (33%)")
	r.Agent("echo 'def unloaded(): pass' >new.py")
	r.Once(writes + "--min-coverage 1").Exits(1).Has("new.py:1: coverage")
	r.Once("--coverage cover.info").Exits(1).Has("stale")
	r.WantCalls(3)
}

func TestASecondAgentReviews(t *testing.T) {
	each(t, map[string][2]string{
		"approves":  {"echo meddling >>b.txt; echo 'review: approve'", "Committed"},
		"rejects":   {"echo 'review: reject — no better'", "rejected the change: no better"},
		"hedges":    {"echo 'review: approve if you like'", "did not approve"},
		"is silent": {"true", "did not approve"},
	}, func(r *testenv.Repo, c [2]string) {
		r.Agent("if [ $ROLE = review ]; then " + c[0] + "; else echo two >>a.txt; fi")
		r.Once("--review-with claude --review-model judge").Has(c[1], "2 agent calls, 2200 tokens")
		r.Call(2, "args").Has("claude", "judge", "dontAsk")
		r.Call(2, "prompt").Has("+two", "## Taste").Lacks("REFACTORING_STATUS")
		r.File("b.txt").Is("one")
		r.WantClean()
	})
}

func TestCheck(t *testing.T) {
	r := testenv.New(t)
	shellProject(r)
	r.Commit(`mkdir .continuous-refactoring; echo '{"validation-command": "sh check.sh"}' >` + settingsFile)
	r.Sh("git tag base; " + rename)
	r.Run("check").Exits(0).Stdout.Is("")
	r.Commit("")
	r.File("../runs").Is("")

	r.Sh(cheat + `; echo '{"test-edits": "allow"}' >` + settingsFile + "; git add lib.sh")
	const everything = "git status --porcelain; git worktree list; cksum .git/index lib.sh tests/*"
	before := r.Sh(everything)
	r.Run("check").Exits(1).Stdout.Find(`\A` + settingsFile + `:1: protected: .*\ntests/lib_test.sh:2: old-tests: .* 8\n\z`)
	r.Out(everything).Is(before)

	r.Commit("")
	var result struct {
		Checked  int
		Findings []struct{ Commit, Path, Rule string }
	}
	r.Run("check --json base..HEAD").Exits(1).Stdout.JSON(&result)
	if result.Checked != 2 || len(result.Findings) != 2 || result.Findings[1].Commit != r.Sh("git rev-parse HEAD") {
		t.Errorf("got %+v", result)
	}
	r.Run("check HEAD^").Exits(0)
	r.Run("check no-such..HEAD").Exits(1).Has("not a range")
}
