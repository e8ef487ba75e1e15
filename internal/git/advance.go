package git

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
)

// OverwriteError reports a commit that would overwrite the user's uncommitted work.
type OverwriteError struct{ Path string }

func (e *OverwriteError) Error() string { return "you have uncommitted edits to " + e.Path }

// Advance moves the user's branch ("" for a detached HEAD) from one commit to
// its child, and their files with it. If the branch is no longer at from, the
// error is ErrBaseMoved.
func (c *Checkout) Advance(branch, from, to string) error {
	edits, err := c.Objects.Diff(from, to)
	if err != nil {
		return err
	}
	// The user's own git may hold a lock, and let go of it before we can look.
	const triesWithoutLock = 3
	for deadline, tries := time.Now().Add(10*time.Second), 0; ; time.Sleep(50 * time.Millisecond) {
		if tip, err := c.Objects.Resolve(cmp.Or(branch, "HEAD")); err != nil || tip != from {
			return cmp.Or(err, ErrBaseMoved)
		}
		if tries == triesWithoutLock || time.Now().After(deadline) {
			return err
		}
		var failed *commandError
		if err = c.advance(branch, to, edits); !errors.As(err, &failed) {
			return err
		}
		if !slices.ContainsFunc(c.locks(branch), disk.Exists) {
			tries++
		}
	}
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
