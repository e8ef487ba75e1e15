package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
)

// Capture reads the working tree as one change, and undoes what the attempt did
// to refs, the stash, hooks and settings. It leaves the files as they are.
func (s *Snapshot) Capture() (Change, error) {
	ch := Change{checkout: s.checkout}
	oldBase, oldTree := s.Base, s.baseTree
	steps := []func(*Change) error{s.restoreControlFiles, s.endOperations, s.captureFiles, s.captureSubmodules}
	for _, step := range steps {
		if err := step(&ch); err != nil {
			return ch, err
		}
	}
	ch.Base, ch.baseTree, ch.Tree = s.Base, s.baseTree, s.tree
	if s.Base == oldBase || s.tree == s.baseTree {
		return ch, nil
	}
	if !ch.Switched && oldTree != s.baseTree && !s.checkout.IsAncestor(oldBase, s.Base) {
		return ch, s.noteRewind(&ch, oldBase)
	}
	// The user committed meanwhile, and the change must not take that back.
	merged, err := s.checkout.Merge(oldTree, s.baseTree, s.tree)
	var conflict *ConflictError
	if errors.As(err, &conflict) {
		ch.foul("commit %s, made meanwhile, touches the same lines of %s", Short(s.Base), conflict.Path)
		return ch, nil
	}
	ch.Tree = merged
	return ch, err
}

// noteRewind deals with a user who reset or amended the branch: what that left
// uncommitted in the files is theirs.
func (s *Snapshot) noteRewind(ch *Change, oldBase string) error {
	ch.foul("the branch was reset or amended during the attempt")
	differing, err := s.checkout.Diff(s.Base, oldBase)
	if err != nil {
		return err
	}
	edited, err := s.checkout.Diff(oldBase, s.tree)
	if err != nil {
		return err
	}
	s.uncommitted = map[string]bool{}
	for _, edit := range differing {
		s.uncommitted[edit.Path] = true
	}
	for _, edit := range edited {
		delete(s.uncommitted, edit.Path)
	}
	return s.keep(ch, oldBase, "the commit that the attempt started from")
}

func (s *Snapshot) captureFiles(ch *Change) error {
	c := s.checkout
	now, err := s.statusWithoutNested(ch)
	if err != nil {
		return err
	}
	if moved, err := s.bringBackIgnored(ch, now); err != nil {
		return err
	} else if moved {
		return s.captureFiles(ch)
	}
	changed := slices.Concat(now.modified, s.newFiles(ch, slices.Clone(now.untracked)))
	if s.Disturb(); len(changed) == 0 && len(now.untracked) == 0 {
		s.matched, s.ignoredNow = time.Now(), now.ignored
	}
	if len(changed) > 0 {
		s.Layout.addDirs(changed)
		// A path below what is now a file or a link can only be removed by force.
		gone := slices.DeleteFunc(slices.Clone(now.modified), func(p string) bool { return !s.parentReplaced(p) })
		if err := c.unstage(s.index(), gone); err != nil {
			return err
		}
		changed = slices.DeleteFunc(changed, func(p string) bool { return slices.Contains(gone, p) })
		if s.tree, err = c.stage(s.index(), changed); err != nil {
			return err
		}
		if err := s.checkIgnoreRules(ch, changed, now.ignored); err != nil {
			return err
		}
	}
	if err := s.keepStaged(ch); err != nil {
		return err
	}
	return s.repairRefs(ch, now)
}

func (s *Snapshot) parentReplaced(path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(s.checkout.Path(dir)); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}

// statusWithoutNested first moves new repositories' git directories out of the
// tree, since git neither looks into them nor resets them.
func (s *Snapshot) statusWithoutNested(ch *Change) (status, error) {
	nested := slices.DeleteFunc(s.nestedInTrackedDirs(), func(dir string) bool { return slices.Contains(s.Nested, dir) })
	for {
		for _, dir := range nested {
			from := s.checkout.Path(dir + "/.git")
			if s.usersOwn(from) {
				s.Ignored = append(s.Ignored, dir+"/")
				slices.Sort(s.Ignored)
				continue
			}
			kept, err := s.keepDir()
			if err == nil {
				kept = filepath.Join(kept, "nested.git")
				err = os.Rename(from, kept)
			}
			if err != nil {
				return status{}, err
			}
			ch.foul("the attempt made a git repository in %s", dir)
			ch.note("moved %s/.git to %s", dir, kept)
		}
		now, err := s.checkout.status(s.index(), "all")
		nested = nil
		for _, path := range now.untracked {
			if dir, isRepository := strings.CutSuffix(path, "/"); isRepository && !s.wasIgnored(path) {
				nested = append(nested, dir)
			}
		}
		if err != nil || len(nested) == 0 {
			return now, err
		}
	}
}

// keepDir makes a directory for files that cannot go into a patch.
func (s *Snapshot) keepDir() (string, error) {
	parent := filepath.Join(s.checkout.CommonDir, "continuous-refactoring", "saved")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, string(s.Mark)+"-")
}

// keepStaged saves a version that exists only in the real index.
func (s *Snapshot) keepStaged(ch *Change) error {
	c := s.checkout
	if !s.realIndexChanged() {
		return nil
	}
	s.installed = ""
	if err := s.clearLocks(lockPatience); err != nil {
		return err
	}
	// An index with conflicts or damage holds no version of its own.
	out, _ := c.run("diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=AM", s.tree)
	differs := slices.DeleteFunc(records(out), s.wasIgnored)
	if len(differs) == 0 {
		return nil
	}
	out, _ = c.run("diff-index", "--cached", "-z", "--name-only", "--no-renames", "HEAD")
	if !slices.ContainsFunc(records(out), func(p string) bool { return slices.Contains(differs, p) }) {
		return nil
	}
	tree, err := c.run("write-tree")
	if err != nil {
		return nil
	}
	commit, err := c.do(command{env: driverIdentity, args: []string{"commit-tree", "--no-gpg-sign", "-p", s.Base, "-m", "staged during an attempt", tree}})
	if err != nil {
		return err
	}
	if err := s.keep(ch, commit, "what was staged but not in the files"); err != nil {
		return err
	}
	return s.installIndex()
}

var driverIdentity = []string{
	"GIT_AUTHOR_NAME=continuous-refactoring", "GIT_AUTHOR_EMAIL=driver@continuous-refactoring.invalid",
	"GIT_COMMITTER_NAME=continuous-refactoring", "GIT_COMMITTER_EMAIL=driver@continuous-refactoring.invalid",
}

func (s *Snapshot) realIndexChanged() bool {
	now, err := os.Stat(s.checkout.realIndex())
	return err != nil || s.realIndex == nil || !os.SameFile(now, s.realIndex) || !now.ModTime().Equal(s.realIndex.ModTime())
}

func (s *Snapshot) captureSubmodules(ch *Change) error {
	for _, sub := range s.Submodules {
		dir, _ := disk.Within(s.Root, sub.Root)
		if !disk.Exists(filepath.Join(sub.Root, ".git")) {
			ch.foul("the attempt removed the submodule %s", dir)
			if err := sub.reattach(); err != nil {
				return fmt.Errorf("put back submodule %s: %w", dir, err)
			}
		}
		inner, err := sub.Capture()
		if err != nil {
			return fmt.Errorf("submodule %s: %w", dir, err)
		}
		for _, note := range inner.Notes {
			ch.note("in submodule %s: %s", dir, note)
		}
		ch.Control = append(ch.Control, inner.Control...)
		if !inner.Empty() {
			ch.submodules = append(ch.submodules, inner)
		}
		if !inner.Empty() || inner.Foul != "" {
			ch.foul("the attempt changed the submodule %s, which a commit here cannot hold", dir)
		}
	}
	return nil
}

// reattach links a submodule's directory to its repository again.
func (s *Snapshot) reattach() error {
	if !disk.IsDir(s.checkout.GitDir) {
		return errors.New("its repository is gone; run `git submodule update --init`")
	}
	return disk.WriteFile(filepath.Join(s.Root, ".git"), []byte("gitdir: "+s.checkout.GitDir+"\n"), 0o644)
}
