package digest

import (
	"cmp"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/text"
)

// Bounds that keep the page quick, however much a run landed.
const (
	diffBytes     = 48 << 10
	allDiffsBytes = 1536 << 10
)

// Hunk is a run of lines of one Kind: "file", "at", "add", "del" or "same".
type Hunk struct{ Kind, Text string }

// loadDiffs spends the page's room in order, so on the commits that deserve a
// look first.
func (d *Digest) loadDiffs(checkout *git.Checkout) {
	room := allDiffsBytes
	for _, c := range slices.SortedStableFunc(slices.Values(d.Commits), func(a, b *Commit) int { return cmp.Compare(a.rank(), b.rank()) }) {
		if c.Gone || c.Fate == Squashed {
			continue
		}
		show := "git show " + c.SHA[:12]
		if room <= 0 {
			c.DiffNote = "The page has no room for more diffs. See this one with: " + show
			continue
		}
		diff, cut, err := checkout.History.Excerpt(c.SHA, diffBytes)
		if err != nil {
			c.DiffNote = "The diff could not be read: " + d.line(err.Error())
		} else if cut {
			c.DiffNote = "The diff is cut here. See all of it with: " + show
		}
		c.Diff = hunks(d.clean(diff))
		room -= len(diff) + 32*len(c.Diff) // Each hunk costs an element too.
	}
}

func hunks(diff string) (all []Hunk) {
	inHeader := false
	for line := range strings.Lines(diff) {
		line = text.Ellipsize(strings.TrimSuffix(line, "\n"), lineWidth)
		kind := "same"
		switch {
		case strings.HasPrefix(line, "diff --git "):
			kind, inHeader, line = "file", true, fileName(line)
		case strings.HasPrefix(line, "@@"):
			kind, inHeader = "at", false
		case inHeader && (strings.HasPrefix(line, "index ") || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
			continue
		case inHeader:
			kind = "at"
		case strings.HasPrefix(line, "+"):
			kind = "add"
		case strings.HasPrefix(line, "-"):
			kind = "del"
		}
		if last := len(all) - 1; last >= 0 && all[last].Kind == kind {
			all[last].Text += line + "\n"
		} else {
			all = append(all, Hunk{kind, line + "\n"})
		}
	}
	return all
}

// fileName shortens "diff --git a/x b/x" to x. A rename keeps both names.
func fileName(header string) string {
	names := strings.TrimPrefix(header, "diff --git ")
	if name := strings.TrimPrefix(names[:len(names)/2], "a/"); names == "a/"+name+" b/"+name {
		return name
	}
	return names
}
