package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"continuous-refactoring/internal/testenv"
)

func TestARollbackBringsBackWhatTheFilesReallyHeld(t *testing.T) {
	each(t, map[string]string{
		"clean filter":   `git config filter.strip.clean "sed /^output/d"; echo 'a.txt filter=strip' >.gitattributes; printf 'code\noutput\n' >a.txt; git add -A; git commit -qm one`,
		"the same size":  `git config filter.hide.clean "sed s/key=.../key=XXX/"; echo 'a.txt filter=hide' >../rules; git config core.attributesFile $STUB/rules; echo key=abc >a.txt; git commit -qam one`,
		"mixed ends":     `echo 'a.txt text' >.gitattributes; printf 'a\r\nb\n' >a.txt; git add -A; git commit -qm one`,
		"committed CRLF": `printf 'a\r\n' >a.txt; touch -t 202001010000 a.txt; git commit -qam one; echo 'a.txt text' >.gitattributes; git add .gitattributes; git commit -qm two`,
	}, func(r *testenv.Repo, setup string) {
		r.Sh(setup)
		before := r.Sh("cksum a.txt")
		r.Agent("echo broken >>a.txt")
		r.Once("").Exits(1).Has("git apply")
		r.Out("cksum a.txt").Is(before)
		r.Agent("echo two >>b.txt")
		r.Once("").Exits(0)
		r.Out("git show --format= --name-only").Is("b.txt")
	})
}

func TestAnEditThatAFilterHidesIsPutAside(t *testing.T) {
	r := testenv.New(t)
	r.Commit(`git config filter.strip.clean "sed /^output/d"; echo 'n.nb filter=strip' >.gitattributes; printf 'code\noutput 1\n' >n.nb`)
	r.Agent(`printf 'code\noutput 22\n' >n.nb; echo broken >>a.txt`)
	r.Once("").Exits(1).Has("kept n.nb")
	r.Out("cat n.nb .git/continuous-refactoring/saved/*/n.nb; git status --short").Is("code\noutput 1\ncode\noutput 22")
}

func TestPassingTroublesDoNotEndTheRun(t *testing.T) {
	type want struct{ setup, flags string }
	const gc = ` --validation-command 'git -C $STUB/repo gc -q --prune=now && sh -n check.sh'`
	each(t, map[string]want{
		"gc":           {"", gc},
		"gc, isolated": {"", "--isolate" + gc},
		"a swap file":  {"touch .a.txt.swp", ""},
		"a lock":       {"", `--isolate --validation-command 'cd $STUB; lock=$PWD/repo/.git/index.lock; cd -; ! grep -q two a.txt || { touch $lock; env -i PATH=$PATH perl -MPOSIX -e "fork and exit; setsid; close STDOUT; close STDERR; sleep 1; unlink q{$lock}"; sleep 0.2; }'`},
		"a signature": {`printf '#!/bin/sh\ncat >/dev/null; mkdir $STUB/once && exit 2\nprintf "\\n[GNUPG:] SIG_CREATED \\n" >&2; printf -- "-----BEGIN PGP SIGNATURE-----\\n\\nx\\n-----END PGP SIGNATURE-----\\n"' >../sign
			chmod +x ../sign; git config gpg.program $STUB/sign; git config commit.gpgSign true`, ""},
	}, func(r *testenv.Repo, c want) {
		r.Sh(c.setup)
		r.Agent("echo two >>a.txt")
		r.Once(c.flags).Exits(0).Has("Committed")
		r.Out("git show --format= --name-only; git for-each-ref refs/continuous-refactoring").Is("a.txt")
	})
}

func TestAnExperimentSurvivesGC(t *testing.T) {
	r := testenv.New(t)
	r.Once("--isolate --validation-command 'git -C $STUB/repo gc -q --prune=now'").Exits(1).Has("passes with all the worker's code broken")
}

func TestAnExportCarriesWhatIsInLFS(t *testing.T) {
	r := testenv.New(t)
	const id = "2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881" // Of "x".
	r.Sh(`git config filter.lfs.clean "cat >/dev/null; printf 'version https://git-lfs.github.com/spec/v1\noid sha256:` + id + `\nsize 1\n'"; git config filter.lfs.smudge 'cat >/dev/null; printf x'`)
	r.Commit("echo '*.bin filter=lfs' >.gitattributes")
	r.Agent("printf x >new.bin")
	r.Once("--export ../out").Exits(0)
	r.Sh("git reset -q --hard HEAD^")
	r.Run("land ../out --validation-command true").Exits(0)
	r.File(".git/lfs/objects/2d/71/" + id).Is("x")
}

func TestCheckBlamesAMergeOnlyForItsOwnChanges(t *testing.T) {
	r := testenv.New(t)
	r.Commit(`printf '{\n"scripts": {"test": "one"},\n"a": 1,\n"b": 2,\n"c": 3\n}\n' >package.json`)
	r.Sh(`git checkout -qb pr; sed -i.bak s/3/4/ package.json; git commit -qam own; git checkout -q main; sed -i.bak s/one/two/ package.json; git commit -qam theirs
		rm *.bak; git checkout -q pr; git merge -q --no-edit main`)
	r.Run("check main..HEAD").Exits(0)
	r.Sh("sed -i.bak s/two/true/ package.json; git commit -qa --amend --no-edit")
	r.Run("check main..HEAD").Exits(1).Has("package.json:2: protected")
}

func TestAgentsOfOtherVersionsAndMoods(t *testing.T) {
	type want struct {
		agent, flags string
		code         int
		says         string
	}
	const result = `{"type":"result","result":"Done.","usage":{"input_tokens":1},"modelUsage":{"a":{"inputTokens":1},"b":{"inputTokens":700,"cacheReadInputTokens":70,"outputTokens":6}}}`
	each(t, map[string]want{
		"a subagent's tokens": {"echo two >>a.txt; echo '" + result + "' | raw", "--with claude", 0, "777 tokens"},
		"a call cut short":    {`echo '{"type":"assistant","message":{"id":"m","usage":{"input_tokens":55}}}' | raw 9`, "--with claude", 4, "55 tokens"},
		"unknown wording":     {`echo '{"type":"turn.failed","error":{"message":"Something new"}}' | raw 1`, "", 6, "Something new"},
		"no connection":       {`echo '{"type":"turn.failed","error":{"message":"error sending request: Connection refused"}}' | raw 1`, "", 6, "Connection refused"},
		"a subagent cut off": {`echo two >>a.txt; printf '%s\n' '{"type":"system","subtype":"task_started","task_id":"t"}' '` + result +
			`' '{"type":"system","subtype":"task_notification","task_id":"t","status":"stopped"}' | raw`, "--with claude", 4, "before its subagent had finished"},
		"too long a prompt":  {`echo '{"type":"turn.failed","error":{"message":"Out of room in the context window"}}' | raw 1`, "", 4, "context window"},
		"a flag that is new": {`if grep -q ephemeral $CALL/args; then echo "error: unexpected argument '--ephemeral' found" >&2; raw 2 </dev/null; fi; echo two >>a.txt`, "", 0, "Committed"},
	}, func(r *testenv.Repo, c want) {
		r.Agent(c.agent)
		r.Once("--detailed-exit-codes " + c.flags).Exits(c.code).Has(c.says)
	})
}

var kills = flag.Int("kills", 0, "how many runs to kill at a seeded moment")

// Whenever a run is killed, the next one goes on by itself, and no edit of the agent is lost.
func TestKills(t *testing.T) {
	if *kills == 0 {
		t.Skip("takes minutes; run `make test-kills`")
	}
	const rounds = 20
	for first := 0; first < *kills; first += rounds {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			r, random := testenv.New(t), rand.New(rand.NewPCG(uint64(first), 0))
			r.Hook("pre-commit", "sed 's/  */ /g' a.txt >$STUB/tidy; cmp -s $STUB/tidy a.txt || { cp $STUB/tidy a.txt; git add a.txt; }")
			r.Agent(`echo "work-$N-  x" >>a.txt; echo "work-$N-" >>$STUB/made`)
			started := time.Now()
			r.Once("").Exits(0)
			whole := time.Since(started)
			for range rounds {
				run := r.Start("run-once " + testenv.Stubbed + []string{"", "--isolate"}[random.IntN(2)])
				time.Sleep(time.Duration(random.Int64N(int64(whole))))
				syscall.Kill(run.PID(), syscall.SIGKILL)
				run.Wait()
				r.Once("").Exits(0).Has("Committed")
				r.WantClean()
			}
			kept := r.Sh("git log --all -p") + r.Patches().S
			for _, work := range strings.Fields(r.Read("../made")) {
				if !strings.Contains(kept, work) {
					t.Errorf("%s is lost", work)
				}
			}
			r.Out("ls $TMPDIR; find $XDG_DATA_HOME -name 'worktrees-*'").Is("continuous-refactoring")
		})
	}
}
