package audit

import (
	"context"
	"time"

	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/isolate"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/scratch"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/internal/text"
)

// Sites runs a finder on a copy of the checkout as it is, since a linter may be set to edit.
func Sites(ctx context.Context, checkout *git.Checkout, settings Settings) (goal.Sites, error) {
	a := Audit{Checkout: checkout}
	changes, err := a.changes()
	if err != nil {
		return goal.Sites{}, err
	}
	temp, err := scratch.New()
	if err != nil {
		return goal.Sites{}, err
	}
	defer temp.Remove()
	tree, head := changes[0][0], changes[0][1]
	site := &scratchSite{options: isolate.Options{Users: checkout, Dir: temp.Join("room"), Mark: git.NewMark(), Commit: head, Bare: settings.Setup != ""}}
	return a.lab(site, settings).Find(ctx, settings.Finder, tree)
}

func (a Audit) lab(site *scratchSite, settings Settings) *lab.Lab {
	env := a.Checkout.Env()
	steps := step.Runner{Artifacts: site.options.Dir + "-logs", Room: site, Now: time.Now, Masker: text.NewMasker(env), Events: event.SinkFunc(func(event.Event) {})}
	return &lab.Lab{Objects: a.Checkout.Objects, Site: site, Subdir: settings.Subdir, Caller: call.Caller{Steps: steps}, Validation: lab.Validation{
		Command: settings.Command, Run: a.validation(settings), Timeout: settings.Timeout, Users: a.Checkout.Root, Env: env,
		Prepare: a.validation(Settings{Terms: gate.Terms{Subdir: settings.Subdir}, Setup: settings.Setup}),
	}}
}
