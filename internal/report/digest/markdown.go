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
	folded      bool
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
	head, foot := "\n### "+s.title+"\n\n", ""
	if s.folded {
		head, foot = fmt.Sprintf("\n<details><summary>%s (%d)</summary>\n\n", s.title, len(s.full)), "\n</details>\n"
	}
	room -= len(head) + 200 // For the closing lines.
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
	return out + foot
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
	if d.Counts() != "" {
		out += "\n" + d.Counts() + "\n"
	}
	needs, rejected, migrations := d.sections()
	out += needs.within(markdownLimit / 6)
	end := migrations.within(markdownLimit / 8)
	// The commits are what is under review, so rejections are sure of only a quarter.
	kept := len(end) + len(rejected.within((markdownLimit-len(out)-len(end))/4)) + 400
	groups := d.Groups()
	for i, g := range groups {
		const leastRoom = 400
		out += d.commitSection(g).within(markdownLimit - len(out) - kept - leastRoom*(len(groups)-i))
	}
	return out + rejected.within(markdownLimit-len(out)-len(end)) + end
}

func (d *Digest) commitSection(g Group) section {
	s := section{title: g.Title, folded: g.Folded}
	for _, c := range g.Commits {
		brief := fmt.Sprintf("- %s **%s** (%s)", c.Short(), inline(c.Subject), inline(c.Size()))
		if len(c.Attention) > 0 {
			brief += " — **look:** " + inline(strings.Join(c.Attention, "; "))
		}
		more := item("Since", c.Since) + item("Why", d.portable(c.Rationale)) + item("Files", c.FileList()) + item("Gate", d.portable(text.Some(c.Evidence, 10, " · ")))
		if c.Drop() != "" {
			more += "  - Undo: `" + c.Drop() + "` or `" + c.Revert() + "`\n"
		}
		s.add(brief, more)
	}
	return s
}

func (d *Digest) sections() (needs, rejected, migrations section) {
	needs.title, rejected.title, migrations.title = "Needs a person", "Rejected", "Migrations"
	for _, n := range d.Needs() {
		needs.add("- "+inline(d.portable(n.What)), fenced("text", d.portable(n.Detail))+fenced("sh", d.portable(n.Command)))
	}
	for _, r := range d.Rejections {
		rejected.add(fmt.Sprintf("- **%s** (%s): %s", inline(r.Target), inline(r.Kind), inline(d.portable(r.Summary))),
			fenced("text", d.portable(text.LastLines(r.Output, 10)))+fenced("sh", d.portable(r.Apply)))
	}
	for _, m := range d.Migrations {
		migrations.add(fmt.Sprintf("- **%s**: %s, %d of %d phases done; %s", inline(m.Slug), inline(m.Status), m.PhasesDone, m.Phases, inline(d.portable(m.Reason))), fenced("sh", m.Command))
	}
	return needs, rejected, migrations
}

var (
	statePath   = text.Regexp(`(?:'/[^'\n]*|/[^\s'"]*)/continuous-refactoring/projects/[^/]+/(?:worktrees-[^/]+/\d+/[^/\s]+/?)?`)
	machinePath = text.Regexp("(^|[\\s\"'`=(:\\[])/(?:home|Users|root|tmp|var|private|opt|usr|builds|__w|mnt|srv)/(?:[^\\s/'\"`]+/)+")
)

// portable takes out the paths of the machine that the run was on. Those in the checkout
// or among the artifacts become relative.
func (d *Digest) portable(s string) string {
	for _, dir := range []string{d.movedTo, d.artifacts} {
		if len(dir) > 1 {
			s = strings.ReplaceAll(s, dir, d.ID)
		}
	}
	s = statePath().ReplaceAllStringFunc(s, func(path string) string { return path[:strings.IndexByte(path, '/')] })
	if len(d.repo) > 1 {
		s = strings.ReplaceAll(s, d.repo+"/", "")
	}
	return text.HidePaths(machinePath().ReplaceAllString(s, "$1…/"), d.repo)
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

// Every other backtick is escaped, so these pair up for the reader as they do here. A span
// that looks like a tag is escaped too, since mail and older forges find those first.
var codeSpan = text.Regexp("(^|[^`])`((?:[^`<]|<[^`a-zA-Z/!?])+)`")

// inline makes s one line that Markdown shows as it is, with its inline code as code.
func inline(s string) (out string) {
	s = text.Line(s)
	for {
		at := codeSpan().FindStringSubmatchIndex(s)
		if at == nil || strings.HasPrefix(s[at[1]:], "`") {
			return out + escape(s)
		}
		out, s = out+escape(s[:at[3]])+s[at[3]:at[1]], s[at[1]:]
	}
}

func escape(s string) string {
	return entities.Replace(linked().ReplaceAllString(markup().ReplaceAllString(s, `\$0`), "${0}\u200b"))
}
