package e2e

import (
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
