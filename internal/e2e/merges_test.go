package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

func TestAMergeAnswersForWhatItAddsToTheAutomaticOne(t *testing.T) {
	r := testenv.New(t)
	r.Commit("seq 30 >a.txt; git branch -f base")
	r.Sh("git checkout -qb work; echo 0 | cat - a.txt >../a; cp ../a a.txt; git commit -qam top; git checkout -q main")
	r.Commit("seq 20 >>a.txt; echo '# more' >>check.sh")
	const check = "check --validation-command 'sh check.sh' --max-diff-lines 5 "
	r.Sh("git checkout -q work; git merge -q --no-commit main")
	r.Run(check).Exits(0)
	r.Sh("git commit -qm merge")
	r.Run(check + "main..HEAD").Exits(0)
	r.Sh("git reset -q --hard HEAD^; git merge -q -s ours -m merge main")
	r.Run(check + "main..HEAD").Exits(1).Has("check.sh")
}

func TestAConflictIsNotResolvedByDroppingATest(t *testing.T) {
	r := testenv.New(t)
	r.Commit(`printf 'def test_one():\n    assert one() == 1\n' >test_a.py; printf 'def one(): return 1\ndef two(): return 2\ndef three(): return 3\n' >a.py`)
	r.Sh(`git checkout -qb work; printf '\ndef test_two():\n    assert two() == 2\n' >>test_a.py; git commit -qam two; git checkout -q main`)
	const three = `printf '\ndef test_three():\n    assert three() == 3\n' >>test_a.py`
	r.Commit(three)
	const check = "check --validation-command 'sh check.sh' main..HEAD"
	r.Sh("git checkout -q work; git merge -q main || git checkout -q --ours test_a.py; git commit -qam merge")
	r.Run(check).Exits(1).Has("test_three")
	r.Sh(three + "; git commit -qa --amend --no-edit")
	r.Run(check).Exits(0)
}

func TestLandSaysWhyGitCannotReadAPatch(t *testing.T) {
	r := testenv.New(t)
	r.Sh(`printf 'From: A <a@example.com>\nSubject: Tidy\nContent-Type: text/plain; charset=no-such-charset\n\nBody\n' >../odd.patch`)
	r.Run("land ../odd.patch --validation-command 'sh check.sh'").Exits(1).Has("it is not a patch", "no-such-charset")
}

func TestLandTakesASeriesAsItWasSaved(t *testing.T) {
	r := testenv.New(t)
	r.Sh(`echo two >>a.txt; git commit -qam 'Tidy → arrows'; git format-patch -q -1 --cover-letter -o ../series; git reset -q --hard HEAD^
		for f in ../series/*; do awk '{ printf "%s\r\n", $0 }' $f >../crlf; cp ../crlf $f; done; git config i18n.commitEncoding ISO-8859-1`)
	r.Run("land ../series --validation-command 'sh check.sh'").Exits(0)
	r.Out("git log -1 --encoding=UTF-8 --format=%s; cat a.txt").Is("Tidy → arrows\none\ntwo")
}
