package report

import (
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
)

// Result is the one JSON object that --json prints.
type Result struct {
	SchemaVersion int            `json:"schema_version"`
	Outcome       string         `json:"outcome"`
	Error         *string        `json:"error"`
	RunID         *string        `json:"run_id"`
	Commits       []landedCommit `json:"commits"`
	Rejected      []rejectedTry  `json:"rejected"`
	Unchanged     []idleTarget   `json:"unchanged"`
	Flaky         []string       `json:"flaky_tests"`
	Usage         event.Usage    `json:"usage"`
	Artifacts     *string        `json:"artifacts"`
	Sites         *event.Sites   `json:"sites,omitempty"`
}

type landedCommit struct {
	SHA        string   `json:"sha"`
	Subject    string   `json:"subject"`
	Target     string   `json:"target"`
	Rationale  string   `json:"rationale"`
	Files      []string `json:"files"`
	Insertions int      `json:"insertions"`
	Deletions  int      `json:"deletions"`
	Evidence   string   `json:"evidence"`
}

type rejectedTry struct {
	Target  string  `json:"target"`
	Kind    string  `json:"kind"`
	Summary string  `json:"summary"`
	Patch   *string `json:"patch"`
}

type idleTarget struct {
	Target  string            `json:"target"`
	Kind    event.NothingKind `json:"kind"`
	Summary string            `json:"summary"`
}

// Result gives the totals of a run that ended with outcome, and with problem
// unless that is "". The zero Totals is a run that never started.
func (t Totals) Result(outcome, problem string) Result {
	r := Result{
		SchemaVersion: 1, Outcome: outcome, Error: disk.Nullable(problem), RunID: disk.Nullable(t.Run.ID),
		Commits: []landedCommit{}, Rejected: []rejectedTry{}, Unchanged: []idleTarget{}, Flaky: append([]string{}, t.Flaky...),
		Usage: t.Usage, Artifacts: disk.Nullable(t.Run.Artifacts), Sites: t.Sites,
	}
	for _, c := range t.Commits {
		r.Commits = append(r.Commits, landedCommit{c.SHA, c.Subject, c.Target, c.Rationale, append([]string{}, c.Files...), c.Insertions, c.Deletions, c.Level})
	}
	for _, try := range t.Rejections {
		r.Rejected = append(r.Rejected, rejectedTry{try.Target, try.Kind, try.Summary, disk.Nullable(try.Patch)})
	}
	for _, idle := range t.Unchanged {
		r.Unchanged = append(r.Unchanged, idleTarget{idle.Target, idle.Kind, idle.Summary})
	}
	return r
}
