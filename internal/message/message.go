// Package message owns the form of the driver's commit messages. They are
// storage too: later runs read them back, those of earlier releases included.
package message

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/text"
)

// Message is a commit's message, by its parts. Any may be empty.
type Message struct {
	Subject string
	// Prose is the paragraphs that someone else wrote, as they stand.
	Prose []string
	// Why is the reason, and Validation the lines of evidence.
	Why        string
	Validation []string
	Trailers   []string
}

const (
	whyHeading        = "Why:\n"
	validationHeading = "Validation:\n"
	subjectLength     = 200
)

// New gives the message of a change of the driver's own.
func New(subject, reason string) Message {
	return Message{Subject: text.Ellipsize(text.Line(subject), subjectLength), Why: text.Line(reason)}
}

// With gives the message with e in the place of whatever it claimed.
func (m Message) With(e evidence.Evidence) Message {
	m.Validation = nonBlankLines(text.Printable(strings.Join(e.Lines(), "\n")))
	if e.Level == "" {
		return m
	}
	return m.WithTrailers(levelKey, string(e.Level))
}

const levelKey = "Evidence"

// WithTrailers gives the message with values in the place of those that key had.
func (m Message) WithTrailers(key string, values ...string) Message {
	m.Trailers = slices.DeleteFunc(slices.Clone(m.Trailers), func(line string) bool { return strings.HasPrefix(strings.ToLower(line), strings.ToLower(key)+":") })
	for _, value := range values {
		m.Trailers = append(m.Trailers, key+": "+value)
	}
	return m
}

func (m Message) String() string {
	paragraphs := append([]string{m.Subject}, m.Prose...)
	if m.Why != "" {
		paragraphs = append(paragraphs, whyHeading+inert(m.Why))
	}
	if len(m.Validation) > 0 {
		paragraphs = append(paragraphs, validationHeading+inert(strings.Join(m.Validation, "\n")))
	}
	if len(m.Trailers) > 0 {
		paragraphs = append(paragraphs, strings.Join(m.Trailers, "\n"))
	}
	return text.Printable(strings.Join(paragraphs, "\n\n")) + "\n"
}

var patchStart = text.Regexp(`(?m)^(---|diff -|Index: |From )`)

// inert keeps a line from being read as the start of a patch when the commit
// travels by mail.
func inert(lines string) string { return patchStart().ReplaceAllString(lines, " $1") }

var (
	paragraphBreak = text.Regexp(`\n(?:[ \t]*\n)+`)
	trailerBlock   = text.Regexp(`^(?:[\w-]+: .*(?:\n[ \t].*)*(?:\n|$))+$`)
)

// Parse reads any commit's message.
func Parse(whole string) Message {
	paragraphs := paragraphBreak().Split(strings.TrimSpace(whole), -1)
	m := Message{Subject: paragraphs[0]}
	for i, paragraph := range paragraphs[1:] {
		if why, is := strings.CutPrefix(paragraph, whyHeading); is && m.Why == "" {
			m.Why = strings.TrimSpace(why)
		} else if lines, is := strings.CutPrefix(paragraph, validationHeading); is {
			m.Validation = nonBlankLines(lines)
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
	if m.Why == "" && len(m.Prose) > 0 {
		return text.Line(m.Prose[0])
	}
	return text.Line(m.Why)
}

var recordSubject = text.Regexp(`^.*: (plan |planning/|migration/)`)

// Ours tells the driver's commits by their form, since the prefix is a setting.
func (m Message) Ours() bool {
	return strings.HasPrefix(m.Subject, "continuous refactor: ") || m.Why != "" && (len(m.Validation) > 0 || recordSubject().MatchString(m.Subject))
}

var revertedCommit = text.Regexp(`This reverts commit ([0-9a-f]{40,})`)

// Reverts gives the commit that this one takes back, or "".
func (m Message) Reverts() string {
	if match := revertedCommit().FindStringSubmatch(strings.Join(m.Prose, "\n")); match != nil {
		return match[1]
	}
	return ""
}
