package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/disk"
)

// AddWorktree makes a detached worktree at dir for a worker that lands its
// changes on branch. It has this checkout's hooks, even ignored ones.
func (c *Checkout) AddWorktree(dir, commit, branch string) (*Checkout, error) {
	if _, err := c.git.run("-c", "core.logAllRefUpdates=true", "worktree", "add", "--quiet", "--detach", dir, commit); err != nil {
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
	w, err := Open(dir, c.git.env)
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
	l, err := c.Index.readLayout()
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
		if _, err := c.git.run("-c", "protocol.file.allow=always", "clone", "--quiet", "--shared", "--no-checkout", "--", main.Path(dir), dir); err != nil {
			return err
		}
	}
	commit, err := c.git.run("rev-parse", "HEAD:"+dir)
	if err != nil {
		return err
	}
	sub, err := Open(c.Path(dir), c.git.env)
	if err != nil {
		return err
	}
	if _, err := sub.git.run("checkout", "--quiet", "--detach", commit); err != nil {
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
	if _, err := c.git.run("checkout", "--quiet", "--detach", commit); err != nil {
		return err
	}
	return c.updateSubmodules(main)
}

// Rebase makes commit the base in a worker's worktree, and tree its files.
func (s *Snapshot) Rebase(main *Checkout, commit, tree string) error {
	c := s.checkout
	if _, err := c.git.run("update-ref", "--no-deref", "-m", undoMessage, "HEAD", commit); err != nil {
		return err
	}
	if err := cmp.Or(s.refs.setBase(commit), s.Restore(tree)); err != nil || len(s.submodules) == 0 {
		return err
	}
	s.submodules = nil
	return cmp.Or(c.updateSubmodules(main), s.takeSubmodules())
}

// Borrow makes a repository at dir that shares this one's objects, and that this
// one knows nothing of.
func (c *Checkout) Borrow(dir string) (*Checkout, error) {
	if _, err := c.git.run("-c", "protocol.file.allow=always", "clone", "--quiet", "--shared", "--no-checkout", "--", c.Root, dir); err != nil {
		return nil, err
	}
	return Open(dir, c.git.env)
}

// Show makes tree the files of a borrowed repository, on top of commit.
func (c *Checkout) Show(main *Checkout, commit, tree string) error {
	for _, args := range [][]string{{"update-ref", "--no-deref", "HEAD", commit}, {"read-tree", "--reset", "-u", tree}, {"clean", "-fdq"}} {
		if _, err := c.git.run(args...); err != nil {
			return err
		}
	}
	return c.updateSubmodules(main)
}
