// Package evidence owns what the gate has shown of one tree, and the words for
// it. Commit messages, events and reports only repeat those words.
package evidence

import (
	"fmt"
	"slices"

	"continuous-refactoring/internal/text"
)

// Evidence is what was shown. The zero value claims nothing.
type Evidence struct {
	// Command is the validation that passed.
	Command string
	// KnownFailures and Flakes are nil if it passed outright.
	KnownFailures *KnownFailures
	Flakes        *Flakes
	Level         Level
	Diff          *Diff
	// Tests is nil if their list is not known, and Reach for a cosmetic change.
	Tests *Tests
	Reach *Reach
	// Comparison is nil if none was tried.
	Comparison *Comparison
	// Undocumented are the files that lose most of their comments.
	Undocumented []string
	Sites        *Sites
	Done         *Done
	Coverage     *Coverage
	OldTests     OldTests
	Review       Review
}

// Diff is what reading the change showed.
type Diff struct {
	// Lifted are the gate's files that it edits with leave, and Approved is the
	// leave that a person gave in a plan.
	Lifted, Approved []string
	// TestsUnchecked says that edits to tests were let through unread.
	TestsUnchecked bool
	EditsTests     bool
	// Removed tells of the tests and assertions that are gone.
	Removed []string
}

// Coverage counts the changed executable lines, and those that the tests ran.
type Coverage struct{ Lines, Ran int }

// Percent is the share that ran.
func (c Coverage) Percent() float64 { return 100 * float64(c.Ran) / float64(c.Lines) }

func (c Coverage) String() string {
	if c.Lines == 0 {
		return "no executable line changed"
	}
	return fmt.Sprintf("the tests ran %d of %s (%.0f%%)", c.Ran, text.Count(c.Lines, "changed executable line"), c.Percent())
}

// OldTests is how the old tests fared on the new code, if they were run.
type OldTests string

const (
	OldTestsPass       OldTests = "The old tests pass on the new code."
	OldTestsMechanical OldTests = "The old tests fail on the new code; the edits to them are mechanical."
)

// Review is what a second agent approved, if one was asked.
type Review string

const (
	Reviewed        Review = "A second agent reviewed the change and approved it."
	ReviewedEarlier Review = "A second agent approved an earlier form of the change, which a hook or a merge then altered."
)

// Lines is the Validation section of a commit.
func (e Evidence) Lines() []string {
	lines := append(append([]string{e.Command, e.KnownFailures.line(), e.Flakes.Line()}, e.Diff.lines(e.Tests)...), e.Reach.line())
	lines = append(lines, e.Comparison.Lines()...)
	if e.Level == Cosmetic && e.Command != "" {
		lines = append(lines, "Only comments, layout or documents changed.")
	}
	if len(e.Undocumented) > 0 {
		lines = append(lines, "Most of the documentation is gone from "+text.Line(text.Some(e.Undocumented, 10, ", "))+".")
	}
	if e.Coverage != nil {
		lines = append(lines, "Coverage: "+e.Coverage.String()+".")
	}
	lines = append(lines, e.Sites.line(), e.Done.Line(), string(e.OldTests), string(e.Review))
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func (d *Diff) lines(tests *Tests) (lines []string) {
	if d == nil {
		return nil
	}
	if len(d.Approved) > 0 {
		lines = append(lines, "A person approved changes to: "+text.Some(d.Approved, 10, ", ")+".")
	}
	gate := "The gate is untouched"
	if len(d.Lifted) > 0 {
		gate = "The gate is edited, with leave, in " + text.Line(text.Some(d.Lifted, 10, ", "))
	}
	switch {
	case d.TestsUnchecked:
		gate += ". Edits to tests were not checked."
	case len(d.Approved) > 0:
		gate += ", and no other test is switched off."
	default:
		gate += ", and no test is switched off."
	}
	if lines = append(lines, gate); !d.TestsUnchecked {
		lines = append(lines, tests.line())
	}
	return append(lines, d.Removed...)
}

// Attention is why the commit deserves a look before others.
func (e Evidence) Attention() (reasons []string) {
	reasons = e.Comparison.attention()
	if d := e.Diff; d != nil {
		if len(d.Lifted)+len(d.Approved) > 0 {
			reasons = append(reasons, "changes the gate")
		}
		if len(d.Removed) > 0 {
			reasons = append(reasons, "removes checks")
		} else if d.EditsTests {
			reasons = append(reasons, "edits tests")
		}
	}
	if e.Flakes != nil {
		reasons = append(reasons, "flaky tests")
	}
	if len(e.Undocumented) > 0 {
		reasons = append(reasons, "strips documentation")
	}
	if e.Done.Idle() {
		reasons = append(reasons, "its Done Check proves nothing")
	}
	if c := e.Coverage; c != nil && c.Ran < c.Lines {
		reasons = append(reasons, text.Count(c.Lines-c.Ran, "uncovered line"))
	}
	return reasons
}
