// Package git is the only package that runs git. It owns checkouts, the
// snapshot taken before an attempt, and the way back to it.
package git

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
)

// Checkout is a working tree and its git directory.
type Checkout struct {
	Root string
	// GitDir is this checkout's own; CommonDir is shared with linked worktrees.
	GitDir, CommonDir string
	// HooksDir is where git looks for hooks.
	HooksDir string

	Objects *Objects
	History History
	Mailbox Mailbox
	// Index is the real one, which the user's git works with.
	Index Index

	git  runner
	refs refStore
	// last is the latest snapshot, which the next may build on.
	last *Snapshot
}

// ErrNoRepository means that a directory is in no working tree.
var ErrNoRepository = errors.New("not in a git repository")

// Open finds the checkout that holds dir.
func Open(dir string, env []string) (*Checkout, error) {
	if !disk.IsDir(dir) {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	probe := runner{dir: dir, env: CleanEnv(env), seesHooks: true}
	out, err := probe.run("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--git-path", "hooks")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not on PATH; install git 2.30 or later")
	case err != nil && !inWorkingTree(dir):
		return nil, fmt.Errorf("%s is %w; change to your project, or run `git init` and commit", dir, ErrNoRepository)
	case err != nil:
		return nil, err
	}
	paths := strings.Split(out, "\n")
	if len(paths) != 4 {
		return nil, fmt.Errorf("git cannot name the repository at %q; move it to a path without a newline", dir)
	}
	git := runner{dir: paths[0], env: probe.env, family: new(atomic.Pointer[proc.Family])}
	objects := newObjects(git)
	return &Checkout{
		Root: paths[0], GitDir: paths[1], CommonDir: disk.From(dir, paths[2]), HooksDir: disk.From(dir, paths[3]),
		Objects: objects, History: History{git, objects}, Mailbox: Mailbox{git, objects},
		Index: Index{git, filepath.Join(paths[1], "index"), pathSet{}}, git: git, refs: refStore{git},
	}, nil
}

// inWorkingTree tells a repository that git refuses, as for its owner, from none.
func inWorkingTree(dir string) bool {
	for dir, _ = filepath.Abs(dir); filepath.Base(dir) != ".git"; dir = filepath.Dir(dir) {
		if disk.Exists(filepath.Join(dir, ".git/HEAD")) {
			return true
		} else if dir == "/" {
			break
		}
	}
	return false
}

// Env is the environment that children of this checkout start from.
func (c *Checkout) Env() []string { return slices.Clip(c.git.env) }

// Private is the driver's own directory inside the git directory.
func (c *Checkout) Private(elem ...string) string {
	return filepath.Join(append([]string{c.GitDir, "continuous-refactoring"}, elem...)...)
}

// Path gives the place on disk of a path in the checkout.
func (c *Checkout) Path(path string) string { return filepath.Join(c.Root, path) }

// Subdir gives dir's place in the checkout: "", or a path with a final slash.
func (c *Checkout) Subdir(dir string) string {
	if relative, _ := disk.Within(c.Root, dir); relative != "." {
		return relative + "/"
	}
	return ""
}

// Overlook makes path, if it is inside the checkout, count as ignored.
func (c *Checkout) Overlook(path string) {
	if relative, inside := disk.Within(c.Root, path); inside && relative != "." {
		c.Index.overlooked[relative] = true
	}
}

// MainRoot is the root of the checkout that this one is linked to, or its own.
func (c *Checkout) MainRoot() string {
	if c.GitDir != c.CommonDir && filepath.Base(c.CommonDir) == ".git" {
		return filepath.Dir(c.CommonDir)
	}
	return c.Root
}

// Short abbreviates an object id for a message.
func Short(id string) string { return text.Truncate(id, 12) }
