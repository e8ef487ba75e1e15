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

// meeting is validation that passes a change only once it has been seen running for both.
const meeting = `n=$(cat a.txt b.txt | grep -c two); [ $n = 0 ] && exit; touch $STUB/judging$n
	until [ -e $STUB/judging1 ] && [ -e $STUB/judging2 ]; do sleep 0.02; done`

func TestWaitingChangesAreJudgedSideBySideAndHookedInTurn(t *testing.T) {
	r := testenv.New(t)
	r.Write("check.sh", meeting)
	r.Commit("")
	r.Hook("pre-commit", "git rev-parse HEAD >>$STUB/hooked")
	r.Agent(together + "echo two >>$(target)")
	r.Many("--jobs 2 --concurrent-validation --globs '*.txt' --max-refactors 2 --export ../out").Exits(0).Has("2 commits, 0 rejected")
	r.File("../hooked").Is(r.Sh("git rev-parse HEAD~2 HEAD~1"))

	tree := r.Sh("git rev-parse HEAD^{tree}; git reset -q --hard HEAD~2; rm ../judging*")
	r.Run("land ../out --concurrent-validation --validation-command 'sh check.sh'").Exits(0).Has("2 commits")
	r.Out("git rev-parse HEAD^{tree}").Is(tree)
}

func TestAVerdictIsVoidIfAChangeAheadFails(t *testing.T) {
	r := testenv.New(t)
	// The second change is green only on top of the first, which a hook then refuses.
	r.Write("check.sh", `if grep -q two b.txt; then grep -q two a.txt && touch $STUB/behind
		elif grep -q two a.txt; then touch $STUB/ahead; until [ -e $STUB/behind ]; do sleep 0.02; done; fi`)
	r.Commit("")
	r.Hook("pre-commit", "! grep -q two a.txt")
	r.Agent("[ $(target) = a.txt ] || await ahead; echo two >>$(target)")
	r.Many("--jobs 2 --concurrent-validation --globs '*.txt' --max-refactors 2").Exits(0).Has("0 commits, 2 rejected")
}

func TestTheRunSuggestsConcurrentValidationOnce(t *testing.T) {
	r := testenv.New(t)
	r.Commit("touch c.txt d.txt e.txt")
	r.Agent("echo two >>$(target); reach in$N; for n in 1 2 3 4 5; do await in$n; done")
	r.Write("../out", r.Many("--jobs 5 --globs '*.txt' --max-refactors 5 --validation-command 'sleep 2'").Exits(0).S)
	r.Out("grep -c 'add --concurrent-validation' ../out").Is("1")
}

var queueSeeds = flag.Int("queue-seeds", 2, "how many seeded runs the queue is put through")

// treeRule is red for a broken file, for two changes that exclude each other, and for one
// that needs another which is not there.
const treeRule = `! grep -qr broken --include='*.txt' . && [ $(cat f*.txt | grep -c rival) -le 1 ] && { ! grep -q needy f*.txt || grep -q rival f*.txt; }`

func TestTheQueueLandsNothingRedAndLosesNothing(t *testing.T) {
	t.Parallel()
	for seed := range *queueSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, random := testenv.New(t), rand.New(rand.NewPCG(uint64(seed), 22))
			r.Write("check.sh", "sleep 0.0$(($$ % 9)); "+treeRule+" && echo $(cat *.txt | cksum) >>$STUB/green")
			r.Commit("for n in $(seq 8); do echo one >f$n.txt; done; touch shared.txt; mkdir ../plans")
			for n := range 40 {
				kind := []string{"fine", "fine", "fine", "broken", "rival", "needy", "clash"}[random.IntN(7)]
				r.Write(fmt.Sprint("../plans/", n+1), fmt.Sprintf("%s 0.%02d\n", kind, random.IntN(20)))
			}
			r.Agent(`read -r kind pause <$STUB/plans/$N; sleep $pause; echo "$kind-$N-" >>$(target); [ $kind != clash ] || echo $N >>shared.txt; echo "$kind-$N-" >>$STUB/made`)
			const run = "run " + testenv.Stubbed + "--jobs 4 --concurrent-validation --globs 'f*.txt' --revisit --max-consecutive-failures 99 --max-refactors "
			for round := range 2 {
				calls := r.Calls() + 2 + random.IntN(6)
				running := r.Start(run + "10")
				r.Until("enough calls are made", func() bool { return r.Calls() >= calls })
				time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
				// It may meet the driver's lock, as a person's would.
				r.Sh(fmt.Sprintf("echo %d >user%[1]d; for try in $(seq 100); do git add user%[1]d && git commit -qm user%[1]d user%[1]d && break; sleep 0.05; done", round))
				if time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond); round == 0 {
					running.Signal(syscall.SIGKILL).Wait()
				} else {
					running.Wait().Exits(0)
				}
			}
			r.WantClean()
			r.Subjects().Has("user0", "user1", "continuous refactor")
			kept := r.Out("git log -p main").Lacks("Merge:")
			kept.S += r.Patches().S
			kept.Has(strings.Fields(r.Read("../made"))...)
			r.Out(`git clone -q . ../audit; cd ../audit; for commit in $(git rev-list --grep=Evidence: main); do
				git checkout -q $commit; { ` + treeRule + ` && grep -qx "$(echo $(cat *.txt | cksum))" ../green; } || git show; done`).Is("")
		})
	}
}
