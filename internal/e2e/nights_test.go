package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

func TestWorkThatWaitsOnABranchIsNotTakenAgainWhileThatIsRecent(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`echo two >>$(target); status commit "Tidy $(target)"`)
	r.Sh("git checkout -qb night")
	r.Once("--globs a.txt").Exits(0)
	r.Out("git log -1 --format='%(trailers:key=Target,valueonly)'").Is("a.txt")
	r.Sh("git checkout -q main")
	r.Once("--globs a.txt --json").Exits(0).Stdout.Has("waits on the branch night", `"kind": "passed-over"`)
	r.WantCalls(1)
	r.Once("--globs a.txt --revisit --dry-run").Exits(0).Has("waits on the branch night, and is not in this tree: Tidy a.txt").Lacks("landed: Tidy")
	r.Sh("git checkout -q night; GIT_COMMITTER_DATE=2020-01-01T00:00:00 git commit -q --amend --no-edit; git checkout -q main")
	r.Once("--globs a.txt").Exits(0).Has("Committed")
}

func TestAShallowCloneIsWarnedOnce(t *testing.T) {
	r := testenv.New(t)
	r.Commit("echo more >>b.txt")
	r.Sh("git clone -q --depth 1 file://$PWD ../shallow")
	r.Write("../out", r.In("../shallow").Many("--globs '*.txt' --max-refactors 3").Exits(0).Has("what was reverted", "git fetch --unshallow").S)
	r.Out("grep -c 'is shallow' ../out").Is("1")
}

func TestAnotherCloneKnowsWhatCameToNothing(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`if [ $(target) = a.txt ]; then status commit 'No change: it is fine'; else echo broken >>b.txt; status commit 'Inline the helper'; fi`)
	r.Sh("git clone -q . ../one; git clone -q . ../two; mkdir ../other; cp *.* ../other; cd ../other; git init -q; git add -A; git commit -qm other")
	var result struct {
		Unchanged []struct{ Target, Kind, Summary string }
	}
	r.In("../one").Many("--globs '*.txt' --max-refactors 2 --json").Exits(0).Stdout.JSON(&result)
	if len(result.Unchanged) != 1 || result.Unchanged[0] != (struct{ Target, Kind, Summary string }{"a.txt", "nothing-to-do", "No change: it is fine"}) {
		t.Fatalf("unchanged: %v", result.Unchanged)
	}
	r.Sh("rm -rf ../one; mv ~/.local/share ../cache")
	r.Env = append(r.Env, "XDG_DATA_HOME="+r.Path("../cache"))
	r.In("../two").Once("--globs '*.txt' --order listed").Exits(1)
	r.Call(3, "prompt").Has("- b.txt\n", `rejected: "Inline the helper"`)
	r.In("../other").Once("--globs a.txt").Exits(0)
	r.WantCalls(4)
}

func TestARefusalThatIsSlightlyOffStillRefuses(t *testing.T) {
	const begin, end = "BEGIN_CONTINUOUS_REFACTORING_STATUS\n", "\nEND_CONTINUOUS_REFACTORING_STATUS"
	each(t, map[string]string{
		"remark": begin + "decision: blocked (not sure this is safe)" + end, "no end": begin + "decision: abandon",
		"bullet": begin + "- decision: abandon" + end, "bold": begin + "**Decision:** abandon" + end, "unreadable": begin + "decision: perhaps" + end,
	}, func(r *testenv.Repo, answer string) {
		r.Write("../answer", answer)
		r.Agent("echo two >>a.txt; cat $STUB/answer")
		r.Once("").Exits(1)
		r.Subjects().Is("start")
		r.Patches().Has("+two")
	})
}

func TestAClaimedEditIsReportedAndNotRemembered(t *testing.T) {
	r := testenv.New(t)
	r.Agent("printf '```diff\\n-one\\n+two\\n```\\n'; status commit 'Extract a helper'")
	r.Many("--globs a.txt --max-refactors 3 --json").Exits(0).Stdout.Has("nothing applied that", `"kind": "claimed-edit"`)
	r.WantCalls(1)
	r.Run("report").Has("Needs a person", "Nothing changed in a.txt")
	r.Agent("echo two >>a.txt")
	r.Once("--globs a.txt").Exits(0).Has("Committed")
}

func TestACommandIsToldItsFilesAndCanAskForLater(t *testing.T) {
	r := testenv.New(t)
	r.Commit("echo one >'c d.txt'")
	r.Agent(`[ -e $STUB/up ] || { touch $STUB/up; exit 75; }; printf %s "$CONTINUOUS_REFACTORING_FILES" >a.txt`)
	const run = "run-once --with command --agent-command 'sh $STUB/agent.sh' --validation-command true --paths 'a.txt:c d.txt' --detailed-exit-codes "
	r.Run(run + "--max-limit-wait 0").Exits(6)
	r.Run(run).Exits(0)
	r.File("a.txt").Is("a.txt\nc d.txt")
}

func TestReportOpensArtifactsFromAnotherMachine(t *testing.T) {
	r := testenv.New(t)
	r.Agent("if [ $(target) = a.txt ]; then echo two >>a.txt; status commit 'Inline `parse`'; else echo broken >>b.txt; fi")
	r.Many(`--globs '*.txt' --max-refactors 2 --artifacts-dir ../out --validation-command 'sh check.sh || { echo "at $PWD/b.txt"; false; }'`).Exits(0)
	r.Out("cat ../out/*/report.md").Has("Inline `parse`", "at b.txt").Lacks(r.Scratch)
	r.Sh("mkdir ../laptop; mv ../out ../laptop/download; rm -rf ~/.local")
	shown := r.In("../laptop").Run("report download").Exits(0).Has("1 commit landed, 1 rejected", "Inline `parse`")
	r.Sh("cd ../laptop; cp ../repo/b.txt .; " + shown.Find(`patch: (.*)`))
	r.File("../laptop/b.txt").Has("broken")
	r.Run("report ../laptop").Exits(0)
	r.Run("report ../calls").Exits(2)
}
