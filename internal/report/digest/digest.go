// Package digest owns the report of a run: what its stored events add up to,
// as text, Markdown or one HTML page.
package digest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/text"
)

const program = "continuous-refactoring"

// A commit deserves a look for its size alone from here on.
const (
	manyLines = 200
	manyFiles = 10
)

// Bounds on foreign text, so that no single event can swamp a report.
const (
	lineWidth   = 500
	proseWidth  = 2000
	outputLines = 40
)

// Digest is one run. Every string in it is already masked and printable, since
// a secret can no longer be found once it has been cut or escaped.
type Digest struct {
	ID, Project, Command, Agent string
	// State is "finished", "running" or "crashed".
	State, Outcome, Error string
	Started, Ended        time.Time
	Usage                 event.Usage
	Attempts              []*Attempt
	// Commits are in the order in which they landed.
	Commits    []*Commit
	Rejections []*Rejection
	Migrations []event.Standing
	// Notes say what bounded the run, or this report of it.
	Notes []string

	// repo and artifacts are where those were, and movedTo is where the artifacts are now, or "".
	repo, artifacts, movedTo string
	// claimed are the targets with an edit that never came, and claim is what was said of the last.
	claimed, warnings, flaky []string
	claim                    string
	setAside                 []Need
	numbered                 map[int]*Attempt
	masker                   text.Masker
}

// Attempt is the work on one target, with its retries.
type Attempt struct {
	Number, Worker int
	Target         string
	Started, Ended time.Time
	// Result is "landed", "rejected", "unchanged", "running" or "unfinished".
	Result string
	// Anchor is the id in the page of the commit or rejection that ended it.
	Anchor string
}

// Commit is a change that landed.
type Commit struct {
	SHA, Subject, Rationale, Anchor string
	Level, Witness                  string
	Files, Evidence, Attention      []string
	Insertions, Deletions           int
	// Record says that it holds a migration's documents only.
	Record bool
	// Since tells its Fate, unless there is nothing to tell. Gone says that the repository lacks it.
	Fate      Fate
	Since     string
	Gone      bool
	landedAt  time.Time
	fromPatch bool
	Diff      []Hunk
	// DiffNote says why Diff is not the whole diff.
	DiffNote string
}

// Rejection is a try that did not land.
type Rejection struct {
	Attempt, Retry                        int
	Target, Kind, Summary, Output, Anchor string
	// Apply is the command that brings the change back, if one was saved.
	Apply string
	// blocked says that the agent asked for a person, and that the target has not landed since.
	blocked bool
}

func (d *Digest) clean(s string) string {
	// Masked twice: dropping an escape sequence can join the halves of a secret.
	return text.ForLog(d.masker.Mask(text.Printable(d.masker.Mask(s))))
}

func (d *Digest) line(s string) string { return text.Ellipsize(text.Line(d.clean(s)), lineWidth) }

func (d *Digest) lines(all []string) (cleaned []string) {
	for _, s := range all {
		cleaned = append(cleaned, d.line(s))
	}
	return cleaned
}

// output keeps the end of what a program printed, which is where it says why.
func (d *Digest) output(s string) string {
	lines := strings.Split(text.LastLines(d.clean(s), outputLines), "\n")
	for i, line := range lines {
		lines[i] = text.Ellipsize(line, lineWidth)
	}
	return strings.Join(lines, "\n")
}

func (d *Digest) applyCommand(patch string) string {
	if patch == "" {
		return ""
	}
	if relative, inside := disk.Within(d.artifacts, patch); inside && d.movedTo != "" {
		patch = filepath.Join(d.movedTo, relative)
	}
	return "git apply " + text.ShellQuote(d.clean(patch))
}

func (d *Digest) add(e event.Event) {
	if d.Ended = e.Time; d.Started.IsZero() {
		d.Started = e.Time
	}
	switch detail := e.Detail.(type) {
	case event.Run:
		d.Project, d.Command, d.Agent = d.line(filepath.Base(detail.Repo)), d.line(detail.Command), d.line(detail.Agent+" "+detail.Model)
		d.ID, d.repo, d.artifacts = cmp.Or(d.ID, d.line(detail.ID)), detail.Repo, detail.Artifacts
	case event.End:
		d.State, d.Outcome, d.Error = "finished", d.line(detail.Outcome), text.Ellipsize(d.clean(detail.Error), 2*proseWidth)
	case event.Action:
		a := &Attempt{Number: detail.Attempt, Worker: max(e.Worker, 1), Target: d.line(detail.Target), Started: e.Time}
		d.Attempts, d.numbered[a.Number] = append(d.Attempts, a), a
	case event.CallEnd:
		if detail.Usage != nil {
			d.Usage = d.Usage.Plus(*detail.Usage)
		}
	case event.Commit:
		d.addCommit(detail, e.Time)
	case event.Rejection:
		r := &Rejection{
			Attempt: detail.Attempt, Retry: detail.Retry, Target: d.line(detail.Target), Kind: d.line(plainKind(detail.Kind)), Summary: d.line(detail.Summary),
			Output: d.output(detail.Output), Apply: d.applyCommand(detail.Patch), Anchor: fmt.Sprintf("rejection-%d", len(d.Rejections)+1),
			blocked: detail.Decision == "blocked" && detail.Role == "refactor", // A migration has its standing.
		}
		d.Rejections = append(d.Rejections, r)
		d.decide(detail.Attempt, "rejected", r.Anchor)
	case event.Saved:
		what, _ := strings.CutSuffix(e.Message, " as "+detail.Patch)
		d.setAside = append(d.setAside, Need{What: "Edits were set aside: " + d.line(what) + ".", Command: d.applyCommand(detail.Patch)})
	case event.Standing:
		detail.Slug, detail.Status, detail.Reason = d.line(detail.Slug), d.line(detail.Status), d.line(detail.Reason)
		if detail.Command != "" {
			detail.Command = program + " " + d.line(detail.Command)
		}
		d.Migrations = append(d.Migrations, detail)
	case event.Call:
		if a := d.numbered[detail.Attempt]; a != nil && e.Name == event.ActionFinished {
			a.Ended = e.Time
		}
	case event.Nothing:
		if d.decide(detail.Attempt, "unchanged", ""); detail.Kind == event.ClaimedEdit {
			d.claimed, d.claim = once(d.claimed, d.line(detail.Target)), d.line(detail.Summary)
		}
	case event.Flakes:
		if len(detail.Tests) == 0 {
			detail.Tests = []string{"(a run in which no test is known to have failed)"}
		}
		d.flaky = once(d.flaky, d.lines(detail.Tests)...)
	}
	switch concern, _ := e.Detail.(event.Concern); {
	case e.Name == event.BudgetReached:
		d.Notes = append(d.Notes, "The run "+d.line(e.Message)+".")
	case concern.NeedsPerson, e.Name == event.InputWarning, e.Name == event.SitesCounted && e.Level == event.Warn:
		d.warnings = once(d.warnings, d.line(e.Message))
	}
}

// once adds the items that list lacks, up to more than anyone will read.
func once(list []string, items ...string) []string {
	const most = 200
	for _, item := range items {
		if len(list) < most && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// recordWork is the commit_phase of a run's own planning records.
const recordWork = "planning"

var objectID = text.Regexp(`^[0-9a-f]{40,64}$`)

func (d *Digest) addCommit(landed event.Commit, at time.Time) {
	c := &Commit{
		Subject: d.line(landed.Subject), Rationale: text.Ellipsize(strings.TrimSpace(d.clean(landed.Rationale)), proseWidth),
		Level: d.line(landed.Level), Witness: text.Line(d.clean(landed.Witness)), Files: d.lines(landed.Files), Evidence: d.lines(landed.Evidence), Attention: d.lines(landed.Attention),
		Insertions: landed.Insertions, Deletions: landed.Deletions, Anchor: fmt.Sprintf("commit-%d", len(d.Commits)+1),
		Record: landed.Record || landed.Bookkeeping || landed.Work == recordWork, landedAt: at, fromPatch: landed.Work == "patch",
	}
	// The id goes to git, and into commands that a person will paste.
	if objectID().MatchString(landed.SHA) {
		c.SHA = landed.SHA
	}
	if size := c.Insertions + c.Deletions; !c.Record && (size >= manyLines || len(c.Files) >= manyFiles) {
		c.Attention = append(c.Attention, fmt.Sprintf("large: %s in %s", text.Count(size, "line"), text.Count(len(c.Files), "file")))
	}
	d.Commits = append(d.Commits, c)
	for _, r := range d.Rejections {
		r.blocked = r.blocked && r.Target != d.line(landed.Target)
	}
	if !landed.Bookkeeping {
		d.decide(landed.Attempt, "landed", c.Anchor)
	}
}

func (d *Digest) decide(attempt int, result, anchor string) {
	if a := d.numbered[attempt]; a != nil && a.Result != "landed" {
		a.Result, a.Anchor = result, anchor
	}
}

// conclude settles what the events left open.
func (d *Digest) conclude() {
	// The action that was under way when the run stopped has no verdict.
	stopped := d.State == "crashed" || slices.Contains(stops, d.Outcome)
	latest := map[int]*Attempt{}
	for _, a := range d.Attempts {
		if before := latest[a.Worker]; before != nil && before.Ended.IsZero() {
			before.Ended = a.Started
		}
		latest[a.Worker] = a
	}
	for _, a := range d.Attempts {
		if a.Ended.IsZero() {
			if a.Ended = d.Ended; d.State == "running" && a.Result != "landed" {
				a.Result = "running"
			}
		}
		if a.Result == "" && stopped && latest[a.Worker] == a {
			a.Result = "unfinished"
		}
		a.Result = cmp.Or(a.Result, "unchanged")
	}
}

// stops are the outcomes of a run that did not come to its own end.
var stops = []string{"baseline-failed", "agent-unavailable", "error", "interrupted"}

// plainKind replaces the one word of the logs that tells a reader nothing.
func plainKind(kind string) string {
	if kind == string(reject.AgentDecided) {
		return "the agent's own decision"
	}
	return kind
}
