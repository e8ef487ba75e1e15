package gate

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/policy"
	"continuous-refactoring/internal/text"
)

// diffCheck has the guard read the change.
var diffCheck = check{of: anyCode, examine: examineDiff, conclude: concludeDiff}

const mostFiles = 20000

type diffFacts struct {
	guard.Verdict
	// code are the edits to files that are no test material.
	code []git.Edit
	// isMaterial is nil if the change is too large to read.
	isMaterial func(path string) bool
}

func examineDiff(_ context.Context, c Candidate, l Lab, f *Facts) error {
	f.diff = &diffFacts{}
	if len(c.Edits) > mostFiles {
		f.diff.Findings = []guard.Finding{{Path: c.Edits[0].Path, Line: 1, Rule: guard.RuleSize,
			Message: fmt.Sprintf("the change has %s, over the limit of %d; is a build directory missing from .gitignore?", text.Count(len(c.Edits), "file"), mostFiles)}}
		return nil
	}
	project := &projectView{trees: l, before: c.Base, after: c.Tree}
	g := guard.New(c.rules(c.Approved), project)
	var files []guard.File
	for _, edit := range c.Edits {
		if c.ownDocument(edit.Path) {
			continue
		}
		files = append(files, guard.File{Path: edit.Path, Old: project.side(edit.Old), New: project.side(edit.New), Lines: edit.Insertions + edit.Deletions})
		if !g.IsMaterial(edit.Path) {
			f.diff.code = append(f.diff.code, edit)
		}
	}
	f.diff.Verdict, f.diff.isMaterial = g.Judge(files), g.IsMaterial
	return project.err
}

func concludeDiff(c Candidate, f *Facts, v *Verdict) {
	if d := f.diff; d != nil {
		// A guess waits for the list of tests, if one is to come.
		if len(d.Findings) > 0 || !c.Baseline.listsTests() {
			v.find(guard.Tidy(slices.Concat(d.Findings, d.Guesses)), "")
		}
		v.Evidence.Diff = &evidence.Diff{
			Lifted: d.Lifted, Approved: c.Approved, TestsUnchecked: c.Policy.TestEdits == policy.AllowTestEdits, EditsTests: d.EditsTests, Removed: d.Removed,
		}
	}
}

// rules gives the terms for the guard, whose paths are from the top of the tree.
func (t Terms) rules(approved []string) guard.Rules {
	rules := guard.Rules{Policy: t.Policy, Command: t.Command, Approved: approved}
	if t.MigrationsDir != "" {
		rules.Protect = append(slices.Clip(rules.Protect), t.MigrationsDir)
	}
	if t.Subdir == "" {
		return rules
	}
	rules.Command = t.fromTop(rules.Command)
	for _, globs := range []*[]string{&rules.Protect, &rules.Unprotect, &rules.Tests, &rules.Approved} {
		*globs = slices.Clone(*globs)
		for _, glob := range *globs {
			if *globs = append(*globs, t.Subdir+glob); strings.HasPrefix(glob, "../") {
				*globs = append(*globs, path.Join(t.Subdir, glob))
			}
		}
	}
	return rules
}

// fromTop gives a command of the project's as it would be typed at the top of the tree.
func (t Terms) fromTop(command string) string {
	if t.Subdir == "" {
		return command
	}
	return "cd " + text.ShellQuote(t.Subdir) + " && " + command
}

// Protector tells which of the project's files are off limits at a commit.
func (t Terms) Protector(trees Trees, commit string) func(path string) bool {
	g := guard.New(t.rules(nil), &projectView{trees: trees, before: commit})
	return func(path string) bool { return g.Protects(t.Subdir + path) }
}
