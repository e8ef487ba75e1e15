package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
)

// workingFiles follows a working tree through an index of the driver's own,
// because an agent can bend the real one.
type workingFiles struct {
	index Index
	// keepDir makes a place for what a patch cannot hold.
	keepDir func() (string, error)
	crash   crash
	// raw is nil unless the files are the user's own, and git may convert them.
	raw *rawStore
	// surveyed is nil for a worker's files, which git rewrites between most looks.
	surveyed *Checkout
	survey   *survey

	// tree is what the index holds: the working tree when last looked at.
	tree string
	// seen is when the files were last found to be just those of tree, and zero if
	// anything may have run since.
	seen time.Time
	// dirs are those with tracked files, and nested the ones among them that held
	// a repository before the attempt.
	dirs   map[string]bool
	nested []string
	// ignored is what git ignored before the attempt, sorted. ignoredIDs tells each
	// if it turns up under another path, and ignoredNow is from the latest look.
	ignored, ignoredNow []string
	ignoredIDs          map[string]string
	// inIgnoredDirs is what some of those directories held, and began is when.
	inIgnoredDirs map[string]map[string]bool
	began         time.Time
}

// capture brings tree up to date with the files, which stem from base.
func (f *workingFiles) capture(ch *Change, base string) (status, error) {
	// A survey tells of an edit only once, so it is void until the index has that edit.
	survey := f.survey
	if f.survey = nil; f.raw != nil {
		if err := f.raw.undoHiddenEdits(ch); err != nil {
			return status{}, err
		}
	}
	now, told := survey.status(f.index, f.tree)
	if !told {
		if f.surveyed != nil {
			survey = newSurvey(f.surveyed, f.dirs, f.ignoredNow)
		}
		var err error
		if now, err = f.statusWithoutNested(ch); err != nil {
			return now, err
		}
	}
	if moved, err := f.bringBackIgnored(ch, now); err != nil {
		return now, err
	} else if moved {
		return f.capture(ch, base)
	}
	if err := f.takeIn(ch, base, now); err != nil {
		return now, err
	}
	f.survey = survey.matched(now, f.index)
	return now, nil
}

// takeIn stages what a look has found.
func (f *workingFiles) takeIn(ch *Change, base string, now status) (err error) {
	changed := slices.Concat(now.modified, f.newFiles(ch, slices.Clone(now.untracked)))
	f.seen, f.ignoredNow = time.Time{}, now.ignored
	if len(changed) == 0 && len(now.untracked) == 0 {
		f.seen = time.Now()
	}
	if len(changed) == 0 {
		return nil
	}
	addDirs(f.dirs, changed)
	f.outdateCaches(changed)
	// A path below what is now a file or a link can only be removed by force.
	gone := slices.DeleteFunc(slices.Clone(now.modified), func(p string) bool { return !f.parentReplaced(p) })
	if err := f.index.unstage(gone); err != nil {
		return err
	}
	changed = slices.DeleteFunc(changed, func(p string) bool { return slices.Contains(gone, p) })
	if f.tree, err = f.stage(changed, now.versions); err != nil {
		return err
	}
	if f.raw != nil {
		if err := f.raw.noteCaptured(ch, f.tree, changed); err != nil {
			return err
		}
	}
	return f.checkIgnoreRules(ch, base, changed, now.ignored)
}

// stage is that of the index, with a short way for files whose versions a survey has read.
// If the update stores just those as new objects, no filter and no later write came between.
func (f *workingFiles) stage(changed []string, versions map[string]Entry) (string, error) {
	if len(versions) == 0 || f.surveyed.countLoose(versions) > 0 {
		return f.index.stage(changed)
	}
	if err := f.index.update(changed); err != nil {
		return "", err
	}
	if f.surveyed.countLoose(versions) == len(versions) {
		if tree, err := f.surveyed.Objects.rewrite(f.tree, versions, f.surveyed.Private(treeDraft)); err == nil {
			return tree, nil
		}
	}
	return f.index.stage(nil)
}

// checkOut makes the files those of shown, and takes them to be those of tree.
// It removes only what the last capture saw.
func (f *workingFiles) checkOut(tree, shown string) error {
	f.seen, f.survey = time.Time{}, nil
	if _, err := f.index.run("read-tree", "--reset", "-u", shown); err != nil {
		return err
	}
	if f.tree != "" && f.hasBytecode() {
		out, err := f.index.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", f.tree, shown)
		if f.outdateCaches(records(out)); err != nil {
			return err
		}
	}
	if f.raw != nil {
		// The index would otherwise go by their sizes, and find them modified.
		restored, err := f.raw.restore(f.tree, shown)
		if err == nil && restored != nil {
			_, err = f.index.stage(restored)
		}
		if err != nil {
			return err
		}
	}
	if shown != tree {
		if err := f.index.load(tree); err != nil {
			return err
		}
	}
	f.tree = tree
	return nil
}

func (f *workingFiles) parentReplaced(path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(f.index.path(dir)); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}

// statusWithoutNested first moves new repositories' git directories out of the
// tree, since git neither looks into them nor resets them.
func (f *workingFiles) statusWithoutNested(ch *Change) (status, error) {
	nested := slices.DeleteFunc(f.nestedInTrackedDirs(), func(dir string) bool { return slices.Contains(f.nested, dir) })
	for {
		for _, dir := range nested {
			if err := f.moveAwayRepository(ch, dir); err != nil {
				return status{}, err
			}
		}
		now, err := f.index.status("all")
		nested = nil
		for _, path := range now.untracked {
			if dir, isRepository := strings.CutSuffix(path, "/"); isRepository && !f.wasIgnored(path) {
				nested = append(nested, dir)
			}
		}
		if err != nil || len(nested) == 0 {
			return now, err
		}
	}
}

func (f *workingFiles) moveAwayRepository(ch *Change, dir string) error {
	from := f.index.path(dir + "/.git")
	if f.crash.precedes(from) {
		f.ignored = append(f.ignored, dir+"/")
		slices.Sort(f.ignored)
		return nil
	}
	kept, err := f.keepDir()
	if err != nil {
		return err
	}
	kept = filepath.Join(kept, "nested.git")
	ch.misused("the attempt made a git repository in %s", dir)
	ch.note("moved %s/.git to %s", dir, kept)
	return disk.Move(from, kept)
}

// nestedInTrackedDirs finds the repositories that git status does not mention.
func (f *workingFiles) nestedInTrackedDirs() []string {
	var nested []string
	for dir := range f.dirs {
		if !disk.Exists(f.index.path(dir + "/.git")) {
			continue
		}
		// What is reached through a symbolic link is no part of the tree.
		if real, err := filepath.EvalSymlinks(f.index.path(dir)); err == nil && real == f.index.path(dir) {
			nested = append(nested, dir)
		}
	}
	return nested
}
