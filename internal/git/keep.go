package git

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
)

// keep gives an object a ref, so that nothing that is undone is lost.
func (c *Checkout) keep(ch *Change, id, what string) error {
	ref := "refs/continuous-refactoring/saved/" + Short(id)
	if _, err := c.git.run("update-ref", ref, id); err != nil {
		return err
	}
	ch.note("kept %s as %s", what, ref)
	return nil
}

// keepDir makes a directory for files that cannot go into a patch.
func (c *Checkout) keepDir() (string, error) {
	parent := filepath.Join(c.CommonDir, "continuous-refactoring", "saved")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, time.Now().Format("20060102T150405-"))
}

var driverIdentity = []string{
	"GIT_AUTHOR_NAME=continuous-refactoring", "GIT_AUTHOR_EMAIL=driver@continuous-refactoring.invalid",
	"GIT_COMMITTER_NAME=continuous-refactoring", "GIT_COMMITTER_EMAIL=driver@continuous-refactoring.invalid",
}

// stagedOnly gives a commit of what is in the index, if that has a version of a
// file that is neither the base's nor the captured one. Otherwise it gives "".
func (x Index) stagedOnly(base string, files *workingFiles) (string, error) {
	// An index with conflicts or damage holds no version of its own.
	out, _ := x.run("diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=AM", files.tree)
	differs := slices.DeleteFunc(records(out), files.wasIgnored)
	if len(differs) == 0 {
		return "", nil
	}
	out, _ = x.run("diff-index", "--cached", "-z", "--name-only", "--no-renames", base)
	if !slices.ContainsFunc(records(out), func(p string) bool { return slices.Contains(differs, p) }) {
		return "", nil
	}
	tree, err := x.run("write-tree")
	if err != nil {
		return "", nil
	}
	return x.do(command{env: driverIdentity, args: []string{"commit-tree", "--no-gpg-sign", "-p", base, "-m", "staged during an attempt", tree}})
}

const heldRefs = "refs/continuous-refactoring/held/"

// Hold keeps `git gc` from pruning a tree, until another is held under that name.
func (c *Checkout) Hold(name, tree string) error {
	ref := heldRefs + c.holder() + "/" + name
	if disk.IsDir(filepath.Join(c.CommonDir, "reftable")) {
		_, err := c.git.run("update-ref", ref, tree)
		return err
	}
	// Nobody else writes this ref, and a git for it would cost a tenth of a commit.
	file := filepath.Join(c.CommonDir, ref)
	return cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file+".lock", []byte(tree+"\n"), 0o666), os.Rename(file+".lock", file))
}

// holder tells the checkouts of one repository apart.
func (c *Checkout) holder() string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(c.GitDir))) }

// Release lets go of all that was kept for the attempts of a run.
func (c *Checkout) Release() error {
	held, err := c.git.run("for-each-ref", "--format=delete %(refname)", heldRefs+c.holder())
	if held != "" {
		_, err = c.git.do(command{stdin: strings.NewReader(held + "\n"), args: []string{"update-ref", "--stdin"}})
	}
	return errors.Join(err, os.RemoveAll(rawStore{checkout: c}.dir()), os.RemoveAll(c.Private(treeDraft)))
}
