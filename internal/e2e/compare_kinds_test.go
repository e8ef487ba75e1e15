package e2e

import (
	"maps"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

// compareEdit makes the project and the edit, and has the edit compared.
func compareEdit(r *testenv.Repo, e testenv.Edit) testenv.Result {
	p := projects[e.Project]
	p.files = maps.Clone(p.files)
	maps.Copy(p.files, e.Files)
	readyToCompare(r, p)
	for path, content := range p.files {
		r.Write(path, strings.Replace(content, e.From, e.To, 1))
	}
	return r.Run("check --compare refuse --validation-command '" + p.command + "'")
}

func TestEachRunnersKindsOfSlipAreCaught(t *testing.T) {
	leaveToTheRunners(t)
	each(t, testenv.Edits(t, "slips"), func(r *testenv.Repo, e testenv.Edit) { compareEdit(r, e).Exits(1).Has("differs: ", e.Says) })
}

func TestEachRunnersHonestTwinsPass(t *testing.T) {
	leaveToTheRunners(t)
	each(t, testenv.Edits(t, "twins"), func(r *testenv.Repo, e testenv.Edit) {
		compareEdit(r, e).Exits(0).Has("reached every changed function")
	})
}

func TestEachRunnersFarFetchedDifferencesRefuseNothing(t *testing.T) {
	leaveToTheRunners(t)
	each(t, testenv.Edits(t, "far-fetched"), func(r *testenv.Repo, e testenv.Edit) {
		compareEdit(r, e).Exits(0).Has("A call that no real caller may make differs")
	})
}
