package git

import (
	"context"
	"errors"
	"io"
	"strings"

	"continuous-refactoring/internal/proc"
)

// ErrBaseMoved means that the user committed just before the driver did.
var ErrBaseMoved = errors.New("the branch moved during the commit")

// Made is a commit that git made. Its tree is not the judged one if a hook
// changed it.
type Made struct{ ID, Tree string }

// Commit commits tree, which Restore has put in place, as the user would: with
// their identity, hooks and signing. A refusal is *proc.ExitError, explained in
// the output. If a hook changed the tree, the next Capture undoes the commit.
func (s *Snapshot) Commit(ctx context.Context, tree, message string, stdout, stderr io.Writer) (Made, error) {
	c := s.checkout
	err := proc.Run(ctx, proc.Command{
		Args: []string{
			"git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.fsmonitor=", "-c", "core.logAllRefUpdates=true",
			"-c", "core.hooksPath=" + c.HooksDir, "commit", "--quiet", "--cleanup=whitespace", "--file=-",
		},
		Dir: c.Root, Env: append(c.Env(), "GIT_REFLOG_ACTION="+s.Mark.judged(tree)),
		Stdin: strings.NewReader(message), Stdout: stdout, Stderr: stderr, KeepStrays: true,
	})
	// The commit exists even if a hook that runs after it failed or was stopped.
	out, headErr := c.run("log", "--max-count=1", "--format=%H %T %P", "HEAD", "--")
	if headErr != nil {
		return Made{}, headErr
	}
	head := append(strings.Fields(out), "")
	made := Made{ID: head[0], Tree: head[1]}
	switch {
	case made.ID == s.Base || err != nil && made.Tree != tree:
		return Made{}, err
	case head[2] != s.Base:
		return s.commitAmongOthers(tree)
	case made.Tree == tree:
		s.advance(made)
	}
	return made, nil
}

// commitAmongOthers sorts out a commit that others came just before or after.
func (s *Snapshot) commitAmongOthers(tree string) (Made, error) {
	c := s.checkout
	moves, err := c.reflog("HEAD")
	if err != nil {
		return Made{}, err
	}
	for i, move := range moves {
		if !strings.HasPrefix(move.Message, s.Mark.judged(tree)) || move.tree != tree {
			continue
		}
		parent, err := c.Resolve(move.ID + "^")
		if err != nil {
			return Made{}, err
		}
		if parent == s.Base {
			s.advance(Made{move.ID, tree})
			return Made{move.ID, tree}, nil
		}
		if i == 0 {
			// On a parent that it was not judged on, the tree would revert that parent.
			_, err := c.run("update-ref", "-m", undoMessage, "HEAD", parent, move.ID)
			return Made{}, errors.Join(ErrBaseMoved, err)
		}
	}
	return Made{}, ErrBaseMoved
}

// Adopt puts back on the branch a commit that a hook changed, now that its tree
// has passed the gate too.
func (s *Snapshot) Adopt(made Made) error {
	_, err := s.checkout.run("update-ref", "-m", s.Mark.judged(made.Tree), "HEAD", made.ID, s.Base)
	if err == nil {
		s.advance(made)
	}
	return err
}

func (s *Snapshot) advance(made Made) {
	s.Base, s.baseTree = made.ID, made.Tree
	if s.Branch != "" {
		s.Refs[s.Branch] = made.ID
	}
}

// Summary gives `git show --stat` of a commit.
func (c *Checkout) Summary(commit string) (string, error) {
	return c.run("show", "--stat", "--pretty=medium", "--no-ext-diff", "--no-decorate", commit, "--")
}
