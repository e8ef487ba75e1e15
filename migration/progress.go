package migration

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
)

// Goal is what a migration is for.
type Goal struct {
	Description string
	// Files and Scope are those of the target that it was started from.
	Files []string
	Scope string
}

// goalFile holds what state.json has no key for.
const goalFile = planningDir + "/target.json"

type storedGoal struct {
	Version int      `json:"schema_version"`
	Files   []string `json:"files"`
	Scope   string   `json:"scope"`
}

// Goal gives what the migration is for; at the least, its slug.
func (m Migration) Goal() Goal {
	state, _ := m.readState()
	var stored storedGoal
	m.readOptional(goalFile, &stored) // Check reports a damaged one.
	return Goal{Description: cmp.Or(state.Target, m.Slug), Files: stored.Files, Scope: stored.Scope}
}

// readOptional reads one of the versioned files that only this tool writes.
func (m Migration) readOptional(name string, into any) error {
	source, err := m.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var format struct {
		Version int `json:"schema_version"`
	}
	if err = cmp.Or(err, disk.Decode(source, &format)); err != nil {
		return err
	}
	return cmp.Or(disk.CheckVersion(name, format.Version, stateVersion), disk.Decode(source, into))
}

// Seed fills an empty workspace with a migration whose planning has not begun.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m Migration) Seed(goal Goal, now time.Time) (Migration, error) {
	at := disk.Timestamp(now)
	m.Manifest, m.manifestErr = &Manifest{Name: m.Slug, CreatedAt: at, LastTouch: at, Status: Planning}, nil
	err := errors.Join(m.Save(), m.writeState(storedState{Version: stateVersion, Target: goal.Description, StartedAt: at, UpdatedAt: at, Next: Approaches}))
	if err == nil && (len(goal.Files) > 0 || goal.Scope != "") {
		err = disk.WriteJSON(m.path(goalFile), storedGoal{stateVersion, append([]string{}, goal.Files...), goal.Scope})
	}
	return m, err
}

// Progress is how far planning has come. Its methods change the migration's
// files at once, so use them on a workspace.
type Progress struct {
	migration Migration
	state     storedState
}

// Progress loads the planning state, and checks that it replays. If there is
// none, the error is fs.ErrNotExist.
func (m Migration) Progress() (*Progress, error) {
	state, err := m.readState()
	if err != nil {
		return nil, err
	}
	for _, step := range state.Steps {
		if _, err := m.outputFile(step.Outputs.Stdout); err != nil {
			return nil, err
		}
	}
	return &Progress{m, state}, nil
}

// Next is the step to run.
func (p *Progress) Next() Step { return p.state.Next }

// Output gives what the latest run of step answered, or "".
func (p *Progress) Output(step Step) string {
	for _, done := range slices.Backward(p.state.Steps) {
		if name, err := p.migration.outputFile(done.Outputs.Stdout); done.Name == step && err == nil {
			output, _ := p.migration.Read(name)
			return output
		}
	}
	return ""
}

// Feedback gives the texts that the plan was sent back with, oldest first.
func (p *Progress) Feedback() []string {
	var texts []string
	for _, f := range p.state.Feedback {
		texts = append(texts, f.Text)
	}
	return texts
}

// StepResult is a planning step that has run.
type StepResult struct {
	Outcome Outcome
	// Output is the agent's answer, and Reason the final review's.
	Output, Reason string
	Agent, Model   string
	Effort         agent.Effort
}

// Complete records the next step as done, and moves on.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (p *Progress) Complete(r StepResult, now time.Time) error {
	s := &p.state
	name := fmt.Sprintf("%s/stages/%s.stdout.md", planningDir, s.Next)
	for n := 2; disk.Exists(p.migration.path(name)); n++ {
		name = fmt.Sprintf("%s/stages/%s-%d.stdout.md", planningDir, s.Next, n)
	}
	done := completedStep{Name: s.Next, CompletedAt: disk.Timestamp(now), Outcome: r.Outcome, Agent: r.Agent, Model: r.Model, Effort: string(r.Effort)}
	done.Outputs.Stdout = path.Join(p.migration.home, name)
	next, err := s.position().after(done)
	if err != nil {
		return err
	}
	s.moveTo(next)
	s.Steps, s.UpdatedAt = append(s.Steps, done), done.CompletedAt
	if next.next.Terminal() {
		s.FinalReason = disk.Nullable(cmp.Or(r.Reason, string(r.Outcome)))
	}
	return errors.Join(disk.WriteFile(p.migration.path(name), []byte(r.Output), 0o600), p.migration.writeState(*s))
}

// SendBack adds feedback and, if there is a plan to revise, makes Revise the
// next step. fromFile says that a person gave the text in a file.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (p *Progress) SendBack(text string, fromFile bool, now time.Time) error {
	s := &p.state
	entry := feedback{ReceivedAt: disk.Timestamp(now), Source: "message", Text: text}
	if fromFile {
		entry.Source = "file"
	}
	s.Feedback, s.UpdatedAt = append(s.Feedback, entry), entry.ReceivedAt
	if s.position().acceptsAnchor() {
		s.Anchors, s.FinalReason = append(s.Anchors, len(s.Steps)), nil
		s.moveTo(position{next: Revise})
	}
	return p.migration.writeState(*s)
}
