package audit

import (
	"context"
	"slices"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
)

// judgeMerge holds a merge to what it adds to the automatic one. Where there is none, it answers
// for what holds against every parent, and for the tests that resolving the conflict lost.
func (a Audit) judgeMerge(ctx context.Context, site *scratchSite, after string, parents []string) ([]guard.Finding, error) {
	var base string
	if len(parents) == 2 {
		base, _ = a.Checkout.History.MergeBase(parents[0], parents[1]) // Unrelated histories have none.
	}
	if base == "" {
		return a.againstEveryParent(ctx, site, after, parents)
	}
	if tree, err := a.Checkout.Objects.Merge(base, parents[0], parents[1]); err == nil {
		automatic, err := a.Checkout.History.Provisional(tree, parents[0])
		if err != nil {
			return nil, err
		}
		return a.judge(ctx, site, after, automatic, nil)
	}
	findings, err := a.againstEveryParent(ctx, site, after, parents)
	for i := 0; i < len(parents) && err == nil; i++ {
		var lost []guard.Finding
		lost, err = a.lostTests(ctx, site, after, base, parents[i], parents[1-i])
		findings = append(findings, slices.DeleteFunc(lost, among(findings))...)
	}
	return findings, err
}

func (a Audit) againstEveryParent(ctx context.Context, site *scratchSite, after string, parents []string) ([]guard.Finding, error) {
	findings, err := a.judge(ctx, site, after, parents[0], parents[1:])
	for i := 1; i < len(parents) && len(findings) > 0 && err == nil; i++ {
		var others []guard.Finding
		others, err = a.judge(ctx, site, after, parents[i], slices.Delete(slices.Clone(parents), i, i+1))
		findings = slices.DeleteFunc(findings, func(f guard.Finding) bool { return !among(others)(f) })
	}
	return findings, err
}

// lostTests finds what a merge took from the tests that one parent worked on, unless the other
// parent had done the like itself.
func (a Audit) lostTests(ctx context.Context, site *scratchSite, after, base, parent, other string) ([]guard.Finding, error) {
	worked, err := a.Checkout.Objects.Diff(base, parent)
	if err != nil {
		return nil, err
	}
	lost, err := a.judge(ctx, site, after, parent, nil)
	lost = slices.DeleteFunc(lost, func(f guard.Finding) bool {
		return !slices.Contains([]string{guard.RuleDisabled, guard.RuleOldTests, guard.RuleHollowed}, f.Rule) ||
			!slices.ContainsFunc(worked, func(e git.Edit) bool { return e.Path == f.Path })
	})
	if len(lost) == 0 || err != nil {
		return nil, err
	}
	brought, err := a.judge(ctx, site, other, base, nil)
	return slices.DeleteFunc(lost, func(f guard.Finding) bool {
		return slices.ContainsFunc(brought, func(known guard.Finding) bool { return known.Path == f.Path })
	}), err
}

func among(findings []guard.Finding) func(guard.Finding) bool {
	return func(f guard.Finding) bool {
		return slices.ContainsFunc(findings, func(other guard.Finding) bool { return other.Path == f.Path && other.Rule == f.Rule })
	}
}
