package loop

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/prompt"
)

func (s *session) perform(ctx context.Context, w *attempt.Worker, a *action) error {
	if a.rested && s.Sleep > 0 {
		name := event.SleepBetweenActions
		if s.OnlyMigrations {
			name = event.SleepBetweenTicks
		}
		w.Emit(event.Infof(name, event.Sleep{Attempt: a.number - 1, Seconds: s.Sleep.Seconds()}, "sleeping %s", s.Sleep))
		if err := proc.Sleep(ctx, s.Sleep); err != nil {
			return err
		}
	}
	defer w.Emit(event.Infof(event.ActionFinished, event.Call{Attempt: a.number}, ""))
	if a.slug != "" {
		return s.tick(ctx, w, a)
	}
	try := s.begin(w, a.number, a.target.Description, a.target.Model, s.effort(a.target.Effort, "target-override", "target effort override"))
	if s.migrates() {
		return s.route(ctx, w, try, a)
	}
	return s.refactor(ctx, w, try, a.target)
}

// effort settles the tier for calls that ask for wanted, which may be empty.
func (s *session) effort(wanted agent.Effort, source, reason string) event.Effort {
	if wanted == "" {
		wanted, source, reason = s.DefaultEffort, "default", "run default effort"
	}
	e := event.Effort{Requested: string(wanted), Effective: string(wanted), Max: string(s.MaxEffort), Source: source, Reason: reason}
	if e.Capped = wanted.Above(s.MaxEffort); e.Capped {
		e.Effective = e.Max
	}
	return e
}

// begin announces an action, and gives its first try.
func (s *session) begin(w *attempt.Worker, number int, about, model string, effort event.Effort) attempt.Try {
	try := attempt.Try{Action: number, Retry: 1, Last: true, Target: about, Model: cmp.Or(model, s.Model), Effort: effort}
	w.Emit(event.Infof(event.EffortResolved, event.Action{Attempt: number, Target: about, Model: try.Model, Effort: effort},
		"action %d: %s (effort %s -> %s)", number, about, effort.Requested, effort.Effective))
	return try
}

// at gives try as it stands at one role, with its logs in dir.
func at(try attempt.Try, role, dir string) attempt.Try {
	logs := fmt.Sprintf("attempt-%03d", try.Action)
	if try.Probe {
		logs = path.Join(fmt.Sprintf("migration-probes/action-%03d", try.Action), logs)
	}
	if try.Retry > 1 {
		logs = path.Join(logs, fmt.Sprintf("retry-%02d", try.Retry))
	}
	try.Role, try.Logs = role, path.Join(logs, dir)
	return try
}

// persist lands the job that next gives, and tries again while the rejection
// allows it and tries are left.
func (s *session) persist(ctx context.Context, w *attempt.Worker, try attempt.Try, next func(attempt.Try, *prompt.Retry) attempt.Job) error {
	var previous *prompt.Retry
	for try.MayConflict = true; ; {
		try.Last = s.Limits.Tries >= 0 && try.Retry >= s.Limits.Tries
		job := next(try, previous)
		err := w.Patiently(ctx, func() error {
			_, err := w.Land(ctx, job)
			return err
		})
		rejection := attempt.Rejected(err)
		if rejection == nil || rejection.Decision != prompt.TryAgain {
			return err
		}
		if previous = rejection.Retry(); try.MayConflict && rejection.Kind == attempt.KindConflict {
			try.MayConflict = false
		} else {
			try.Retry++
		}
	}
}

func (s *session) about(t target.Target) prompt.Target {
	return prompt.Target{Description: t.Description, Files: t.Files, Scope: cmp.Or(t.Scope, s.Targeting.Scope)}
}

// refactorPrompt gives the prompt of a first try, for the files as they are in dir.
func (s *session) refactorPrompt(t target.Target, dir string) (prompt.Refactor, error) {
	const mostFindings = 100
	leads, err := s.repository.Leads(t, dir)
	return prompt.Refactor{
		Target: s.about(t), Taste: s.Taste, Gate: s.gatePrompt(nil), Try: 1, Instructions: s.Instructions, RetryInstructions: s.RetryInstructions,
		Findings: t.Findings[:min(len(t.Findings), mostFindings)], Leads: leads, Outcomes: s.memory.Outcomes(t),
	}, err
}

func (s *session) refactor(ctx context.Context, w *attempt.Worker, first attempt.Try, t target.Target) error {
	if t.Provenance == target.Fallback {
		w.Emit(event.Infof(event.TargetingFallback, nil, "found no file to target, so the agent chooses"))
	}
	if err := w.Sync(); err != nil {
		return err
	}
	question, err := s.refactorPrompt(t, w.Dir())
	if err != nil {
		return err
	}
	return s.persist(ctx, w, first, func(try attempt.Try, previous *prompt.Retry) attempt.Job {
		try = at(try, "refactor", "refactor")
		job := attempt.Job{Try: try, Subject: s.CommitPrefix + ": " + t.Description, Work: "refactor", About: s.about(t)}
		if s.Once {
			job.Subject, job.Work = s.CommitPrefix+": run-once", "run_once"
		}
		question.Try, question.Retry = try.Retry, previous
		job.Produce = w.Edit(try, attempt.Question{Prompt: question.String()})
		job.Ended = func(landed attempt.Landed, rejection *attempt.Rejection) error {
			return s.remember(t, landed, rejection)
		}
		return job
	})
}

func (s *session) remember(t target.Target, landed attempt.Landed, r *attempt.Rejection) error {
	result, summary := target.Landed, landed.Rationale
	switch {
	case r != nil && r.AgentSaid == prompt.Abandon:
		result, summary = target.Abandoned, r.Summary
	case r != nil && summary != "":
		result, summary = target.Rejected, fmt.Sprintf("%q: %s", summary, r.Summary)
	case r != nil:
		result, summary = target.Rejected, r.Summary
	case landed.Commit == "":
		result = target.Unchanged
	}
	return s.memory.Remember(t, result, text.Ellipsize(summary, 500), s.Now())
}
