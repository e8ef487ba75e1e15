package attempt

import (
	"context"
	"path"
	"path/filepath"
	"reflect"
	"slices"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/message"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/migration"
	"continuous-refactoring/prompt"
)

// Work is a change to make: a Refactoring, a Phase, a Patch, a Recovery, or the
// record of a plan.
type Work interface {
	// make edits the checkout, and says what the change is. If it fails, only the
	// rationale counts.
	make(context.Context, *attempt, call.Ask) (proposal, error)
}

// proposal is what is known of a change before it is judged.
type proposal struct {
	// Candidate has the kind, and what belongs to that.
	gate.Candidate
	message message.Message
	// author holds git's variables for a commit that was made elsewhere.
	author []string
	// label is summary.json's commit_phase, and unchanged what is said if the change
	// is empty.
	label, unchanged string
	// bookkeeping marks a record that is no progress, such as a deferral.
	bookkeeping bool
}

func propose(kind gate.Kind, label, subject, rationale string) proposal {
	return proposal{Candidate: gate.Candidate{Kind: kind, Rationale: rationale}, label: label, message: message.New(subject, rationale)}
}

// Edit is what an agent is asked to change.
type Edit struct {
	Subject, Prompt string
	About           prompt.Target
	Retries         Retries
}

// Retries say whether a rejected try will be followed by another.
type Retries struct{ Left, AfterConflict bool }

func (e Edit) retries() *Retries { return &e.Retries }

// run has the agent make the edit, and honours its own verdict on it.
func (e Edit) run(ctx context.Context, a *attempt, ask call.Ask, env ...string) (rationale string, err error) {
	answer, err := a.ask(ctx, ask, call.Question{Try: a.try, Call: agent.Call{Prompt: e.Prompt, Env: env}})
	if err != nil {
		return "", err
	}
	return a.worker.Remarks.ReadEdit(answer)
}

// Refactoring is an agent's cleanup of a target.
type Refactoring struct {
	Edit
	// Once says that it is the one action of `run-once`.
	Once bool
}

func (r Refactoring) make(ctx context.Context, a *attempt, ask call.Ask) (proposal, error) {
	rationale, err := r.run(ctx, a, ask)
	p := propose(gate.Refactoring, "refactor", r.Subject, rationale)
	if p.About = r.About; r.Once {
		p.label = "run_once"
	}
	return p, err
}

// Phase is an agent's work on the current phase of a migration, as that was when
// its prompt was written.
type Phase struct {
	Edit
	Migration migration.Migration
	Approved  []string
}

// The manifest is marked before the gate, so that code and cursor share the one
// tree that is judged.
func (ph Phase) make(ctx context.Context, a *attempt, ask call.Ask) (proposal, error) {
	pipeline, m := a.worker.pipeline, ph.Migration.Reload()
	if !reflect.DeepEqual(m.Manifest, ph.Migration.Manifest) || !slices.Equal(m.ApprovedGateChanges(*m.Manifest.Current()), ph.Approved) {
		return proposal{}, &reject.Reason{Decision: prompt.Abandon, Kind: reject.Inconsistent, Summary: "the migration was changed in the meantime"}
	}
	home, _ := disk.Resolve(m.Dir)
	rationale, err := ph.run(ctx, a, ask, MigrationVariable+m.Dir)
	if err != nil {
		return proposal{}, reject.Final(err)
	}
	// The driver is about to write there, so it must not have become a link to elsewhere.
	if real, _ := disk.Resolve(m.Dir); real != home {
		return proposal{}, &reject.Reason{Kind: reject.Refused, Summary: "the change replaces its own migration with a link"}
	}
	phaseFile := m.Manifest.Current().File
	m.Manifest.CompletePhase(pipeline.Now())
	if err := m.Save(); err != nil {
		return proposal{}, err
	}
	if found := m.Reload().Check(migration.ExecutionGate); len(found) > 0 {
		return proposal{}, &reject.Reason{Kind: reject.Refused, Summary: "the change breaks its own migration: " + found[0].Message}
	}
	p := propose(gate.Phase, "migration", ph.Subject, rationale)
	p.About, p.Migration, p.PhaseFile, p.Approved = ph.About, path.Join(pipeline.Terms.MigrationsDir, m.Slug), phaseFile, ph.Approved
	return p, nil
}

// MigrationVariable, with a directory added, tells an agent where its migration is.
const MigrationVariable = "CONTINUOUS_REFACTORING_MIGRATION_DIR="

// Recovery removes what a publish that was cut short left in a commit.
type Recovery struct{ Subject string }

func (r Recovery) make(_ context.Context, a *attempt, _ call.Ask) (proposal, error) {
	live, err := a.live()
	if err != nil {
		return proposal{}, err
	}
	p := propose(gate.Record, "planning", r.Subject, "Recovered from a publish that was cut short.")
	p.Migration, p.bookkeeping = live.Dir, true
	return p, live.Recover()
}

// live gives the checkout's migrations, for changing.
func (a *attempt) live() (migration.Live, error) {
	terms := a.worker.pipeline.Terms
	place, err := a.snapshot.Lend()
	return migration.Live{Root: filepath.Join(place.Root, terms.Subdir), Dir: terms.MigrationsDir}, err
}
