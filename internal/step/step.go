// Package step owns what every program that a try runs has in common: a time
// limit, logs, and the events that tell of it.
package step

import (
	"cmp"
	"context"
	"io"
	"time"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
)

// Runner runs one worker's steps.
type Runner struct {
	// Artifacts is the directory of all logs.
	Artifacts string
	Masker    text.Masker
	Now       func() time.Time
	Events    event.Sink
	// Family, if not nil, lets a later run find what survives a crash.
	Family *proc.Family
	// Room, if not nil, is where the programs run.
	Room Room
}

// Room surrounds a program: it gives the context to run one in, which may write to
// the checkout unless readOnly, and then to also.
type Room interface {
	Enter(ctx context.Context, readOnly bool, also ...string) context.Context
}

// Step says where a program's output goes, and how long it may take.
type Step struct {
	// Dir is among the artifacts, and Name begins the names of the logs in it.
	Dir, Name string
	// Timeout is no limit if 0.
	Timeout time.Duration
	// Shown also sends the output to the screen.
	Shown bool
	// ReadOnly and AlsoWrites say what a sandbox is to let it change.
	ReadOnly   bool
	AlsoWrites []string
}

// Result is how a step ended.
type Result struct {
	// Err is the program's own failure, or nil.
	Err      error
	TimedOut bool
	// Output is the end of what it printed.
	Output string
}

// Run runs one step. Its error is never the program's: it says that the logs
// cannot be written, or that the run is being stopped.
func (r Runner) Run(ctx context.Context, s Step, program func(ctx context.Context, stdout, stderr io.Writer) error) (Result, error) {
	logs, err := r.openLogs(s.Dir, s.Name, s.Shown)
	if err != nil {
		return Result{Err: err}, err
	}
	limited := r.Family.Adopt(ctx)
	if r.Room != nil {
		limited = r.Room.Enter(limited, s.ReadOnly, s.AlsoWrites...)
	}
	if s.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = proc.WithTimeout(limited, s.Timeout)
		defer cancel()
	}
	result := Result{Err: program(limited, logs.stdout, logs.stderr)}
	result.TimedOut = result.Err != nil && limited.Err() != nil
	err = logs.close()
	result.Output = r.Masker.Mask(logs.excerpt())
	return result, cmp.Or(err, context.Cause(ctx))
}
