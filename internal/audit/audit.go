// Package audit owns `check`: it takes changes that others made through the gate,
// without touching their checkout.
package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/isolate"
	"continuous-refactoring/internal/scratch"
	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/validation"
)

// Audit is one run of it.
type Audit struct {
	Checkout *git.Checkout
	// Range is "" for the uncommitted changes.
	Range string
	// Settings gives those in force at a commit.
	Settings func(commit string) (Settings, error)
	// Tell gets what a comparison showed, apart from findings.
	Tell func(note string)
}

// Settings are the terms, and the means to run the old tests. Without a command,
// those count as red.
type Settings struct {
	gate.Terms
	Setup   string
	Timeout time.Duration
}

// Finding is one, and the commit that it is in, or "".
type Finding struct {
	Commit string `json:"commit"`
	guard.Finding
}

func (f Finding) String() string {
	if f.Commit == "" {
		return f.Finding.String()
	}
	return fmt.Sprintf("%s (commit %s)", f.Finding, git.Short(f.Commit))
}

// Run gives the findings, and how many changes it judged.
func (a Audit) Run(ctx context.Context) (found []Finding, judged int, err error) {
	defer a.Checkout.Objects.KeepWarm()()
	changes, err := a.changes()
	if err != nil {
		return nil, 0, err
	}
	scratch.Sweep()
	temp, err := scratch.New()
	if err != nil {
		return nil, 0, err
	}
	defer temp.Remove()
	site := &scratchSite{options: isolate.Options{Users: a.Checkout, Dir: temp.Join("room"), Mark: git.NewMark()}}
	for _, ids := range changes {
		if len(ids) == 1 && a.Checkout.History.Shallow() {
			return nil, 0, fmt.Errorf("the parent of %s is not in this shallow clone; fetch more history", git.Short(ids[0]))
		} else if len(ids) == 1 {
			continue // A first commit has no gate to bend.
		}
		findings, err := a.judgeMerge(ctx, site, ids[0], ids[1:])
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			return nil, 0, err
		}
		commit := ""
		if a.Range != "" {
			commit = ids[0]
		}
		for _, finding := range findings {
			found = append(found, Finding{commit, finding})
		}
		judged++
	}
	return found, judged, nil
}

// changes gives each result, followed by its parents.
func (a Audit) changes() ([][]string, error) {
	if a.Range != "" {
		return a.Checkout.History.Commits(a.Range)
	}
	head, err := a.Checkout.Head()
	if err != nil {
		return nil, err
	}
	tree, err := a.Checkout.Index.WorkingTree()
	if merging, _ := a.Checkout.Objects.Resolve("MERGE_HEAD"); merging != "" {
		return [][]string{{tree, head, merging}}, err
	}
	return [][]string{{tree, head}}, err
}

func (a Audit) judge(ctx context.Context, site *scratchSite, after, before string, merged []string) ([]guard.Finding, error) {
	objects := a.Checkout.Objects
	settings, err := a.Settings(before)
	if err != nil {
		return nil, err
	}
	edits, err := objects.Diff(before, after)
	if err != nil {
		return nil, err
	}
	// A merge answers only for the files that are as none of its parents has them.
	for _, parent := range merged {
		edits = slices.DeleteFunc(edits, func(e git.Edit) bool {
			theirs, _ := objects.Resolve(parent + ":" + e.Path)
			return theirs == e.New.ID
		})
	}
	site.options.Commit, site.options.Bare = before, settings.Setup != ""
	l := a.lab(site, settings)
	v := &l.Validation
	if settings.Policy.Compares() {
		ignored, err := a.Checkout.Index.Ignored()
		if err != nil {
			return nil, err
		}
		if v.Probes, err = suite.NewKit(v.Env); err != nil {
			return nil, err
		}
		defer v.Probes.Close()
		v.Dependencies = isolate.Dependencies(a.Checkout, ignored)
	}
	verdict, err := gate.Judge(ctx, gate.Candidate{Terms: settings.Terms, Kind: gate.Audit, Base: before, Tree: after, Edits: edits}, l)
	for _, note := range verdict.Evidence.Comparison.Lines() {
		if slices.ContainsFunc(verdict.Findings, func(f guard.Finding) bool { return strings.Contains(note, f.Message) }) {
			continue
		}
		if a.Range != "" {
			note = git.Short(after) + ": " + note
		}
		a.Tell(note)
	}
	return verdict.Findings, err
}

// validation prepares the checkout, and then runs the tests.
func (a Audit) validation(settings Settings) validation.Func {
	return func(ctx context.Context, dir string, stdout, stderr io.Writer) error {
		for _, command := range slices.DeleteFunc([]string{settings.Setup, settings.Command}, func(s string) bool { return s == "" }) {
			run, err := validation.Shell(command, validation.SetupEnv(a.Checkout.Env(), a.Checkout.Path(settings.Subdir)))
			if err == nil {
				err = run(ctx, dir, stdout, stderr)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}
