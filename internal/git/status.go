package git

import (
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// status is how a working tree differs from an index, and the index from HEAD.
type status struct {
	// head is "" before the first commit, and branch on a detached HEAD.
	head, branch string
	staged       []string
	modified     []string
	// untracked ends a path with a slash when it is a repository of its own.
	untracked []string
	ignored   []string
}

func (c *Checkout) status(index, submodules string, paths ...string) (status, error) {
	out, err := c.do(command{index: index, args: append([]string{
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=" + submodules, "--",
	}, paths...)})
	var s status
	for _, record := range records(out) {
		switch kind, rest, _ := strings.Cut(record, " "); kind {
		case "#":
			if id, ok := strings.CutPrefix(rest, "branch.oid "); ok && id != "(initial)" {
				s.head = id
			} else if name, ok := strings.CutPrefix(rest, "branch.head "); ok && name != "(detached)" {
				s.branch = "refs/heads/" + name
			}
		case "1":
			path := strings.SplitN(rest, " ", 8)[7]
			if rest[0] != '.' {
				s.staged = append(s.staged, path)
			}
			if rest[1] != '.' {
				s.modified = append(s.modified, path)
			}
		case "u":
			s.modified = append(s.modified, strings.SplitN(rest, " ", 10)[9])
		case "?":
			if !c.overlooks(rest) {
				s.untracked = append(s.untracked, rest)
			}
		case "!":
			s.ignored = append(s.ignored, rest)
		}
	}
	return s, err
}

func (s status) uncommitted() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.staged, s.modified, s.untracked))))
}

// Uncommitted lists the paths, all or those under paths, that differ from HEAD.
// It changes nothing.
func (c *Checkout) Uncommitted(paths ...string) ([]string, error) {
	s, err := c.status("", "none", paths...)
	return s.uncommitted(), err
}

// DirtyError reports uncommitted work where an attempt needs a clean tree.
type DirtyError struct {
	Paths []string
	// Hidden says that `git status` may not show all of them.
	Hidden bool
}

func (e *DirtyError) Error() string {
	message := fmt.Sprintf("the checkout has uncommitted changes:\n%s\nCommit or stash them, or use --isolate to work beside them",
		text.Indent(text.Printable(text.Some(e.Paths, 20, "\n")), "  "))
	if e.Hidden {
		message += ". Some files are marked assume-unchanged or skip-worktree, which hides them from `git status`; `git ls-files -v` shows the marks"
	}
	return message
}
