package gate

import (
	"context"
	"slices"
	"strings"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/policy"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/suite"
)

// lostTestsCheck holds the change to the tests that passed on its base.
var lostTestsCheck = check{of: landing, examine: examineLostTests, conclude: concludeLostTests}

type listFacts struct {
	before suite.List
	lost   []guard.Loss
}

func examineLostTests(ctx context.Context, c Candidate, l Lab, f *Facts) error {
	if !c.Baseline.listsTests() || c.Policy.TestEdits == policy.AllowTestEdits {
		return nil
	}
	baseTree, err := l.TreeOf(c.Base)
	if err != nil {
		return err
	}
	before, known := c.Baseline.recall(ctx, baseTree)
	if !known {
		result, err := l.Validate(ctx, c.experiment(lab.OfBase, baseTree, suite.Request{}))
		if err != nil {
			return err
		}
		before = result.List
		c.Baseline.remember(baseTree, before)
	}
	f.list = &listFacts{before, f.diff.Lost(before, f.validation.List)}
	return confirmLoss(ctx, c, l, f, baseTree)
}

// confirmLoss keeps the tests that pass on the base again, and then again do not on
// the change. One that skips by the clock or by chance gets a second round.
func confirmLoss(ctx context.Context, c Candidate, l Lab, f *Facts, baseTree string) error {
	fresh := suite.Request{Fresh: true}
	for round := 0; round < 2 && len(f.list.lost) > 0; round++ {
		base, err := runTouchedBase(ctx, c, l, baseTree)
		if err != nil {
			return err
		}
		f.list.lost = slices.DeleteFunc(f.list.lost, func(loss guard.Loss) bool { return base.Passed[loss.Test] <= f.validation.Passed[loss.Test] })
		// The diff may show what switched them off.
		if len(f.list.lost) == 0 || len(f.diff.Guesses) > 0 {
			return nil
		}
		change, err := l.Validate(ctx, c.experiment(lab.OfRepeat, c.Tree, fresh))
		if err != nil {
			return err
		}
		f.list.lost = slices.DeleteFunc(f.list.lost, func(loss guard.Loss) bool { return base.Passed[loss.Test] <= change.Passed[loss.Test] })
		if !slices.ContainsFunc(f.list.lost, func(loss guard.Loss) bool { return loss.Skipped }) {
			return nil
		}
	}
	return nil
}

// runTouchedBase adds a comment to the files that the change edits, so that a command
// which picks its tests by what changed picks the same. A formatter may object to that.
func runTouchedBase(ctx context.Context, c Candidate, l Lab, baseTree string) (lab.Result, error) {
	project := &projectView{trees: l}
	var touches []git.Edit
	for _, edit := range c.Edits {
		if old := content(project.side(edit.Old)); edit.Old.Regular() && old != edit.Old.ID && !strings.Contains(old, "\x00") {
			entry, err := l.Store(old + source.InertEnding(edit.Path))
			if err != nil {
				return lab.Result{}, err
			}
			touches = append(touches, git.Edit{Path: edit.Path, New: git.Entry{Mode: edit.Old.Mode, ID: entry.ID}})
		}
	}
	touched, err := l.Graft(baseTree, touches)
	if err != nil {
		return lab.Result{}, err
	}
	result, err := l.Validate(ctx, c.experiment(lab.OfBase, touched, suite.Request{Fresh: true}))
	if err != nil || result.Failure == nil {
		return result, err
	}
	return l.Validate(ctx, c.experiment(lab.OfBase, baseTree, suite.Request{Fresh: true}))
}

func concludeLostTests(_ Candidate, f *Facts, v *Verdict) {
	if f.list == nil {
		return
	}
	now := f.validation.List
	found := f.diff.Unsettled(f.list.before, now)
	for _, loss := range f.list.lost {
		found = append(found, loss.Finding)
	}
	if len(f.list.lost) > 0 && !now.Known() {
		found[len(found)-len(f.list.lost)].Message += "; validation now runs no test at all"
	}
	if v.find(found, ""); now.Known() && f.list.before.Known() {
		v.Evidence.Tests = &evidence.Tests{Passed: now.Passed.Total(), Skipped: now.Skipped.Total()}
	}
}
