package e2e

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

var (
	recipe    = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	shellStep = regexp.MustCompile(`(?m)^(?:[ -]{8}run: \|\n((?: {10}.*\n)+)|  (?:script|after_script): \|\n((?: {4}.*\n)+))`)
)

// forge is a project with a bare remote and a stub of gh, and gives the recipes of the manual.
func forge(t *testing.T, setup string) (r *testenv.Repo, recipes []string) {
	r = sandboxed(t).WithoutRaceDetector()
	// The stub keeps its count beside the calls.
	r.Sh("touch ../count ../paid")
	r.Env = append(r.Env, "CONTINUOUS_REFACTORING_SANDBOX_WRITE="+r.Path("../calls")+"\n"+r.Path("../count")+"\n"+r.Path("../paid"))
	r.Write(settingsFile, `{"with": "claude", "model": "m", "validation-command": "true"}`)
	r.Commit(setup + `; rm check.sh; mkdir ../bin; printf '#!/bin/sh\n[ $1 = auth ] || { for last; do :; done; cat $last >>$STUB/pull-requests; }' >../bin/gh; chmod +x ../bin/gh`)
	r.Sh("git clone -q --bare . ../remote; git -C ../remote config receive.advertisePushOptions true; git remote add origin ../remote")
	for _, found := range recipe.FindAllStringSubmatch(r.Run("help ci").S, -1) {
		recipes = append(recipes, found[1])
	}
	return r, recipes
}

// runStep runs one shell step of a recipe as a runner would, in the clone dir.
func runStep(r *testenv.Repo, dir, variables string, step []string) {
	r.T.Helper()
	r.Write("../step", step[1]+step[2])
	r.In(dir).Sh(`base=$(git rev-parse origin/main); mkdir -p $PWD-temp
		PATH=$STUB/bin:$PATH RUNNER_TEMP=$PWD-temp GITHUB_SHA=$base GITHUB_BASE_REF=main CI_COMMIT_SHA=$base CI_MERGE_REQUEST_DIFF_BASE_SHA=$base \
		PUSH_URL=$STUB/remote ` + variables + ` bash -e $STUB/step`)
}

func TestTheRecipesWorkAgainstABareRemote(t *testing.T) {
	r, recipes := forge(t, "mkdir patches out; echo 'for a dependency' | tee patches/dep.patch >out/kept")
	r.Agent(`[ $(target) != b.txt ] || grep -q two b.txt || echo two >>b.txt`)
	var branches []string
	for i, yaml := range recipes {
		r.Write(fmt.Sprintf("../recipe-%d.yml", i), yaml)
		job := fmt.Sprint("../job", i)
		r.Sh("rm -rf ~/.local; git clone -q ../remote " + job)
		for _, step := range shellStep.FindAllStringSubmatch(yaml, -1) {
			shards := []string{"1"}
			if strings.Contains(step[0], "$SHARD") {
				shards = []string{"1", "2", "3"}
			} else if strings.Contains(step[0], "refactoring land") {
				r.In(job).Sh("git reset -q --hard origin/main; git reflog expire --expire=now --all; git gc -q --prune=now")
			}
			for _, shard := range shards {
				runStep(r, job, "GITHUB_RUN_ID=1 CI_PIPELINE_ID=2 XDG_DATA_HOME=$PWD-data SHARD="+shard, step)
			}
		}
		// Work that waits on a branch would not be done again by the next recipe.
		for branch := range strings.FieldsSeq(r.Sh("git -C ../remote for-each-ref --format='%(refname:short)' 'refs/heads/*/*'")) {
			r.Out("git -C ../remote diff --name-only main " + branch + "; git -C ../remote branch -qD " + branch).Is("b.txt")
			branches = append(branches, branch)
		}
	}
	testenv.Text{T: t, What: "the branches", S: strings.Join(branches, " ")}.Is("refactor/1 sharded/1 refactor/2")
	r.File("../pull-requests").Has("b.txt").Lacks(r.Scratch)
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("the recipes ran, but actionlint is not installed to lint them")
	}
	r.Sh("actionlint ../recipe-0.yml ../recipe-1.yml ../recipe-2.yml")
}

func TestFiveNightsNeverPayTwice(t *testing.T) {
	r, recipes := forge(t, "git rm -q a.txt b.txt; echo 'x = 0' >fine.py")
	r.Agent(`file=$(target); echo "$file $(git hash-object $file)" >>$STUB/paid
		if [ $file = fine.py ] || grep -q tidy $file; then status commit 'No change'; else echo 'tidy = 1' >>$file; status commit "Tidy $file"; fi`)
	mornings := []string{
		"true",
		"git merge -q --squash origin/refactor/2; git commit -qm 'refactor: Nightly cleanups (#2)'; git push -q origin :refactor/2",
		"git merge -q origin/refactor/3; git revert -n HEAD; git commit -qm 'Revert it' -m \"This reverts commit $(git rev-parse HEAD).\" -m 'Keep it plain.'",
		"true", "true",
	}
	for i, morning := range mornings {
		night := fmt.Sprint(i + 1)
		if i < 4 {
			r.Commit("echo 'x = " + night + "' >f" + night + ".py")
		}
		// Each night has a new machine, and only the cache comes along.
		r.Sh("git push -q origin main; git clone -q ../remote ../night" + night + "; mkdir -p ../cache; rm -rf ~/.local; mkdir -p ~/.local/share; cp -R ../cache ~/.local/share/continuous-refactoring")
		for _, step := range shellStep.FindAllStringSubmatch(recipes[0], -1) {
			runStep(r, "../night"+night, "GITHUB_RUN_ID="+night, step)
		}
		r.Sh("rm -rf ../cache ../night" + night + "; cp -R ~/.local/share/continuous-refactoring ../cache; git fetch -q; " + morning)
	}
	r.Out("sort ../paid | uniq -d").Is("")
	// Each file is refactored once, and then seen to need nothing more.
	r.Out("cut -d' ' -f1 ../paid | sort | xargs").Is("f1.py f1.py f2.py f2.py f3.py f3.py f4.py f4.py fine.py")
	r.Out("git -C ../remote branch").Is("* main\n  refactor/1\n  refactor/3\n  refactor/4")
	r.Call(r.Calls(), "prompt").Has("Keep it plain.")
}
