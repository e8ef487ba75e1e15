package gate

import (
	"context"
	"slices"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/suite"
)

// validationCheck runs the project's own tests on the change.
var validationCheck = check{
	of: landing,
	examine: func(ctx context.Context, c Candidate, l Lab, f *Facts) error {
		// A report spares Go the run that would tell what its tests reach.
		watch := slices.DeleteFunc(slices.Clone(f.code.Parts), func(p source.Part) bool { return c.Policy.CoverageFile != "" && source.LanguageOf(p.Path) == source.Go })
		e := c.experiment(lab.OfChange, c.Tree, suite.Request{Watch: watch, Record: f.scope.Recorded()})
		e.CoverageFile = c.Policy.CoverageFile
		result, err := l.Validate(ctx, e)
		f.validation = &result
		return err
	},
	conclude: func(c Candidate, f *Facts, v *Verdict) {
		if f.isGreen() {
			v.Evidence.Command = c.Command
		} else if f.validation != nil {
			v.refuse(f.validation.Failure)
		}
	},
}

func (f *Facts) isGreen() bool { return f.validation != nil && f.validation.Failure == nil }

// repairCheck finds the tracked files that validation mended before it passed, as a
// generator or a formatter does. Without those, the commit would not be what passed.
var repairCheck = check{of: landing, examine: examineRepairs, conclude: func(_ Candidate, f *Facts, v *Verdict) { v.Repairs = f.repairs }}

func examineRepairs(ctx context.Context, c Candidate, l Lab, f *Facts) error {
	isTracked := func(e git.Edit) bool { return e.Old != git.Entry{} }
	// What it rewrites on the untouched project too is its log, not a repair.
	left := slices.DeleteFunc(slices.Clone(f.validation.Left), func(e git.Edit) bool {
		return c.Baseline != nil && (c.Baseline.rewrites[e.Path] || c.Baseline.litter.Covers(e.Path)) || !isTracked(e) && !guard.IsSource(e.Path)
	})
	if !slices.ContainsFunc(left, isTracked) {
		return nil
	}
	// What a person edits meanwhile, or a clock, does not come again.
	again, err := l.Validate(ctx, lab.Experiment{Purpose: lab.OfRepeat, Tree: c.Tree})
	if left = slices.DeleteFunc(left, func(e git.Edit) bool { return !slices.Contains(again.Left, e) }); slices.ContainsFunc(left, isTracked) {
		f.repairs = left
	}
	return err
}
