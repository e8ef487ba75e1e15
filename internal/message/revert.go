package message

import (
	"fmt"
	"strings"

	"continuous-refactoring/internal/text"
)

// Reverted is a commit that is being taken back.
type Reverted struct{ ID, Subject string }

// Revert gives the message that takes commits back, in git's own form.
func Revert(reason string, commits []Reverted) Message {
	m := Message{Subject: fmt.Sprintf("Revert %d commits", len(commits))}
	if len(commits) == 1 {
		m.Subject = `Revert "` + text.Shorten(text.Line(commits[0].Subject), columns-len(`Revert ""`)) + `"`
	}
	var lines []string
	for _, commit := range commits {
		lines = append(lines, "This reverts commit "+commit.ID+".")
	}
	m.Prose = []string{wrap(text.Line(reason), columns, ""), strings.Join(lines, "\n")}
	return m
}

// The forms are those of git revert, of its -m and --reference, and of GitHub's and GitLab's buttons.
var (
	revertedCommit = text.Regexp(`This reverts commit ([0-9a-f]{7,})(?:, reversing\s+changes made to [0-9a-f]+| \(.*\))?\.?`)
	revertWording  = text.Regexp(`(?m)^(?:Revert(?: ".*"(?: \(#\d+\))?| \d+ commits)|Reverts \S+#\d+|This reverts merge request !\d+|# .*|#\t.*|[\w-]+-by: .*)$`)
)

// Reverts gives the commits that this one takes back, by their ids or the starts of those.
func (m Message) Reverts() (ids []string) {
	for _, match := range revertedCommit().FindAllStringSubmatch(strings.Join(m.Prose, "\n"), -1) {
		ids = append(ids, match[1])
	}
	return ids
}

// IsRevert reports whether the message says that it takes something back.
func (m Message) IsRevert() bool {
	return len(m.Reverts()) > 0 || strings.HasPrefix(strings.ToLower(m.Subject), "revert")
}

// RevertReason gives what a person added to the wording of a revert, on one line, or "".
func (m Message) RevertReason() string {
	var words []string
	for _, part := range append(append([]string{m.Subject}, m.Prose...), m.Why, strings.Join(m.Trailers, "\n")) {
		words = append(words, revertedCommit().ReplaceAllString(revertWording().ReplaceAllString(part, ""), ""))
	}
	return text.Line(strings.Join(words, " "))
}
