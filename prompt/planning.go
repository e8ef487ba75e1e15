package prompt

import (
	"errors"
	"strings"

	"continuous-refactoring/internal/text"
)

// Migration is what every prompt about a migration says of it.
type Migration struct {
	Slug   string
	Target Target
	Taste  string
	// Workspace is the copy that the agent works on, or "".
	Workspace string
	Live      string
	// Summary lists the status and the phases.
	Summary string
}

// Document is a file, or an earlier answer, that a prompt quotes.
type Document struct{ Name, Text string }

// Planning asks for one step of a plan. ParseReview reads the answers of
// "review" and "review-2", and ParseFinalReview that of "final-review".
type Planning struct {
	Migration
	Step      string
	Documents []Document
	// Feedback is what the plan was sent back with, oldest first.
	Feedback                 []string
	DefaultEffort, MaxEffort string
	// Fault is why the last try of this step could not be used, or "".
	Fault string
	// Given says that plan.md is a person's own.
	Given bool
}

func (p Planning) String() string { return render("planning", p) }

var (
	bulleted   = text.Regexp(`(?m)^\s*[-*•]\s+\S`)
	noFindings = text.Regexp("(?im)(?:^|[.!?][*`_]*\\s)[\\s#*`_>-]*(?:(?:verdict|result|review|findings|conclusion)[*_]*:[ *`_]*)?no findings[ \\t\\r*`_]*(?:[.!]|$)")
	onlyClear  = text.Regexp("(?im)^[\\s#*`_>-]*(?:\\w+: *)?no findings[\\s.!*`_]*$")
	numbered   = text.Regexp(`(?m)^[\s#*]*(?:(?i:finding)\s*)?\d+[.):]\**\s+\S`)
)

// ParseReview reports whether a review found nothing. "No findings" must be a
// line or a sentence of its own, and does not count beside a list of findings.
// A blank answer is an error.
func ParseReview(answer string) (clear bool, err error) {
	switch {
	case strings.TrimSpace(answer) == "":
		return false, errors.New("the review is blank")
	case numbered().MatchString(answer):
		return false, nil
	}
	return noFindings().MatchString(answer) && !bulleted().MatchString(onlyClear().ReplaceAllString(answer, "")), nil
}

// ParseFinalReview gives "approve-auto", "approve-needs-human" or "reject".
func ParseFinalReview(answer string) (Verdict, error) {
	return lastVerdict(answer, "final-decision", true, "approve-auto", "approve-needs-human", "reject")
}

// MigrationReview asks an agent to take a person through a plan that waits for
// them. The answer is the workspace's manifest.
type MigrationReview struct {
	Migration
	Repo, Reason string
	// Attended says that a person is at the terminal.
	Attended bool
}

func (p MigrationReview) String() string { return render("migration-review", p) }
