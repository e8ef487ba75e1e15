package loop

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/migration"
	"continuous-refactoring/planning"
	"continuous-refactoring/prompt"
)

const (
	kindUnverifiable   = "phase-ready-unverifiable"
	kindUnapproved     = "gate-changes-unapproved"
	kindInconsistent   = "migration-consistency-error"
	kindBadPlanning    = "planning-consistency-error"
	kindStateMissing   = "planning-state-missing"
	kindStateInvalid   = "planning-state-invalid"
	kindStepFailed     = "planning-step-failed"
	kindPublishBlocked = "planning-publish-blocked"
	migrationVariable  = "CONTINUOUS_REFACTORING_MIGRATION_DIR="
)

// personsKinds are failures in which no change was tried: they wait for a person.
var personsKinds = []string{kindUnverifiable, kindUnapproved, kindInconsistent, kindBadPlanning, kindStateMissing, kindStateInvalid}

// tick takes a migration one step further: a planning step, or a phase.
func (s *session) tick(ctx context.Context, w *attempt.Worker, a *action) error {
	if err := w.Sync(); err != nil {
		return err
	}
	m := s.live(w.Dir()).Open(a.slug)
	if a.idle = !s.due(m); a.idle { // The user has an uncommitted edit of it.
		return nil
	}
	begin := func(about string, effort event.Effort) attempt.Try {
		try := s.begin(w, a.number, about, "", effort)
		try.Probe = !s.OnlyMigrations && !s.Once
		return try
	}
	if fault := unsound(m); fault != nil {
		a.idle, a.broken = true, true
		try := begin(m.Slug, s.effort("", "", ""))
		try.Role = fault.Role
		return w.Report(try, fault)
	}
	if m.Manifest.Status == migration.Planning {
		return s.planNext(ctx, w, begin(m.Slug, s.effort("", "", "")), m.Slug)
	}
	if current := m.Manifest.Current(); current.Done {
		advance := revision{slug: m.Slug, subject: path.Join("migration", m.Slug, "advance"), free: true, bookkeeping: true, draft: planning.Advance}
		if err := s.revise(ctx, w, at(begin(m.Slug, s.effort("", "", "")), "migration.advance", "advance"), advance); err != nil {
			return err
		}
		if m = m.Reload(); m.Manifest == nil || !s.due(m) || m.Manifest.Current().Done {
			a.idle = true
			return nil
		}
	}
	if changes := m.UnapprovedGateChanges(); changes != "" {
		try := at(begin(m.Slug, s.effort("", "", "")), "phase.execution-gate", "phase-execution-gate")
		if err := s.postpone(ctx, w, try, m.Slug, changes, true); err != nil {
			return err
		}
		a.idle = try.Probe
		return w.Report(try, &attempt.Rejection{Decision: prompt.Blocked, Kind: kindUnapproved, Summary: changes})
	}
	phase := m.NextPhase()
	about := fmt.Sprintf("%s %s (%s)", m.Slug, phase.File, phase.Name)
	if a.idle = phase.RequiredEffort.Above(s.MaxEffort); a.idle {
		summary := fmt.Sprintf("%s needs %s effort, and waits for a run whose --max-allowed-effort allows that", about, phase.RequiredEffort)
		w.Emit(event.Infof(event.EffortDeferred, event.Deferral{
			Target: about, Required: string(phase.RequiredEffort), Max: string(s.MaxEffort), Reason: phase.EffortReason, Summary: summary,
		}, "%s", summary))
		return nil
	}
	var required agent.Effort
	if phase.RequiredEffort.Above(s.DefaultEffort) {
		required = phase.RequiredEffort
	}
	return s.runPhase(ctx, w, begin(about, s.effort(required, "phase-required", phase.EffortReason)), a, m)
}

// unsound gives what keeps a migration from being worked on, or nil.
func unsound(m migration.Migration) *attempt.Rejection {
	fault, mode := &attempt.Rejection{Role: "phase.execution-gate", Decision: prompt.Abandon, Kind: kindInconsistent}, migration.ExecutionGate
	planned := m.Manifest != nil && m.Manifest.Status == migration.Planning
	if planned {
		fault, mode = &attempt.Rejection{Role: "planning.state", Decision: prompt.Blocked, Kind: kindBadPlanning}, migration.Doctor
	}
	found := m.Check(mode)
	if len(found) == 0 {
		return nil
	}
	if code := found[0].Code; planned && (code == kindStateMissing || code == kindStateInvalid) {
		fault.Kind = code
	}
	fault.Summary = fmt.Sprintf("set aside for this run: %s (%s)", found[0].Message, found[0].Code)
	return fault
}

func (s *session) runPhase(ctx context.Context, w *attempt.Worker, try attempt.Try, a *action, m migration.Migration) error {
	current := m.Manifest.Current()
	phase := prompt.Phase{
		Migration: planning.Describe(m, s.Taste), Name: current.Name, File: current.File, Precondition: current.Precondition, Effort: try.Effort.Effective,
	}
	check := at(try, "phase.ready-check", "phase-ready-check")
	question := attempt.Question{Prompt: prompt.ReadyCheck{Phase: phase}.String(), Env: []string{migrationVariable + m.Dir}}
	var verdict prompt.Verdict
	err := s.inquire(ctx, w, check, question, func(answer string) (err error) {
		verdict, err = prompt.ParseReadyCheck(answer)
		return err
	})
	switch {
	case err != nil:
		return err
	case verdict.Word == "yes":
		err := s.execute(ctx, w, try, m, phase)
		if r := attempt.Rejected(err); askedForPerson(r) {
			return cmp.Or(s.postpone(ctx, w, at(try, "migration.defer", "defer"), m.Slug, r.Summary, true), err)
		}
		return err
	}
	reason, needsPerson := w.Remark(verdict.Reason), verdict.Word == "unverifiable"
	if err := s.postpone(ctx, w, check, m.Slug, reason, needsPerson); err != nil {
		return err
	}
	if a.idle = !needsPerson || check.Probe; needsPerson {
		return w.Report(check, &attempt.Rejection{Decision: prompt.Blocked, Kind: kindUnverifiable, Summary: reason})
	}
	name := event.Notice
	if s.OnlyMigrations {
		name = event.FocusDeferred
	}
	w.Emit(event.Infof(name, nil, "deferred %s for 6 hours: %s", try.Target, reason))
	return nil
}

// askedForPerson reports whether an agent answered blocked.
func askedForPerson(r *attempt.Rejection) bool {
	return r != nil && r.AgentSaid == prompt.Blocked
}

// postpone commits a deferral and, with needsPerson, the review flag.
func (s *session) postpone(ctx context.Context, w *attempt.Worker, try attempt.Try, slug, reason string, needsPerson bool) error {
	return s.revise(ctx, w, try, revision{slug: slug, subject: path.Join("migration", slug, "defer"), free: true, bookkeeping: true,
		draft: func(r planning.Request) (*planning.Draft, error) { return planning.Defer(r, reason, needsPerson) }})
}

// inquire makes a read-only call whose answer parse must accept. A failure is
// reported, and ends the action.
func (s *session) inquire(ctx context.Context, w *attempt.Worker, try attempt.Try, q attempt.Question, parse func(string) error) error {
	q.ReadOnly = true
	return w.Report(try, abandoned(w.Patiently(ctx, func() error {
		answer, err := w.Consult(ctx, try, q)
		if err != nil {
			return err
		}
		if err := parse(answer); err != nil {
			return &attempt.Rejection{Kind: attempt.KindBadAnswer, Summary: err.Error()}
		}
		return nil
	})))
}

// execute lands a phase. Its manifest is marked before the gate, so that code
// and cursor share the one tree that is judged.
func (s *session) execute(ctx context.Context, w *attempt.Worker, first attempt.Try, m migration.Migration, phase prompt.Phase) error {
	approved := m.ApprovedGateChanges(*m.Manifest.Current())
	return s.persist(ctx, w, first, func(try attempt.Try, previous *prompt.Retry) attempt.Job {
		try = at(try, "phase.execute", "phase-execute")
		text := prompt.Execute{Phase: phase, Gate: s.gatePrompt(approved), Retry: previous}.String()
		edit := w.Edit(try, attempt.Question{Prompt: text, Env: []string{migrationVariable + m.Dir}})
		return attempt.Job{
			Try: try, Subject: s.CommitPrefix + ": " + path.Join("migration", m.Slug, phase.File), Work: "migration",
			Migration: path.Join(s.MigrationsDir, m.Slug), Approved: approved, About: phase.Target,
			Produce: func(ctx context.Context) (string, error) {
				before := m.Reload()
				if !s.due(before) || before.Manifest == nil || before.Manifest.CurrentPhase != phase.Name ||
					!slices.Equal(before.ApprovedGateChanges(*before.Manifest.Current()), approved) {
					return "", &attempt.Rejection{Decision: prompt.Abandon, Kind: kindInconsistent, Summary: "the migration was changed in the meantime"}
				}
				rationale, err := edit(ctx)
				if err != nil {
					return "", abandoned(err)
				}
				before.Manifest.CompletePhase(s.Now())
				if err := before.Save(); err != nil {
					return "", err
				}
				if found := m.Reload().Check(migration.ExecutionGate); len(found) > 0 {
					return "", &attempt.Rejection{Kind: attempt.KindGate, Summary: "the change breaks its own migration: " + found[0].Message}
				}
				return rationale, nil
			},
		}
	})
}
