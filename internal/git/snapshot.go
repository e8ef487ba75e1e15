package git

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
)

// Snapshot is a clean checkout as it stood before an attempt. It holds what is
// needed to get back there, and is stored as the journal.
type Snapshot struct {
	Root  string `json:"root"`
	Mark  Mark   `json:"mark"`
	Trace string `json:"trace"`
	// Branch is "" on a detached HEAD.
	Branch string `json:"branch"`
	// Base is the commit that a change applies to. It follows the user's commits.
	Base    string        `json:"base"`
	Refs    refs          `json:"refs"`
	Stash   []reflogEntry `json:"stash,omitempty"`
	Ignored []string      `json:"ignored,omitempty"`
	// IgnoredIDs tells each of Ignored if it turns up under another path.
	IgnoredIDs map[string]string `json:"ignored_ids,omitempty"`
	Overlooked map[string]bool   `json:"overlooked,omitempty"`
	Nested     []string          `json:"nested_repositories,omitempty"`
	Control    controlFiles      `json:"control"`
	Layout     layout            `json:"layout"`
	Submodules []*Snapshot       `json:"submodules,omitempty"`

	checkout *Checkout
	baseTree string
	// tree is what the private index holds: the working tree when last seen.
	tree string
	// realIndex is the real index when last seen, and installed the tree in it.
	realIndex  fs.FileInfo
	installed  string
	refStamp   string
	ignoredNow []string
	// uncommitted are paths that the user took out of a commit meanwhile.
	uncommitted map[string]bool
	// matched is when the files were last known to be those of tree, and zero if
	// anything may have run since.
	matched time.Time
	// crashed is when the run that took the snapshot was last alive, if it died.
	crashed time.Time
}

func (s *Snapshot) index() string { return s.checkout.Private("index") }

// Record takes a snapshot. A checkout with uncommitted work gives *DirtyError.
func (c *Checkout) Record() (*Snapshot, error) {
	trace := c.Private("agent-git.log")
	if err := os.RemoveAll(trace); err != nil {
		return nil, err
	}
	mark := Mark(strings.ToLower(rand.Text()[:12]))
	if last := c.last; last != nil && last.Settled() {
		next := *last
		next.Mark, next.matched = mark, time.Time{}
		next.noteIgnored(last.ignoredNow)
		c.last = &next
		return c.last, nil
	}
	var err error
	c.last, err = c.record(mark, trace)
	return c.last, err
}

// freshFor is how long a look at the files stands in for the next. Whatever is
// edited that soon after one attempt counts as edited during the next.
const freshFor = 250 * time.Millisecond

// Settled reports whether the checkout was found clean on its base just now.
func (s *Snapshot) Settled() bool {
	return s.tree == s.baseTree && s.installed == s.tree && len(s.Submodules) == 0 &&
		time.Since(s.matched) < freshFor && !s.realIndexChanged() && s.crashed.IsZero()
}

// Disturb says that something is about to run in the checkout.
func (s *Snapshot) Disturb() { s.matched = time.Time{} }

func (c *Checkout) record(mark Mark, trace string) (*Snapshot, error) {
	if err := c.CheckSettled(); err != nil {
		return nil, err
	}
	s := &Snapshot{Root: c.Root, Mark: mark, Trace: trace, Overlooked: c.overlooked, checkout: c}
	var err error
	if s.Layout, err = s.copyRealIndex(); err != nil {
		return nil, err
	}
	status, err := c.status(s.index(), "none")
	if err != nil {
		return nil, err
	}
	if paths := status.uncommitted(); len(paths) > 0 {
		return nil, &DirtyError{Paths: paths, Hidden: s.Layout.hidesFiles()}
	}
	if status.head == "" {
		_, err := c.Head()
		return nil, err
	}
	s.Branch, s.Nested = status.branch, s.nestedInTrackedDirs()
	s.noteIgnored(status.ignored)
	if err := s.setBase(status.head); err != nil {
		return nil, err
	}
	s.tree, s.installed = s.baseTree, s.baseTree
	if err := s.noteRefs(); err != nil {
		return nil, err
	}
	if s.Control, err = c.readControlFiles(); err != nil {
		return nil, err
	}
	return s, s.recordSubmodules()
}

// copyRealIndex makes the private index, which an agent's git never touches.
func (s *Snapshot) copyRealIndex() (layout, error) {
	c := s.checkout
	if err := errors.Join(os.MkdirAll(c.Private(), 0o700), os.RemoveAll(s.index()+".lock")); err != nil {
		return layout{}, err
	}
	s.realIndex, _ = os.Stat(c.realIndex())
	if err := copyIndex(c.realIndex(), s.index()); err != nil {
		return layout{}, err
	}
	l, err := c.readLayout(s.index())
	if err != nil {
		return l, err
	}
	return l, c.mark(s.index(), l, "--no-")
}

func (s *Snapshot) setBase(commit string) (err error) {
	s.Base = commit
	s.baseTree, err = s.checkout.TreeOf(commit)
	return err
}

func (s *Snapshot) recordSubmodules() error {
	for _, dir := range s.Layout.submodules {
		if !disk.Exists(s.checkout.Path(path.Join(dir, ".git"))) {
			continue
		}
		sub, err := Open(s.checkout.Path(dir), s.checkout.env)
		if err != nil {
			return err
		}
		snapshot, err := sub.record(s.Mark, s.Trace)
		if err != nil {
			return fmt.Errorf("submodule %s: %w", dir, err)
		}
		s.Submodules = append(s.Submodules, snapshot)
	}
	return nil
}

// nestedInTrackedDirs finds the repositories that git status does not mention.
func (s *Snapshot) nestedInTrackedDirs() []string {
	var nested []string
	for dir := range s.Layout.dirs {
		if disk.Exists(s.checkout.Path(dir+"/.git")) && !s.checkout.isLink(dir) {
			nested = append(nested, dir)
		}
	}
	return nested
}

// isLink reports whether dir is reached through a symbolic link, and so is not
// part of the tree.
func (c *Checkout) isLink(dir string) bool {
	real, err := filepath.EvalSymlinks(c.Path(dir))
	return err != nil || real != c.Path(dir)
}
