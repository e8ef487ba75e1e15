package digest

import (
	"fmt"
	"strings"

	"continuous-refactoring/internal/text"
)

// markdownLimit is the most characters that GitHub takes in a pull request's
// body. It is counted in bytes, which are never fewer.
const markdownLimit = 65536

// section is a list of entries, each in a full and a brief form.
type section struct {
	title       string
	full, brief []string
}

func (s *section) add(brief, more string) {
	s.brief, s.full = append(s.brief, text.ForLog(brief+"\n")), append(s.full, text.ForLog(brief+"\n"+more))
}

// within gives the section in at most room bytes. It lists as many entries as
// it can, and spends what is left on the details of the first ones. Entries are
// never cut, which could leave a fence open.
func (s section) within(room int) string {
	if len(s.full) == 0 {
		return ""
	}
	head := "\n### " + s.title + "\n\n"
	room -= len(head) + 200 // For the closing line.
	listed, detailed := 0, 0
	for ; listed < len(s.brief) && len(s.brief[listed]) <= room; listed++ {
		room -= len(s.brief[listed])
	}
	for ; detailed < listed && len(s.full[detailed])-len(s.brief[detailed]) <= room; detailed++ {
		room -= len(s.full[detailed]) - len(s.brief[detailed])
	}
	out := head + strings.Join(s.full[:detailed], "") + strings.Join(s.brief[detailed:listed], "")
	if listed < len(s.full) {
		out += fmt.Sprintf("\n%d more did not fit. `%s report` has them all.\n", len(s.full)-listed, program)
	} else if detailed < listed {
		out += fmt.Sprintf("\nSome details did not fit. `%s report` has them all.\n", program)
	}
	return out
}

// Markdown is the report as the body of a pull request.
func (d *Digest) Markdown() string {
	var labels, values string
	for _, f := range d.Figures() {
		labels, values = labels+"| "+f.Label+" ", values+"| **"+inline(f.Value)+"** ("+inline(f.Note)+") "
	}
	out := fmt.Sprintf("## %s\n\n%s: %s.\n\n%s|\n%s|\n%s|\n", d.Headline(), inline(d.About()), d.Status(), labels, strings.Repeat("|---", len(d.Figures())), values)
	for _, note := range d.Notes[:min(len(d.Notes), 3)] {
		out += "\n" + inline(note) + "\n"
	}
	needs, commits, rejected, migrations := d.sections()
	out += needs.within(markdownLimit / 6)
	end := migrations.within(markdownLimit / 8)
	room := markdownLimit - len(out) - len(end)
	// The commits are what is under review, so rejections are sure of only a quarter.
	landed := commits.within(room - len(rejected.within(room/4)) - 400)
	return out + landed + rejected.within(room-len(landed)) + end
}

func (d *Digest) sections() (needs, commits, rejected, migrations section) {
	needs.title, commits.title, rejected.title, migrations.title = "Needs a person", "Commits", "Rejected", "Migrations"
	for _, n := range d.Needs() {
		needs.add("- "+inline(n.What), fenced("text", n.Detail)+fenced("sh", n.Command))
	}
	for _, c := range d.Commits {
		brief := fmt.Sprintf("- %s **%s** (+%d -%d)", c.Short(), inline(c.Subject), c.Insertions, c.Deletions)
		if len(c.Attention) > 0 {
			brief += " — **look:** " + inline(strings.Join(c.Attention, "; "))
		}
		more := item("Why", c.Rationale) + item("Files", c.FileList()) + item("Gate", text.Some(c.Evidence, 10, " · "))
		if c.Revert() == "" {
			more += "  - " + goneNote + "\n"
		} else {
			more += "  - Undo: `" + c.Revert() + "`\n"
		}
		commits.add(brief, more)
	}
	for _, r := range d.Rejections {
		rejected.add(fmt.Sprintf("- **%s** (%s): %s", inline(r.Target), inline(r.Kind), inline(r.Summary)),
			fenced("text", text.LastLines(r.Output, 10))+fenced("sh", r.Apply))
	}
	for _, m := range d.Migrations {
		migrations.add(fmt.Sprintf("- **%s**: %s, %d of %d phases done; %s", inline(m.Slug), inline(m.Status), m.PhasesDone, m.Phases, inline(m.Reason)), fenced("sh", m.Command))
	}
	return needs, commits, rejected, migrations
}

func item(label, s string) string {
	if s == "" {
		return ""
	}
	return "  - " + label + ": " + inline(s) + "\n"
}

// fenced gives a code block inside a list item.
func fenced(language, s string) string {
	if s == "" {
		return ""
	}
	return text.Indent(text.Fence(language, s), "  ") + "\n"
}

var (
	markup = text.Regexp("[\\\\`*_\\[\\]|~$]")
	// Forges find mentions, issue references and addresses after they have read
	// the escapes, so those are broken with a space of no width.
	linked   = text.Regexp(`(?i)[@#]|:/|\bwww\b|\bGH-`)
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\u200b", "&#8203;")
)

// inline makes s one line that Markdown shows as it is.
func inline(s string) string {
	s = markup().ReplaceAllString(text.Line(s), `\$0`)
	return entities.Replace(linked().ReplaceAllString(s, "${0}\u200b"))
}
