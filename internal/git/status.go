package git

import (
	"fmt"
	"path/filepath"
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
	// versions has the modified files as they were read, if a survey told of them.
	versions map[string]Entry
	// untracked ends a path with a slash when it is a repository of its own.
	untracked []string
	ignored   []string
}

func (x Index) status(submodules string, paths ...string) (status, error) {
	out, err := x.do(command{args: append([]string{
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
			fields := strings.SplitN(rest, " ", 8)
			path := fields[7]
			if rest[0] != '.' {
				s.staged = append(s.staged, path)
			}
			// Git finds a file modified for good if it was committed before a rule on line ends.
			if rest[1] != '.' && (rest[1] != 'M' || fields[3] != fields[4] || blobID(x.path(path), len(fields[6])) != fields[6]) {
				s.modified = append(s.modified, path)
			}
		case "u":
			s.modified = append(s.modified, strings.SplitN(rest, " ", 10)[9])
		case "?":
			if !x.overlooked.covers(rest) && !editorsOwn().MatchString(rest) {
				s.untracked = append(s.untracked, rest)
			}
		case "!":
			s.ignored = append(s.ignored, rest)
		}
	}
	return s, err
}

// editorsOwn matches the files that an editor keeps beside one that is open.
var editorsOwn = text.Regexp(`(^|/)(\.[^/]+\.sw[a-px]|\.#[^/]+|#[^/]+#|[^/]*___jb_\w+___|\.[^/]+\.kate-swp|\.~lock\.[^/]+#)$`)

func (s status) uncommitted() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.staged, s.modified, s.untracked))))
}

// Uncommitted lists the paths, all or those under paths, that differ from HEAD.
// It changes nothing.
func (x Index) Uncommitted(paths ...string) ([]string, error) {
	s, err := x.status("none", paths...)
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

// WorkingTree gives the files as they are, as a tree. It changes neither them
// nor the index.
func (x Index) WorkingTree() (string, error) {
	return withScratchIndex(x.git, func(scratch Index) (string, error) {
		if _, err := scratch.copyUnmarked(x); err != nil {
			return "", err
		}
		now, err := scratch.status("all")
		if err != nil {
			return "", err
		}
		return scratch.stage(append(now.modified, slices.DeleteFunc(now.untracked, func(p string) bool { return strings.HasSuffix(p, "/") })...))
	})
}

// pathSet holds paths in a checkout, and stands for all that is below them too.
type pathSet map[string]bool

func (s pathSet) covers(path string) bool {
	for path = filepath.Clean(path); len(s) > 0 && path != "."; path = filepath.Dir(path) {
		if s[path] {
			return true
		}
	}
	return false
}
