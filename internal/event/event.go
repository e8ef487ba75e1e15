// Package event owns the one stream that tells what a run does. Everything a
// person or a script sees of a run is a view of it.
package event

import (
	"fmt"
	"time"
)

// Sink takes events. Workers call Emit side by side.
type Sink interface{ Emit(Event) }

// Level says how an event is shown.
type Level string

const (
	Info Level = "INFO"
	Warn Level = "WARN"
)

// Event is one thing that happened.
type Event struct {
	Name    Name
	Level   Level
	Message string
	// Time is set by the sink that first takes the event.
	Time time.Time
	// Worker counts from 1; 0 is the run itself or its only worker.
	Worker int
	// Detail is the type that Name's comment gives, or nil.
	Detail Detail
}

// Name is an event's name in events.jsonl.
type Name string

const (
	Notice              Name = "notice" // Concern, if it is one
	InputWarning        Name = "input_warning"
	Checking            Name = "checking"
	RunStarted          Name = "artifacts_ready"          // Run
	RunFinished         Name = "run_finished"             // End
	EffortConfigured    Name = "effort_budget_configured" // EffortBudget
	EffortResolved      Name = "effort_resolved"          // Action
	WorkPlanned         Name = "work_planned"             // Plan
	TargetingFallback   Name = "targeting_fallback"
	AttemptsUnlimited   Name = "max_attempts_unlimited"
	AttemptsExhausted   Name = "max_attempts_exhausted" // Call
	Interrupted         Name = "interrupted"
	CallStarted         Name = "call_started"            // CallStart
	CallFinished        Name = "call_finished"           // CallEnd
	ProbeStarted        Name = "migration_call_started"  // CallStart
	ProbeFinished       Name = "migration_call_finished" // CallEnd
	Classified          Name = "classified"
	Committed           Name = "committed"                         // Commit
	Unchanged           Name = "unchanged"                         // Nothing
	PassedOver          Name = "passed_over"                       // Nothing
	Flaked              Name = "flaked"                            // Flakes
	SnapshotWritten     Name = "failure_doc_written"               // Snapshot
	StepSnapshotWritten Name = "planning_step_failure_doc_written" // Snapshot
	Rejected            Name = "target_transition"                 // Rejection
	ActionFinished      Name = "action_finished"                   // Call
	SetAside            Name = "set_aside"                         // Saved
	Waiting             Name = "waiting_for_limit"                 // Wait
	BudgetReached       Name = "budget_reached"
	SleepBetweenActions Name = "sleep_between_actions" // Sleep
	SleepBetweenTicks   Name = "sleep_between_ticks"   // Sleep
	Focused             Name = "focus_on_live_migrations"
	FocusEmpty          Name = "focus_eligible_empty"
	FocusDeferred       Name = "focus_tick_deferred"
	FocusRetry          Name = "focus_retry_skipped_planning" // Retried
	EffortDeferred      Name = "phase_effort_deferred"        // Deferral
	MigrationStanding   Name = "migration_standing"           // Standing
	SitesCounted        Name = "sites_counted"                // Sites
	Activity            Name = "activity"                     // not stored
	OutputLine          Name = "output"                       // Output, not stored
)

// Infof makes an event of the ordinary level.
func Infof(name Name, detail Detail, format string, args ...any) Event {
	return Event{Name: name, Level: Info, Detail: detail, Message: fmt.Sprintf(format, args...)}
}

// Warnf makes an event that a person should notice.
func Warnf(name Name, detail Detail, format string, args ...any) Event {
	return Event{Name: name, Level: Warn, Detail: detail, Message: fmt.Sprintf(format, args...)}
}

// Concernf makes a warning that holds until a person acts, so that reports repeat it.
func Concernf(format string, args ...any) Event {
	return Warnf(Notice, Concern{NeedsPerson: true}, format, args...)
}

// SinkFunc makes a function a Sink.
type SinkFunc func(Event)

func (f SinkFunc) Emit(e Event) { f(e) }
