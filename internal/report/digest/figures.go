package digest

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/text"
)

// Figure is one of the numbers that a report leads with.
type Figure struct{ Label, Value, Note string }

// yield leaves out planning records, and what was taken back.
func (d *Digest) yield() (landed, insertions, deletions int) {
	for _, c := range d.Commits {
		if c.rank() <= rest {
			landed, insertions, deletions = landed+1, insertions+c.Insertions, deletions+c.Deletions
		}
	}
	return landed, insertions, deletions
}

// Figures gives the result in numbers.
func (d *Digest) Figures() []Figure {
	landed, plus, minus := d.yield()
	spent := text.Count(int(d.Usage.Tokens()), "token")
	if d.Usage.CostUSD != nil {
		spent = price(d.Usage.CostUSD, 1) + " in all"
	}
	saved := 0
	for _, r := range d.Rejections {
		if r.Apply != "" {
			saved++
		}
	}
	return []Figure{
		{"Landed", fmt.Sprint(landed), "in " + text.Count(len(d.Attempts), "attempt")},
		{"Rejected", fmt.Sprint(len(d.Rejections)), fmt.Sprintf("%d saved", saved)},
		{"Net lines", signed(plus - minus), fmt.Sprintf("+%d -%d", plus, minus)},
		{"Time", d.took(), text.Count(d.Usage.Calls, "agent call")},
		{"Cost per commit", price(d.Usage.CostUSD, landed), spent},
	}
}

// Headline gives the result in words.
func (d *Digest) Headline() string {
	landed, _, _ := d.yield()
	result := text.Count(landed, "commit") + " landed"
	if landed == 0 {
		result = "Nothing landed"
	}
	if n := len(d.ranked(takenBack)); n > 0 {
		result += fmt.Sprintf(", %d taken back", n)
	}
	if n := len(d.ranked(records)); n > 0 {
		result += ", " + text.Count(n, "planning record")
	}
	if len(d.Rejections) > 0 {
		result += fmt.Sprintf(", %d rejected", len(d.Rejections))
	}
	return result
}

// Status says how the run ended, or that it has not.
func (d *Digest) Status() string {
	return cmp.Or(map[string]string{
		"baseline-failed": "validation was red before any work", "agent-unavailable": "the agent was unavailable",
		"needs-human": "waiting for a person", "error": "stopped by an error", "interrupted": "interrupted",
	}[d.Outcome], d.State)
}

// About names the run.
func (d *Digest) About() string {
	parts := []string{"Run " + d.ID}
	if d.Agent != "" {
		parts = append(parts, "agent "+d.Agent)
	}
	if !d.Started.IsZero() {
		parts = append(parts, "started "+d.Started.Format("2006-01-02 15:04 -07:00"))
	}
	return strings.Join(parts, ", ")
}

func (d *Digest) took() string { return span(d.Ended.Sub(d.Started)) }

// Took is how long the attempt lasted.
func (a *Attempt) Took() string { return span(a.Ended.Sub(a.Started)) }

// Short is the commit's id for people.
func (c *Commit) Short() string { return cmp.Or(git.Short(c.SHA), "unknown") }

// Drop is the command that undoes the commit, or "" if it is not there to undo.
func (c *Commit) Drop() string {
	if c.Fate != AsItLanded {
		return ""
	}
	return program + " drop " + c.SHA[:12] + ` --reason "WHY"`
}

// Revert is Drop for those who have only git.
func (c *Commit) Revert() string {
	if c.Fate != AsItLanded {
		return ""
	}
	return "git revert " + c.SHA[:12]
}

// Size gives its lines, and its level if it has one.
func (c *Commit) Size() string {
	return strings.TrimSuffix(fmt.Sprintf("+%d -%d, %s", c.Insertions, c.Deletions, c.Level), ", ")
}

// FileList names the first of the commit's files.
func (c *Commit) FileList() string { return text.Some(c.Files, 10, ", ") }

const goneNote = "This commit is no longer in the repository, or was never fetched."

func span(d time.Duration) string {
	switch d = max(d, 0); {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Hour:
		return d.Truncate(time.Second).String()
	}
	return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
}

func signed(n int) string {
	if n == 0 {
		return "0"
	}
	return fmt.Sprintf("%+d", n)
}

// price gives one of so many shares of a cost.
func price(usd *float64, shares int) string {
	switch {
	case usd == nil:
		return "unknown"
	case shares == 0:
		return "n/a"
	}
	each := *usd / float64(shares)
	if each > 0 && each < 0.01 {
		return fmt.Sprintf("$%.4f", each)
	}
	return fmt.Sprintf("$%.2f", each)
}
