package planning

import (
	"errors"
	"fmt"
	"testing"

	"continuous-refactoring/internal/testenv"
	"continuous-refactoring/migration"
)

const planner = `cd $CONTINUOUS_REFACTORING_MIGRATION_DIR
case $CONTINUOUS_REFACTORING_ROLE in
planning.approaches) mkdir approaches; echo one >approaches/one.md ;;
planning.expand) echo plan >plan.md; printf '## Precondition\nnone\n\n## Definition of Done\ndone\n' >phase-1-add.md ;;
planning.review*) echo "$REVIEW" ;;
planning.final-review) echo 'final-decision: approve-auto — safe' ;;
*) echo done ;;
esac`

// planned publishes steps until the plan is no longer being worked on.
func planned(t *testing.T, review string) (Request, []migration.Step) {
	r := testenv.New(t)
	r.Env = append(r.Env, "REVIEW="+review)
	request := Request{Store: migration.Live{Root: r.Dir, Dir: "plans"}, Slug: "split", Repo: r.Dir, Workspaces: r.Path("../work"), Agent: testenv.Scripted{Repo: r, Script: planner}}
	var steps []migration.Step
	for draft, err := Start(t.Context(), request, migration.Goal{Description: "Split it"}); ; draft, err = Next(t.Context(), request) {
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(draft.Publish(), draft.Close()); err != nil {
			t.Fatal(err)
		}
		steps = append(steps, draft.Step)
		if m := request.Store.Open("split").Manifest; m.Status != migration.Planning || m.AwaitingReview {
			r.Out("ls ../work").Is("")
			return request, steps
		}
	}
}

func TestAClearReviewGoesStraightToTheFinalOne(t *testing.T) {
	request, steps := planned(t, "no findings")
	if got := fmt.Sprint(steps); got != "[approaches pick-best expand review final-review]" {
		t.Errorf("the steps were %s", got)
	}
	if _, err := Next(t.Context(), request); !errors.Is(err, ErrNotAllowed) {
		t.Errorf("a finished plan went on: %v", err)
	}
}

func TestAPlanThatKeepsFailingItsReviewWaitsForAPerson(t *testing.T) {
	request, steps := planned(t, "1. Too large.")
	if got := fmt.Sprint(steps[3:]); got != "[review revise review-2 revise review-2 revise review-2]" {
		t.Errorf("the steps were %s", got)
	}
	draft, err := Approve(request)
	if err != nil {
		t.Fatal(err)
	}
	defer draft.Close()
	if !request.Store.Open("split").Manifest.AwaitingReview {
		t.Error("a draft changed the live migration")
	}
	if err := draft.Publish(); err != nil || request.Store.Open("split").Manifest.AwaitingReview {
		t.Errorf("the approval did not take: %v", err)
	}
}
