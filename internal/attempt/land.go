package attempt

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/prompt"
)

// Job is one change to make and land.
type Job struct {
	Try
	Subject string
	// Author, as git's variables, and Body are those of a commit made elsewhere.
	Author []string
	Body   string
	// Work is "refactor", "run_once", "planning", "migration" or "patch".
	Work string
	// Produce edits the worker's checkout, and gives the reason for the edit.
	Produce func(context.Context) (rationale string, err error)
	// Ended, if not nil, is told of a try that landed, changed nothing or was rejected.
	Ended func(Landed, *Rejection) error
	// Records, if not empty, makes this the driver's own record of a migration.
	// It may touch only that directory of the project, and is not validated.
	Records string
	// Migration is the directory, in the project, of the migration whose phase
	// this is. Approved is what a person has allowed that phase to change.
	Migration string
	Approved  []string
	// About is what a reviewer is told of the work.
	About prompt.Target
	// Bookkeeping marks a record that is no progress, such as a deferral.
	Bookkeeping bool
}

// Landed is the result of a job that was not rejected.
type Landed struct {
	// Commit is "" if nothing changed.
	Commit    string
	Rationale string
}

// Edit gives a Produce that has the agent make the change, and honours its own
// verdict on it. Land such a job within Patiently.
func (w *Worker) Edit(try Try, q Question) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		answer, err := w.ask(ctx, w.pipeline.Agent, try, q)
		if err != nil {
			return "", err
		}
		status, _ := prompt.ParseStatus(answer)
		if status.Decision != "" && status.Decision != prompt.Commit {
			return "", w.gaveUp(status)
		}
		return w.rationale(status, answer), nil
	}
}

// Land takes a job from a clean tree to a commit. On every other way out the
// change is saved as a patch and the tree restored. A *Rejection is reported.
func (w *Worker) Land(ctx context.Context, job Job) (landed Landed, err error) {
	err = w.guarded(job.Try, leftovers, func(held *git.Change) error {
		var produceErr error
		landed.Rationale, produceErr = job.Produce(ctx)
		change, err := w.capture()
		if err != nil {
			return err
		}
		if *held = change; produceErr != nil {
			return produceErr
		}
		if err := fouled(change); err != nil || change.Empty() {
			return err
		}
		l := &landing{Worker: w, job: job, change: held, rationale: landed.Rationale}
		landed.Commit, err = l.land(ctx)
		return err
	})
	if err == nil && landed.Commit == "" {
		what := "nothing changed"
		if job.Work == "patch" {
			what = "skipped, as it is already applied"
		}
		w.Emit(event.Infof(event.Unchanged, job.Call(), "%s: %s", what, job.Target))
	}
	if err = w.Report(job.Try, err); job.Ended != nil && (err == nil || Rejected(err) != nil) {
		err = cmp.Or(job.Ended(landed, Rejected(err)), err)
	}
	return landed, err
}

const leftovers = "files that were changed after the agent (by validation, a hook or a person)"

// fouled rejects a change that is not the agent's honest work on the base.
func fouled(change git.Change) error {
	if err := tampered(change); err != nil || change.Foul == "" {
		return err
	}
	return &Rejection{Kind: KindGitMisuse, Summary: change.Foul}
}

func tampered(change git.Change) error {
	if len(change.Control) == 0 {
		return nil
	}
	return &Rejection{Role: "gate", Kind: KindGate, Summary: fmt.Sprintf("%s:1: protected: git's hooks and settings are part of the gate", strings.Join(change.Control, ", "))}
}
