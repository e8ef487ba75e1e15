package loop

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/migration"
	"continuous-refactoring/planning"
)

// Amendment is a change to one migration that a person asks for.
type Amendment struct {
	// Verb is "new", "refine", "review", "approve", "wake" or "skip". The first
	// three call Config.Agent.
	Verb string
	// Slug names the migration, except for "new".
	Slug string
	// Text is the goal for "new", the feedback for "refine", and the reason for
	// "skip". A new migration's files and scope are those of Config.Targeting.
	Text string
	// FromFile says that feedback was given in a file.
	FromFile bool
	// Attended says that a person is at the terminal of a review.
	Attended bool
}

// Amend makes an amendment and commits it, with that migration's files only.
// Other uncommitted work in the checkout is allowed, and is not touched. If the
// migration is not in a state for it, the error wraps planning.ErrNotAllowed.
func Amend(ctx context.Context, c Config, a Amendment) (Result, error) {
	return within(ctx, c, func(s *session) error {
		if s.MigrationsDir == "" {
			return errors.New("loop: Amend needs Config.MigrationsDir")
		}
		if err := s.recoverMigrations(ctx); err != nil {
			return err
		}
		w, err := s.amendingWorker(ctx, a.Slug)
		if err != nil {
			return err
		}
		if err = s.amend(ctx, w, a); attempt.Rejected(err) != nil {
			return failedOnce(attempt.Rejected(err))
		}
		return err
	})
}

// amendingWorker works in place on a clean checkout, and else beside it.
func (s *session) amendingWorker(ctx context.Context, slug string) (*attempt.Worker, error) {
	dirty, err := s.checkout.Uncommitted()
	dir := path.Join(s.subdir, s.MigrationsDir, slug)
	switch {
	case err != nil:
		return nil, err
	case len(dirty) == 0:
		return s.pipeline.InPlace(), nil
	case slug != "" && slices.ContainsFunc(dirty, func(file string) bool { return strings.HasPrefix(file, dir+"/") }):
		return nil, fmt.Errorf("%s has uncommitted changes; commit or discard them first", dir)
	}
	w, err := s.pipeline.Isolated(1)
	if err != nil {
		return nil, err
	}
	return w, w.SetUp(ctx, s.WorktreeSetup) // Hooks may need it.
}

func (s *session) amend(ctx context.Context, w *attempt.Worker, a Amendment) error {
	effort := s.effort("", "", "")
	if a.Verb == "new" {
		return s.plan(ctx, w, s.begin(w, 1, a.Text, "", effort), migration.Goal{Description: a.Text, Files: s.Targeting.Paths, Scope: s.Targeting.Scope})
	}
	r := revision{slug: a.Slug, subject: path.Join("migration", a.Slug, a.Verb), free: true, attended: a.Attended}
	switch a.Verb {
	case "refine":
		r.subject, r.free, r.draft = "", false, func(r planning.Request) (*planning.Draft, error) {
			return planning.Refine(ctx, r, planning.Feedback{Text: a.Text, FromFile: a.FromFile})
		}
	case "review":
		r.free, r.draft = false, func(r planning.Request) (*planning.Draft, error) { return planning.Review(ctx, r, a.Attended) }
	case "approve":
		r.draft = planning.Approve
	case "wake":
		r.draft = planning.Wake
	case "skip":
		r.draft = func(r planning.Request) (*planning.Draft, error) { return planning.Skip(r, a.Text) }
	default:
		return fmt.Errorf("loop: unknown amendment %q", a.Verb)
	}
	return s.revise(ctx, w, at(s.begin(w, 1, a.Slug, "", effort), "migration."+a.Verb, a.Verb), r)
}
