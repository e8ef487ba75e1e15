package loop

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/standing"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/migration"
	"continuous-refactoring/planning"
)

// migrations is a run's work on the project's live migrations.
type migrations struct {
	// failedPhases has, by document, the *prompt.Retry that a later action on it is told.
	failedPhases sync.Map
	*session
	// slugs are the names given to new migrations.
	slugs sync.Map
	// faults says, by slug, why a migration's last planning step failed.
	faults sync.Map
	// elsewhere has the slugs that were said to wait on another branch.
	elsewhere sync.Map
}

func (all *migrations) workspaces() string { return filepath.Join(all.ScratchDir, "planning") }

// listDue gives those that are for this run to work on, in turn: those in planning
// first, and the oldest of them.
func (all *migrations) listDue() ([]migration.Migration, error) {
	if !all.migrates() {
		return nil, nil
	}
	due, err := all.live(all.Dir).List()
	due = slices.DeleteFunc(due, func(m migration.Migration) bool { return !all.due(m) || all.waitsElsewhere(m) })
	slices.SortStableFunc(due, byTurn)
	return due, err
}

// waitsElsewhere reports whether a migration's next step is on another branch already.
func (all *migrations) waitsElsewhere(m migration.Migration) bool {
	branch, _ := all.repository.BranchFor(path.Join(all.MigrationsDir, m.Slug)) // The gate reads the same history, and reports a failure.
	if branch == "" || all.Targeting.Revisit {
		return false
	}
	if _, told := all.elsewhere.LoadOrStore(m.Slug, true); !told {
		all.Events.Emit(event.Infof(event.PassedOver, event.Nothing{Call: event.Call{Target: m.Slug}, Kind: event.NotTaken, Summary: "its next step waits on the branch " + branch},
			"passed over the migration %s, whose next step waits on the branch %s (--revisit takes it again)", m.Slug, branch))
	}
	return true
}

// live gives the live migrations of the project at dir.
func (all *migrations) live(dir string) migration.Live {
	return migration.Live{Root: dir, Dir: all.MigrationsDir}
}

// recover mends what a killed publish left in the user's checkout,
// and removes the workspaces of killed runs.
func (all *migrations) recover(ctx context.Context, pipeline *attempt.Pipeline) error {
	if !all.migrates() {
		return nil
	}
	planning.Sweep(all.workspaces())
	if all.checkout.Index.Ignores(path.Join(all.terms.Subdir, all.MigrationsDir, "any", "manifest.json")) {
		return fmt.Errorf("git ignores the files in %s, so migrations could not be committed; stop ignoring it, or use --no-migrations", all.MigrationsDir)
	}
	if all.checkout.Index.Ignores(path.Join(all.terms.Subdir, all.MigrationsDir, "any", ".planning", "state.json")) {
		return fmt.Errorf("git ignores .planning/state.json in %s, so plans could not be committed whole; stop ignoring it, or use --no-migrations", all.MigrationsDir)
	}
	live := all.live(all.Dir)
	if len(live.Leftovers()) == 0 {
		return nil
	}
	dirty, err := all.checkout.Index.Uncommitted()
	if err == nil && len(dirty) > 0 {
		err = live.Recover()
	} else if err == nil { // The leftovers were committed, so their removal must be.
		var landed attempt.Outcome
		w := pipeline.InPlace()
		if all.Sandbox { // Hooks will run.
			if w, err = pipeline.Isolated(ctx, max(all.Jobs, 1)+1, all.WorktreeSetup); err != nil {
				return err
			}
		}
		try := step.Try{Retry: 1, Target: all.MigrationsDir, Role: string(reject.Publish), Logs: "recovery"}
		if landed, err = w.Land(ctx, try, attempt.Recovery{Subject: all.CommitPrefix + ": recover migrations"}); landed.Rejection != nil {
			return landed.Rejection
		}
	}
	if err == nil {
		all.Events.Emit(event.Warnf(event.Notice, nil, "recovered %s from a publish that was cut short", all.MigrationsDir))
	}
	return err
}

// due reports whether a migration is for this run to work on. An unloadable one
// is, so that it gets reported.
func (all *migrations) due(m migration.Migration) bool {
	f := m.Manifest
	if f == nil {
		return disk.Exists(path.Join(m.Dir, "manifest.json"))
	}
	active := f.Status == migration.Planning || f.Status.Runnable() && f.CurrentPhase != ""
	return active && !f.AwaitingReview && !f.NotBefore(all.MaxEffort).After(all.Now())
}

func byTurn(a, b migration.Migration) int {
	key := func(m migration.Migration) (stage int, created time.Time) {
		if m.Manifest == nil {
			return 0, created
		}
		if created, _ = disk.ParseTimestamp(m.Manifest.CreatedAt); m.Manifest.Status == migration.Planning {
			return 1, created
		}
		return 2, created
	}
	stageA, createdA := key(a)
	stageB, createdB := key(b)
	return cmp.Or(cmp.Compare(stageA, stageB), createdA.Compare(createdB))
}

// reportStandings tells where each unfinished migration stands, and which of
// them need a person.
func (all *migrations) reportStandings() {
	if !all.migrates() {
		return
	}
	known, _ := all.live(all.Dir).List()
	for _, m := range known {
		st := standing.Of(m, all.MaxEffort, all.Now())
		switch {
		case m.Manifest == nil && !all.due(m):
		case st.NeedsPerson():
			all.Events.Emit(event.Warnf(event.MigrationStanding, st, "%s needs you: %s; run `continuous-refactoring %s`", m.Slug, st.Reason, st.Command))
		case st.For != "nothing" || all.touched(m):
			all.Events.Emit(event.Infof(event.MigrationStanding, st, ""))
		}
	}
}

func (all *migrations) touched(m migration.Migration) bool {
	touch, err := disk.ParseTimestamp(m.Manifest.LastTouch)
	return err == nil && touch.After(all.started)
}
