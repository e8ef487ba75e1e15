package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/proc"
)

// ErrBaseMoved means that the user committed just before the driver did.
var ErrBaseMoved = errors.New("the branch moved during the commit")

// Made is a commit that git made. Its tree is not the judged one if a hook
// changed it.
type Made struct{ ID, Tree string }

// Commit commits tree, which Place has put in the files, as the user would: with
// their identity (unless author has other variables), hooks and signing.
// A refusal is *proc.ExitError, explained in
// the output. If a hook changed the tree, the next Capture undoes the commit.
func (s *Snapshot) Commit(ctx context.Context, tree, message string, author []string, stdout, stderr io.Writer) (Made, error) {
	c := s.checkout
	if err := s.Restore(tree); err != nil {
		return Made{}, err
	}
	err := proc.Run(ctx, proc.Command{
		Args: []string{
			"git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.fsmonitor=", "-c", "core.logAllRefUpdates=true",
			"-c", "core.hooksPath=" + c.HooksDir, "commit", "--quiet", "--cleanup=whitespace", "--file=-",
		},
		Dir: c.Root, Env: slices.Concat(c.env, author, []string{"GIT_REFLOG_ACTION=" + s.Mark.judged(tree)}),
		Stdin: strings.NewReader(message), Stdout: stdout, Stderr: stderr, KeepStrays: true,
	})
	if s.hasHooks() {
		s.Disturb()
	} else if !s.matched.IsZero() {
		s.matched = time.Now()
		s.realIndex, _ = os.Stat(c.realIndex()) // The commit refreshed it.
	}
	// The commit exists even if a hook that runs after it failed or was stopped.
	head, headErr := c.read(0, "HEAD", "HEAD^{tree}", "HEAD^")
	if headErr != nil {
		return Made{}, headErr
	}
	made, parent := Made{ID: head[0].id, Tree: head[1].id}, head[2].id
	if made.Tree == tree && parent == s.Base {
		s.advance(made)
		return made, nil
	}
	s.Disturb()
	if made.ID == s.Base {
		return Made{}, cmp.Or(err, ErrBaseMoved)
	}
	ours, findErr := s.commitAmongOthers(tree)
	switch {
	case !errors.Is(findErr, ErrBaseMoved):
		return ours, findErr
	case err != nil:
		return Made{}, err
	case parent == s.Base:
		return made, nil
	}
	return Made{}, findErr
}

func (s *Snapshot) hasHooks() bool {
	for path, file := range s.Control {
		if filepath.Dir(path) == s.checkout.HooksDir || bytes.Contains(file.Content, []byte("[hook")) {
			return true
		}
	}
	return false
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
