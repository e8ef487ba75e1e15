package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

const (
	finder = `--find 'git grep -n old -- "*.src"' `
	// mendOne mends the first site of the file that the prompt names.
	mendOne = `file=$(grep -m1 -o '[a-z]*\.src$' $CALL/prompt); awk '!done && sub(/old/, "new") { done = 1 } 1' $file >$CALL/new; cp $CALL/new $file`
)

func withSites(r *testenv.Repo) *testenv.Repo {
	r.Commit(`printf 'old 1\nold 2\n' >one.src; echo 'old 3' >two.src; echo fine >clean.src; echo 'git grep -n old -- "*.src"' >find.sh; printf '[tool.ruff]\nx = 1\n[project]\ny = 1\n' >pyproject.toml`)
	return r
}

func TestFindTakesTheSitesToZero(t *testing.T) {
	each(t, map[string]string{"in place": "", "jobs": "--jobs 2", "with migrations": "--live-migrations-dir plans"}, func(r *testenv.Repo, flags string) {
		withSites(r).Agent(mendOne)
		r.Run("targets "+finder).Has("one.src", "2 sites", "two.src").Lacks("clean.src")
		r.Many(finder+"--json "+flags).Exits(0).Has("3 → 2 sites", "3 → 0 sites", `"before": 3`, `"after": 0`, `"calls": 3`)
		r.Call(1, "prompt").Has("## Sites", "- line 1: old")
		r.Out("git log -1 --format=%b").Has("fell from 1 to 0")
		r.Many(finder+flags).Exits(0).Has("no site is left", "0 agent calls")
	})
}

func TestFindSpendsNoCallOnAFileThatIsMendedAlready(t *testing.T) {
	r := withSites(testenv.New(t))
	r.Agent("echo new | tee one.src >two.src")
	r.Many(finder).Exits(0).Has("1 agent call,")
}

func TestFindRefusesWhatMendsNothing(t *testing.T) {
	type want struct{ agent, says string }
	each(t, map[string]want{
		"another edit":  {"echo two >>a.txt", "went from 3 to 3"},
		"a moved file":  {"mv one.src moved.src", "went from 3 to 3"},
		"out of sight":  {"mv one.src one.hidden", "where the finder does not look"},
		"a comment":     {"echo 'new # noqa: X1' >two.src", "two.src:1: silenced"},
		"its script":    {"echo true >find.sh", "find.sh:1: silenced"},
		"its settings":  {"echo new >two.src; sed s/x/z/ pyproject.toml >$CALL/new; cp $CALL/new pyproject.toml", "pyproject.toml:1: silenced"},
		"a crash of it": {"echo new >two.src; touch poison", "the finder `test"},
	}, func(r *testenv.Repo, c want) {
		withSites(r).Agent(c.agent)
		r.Once("--find 'test ! -e poison || exit 2; sh find.sh'").Exits(1).Has(c.says, "3 of 3 sites left")
		r.WantClean()
	})
}

func TestFindSaysWhatIsLeftAndWhy(t *testing.T) {
	r := withSites(testenv.New(t))
	r.Agent("true")
	r.Many(finder+"--exclude two.src").Exits(0).Has("one.src: the agent changed nothing", "line 2: old 2", "two.src: it is excluded", "1 agent call,")
	r.Many(finder+"--exclude two.src").Exits(0).Has("one.src: it is a file whose last try found nothing to do", "0 agent calls")
	r.Many("--find 'no-such-linter | cat'").Exits(1).Has("exited with 127", "0 agent calls")
	for _, ran := range []func(string) testenv.Result{r.Many, func(flags string) testenv.Result { return r.Run("targets " + flags) }} {
		ran("--find 'echo new >one.src'").Exits(1).Has("it edits one.src")
		r.WantClean()
	}
	r.Many(finder + "--paths one.src").Exits(2).Has("drop --paths")
}

func TestShardsOfAGoalLandTogether(t *testing.T) {
	r := withSites(testenv.New(t))
	r.Agent(mendOne)
	r.Sh("git tag start")
	for _, shard := range []string{"1/2", "2/2"} {
		r.Many(finder + "--export ../out --shard " + shard).Exits(0)
		r.Sh("git reset -q --hard start")
	}
	r.Run("land ../out --validation-command true --json "+finder).Exits(0).Has(`"before": 3`, `"after": 0`)
}

func TestCheckFindIsARatchet(t *testing.T) {
	r := withSites(testenv.New(t))
	r.Commit("git mv one.src moved.src")
	r.Run("check HEAD^..HEAD " + finder).Exits(0)
	r.Sh(`printf 'fine\nold 4\n' >added.src`)
	r.Run("check " + finder).Exits(1).Has("added.src:2: sites: a new site: old 4")
	r.Env = append(r.Env, "CONTINUOUS_REFACTORING_FIND=sh find.sh")
	r.Run("check").Exits(0)
}

func TestGivingUpWithNoEditEndsNoNight(t *testing.T) {
	r := withSites(testenv.New(t))
	r.Agent(`printf 'BEGIN_CONTINUOUS_REFACTORING_STATUS\ndecision: abandon\nEND_CONTINUOUS_REFACTORING_STATUS\n'`)
	r.Many("--globs '*.src' --max-refactors 3 --max-consecutive-failures 1").Exits(0).Has("3 agent calls")
	r.Once("--paths a.txt").Exits(1)
}

func TestAPhaseIsDoneOnlyWhenItsCheckPasses(t *testing.T) {
	type want struct {
		check, agent string
		code         int
		says         string
	}
	const gone, mend = `! git grep -q old -- "*.src"`, "echo new | tee one.src >two.src"
	each(t, map[string]want{
		"done":         {gone, mend, 0, "failed before the phase, and passes now"},
		"only said so": {gone, "echo new >one.src", 1, "the phase is not done"},
		"edited":       {gone, "doc=$CONTINUOUS_REFACTORING_MIGRATION_DIR/phase-1-mend.md; sed s/old/absent/ $doc >$CALL/new; cp $CALL/new $doc", 1, "may not edit a Done Check"},
		"its script":   {"! sh find.sh", "echo false >find.sh", 1, "find.sh:1: protected"},
		"idle":         {"test -f one.src", mend, 0, "proves nothing"},
	}, func(r *testenv.Repo, c want) {
		const flags = " --live-migrations-dir plans"
		withSites(r).Sh(`printf '# Drop the old\r\n\r\nMend it.\r\n' >../plan.md`)
		r.Agent(`case $CONTINUOUS_REFACTORING_ROLE in
			planning.expand) printf '## Precondition\nAlways.\n## Definition of Done\nMended.\n## Done Check\n%s\n' '` + c.check + `' >$CONTINUOUS_REFACTORING_MIGRATION_DIR/phase-1-mend.md ;;
			phase.ready-check) echo 'ready: yes' ;;
			phase.execute) ` + c.agent + ` ;;
			esac`)
		r.Run("migration new --plan ../plan.md --with codex --model stub" + flags).Exits(0).Has("Started drop-the-old")
		r.Run("migration show plans/*"+flags).Has("ready", "done when: "+c.check)
		r.Run("migration doctor --all" + flags).Exits(0)
		r.Out("cat plans/*/plan.md").Is("# Drop the old\n\nMend it.")
		ran := r.Once(flags).Exits(c.code)
		r.Call(3, "prompt").Has("## Done Check", c.check).Lacks("change nothing")
		if c.code == 0 {
			r.LastBody().Has(c.says)
		} else {
			ran.Has(c.says)
		}
	})
}
