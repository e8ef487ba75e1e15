package attempt

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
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

// Baseline checks that validation passes on the untouched tree.
func (w *Worker) Baseline(ctx context.Context) error {
	w.Emit(event.Infof(event.Checking, nil, "baseline: %s", w.pipeline.ValidationCommand))
	try := Try{Retry: 1, Role: "baseline", Logs: "baseline/initial"}
	err := w.guarded(try, "files that validation left behind (.gitignore should list them)", func(*git.Change) error {
		report := w.pipeline.expectCoverage(w)
		err := errors.Join(w.runValidation(ctx, try.Logs, "tests"), w.snapshot.AcceptControlFiles())
		if err == nil && report != nil {
			_, err = report.read()
		}
		if err != nil {
			return err
		}
		return w.noteLitter()
	})
	if r := Rejected(err); r != nil {
		return &RedBaseline{r.Summary, w.pipeline.masker.Mask(r.Output), "Mend the tests, or name another command with --validation-command."}
	}
	return err
}

// validate runs validation on the files as they are.
func (w *Worker) validate(ctx context.Context, try Try) error {
	role := "validation"
	if strings.HasPrefix(try.Role, "phase.") {
		role = "phase.validation"
	}
	start := w.callStarted(try, role, nil)
	err := w.runValidation(ctx, try.Logs, "tests")
	w.callFinished(try, start, nil, err)
	if r := Rejected(err); r != nil {
		r.Role = role
	}
	return err
}

func (w *Worker) runValidation(ctx context.Context, dir, name string) error {
	p := w.pipeline
	logs, err := w.openLogs(dir, name, p.ShowCommandLogs)
	if err != nil {
		return err
	}
	limited, cancel := p.limit(ctx, p.ValidationTimeout)
	defer cancel()
	w.snapshot.Disturb()
	err = p.Validate(limited, w.Dir(), logs.stdout, logs.stderr)
	if logErr := logs.close(); logErr != nil {
		return logErr
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil:
		return nil
	case limited.Err() != nil:
		return &Rejection{Kind: KindValidatorLost, Output: logs.excerpt(),
			Summary: fmt.Sprintf("`%s` timed out after %s; --validation-timeout sets that limit", p.ValidationCommand, p.ValidationTimeout)}
	}
	return &Rejection{Kind: KindRed, Summary: fmt.Sprintf("`%s` failed with %v", p.ValidationCommand, err), Output: logs.excerpt(), cause: err}
}

// returnCode gives the exit status behind err, or nil if no process exited.
func returnCode(err error) *int {
	var exit *proc.ExitError
	var failure *agent.Failure
	switch {
	case err == nil:
		return new(int)
	case errors.As(err, &exit):
		return &exit.Code
	case errors.As(err, &failure) && failure.Kind != agent.Silent:
		return &failure.ExitCode
	}
	return nil
}
