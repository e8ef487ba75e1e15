package git

import (
	"cmp"
	"errors"
	"os"
	"reflect"
	"time"

	"continuous-refactoring/internal/disk"
)

// Snapshot is a clean checkout as it stood before an attempt, with all that is
// needed to get back there. Each of its parts looks after one side of that.
type Snapshot struct {
	checkout   *Checkout
	agent      *agentTrace
	crash      crash
	files      *workingFiles
	staging    *stagingArea
	refs       *refKeeper
	control    *controlKeeper
	submodules []*Snapshot
	settings   settings
	// uncommitted are paths that the user took out of a commit meanwhile.
	uncommitted map[string]bool
}

func newSnapshot(c *Checkout, agent *agentTrace, crash crash) *Snapshot {
	files := &workingFiles{index: c.Index.storedAt(c.Private("index")), keepDir: c.keepDir, crash: crash, surveyed: c}
	return &Snapshot{
		checkout: c, agent: agent, crash: crash, files: files, staging: &stagingArea{checkout: c},
		refs:    &refKeeper{checkout: c, agent: agent, files: files, crash: crash},
		control: &controlKeeper{checkout: c, agent: agent, crash: crash},
	}
}

// Snapshot takes one. A checkout with uncommitted work gives *DirtyError.
func (c *Checkout) Snapshot() (*Snapshot, error) {
	agent := agentTrace{mark: NewMark(), file: c.Private("agent-git.log")}
	if err := os.RemoveAll(agent.file); err != nil {
		return nil, err
	}
	if s := c.last; s != nil && s.Settled() {
		*s.agent, s.files.seen = agent, time.Time{}
		s.files.noteIgnored(s.files.ignoredNow)
		return s, nil
	}
	s := newSnapshot(c, &agent, crash{})
	if err := s.take(); err != nil {
		return nil, err
	}
	c.last = s
	return s, nil
}

func (s *Snapshot) take() (err error) {
	if err := s.checkout.CheckSettled(); err != nil {
		return err
	}
	s.staging.look()
	if s.staging.layout, err = s.files.index.copyUnmarked(s.checkout.Index); err != nil {
		return err
	}
	now, err := s.files.index.status("none")
	if err != nil {
		return err
	}
	if paths := now.uncommitted(); len(paths) > 0 {
		return &DirtyError{Paths: paths, Hidden: s.staging.layout.hidesFiles()}
	}
	if now.head == "" {
		_, err := s.checkout.Head()
		return err
	}
	s.refs.branch, s.files.dirs = now.branch, s.staging.layout.dirs
	s.files.nested = s.files.nestedInTrackedDirs()
	s.files.ignoredNow = now.ignored
	s.files.noteIgnored(now.ignored)
	if copied, err := os.Stat(s.files.index.file); err == nil {
		s.files.survey = newSurvey(s.checkout, s.files.dirs, now.ignored).restedSince(disk.ChangeTime(copied)).matched(now, s.files.index)
	}
	if err := s.refs.setBase(now.head); err != nil {
		return err
	}
	s.files.tree, s.staging.tree = s.Base().Tree, s.Base().Tree
	if s.settings, err = s.checkout.readSettings(); err != nil {
		return err
	}
	raw := rawStore{checkout: s.checkout}
	if ruled := raw.ruledDirs(s.files.dirs, s.settings); ruled != nil {
		s.files.raw, err = &raw, raw.noteAll(s.Base().Tree, ruled)
	}
	return cmp.Or(err, s.refs.note(), s.control.note(), s.takeSubmodules())
}

// Base is the commit that a change applies to. It follows the user's commits.
func (s *Snapshot) Base() Commit { return s.refs.base }

// Place is a checkout that is lent to a program.
type Place struct {
	Root string
	// AgentEnv are the variables that an agent's processes must have there.
	AgentEnv []string
}

// Lend gives the place to run a program in. The files are unknown from then on,
// until the next Capture.
func (s *Snapshot) Lend() (Place, error) {
	s.files.seen = time.Time{}
	return Place{Root: s.checkout.Root, AgentEnv: s.agent.env()}, nil
}

// freshFor is how long a look at the files stands in for the next. Whatever is
// edited that soon after one attempt counts as edited during the next.
const freshFor = 250 * time.Millisecond

// Settled reports whether the checkout was found clean on its base just now.
func (s *Snapshot) Settled() bool {
	return s.files.tree == s.Base().Tree && len(s.submodules) == 0 && time.Since(s.files.seen) < freshFor &&
		s.staging.holds(s.files.tree) && !s.crash.happened()
}

// AcceptControlFiles takes hooks and settings as they now are for the user's
// own. A project's first test run may install its hooks.
func (s *Snapshot) AcceptControlFiles() (err error) {
	before := s.control.files
	if err = s.control.note(); err == nil && !reflect.DeepEqual(before, s.control.files) {
		s.settings, err = s.checkout.readSettings()
	}
	return err
}

// Capture reads the working tree as one change, and undoes what the attempt did
// to refs, the stash, hooks and settings. It leaves the files as they are.
func (s *Snapshot) Capture() (Change, error) {
	ch, before := Change{objects: s.checkout.Objects, root: s.checkout.Root}, s.Base()
	for _, step := range []func(*Change) error{s.control.restore, s.endOperation, s.captureFilesAndRefs, s.captureSubmodules} {
		if err := step(&ch); err != nil {
			return ch, err
		}
	}
	base := s.Base()
	ch.Base, ch.baseTree, ch.Tree = base.ID, base.Tree, s.files.tree
	if base.ID == before.ID || ch.Tree == base.Tree {
		return ch, nil
	}
	if !ch.Switched && before.Tree != base.Tree && !s.checkout.History.IsAncestor(before.ID, base.ID) {
		return ch, s.noteRewind(&ch, before.ID)
	}
	// The user committed meanwhile, and the change must not take that back.
	merged, err := s.checkout.Objects.Merge(before.Tree, base.Tree, ch.Tree)
	var conflict *ConflictError
	if errors.As(err, &conflict) {
		ch.misused("commit %s, made meanwhile, touches the same lines of %s", Short(base.ID), conflict.Path)
		return ch, nil
	}
	ch.Tree = merged
	return ch, err
}

func (s *Snapshot) captureFilesAndRefs(ch *Change) error {
	now, err := s.files.capture(ch, s.Base().ID)
	if err == nil && s.staging.changed() {
		err = s.keepStaged(ch)
	}
	if err != nil {
		return err
	}
	return s.refs.repair(ch, now)
}

// keepStaged saves a version that exists only in the real index.
func (s *Snapshot) keepStaged(ch *Change) error {
	c := s.checkout
	s.staging.tree = ""
	if err := c.clearLocks(s.refs.branch, s.crash, lockPatience); err != nil {
		return err
	}
	commit, err := c.Index.stagedOnly("HEAD", s.files)
	if err != nil || commit == "" {
		return err
	}
	if err := c.keep(ch, commit, "what was staged but not in the files"); err != nil {
		return err
	}
	return s.staging.install(s.files)
}

// noteRewind deals with a user who reset or amended the branch: what that left
// uncommitted in the files is theirs.
func (s *Snapshot) noteRewind(ch *Change, oldBase string) error {
	ch.misused("the branch was reset or amended during the attempt")
	differing, err := s.checkout.Objects.Diff(s.Base().ID, oldBase)
	if err != nil {
		return err
	}
	edited, err := s.checkout.Objects.Diff(oldBase, s.files.tree)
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
	return s.checkout.keep(ch, oldBase, "the commit that the attempt started from")
}
