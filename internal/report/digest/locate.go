package digest

import (
	"cmp"
	"slices"
	"time"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/ledger"
)

// Fate is what has become of a commit since the run.
type Fate int

const (
	// AsItLanded is also the fate of one that a rebase has given another id.
	AsItLanded Fate = iota
	Squashed
	Reverted
	Removed
	// Unknown means that this repository has none of the run's commits to go by.
	Unknown
)

// Locate finds out what the branch has made of the commits. That is HEAD's, unless it has
// none of them and another has. checkout may be nil.
func (d *Digest) Locate(checkout *git.Checkout) error {
	var ids []string
	for _, c := range d.Commits {
		if c.Fate, c.Gone, c.Since = Unknown, true, goneNote; c.SHA != "" {
			ids = append(ids, c.SHA)
		}
	}
	if checkout == nil || len(ids) == 0 {
		return nil
	}
	existing, err := checkout.History.Existing(ids)
	if err != nil {
		return err
	}
	found := d.locateOn(checkout.History, "HEAD", ids)
	if last := ids[len(ids)-1]; !found && existing[last] {
		if branch := checkout.History.BranchWith(last); branch != "" {
			found = d.locateOn(checkout.History, branch, ids)
			d.Notes = append(d.Notes, "The commits are on the branch "+d.line(git.BranchName(branch))+".")
		}
	}
	for _, c := range d.Commits {
		if c.Fate == Unknown && (found || existing[c.SHA]) {
			c.Fate, c.Gone, c.Since = Removed, !existing[c.SHA], "The branch no longer has this commit: it was removed, or folded into another."
		}
	}
	return nil
}

// locateOn reports whether rev has any of the commits, in some form.
func (d *Digest) locateOn(history git.History, rev string, ids []string) (found bool) {
	past, _ := ledger.Read(history, rev) // A repository with no commit has none of them.
	taken := map[string]bool{}
	for _, id := range ids {
		taken[id] = true
	}
	for _, c := range slices.Backward(d.Commits) {
		i := slices.IndexFunc(past.Entries, func(e *ledger.Entry) bool { return e.ID == c.SHA })
		if i < 0 && c.SHA != "" && history.IsAncestor(c.SHA, rev) { // It is someone else's patch, or long ago.
			found, c.Fate, c.Gone, c.Since = true, AsItLanded, false, ""
			d.noteRevert(c, past.RevertOf(c.SHA))
			continue
		} else if i < 0 {
			i = slices.IndexFunc(past.Entries, func(e *ledger.Entry) bool { return !taken[e.ID] && d.becameOf(c, e) })
		}
		if i < 0 {
			continue
		}
		e := past.Entries[i]
		found, c.Fate, c.Gone, c.Since = true, AsItLanded, false, ""
		if e.ID != c.SHA && e.Squash {
			c.Fate, c.Since, c.SHA = Squashed, "Squashed since; the evidence is for the tree of "+c.Short()+".", e.ID
		} else if e.ID != c.SHA {
			taken[e.ID], c.Since, c.SHA = true, "Rebased since; the evidence is for the tree of "+c.Short()+".", e.ID
		}
		d.noteRevert(c, e.Revert)
	}
	return found
}

// becameOf goes by a commit's words and files or, if it was reworded, by its files and its moment.
func (d *Digest) becameOf(c *Commit, e *ledger.Entry) bool {
	const slack = 2 * time.Second
	hasFiles := e.Edits == nil || slices.ContainsFunc(c.Files, e.Concerns)
	// A patch keeps the time of its author.
	inTime := c.fromPatch || e.Authored.After(d.Started.Add(-slack)) && (e.Squash || e.Authored.Before(c.landedAt.Add(slack)))
	return hasFiles && inTime && (e.Quotes(c.Subject, c.Rationale) || !e.Squash && c.landedAt.Sub(e.Authored).Abs() < slack && e.Quotes("", c.Rationale))
}

func (d *Digest) noteRevert(c *Commit, revert *ledger.Revert) {
	if revert != nil {
		c.Fate, c.Since = Reverted, "Reverted by "+git.Short(revert.ID)+": "+cmp.Or(d.line(revert.Reason), "no reason was given.")
	}
}
