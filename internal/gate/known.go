package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/internal/validation"
)

// knownFailures are the tests that fail on the untouched project, and the way to run all
// else in spite of them: the probes forgive their runner's exit code, or command does.
type knownFailures struct {
	tests suite.Tests
	// command is "" if the probes are enough.
	command, reports string
}

// findKnownFailures looks into a red baseline. It gives nil, and why, unless failing tests
// are all that is wrong.
func findKnownFailures(ctx context.Context, t Terms, l Lab, e lab.Experiment, red lab.Result) (known *knownFailures, result lab.Result, whyNot string, err error) {
	const noTest = "--known-failures cannot help, since no test is seen to fail: it is a build error, a crash or another step, or the list of tests is not known (see --test-report)."
	if len(red.Failed) == 0 || red.Failure.Kind != reject.Red {
		return nil, red, noTest, nil
	}
	known = &knownFailures{reports: e.Reports}
	if red.Failed.Sorted()[0].Language == "" {
		if known.command, err = forgivingCommand(ctx, t, l, e, red.Probed); err != nil || known.command == "" {
			return nil, red, "--known-failures with --test-report needs a shell command whose steps are joined by && alone.", err
		}
	}
	result, err = l.Validate(ctx, known.forgiving(e))
	if known.tests = result.Failed; err == nil && (result.Failure != nil || result.Crashed) {
		result.Failure = cmp.Or(result.Failure, red.Failure)
		return nil, result, "--known-failures is not enough: there is a build error, a crash or another red step too, or the runner stops at its first failure.", nil
	}
	return known, result, "", err
}

// forgivingCommand finds the step that writes the report, and lets it exit as it does now.
func forgivingCommand(ctx context.Context, t Terms, l Lab, e lab.Experiment, byShell bool) (string, error) {
	steps := validation.Steps(t.Command)
	for i := 0; i < len(steps) && byShell; i++ {
		e.Command = strings.Join(steps[:i+1], "&&")
		result, err := l.Validate(ctx, e)
		var exit *proc.ExitError
		if len(result.Failed) > 0 && result.Failure != nil && errors.As(result.Failure, &exit) && exit.Code > 0 && exit.Code < 126 {
			return validation.Forgiving(steps, i, exit.Code), err
		} else if err != nil || len(result.Failed) > 0 {
			return "", err
		}
	}
	return "", nil
}

func (k *knownFailures) forgiving(e lab.Experiment) lab.Experiment {
	request := disk.Value(e.Probes)
	request.Forgive = k.command == ""
	e.Probes, e.Command, e.Reports = &request, k.command, k.reports
	return e
}

// forgivingLab calls a run green if only known failures are in it.
type forgivingLab struct {
	Lab
	known *knownFailures
}

// lab gives l as the checks are to see it.
func (b *Baseline) lab(l Lab) Lab {
	if b == nil || b.known == nil {
		return l
	}
	return forgivingLab{l, b.known}
}

func (l forgivingLab) Validate(ctx context.Context, e lab.Experiment) (lab.Result, error) {
	result, err := l.Lab.Validate(ctx, l.known.forgiving(e))
	red := &reject.Reason{Stage: reject.Validation, Kind: reject.Red, Output: result.Output}
	switch others := result.Failed.Without(l.known.tests); {
	case err != nil || result.Failure != nil:
	case len(others) > 0:
		red.Summary, result.Failure = "tests fail that are no known failures: "+text.Some(others.Names(), 5, ", "), red
	case result.Crashed:
		red.Summary, result.Failure = "the tests crashed, or did not build", red
	case len(result.Failed) == 0 && l.known.command != "": // Nothing explains an exit code that was forgiven.
		return l.Lab.Validate(ctx, e)
	}
	return result, err
}

func (k *knownFailures) warning() string {
	return fmt.Sprintf("%s may go on failing: %s", text.Count(len(k.tests.Names()), "known failure"), text.Some(k.tests.Names(), 10, ", "))
}

// shown gives what a commit says of them, after a green run.
func (b *Baseline) shown(green lab.Result) *evidence.KnownFailures {
	if b == nil || b.known == nil {
		return nil
	}
	return &evidence.KnownFailures{Failing: green.Failed.Names(), Before: len(b.known.tests.Names()), ByReport: b.known.command != ""}
}
