package report

import (
	"sync"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
)

// summary is summary.json, in the Python tool's form.
type summary struct {
	SchemaVersion    int     `json:"schema_version"`
	RunID            string  `json:"run_id"`
	Artifacts        string  `json:"artifact_root"`
	Repo             string  `json:"repo_root"`
	Agent            string  `json:"agent"`
	Model            string  `json:"model"`
	Effort           string  `json:"effort"`
	DefaultEffort    string  `json:"default_effort"`
	MaxAllowedEffort string  `json:"max_allowed_effort"`
	TestCommand      string  `json:"test_command"`
	StartedAt        string  `json:"started_at"`
	FinishedAt       *string `json:"finished_at"`
	FinalStatus      string  `json:"final_status"`
	Error            *string `json:"error_message"`
	Counts           struct {
		Attempts int `json:"attempts_started"`
		Commits  int `json:"commits_created"`
	} `json:"counts"`
	Attempts []*summaryAction `json:"attempts"`
}

type summaryAction struct {
	Attempt        int     `json:"attempt"`
	Target         string  `json:"target"`
	Retry          *int    `json:"retry"`
	Role           *string `json:"call_role"`
	Phase          *string `json:"phase_reached"`
	Decision       *string `json:"decision"`
	Recommendation *string `json:"retry_recommendation"`
	Kind           *string `json:"failure_kind"`
	Summary        *string `json:"failure_summary"`
	Snapshot       *string `json:"reason_doc_path"`
	SHA            *string `json:"commit_sha"`
	Work           *string `json:"commit_phase"`
	event.Effort
}

// summaryFile keeps summary.json current in the background. It rests between
// writes in proportion to their cost, so a long run does not slow down.
type summaryFile struct {
	path    string
	once    bool
	dirty   chan struct{}
	closing chan struct{}
	closed  chan struct{}

	mu      sync.Mutex
	content summary
	actions map[int]*summaryAction
}

func newSummaryFile(path string) *summaryFile {
	s := &summaryFile{path: path, actions: map[int]*summaryAction{}, dirty: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{})}
	go s.follow()
	return s
}

func (s *summaryFile) follow() {
	defer close(s.closed)
	for {
		select {
		case <-s.dirty:
		case <-s.closing:
			return
		}
		start := time.Now()
		s.write() // A failure shows in the final write.
		select {
		case <-time.After(50 * time.Since(start)):
		case <-s.closing:
			return
		}
	}
}

func (s *summaryFile) write() error {
	s.mu.Lock()
	data, err := disk.Encode(s.content)
	s.mu.Unlock()
	if err != nil {
		return err
	}
	return disk.WriteFile(s.path, data, 0o600)
}

func (s *summaryFile) close() error {
	close(s.closing)
	<-s.closed
	return s.write()
}

func (s *summaryFile) add(e event.Event, masker text.Masker) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.content
	switch d := e.Detail.(type) {
	case event.Run:
		s.once = d.Command == "run-once"
		*c = summary{
			SchemaVersion: event.SchemaVersion, RunID: d.ID, Artifacts: d.Artifacts, Repo: d.Repo, Agent: d.Agent, Model: d.Model,
			Effort: d.DefaultEffort, DefaultEffort: d.DefaultEffort, MaxAllowedEffort: d.MaxAllowedEffort, TestCommand: masker.Mask(d.Validation),
			StartedAt: disk.Timestamp(e.Time), FinalStatus: "running", Attempts: []*summaryAction{},
		}
	case event.End:
		c.FinishedAt, c.FinalStatus, c.Error = disk.Nullable(disk.Timestamp(e.Time)), d.Status, disk.Nullable(d.Error)
	case event.Action:
		s.actions[d.Attempt] = &summaryAction{Attempt: d.Attempt, Target: d.Target, Effort: d.Effort}
		c.Attempts = append(c.Attempts, s.actions[d.Attempt])
		c.Counts.Attempts++
		if s.once {
			c.Model, c.Effort = d.Model, d.Effective
		}
	case event.CallStart:
		s.reach(d.Call)
	case event.Rejection:
		s.reach(d.Call).decide(d.Decision, d.Recommendation, d.Kind, d.Summary, d.Snapshot)
	case event.Commit:
		c.Counts.Commits++
		action := s.reach(event.Call{Attempt: d.Attempt})
		action.decide("commit", "none", "none", d.Rationale, "")
		action.SHA, action.Work = &d.SHA, &d.Work
	case event.Nothing:
		if e.Name == event.Unchanged {
			s.reach(d.Call).decide("commit", "none", "none", "nothing changed", "")
		}
	}
	select {
	case s.dirty <- struct{}{}:
	default:
	}
}

// reach gives the call's action, moved on to that call if it names a role.
func (s *summaryFile) reach(call event.Call) *summaryAction {
	action := s.actions[call.Attempt]
	if action == nil {
		return &summaryAction{}
	}
	if call.Role != "" {
		action.Retry, action.Role, action.Phase = &call.Retry, &call.Role, &call.Phase
	}
	return action
}

func (a *summaryAction) decide(decision, recommendation, kind, summary, snapshot string) {
	a.Decision, a.Recommendation, a.Kind, a.Summary, a.Snapshot = &decision, &recommendation, &kind, &summary, disk.Nullable(snapshot)
}
