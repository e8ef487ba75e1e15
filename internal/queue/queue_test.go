package queue

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
)

// A tree is the names of the changes in it. Each change lands or fails by its seed.
func TestChangesLandInOrderAndNoGuessOutlivesAFailureAhead(t *testing.T) {
	for seed := range uint64(300) {
		var q Queue
		var all sync.WaitGroup
		random, branch, want := rand.New(rand.NewPCG(seed, 0)), "start", "start"
		for i := range 8 {
			place, name, red, yields := q.Join(), fmt.Sprint(" ", i), random.IntN(3) == 0, random.IntN(20)
			if !red {
				want += name
			}
			all.Go(func() {
				guess := waitInLine(t, place, name, red, yields)
				if guess != "" && guess != branch {
					t.Errorf("seed %d: change%s came first believing in %q, and the branch is %q", seed, name, guess, branch)
				}
				place.Offer(Offer{"commit", branch + name})
				if !red {
					branch += name
				}
				place.Leave(!red)
			})
		}
		if all.Wait(); branch != want {
			t.Fatalf("seed %d: the branch is %q, want %q", seed, branch, want)
		}
	}
}

// waitInLine gives the tree that the change was last judged on, or "" if that was void.
func waitInLine(t *testing.T, place *Place, name string, red bool, yields int) string {
	for {
		ahead, valid, _ := place.Assume(context.Background())
		if valid == nil {
			return ""
		}
		place.Offer(Offer{"commit", ahead.Tree + name})
		for range yields {
			runtime.Gosched()
		}
		if red {
			place.Refuse()
		}
		if err := place.AwaitTurn(valid); err == nil && valid.Err() == nil {
			return ahead.Tree
		} else if err != nil && !errors.Is(err, ErrVoid) {
			t.Error(err)
		}
	}
}

func TestAGuessHoldsWhileThoseAheadLand(t *testing.T) {
	var q Queue
	first, second, third := q.Join(), q.Join(), q.Join()
	first.Offer(Offer{"c1", "t1"})
	_, onFirst, _ := second.Assume(t.Context())
	second.Offer(Offer{"c2", "t2"})
	ahead, onSecond, _ := third.Assume(t.Context())
	if first.Leave(true); ahead.Commit != "c2" || onFirst.Err() != nil || onSecond.Err() != nil {
		t.Fatalf("after a landing: %v, %v, %v", ahead, onFirst.Err(), onSecond.Err())
	}
	if second.Refuse(); context.Cause(onSecond) != ErrVoid {
		t.Errorf("after a refusal ahead: %v", context.Cause(onSecond))
	}
}
