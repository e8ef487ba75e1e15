package migration

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func seeded(t *testing.T, live Live) Migration {
	return must(must(live.Open("m").CopyTo(t.TempDir())).Seed(Goal{Description: "goal"}, time.Now()))
}

func TestAnyWalkOfTheGraphReplays(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		m := seeded(t, Live{Root: t.TempDir(), Dir: "plans"})
		var walk []string
		for range 20 {
			progress := must(m.Progress())
			outcomes := slices.Sorted(maps.Keys(graph[progress.Next()]))
			var err error
			if len(outcomes) == 0 || random.IntN(5) == 0 {
				walk, err = append(walk, "refine"), progress.SendBack("again", random.IntN(2) == 0, time.Now())
			} else {
				outcome := outcomes[random.IntN(len(outcomes))]
				walk, err = append(walk, string(outcome)), progress.Complete(StepResult{Outcome: outcome, Output: "said"}, time.Now())
			}
			if loaded, loadErr := m.Progress(); err != nil || loadErr != nil || loaded.Next() != progress.Next() {
				t.Fatalf("after %v: %v, %v", walk, err, loadErr)
			}
		}
	}
}

func TestAKillAtAnyPointOfAPublishLeavesTheOldOrTheNew(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	fill := func(m Migration) string {
		for range 1 + random.IntN(3) {
			must(0, disk.WriteFile(m.path(fmt.Sprintf("approaches/%d.md", random.IntN(4))), fmt.Append(nil, random.Int()), 0o644))
		}
		return must(fingerprint(m.Dir))
	}
	for _, existing := range []bool{false, true} {
		for kill := range len(Live{}.begin(Migration{}, "").steps()) + 1 {
			live := Live{Root: t.TempDir(), Dir: "plans"}
			workspace := seeded(t, live)
			if existing {
				fill(workspace)
				must(0, live.Publish(workspace, "test"))
				workspace = must(live.Open("m").CopyTo(t.TempDir()))
			}
			before, after := workspace.origin, fill(workspace)
			for _, step := range live.begin(workspace, "test").steps()[:kill] {
				must(0, step())
			}
			os.Chtimes(live.path(transactionsDir, lockDir), time.Time{}, time.Now().Add(-time.Minute))
			must(0, live.Recover())
			if got := must(fingerprint(live.path("m"))); got != before && got != after || disk.Exists(live.path(transactionsDir)) {
				t.Errorf("killed after %d steps (existing: %t): neither the old nor the new, or leftovers", kill, existing)
			}
		}
	}
}

func TestTimers(t *testing.T) {
	now := time.Date(2026, 1, 10, 0, 0, 0, 0, time.UTC)
	in := func(hours int) string { return disk.Timestamp(now.Add(time.Duration(hours) * time.Hour)) }
	hard := []Phase{{RequiredEffort: "high"}}
	for name, c := range map[string]struct {
		m   Manifest
		due bool
	}{
		"cooling down":                   {Manifest{LastTouch: in(-1), CooldownUntil: in(5), Phases: hard}, false},
		"Python's deferral, running":     {Manifest{LastTouch: in(-1), CooldownUntil: in(5), WakeUpOn: in(167)}, false},
		"Python's deferral, after 6 h":   {Manifest{LastTouch: in(-7), CooldownUntil: in(-1), WakeUpOn: in(161)}, true},
		"Python's deferral, for effort":  {Manifest{LastTouch: in(-1), CooldownUntil: in(5), WakeUpOn: in(167), Phases: hard}, true},
		"a person's wake-up":             {Manifest{LastTouch: in(-7), CooldownUntil: in(-1), WakeUpOn: in(24)}, false},
		"a person's wake-up, a week old": {Manifest{LastTouch: in(-169), WakeUpOn: in(24)}, true},
	} {
		if due := !c.m.NotBefore("xhigh").After(now); due != c.due {
			t.Errorf("%s: due is %t", name, due)
		}
	}
}

func FuzzPhaseDocumentsReadAlikeHoweverSaved(f *testing.F) {
	f.Add("# x\n## Precondition\na\n\nb\n##  Required Effort:\n`high`.\n")
	f.Add("precondition: x\nrequired_effort: huge\n## Precondition\n")
	f.Fuzz(func(t *testing.T, source string) {
		source = text.Normalize(source)
		saved := text.Normalize("\ufeff" + strings.NewReplacer("\n", " \r\n\r\n", "## Precondition\n", "## PRECONDITION\r\n").Replace(source))
		a, errA := parsePhaseDoc(source).phase(phaseFile{})
		b, errB := parsePhaseDoc(saved).phase(phaseFile{})
		if !strings.EqualFold(a.Precondition, b.Precondition) || a.RequiredEffort != b.RequiredEffort || (errA == nil) != (errB == nil) {
			t.Errorf("%+v, %v; saved on Windows: %+v, %v", a, errA, b, errB)
		}
	})
}
