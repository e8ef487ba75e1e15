package loop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/standing"
	"continuous-refactoring/migration"
	"continuous-refactoring/planning"
)

func (s *session) migrates() bool { return s.MigrationsDir != "" && !s.NoMigrations }

// live gives the live migrations of the project at dir.
func (s *session) live(dir string) migration.Live {
	return migration.Live{Root: dir, Dir: s.MigrationsDir}
}

// recoverMigrations mends what a killed publish left in the user's checkout,
// and removes the workspaces of killed runs.
func (s *session) recoverMigrations(ctx context.Context) error {
	if !s.migrates() {
		return nil
	}
	planning.Sweep(s.workspaces())
	if s.checkout.Ignores(path.Join(s.subdir, s.MigrationsDir, "any", "manifest.json")) {
		return fmt.Errorf("git ignores the files in %s, so migrations could not be committed; stop ignoring it, or use --no-migrations", s.MigrationsDir)
	}
	if s.checkout.Ignores(path.Join(s.subdir, s.MigrationsDir, "any", ".planning", "state.json")) {
		return fmt.Errorf("git ignores .planning/state.json in %s, so plans could not be committed whole; stop ignoring it, or use --no-migrations", s.MigrationsDir)
	}
	live := s.live(s.Dir)
	if len(live.Leftovers()) == 0 {
		return nil
	}
	const done = "Recovered from a publish that was cut short."
	dirty, err := s.checkout.Uncommitted()
	if err == nil && len(dirty) > 0 {
		err = live.Recover()
	} else if err == nil { // The leftovers were committed, so their removal must be.
		_, err = s.pipeline.InPlace().Land(ctx, attempt.Job{
			Try:     attempt.Try{Retry: 1, Last: true, Target: s.MigrationsDir, Role: "planning.publish", Logs: "recovery"},
			Subject: s.CommitPrefix + ": recover migrations", Work: "planning", Records: s.MigrationsDir, Bookkeeping: true,
			Produce: func(context.Context) (string, error) { return done, live.Recover() },
		})
	}
	if err == nil {
		s.Events.Emit(event.Warnf(event.Notice, nil, "recovered %s from a publish that was cut short", s.MigrationsDir))
	}
	return err
}

// setAside is why a run passes over a migration.
type setAside int

const (
	asideWaiting setAside = iota + 1
	asideFailed
	asideBroken
)

// due reports whether a migration is for this run to work on. An unloadable one
// is, so that it gets reported.
func (s *session) due(m migration.Migration) bool {
	f := m.Manifest
	if f == nil {
		return disk.Exists(path.Join(m.Dir, "manifest.json"))
	}
	active := f.Status == migration.Planning || f.Status.Runnable() && f.CurrentPhase != ""
	return active && !f.AwaitingReview && !f.NotBefore(s.MaxEffort).After(s.Now())
}

// chooseMigration gives work on the migration that is next: those in planning
// first, and the oldest of them.
func (sch *schedule) chooseMigration() (*action, error) {
	s := sch.session
	if !s.migrates() {
		return nil, nil
	}
	all, err := s.live(s.Dir).List()
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(m migration.Migration) bool {
		return sch.aside[m.Slug] != 0 || !s.due(m) || slices.ContainsFunc(sch.running, func(a *action) bool { return a.slug == m.Slug })
	})
	if len(all) > 0 {
		return &action{slug: slices.MinFunc(all, byTurn).Slug}, s.pipeline.CheckBudget()
	}
	if !s.OnlyMigrations || len(sch.running) > 0 {
		return nil, nil
	}
	if failed := sch.setAside(asideFailed); len(failed) > 0 && s.Limits.ConsecutiveFailures > 0 {
		s.Events.Emit(event.Infof(event.FocusRetry, event.Retried{Slugs: failed}, "nothing else is left, so trying again: %s", strings.Join(failed, ", ")))
		maps.DeleteFunc(sch.aside, func(_ string, why setAside) bool { return why == asideFailed })
		return sch.chooseMigration()
	}
	s.Events.Emit(event.Infof(event.FocusEmpty, nil, "no migration is left that can go on now"))
	return nil, nil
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

func (sch *schedule) noteMigration(a *action, rejection *attempt.Rejection) {
	switch {
	case a.slug == "":
	case a.broken:
		sch.aside[a.slug] = asideBroken
	case a.idle, askedForPerson(rejection), rejection != nil && (rejection.Kind == kindUnverifiable || rejection.Kind == kindUnapproved):
		sch.aside[a.slug] = asideWaiting
	case rejection != nil:
		sch.aside[a.slug] = asideFailed
	}
}

func (sch *schedule) setAside(why setAside) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sch.aside)), func(slug string) bool { return sch.aside[slug] != why })
}

func (sch *schedule) leftBroken() error {
	if broken := sch.setAside(asideBroken); len(broken) > 0 && sch.session.OnlyMigrations {
		return &workFailed{status: "migration_failed", message: "left broken: " + strings.Join(broken, ", ") + "; `continuous-refactoring migration doctor --all` says what to mend"}
	}
	return nil
}

// reportStandings tells where each unfinished migration stands, and which of
// them need a person.
func (s *session) reportStandings() {
	if !s.migrates() {
		return
	}
	all, _ := s.live(s.Dir).List()
	for _, m := range all {
		st := standing.Of(m, s.MaxEffort, s.Now())
		switch {
		case m.Manifest == nil && !s.due(m):
		case st.NeedsPerson():
			s.Events.Emit(event.Warnf(event.MigrationStanding, st, "%s needs you: %s; run `continuous-refactoring %s`", m.Slug, st.Reason, st.Command))
		case st.For != "nothing" || s.touched(m):
			s.Events.Emit(event.Infof(event.MigrationStanding, st, ""))
		}
	}
}

func (s *session) touched(m migration.Migration) bool {
	touch, err := disk.ParseTimestamp(m.Manifest.LastTouch)
	return err == nil && touch.After(s.started)
}
