package target

import (
	"fmt"
	"path"
	"slices"
	"time"

	"continuous-refactoring/internal/ledger"
)

// Past is what the repository remembers of work on a target, for its prompt.
type Past struct {
	// Commits are ours, landed or waiting. Lessons are the reverts: its own, then others.
	Commits, Lessons []string
}

// PastOf tells it.
func (r *Repository) PastOf(t Target) (p Past, err error) {
	const mostLessons = 5
	r.mu.Lock()
	defer r.mu.Unlock()
	h, err := r.history()
	if err != nil {
		return p, err
	}
	var paths []string
	for _, name := range t.rememberedFiles() {
		paths = append(paths, path.Join(r.subdir, name))
	}
	for _, own := range slices.Concat(h.waiting, h.own.Entries) {
		at := slices.IndexFunc(paths, own.Concerns)
		if at < 0 || own.Revert != nil || len(p.Commits) == 2*recalled {
			continue
		}
		standing := Landed
		if own.Branch != "" {
			standing = "waits on the branch " + own.Branch + ", and is not in this tree"
		}
		p.Commits = append(p.Commits, fmt.Sprintf("%s, %s, %s: %s", t.Files[at], own.Authored.Format(time.DateOnly), standing, own.Account()))
	}
	own, others := h.own.Lessons(mostLessons, paths...)
	p.Lessons = append(own, others...)
	return p, nil
}

// BranchFor gives a branch on which work of ours in the project's directory dir waits, or "".
func (r *Repository) BranchFor(dir string) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h, err := r.history()
	if err != nil {
		return "", err
	}
	for _, own := range h.waiting {
		if own.Concerns(path.Join(r.subdir, dir)) {
			return own.Branch, nil
		}
	}
	return "", nil
}

// Landed adds a commit of this run to the history.
func (r *Repository) Landed(own *ledger.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if h := r.past; h != nil {
		own.Authored = r.now()
		h.own.Entries = slices.Insert(h.own.Entries, 0, own)
		for _, name := range r.inProject(own.Files()) {
			h.refactored[name], h.takenBack[name] = 0, false
		}
	}
}
