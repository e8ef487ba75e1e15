package attempt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/validation"
)

// Check judges changes that others made, without touching their checkout.
type Check struct {
	Checkout *git.Checkout
	Subdir   string
	// Range is "" for the uncommitted changes.
	Range string
	// Settings gives those in force at a commit.
	Settings func(commit string) (CheckSettings, error)

	// scratch is a borrowed repository, made when validation first has to run.
	scratch *git.Checkout
	temp    string
}

// CheckSettings are the rules, and the means to run the old tests. Without a
// command, those count as red.
type CheckSettings struct {
	guard.Rules
	Setup   string
	Timeout time.Duration
}

// Checked is a finding, and the commit that it is in, or "".
type Checked struct {
	Commit string `json:"commit"`
	guard.Finding
}

func (c Checked) String() string {
	if c.Commit == "" {
		return c.Finding.String()
	}
	return fmt.Sprintf("%s (commit %s)", c.Finding, git.Short(c.Commit))
}

// Run gives the findings, and how many changes it judged.
func (c *Check) Run(ctx context.Context) (found []Checked, judged int, err error) {
	c.Checkout.KeepWarm()
	defer c.Checkout.Close()
	defer func() { disk.RemoveTree(c.temp) }()
	changes, err := c.changes()
	if err != nil {
		return nil, 0, err
	}
	for _, ids := range changes {
		if len(ids) == 1 && c.Checkout.Shallow() {
			return nil, 0, fmt.Errorf("the parent of %s is not in this shallow clone; fetch more history", git.Short(ids[0]))
		} else if len(ids) == 1 {
			continue // A first commit has no gate to bend.
		}
		findings, err := c.judge(ctx, ids[0], ids[1], ids[2:])
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			return nil, 0, err
		}
		for _, finding := range findings {
			if found = append(found, Checked{ids[0], finding}); c.Range == "" {
				found[len(found)-1].Commit = ""
			}
		}
		judged++
	}
	return found, judged, nil
}

// changes gives each result, followed by its parents.
func (c *Check) changes() ([][]string, error) {
	if c.Range != "" {
		return c.Checkout.Commits(c.Range)
	}
	head, err := c.Checkout.Head()
	if err != nil {
		return nil, err
	}
	tree, err := c.Checkout.WorkingTree()
	return [][]string{{tree, head}}, err
}

func (c *Check) judge(ctx context.Context, after, before string, merged []string) ([]guard.Finding, error) {
	settings, err := c.Settings(before)
	if err != nil {
		return nil, err
	}
	edits, err := c.Checkout.Diff(before, after)
	// A merge answers only for the files that are as none of its parents has them.
	for _, parent := range merged {
		edits = slices.DeleteFunc(edits, func(e git.Edit) bool {
			theirs, _ := c.Checkout.Resolve(parent + ":" + e.Path)
			return theirs == e.New.ID
		})
	}
	if err != nil {
		return nil, err
	}
	r, err := rule(c.Checkout, before, after, edits, fromTop(settings.Rules, c.Subdir))
	if err != nil || len(r.IfRed) == 0 {
		return r.Findings, err
	}
	if settings.Command == "" {
		return append(r.Findings, doubted(r.IfRed, "assumed: --validation-command would run them")...), nil
	}
	mixed, err := r.withOldTests()
	if err != nil {
		return nil, err
	}
	if green, err := c.passes(ctx, settings, before, mixed); green || err != nil {
		return r.Findings, err
	}
	if green, err := c.passes(ctx, settings, before, after); !green {
		return append(r.Findings, doubted(r.IfRed, "so do the new tests in a fresh checkout; --worktree-setup can prepare it")...), err
	}
	return append(r.Findings, r.IfRed...), nil
}

func doubted(findings []guard.Finding, doubt string) []guard.Finding {
	for i := range findings {
		findings[i].Message += " (" + doubt + ")"
	}
	return findings
}

func (c *Check) passes(ctx context.Context, settings CheckSettings, commit, tree string) (green bool, err error) {
	if c.scratch == nil {
		if c.temp, err = os.MkdirTemp("", "continuous-refactoring-check-"); err != nil {
			return false, err
		}
		if c.scratch, err = c.Checkout.Borrow(filepath.Join(c.temp, filepath.Base(c.Checkout.Root))); err != nil {
			return false, err
		}
	}
	if err := c.scratch.Show(c.Checkout, commit, tree); err != nil {
		return false, err
	}
	if settings.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, settings.Timeout)
		defer cancel()
	}
	for _, command := range slices.DeleteFunc([]string{settings.Setup, settings.Command}, func(s string) bool { return s == "" }) {
		run, err := validation.Shell(command, setupEnv(c.Checkout, c.Subdir))
		if err != nil || run(ctx, c.scratch.Path(c.Subdir), io.Discard, io.Discard) != nil {
			return false, err
		}
	}
	return true, nil
}

// setupEnv tells a command that prepares another checkout where the user's is.
func setupEnv(main *git.Checkout, subdir string) []string {
	return append(main.Env(), "CONTINUOUS_REFACTORING_MAIN_CHECKOUT="+main.Path(subdir))
}
