package attempt

import (
	"context"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/message"
	"continuous-refactoring/internal/queue"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/migration"
	"continuous-refactoring/prompt"
)

// Work is a change to make: a Refactoring, a Phase, a Patch, a Revert, a Recovery,
// or the record of a plan.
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
	// plainSubject, if not empty, is for a hook that refuses the agent's wording.
	plainSubject string
	// label is summary.json's commit_phase.
	label string
	// ifEmpty is what is to be said if it has changed nothing.
	ifEmpty event.Nothing
	// place is nil unless it has one in the merge queue already.
	place *queue.Place
	// bookkeeping marks a record that is no progress, such as a deferral.
	bookkeeping bool
}

func propose(kind gate.Kind, label, subject, rationale string) proposal {
	return proposal{Candidate: gate.Candidate{Kind: kind, Rationale: rationale}, label: label, message: message.New(subject, rationale), ifEmpty: event.Nothing{Kind: event.NothingToDo, Summary: rationale}}
}

// proposeEdit is propose for an agent's work.
func proposeEdit(kind gate.Kind, label, subject string, said call.Account) proposal {
	p := propose(kind, label, subject, said.Rationale)
	if said.Claim != "" {
		p.ifEmpty = event.Nothing{Kind: event.ClaimedEdit, Summary: "the agent claimed an edit and made none: " + said.Claim}
	}
	return p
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
func (e Edit) run(ctx context.Context, a *attempt, ask call.Ask, env ...string) (call.Account, error) {
	answer, err := a.ask(ctx, ask, call.Question{Try: a.try, Call: agent.Call{Prompt: e.Prompt, Env: append(env, FilesVariable(e.About.Files))}})
	if err != nil {
		return call.Account{}, err
	}
	// A wrapper may echo the prompt, which has a status block of its own.
	return a.worker.Remarks.ReadEdit(strings.ReplaceAll(answer, strings.TrimSpace(e.Prompt), ""))
}

// FilesVariable tells an agent its target's files, as far as the kernel has room for them.
func FilesVariable(files []string) string {
	const room = 100 << 10
	listed := strings.Join(slices.DeleteFunc(slices.Clone(files), func(file string) bool { return strings.ContainsAny(file, "\n\x00") }), "\n")
	if len(listed) > room {
		listed = listed[:max(strings.LastIndexByte(listed[:room], '\n'), 0)]
	}
	return "CONTINUOUS_REFACTORING_FILES=" + listed
}

// Refactoring is an agent's cleanup of a target. Its Subject is for when the agent gives no summary.
type Refactoring struct {
	Edit
	Prefix string
	// Once says that it is the one action of `run-once`.
	Once bool
}

func (r Refactoring) make(ctx context.Context, a *attempt, ask call.Ask) (proposal, error) {
	said, err := r.run(ctx, a, ask)
	p := proposeEdit(gate.Refactoring, "refactor", r.Subject, said)
	if p.About = r.About; r.Once {
		p.label = "run_once"
	}
	if subject := message.Subject(r.Prefix, said.Summary); subject != "" {
		p.message.Subject, p.plainSubject = subject, p.message.Subject
	}
	p.message = p.message.WithTargets(a.fromTop(r.About.Files))
	return p, err
}

// fromTop gives the project's paths from the top of the tree.
func (a *attempt) fromTop(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, path.Join(a.worker.pipeline.Terms.Subdir, name))
	}
	return paths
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
	said, err := ph.run(ctx, a, ask, MigrationVariable+m.Dir)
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
	p := propose(gate.Phase, "migration", ph.Subject, said.Rationale)
	p.message = p.message.WithTargets(a.fromTop(ph.About.Files))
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
