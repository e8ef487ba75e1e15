package e2e

import (
	"strings"
	"syscall"
	"testing"

	"continuous-refactoring/internal/testenv"
)

func workspacesOf(r *testenv.Repo) testenv.Text {
	return r.Out("find " + r.State("projects") + " -path '*/planning/*'")
}

func TestTheEditsOfAFailedPlanReviewAreKept(t *testing.T) {
	each(t, map[string]string{
		"unapproved": "echo mine >>plan.md",
		"unsound":    "echo mine >>plan.md; rm phase-1-*\n" + planner(""),
		"crashed":    "echo mine >>plan.md; exit 1",
	}, func(r *testenv.Repo, agent string) {
		slug := stage(r, "migrations", "awaiting-review")
		r.Agent("true")
		r.Run("migration review " + slug + reviewer).Exits(1).Lacks("kept")
		workspacesOf(r).Is("")
		r.Agent(agent)
		kept := r.Run("migration review " + slug + reviewer).Exits(1).Find(`edits are kept in (\S+)`)
		r.Run("migration wake " + slug).Exits(0)
		r.File(kept + "/plan.md").Has("mine")
	})
}

func TestOnlyThePlanWorkspacesOfDeadRunsAreRemoved(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "at-expand")
	r.Sh("git worktree add -q -b other ../other")
	r.Agent("reach in; exec sleep 20")
	run := r.Start("migration refine " + slug + " --message x" + reviewer)
	r.Await("in")
	r.In("../other").Run("migration wake " + slug).Exits(0)
	workspacesOf(r).Has("manifest.json")
	run.Signal(syscall.SIGKILL).Wait()
	r.Run("migration wake " + slug).Exits(0)
	workspacesOf(r).Is("")
}

func TestHandEditsToAReadyPlanCount(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "half-done")
	in := "cd migrations/" + slug + "; "
	r.Commit("(" + in + "cp phase-2-drop-old.md phase-3-more.md)")
	r.Many(focus).Exits(1).Has("phase-doc-not-in-manifest", "left broken")
	r.Commit("(" + in + `printf '## Required Effort\nhuge\n' | cat - phase-3-more.md >phase-2-drop-old.md; rm phase-3-more.md)`)
	r.Many(focus).Exits(1).Has("invalid-phase-effort")
	r.Commit("(" + in + "sed s/huge/xhigh/ phase-2-drop-old.md >m; mv m phase-2-drop-old.md)")
	r.Many(focus + "--max-allowed-effort high").Exits(0).Has("needs xhigh effort")
	r.Commit("(" + in + `sed 's/"done": false/"done": true/' manifest.json >m; mv m manifest.json)`)
	r.Run("migration show " + slug).Exits(0).Has("marked done")
	r.Many(focus).Exits(0)
	r.File("migrations/" + slug + "/manifest.json").Has(`"status": "done"`)
	r.WantCalls(0)
	r.WantClean()
}

func TestAPlanMovesOnFromAPhaseMarkedDone(t *testing.T) {
	r := testenv.New(t)
	path := "migrations/" + stage(r, "migrations", "needs-high-effort") + "/manifest.json"
	r.Write(path, strings.Replace(r.Read(path), `"done": false`, `"done": true`, 1))
	r.Commit("")
	r.Once("").Exits(0)
	r.Subjects().Has("phase-2-").Lacks("phase-1-")
}

func TestTheNextTryOfAPlanningStepIsToldTheError(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "at-expand")
	r.Agent(planner(`planning.expand) echo plan >$DIR/plan.md; phase 1-add
		case $N in 1) phase 1-twin ;; 2) phase 2-big '## Required Effort\nhuge\n' ;; esac ;;`))
	r.Many(focus).Exits(0)
	r.Call(2, "prompt").Has("## The Previous Try", "index 1 is duplicated")
	r.Call(3, "prompt").Has("phase-2-big.md", "huge")
	r.Call(4, "prompt").Lacks("## The Previous Try")
	r.Out("git log --name-only --format= migrations/"+slug).Lacks("twin", "big", "expand-2.stdout")
}

func TestAPlanReviewWithAFindingInProseDoesNotPass(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "at-review")
	r.Agent("echo 'Phase 2 loses data. Otherwise no findings.'")
	r.Once("").Exits(0)
	r.Run("migration show " + slug).Has("revise is next")
}

func TestATargetStartsOneMigration(t *testing.T) {
	r := testenv.New(t)
	r.Run("init --live-migrations-dir plans").Exits(0)
	r.Agent(planner(`planning.pick-best) exit 1 ;;`))
	r.Write("../t.jsonl", `{"description":"Split it","files":["a.txt"]}`)
	r.Many("--targets ../t.jsonl").Exits(0)
	r.Many("--targets ../t.jsonl").Exits(0).Has("(planning) already has this goal")
	r.Run("migration skip plans/split-it-* --reason no").Exits(0)
	r.Many("--targets ../t.jsonl").Exits(0).Has("(skipped) already has this goal")
	r.Write("../t.jsonl", `{"description":"Split it","files":["b.txt"]}`)
	r.Many("--targets ../t.jsonl").Exits(0)
	r.Out("ls plans | wc -l").Find(`^ *2$`)
}

func TestIgnoredPlanningStateIsRefused(t *testing.T) {
	r := testenv.New(t)
	r.Run("init --live-migrations-dir plans").Exits(0)
	r.Commit("echo .planning/ >>.gitignore")
	r.Run("migration new Split" + reviewer).Exits(1).Has("git ignores .planning/state.json")
	r.WantCalls(0)
}

func TestAnUnsoundParkedPlanIsSentToRefine(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "after-revise")
	r.Commit("echo '# no sections' >migrations/" + slug + "/phase-2-drop-old.md")
	r.Many(focus).Exits(0).Has("needs you")
	command := r.Run("migration show " + slug).Lacks("--approve").Find(`(migration refine .*)`)
	r.Commit("rm migrations/" + slug + "/phase-2-drop-old.md")
	r.Run(command + reviewer).Exits(0)
}

func TestFocusOnMigrationsIgnoresMaxRefactors(t *testing.T) {
	r := testenv.New(t)
	stage(r, "migrations", "needs-high-effort")
	r.Many(focus + "--max-refactors 1").Exits(0)
	r.WantCalls(4)
	r.Run("help migrations").Has("ignores `--max-refactors`")
}
