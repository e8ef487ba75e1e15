package lab

import (
	"cmp"
	"context"
	"io"

	"continuous-refactoring/internal/compare"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/step"
)

// Compare calls the old code and the new side by side.
func (l *Lab) Compare(ctx context.Context, r compare.Request) (outcome compare.Outcome, err error) {
	l.Caller.Steps.Events.Emit(event.Infof(event.Checking, nil, "comparing the old code and the new — %s", l.Try.Target))
	_, err = l.Site.Visit(r.Tree, func(place git.Place) error {
		site := compare.Site{Objects: l.Objects, Root: place.Root, Subdir: l.Subdir, Dependencies: l.Validation.Dependencies, Env: l.Validation.Env}
		result, err := l.Caller.Steps.Run(ctx, step.Step{Dir: l.Try.Logs, Name: "compare"}, func(ctx context.Context, _, _ io.Writer) (err error) {
			outcome, err = compare.Run(ctx, r, site)
			return err
		})
		return cmp.Or(err, result.Err)
	})
	masker := l.Caller.Steps.Masker
	outcome.Witness, outcome.Doubt = masker.Mask(outcome.Witness), masker.Mask(outcome.Doubt)
	return outcome, err
}
