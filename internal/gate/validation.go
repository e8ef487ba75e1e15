package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/text"
)

// validationCheck runs the project's own tests on the change.
var validationCheck = check{of: validated, examine: examineValidation, conclude: concludeValidation}

func examineValidation(ctx context.Context, c Candidate, l Lab, f *Facts) error {
	var request suite.Request
	if f.code != nil {
		// A report spares Go the run that would tell what its tests reach.
		request.Watch = slices.DeleteFunc(slices.Clone(f.code.Parts), func(p source.Part) bool { return c.Policy.CoverageFile != "" && source.LanguageOf(p.Path) == source.Go })
		request.Record = f.scope.Recorded()
		request.Trace = f.scope.Changed(request.Record)
	}
	e := c.experiment(lab.OfChange, c.Tree, request)
	e.CoverageFile = c.Policy.CoverageFile
	tell := c.Baseline.expect(c.Tree)
	tr, err := c.validate(ctx, l, e)
	if err == nil && tr.isRed() && c.DoubtsRed && c.Kind != Revert {
		err = tr.ruleOutOtherCauses(ctx, c)
	}
	if err == nil && tr.isRed() && tr.outage == nil && tr.result.Failure.Kind == reject.Red && tr.result.WasSlowed() {
		err = tr.ruleOutProbes(ctx)
	}
	tell(tr.result.List, err == nil && !tr.isRed())
	f.validation, f.flakes, f.outage = &tr.result, tr.flakes(), tr.outage
	return err
}

func concludeValidation(c Candidate, f *Facts, v *Verdict) {
	if f.isGreen() {
		v.Evidence.Command, v.Evidence.Flakes, v.Evidence.KnownFailures = c.Command, f.flakes, c.Baseline.shown(*f.validation)
	} else if f.validation != nil {
		v.refuse(f.validation.Failure)
		v.Outage = f.outage
	}
}

func (f *Facts) isGreen() bool { return f.validation != nil && f.validation.Failure == nil }

// repairCheck finds the tracked files that validation mended before it passed, as a
// generator or a formatter does. Without those, the commit would not be what passed.
var repairCheck = check{of: validated, examine: examineRepairs, conclude: func(_ Candidate, f *Facts, v *Verdict) { v.Repairs = f.repairs }}

func examineRepairs(ctx context.Context, c Candidate, l Lab, f *Facts) error {
	project := &projectView{trees: l}
	isTracked := func(e git.Edit) bool { return e.Old != git.Entry{} }
	// A file that it rewrites on the untouched project too may hold the time, or be its log.
	same := func(path string, a, b git.Entry) bool {
		_, isRewritten := c.Baseline.rewritten(path)
		return a == b || isRewritten && timeStamp().ReplaceAllString(content(project.side(a)), "") == timeStamp().ReplaceAllString(content(project.side(b)), "")
	}
	left := slices.DeleteFunc(slices.Clone(f.validation.Left), func(e git.Edit) bool {
		onBase, isRewritten := c.Baseline.rewritten(e.Path)
		return isRewritten && (same(e.Path, e.New, onBase) || same(e.Path, e.New, e.Old) || strings.HasPrefix(content(project.side(e.New)), content(project.side(e.Old)))) ||
			!isTracked(e) && (!guard.IsSource(e.Path) || c.Baseline != nil && c.Baseline.litter.Covers(e.Path))
	})
	if !slices.ContainsFunc(left, isTracked) {
		return project.err
	}
	// What a person edits meanwhile does not come again.
	again, err := l.Validate(ctx, lab.Experiment{Purpose: lab.OfRepeat, Tree: c.Tree})
	left = slices.DeleteFunc(left, func(e git.Edit) bool {
		return !slices.ContainsFunc(again.Left, func(other git.Edit) bool { return other.Path == e.Path && same(e.Path, e.New, other.New) })
	})
	if slices.ContainsFunc(left, isTracked) {
		f.repairs = left
	}
	return cmp.Or(err, project.err)
}

var timeStamp = text.Regexp(`\d[\d:.T/ -]{5,}`)
