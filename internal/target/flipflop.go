package target

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
)

// Objection says why a change must not land in the light of our own recent
// commits, or gives "".
func (r *Repository) Objection(edits []git.Edit) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h, err := r.history()
	if err != nil || len(edits) == 0 {
		return "", err
	}
	for _, own := range h.own {
		switch {
		case r.undoes(edits, own):
			return fmt.Sprintf("the change only puts files back as they were before commit %s (%s)", git.Short(own.id), own.rationale), nil
		case r.repeats(edits, own):
			return fmt.Sprintf("the change repeats commit %s, which a person reverted (%s)", git.Short(own.id), own.rationale), nil
		}
	}
	return "", nil
}

// Landed adds a commit of this run to the history.
func (r *Repository) Landed(commit, rationale string, edits []git.Edit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if h := r.past; h != nil {
		h.own = slices.Insert(h.own[:min(len(h.own), recentOwn-1)], 0, &pastCommit{id: commit, edits: edits, rationale: rationale})
		for _, edit := range edits {
			h.refactored[strings.TrimPrefix(edit.Path, r.subdir)] = 0
		}
	}
}

func (r *Repository) undoes(edits []git.Edit, own *pastCommit) bool {
	takesBack := func(theirs git.Edit) bool {
		return slices.ContainsFunc(edits, func(e git.Edit) bool { return e.Path == theirs.Path && (e.New == theirs.Old || e.New.ID == "") })
	}
	return !own.reverted && slices.ContainsFunc(own.edits, takesBack) && !slices.ContainsFunc(edits, func(e git.Edit) bool {
		before, _ := r.checkout.Objects.Resolve(own.id + "^:" + e.Path)
		return before != e.New.ID || e.Old.ID == e.New.ID
	})
}

// repeats reports whether edits make own's change again. From the very same
// files that can only follow a revert, however it was made.
func (r *Repository) repeats(edits []git.Edit, own *pastCommit) bool {
	return slices.EqualFunc(edits, own.edits, func(e, theirs git.Edit) bool {
		return e.Path == theirs.Path && (e.Old == theirs.Old && e.New == theirs.New || own.reverted && maps.Equal(r.delta(e), r.delta(theirs)))
	})
}

// delta counts the lines that an edit adds, and as negative those it removes.
func (r *Repository) delta(e git.Edit) map[string]int {
	blobs, _ := r.checkout.Objects.Blobs([]string{e.Old.ID, e.New.ID}, largestSource)
	counts := map[string]int{}
	for line := range strings.Lines(blobs[e.Old.ID]) {
		counts[line]--
	}
	for line := range strings.Lines(blobs[e.New.ID]) {
		counts[line]++
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	return counts
}
