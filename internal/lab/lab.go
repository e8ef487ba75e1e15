// Package lab owns experiments: it has a tree put on disk, and runs something in
// it. It draws no conclusion.
package lab

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/coverage"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/validation"
)

// Site is a checkout that experiments can borrow.
type Site interface {
	// Visit puts tree on disk for work, and gives the edits that work left there.
	// They are gone by the next visit.
	Visit(tree string, work func(git.Place) error) (left []git.Edit, err error)
}

// Validation is the project's own test of its code.
type Validation struct {
	// Command is what people call it.
	Command string
	// Run is nil if there is no way to validate.
	Run validation.Func
	// Prepare, if not nil, readies a checkout before each script.
	Prepare validation.Func
	// Timeout is no limit if 0.
	Timeout time.Duration
	Shown   bool
	// Probes is nil if Run starts no command that they could get into.
	Probes *suite.Kit
	// Users is the top of the user's own checkout, and Dependencies the paths of what is
	// installed there. Env is the user's.
	Users             string
	Dependencies, Env []string
	// Neighbours is nil if validation can run beside anything.
	Neighbours Neighbours
}

// Neighbours are other workers, who may want the port or the database that the tests use.
type Neighbours interface {
	// DuringSuite runs suite while no other runs and, if alone, no agent does either. It
	// reports whether an agent did.
	DuringSuite(alone bool, suite func()) (crowded bool)
}

// Lab runs the experiments of one try.
type Lab struct {
	*git.Objects
	Site Site
	// Subdir is where in a checkout the project is: "", or a path with a final slash.
	Subdir     string
	Validation Validation
	Caller     call.Caller
	Try        step.Try
}

// Purpose is why validation is run. Its value names the logs.
type Purpose string

const (
	OfChange   Purpose = "tests"
	OfBaseline Purpose = "baseline"
	OfOldTests Purpose = "old-tests"
	// OfBase is a look at the commit that a change applies to, and OfRepeat a
	// second one at the change.
	OfBase   Purpose = "base-tests"
	OfRepeat Purpose = "tests-again"
)

// Experiment is one run of validation.
type Experiment struct {
	Purpose Purpose
	Tree    string
	// CoverageFile, if not empty, is a report that a green run must write.
	CoverageFile string
	// Probes, if not nil, is what to learn from the runners, and Reports a glob for
	// JUnit files to learn from.
	Probes  *suite.Request
	Reports string
	// Command, if not empty, stands in for the user's own.
	Command string
	// Alone waits until no agent is at work.
	Alone bool
}

// Result is what a run of validation did.
type Result struct {
	// Failure is nil for green.
	Failure *reject.Reason
	// Left are the edits that it made to the checkout.
	Left     []git.Edit
	Coverage *coverage.Report
	suite.Run
	// Output is the end of what it printed.
	Output string
	// Crowded says that another worker's agent may have been running the tests too.
	Crowded bool
}

// Validate runs an experiment.
func (l *Lab) Validate(ctx context.Context, e Experiment) (result Result, err error) {
	if l.Validation.Neighbours == nil {
		return l.validate(ctx, e)
	} else if e.Alone {
		l.Caller.Steps.Events.Emit(event.Infof(event.Checking, nil, "waiting for the other agents, whose own tests may be in the way — %s", l.Try.Target))
	}
	crowded := l.Validation.Neighbours.DuringSuite(e.Alone, func() { result, err = l.validate(ctx, e) })
	result.Crowded = crowded
	return result, err
}

func (l *Lab) validate(ctx context.Context, e Experiment) (result Result, err error) {
	left, err := l.Site.Visit(e.Tree, func(place git.Place) (err error) {
		dir := filepath.Join(place.Root, l.Subdir)
		report, reports := expectReport(dir, e.CoverageFile), expectReports(dir, e.Reports)
		if result, err = l.observe(ctx, e, place.Root); err != nil {
			return err
		}
		// A red run may have left half a report.
		if err := reports.addTo(&result.List); result.Failure != nil {
			return nil
		} else if err != nil || report == nil {
			return err
		}
		result.Coverage, err = report.read()
		return err
	})
	result.Left = left
	return result, err
}

// observe runs validation with the probes that the experiment asks for.
func (l *Lab) observe(ctx context.Context, e Experiment, root string) (Result, error) {
	v, dir := l.Validation, filepath.Join(root, l.Subdir)
	s := step.Step{Dir: l.Try.Logs, Name: string(e.Purpose), Timeout: v.Timeout, Shown: v.Shown}
	if e.Probes == nil || v.Probes == nil {
		return l.runValidation(ctx, e, s, dir)
	}
	observation, err := v.Probes.Observe(*e.Probes, root, v.Users)
	if err != nil {
		return Result{}, err
	}
	if s.AlsoWrites = []string{observation.Writes()}; e.Purpose == OfBaseline {
		s.AlsoWrites = append(s.AlsoWrites, v.Probes.Builds())
	}
	if observation.RunsTwice() {
		s.Timeout *= 2
	}
	result, err := l.runValidation(proc.Adjusting(ctx, observation.Adjust), e, s, dir)
	result.Run = observation.End()
	return result, err
}

func (l *Lab) runValidation(ctx context.Context, e Experiment, s step.Step, dir string) (_ Result, err error) {
	v, steps, finish := l.Validation, l.Caller.Steps, func(*event.Usage, error) {}
	if e.Command != "" {
		if v.Run, err = validation.Shell(e.Command, v.Env); err != nil {
			return Result{}, err
		}
	}
	switch e.Purpose {
	case OfChange:
		finish = steps.Announce(l.Try, cmp.Or(l.Try.ValidationRole, string(reject.Validation)), nil)
	case OfBaseline:
		s.Name = string(OfChange)
	case OfOldTests:
		steps.Events.Emit(event.Infof(event.Checking, nil, "running the old tests on the new code — %s", l.Try.Target))
	case OfBase:
		steps.Events.Emit(event.Infof(event.Checking, nil, "running the tests without the change — %s", l.Try.Target))
	case OfRepeat:
		steps.Events.Emit(event.Infof(event.Checking, nil, "running the tests again — %s", l.Try.Target))
	}
	result, err := steps.Run(ctx, s, func(ctx context.Context, stdout, stderr io.Writer) error { return v.Run(ctx, dir, stdout, stderr) })
	if err != nil || result.Err == nil {
		finish(nil, err)
		return Result{Output: result.Output}, err
	}
	failure := &reject.Reason{Stage: reject.Validation, Kind: reject.Red, Summary: fmt.Sprintf("`%s` failed with %v", v.Command, result.Err), Output: result.Output, Cause: result.Err}
	if result.TimedOut {
		failure.Kind, failure.Cause = reject.ValidationHung, nil
		failure.Summary = fmt.Sprintf("`%s` timed out after %s; --validation-timeout sets that limit", v.Command, v.Timeout)
	}
	finish(nil, failure)
	return Result{Failure: failure, Output: result.Output}, nil
}

// Question is for an agent that reads a tree.
type Question struct {
	Agent               agent.Agent
	Model, Tree, Prompt string
}

// Review puts a question, and gives the answer and a way to quote from it. A
// *reject.Reason is the call's own fault.
func (l *Lab) Review(ctx context.Context, q Question) (answer string, remarks call.Remarks, err error) {
	try := l.Try
	try.Role, try.Logs, try.Model = string(reject.Review), path.Join(try.Logs, "review"), q.Model
	_, err = l.Site.Visit(q.Tree, func(place git.Place) error {
		remarks = call.Remarks{Masker: l.Caller.Steps.Masker, Root: place.Root}
		return l.Caller.BeyondBudget(ctx, func(ask call.Ask) (err error) {
			answer, err = ask(ctx, call.Question{Agent: q.Agent, Try: try, Call: agent.Call{
				Prompt: q.Prompt, Dir: filepath.Join(place.Root, l.Subdir), ReadOnly: true, Env: place.AgentEnv,
			}})
			return err
		})
	})
	return answer, remarks, err
}
