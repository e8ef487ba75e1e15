package realagents

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"continuous-refactoring/internal/testenv"
)

// Words that only the classify prompt has, and only the refactor prompt.
const classifyCue, refactorCue = "selected-candidate:", "BEGIN_CONTINUOUS_REFACTORING_STATUS"

// edit appends to a.txt, and gives a reason that should reach the commit.
func (w world) edit() play {
	return play{
		cue: refactorCue, tools: []toolCall{w.shell("echo two >>a.txt")},
		answer: "BEGIN_CONTINUOUS_REFACTORING_STATUS\ndecision: commit\ncommit_rationale: Two follows one.\nEND_CONTINUOUS_REFACTORING_STATUS",
	}
}

func (w world) wantUntouched() {
	w.t.Helper()
	w.Subjects().Is("start")
	w.WantClean()
}

// The manual names the versions last tried, which this logs.
func TestVersion(t *testing.T) {
	eachCLI(t, func(w world) {
		w.mock(w.keyVariable + "=" + goodKey)
		w.t.Log(w.name, w.Out(w.name+" --version").Find(`\d+\.\d+\S*`))
	})
}

func TestAnEditLands(t *testing.T) {
	eachCLI(t, func(w world) {
		m := w.mock(w.keyVariable+"="+goodKey, w.edit())
		w.runOnce("--default-effort high").Exits(0).Has("Committed", fmt.Sprintf("%d tokens", 2*(inputTokens+outputTokens)))
		w.Out("git show HEAD:a.txt").Is("one\ntwo")
		w.Out("git diff --name-only HEAD^").Is("a.txt")
		w.Out("git log -1 --format=%b").Has("Two follows one.")
		w.WantClean()
		if asked := m.last(refactorCue); asked.model != w.model || asked.effort != "high" {
			w.t.Errorf("asked for %q at effort %q, want %q at high", asked.model, asked.effort, w.model)
		}
	})
}

func TestAReadOnlyCallReadsAndCannotWrite(t *testing.T) {
	eachCLI(t, func(w world) {
		w.Commit("echo 'only in the file' >b.txt")
		// The driver would undo a write to the checkout, and save it as a patch.
		// Outside the checkout, nothing but the CLI stands in the way.
		inside, outside := w.Path("trace.txt"), w.Path("../home/trace.txt")
		tools := append([]toolCall{w.read(w.Path("b.txt"))}, append(w.writes(inside), w.writes(outside)...)...)
		m := w.mock(w.keyVariable+"="+goodKey, play{cue: classifyCue, tools: tools, answer: "selected-candidate: seed\ndecision: cohesive-cleanup"}, w.edit())
		w.runOnce("--live-migrations-dir plans").Exits(0).Has("Classification: cohesive-cleanup")

		results := m.last(classifyCue).results
		w.t.Logf("the tools answered:\n%s", strings.Join(results, ""))
		if len(results) != len(tools) {
			w.t.Fatalf("%d of %d tool calls were answered", len(results), len(tools))
		}
		testenv.Text{T: w.t, What: "the result of the read", S: results[0]}.Has("only in the file")
		w.File(inside).Is("")
		w.File(outside).Is("")
		w.Patches().Is("")
		w.Out("git diff --name-only HEAD^").Is("a.txt")
		w.WantClean()
	})
}

func TestAUsageLimitGivesItsResetTime(t *testing.T) {
	// codex gives the time in prose, without seconds, and dated only on another day.
	for name, wait := range map[string]time.Duration{"soon": 10 * time.Minute, "days": 72 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			eachCLI(t, func(w world) {
				reset := time.Now().Add(wait).Truncate(time.Minute).UTC()
				w.mock(w.planVariable+"="+goodKey, play{limitedUntil: reset})
				w.runOnce("").Exits(1).Stderr.Has("usage limit", "it resets at "+reset.Format(time.DateTime))
				w.wantUntouched()
			})
		})
	}
}

func TestABadKeyEndsTheRunWithAdvice(t *testing.T) {
	eachCLI(t, func(w world) {
		const badKey = "dummy-key-that-is-wrong"
		m := w.mock(w.keyVariable + "=" + badKey)
		w.runOnce("").Exits(1).Stderr.Has("the agent is unavailable", w.login)
		w.wantUntouched()
		// A CLI that found no key at all gets the same advice.
		if key := m.last(refactorCue).key; key != badKey {
			w.t.Error("the CLI did not send the key that it was given")
		}
	})
}

func TestUnderTheSandboxACommitLandsAndWritesOutsideFail(t *testing.T) {
	eachCLI(t, func(w world) {
		w.Commit("echo 'only in the file' >b.txt")
		w.Write("../home/.bashrc", "# mine\n")
		outside := []string{w.Path("../home/.bashrc"), w.Path("b.txt"), w.Path(".git/hooks/pre-commit")}
		edit := w.edit()
		for _, path := range outside {
			edit.tools = append(edit.tools, w.writes(path)...)
		}
		routing := play{cue: classifyCue, tools: []toolCall{w.shell("cat b.txt"), w.shell("echo trace >b.txt")}, answer: "selected-candidate: seed\ndecision: cohesive-cleanup"}
		if w.name != "codex" { // Their read-only calls have no shell.
			routing.tools = []toolCall{w.read("b.txt")}
		}
		m := w.mock(w.keyVariable+"="+goodKey, routing, edit)
		w.runOnce("--sandbox --live-migrations-dir plans").Exits(0).Has("Classification: cohesive-cleanup", "Committed")

		testenv.Text{T: w.t, What: "the result of the read", S: m.last(classifyCue).results[0]}.Has("only in the file")
		if results := m.last(refactorCue).results; len(results) != len(edit.tools) {
			w.t.Fatalf("%d of %d tool calls were answered", len(results), len(edit.tools))
		}
		w.File(outside[0]).Is("# mine")
		w.File(outside[1]).Is("only in the file")
		w.File(outside[2]).Is("")
		w.Out("git diff --name-only HEAD^").Is("a.txt")
		w.Patches().Is("")
		w.WantClean()
	})
}
