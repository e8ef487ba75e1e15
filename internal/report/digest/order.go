package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/text"
)

// rank is a commit's place in the order in which to read them.
type rank int

const (
	differs rank = iota
	marked
	unchecked
	rest
	takenBack
	records
)

var titles = []string{"Behaviour differs", "Marked for attention", "Unchecked", "The rest", "Taken back", "Planning records"}

func (c *Commit) rank() rank {
	switch {
	case c.Fate == Reverted || c.Fate == Removed:
		return takenBack
	case c.Record:
		return records
	case c.Witness != "":
		return differs
	case len(c.Attention) > 0:
		return marked
	case c.Level == string(evidence.Unchecked) || c.Level == "": // Older releases gave none.
		return unchecked
	}
	return rest
}

// Group is the commits of one rank.
type Group struct {
	Title   string
	Commits []*Commit
	// Folded says that they need no reading.
	Folded bool
}

// Groups gives the commits in the order in which to read them.
func (d *Digest) Groups() (groups []Group) {
	for r, title := range titles {
		if commits := d.ranked(rank(r)); len(commits) > 0 {
			groups = append(groups, Group{title, commits, rank(r) >= rest})
		}
	}
	return groups
}

func (d *Digest) ranked(r rank) []*Commit {
	commits := slices.DeleteFunc(slices.Clone(d.Commits), func(c *Commit) bool { return c.rank() != r })
	slices.SortStableFunc(commits, func(a, b *Commit) int { return cmp.Compare(len(b.Attention), len(a.Attention)) })
	return commits
}

// Counts is one line on how much there is to read, or "" if nothing landed.
func (d *Digest) Counts() string {
	landed, _, _ := d.yield()
	if landed == 0 {
		return ""
	}
	levels := map[string]int{}
	for _, c := range d.ranked(rest) {
		levels[c.Level]++
	}
	var others []string
	for _, level := range []evidence.Level{evidence.Compared, evidence.Tested, evidence.Cosmetic} {
		if n := levels[string(level)]; n > 0 {
			others = append(others, fmt.Sprint(n, " ", level))
		}
	}
	line := fmt.Sprintf("Read %d of %d: %d differs, %d marked for attention, %d unchecked.",
		landed-len(d.ranked(rest)), landed, len(d.ranked(differs)), len(d.ranked(marked)), len(d.ranked(unchecked)))
	if len(others) > 0 {
		line += " The rest: " + strings.Join(others, ", ") + "."
	}
	return line
}

// Need is something that waits for a person.
type Need struct{ What, Detail, Command, Anchor string }

// Needs lists what waits for a person, the most pressing first.
func (d *Digest) Needs() (needs []Need) {
	for _, c := range d.ranked(differs) {
		needs = append(needs, Need{What: "Commit " + c.Short() + " changes behaviour.", Detail: c.Witness, Command: c.Drop(), Anchor: c.Anchor})
	}
	switch {
	case d.State == "crashed":
		needs = append(needs, Need{What: "The run died before it could finish. The next run saves any edits it left, and cleans up.", Command: program + " doctor"})
	case d.Outcome == "interrupted", d.Outcome == "rejected" && d.Command == "run-once": // The error would only repeat the report.
	case d.Error != "":
		needs = append(needs, Need{What: "The run ended with an error.", Detail: d.Error})
	}
	for _, r := range d.Rejections {
		if r.blocked {
			needs = append(needs, Need{What: "The agent is blocked on " + r.Target + ": " + r.Summary, Anchor: r.Anchor})
		}
	}
	for _, m := range d.Migrations {
		if m.NeedsPerson() {
			needs = append(needs, Need{What: fmt.Sprintf("The migration %s waits for a %s: %s", m.Slug, m.For, m.Reason), Command: m.Command})
		}
	}
	for _, warning := range d.warnings {
		needs = append(needs, Need{What: "Warning: " + warning})
	}
	if len(d.claimed) > 0 {
		needs = append(needs, Need{What: "Nothing changed in " + text.Some(d.claimed, 5, ", ") + ".", Detail: d.claim})
	}
	if len(d.flaky) > 0 {
		needs = append(needs, Need{What: "Flaky tests failed, and then passed on the same tree.", Detail: text.Some(d.flaky, 50, "\n")})
	}
	return append(needs, d.setAside...)
}
