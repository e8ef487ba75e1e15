package digest

import (
	"fmt"
	"strings"

	"continuous-refactoring/internal/text"
)

// Text is the report for a terminal or a log.
func (d *Digest) Text() string {
	var out strings.Builder
	put := func(prefix, lines string) {
		if lines != "" {
			out.WriteString(text.Indent(lines, prefix) + "\n")
		}
	}
	heading := func(title string, entries int) {
		if entries > 0 {
			out.WriteString("\n" + title + "\n")
		}
	}
	fmt.Fprintf(&out, "%s (%s)\n%s\n\n", d.Headline(), d.Status(), d.About())
	for _, f := range d.Figures() {
		fmt.Fprintf(&out, "  %-16s %-8s %s\n", f.Label, f.Value, f.Note)
	}
	put("  ", strings.Join(d.Notes, "\n"))
	if d.Counts() != "" {
		out.WriteString("\n" + d.Counts() + "\n")
	}
	needs := d.Needs()
	heading("Needs a person", len(needs))
	for _, n := range needs {
		put("  - ", n.What)
		put("    | ", n.Detail)
		put("    $ ", n.Command)
	}
	for _, g := range d.Groups() {
		heading(g.Title, len(g.Commits))
		for _, c := range g.Commits {
			fmt.Fprintf(&out, "\n  %s %s (%s)\n", c.Short(), c.Subject, c.Size())
			put("    since: ", c.Since)
			put("    look:  ", strings.Join(c.Attention, "; "))
			put("    why:   ", c.Rationale)
			put("    files: ", c.FileList())
			put("    gate:  ", strings.Join(c.Evidence, "\n"))
			if c.Drop() != "" {
				put("    undo:  ", c.Drop()+"  # or "+c.Revert())
			}
		}
	}
	heading("Rejected", len(d.Rejections))
	for _, r := range d.Rejections {
		fmt.Fprintf(&out, "\n  attempt %d, try %d: %s (%s)\n", r.Attempt, r.Retry, r.Target, r.Kind)
		put("    cause: ", r.Summary)
		put("    | ", text.LastLines(r.Output, 10))
		put("    patch: ", r.Apply)
	}
	heading("Migrations", len(d.Migrations))
	for _, m := range d.Migrations {
		fmt.Fprintf(&out, "  - %s: %s, %d of %d phases done; %s\n", m.Slug, m.Status, m.PhasesDone, m.Phases, m.Reason)
		put("    $ ", m.Command)
	}
	return text.ForLog(out.String())
}
