package git

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
)

// operations are git's multi-step commands, by the files that each keeps in the
// git directory until it is finished.
var operations = []struct {
	name, finish string
	files        []string
}{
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
	for _, operation := range operations {
		if slices.ContainsFunc(operation.files, func(f string) bool { return disk.Exists(filepath.Join(c.GitDir, f)) }) {
			return fmt.Errorf("a %s is in progress in %s; finish it with `%s`, then run again", operation.name, c.Root, operation.finish)
		}
	}
	return nil
}

// CheckCommittable refuses a checkout where a commit could not be made.
func (c *Checkout) CheckCommittable() error {
	if _, err := c.Head(); err != nil {
		return err
	}
	for _, who := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := c.run("var", who); err != nil {
			return errors.New("git has no identity to commit with; set one with `git config user.name NAME` and `git config user.email ADDRESS`")
		}
	}
	return nil
}

// Head gives the commit that is checked out.
func (c *Checkout) Head() (string, error) {
	head, err := c.Resolve("HEAD^{commit}")
	if err == nil && head == "" {
		err = fmt.Errorf("%s has no commit yet; make a first one with `git add -A && git commit`", c.Root)
	}
	return head, err
}

// Branch gives the full name of the current branch, or "" on a detached HEAD.
func (c *Checkout) Branch() (string, error) {
	name, err := c.run("symbolic-ref", "--quiet", "HEAD")
	if exitCode(err) == 1 {
		return "", nil
	}
	return name, err
}

// Remote gives the URL of origin, or "".
func (c *Checkout) Remote() string {
	url, _ := c.run("config", "--get", "remote.origin.url")
	return url
}

// CheckVersion gives git's version, such as "2.39.5", and refuses one that is
// too old.
func (c *Checkout) CheckVersion() (string, error) {
	out, err := c.run("version")
	version, _, _ := strings.Cut(strings.TrimPrefix(out, "git version "), " ")
	var major, minor int
	if fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major*1000+minor < 2030 {
		err = fmt.Errorf("git %s is too old; install 2.30 or later", version)
	}
	return version, err
}
