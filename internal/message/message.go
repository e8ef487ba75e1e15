// Package message owns the form of the driver's commit messages. They are
// storage too: later runs read them back, those of earlier releases included.
package message

import (
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/text"
)

// Message is a commit's message, by its parts. Any may be empty.
type Message struct {
	Subject string
	// Prose is the paragraphs that someone else wrote, as they stand.
	Prose []string
	// Why is the reason, and Validation the lines of evidence, which are not wrapped here.
	Why        string
	Validation []string
	Trailers   []string
}

const (
	whyHeading        = "Why:\n"
	validationHeading = "Validation:\n"
	subjectLength     = 200
	// Lines are wrapped at columns. What is best left whole may reach mostColumns, which with
	// its indent is the limit of commitlint's conventional preset.
	columns, mostColumns = 72, 98
	continuation         = "  "
)

// New gives the message of a change of the driver's own.
func New(subject, reason string) Message {
	return Message{Subject: text.Ellipsize(text.Line(subject), subjectLength), Why: text.Line(reason)}
}

// Subject gives one that says what was done, or "" if there is no summary or no room for it.
func Subject(prefix, summary string) string {
	const leastRoom = 20
	prefix, summary = text.Line(prefix)+": ", strings.TrimRight(text.Line(summary), ". ")
	if room := columns - text.Width(prefix); summary != "" && room >= leastRoom {
		return prefix + text.Shorten(summary, room)
	}
	return ""
}

// With gives the message with e in the place of whatever it claimed.
func (m Message) With(e evidence.Evidence) Message {
	m.Validation = nonBlankLines(text.Printable(strings.Join(e.Lines(), "\n")))
	if e.Level == "" {
		return m
	}
	return m.withTrailers(levelKey, string(e.Level))
}

const levelKey, targetKey = "Evidence", "Target"

// withTrailers gives the message with values in the place of those that key had.
func (m Message) withTrailers(key string, values ...string) Message {
	m.Trailers = slices.DeleteFunc(slices.Clone(m.Trailers), func(line string) bool { return strings.HasPrefix(strings.ToLower(line), strings.ToLower(key)+":") })
	for _, value := range values {
		m.Trailers = append(m.Trailers, key+": "+value)
	}
	return m
}

// WithTargets names the files that the work was asked for, from the top of the tree.
func (m Message) WithTargets(paths []string) Message {
	const mostTargets = 20
	var values []string
	for _, path := range paths[:min(len(paths), mostTargets)] {
		if path != text.Line(path) || strings.HasPrefix(path, `"`) {
			path = strconv.QuoteToASCII(path)
		}
		values = append(values, path)
	}
	return m.withTrailers(targetKey, values...)
}

// Targets gives what WithTargets was given. A squash has them among the messages that it quotes.
func (m Message) Targets() (paths []string) {
	for _, line := range append(nonBlankLines(strings.Join(m.Prose, "\n")), m.Trailers...) {
		if path, is := strings.CutPrefix(line, targetKey+": "); is {
			if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
				path = unquoted
			}
			paths = append(paths, path)
		}
	}
	return paths
}

func (m Message) String() string {
	paragraphs := append([]string{m.Subject}, m.Prose...)
	if m.Why != "" {
		lines := nonBlankLines(m.Why)
		for i, line := range lines {
			lines[i] = wrap(line, columns, "")
		}
		paragraphs = append(paragraphs, whyHeading+strings.Join(lines, "\n"))
	}
	if len(m.Validation) > 0 {
		// The first is a command, which is of more use in one piece.
		lines := []string{wrap(m.Validation[0], mostColumns, continuation)}
		for _, line := range m.Validation[1:] {
			lines = append(lines, wrap(line, columns-len(continuation), continuation))
		}
		paragraphs = append(paragraphs, validationHeading+strings.Join(lines, "\n"))
	}
	if len(m.Trailers) > 0 {
		paragraphs = append(paragraphs, strings.Join(m.Trailers, "\n"))
	}
	return text.Printable(strings.Join(paragraphs, "\n\n")) + "\n"
}

var misread = text.Regexp(`(?m)^(---|diff -|Index: |From |#)`)

// wrap also keeps a line from being read as the start of a patch when the commit
// travels by mail, or as a comment when it is reworded.
func wrap(line string, width int, indent string) string {
	return misread().ReplaceAllString(strings.Join(text.Wrap(line, width, mostColumns), "\n"+indent), " $1")
}

var (
	paragraphBreak = text.Regexp(`\n(?:[ \t]*\n)+`)
	trailerBlock   = text.Regexp(`^(?:[\w-]+: .*(?:\n[ \t].*)*(?:\n|$))+$`)
)

// Parse reads any commit's message.
func Parse(whole string) Message {
	paragraphs := paragraphBreak().Split(strings.TrimSpace(text.Normalize(whole)), -1)
	m := Message{Subject: paragraphs[0]}
	for i, paragraph := range paragraphs[1:] {
		if why, is := strings.CutPrefix(paragraph, whyHeading); is && m.Why == "" {
			m.Why = strings.TrimSpace(why)
		} else if lines, is := strings.CutPrefix(paragraph, validationHeading); is {
			m.Validation = nonBlankLines(strings.ReplaceAll(lines, "\n"+continuation, " "))
		} else if i == len(paragraphs)-2 && trailerBlock().MatchString(paragraph) {
			m.Trailers = strings.Split(paragraph, "\n")
		} else {
			m.Prose = append(m.Prose, paragraph)
		}
	}
	return m
}

func nonBlankLines(s string) (lines []string) {
	for line := range strings.Lines(s) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// Reason gives why the change was made, on one line, or "".
func (m Message) Reason() string {
	for _, paragraph := range m.Prose {
		if why, quoted := strings.CutPrefix(strings.TrimSpace(paragraph), whyHeading); quoted && m.Why == "" {
			return text.Line(why)
		}
	}
	if m.Why == "" && len(m.Prose) > 0 {
		return text.Line(m.Prose[0])
	}
	return text.Line(m.Why)
}

var (
	recordSubject = text.Regexp(`^.*: (plan |planning/|migration/)`)
	levelLine     = text.Regexp(`(?m)^\s*` + levelKey + `: [a-z]+$`)
)

// IsSquash reports whether it quotes a message of ours among others, or under a title of its own.
func (m Message) IsSquash() bool {
	return slices.ContainsFunc(m.Prose, func(paragraph string) bool {
		return levelLine().MatchString(paragraph) || strings.HasPrefix(paragraph, "* ")
	})
}

// Ours tells the driver's commits, and squashes of them, by their form, since the prefix is a setting.
func (m Message) Ours() bool {
	return strings.HasPrefix(m.Subject, "continuous refactor: ") || m.Why != "" && (len(m.Validation) > 0 || recordSubject().MatchString(m.Subject)) ||
		len(m.Targets()) > 0 && slices.ContainsFunc(slices.Concat(m.Prose, m.Trailers), levelLine().MatchString)
}
