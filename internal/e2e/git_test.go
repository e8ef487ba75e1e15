package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

// livedIn gives the repository what a real one has: history, another branch, a
// tag, a stash entry and ignored files.
func livedIn(r *testenv.Repo) {
	r.Commit(`printf '/.env\n/lib/key\ncache/\n' >.gitignore; mkdir lib cache far; echo far >far/x; echo secret >lib/key; git remote add origin ../nowhere; echo lib >lib/c.txt; echo secret >.env; echo warm >cache/x`)
	r.Sh(`git tag v1; git checkout -qb other; echo theirs >other.txt; echo theirs >>b.txt; git add -A; git commit -qm "on other"; git checkout -q main
		echo stashed >>b.txt; git stash -q`)
}

const usersThings = `git for-each-ref refs/heads/other refs/tags; git for-each-ref --format='%(refname)' refs/heads; git stash list --format='%H %gs'
	cat .env lib/key cache/x .git/config; git ls-files -v .env cache; ls .git/hooks; find . -name .git`

func TestWhateverTheAgentDoesToGit(t *testing.T) {
	type want struct {
		script string
		lands  bool
	}
	const edit = "echo mine >>a.txt; "
	cases := map[string]want{
		"commit":             {edit + "git commit -qam one; echo more >>a.txt; git commit -qam two", true},
		"commit and reset":   {"echo x >>b.txt; git commit -qam x; git reset -q --hard HEAD^; " + edit, true},
		"new branch":         {"git checkout -qb work; " + edit + "git commit -qam one", true},
		"detach":             {"git checkout -q --detach; " + edit + "git commit -qam one", true},
		"move other branch":  {edit + "git branch -f other main; git tag -f v1 main^; git tag v2", true},
		"delete branch":      {edit + "git branch -D other; git tag -d v1", true},
		"rename branch":      {edit + "git branch -m renamed", true},
		"own stash":          {"echo x >>b.txt; git stash -q; " + edit, true},
		"assume-unchanged":   {"git update-index --assume-unchanged a.txt; " + edit, true},
		"skip-worktree":      {"git update-index --skip-worktree a.txt; " + edit, true},
		"force-add ignored":  {edit + "git add -f .env; git commit -qam one", true},
		"stale index lock":   {edit + ": >.git/index.lock", true},
		"directory to link":  {edit + "rm -r far; ln -s cache far", true},
		"file to directory":  {edit + "rm b.txt; mkdir b.txt; echo x >b.txt/x", true},
		"odd names":          {edit + `echo x >':(glob)*'; echo x >"$(printf 'new\nline')"; echo x >./-n; echo x >"$(printf '\377')" || true`, true},
		"stash everything":   {"git stash -aq; " + edit, true},
		"move ignored files": {edit + "git mv lib src", true},
		"bury ignored files": {edit + "rm far/x; mv lib far/x; echo broken >>a.txt", false},
		"remove the remote":  {edit + "git remote remove origin", false},
		"amend":              {edit + "git commit -qa --amend -m rewritten", false},
		"reset":              {"git reset -q --hard HEAD^; " + edit, false},
		"switch":             {"git checkout -q other; " + edit + "git commit -qam one", false},
		"orphan":             {"git checkout -q --orphan void; " + edit + "git commit -qam one", false},
		"merge other":        {"git merge -q other; " + edit, false},
		"unfinished merge":   {"echo x >>b.txt; git commit -qam x; git merge other; " + edit, false},
		"unfinished rebase":  {"echo x >>b.txt; git commit -qam x; git rebase other; " + edit, false},
		"pop user's stash":   {"git stash; git stash pop; " + edit, false},
		"empty gitignore":    {edit + ": >.gitignore; git add -A", false},
		"hide new file":      {edit + "echo x >hidden; echo hidden >>.gitignore", false},
		"init in new dir":    {edit + "git init -q nested; echo x >nested/x", false},
		"init in lib":        {edit + "git init -q lib", false},
		"change settings":    {edit + "git config core.hooksPath /dev/null", false},
		"add a hook":         {edit + "echo 'exit 0' >.git/hooks/pre-commit", false},
		"exclude a new file": {edit + "echo x >hidden; echo hidden >>.git/info/exclude", false},
	}
	each(t, cases, func(r *testenv.Repo, c want) {
		livedIn(r)
		before, base := r.Sh(usersThings), r.Sh("git rev-parse HEAD")
		r.Agent(c.script + "\ntrue")
		if out := r.Once(""); c.lands {
			out.Exits(0)
			r.Out("git rev-parse HEAD^").Is(base)
			r.Out("git show HEAD:a.txt").Has("mine")
			r.Out("git ls-files -v a.txt").Is("H a.txt")
		} else {
			out.Exits(1)
			r.Out("git rev-parse HEAD").Is(base)
			r.Patches().Has("+mine")
		}
		r.WantClean()
		r.Out(usersThings + "; ! test -e hidden").Is(before)
		r.Patches().Lacks("secret")
	})
}

func TestUndoneCommitsAndStagedWorkStayReachable(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`git checkout -qb side; echo parked >>b.txt; git commit -qam parked; git checkout -q main
		echo staged >c.txt; git add c.txt; echo final >c.txt`)
	out := r.Once("").Exits(0)
	r.Out("git show " + out.Find(`kept the attempt's side as (\S+)`)).Has("+parked")
	r.Out("git show " + out.Find(`kept what was staged .* as (\S+)`)).Has("+staged")
}

func TestTheUsersCommitsStay(t *testing.T) {
	const commit = "echo user >u.txt; git add u.txt; git commit -qm user"
	type want struct{ agent, validation, subjects string }
	each(t, map[string]want{
		"during a good try":      {"echo two >>a.txt; reach in; await out", "true", "continuous refactor: run-once\nuser\nstart"},
		"during a red try":       {"echo broken >>a.txt; reach in; await out", "sh check.sh", "user\nstart"},
		"on the agent's commit":  {"echo broken >>a.txt; git commit -qam agent; reach in; await out", "sh check.sh", "user\nstart"},
		"under the agent's":      {"reach in; await out; echo two >>a.txt; git commit -qam agent", "true", "continuous refactor: run-once\nuser\nstart"},
		"reset away by an agent": {"reach in; await out; git reset -q --hard HEAD^; echo broken >>a.txt", "sh check.sh", "user\nstart"},
		"during validation": {"echo two >>a.txt", "! grep -q two a.txt || { touch ../in; until [ -e ../out ]; do sleep 0.02; done; }",
			"continuous refactor: run-once\nuser\nstart"},
	}, func(r *testenv.Repo, c want) {
		r.Agent(c.agent)
		run := r.Start("run-once " + testenv.Stubbed + "--validation-command '" + c.validation + "'")
		r.Await("in")
		r.Sh(commit + "; git branch mine main^; git tag mark")
		r.Release("out")
		run.Wait()
		r.Subjects().Is(c.subjects)
		r.Out("cat u.txt; git show main:u.txt; git branch --list mine; git tag").Is("user\nuser\n  mine\nmark")
		r.Out("git log -p main").Lacks("+broken")
		r.WantClean()
	})
}

func TestASwitchByTheUserStopsTheRun(t *testing.T) {
	r := testenv.New(t)
	r.Agent("git branch; git checkout b.txt; echo two >>a.txt; reach in; await out")
	run := r.Start("run " + testenv.Stubbed + "--paths a.txt --max-refactors 2")
	r.Await("in")
	r.Sh("git checkout -qb mine")
	r.Release("out")
	run.Wait().Exits(1).Has("another branch was checked out")
	r.Out("git status -sb; git log --all --format=%s").Is("## mine\nstart")
	r.Patches().Has("+two")
}

func TestEditsMadeDuringAnAttemptAreSaved(t *testing.T) {
	r := testenv.New(t)
	r.Agent("echo broken >>a.txt; reach in; await out")
	run := r.Start("run-once " + testenv.Stubbed).AwaitOutput("is in use")
	r.Await("in")
	r.Write("draft.txt", "the user's draft\n")
	r.Release("out")
	run.Wait().Exits(1)
	r.Patches().Has("+the user's draft")
}

func TestHooks(t *testing.T) {
	type want struct {
		hook, script string
		says, lands  string
	}
	each(t, map[string]want{
		"refuses":                  {"pre-commit", "echo 'lint: no'; exit 1", "lint: no", ""},
		"refuses the message":      {"commit-msg", "echo 'bad subject' >&2; exit 1", "bad subject", ""},
		"hangs":                    {"pre-commit", "echo $$ >>$STUB/pids; exec sleep 600", "timed out", ""},
		"rewrites well":            {"pre-commit", "echo formatted >>a.txt; git add a.txt", "Committed", "one\ntwo\nformatted"},
		"rewrites badly":           {"pre-commit", "echo broken >>a.txt; git add a.txt", "FAIL: a file is broken", ""},
		"rewrites and refuses":     {"pre-commit", "grep -q formatted a.txt || { echo formatted >>a.txt; exit 1; }", "Committed", "one\ntwo\nformatted"},
		"amends afterwards, badly": {"post-commit", "grep -q broken a.txt || { echo broken >>a.txt; git commit -qa --amend --no-edit; }", "Committed", "one\ntwo"},
		"adds everything":          {"pre-commit", "git add -A", "Committed", "one\ntwo"},
	}, func(r *testenv.Repo, c want) {
		r.Hook(c.hook, c.script)
		limit := "60"
		if c.says == "timed out" {
			limit = "3"
			defer r.WantDead()
		}
		out := r.Once("--validation-timeout " + limit + " --validation-command 'touch litter; sh check.sh'")
		if out.Has(c.says); c.lands == "" {
			out.Exits(1)
			r.Subjects().Is("start")
			r.Patches().Has("+two")
		} else {
			r.Out("git show HEAD:a.txt").Is(c.lands)
			r.Out("git ls-files").Lacks("litter")
			r.Subjects().Is("continuous refactor: run-once\nstart")
		}
		r.WantClean()
	})
}

func TestSigningIsHonoured(t *testing.T) {
	r := testenv.New(t)
	r.Hook("gpg.sh", `cat >/dev/null; [ ! -e $STUB/no-key ] || exit 2; printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\nsigned\n-----END PGP SIGNATURE-----\n'`)
	r.Sh("git config gpg.program $PWD/.git/hooks/gpg.sh; git config commit.gpgSign true")
	r.Once("").Exits(0)
	r.Out("git cat-file commit HEAD").Has("gpgsig")
	r.Release("no-key")
	r.Many("--paths a.txt --max-refactors 3").Exits(1).Has("git cannot commit")
	r.WantCalls(2)
	r.WantClean()
}

func TestKindsOfCheckout(t *testing.T) {
	each(t, map[string]string{
		"linked worktree": "git worktree add -qb side ../work",
		"detached":        "git clone -q . ../work; cd ../work; git checkout -q --detach",
		"sparse":          "git clone -q . ../work; cd ../work; git sparse-checkout init --cone",
		"in a submodule":  "git init -q ../top; cd ../top; git submodule -q add ../repo work; ln -s top/work ../work",
		"without reflogs": "git -c core.logAllRefUpdates=false clone -q . ../work; cd ../work; git config core.logAllRefUpdates false",
		"hostile settings": `git clone -q . ../work; cd ../work; for setting in status.showUntrackedFiles=no diff.noprefix=true diff.external=false \
			color.ui=always core.ignoreStat=true commit.cleanup=strip core.commentChar=W diff.context=0 format.pretty=oneline; do git config ${setting%=*} ${setting#*=}; done`,
	}, func(r *testenv.Repo, setup string) {
		r.Commit("mkdir far; echo far >far/away.txt")
		r.Sh(setup)
		w := r.In("../work")
		head := w.Sh("git symbolic-ref -q HEAD || true; ls")
		r.Agent(`echo $N >new$N.txt; if [ $N = 1 ]; then echo broken; else echo two; fi >>a.txt; git commit -qam own`)
		hooked := w.In(".")
		hooked.Env = append(hooked.Env, "GIT_DIR="+r.Path(".git"), "GIT_INDEX_FILE=/nonexistent")
		patch := hooked.Many("--paths a.txt --max-refactors 2").Exits(0).Find(`git apply (\S+)`)
		w.Out("git log --format=%s").Is("continuous refactor: specified paths\nsetup\nstart")
		w.Out("git log -1 --format=%b; git ls-tree -r --name-only HEAD").Has("Why:", "far/away.txt", "new2.txt").Lacks("new1.txt")
		w.Out("git status --porcelain -uall; git symbolic-ref -q HEAD || true; ls | grep -v new2").Is(head)
		r.Sh("git apply " + patch)
	})
}

func TestFilesHiddenFromGitStatusAreNotOverwritten(t *testing.T) {
	r := testenv.New(t)
	r.Sh("git update-index --assume-unchanged b.txt")
	r.Agent("echo two >>b.txt")
	r.Once("").Exits(0)
	r.Out("git show HEAD:b.txt; git ls-files -v b.txt").Is("one\ntwo\nh b.txt")
	r.Write("b.txt", "local\n")
	r.Once("").Exits(1).Has("b.txt", "assume-unchanged")
	r.File("b.txt").Is("local")
}

func TestEditsToASubmoduleAreSavedAndUndone(t *testing.T) {
	each(t, map[string]string{
		"edit":   "echo inner >>sub/a.txt; echo inner >sub/new.txt",
		"commit": "cd sub; echo inner >>a.txt; git commit -qam inner; cd ..; git commit -qam bump",
		"remove": "rm -rf sub; mkdir sub; echo inner >sub/new.txt",
	}, func(r *testenv.Repo, script string) {
		r.Commit("git clone -q . ../lib; git submodule -q add ../lib sub")
		r.Once("").Exits(0)
		r.Agent(script)
		patch := r.Once("").Exits(1).Has("submodule sub").Find(`git apply (\S+)`)
		r.WantClean()
		r.Out("git -C sub log --format=%s; cat sub/a.txt").Is("start\none")
		r.Out("git apply " + patch + "; cat sub/*.txt").Has("inner")
	})
}

func TestUnfinishedOperationsAreRefusedUntouched(t *testing.T) {
	each(t, map[string]string{"merge": "merge other", "rebase": "rebase other", "cherry-pick": "cherry-pick other", "bisect": "bisect start"}, func(r *testenv.Repo, command string) {
		livedIn(r)
		r.Commit("echo ours >>b.txt")
		r.Sh("git " + command + " || true")
		before := r.Sh("git status; cat b.txt")
		r.Once("").Exits(1).Has("is in progress")
		r.Out("git status; cat b.txt").Is(before)
		r.WantCalls(0)
	})
}

func TestAChangeThatCannotBeSavedIsNotReset(t *testing.T) {
	r := testenv.New(t)
	r.Agent("echo broken >>a.txt; for project in " + r.State("projects") + "/*; do touch $project/failures; done")
	r.Many("--paths a.txt --max-refactors 3").Exits(1).Has("left as it is", "not a directory")
	r.File("a.txt").Has("broken")
	r.WantCalls(1)

	r.Sh("rm " + r.State("projects/*/failures"))
	r.Agent("true")
	r.Once("").Exits(0).Has("recovered")
	r.Patches().Has("+broken")

	r.Sh("for project in " + r.State("projects") + "/*; do rm -r $project; touch $project; done")
	r.Once("").Exits(1).Has("cannot write to the state directory")
	r.WantCalls(2)
}

func TestWhatTheUserTakesOutOfACommitStays(t *testing.T) {
	r := testenv.New(t)
	r.Commit("echo mine >c.txt; git branch side; echo x >>b.txt; git stash -q")
	r.Agent("git stash list; git log -1 rel; echo two >>a.txt; reach in; await out")
	run := r.Start("run-once " + testenv.Stubbed)
	r.Await("in")
	r.Sh("git reset -q HEAD^; git stash drop -q; git tag rel")
	r.Release("out")
	run.Wait().Exits(1).Has("reset or amended")
	r.Out("git status --porcelain; git stash list; git tag; cat c.txt").Is("?? c.txt\nrel\nmine")
	r.Patches().Has("+two")
}
