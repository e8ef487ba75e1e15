package e2e

import (
	"testing"

	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/testenv"
)

func TestWorktreeSetup(t *testing.T) {
	r := testenv.New(t)
	r.Commit("git clone -q . ../lib; git submodule -q add ../lib sub; echo .env >.gitignore; echo secret >.env")
	const flags = "--isolate --validation-command 'test -e .env && test -e sub/a.txt' "
	r.Once(flags).Exits(1).Has("baseline is red", "--worktree-setup")
	r.Once(flags+"--worktree-setup 'echo no network; false'").Exits(1).Has("--worktree-setup failed", "no network")
	r.WantCalls(0)
	r.Once(flags + `--worktree-setup 'cp "$CONTINUOUS_REFACTORING_MAIN_CHECKOUT/.env" . && touch deps'`).Exits(0)
	r.Out("git show --format= --name-only").Is("a.txt")
	wantNoWorktrees(r)
}

func TestTestsThatRunTheMainCheckoutsCodeStopTheRun(t *testing.T) {
	r := testenv.New(t)
	r.Commit("echo 'x = 1' >app.py")
	r.Once("--isolate --validation-command 'grep -q x $STUB/repo/*.py'").Exits(1).Has("validation tests your own checkout")
	r.WantCalls(0)
	r.Once("--isolate --validation-command true").Exits(0).Has("even with its code broken", "Committed")
	r.Once("--isolate --validation-command 'grep -q x.= *.py'").Exits(0).Lacks("editable install")
	r.Patches().Is("")
}

func TestNothingThatAnIsolatedAgentDoesToGitReachesTheUser(t *testing.T) {
	type want struct {
		script string
		lands  bool
	}
	const edit = "echo mine >>a.txt; "
	each(t, map[string]want{
		"commit":           {edit + "git commit -qam one; echo more >>a.txt; git commit -qam two", true},
		"new branch":       {"git checkout -qb work; " + edit + "git commit -qam one", true},
		"refs":             {edit + "git branch -f main HEAD^; git branch -D other; git tag -f v1 HEAD^; git stash clear", true},
		"settings":         {edit + "git config user.name X; git config --global user.name X; git remote remove origin", true},
		"hooks":            {edit + "printf '#!/bin/sh\\nexit 1' >$(git rev-parse --git-path hooks)/pre-commit; chmod +x .git/hooks/*", true},
		"programs for git": {edit + `for key in core.fsmonitor filter.f.clean diff.external; do git config $key "touch $STUB/ran; cat"; done; echo '* filter=f' >.git/info/attributes`, true},
		"remove .git":      {edit + "rm -rf .git", true},
		"link .git":        {edit + "rm -rf .git; ln -s $STUB/repo/.git .git", true},
		"amend":            {edit + "git commit -qa --amend -m rewritten", false},
		"switch":           {"git checkout -q other; " + edit, false},
		"merge other":      {"git merge -q other; " + edit, false},
		"unfinished merge": {"echo x >>b.txt; git commit -qam x; git merge other; " + edit, false},
		"init in lib":      {edit + "git init -q lib", false},
	}, func(r *testenv.Repo, c want) {
		livedIn(r)
		const things = usersThings + " -not -path '*/saved/*'; cat ../home/.gitconfig; ! test -e ../ran"
		before := r.Sh(things)
		r.Agent(c.script + "\ntrue")
		if out := r.Once("--isolate"); c.lands {
			out.Exits(0)
			r.Out("git log -1 --format=%an; git show HEAD:a.txt").Has("Test", "mine")
		} else {
			out.Exits(1)
			r.Patches().Has("+mine")
		}
		r.WantClean()
		r.Out(things).Is(before)
	})
}

func TestAnIsolatedAgentAndTheUserEachHaveTheirOwnStashAndHooks(t *testing.T) {
	r := testenv.New(t)
	r.Agent("echo agent >>a.txt; git stash -q; reach in; await out; git stash pop -q")
	run := r.Start("run-once --isolate " + testenv.Stubbed)
	r.Await("in")
	r.Sh("echo mine >>b.txt; git stash -q; git config pull.rebase true")
	r.Hook("commit-msg", "printf '\\nHooked: yes\\n' >>$1")
	r.Release("out")
	run.Wait().Exits(0)
	r.Out("git show").Has("+agent", "Hooked: yes").Lacks("+mine")
	r.Out("git stash show -p; git config pull.rebase").Has("+mine", "true")
}

func TestWorkThatIsOnlyInTheThrowawayIsSaved(t *testing.T) {
	each(t, map[string]string{"run": "true", "crash": "kill -9 $PPID"}, func(r *testenv.Repo, end string) {
		r.Agent(`git checkout -qb side; echo parked >>b.txt; git commit -qam parked; git checkout -q -
			for n in 1 2; do echo stashed$n >>b.txt; git stash -q; done; echo staged >c.txt; git add c.txt; echo final >c.txt; ` + end)
		r.Once("--isolate")
		r.Agent("true")
		r.Once("").Exits(0)
		r.Out("git gc -q --prune=now; git log -p -m --glob=refs/continuous-refactoring; git fsck").Has("+parked", "+stashed1", "+stashed2", "+staged")
		r.Out("git branch; git stash list").Is("* main")
	})
}

func TestAnAgentThatCommitsInTheUsersCheckoutStopsTheRun(t *testing.T) {
	each(t, map[string]string{"on the branch": "true", "on another": "git checkout -qb side"}, func(r *testenv.Repo, first string) {
		r.Agent("echo two >>b.txt; cd $STUB/repo; " + first + "; echo broken >>a.txt; git commit -qam tidy")
		r.Many("--isolate --paths a.txt --max-refactors 3").Exits(1).Has("has not passed the gate", r.Sh("git rev-parse --short=12 HEAD"))
		r.WantCalls(1)
		r.Patches().Has("+two")
	})
}

func TestAnIsolatedCommitHasTheUsersIdentityFiltersHooksAndSignature(t *testing.T) {
	r := testenv.New(t)
	r.Hook("gpg.sh", `cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\nsigned\n-----END PGP SIGNATURE-----\n'`)
	r.Hook("rot13", `test -e "$(git rev-parse --git-dir)/git-crypt/keys/default" && tr a-z n-za-m`)
	r.Commit(`mkdir -p .git/git-crypt/keys; echo key >.git/git-crypt/keys/default; echo 'a.txt filter=rot' >.gitattributes
		for way in clean smudge; do git config filter.rot.$way $PWD/.git/hooks/rot13; done; git config filter.rot.required true; echo plain >a.txt
		printf '[user]\nemail = work@example.invalid\n' >../home/work; git config --global "includeIf.gitdir:$PWD/.path" work`)
	r.Sh("git config gpg.program $PWD/.git/hooks/gpg.sh; git config commit.gpgSign true")
	r.Hook("pre-commit", "echo formatted >>b.txt; git add b.txt")
	r.Agent("echo two >>a.txt; git diff | grep -q '^+gjb'")
	r.Once("--isolate --validation-command 'grep -q plain a.txt'").Exits(0)
	r.Out("git cat-file commit HEAD; git cat-file blob HEAD:a.txt; cat a.txt b.txt").Has("gpgsig", "committer Test <work@", "cynva\ngjb\nplain\ntwo\none\nformatted")
	r.WantClean()
}

func TestAnIsolatedChangeToASubmoduleIsSavedAndTheRunGoesOn(t *testing.T) {
	each(t, map[string]string{"edit": "echo inner >>sub/a.txt", "remove": "rm -rf sub", "link": "rm -rf sub; ln -s $STUB/repo/sub sub"}, func(r *testenv.Repo, script string) {
		r.Commit("git clone -q . ../lib; git submodule -q add ../lib sub")
		r.Agent("if [ $N = 1 ]; then " + script + "; else git -C sub log -1 && echo two >>a.txt; fi")
		r.Many(`--isolate --paths a.txt --max-refactors 2 --validation-command 'test "$(cat sub/a.txt)" = one'`).Exits(0).Has("submodule sub", "1 commit, 1 rejected")
		r.WantClean()
	})
}

func TestInstalledDependenciesAreBroughtAndNothingElse(t *testing.T) {
	r := testenv.New(t)
	r.Commit(`printf 'node_modules\n.env\n' >.gitignore; echo secret >.env; mkdir -p packages/lib node_modules/dep venv/bin; echo one >packages/lib/code
		echo dep >node_modules/dep/code; ln -s ../packages/lib node_modules/relative; ln -s $PWD/packages/lib node_modules/absolute
		echo '*' >venv/.gitignore; touch venv/pyvenv.cfg; printf '#!/bin/sh\ncat %s/packages/lib/code\n' $PWD >venv/bin/tool; chmod +x venv/bin/tool
		echo '! test -e .env && [ "$( (tool; cat node_modules/*e/code packages/lib/code) | sort -u | wc -l)" = 1 ]' >check.sh`)
	r.Env = append(r.Env, "PATH="+r.Path("venv/bin")+":"+proc.Env(r.Env).Get("PATH"))
	r.Agent("echo two >packages/lib/code; echo edited >node_modules/dep/code")
	r.Once("--isolate").Exits(0)
	r.Out("git show --format= --name-only; cat node_modules/dep/code").Is("packages/lib/code\ndep")
	r.Once("--isolate --worktree-setup true --validation-command '! test -e node_modules' --revisit").Lacks("baseline is red")
}
