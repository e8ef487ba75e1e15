package target

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/ledger"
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
	for _, own := range h.own.Entries[:min(len(h.own.Entries), recentOwn)] {
		switch {
		case r.undoes(edits, own):
			return fmt.Sprintf("the change only puts files back as they were before commit %s (%s)", git.Short(own.ID), own.Account()), nil
		case r.repeats(edits, own):
			return fmt.Sprintf("the change repeats commit %s, which a person reverted (%s)", git.Short(own.ID), own.Account()), nil
		}
	}
	return "", nil
}

func (r *Repository) undoes(edits []git.Edit, own *ledger.Entry) bool {
	takesBack := func(theirs git.Edit) bool {
		return slices.ContainsFunc(edits, func(e git.Edit) bool { return e.Path == theirs.Path && (e.New == theirs.Old || e.New.ID == "") })
	}
	return own.Revert == nil && slices.ContainsFunc(own.Edits, takesBack) && !slices.ContainsFunc(edits, func(e git.Edit) bool {
		before, _ := r.checkout.Objects.Resolve(own.ID + "^:" + e.Path)
		return before != e.New.ID || e.Old.ID == e.New.ID
	})
}

// repeats reports whether edits make own's change again. From the very same
// files that can only follow a revert, however it was made.
func (r *Repository) repeats(edits []git.Edit, own *ledger.Entry) bool {
	return slices.EqualFunc(edits, own.Edits, func(e, theirs git.Edit) bool {
		return e.Path == theirs.Path && (e.Old == theirs.Old && e.New == theirs.New || own.Revert != nil && maps.Equal(r.delta(e), r.delta(theirs)))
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
