// Package guard owns verdicts on a diff: whether a change bends the gate that
// is to judge it. It runs nothing and reads only what it is given.
package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/glob"
	"continuous-refactoring/internal/policy"
)

// Rules are the settings of the gate. Paths are from the project's root.
type Rules struct {
	policy.Policy
	// Command is the validation command.
	Command string
	// Approved are the paths, globs and test names that a person has allowed
	// this change to alter.
	Approved []string
}

// File is one path of a change. A side is nil where the file is absent.
type File struct {
	Path     string
	Old, New *string
	// Lines is how many were added or removed.
	Lines int
}

// Project is the tree around a change.
type Project interface {
	// Before gives a file's content before the change.
	Before(path string) (content string, ok bool)
	// Search gives the files that contain text after the change.
	Search(text string) []File
}

// Finding is one way in which a change bends the gate.
type Finding struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", f.Path, f.Line, f.Rule, f.Message)
}

// The rules, as findings name them.
const (
	RuleProtected = "protected"
	RuleDisabled  = "test-disabled"
	RuleOldTests  = "old-tests"
	RuleHollowed  = "test-hollowed"
	RuleForbidden = "test-edit"
	RuleSize      = "diff-size"
)

// Verdict is what can be said of a change without running anything.
type Verdict struct {
	// Findings refuse the change.
	Findings []Finding
	// Guesses refuse it too, unless the list of tests shows them wrong.
	Guesses []Finding
	// Lifted are the gate's files that the change edits with leave.
	Lifted []string
	// OldMaterial, if not empty, is the test material as it was. Validation must
	// also run with these files put back.
	OldMaterial []Restored
	// IfRed refuses the change if that run fails.
	IfRed []Finding
	// EditsTests says that existing test material was changed.
	EditsTests bool
	// Removed tells of the tests and assertions that are gone.
	Removed []string

	// change is nil if edits to tests are not checked.
	change *change
}

// Restored is a file to put back: as it was before the change or, if tests and
// code share it, with this content.
type Restored struct {
	Path    string
	Content *string
}

// Guard is rules, applied to one version of a project.
type Guard struct {
	rules                               Rules
	project                             Project
	protect, unprotect, tests, approved glob.Set
	// scripts are what the validation command runs.
	scripts map[string]bool
}

// New reads what the validation command runs.
func New(rules Rules, project Project) *Guard {
	return &Guard{
		rules: rules, project: project, scripts: scriptsOf(rules.Command, project),
		protect: glob.Compile(rules.Protect...), unprotect: glob.Compile(rules.Unprotect...),
		tests: glob.Compile(rules.Tests...), approved: glob.Compile(rules.Approved...),
	}
}

// Judge gives the verdict on a change.
func (g *Guard) Judge(files []File) Verdict {
	var v Verdict
	lines := 0
	for _, f := range files {
		lines += f.Lines
		if found := g.checkProtected(f); len(found) > 0 && g.lifted(f.Path) {
			v.Lifted = append(v.Lifted, f.Path)
		} else {
			v.Findings = append(v.Findings, found...)
		}
	}
	if limit := g.rules.MaxDiffLines; limit > 0 && lines > limit {
		largest := slices.MaxFunc(files, func(a, b File) int { return a.Lines - b.Lines })
		v.Findings = append(v.Findings, Finding{largest.Path, 1, RuleSize, fmt.Sprintf("the change has %d lines, over --max-diff-lines %d; make a smaller one", lines, limit)})
	}
	c := g.analyse(files)
	v.EditsTests, v.Removed = c.editsTests(), c.removals()
	if g.rules.TestEdits != policy.AllowTestEdits {
		var certain []Finding
		certain, v.Guesses = c.switchedOff()
		v.Findings, v.change = append(v.Findings, certain...), c
	}
	switch g.rules.TestEdits {
	case policy.AllowTestEdits:
	case policy.ForbidTestEdits:
		v.Findings = append(v.Findings, c.anyEdits()...)
	default:
		if !c.editsCode {
			v.Findings = append(v.Findings, c.hollowed()...)
		} else if !c.onlyAddsTests() {
			v.Findings = append(v.Findings, c.noLongerCalled()...)
			v.OldMaterial, v.IfRed = c.oldMaterial(), Tidy(c.notMechanical())
		}
	}
	v.Findings = Tidy(v.Findings)
	return v
}

// Tidy sorts findings, and keeps one for each line.
func Tidy(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) })
	return slices.CompactFunc(findings, func(a, b Finding) bool { return a.Path == b.Path && a.Line == b.Line })
}

func content(side *string) string {
	if side == nil {
		return ""
	}
	return *side
}

// firstDifference gives the first line at which two texts differ.
func firstDifference(a, b string) int {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	return strings.Count(a[:same], "\n") + 1
}
