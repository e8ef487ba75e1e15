package event

import "time"

// Detail is the data that comes with an event. Its fields are stored beside
// the event's own.
type Detail interface{ isDetail() }

type detail struct{}

func (detail) isDetail() {}

// Run describes a run at its start.
type Run struct {
	detail
	SchemaVersion    int    `json:"schema_version"`
	ID               string `json:"run_id"`
	Command          string `json:"command"`
	Artifacts        string `json:"artifact_root"`
	Repo             string `json:"repo_root"`
	Agent            string `json:"agent"`
	Model            string `json:"model"`
	DefaultEffort    string `json:"default_effort"`
	MaxAllowedEffort string `json:"max_allowed_effort"`
	Validation       string `json:"test_command"`
}

// End says how a run ended.
type End struct {
	detail
	// Status is summary.json's final_status.
	Status  string `json:"final_status"`
	Outcome string `json:"outcome"`
	Error   string `json:"error,omitempty"`
}

// EffortBudget is the range of efforts that a run may use.
type EffortBudget struct {
	detail
	Default string `json:"default_effort"`
	Max     string `json:"max_allowed_effort"`
}

// Plan says how much work a run expects, and within which budgets. Zero is
// unknown or unlimited.
type Plan struct {
	detail
	Actions    int     `json:"actions"`
	Workers    int     `json:"workers"`
	Seed       uint64  `json:"seed"`
	MaxCostUSD float64 `json:"max_cost_usd"`
	MaxTokens  int64   `json:"max_tokens"`
}

// Effort is the tier that calls use, and why.
type Effort struct {
	Requested string `json:"requested_effort"`
	Effective string `json:"effective_effort"`
	Max       string `json:"max_allowed_effort"`
	Source    string `json:"effort_source"`
	Capped    bool   `json:"effort_capped"`
	Reason    string `json:"effort_reason"`
}

// Action announces work on one target.
type Action struct {
	detail
	Attempt int    `json:"attempt"`
	Target  string `json:"target"`
	Model   string `json:"model"`
	Effort
}

// Call places an event: in which action and try, and at which step.
type Call struct {
	detail
	Attempt int    `json:"attempt"`
	Retry   int    `json:"retry"`
	Target  string `json:"target"`
	Role    string `json:"call_role"`
	Phase   string `json:"phase_reached"`
}

// CallStart announces an agent call or, without Effort, a validation.
type CallStart struct {
	Call
	*Effort
	// MigrationAttempt repeats Attempt in the migration_call events.
	MigrationAttempt int `json:"migration_attempt,omitempty"`
}

// CallEnd gives a call's result. Only agent calls have Usage.
type CallEnd struct {
	CallStart
	Status     string  `json:"call_status"`
	ReturnCode *int    `json:"returncode"`
	Summary    *string `json:"summary"`
	Usage      *Usage  `json:"usage,omitempty"`
}

// Usage is what calls spent. The cost is nil when it is unknown.
type Usage struct {
	Calls        int      `json:"calls"`
	InputTokens  int64    `json:"input_tokens"`
	OutputTokens int64    `json:"output_tokens"`
	CostUSD      *float64 `json:"cost_usd"`
}

// Tokens is input plus output.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// Plus adds v to u. Tokens without a price make the total cost unknown.
func (u Usage) Plus(v Usage) Usage {
	sum := Usage{Calls: u.Calls + v.Calls, InputTokens: u.InputTokens + v.InputTokens, OutputTokens: u.OutputTokens + v.OutputTokens}
	for _, part := range []Usage{u, v} {
		switch {
		case part.CostUSD != nil && sum.CostUSD == nil:
			sum.CostUSD = part.CostUSD
		case part.CostUSD != nil:
			total := *sum.CostUSD + *part.CostUSD
			sum.CostUSD = &total
		case part.Tokens() > 0:
			sum.CostUSD = nil
			return sum
		}
	}
	return sum
}

// Commit is a change that landed.
type Commit struct {
	Call
	SHA     string `json:"sha"`
	Subject string `json:"subject"`
	// Work is summary.json's commit_phase.
	Work       string   `json:"commit_phase"`
	Rationale  string   `json:"rationale"`
	Files      []string `json:"files"`
	Insertions int      `json:"insertions"`
	Deletions  int      `json:"deletions"`
	// Evidence is the message's Validation section, line by line.
	Evidence []string `json:"evidence,omitempty"`
	// Level is its Evidence trailer.
	Level string `json:"level,omitempty"`
	// Witness is how its behaviour differs from the old.
	Witness string `json:"witness,omitempty"`
	// Attention is why the commit deserves a look before others.
	Attention []string `json:"attention,omitempty"`
	// Refactoring says that it is an agent's cleanup of a target, or a patch of one.
	Refactoring bool `json:"-"`
	// Record marks a commit of a migration's documents, with no code.
	Record bool `json:"record,omitempty"`
	// Bookkeeping marks a commit that only records a deferral or a review flag.
	Bookkeeping bool `json:"bookkeeping,omitempty"`
}

// Nothing is a target that came to no change, and why.
type Nothing struct {
	Call
	Kind    NothingKind `json:"kind"`
	Summary string      `json:"summary"`
}

// NothingKind is that reason in a word.
type NothingKind string

const (
	NothingToDo    NothingKind = "nothing-to-do"
	ClaimedEdit    NothingKind = "claimed-edit"
	AlreadyApplied NothingKind = "already-applied"
	NothingLeft    NothingKind = "nothing-left"
	NotTaken       NothingKind = "passed-over"
)

// Concern marks a notice that holds until a person acts.
type Concern struct {
	detail
	NeedsPerson bool `json:"needs_person"`
}

// Flakes are tests that failed, and then passed on the same tree. If there are none, the
// list of tests is not known.
type Flakes struct {
	detail
	Tests []string `json:"tests"`
}

// Snapshot names a failure snapshot.
type Snapshot struct {
	Call
	Path         string `json:"reason_doc_path"`
	PlanningStep string `json:"planning_step,omitempty"`
}

// Rejection is a try that did not land.
type Rejection struct {
	Call
	Decision       string `json:"decision"`
	Recommendation string `json:"retry_recommendation"`
	Kind           string `json:"failure_kind"`
	Summary        string `json:"summary"`
	Snapshot       string `json:"reason_doc_path"`
	Patch          string `json:"patch,omitempty"`
	Output         string `json:"output,omitempty"`
	// NothingTried says that the work waits for a person, and no change was made.
	NothingTried bool `json:"-"`
}

// Saved names a patch of edits that were taken out of the checkout.
type Saved struct {
	detail
	Patch string `json:"patch"`
}

// Wait says when calls resume.
type Wait struct {
	detail
	Until time.Time `json:"until"`
}

// Sleep is a pause between actions.
type Sleep struct {
	detail
	Attempt int     `json:"attempt"`
	Seconds float64 `json:"sleep_seconds"`
}

// Output says which stream of a child the event's message is a line of.
type Output struct {
	detail
	Stderr bool
}

// Retried lists the failed migrations that get another try.
type Retried struct {
	detail
	Slugs []string `json:"skipped_planning_targets"`
}

// Deferral is a phase that needs more effort than the run allows.
type Deferral struct {
	detail
	Target   string `json:"target"`
	Required string `json:"required_effort"`
	Max      string `json:"max_allowed_effort"`
	Reason   string `json:"effort_reason"`
	Summary  string `json:"summary"`
}

// Standing is where a migration stands at the end of a run.
type Standing struct {
	detail
	Slug       string `json:"slug"`
	Status     string `json:"status"`
	PhasesDone int    `json:"phases_done"`
	Phases     int    `json:"phases"`
	Hold
}

// Hold is what a migration is waiting for.
type Hold struct {
	// For is "nothing", "run", "review", "timer", "effort" or "repair".
	For    string `json:"waiting_for"`
	Reason string `json:"reason"`
	// Command, without the program's name, lets it go on.
	Command string `json:"command"`
}

// NeedsPerson reports whether no run can end the wait.
func (h Hold) NeedsPerson() bool { return h.For == "review" || h.For == "repair" }

// Sites is how many a run's finder printed at the start, and prints now.
type Sites struct {
	detail
	Before int `json:"before"`
	After  int `json:"after"`
	// Left is filled in at the end of the run.
	Left []SitesLeft `json:"left"`
}

// SitesLeft is a file that still has sites, and why.
type SitesLeft struct {
	Path  string   `json:"path"`
	Sites []string `json:"sites"`
	Why   string   `json:"why"`
}
