package cli

import (
	"cmp"
	"fmt"
	"time"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/report"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/loop"
	"continuous-refactoring/state"
)

// attachStore gives the run its place in the state directory.
func (in *invocation) attachStore(w *workplace) error {
	project, err := w.store()
	if err != nil {
		return err
	}
	// Better to learn now than with a change in hand that cannot be saved.
	if err := cmp.Or(disk.CheckWritable(project.Dir()), w.markClone()); err != nil {
		return fmt.Errorf("cannot write to the state directory: %w", err)
	}
	in.run.Store, in.run.ScratchDir = w.sharedStore(), project.Dir()
	return nil
}

// recorded runs work with a store, artifacts and the views of its events.
func (in *invocation) recorded(w *workplace, work func(loop.Config) (loop.Result, error)) error {
	err := in.attachStore(w)
	if err != nil {
		return err
	}
	c := in.run
	c.RunID = attempt.NewRunID(time.Now())
	if in.artifactsDir == "" {
		c.ArtifactsDir, err = report.NewArtifacts(cmp.Or(in.getenv("TMPDIR"), "/tmp"), c.RunID)
	} else {
		c.ArtifactsDir, err = report.ChosenArtifacts(in.artifactsDir, c.RunID)
		c.Store = report.CopyingStore{Store: c.Store, Artifacts: c.ArtifactsDir}
	}
	if err != nil {
		return err
	}
	console, keptIn := in.console(), w.project.Dir()
	// The next `report` is to show the night's work, and no drop from it.
	if in.command.name == "drop" {
		keptIn = c.ArtifactsDir
	}
	recorder, err := report.Record(event.Run{
		ID: c.RunID, Command: in.command.name, Artifacts: c.ArtifactsDir, Repo: w.dir, Agent: in.agent.Name, Model: c.Model,
		DefaultEffort: string(c.DefaultEffort), MaxAllowedEffort: string(c.MaxEffort), Validation: cmp.Or(c.ValidationCommand, in.command.name),
	}, keptIn, console, in.masker)
	if err != nil {
		return err
	}
	c.Events = recorder
	for _, notice := range in.notices {
		recorder.Emit(notice)
	}
	in.notices = nil
	result, err := work(c)
	end := event.End{Status: result.Status, Outcome: string(result.Outcome)}
	if err != nil {
		end.Error = in.masker.Mask(text.Printable(err.Error()))
	}
	if result.Outcome == loop.Interrupted {
		recorder.Emit(event.Warnf(event.Interrupted, nil, "interrupted"))
	}
	totals, logErr := recorder.Finish(end)
	in.totals, in.outcome = totals, result.Outcome
	if result.Outcome == loop.Interrupted {
		in.say(in.Stderr, "Artifact logs: %s", c.ArtifactsDir)
	}
	if in.artifactsDir != "" && logErr == nil {
		logErr = in.writeReports(w, c.RunID, c.ArtifactsDir)
	}
	if err == nil && logErr != nil {
		in.outcome = loop.Failed
	}
	if len(totals.Commits) == 1 && c.Once && totals.Commits[0].Refactoring && !in.quiet {
		stat, _ := w.checkout.History.Summary(totals.Commits[0].SHA)
		in.say(console.Out, "%s", stat)
	}
	return cmp.Or(err, logErr)
}

// console shows progress on stdout, unless that is for JSON.
func (in *invocation) console() *report.Console {
	out := in.Stdout
	if in.json {
		out = in.Stderr
	}
	console := &report.Console{Out: out, Err: in.Stderr, Quiet: in.quiet}
	if proc.IsTerminal(out) && in.getenv("TERM") != "dumb" {
		console.Size, console.Color = func() (int, int) { return proc.WindowSize(out) }, in.getenv("NO_COLOR") == ""
	}
	return console
}

// recoverFirst restores the checkout before the settings and the taste in it are
// read, since a dead run's agent may have edited them.
func (in *invocation) recoverFirst() error {
	if !in.command.lands || in.dryRun {
		return nil
	}
	w, err := in.workplace()
	if err != nil || w.checkout == nil {
		return err
	}
	return attempt.Recover(w.checkout, func() (state.Store, error) { return w.store() }, event.SinkFunc(func(e event.Event) {
		in.notices = append(in.notices, e)
	}))
}
