package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"continuous-refactoring/internal/disk"
)

// operation is one of git's multi-step commands, with the files that it keeps in
// the git directory until it is finished.
type operation struct {
	name, finish string
	files        []string
}

var operations = []operation{
	{"rebase", "git rebase --continue` or `--abort", []string{"rebase-merge", "rebase-apply"}},
	{"merge", "git merge --continue` or `--abort", []string{"MERGE_HEAD"}},
	{"cherry-pick", "git cherry-pick --continue` or `--abort", []string{"CHERRY_PICK_HEAD"}},
	{"revert", "git revert --continue` or `--abort", []string{"REVERT_HEAD"}},
	{"cherry-pick or revert", "git cherry-pick --continue` or `--quit", []string{"sequencer"}},
	{"bisect", "git bisect reset", []string{"BISECT_LOG", "BISECT_START"}},
}

// operationDebris is what else those commands leave for the next commit to pick up.
var operationDebris = []string{
	"MERGE_MSG", "MERGE_MODE", "SQUASH_MSG", "AUTO_MERGE", "REBASE_HEAD",
	"BISECT_TERMS", "BISECT_NAMES", "BISECT_EXPECTED_REV", "BISECT_ANCESTORS_OK", "refs/bisect",
}

// CheckSettled refuses a checkout in the middle of a merge, rebase or the like.
func (c *Checkout) CheckSettled() error {
	if unfinished := c.unfinished(); unfinished != nil {
		return fmt.Errorf("a %s is in progress in %s; finish it with `%s`, then run again", unfinished.name, c.Root, unfinished.finish)
	}
	return nil
}

func (c *Checkout) unfinished() *operation {
	for _, o := range operations {
		if slices.ContainsFunc(o.files, func(f string) bool { return disk.Exists(filepath.Join(c.GitDir, f)) || c.inReftable(f) }) {
			return &o
		}
	}
	return nil
}

// inReftable reports whether one of those files is a ref instead, as it is with that storage.
func (c *Checkout) inReftable(name string) bool {
	if name != "CHERRY_PICK_HEAD" && name != "REVERT_HEAD" || !disk.IsDir(filepath.Join(c.GitDir, "reftable")) {
		return false
	}
	_, err := c.git.run("rev-parse", "--quiet", "--verify", name)
	return err == nil
}

// endOperation forgets a merge, rebase or the like that the attempt began.
func (s *Snapshot) endOperation(ch *Change) error {
	c := s.checkout
	unfinished := c.unfinished()
	if unfinished == nil {
		return nil
	}
	files := slices.Clone(operationDebris)
	for _, o := range operations {
		files = append(files, o.files...)
	}
	began := s.agent.ran("merge rebase cherry-pick revert bisect bisect--helper pull am")
	if !began || slices.ContainsFunc(files, func(f string) bool { return s.crash.precedes(filepath.Join(c.GitDir, f)) }) {
		return c.CheckSettled()
	}
	ch.misused("the attempt left a %s unfinished", unfinished.name)
	for _, file := range files {
		if c.inReftable(file) {
			if _, err := c.git.run("update-ref", "--no-deref", "-d", file); err != nil {
				return err
			}
		}
		if err := os.RemoveAll(filepath.Join(c.GitDir, file)); err != nil {
			return err
		}
	}
	return nil
}
