package git

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/disk"
)

// PrivateRecord is a private checkout as the journal stores it.
type PrivateRecord struct {
	Root       string   `json:"root"`
	Own        string   `json:"own"`
	Base       string   `json:"base"`
	Mark       Mark     `json:"mark"`
	Ignored    []string `json:"ignored,omitempty"`
	Overlooked pathSet  `json:"overlooked,omitempty"`
	// Confined says that the files are a confined agent's.
	Confined bool `json:"confined,omitempty"`
}

// Record gives what Resume needs after a crash.
func (p *Private) Record() *PrivateRecord {
	return &PrivateRecord{p.Root, p.options.Own, p.base.ID, p.options.Mark, p.files.ignored, p.files.index.overlooked, p.options.Rules != nil}
}

// Resume gives the checkout that a dead run recorded, ready for its last Capture.
func (r *PrivateRecord) Resume(users *Checkout) (*Private, error) {
	o := PrivateOptions{Root: r.Root, Own: r.Own, Mark: r.Mark}
	if r.Confined {
		o.Temp = filepath.Join(r.Own, "index")
		o.Rules = &confine.Rules{}
	}
	p, err := users.openPrivate(o)
	if err != nil {
		return nil, err
	}
	p.files.ignored = r.Ignored
	maps.Copy(p.files.index.overlooked, r.Overlooked)
	return p, p.resumeAt(r.Base)
}

func (p *Private) resumeAt(commit string) error {
	index := p.files.index
	if err := cmp.Or(p.MoveTo(commit), os.RemoveAll(index.file+".lock")); err != nil {
		return err
	}
	// The old index knows which files a sparse checkout leaves out, unless it is torn.
	if index.load(commit) != nil {
		if err := cmp.Or(os.RemoveAll(index.file), index.load(commit)); err != nil {
			return err
		}
	}
	p.files.tree, p.lent = p.base.Tree, true
	p.throwaway.index, _ = os.Stat(index.file)
	l, err := index.readLayout()
	if err = cmp.Or(err, p.findSubmodules(l.submodules)); err != nil {
		return err
	}
	for _, sub := range p.submodules {
		if err := p.followGitlink(sub); err != nil {
			return err
		}
		if err := sub.resumeAt(sub.base.ID); err != nil {
			return err
		}
	}
	return nil
}

// InWorktree gives the record of a worker of the first release, which had a linked
// worktree, as that of a private checkout whose own files go in own.
func (r *Record) InWorktree(users *Checkout, branch, own string) *PrivateRecord {
	base := r.Base
	// It may have moved on to a later tip; a commit beyond the user's is its own.
	if worktree, err := Open(r.Root, users.git.env); err == nil {
		if head, err := worktree.Head(); err == nil {
			common, _ := users.git.run("merge-base", head, cmp.Or(branch, "HEAD"))
			if users.History.IsAncestor(base, common) {
				base = common
			}
		}
	}
	return &PrivateRecord{Root: r.Root, Own: own, Base: base, Mark: r.Mark, Ignored: r.Ignored, Overlooked: r.Overlooked}
}

// RemoveWorkers deletes dir. It also forgets the linked worktrees that the first
// release made there, and none of the user's own.
func (c *Checkout) RemoveWorkers(dir string) error {
	err := disk.RemoveTree(dir)
	records, _ := os.ReadDir(filepath.Join(c.CommonDir, "worktrees"))
	for _, record := range records {
		admin := filepath.Join(c.CommonDir, "worktrees", record.Name())
		link, _ := os.ReadFile(filepath.Join(admin, "gitdir"))
		if _, ours := disk.Within(dir, disk.From(admin, strings.TrimSpace(string(link)))); ours {
			err = errors.Join(err, os.RemoveAll(admin))
		}
	}
	os.Remove(filepath.Join(c.CommonDir, "worktrees")) // Only if it is empty.
	return err
}
