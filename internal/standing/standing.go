// Package standing owns the answer to "what is this migration waiting for?".
package standing

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/migration"
)

// Of gives where a migration stands for a run with the cap maxEffort, which
// may be empty outside a run.
func Of(m migration.Migration, maxEffort agent.Effort, now time.Time) event.Standing {
	st := event.Standing{Slug: m.Slug, Status: "invalid-manifest", Hold: hold(m, maxEffort, now)}
	if m.Manifest != nil {
		st.Status, st.Phases = string(m.Manifest.Status), len(m.Manifest.Phases)
		for _, phase := range m.Manifest.Phases {
			if phase.Done {
				st.PhasesDone++
			}
		}
	}
	return st
}

const focus = "run --focus-on-live-migrations"

func hold(m migration.Migration, maxEffort agent.Effort, now time.Time) event.Hold {
	f, slug := m.Manifest, text.ShellQuote(m.Slug)
	if f != nil && (f.Status == migration.Done || f.Status == migration.Skipped) {
		return event.Hold{For: "nothing", Reason: "it is " + string(f.Status)}
	}
	if f != nil && (f.AwaitingReview || f.Status.Runnable() && m.UnapprovedGateChanges() != "") {
		return review(m, slug)
	}
	if found := m.Check(migration.Doctor); len(found) > 0 {
		return event.Hold{For: "repair", Reason: found[0].Message, Command: "migration doctor " + slug}
	}
	if until := f.NotBefore(maxEffort); until.After(now) {
		return event.Hold{For: "timer", Reason: "it is deferred until " + until.Local().Format("2006-01-02 15:04 MST"), Command: "migration wake " + slug}
	}
	if progress, err := m.Progress(); f.Status == migration.Planning && err == nil {
		return event.Hold{For: "run", Reason: fmt.Sprintf("the planning step %s is next", progress.Next()), Command: focus}
	}
	phase := m.NextPhase()
	if phase == nil {
		return event.Hold{For: "run", Reason: "its last phase is marked done, and a run will close it", Command: focus}
	}
	if phase.RequiredEffort == "" || maxEffort != "" && !phase.RequiredEffort.Above(maxEffort) {
		return event.Hold{For: "run", Reason: fmt.Sprintf("the phase %s is next", phase.Name), Command: focus}
	}
	return event.Hold{
		For: "effort", Reason: fmt.Sprintf("the phase %s is next, and needs %s effort", phase.Name, phase.RequiredEffort),
		Command: focus + " --max-allowed-effort " + string(phase.RequiredEffort),
	}
}

func review(m migration.Migration, slug string) event.Hold {
	reason := m.Manifest.ReviewReason
	// An approval covers the list as it is now, which may not be the one flagged.
	if changes := m.UnapprovedGateChanges(); !strings.Contains(reason, changes) {
		reason = strings.TrimSpace(reason + "\n" + changes)
	}
	command := "migration review " + slug + " --approve"
	// An unsound plan cannot be approved, and one that has begun cannot be refined.
	if found := m.Check(migration.ReadyPublish); len(found) > 0 {
		command = "migration refine " + slug + " --message " + text.ShellQuote(text.Line(filepath.Base(found[0].Path)+": "+found[0].Message))
		if slices.ContainsFunc(m.Manifest.Phases, func(p migration.Phase) bool { return p.Done }) {
			command = "migration doctor " + slug
		}
	}
	return event.Hold{For: "review", Reason: text.Line(reason), Command: command}
}
