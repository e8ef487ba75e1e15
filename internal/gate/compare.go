package gate

import (
	"context"
	"slices"

	"continuous-refactoring/internal/compare"
	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/policy"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/suite"
)

// compareCheck takes the old code for the oracle of the new.
var compareCheck = check{of: anyCode, examine: examineComparison, conclude: concludeComparison}

func examineComparison(ctx context.Context, c Candidate, l Lab, f *Facts) error {
	if f.scope == nil {
		return nil
	}
	r := compare.Request{Scope: f.scope, Base: c.Base, Tree: c.Tree, Edits: c.Edits, Recorded: f.scope.Recorded()}
	if f.validation != nil {
		r.Tests = f.validation.Run
	}
	// Tests that were edited may no longer call the code, and an audit has not run any.
	// A changed import is enough for that, though the guard does not count it as an edit.
	touchesTests := f.diff.EditsTests || slices.ContainsFunc(c.Edits, func(e git.Edit) bool { return guard.IsTestByName(e.Path) })
	missed := slices.ContainsFunc(f.code.Parts, func(p source.Part) bool { return f.validation == nil || touchesTests && !f.ran(c, p) })
	if missed && len(r.Recorded) > 0 && c.Command != "" {
		baseTree, err := l.TreeOf(c.Base)
		if err != nil {
			return err
		}
		r.Recorded = f.scope.RecordedBefore()
		base, err := l.Validate(ctx, lab.Experiment{Purpose: lab.OfBase, Tree: baseTree, Probes: &suite.Request{Record: r.Recorded, Trace: f.scope.Changed(r.Recorded)}})
		if r.Tests = base.Run; err != nil {
			return err
		}
	}
	outcome, err := l.Compare(ctx, r)
	f.comparison = &outcome
	return err
}

func concludeComparison(c Candidate, f *Facts, v *Verdict) {
	o := f.comparison
	if o == nil {
		return
	}
	// A phase's plan may mean to change behaviour.
	refuses := c.Kind != Phase && (c.Policy.Compare == policy.RefuseDifferences || c.Policy.MinEvidence != "")
	v.Evidence.Comparison = &evidence.Comparison{Calls: o.Calls, Witness: o.Witness, Doubt: o.Doubt, LostNames: o.LostNames, Obstacles: o.Obstacles, ReliedOn: refuses}
	for _, part := range o.Missed {
		v.Evidence.Comparison.Missed = append(v.Evidence.Comparison.Missed, describe(part))
	}
	if o.Witness != "" && refuses {
		found := guard.Finding{Path: c.Edits[0].Path, Line: 1, Rule: "differs", Message: o.Witness}
		if o.Cause != nil {
			found.Path, found.Line = o.Cause.File.Path, o.Cause.Line
		}
		v.find([]guard.Finding{found}, "")
	}
}
