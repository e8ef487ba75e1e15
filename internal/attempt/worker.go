package attempt

import (
	"context"
	"path/filepath"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/isolate"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
)

// Worker takes one attempt at a time in a checkout of its own.
type Worker struct {
	// Sink sends events under the worker's name.
	event.Sink
	Remarks call.Remarks

	pipeline *Pipeline
	// number is 0, and room nil, in the user's checkout.
	number int
	room   *isolate.Room
	root   string
	caller call.Caller
	// switched says that the user checked out another branch under the worker.
	switched bool
}

func (p *Pipeline) newWorker(number int, room *isolate.Room) *Worker {
	events := asWorker(number, p.Events)
	steps := step.Runner{Artifacts: p.Artifacts, Masker: p.masker, Now: p.Now, Events: events, Family: p.tenure.family}
	root := p.Checkout.Root
	if room != nil {
		steps.Room, root = room, room.Root
	}
	return &Worker{
		Sink: events, Remarks: call.Remarks{Masker: p.masker, Root: root}, pipeline: p, number: number, room: room, root: root,
		caller: call.Caller{Meter: p.Meter, Steps: steps, Timeout: p.Timeout, ShowLogs: p.ShowAgentLogs},
	}
}

func asWorker(number int, events event.Sink) event.Sink {
	return event.SinkFunc(func(e event.Event) {
		e.Worker = number
		events.Emit(e)
	})
}

// Dir is the project's directory in the worker's checkout, for reading.
func (w *Worker) Dir() string { return filepath.Join(w.root, w.pipeline.Terms.Subdir) }

func (w *Worker) lab(site lab.Site, try step.Try) *lab.Lab {
	p := w.pipeline
	return &lab.Lab{
		Objects: p.Checkout.Objects, Site: site, Subdir: p.Terms.Subdir, Validation: p.Validation, Caller: w.caller, Try: try,
	}
}

// command is a step under the limit and the visibility of validation.
func (w *Worker) command(dir, name string) step.Step {
	return step.Step{Dir: dir, Name: name, Timeout: w.pipeline.Validation.Timeout, Shown: w.pipeline.Validation.Shown}
}

// Inquire asks the agent something that must leave the repository as it is. A
// failed call is reported, and ends the action.
func (w *Worker) Inquire(ctx context.Context, try step.Try, prompt string, env ...string) (answer string, _ *Rejection, _ error) {
	err := w.caller.WithinBudget(ctx, func(ask call.Ask) (err error) {
		answer, err = w.consult(ctx, ask, call.Question{Try: try, Call: agent.Call{Prompt: prompt, ReadOnly: true, Env: env}})
		return err
	})
	rejection, err := w.conclude(try, reject.Final(err), "", nil)
	return answer, rejection, err
}

// consult makes a call whose edits to the repository are put aside.
func (w *Worker) consult(ctx context.Context, ask call.Ask, q call.Question) (answer string, err error) {
	_, err = w.attempt(q.Try, "edits that the "+q.Try.Role+" agent made to the repository", func(a *attempt) error {
		answer, err = a.ask(ctx, ask, q)
		return err
	})
	return answer, err
}
