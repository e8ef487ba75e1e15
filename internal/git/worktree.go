package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
)

// AddWorktree makes a detached worktree at dir for a worker that lands its
// changes on branch. It has this checkout's hooks, even ignored ones.
func (c *Checkout) AddWorktree(dir, commit, branch string) (*Checkout, error) {
	if _, err := c.run("-c", "core.logAllRefUpdates=true", "worktree", "add", "--quiet", "--detach", dir, commit); err != nil {
		return nil, err
	}
	w, err := c.OpenWorktree(dir, branch)
	if err != nil {
		return nil, err
	}
	return w, w.updateSubmodules(c)
}

// OpenWorktree opens a worktree that AddWorktree made.
func (c *Checkout) OpenWorktree(dir, branch string) (*Checkout, error) {
	w, err := Open(dir, c.env)
	if err != nil {
		return nil, err
	}
	w.HooksDir, w.isolated, w.follows = c.HooksDir, true, branch
	return w, nil
}

// updateSubmodules clones from the main checkout's submodules, which needs no
// network. Those that the user has not checked out stay empty.
func (c *Checkout) updateSubmodules(main *Checkout) error {
	if !disk.Exists(c.Path(".gitmodules")) {
		return nil
	}
	l, err := c.readLayout("")
	for _, dir := range l.submodules {
		if err != nil || !disk.Exists(main.Path(dir+"/.git")) {
			continue
		}
		if err = c.updateSubmodule(main, dir); err != nil {
			err = fmt.Errorf("submodule %s: %w", dir, err)
		}
	}
	return err
}

func (c *Checkout) updateSubmodule(main *Checkout, dir string) error {
	if !disk.Exists(c.Path(dir + "/.git")) {
		if _, err := c.run("-c", "protocol.file.allow=always", "clone", "--quiet", "--shared", "--no-checkout", "--", main.Path(dir), dir); err != nil {
			return err
		}
	}
	commit, err := c.run("rev-parse", "HEAD:"+dir)
	if err != nil {
		return err
	}
	sub := &Checkout{Root: c.Path(dir), HooksDir: c.HooksDir, env: c.env}
	if _, err := sub.run("checkout", "--quiet", "--detach", commit); err != nil {
		return err
	}
	return sub.updateSubmodules(&Checkout{Root: main.Path(dir)})
}

// RemoveWorktrees deletes dir, and forgets the worktrees that were in it. The
// user's own stale worktrees are not pruned with them.
func (c *Checkout) RemoveWorktrees(dir string) error {
	err := disk.RemoveTree(dir)
	records, _ := os.ReadDir(filepath.Join(c.CommonDir, "worktrees"))
	for _, record := range records {
		admin := filepath.Join(c.CommonDir, "worktrees", record.Name())
		link, _ := os.ReadFile(filepath.Join(admin, "gitdir"))
		if _, ours := disk.Within(dir, disk.From(admin, strings.TrimSpace(string(link)))); ours {
			err = errors.Join(err, os.RemoveAll(admin))
		}
	}
	os.Remove(filepath.Join(c.CommonDir, "worktrees")) // Only if it is empty.
	return err
}

// Follow brings a worker's clean worktree to commit.
func (c *Checkout) Follow(main *Checkout, commit string) error {
	if head, err := c.Head(); err != nil || head == commit {
		return err
	}
	c.last = nil
	if _, err := c.run("checkout", "--quiet", "--detach", commit); err != nil {
		return err
	}
	return c.updateSubmodules(main)
}

// Rebase makes commit the base in a worker's worktree, and tree its files.
func (s *Snapshot) Rebase(main *Checkout, commit, tree string) error {
	c := s.checkout
	if _, err := c.run("update-ref", "--no-deref", "-m", undoMessage, "HEAD", commit); err != nil {
		return err
	}
	if err := cmp.Or(s.setBase(commit), s.Restore(tree)); err != nil || len(s.Submodules) == 0 {
		return err
	}
	s.Submodules = nil
	return cmp.Or(c.updateSubmodules(main), s.recordSubmodules())
}

// OverwriteError reports a commit that would overwrite the user's uncommitted work.
type OverwriteError struct{ Detail string }

func (e *OverwriteError) Error() string { return e.Detail }

// Advance moves the user's branch ("" for a detached HEAD) from one commit to
// its child, and their files with it. If the branch is no longer at from, the
// error is ErrBaseMoved.
func (c *Checkout) Advance(branch, from, to string, paths []string) (err error) {
	// The user's own git may hold a lock for a moment.
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		if tip, err := c.Resolve(cmp.Or(branch, "HEAD")); err != nil || tip != from {
			return cmp.Or(err, ErrBaseMoved)
		}
		err = c.advance(branch, to, paths)
		if err == nil || !strings.Contains(err.Error(), ".lock") || time.Now().After(deadline) {
			break
		}
	}
	if tip, _ := c.Resolve(cmp.Or(branch, "HEAD")); err != nil && tip != from {
		return ErrBaseMoved
	}
	return err
}

func (c *Checkout) advance(branch, to string, paths []string) error {
	if err := c.CheckSettled(); err != nil {
		return err
	}
	const mostPathspecs = 200
	pathspecs := paths
	if len(paths) > mostPathspecs {
		pathspecs = nil
	}
	now, err := c.status("", "all", pathspecs...)
	switch {
	case err != nil:
		return err
	case now.branch != branch && branch == "":
		return errors.New("a branch was checked out during the run, which began on a detached HEAD; run again")
	case now.branch != branch: // The user has moved on to other work.
		_, err := c.run("branch", "--force", "--no-track", strings.TrimPrefix(branch, "refs/heads/"), to)
		return err
	}
	for _, path := range now.uncommitted() {
		if slices.Contains(paths, path) {
			return &OverwriteError{"you have uncommitted edits to " + path}
		}
	}
	_, err = c.do(command{env: []string{"GIT_REFLOG_ACTION=continuous-refactoring"}, args: []string{
		"-c", "branch." + strings.TrimPrefix(branch, "refs/heads/") + ".mergeOptions=",
		"merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", "--no-stat", to,
	}})
	if err != nil && (strings.Contains(err.Error(), "would be") || strings.Contains(err.Error(), "would lose")) {
		return &OverwriteError{strings.Join(strings.Fields(err.Error()), " ")}
	}
	return err
}
