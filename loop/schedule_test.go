package loop

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/internal/testenv"
	"continuous-refactoring/prompt"
)

func scheduleOf(t *testing.T, limits Limits) *schedule {
	r := testenv.New(t)
	all, err := look(t.Context(), Config{Dir: r.Dir, Env: r.Env, Limits: limits, Targeting: Targeting{Globs: []string{"*.txt"}}})
	if err != nil {
		t.Fatal(err)
	}
	return newSchedule(all, &migrations{session: all.session})
}

func rejected(stage reject.Stage) *attempt.Rejection {
	return &attempt.Rejection{Reason: &reject.Reason{Stage: stage, Decision: prompt.TryAgain}}
}

// Whatever the outcomes, a run ends at exactly the first limit that it meets.
func TestTheScheduleKeepsItsLimits(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, random := scheduleOf(t, Limits{Actions: 8, ConsecutiveFailures: 3}), rand.New(rand.NewPCG(seed, 0))
			spent, inARow := 0, 0
			for next := s.next(); next != nil; next = s.next() {
				if spent == 8 || inARow == 3 {
					t.Fatalf("an action started after %d, of which %d failed in a row", spent, inARow)
				}
				o := []outcome{{}, {idle: true}, {rejection: rejected(reject.Gate)}, {rejection: rejected(reject.Gate), idle: true}}[random.IntN(4)]
				if s.finish(next, o, nil); o.idle {
					continue
				}
				if spent, inARow = spent+1, inARow+1; o.rejection == nil {
					inARow = 0
				}
			}
			if err := s.end(); err != nil != (inARow == 3) || err == nil && spent != 8 {
				t.Errorf("ended with %v after %d actions, %d failed in a row", err, spent, inARow)
			}
		})
	}
}

func TestOnlyTheFirstConflictIsFree(t *testing.T) {
	conflict := rejected(reject.Merge)
	conflict.Kind = reject.Conflict
	try := tries{Try: step.Try{Retry: 1}, limit: 2}
	for _, want := range []attempt.Retries{{Left: true}, {}} {
		if !try.another(conflict) || try.retries() != want {
			t.Errorf("try %d has %+v, want %+v", try.Retry, try.retries(), want)
		}
	}
}

func TestTheFinalStatusGoesByHowFarTheTryGot(t *testing.T) {
	for o, want := range map[outcome]string{
		{rejection: rejected(reject.Making), refactoring: true}:     "agent_failed",
		{rejection: rejected(reject.Validation), refactoring: true}: "validation_failed",
		{rejection: rejected(reject.Validation)}:                    "migration_failed",
		{rejection: rejected(reject.Commit)}:                        "validation_failed",
	} {
		if got := o.failure().(*workFailed).status; got != want {
			t.Errorf("at %q: got %s, want %s", o.rejection.Stage, got, want)
		}
	}
}
