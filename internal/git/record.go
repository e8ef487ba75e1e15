package git

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"time"

	"continuous-refactoring/internal/disk"
)

// Record is a Snapshot as the journal stores it.
type Record struct {
	Root       string            `json:"root"`
	Mark       Mark              `json:"mark"`
	Trace      string            `json:"trace"`
	Branch     string            `json:"branch"`
	Base       string            `json:"base"`
	Refs       refs              `json:"refs"`
	Stash      []reflogEntry     `json:"stash,omitempty"`
	Ignored    []string          `json:"ignored,omitempty"`
	IgnoredIDs map[string]string `json:"ignored_ids,omitempty"`
	Overlooked pathSet           `json:"overlooked,omitempty"`
	Nested     []string          `json:"nested_repositories,omitempty"`
	Control    controlFiles      `json:"control"`
	Layout     layout            `json:"layout"`
	Submodules []*Record         `json:"submodules,omitempty"`
}

// Record gives what Resume needs after a crash.
func (s *Snapshot) Record() *Record {
	r := &Record{
		Root: s.checkout.Root, Mark: s.agent.mark, Trace: s.agent.file,
		Branch: s.refs.branch, Base: s.Base().ID, Refs: s.refs.refs, Stash: s.refs.stash,
		Ignored: s.files.ignored, IgnoredIDs: s.files.ignoredIDs, Overlooked: s.checkout.Index.overlooked, Nested: s.files.nested,
		Control: s.control.files, Layout: s.staging.layout,
	}
	for _, sub := range s.submodules {
		r.Submodules = append(r.Submodules, sub.Record())
	}
	return r
}

// crash is when the run that took a snapshot was last alive, if it died.
type crash struct {
	lastAlive time.Time
	// root is the checkout. copied says that all its files were written anew since, with
	// their old times.
	root   string
	copied bool
}

func (c crash) happened() bool { return !c.lastAlive.IsZero() }

// precedes reports whether the file at path was written after the crash, and so
// is the user's.
func (c crash) precedes(path string) bool {
	if !c.happened() {
		return false
	}
	info, err := os.Lstat(path)
	if err != nil || info.ModTime().After(c.lastAlive) || c.copied {
		return err == nil && info.ModTime().After(c.lastAlive)
	}
	// A file that was moved here keeps its time, and so do those in a directory that was.
	for ; err == nil && len(path) > len(c.root); info, err = os.Lstat(path) {
		if !info.ModTime().After(c.lastAlive) && disk.ChangeTime(info).After(c.lastAlive) {
			return true
		}
		path = filepath.Dir(path)
	}
	return false
}

// Resume gives the snapshot that a dead run recorded, in c. Whatever was written
// after lastAlive is the user's, and stays.
func (r *Record) Resume(c *Checkout, lastAlive time.Time) (*Snapshot, error) {
	r.relocate(r.Root, c.Root)
	own, err := os.Lstat(c.Private("index"))
	s := newSnapshot(c, &agentTrace{r.Mark, r.Trace}, crash{lastAlive, c.Root, err != nil || disk.ChangeTime(own).After(lastAlive)})
	s.files.raw = &rawStore{checkout: c}
	s.refs.branch, s.refs.refs, s.refs.stash = r.Branch, r.Refs, r.Stash
	s.files.ignored, s.files.ignoredIDs, s.files.nested = r.Ignored, r.IgnoredIDs, r.Nested
	s.control.files, s.staging.layout = r.Control, r.Layout
	maps.Copy(c.Index.overlooked, r.Overlooked)
	if err := c.clearLocks(r.Branch, s.crash, 0); err != nil {
		return nil, err
	}
	now, err := s.files.index.copyUnmarked(c.Index)
	if err != nil {
		// A power cut can leave the index half written.
		if err := os.RemoveAll(s.files.index.file); err != nil {
			return nil, err
		}
	}
	s.files.dirs = map[string]bool{}
	maps.Copy(s.files.dirs, now.dirs)
	// The real index may hold what the agent forced into it, such as ignored files.
	if err := cmp.Or(s.refs.setBase(r.Base), s.files.index.load(r.Base)); err != nil {
		return nil, err
	}
	s.files.tree = s.Base().Tree
	for _, record := range r.Submodules {
		if checkout, err := Open(record.Root, c.git.env); err == nil && checkout.Root == record.Root {
			sub, err := record.Resume(checkout, lastAlive)
			if err != nil {
				return nil, err
			}
			s.submodules = append(s.submodules, sub)
		}
	}
	return s, nil
}

// relocate follows a checkout that was moved or copied since the snapshot, so
// that recovery never writes to the old place.
func (r *Record) relocate(from, to string) {
	moved := func(old string) string {
		if relative, inside := disk.Within(from, old); inside {
			return path.Join(to, relative)
		}
		return old
	}
	control := controlFiles{}
	for name, file := range r.Control {
		control[moved(name)] = file
	}
	r.Root, r.Trace, r.Control = moved(r.Root), moved(r.Trace), control
	for _, sub := range r.Submodules {
		sub.relocate(from, to)
	}
}
