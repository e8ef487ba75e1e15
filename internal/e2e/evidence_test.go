package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

func TestLandRepeatsNoClaimOfAnotherMachine(t *testing.T) {
	r := testenv.New(t)
	r.Agent("if [ $ROLE = review ]; then echo 'review: approve'; else echo two >>a.txt; status commit 'Shorter.'; fi")
	r.Once("--review-with claude --review-model judge --export ../out").Exits(0)
	r.Sh("git reset -q --hard HEAD^")
	r.Run("land ../out --validation-command true").Exits(0)
	r.Out("git log -1 --format=%B").Has("Why:\nShorter.\n\nValidation:\ntrue\n").Lacks("check.sh", "second agent")
}

func TestCodeInAPlanIsRefusedAndTheNextTryIsTold(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "at-expand")
	r.Agent(planner(`planning.expand) echo plan >$DIR/plan.md; phase 1-add; [ $N != 1 ] || echo 'not Go' >$DIR/sketch.go ;;`))
	r.Many(focus).Exits(0).Has(slug + "/sketch.go:1: record: ")
	r.Call(2, "prompt").Has("documents only")
	r.Out("git log --name-only").Has("plan.md").Lacks("sketch.go")
}
