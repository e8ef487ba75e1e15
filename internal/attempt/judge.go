package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/text"
)

// Gate is what a change must pass besides validation.
type Gate struct {
	guard.Rules
	// MigrationsDir is off limits, except to a phase in its own migration.
	MigrationsDir string
	// CoverageFile is relative to the project's directory.
	CoverageFile string
	MinCoverage  float64
	// Past knows our own recent commits.
	Past Past
	// Reviewer, if not nil, must approve each change.
	Reviewer           agent.Agent
	ReviewModel, Taste string
}

// Past keeps a refactoring from undoing an earlier one, or from repeating one
// that a person undid.
type Past interface {
	// Objection gives "" if it has none.
	Objection([]git.Edit) (string, error)
	Landed(commit, rationale string, edits []git.Edit)
}

// judge puts exactly the change in the working tree and takes it through the
// gate, cheapest check first.
func (l *landing) judge(ctx context.Context) error {
	if err := l.snapshot.Place(l.change.Tree); err != nil || l.judged == l.change.Base+l.change.Tree {
		return err
	}
	if l.job.Records != "" {
		return l.checkConfined()
	}
	ruling, err := l.guard()
	if err != nil {
		return err
	}
	l.evidence, l.attention = []string{l.pipeline.ValidationCommand}, nil
	report := l.pipeline.expectCoverage(l.Worker)
	if err := l.validate(ctx, l.job.Try); err != nil {
		return err
	}
	l.noteRuling(ruling)
	for _, step := range []func() error{
		func() error { return l.checkCoverage(report, ruling) },
		l.realign,
		func() error { return l.askOldTests(ctx, ruling) },
		func() error { return l.review(ctx) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	l.judged = l.change.Base + l.change.Tree
	return nil
}

func (l *landing) checkConfined() error {
	edits, err := l.checkout.Diff(l.change.Base, l.change.Tree)
	for _, edit := range edits {
		if !strings.HasPrefix(edit.Path, l.pipeline.Subdir+l.job.Records+"/") {
			return &Rejection{Role: "commit", Kind: KindGate, Summary: fmt.Sprintf("%s was changed too, which a migration's record cannot hold", edit.Path)}
		}
	}
	return err
}

// guard refuses a change that bends the gate.
func (l *landing) guard() (ruling, error) {
	p := l.pipeline
	rules := p.Gate.Rules
	rules.Command, rules.Approved = p.ValidationCommand, l.job.Approved
	if p.Gate.MigrationsDir != "" {
		rules.Protect = append(slices.Clip(rules.Protect), p.Gate.MigrationsDir)
	}
	edits, err := l.checkout.Diff(l.change.Base, l.change.Tree)
	if err != nil {
		return ruling{}, err
	}
	if l.job.Migration != "" {
		edits = slices.DeleteFunc(edits, func(e git.Edit) bool { return ownDocument(e.Path, p.Subdir+l.job.Migration) })
	} else if objection, err := p.Gate.Past.Objection(edits); objection != "" || err != nil {
		return ruling{}, cmp.Or[error](err, &Rejection{Role: "gate", Kind: KindFlipFlop, Summary: "flip-flop: " + objection})
	}
	r, err := rule(l.checkout, l.change.Base, l.change.Tree, edits, fromTop(rules, p.Subdir))
	if err == nil && len(r.Findings) > 0 {
		err = refusal(r.Findings, "")
	}
	return r, err
}

// ownDocument reports whether a phase may edit file: anything of its migration
// but the driver's own records, which hold what a person approved.
func ownDocument(file, migration string) bool {
	return strings.HasPrefix(file, migration+"/") && !strings.HasPrefix(file, migration+"/.planning/")
}

func refusal(findings []guard.Finding, output string) *Rejection {
	var lines []string
	for _, finding := range findings {
		lines = append(lines, text.Line(finding.String()))
	}
	r := &Rejection{Role: "gate", Kind: KindGate, Summary: text.Some(lines, 1, "; "), Output: output}
	if len(lines) > 1 {
		r.Output = strings.TrimSpace(output + "\n" + text.Some(lines, 15, "\n"))
	}
	return r
}

func (l *landing) noteRuling(r ruling) {
	checked := "The gate is untouched, and no test is switched off."
	if l.pipeline.Gate.TestEdits == guard.Allow {
		checked = "The gate is untouched. Edits to tests were not checked."
	}
	if len(l.job.Approved) > 0 {
		checked = "A person approved changes to: " + text.Some(l.job.Approved, 10, ", ") + ". Otherwise: " + checked
		l.attention = append(l.attention, "changes the gate")
	}
	l.evidence = append(append(l.evidence, checked), r.Removed...)
	if len(r.Removed) > 0 {
		l.attention = append(l.attention, "removes checks")
	} else if r.EditsTests {
		l.attention = append(l.attention, "edits tests")
	}
}

// askOldTests runs validation on the new code with the old test material.
func (l *landing) askOldTests(ctx context.Context, r ruling) error {
	if len(r.OldMaterial) == 0 {
		return nil
	}
	tree, err := r.withOldTests()
	if err != nil {
		return err
	}
	// While the old tests are in place, only the journal knows the new ones.
	if err := l.writeJournal(l.name(l.job.Try, "gate"), *l.change); err != nil {
		return err
	}
	mixed := l.change.WithTree(tree)
	if err := l.snapshot.Place(tree); err != nil {
		return err
	}
	l.Emit(event.Infof(event.Checking, nil, "running the old tests on the new code — %s", l.job.Target))
	result := l.runValidation(ctx, l.job.Logs, "old-tests")
	red := Rejected(result)
	if result != nil && red == nil {
		return result
	}
	tidied := (&landing{Worker: l.Worker, job: l.job, change: &mixed}).realign()
	if tidied != nil && !errors.Is(tidied, errAgain) {
		return tidied
	}
	switch err := l.snapshot.Place(l.change.Tree); {
	case err != nil:
		return err
	case tidied != nil:
		return l.followBase(mixed.Base)
	case red == nil:
		l.evidence = append(l.evidence, "The old tests pass on the new code.")
	case len(r.IfRed) > 0:
		return refusal(r.IfRed, red.Output)
	default:
		l.evidence = append(l.evidence, "The old tests fail on the new code; the edits to them are mechanical.")
	}
	return nil
}

// followBase moves the change onto a commit that the user made meanwhile.
func (l *landing) followBase(commit string) error {
	if err := l.moveOnto(commit); err != nil {
		return err
	}
	return errAgain
}
