package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
)

// Restore makes the files and the index those of tree, or of the base if tree
// is "". It removes only what the last Capture saw, so save that first.
func (s *Snapshot) Restore(tree string) error {
	if tree == "" {
		tree = s.baseTree
	}
	if err := s.Place(tree); err != nil || s.installed == tree && !s.realIndexChanged() {
		return err
	}
	return s.installIndex()
}

// Place is Restore for the files alone. A change that is still being judged
// stays unstaged, so that a commit by the user does not carry it along.
func (s *Snapshot) Place(tree string) error {
	for _, sub := range s.Submodules {
		if err := sub.Restore(""); err != nil {
			return err
		}
	}
	if tree == s.tree {
		return nil
	}
	return s.checkOut(tree)
}

func (s *Snapshot) checkOut(tree string) error {
	c := s.checkout
	s.Disturb()
	c.last = nil // Its layout may not be that of tree.
	files, err := s.withUsersEdits(tree)
	if err != nil {
		return err
	}
	if _, err := c.do(command{index: s.index(), args: []string{"read-tree", "--reset", "-u", files}}); err != nil {
		return err
	}
	if files != tree {
		if _, err := c.do(command{index: s.index(), args: []string{"read-tree", "--reset", tree}}); err != nil {
			return err
		}
	}
	s.tree = tree
	return nil
}

func (s *Snapshot) sparesEdits() bool { return !s.crashed.IsZero() || len(s.uncommitted) > 0 }

// spared reports whether an edit can be told to be the user's.
func (s *Snapshot) spared(e Edit) bool {
	return s.uncommitted[e.Path] || s.usersOwn(s.checkout.Path(e.Path))
}

// withUsersEdits adds to tree the edits that are spared.
func (s *Snapshot) withUsersEdits(tree string) (string, error) {
	if !s.sparesEdits() {
		return tree, nil
	}
	edits, err := s.checkout.Diff(tree, s.tree)
	if err != nil {
		return "", err
	}
	return s.checkout.Graft(tree, slices.DeleteFunc(edits, func(e Edit) bool { return !s.spared(e) }))
}

// Leftovers gives the part of ch that Restore would remove: all but the edits
// that can be told to be the user's.
func (s *Snapshot) Leftovers(ch Change) (Change, error) {
	if !s.sparesEdits() {
		return ch, nil
	}
	edits, err := s.checkout.Diff(ch.baseTree, ch.Tree)
	if err == nil {
		ch.Tree, err = s.checkout.Graft(ch.baseTree, slices.DeleteFunc(edits, s.spared))
	}
	return ch, err
}

func (s *Snapshot) installIndex() error {
	c := s.checkout
	if err := s.clearLocks(lockPatience); err != nil {
		return err
	}
	if err := copyIndex(s.index(), c.realIndex()); err != nil {
		return err
	}
	err := c.mark("", s.Layout, "--")
	s.realIndex, _ = os.Stat(c.realIndex())
	s.installed = s.tree
	return err
}

// lockPatience is how long a live git, such as an editor's, gets to finish.
const lockPatience = 1500 * time.Millisecond

// clearLocks removes the lock files of a git that was killed with the attempt.
func (s *Snapshot) clearLocks(patience time.Duration) error {
	c := s.checkout
	locks := []string{c.realIndex() + ".lock", filepath.Join(c.GitDir, "HEAD.lock")}
	if s.Branch != "" {
		locks = append(locks, filepath.Join(c.CommonDir, s.Branch+".lock"))
	}
	deadline := time.Now().Add(patience)
	for _, lock := range locks {
		for disk.Exists(lock) && time.Now().Before(deadline) {
			time.Sleep(20 * time.Millisecond)
		}
		if disk.Exists(lock) && !s.usersOwn(lock) {
			if err := os.Remove(lock); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// endOperations forgets a merge, rebase or the like that the attempt began.
func (s *Snapshot) endOperations(ch *Change) error {
	c := s.checkout
	unsettled := c.CheckSettled()
	if unsettled == nil {
		return nil
	}
	files := slices.Clone(operationDebris)
	for _, operation := range operations {
		files = append(files, operation.files...)
	}
	began := s.agentRan("merge rebase cherry-pick revert bisect bisect--helper pull am")
	if !began || slices.ContainsFunc(files, func(f string) bool { return s.usersOwn(filepath.Join(c.GitDir, f)) }) {
		return unsettled
	}
	what, _, _ := strings.Cut(unsettled.Error(), " is in progress")
	ch.foul("the attempt left %s unfinished", what)
	for _, file := range files {
		if err := os.RemoveAll(filepath.Join(c.GitDir, file)); err != nil {
			return err
		}
	}
	return nil
}
