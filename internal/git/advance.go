package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
)

// OverwriteError reports a commit that would overwrite the user's uncommitted work.
type OverwriteError struct{ Path string }

func (e *OverwriteError) Error() string { return "you have uncommitted edits to " + e.Path }

// Advance moves the user's branch ("" for a detached HEAD) from one commit to
// its child, and their files with it. If the branch is no longer at from, the
// error is ErrBaseMoved.
func (c *Checkout) Advance(ctx context.Context, branch, from, to string) error {
	edits, err := c.Objects.Diff(from, to)
	if err != nil {
		return err
	}
	// The user's own git may hold a lock, and let go of it before we can look.
	const triesWithoutLock = 3
	var failed *commandError
	for deadline, tries := time.Now().Add(lockWait), 0; ; {
		tip, tipErr := c.Objects.Resolve(cmp.Or(branch, "HEAD"))
		locked := slices.ContainsFunc(c.locks(branch), disk.Exists)
		switch {
		case tipErr != nil:
			return tipErr
		case locked && time.Now().After(deadline):
			return ErrLocked
		case locked:
		case tip != from && failed != nil:
			return cmp.Or(c.takeBack(to, tip, edits), ErrBaseMoved)
		case tip != from:
			return ErrBaseMoved
		case tries == triesWithoutLock:
			return err
		default:
			// A try that failed at the ref has left the files as they are to be.
			if failed != nil {
				c.takeBack(to, from, edits)
			}
			if err = c.advance(branch, to, edits); !errors.As(err, &failed) {
				return err
			}
			tries++
		}
		if err := proc.Sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

// lockWait is long enough for a commit message to be written.
const lockWait = 10 * time.Minute

// ErrLocked means that the user's git has held a lock all that time.
var ErrLocked = errors.New("git has held a lock in your checkout for 10 minutes; if none is running, remove the .lock file in .git")

// takeBack undoes what a merge of commit wrote to the files and the index before it found
// the branch at tip. It leaves all that is not just as that commit has it.
func (c *Checkout) takeBack(commit, tip string, edits []Edit) error {
	differing, err := c.Objects.Diff(commit, tip)
	if err != nil {
		return err
	}
	back, err := c.Objects.Graft(commit, slices.DeleteFunc(differing, func(d Edit) bool {
		return !slices.ContainsFunc(edits, func(e Edit) bool { return e.Path == d.Path })
	}))
	if err == nil {
		c.Index.run("read-tree", "-m", "-u", commit, back) // It refuses if the user has touched them since.
	}
	return err
}

func (c *Checkout) advance(branch, to string, edits []Edit) error {
	if err := c.CheckSettled(); err != nil {
		return err
	}
	now, err := c.Index.statusAround(edits)
	switch {
	case err != nil:
		return err
	case now.branch != branch && branch == "":
		return errors.New("a branch was checked out during the run, which began on a detached HEAD; run again")
	case now.branch != branch: // The user has moved on to other work.
		_, err := c.git.run("branch", "--force", "--no-track", strings.TrimPrefix(branch, "refs/heads/"), to)
		return err
	}
	if path := c.Index.inTheWay(now, edits); path != "" {
		return &OverwriteError{path}
	}
	_, err = c.git.do(command{env: []string{"GIT_REFLOG_ACTION=continuous-refactoring"}, args: []string{
		"-c", "branch." + strings.TrimPrefix(branch, "refs/heads/") + ".mergeOptions=",
		"merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", "--no-stat", to,
	}})
	return err
}

// statusAround spares a large checkout a look at all its files.
func (x Index) statusAround(edits []Edit) (status, error) {
	const mostPathspecs = 200
	var pathspecs []string
	for _, edit := range edits {
		pathspecs = append(pathspecs, edit.Path)
	}
	if len(edits) > mostPathspecs {
		pathspecs = nil
	}
	return x.status("all", pathspecs...)
}

// inTheWay gives a path at which the edits would overwrite what is not committed.
func (x Index) inTheWay(now status, edits []Edit) string {
	edited := pathSet{}
	for _, edit := range edits {
		edited[edit.Path] = true
	}
	for _, path := range slices.Concat(now.uncommitted(), now.ignored) {
		if edited.covers(path) {
			return path
		}
	}
	for _, edit := range edits {
		// An ignored file, or one where a directory is needed, has no line of its own.
		for path := edit.Path; edit.Old == (Entry{}) && path != "."; path = filepath.Dir(path) {
			if info, err := os.Lstat(x.path(path)); err == nil && !info.IsDir() && (path == edit.Path || !edited[path]) {
				return path
			}
		}
	}
	return ""
}
