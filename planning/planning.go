// Package planning owns changes to a migration's plan: it makes each in a
// workspace, as one planning step or one decision, ready to be published.
package planning

import (
	"errors"
	"fmt"
	"os"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/migration"
	"continuous-refactoring/prompt"
)

var (
	// ErrNotAllowed means that the migration is not in a state for the request.
	ErrNotAllowed = errors.New("not possible now")
	// ErrBadAnswer means that the agent's answer or files cannot be used.
	ErrBadAnswer = errors.New("unusable answer")
)

// Request names a migration and the means to work on it.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
type Request struct {
	Store migration.Store
	Slug  string
	// Repo is the project's directory, where the agent runs.
	Repo string
	// Workspaces is a directory outside Repo to make workspaces in.
	Workspaces string
	// Now is the clock; nil is time.Now.
	Now func() time.Time

	// The rest is needed only where an agent is called.
	Agent agent.Agent
	// AgentName is recorded with each step.
	AgentName, Model  string
	Effort, MaxEffort agent.Effort
	Taste             string
	// Fault is why the last try of this planning step could not be used, or "".
	Fault string
	// Plan, for Start, is a person's own plan, or "".
	Plan string
}

func (r Request) now() time.Time {
	if r.Now == nil {
		return time.Now()
	}
	return r.Now()
}

// Draft is a changed copy of a migration. The live one is untouched until
// Publish. Always Close a draft.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
type Draft struct {
	// Reason says what changed and why, for a commit message.
	Reason string
	// Step is the planning step that ran, or "".
	Step migration.Step
	// Parked says that the draft only makes the plan wait for a person.
	Parked bool

	request   Request
	live      migration.Migration
	workspace migration.Migration
	root      string
	operation string
	lock      *os.File
	// reviewed says that the workspace holds a review's edits, and kept that
	// they outlive the draft.
	reviewed, kept bool
}

// Publish makes the draft the live migration.
func (d *Draft) Publish() error {
	return d.keepEdits(d.request.Store.Publish(d.workspace, d.operation))
}

// draft has change work on a fresh workspace, and saves its manifest.
func draft(r Request, operation string, change func(*Draft) error) (*Draft, error) {
	d := &Draft{request: r, live: r.Store.Open(r.Slug), operation: operation}
	err := d.open()
	if err == nil {
		err = change(d)
	}
	if err == nil {
		err = d.workspace.Save()
	}
	if err != nil {
		err = d.keepEdits(err)
		d.Close()
		return nil, err
	}
	return d, nil
}

// manifest gives the workspace's manifest, or why there is none.
func (d *Draft) manifest() (*migration.Manifest, error) {
	if d.workspace.Manifest == nil {
		finding := d.live.Check(migration.Doctor)[0]
		if finding.Code == "missing-manifest" {
			return nil, notAllowed("%s has no manifest", d.request.Slug)
		}
		return nil, fmt.Errorf("%s: %s; mend the file", d.request.Slug, finding.Message)
	}
	return d.workspace.Manifest, nil
}

func notAllowed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNotAllowed, fmt.Sprintf(format, args...))
}

func badAnswer(err error) error { return fmt.Errorf("%w: %w", ErrBadAnswer, err) }

// Describe gives what prompts say of a migration.
//
// Deprecated: Only the driver's prompts need it.
func Describe(m migration.Migration, taste string) prompt.Migration {
	goal := m.Goal()
	summary := fmt.Sprintf("Status: %s", m.Manifest.Status)
	for i, phase := range m.Manifest.Phases {
		state := "to do"
		if phase.Done {
			state = "done"
		} else if phase.Name == m.Manifest.CurrentPhase {
			state = "next"
		}
		summary += fmt.Sprintf("\n%d. %s (%s): %s", i+1, phase.Name, phase.File, state)
	}
	return prompt.Migration{
		Slug: m.Slug, Live: m.Dir, Taste: taste, Summary: summary,
		Target: prompt.Target{Description: goal.Description, Files: goal.Files, Scope: goal.Scope},
	}
}

func (d *Draft) describe() prompt.Migration {
	about := Describe(d.workspace, d.request.Taste)
	about.Workspace, about.Live = d.workspace.Dir, d.live.Dir
	return about
}

func (d *Draft) call(role, text, dir string, readOnly bool) agent.Call {
	r := d.request
	return agent.Call{
		Role: role, Prompt: text, Dir: dir, ExtraDir: d.workspace.Dir, Model: r.Model, Effort: r.Effort, ReadOnly: readOnly,
		Env: []string{"CONTINUOUS_REFACTORING_MIGRATION_DIR=" + d.workspace.Dir},
	}
}
