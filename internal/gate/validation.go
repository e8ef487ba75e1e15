package gate

import (
	"context"

	"continuous-refactoring/internal/lab"
)

// validationCheck runs the project's own tests on the change.
var validationCheck = check{
	of: landing,
	examine: func(ctx context.Context, c Candidate, l Lab, f *Facts) error {
		result, err := l.Validate(ctx, lab.Experiment{Purpose: lab.OfChange, Tree: c.Tree, CoverageFile: c.Policy.CoverageFile})
		f.validation = &result
		return err
	},
	conclude: func(c Candidate, f *Facts, v *Verdict) {
		if f.validation != nil && f.validation.Failure != nil {
			v.refuse(f.validation.Failure)
		} else if f.validation != nil {
			v.Evidence.Command = c.Command
		}
	},
}
