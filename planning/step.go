package planning

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/migration"
	"continuous-refactoring/prompt"
)

// Start begins a migration, and runs its first step.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
func Start(ctx context.Context, r Request, goal migration.Goal) (*Draft, error) {
	return draft(r, "planning", func(d *Draft) error {
		if disk.Exists(d.live.Dir) {
			return notAllowed("%s already exists", r.Slug)
		}
		// The seed is the state to go back to after the agent, as the live one is later.
		seed, err := d.live.CopyTo(filepath.Join(d.root, "seed"))
		if err == nil {
			seed, err = seed.Seed(goal, r.now())
		}
		if err == nil {
			d.workspace, err = d.workspace.Seed(goal, r.now())
		}
		if err != nil {
			return err
		}
		if r.Plan != "" {
			return d.expandGivenPlan(ctx, seed)
		}
		return d.step(ctx, func() error { return d.workspace.ResetPlanning(seed) })
	})
}

// Next runs the migration's next planning step.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
func Next(ctx context.Context, r Request) (*Draft, error) {
	return draft(r, "planning", func(d *Draft) error {
		if m, err := d.manifest(); err != nil || m.Status != migration.Planning {
			return cmp.Or(err, notAllowed("%s is not being planned", r.Slug))
		}
		return d.step(ctx, func() error { return d.workspace.ResetPlanning(d.live) })
	})
}

// Feedback is what a person wants changed in a plan.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
type Feedback struct {
	Text     string
	FromFile bool
}

// Refine sends a plan back with feedback, and runs the step that is then next.
//
// Deprecated: A draft is neither locked, gated nor committed. Use loop.Amend, or
// loop.Run with OnlyMigrations.
func Refine(ctx context.Context, r Request, feedback Feedback) (*Draft, error) {
	return draft(r, "migration.refine", func(d *Draft) error {
		if err := d.checkRefinable(); err != nil {
			return err
		}
		d.workspace.Manifest.Status = migration.Planning
		d.workspace.Manifest.Release(r.now())
		received := r.now()
		sendBack := func() error {
			if err := d.workspace.ResetPlanning(d.live); err != nil {
				return err
			}
			progress, err := d.workspace.Progress()
			if err != nil {
				return err
			}
			return progress.SendBack(feedback.Text, feedback.FromFile, received)
		}
		if err := sendBack(); err != nil {
			return err
		}
		return d.step(ctx, sendBack)
	})
}

func (d *Draft) checkRefinable() error {
	m, err := d.manifest()
	if err != nil {
		return err
	}
	progress, err := d.workspace.Progress()
	switch {
	case m.Status != migration.Planning && m.Status != migration.Ready:
		return notAllowed("%s is %s, and only a plan that has not begun can be refined", m.Name, m.Status)
	case slices.ContainsFunc(m.Phases, func(p migration.Phase) bool { return p.Done }),
		m.Status == migration.Ready && (len(m.Phases) == 0 || m.CurrentPhase != m.Phases[0].Name):
		return notAllowed("%s has begun, so edit its remaining phase documents yourself", m.Name)
	case os.IsNotExist(err):
		return notAllowed("%s has no planning state to refine; edit its documents yourself", m.Name)
	case err != nil:
		return err
	case progress.Next().Terminal() != (m.Status == migration.Ready), progress.Next() == "terminal-skipped":
		return notAllowed("the status of %s does not fit its planning state", m.Name)
	}
	return nil
}

// step runs the next step. reset puts the planning state back as it was before
// the agent ran.
func (d *Draft) step(ctx context.Context, reset func() error) error {
	progress, err := d.workspace.Progress()
	if err != nil {
		return err
	}
	if d.Step = progress.Next(); d.Step.Terminal() {
		return notAllowed("the planning of %s has ended", d.request.Slug)
	}
	d.operation += "." + string(d.Step)
	documents, err := d.documents(progress)
	if err != nil {
		return err
	}
	r := d.request
	question := prompt.Planning{
		Migration: d.describe(), Step: string(d.Step), Documents: documents, Feedback: progress.Feedback(),
		DefaultEffort: string(r.Effort), MaxEffort: string(r.MaxEffort), Fault: r.Fault, Given: r.Plan != "",
	}
	writes := d.Step == migration.Approaches || d.Step == migration.Expand || d.Step == migration.Revise
	reply, err := r.Agent.Run(ctx, d.call("planning."+string(d.Step), question.String(), r.Repo, !writes))
	if err == nil {
		err = reset()
	}
	if err != nil {
		return err
	}
	return d.accept(progress, text.Printable(reply.Text))
}

// approachesIn gives the approaches that an answer names, or all if it names none.
func (d *Draft) approachesIn(answer string) []string {
	all, _ := fs.Glob(os.DirFS(d.workspace.Dir), "approaches/*.md")
	words := strings.NewReplacer("-", " ", "_", " ")
	named := slices.DeleteFunc(slices.Clone(all), func(file string) bool {
		return !strings.Contains(words.Replace(strings.ToLower(answer)), words.Replace(strings.ToLower(strings.TrimSuffix(filepath.Base(file), ".md"))))
	})
	if len(named) == 0 {
		return all
	}
	return named
}

// documents are what the step's prompt quotes.
func (d *Draft) documents(progress *migration.Progress) ([]prompt.Document, error) {
	var documents []prompt.Document
	var files []string
	switch d.Step {
	case migration.Approaches:
	case migration.PickBest:
		files, _ = fs.Glob(os.DirFS(d.workspace.Dir), "approaches/*.md")
	case migration.Expand:
		choice := progress.Output(migration.PickBest)
		documents, files = []prompt.Document{{Name: "The Chosen Approach", Text: choice}}, d.approachesIn(choice)
		if d.request.Plan != "" {
			documents = []prompt.Document{{Name: "plan.md", Text: d.request.Plan}}
		}
	default:
		files, _ = fs.Glob(os.DirFS(d.workspace.Dir), "plan.md")
		for _, phase := range d.workspace.Manifest.Phases {
			files = append(files, phase.File)
		}
	}
	for _, file := range files {
		content, err := d.workspace.Read(file)
		if errors.Is(err, fs.ErrNotExist) && d.Step == migration.Revise {
			continue // Revising is how a missing document comes back.
		} else if err != nil {
			return nil, badAnswer(err)
		}
		documents = append(documents, prompt.Document{Name: file, Text: content})
	}
	if review := progress.Output(migration.Review); d.Step == migration.Revise && progress.Output(migration.Revise) == "" && strings.TrimSpace(review) != "" {
		documents = append(documents, prompt.Document{Name: "The Review", Text: review})
	}
	return documents, nil
}
