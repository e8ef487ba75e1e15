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
	// Plan, for "new", is a person's own. It goes straight to phases.
	Plan string
	// FromFile says that feedback was given in a file.
	FromFile bool
	// Attended says that a person is at the terminal of a review.
	Attended bool
}

// Amend makes an amendment and commits it, with that migration's files only.
// Other uncommitted work in the checkout is allowed, and is not touched. If the
// migration is not in a state for it, the error wraps planning.ErrNotAllowed.
func Amend(ctx context.Context, c Config, a Amendment) (Result, error) {
	return within(ctx, c, func(s *session, pipeline *attempt.Pipeline) error {
		if s.MigrationsDir == "" {
			return errors.New("loop: Amend needs Config.MigrationsDir")
		}
		migrations := &migrations{session: s}
		if err := migrations.recover(ctx, pipeline); err != nil {
			return err
		}
		w, err := amendingWorker(ctx, s, pipeline, a.Slug)
		if err != nil {
			return err
		}
		made, err := a.make(ctx, action{s, w, 1}, migrations)
		if err == nil && made.Rejection != nil {
			return outcome{rejection: made.Rejection}.failure()
		}
		return err
	})
}

// amendingWorker works in place on a clean checkout, and else beside it.
func amendingWorker(ctx context.Context, s *session, pipeline *attempt.Pipeline, slug string) (*attempt.Worker, error) {
	dirty, err := s.checkout.Index.Uncommitted()
	dir := path.Join(s.terms.Subdir, s.MigrationsDir, slug)
	switch {
	case err != nil:
		return nil, err
	case len(dirty) == 0 && !s.Sandbox:
		return pipeline.InPlace(), nil
	case slug != "" && slices.ContainsFunc(dirty, func(file string) bool { return strings.HasPrefix(file, dir+"/") }):
		return nil, fmt.Errorf("%s has uncommitted changes; commit or discard them first", dir)
	}
	return pipeline.Isolated(ctx, 1, s.WorktreeSetup) // Hooks may need the set-up.
}

func (am Amendment) make(ctx context.Context, a action, all *migrations) (attempt.Outcome, error) {
	if am.Verb == "new" {
		return all.start(ctx, a, a.beginPlain(am.Text), migration.Goal{Description: am.Text, Files: a.Targeting.Paths, Scope: a.Targeting.Scope}, am.Plan)
	}
	revision := all.revision(a, a.beginPlain(am.Slug).As("migration."+am.Verb, am.Verb), am.Slug, path.Join("migration", am.Slug, am.Verb))
	revision.Attended = am.Attended
	switch am.Verb {
	case "refine":
		revision.Subject = ""
		return revision.Plan(ctx, func(ctx context.Context, r planning.Request) (*planning.Draft, error) {
			return planning.Refine(ctx, r, planning.Feedback{Text: am.Text, FromFile: am.FromFile})
		})
	case "review":
		return revision.Plan(ctx, func(ctx context.Context, r planning.Request) (*planning.Draft, error) {
			return planning.Review(ctx, r, am.Attended)
		})
	case "approve":
		return revision.Decide(ctx, planning.Approve)
	case "wake":
		return revision.Decide(ctx, planning.Wake)
	case "skip":
		return revision.Decide(ctx, func(r planning.Request) (*planning.Draft, error) { return planning.Skip(r, am.Text) })
	}
	return attempt.Outcome{}, fmt.Errorf("loop: unknown amendment %q", am.Verb)
}
