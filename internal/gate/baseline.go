package gate

import (
	"context"
	"fmt"
	"sync"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/glob"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/text"
)

// RedBaseline reports that validation failed before any work.
type RedBaseline struct{ Summary, Output, Advice string }

func (r *RedBaseline) Error() string {
	message := "the baseline is red: " + r.Summary + ". " + r.Advice
	if r.Output != "" {
		message += " The end of its output:\n" + text.Indent(r.Output, "  | ")
	}
	return message
}

// Baseline is what validation does on the untouched project. A nil one knows nothing.
type Baseline struct {
	// Warnings and Flakes are for the user.
	Warnings []string
	Flakes   *evidence.Flakes
	// known is nil if it is green as it is.
	known *knownFailures

	// litter is what it leaves behind in a project that does not ignore that. An
	// agent that runs the tests leaves the same. rewrites are what it makes of tracked files.
	litter   glob.Set
	rewrites map[string]git.Entry
	// probed says that it is green with the probes in it, and listed that they or a
	// report tell of its tests.
	probed, listed bool
	foreign        []string

	mutex sync.Mutex
	// lists are those of the latest green trees.
	lists []treeList
	// expected has the trees that are being validated, each until its channel is closed.
	expected map[string]chan struct{}
}

type treeList struct {
	tree string
	suite.List
}

// TakeBaseline validates tree, which must be green.
func TakeBaseline(ctx context.Context, t Terms, l Lab, tree string) (*Baseline, error) {
	b := &Baseline{probed: true, rewrites: map[string]git.Entry{}, expected: map[string]chan struct{}{}}
	result, err := b.validate(ctx, t, l, tree)
	if err != nil {
		return nil, err
	}
	if b.listed = result.Known(); !b.listed && t.Policy.TestReport != "" {
		return nil, fmt.Errorf("validation wrote no test into a report at %s; have the command write JUnit XML there on every run, or drop --test-report", t.Policy.TestReport)
	}
	b.remember(tree, result.List)
	b.litter, b.foreign = litterOf(result.Left, &projectView{trees: l, before: tree}), result.Foreign
	for _, edit := range result.Left {
		if edit.Old != (git.Entry{}) {
			b.rewrites[edit.Path] = edit.New
		}
	}
	return b, nil
}

// validate finds a way to a green run.
func (b *Baseline) validate(ctx context.Context, t Terms, l Lab, tree string) (lab.Result, error) {
	t.Baseline = b
	e := t.experiment(lab.OfBaseline, tree, suite.Request{})
	e.CoverageFile = t.Policy.CoverageFile
	tr, err := t.validate(ctx, l, e)
	if b.Flakes = tr.flakes(); err != nil || !tr.isRed() {
		return tr.result, err
	}
	red, advice := tr.result, "Mend the tests, or name another command with --validation-command."
	if red.Probed {
		bare := e
		bare.Probes = nil
		if result, err := l.Validate(ctx, bare); err != nil || result.Failure == nil {
			b.probed, b.Warnings = false, []string{"validation passed only without the probes that list its tests, so this run goes without them; see `help evidence`"}
			return result, err
		}
	}
	if t.Policy.KnownFailures {
		if b.known, red, advice, err = findKnownFailures(ctx, t, l, e, red); err != nil {
			return red, err
		}
		if b.known != nil {
			b.Warnings = []string{b.known.warning()}
			return red, nil
		}
	} else if len(red.Failed) > 0 {
		advice = "Mend the tests, or let these go on failing with --known-failures."
	}
	return red, &RedBaseline{red.Failure.Summary, red.Failure.Output, advice}
}

// experiment gives a run from which to learn all that the project lets us.
func (t Terms) experiment(purpose lab.Purpose, tree string, request suite.Request) lab.Experiment {
	e := lab.Experiment{Purpose: purpose, Tree: tree, Reports: t.Policy.TestReport}
	if t.Baseline != nil && t.Baseline.probed {
		e.Probes = &request
	}
	return e
}

func (b *Baseline) rewritten(path string) (to git.Entry, is bool) {
	if b != nil {
		to, is = b.rewrites[path]
	}
	return to, is
}

func (b *Baseline) listsTests() bool { return b != nil && b.listed }

func (b *Baseline) remember(tree string, list suite.List) {
	const kept = 32
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.lists = append([]treeList{{tree, list}}, b.lists[:min(len(b.lists), kept)]...)
}

// expect lets a change on top of tree wait for its list, and not run the tests for that.
func (b *Baseline) expect(tree string) (tell func(list suite.List, green bool)) {
	if !b.listsTests() {
		return func(suite.List, bool) {}
	}
	told := make(chan struct{})
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.expected[tree] = told
	return func(list suite.List, green bool) {
		if green {
			b.remember(tree, list)
		}
		b.mutex.Lock()
		defer b.mutex.Unlock()
		delete(b.expected, tree)
		close(told)
	}
}

func (b *Baseline) recall(ctx context.Context, tree string) (suite.List, bool) {
	b.mutex.Lock()
	told := b.expected[tree]
	b.mutex.Unlock()
	if told != nil {
		select {
		case <-told:
		case <-ctx.Done():
		}
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for i, known := range b.lists {
		if known.tree == tree {
			// A base stays in use while changes on it are refused.
			b.lists[0], b.lists[i] = known, b.lists[0]
			return known.List, true
		}
	}
	return suite.List{}, false
}
