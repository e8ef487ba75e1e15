package gate

import (
	"context"
	"maps"
	"slices"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/text"
)

// trial is the runs of validation on one tree. It finds out whose fault a red one is.
type trial struct {
	lab        Lab
	experiment lab.Experiment
	// result is that of the latest run, and reds are those before it.
	result lab.Result
	reds   []lab.Result
	// outage is the failure of the base, if that is red too.
	outage *reject.Reason
	// unwatched says that result is of a run in which the probes only listed the tests.
	unwatched bool
}

// validate runs e, and again while it is red, as often as the policy allows.
func (t Terms) validate(ctx context.Context, l Lab, e lab.Experiment) (tr *trial, err error) {
	tr = &trial{lab: l, experiment: e}
	tr.result, err = l.Validate(ctx, e)
	for err == nil && tr.isRed() && len(tr.reds) < t.Policy.FlakyRetries {
		err = tr.again(ctx, false)
	}
	return tr, err
}

func (tr *trial) isRed() bool { return tr.result.Failure != nil }

func (tr *trial) again(ctx context.Context, alone bool) (err error) {
	e := tr.experiment
	if e.Alone = alone; e.Purpose == lab.OfChange {
		e.Purpose = lab.OfRepeat
	}
	tr.reds = append(tr.reds, tr.result)
	tr.result, err = tr.lab.Validate(ctx, e)
	return err
}

// flakes gives nil unless it was red and then green.
func (tr *trial) flakes() *evidence.Flakes {
	if len(tr.reds) == 0 || tr.isRed() {
		return nil
	}
	flaked := suite.Tests{}
	for _, red := range tr.reds {
		maps.Copy(flaked, red.Failed.Without(tr.result.Failed))
	}
	return &evidence.Flakes{Reds: len(tr.reds), Tests: flaked.Names(), Watched: tr.unwatched, Crowded: slices.ContainsFunc(tr.reds, func(red lab.Result) bool { return red.Crowded })}
}

// ruleOutOtherCauses tries the base, and the change again if something else may have made it red.
// Waiting until no agent is at work holds all of them up, so it is the last resort.
func (tr *trial) ruleOutOtherCauses(ctx context.Context, c Candidate) error {
	baseTree, err := tr.lab.TreeOf(c.Base)
	if err != nil {
		return err
	}
	onBase := c.experiment(lab.OfBase, baseTree, suite.Request{Fresh: true})
	first := tr.result
	base, err := tr.lab.Validate(ctx, onBase)
	if err == nil && base.Failure == nil && (first.Crowded || c.AfterOutage) {
		err = tr.again(ctx, false)
	}
	if crowded := first.Crowded || base.Crowded; err == nil && tr.isRed() && crowded && (base.Failure != nil || !failAlike(first, tr.result)) {
		if err = tr.again(ctx, true); err == nil && tr.isRed() && base.Failure != nil {
			onBase.Alone = true
			if base, err = tr.lab.Validate(ctx, onBase); err == nil && base.Failure == nil && c.AfterOutage {
				err = tr.again(ctx, true)
			}
		}
	}
	if tr.isRed() {
		tr.outage = base.Failure
	}
	return err
}

// ruleOutProbes is for a test that cannot bear the time in which a probe notes a call. A second
// red run with the probes tells that from a flake, which is for the policy to forgive.
func (tr *trial) ruleOutProbes(ctx context.Context) error {
	watched := tr.experiment
	watched.Purpose = lab.OfRepeat
	unwatched := watched
	unwatched.Probes = &suite.Request{Fresh: true}
	plain, err := tr.lab.Validate(ctx, unwatched)
	if err != nil || plain.Failure != nil {
		return err
	}
	again, err := tr.lab.Validate(ctx, watched)
	if err != nil || again.Failure == nil {
		return err
	}
	seen := tr.result.Run
	seen.List = plain.List
	plain.Run = seen
	tr.reds, tr.result, tr.unwatched = append(tr.reds, tr.result, again), plain, true
	return nil
}

var (
	contention = text.Regexp(`(?i)in use|EADDRINUSE|already (exists|running|allocated|bound)|locked|deadlock|\bbusy\b|duplicate key|connection (refused|reset)|timed? ?out`)
	numbers    = text.Regexp(`0x[0-9a-f]+|[0-9.]+|\(cached\)`)
)

// failAlike reports whether two runs failed in the same way, and not as if for a neighbour.
func failAlike(a, b lab.Result) bool {
	if a.Failure.Kind != reject.Red || contention().MatchString(a.Output+b.Output) {
		return false
	}
	return maps.Equal(a.Failed, b.Failed) && (len(a.Failed) > 0 || numbers().ReplaceAllString(a.Output, "") == numbers().ReplaceAllString(b.Output, ""))
}
