package gate

import (
	"context"
	"slices"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/reject"
)

// oldTestsCheck runs the new code with the old test material, if the guard asks.
var oldTestsCheck = check{of: anyCode, examine: examineOldTests, conclude: concludeOldTests}

type oldTestsFacts struct {
	// failure is nil if they pass.
	failure *reject.Reason
	// doubt says why a failure may not be the change's fault.
	doubt string
}

func examineOldTests(ctx context.Context, c Candidate, l Lab, f *Facts) error {
	// An audit makes no commit, so it wants no more than findings.
	if len(f.diff.OldMaterial) == 0 || c.Kind == Audit && len(f.diff.IfRed) == 0 {
		return nil
	}
	if c.Command == "" {
		f.oldTests = &oldTestsFacts{&reject.Reason{}, "assumed: --validation-command would run them"}
		return nil
	}
	tree, err := withOldTests(c, l, f.diff.OldMaterial)
	if err != nil {
		return err
	}
	tr, err := c.validate(ctx, l, lab.Experiment{Purpose: lab.OfOldTests, Tree: tree})
	if err == nil && tr.isRed() && tr.result.Crowded && len(f.diff.IfRed) > 0 {
		err = tr.again(ctx, true)
	}
	old := tr.result
	if f.oldTests = (&oldTestsFacts{failure: old.Failure}); err != nil || old.Failure == nil || f.validation != nil {
		return err
	}
	own, err := l.Validate(ctx, lab.Experiment{Purpose: lab.OfChange, Tree: c.Tree})
	if own.Failure != nil {
		f.oldTests.doubt = "so do the new tests in a fresh checkout; --worktree-setup can prepare it"
	}
	return err
}

func withOldTests(c Candidate, trees Trees, material []guard.Restored) (tree string, err error) {
	byPath := map[string]git.Edit{}
	for _, edit := range c.Edits {
		byPath[edit.Path] = edit
	}
	var back []git.Edit
	for _, restored := range material {
		edit := byPath[restored.Path].Reversed()
		if restored.Content != nil {
			if edit.New, err = trees.Store(*restored.Content); err != nil {
				return "", err
			}
		}
		back = append(back, edit)
	}
	return trees.Graft(c.Tree, back)
}

func concludeOldTests(_ Candidate, f *Facts, v *Verdict) {
	switch old := f.oldTests; {
	case old == nil:
	case old.failure == nil:
		v.Evidence.OldTests = evidence.OldTestsPass
	case len(f.diff.IfRed) == 0:
		v.Evidence.OldTests = evidence.OldTestsMechanical
	default:
		findings := slices.Clone(f.diff.IfRed)
		for i := 0; i < len(findings) && old.doubt != ""; i++ {
			findings[i].Message += " (" + old.doubt + ")"
		}
		v.find(findings, old.failure.Output)
	}
}
