package ledger

import (
	"slices"
	"time"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/message"
)

// Recent is how long after its last commit a branch counts as waiting to be merged.
const Recent = 14 * 24 * time.Hour

// Waiting gives our commits on recent branches that HEAD, whose ledger l is, has in no form.
func (l *Ledger) Waiting(history git.History, now time.Time) (waiting []*Entry, err error) {
	branches, err := history.OtherBranches(now.Add(-Recent))
	if err != nil || len(branches) == 0 {
		return nil, err
	}
	// A squash holds only the last version of each file.
	merged := map[[2]string]bool{}
	err = history.Walk(append(branches, "^HEAD"), Depth, Bulk, func(past git.Past) {
		written := message.Parse(past.Message)
		if !written.Ours() {
			return
		}
		// The last commit that a shallow clone has seems to add every file.
		if past.Root {
			past.Edits = nil
		}
		e, isHere := newEntry(past, written), len(past.Edits) > 0
		for _, edit := range past.Edits {
			place := [2]string{past.Branch, edit.Path}
			merged[place] = merged[place] || l.versions[version{edit.Path, edit.New.ID}]
			isHere = isHere && merged[place]
		}
		rebased := slices.ContainsFunc(l.Entries, func(own *Entry) bool {
			return own.Authored.Equal(e.Authored) && own.Quotes(e.Subject, e.Reason) && slices.Equal(own.Targets, e.Targets)
		})
		if e.Branch = git.BranchName(past.Branch); !isHere && !rebased {
			waiting = append(waiting, e)
		}
	})
	return waiting, err
}
