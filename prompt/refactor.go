package prompt

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// Refactor asks for one cleanup. ParseStatus reads the answer.
type Refactor struct {
	Target Target
	Taste  string
	Gate   Gate
	// Findings are a linter's, Leads the driver's own, and Outcomes those of
	// earlier tries at these files.
	Findings, Leads, Outcomes []string
	// Finder is the command whose sites the Findings are, or "".
	Finder string
	// Try counts from 1.
	Try int
	// Instructions and RetryInstructions replace the built-in ones if not empty.
	Instructions, RetryInstructions string
	// Retry is nil on the first try.
	Retry *Retry
}

func (p Refactor) String() string { return render("refactor", p) }

// Decision is what should become of a try.
type Decision string

// The decisions of a status block.
const (
	Commit   Decision = "commit"
	TryAgain Decision = "retry"
	Abandon  Decision = "abandon"
	Blocked  Decision = "blocked"
)

// Status is an editing agent's own account of its try. Any field may be empty.
type Status struct {
	Decision Decision
	// Recommendation is "same-target", "new-target", "none" or "human-review".
	Recommendation                                string
	Phase, FailureKind, Summary, Rationale, Focus string
}

// ParseStatus reads the last status block in answer, if there is one.
func ParseStatus(answer string) (Status, bool) {
	const begin, end = "BEGIN_CONTINUOUS_REFACTORING_STATUS", "END_CONTINUOUS_REFACTORING_STATUS"
	start := strings.LastIndex(answer, begin)
	if start < 0 {
		return Status{}, false
	}
	block, _, closed := strings.Cut(answer[start+len(begin):], end)
	if !closed {
		return Status{}, false
	}
	fields := map[string]string{}
	for line := range strings.Lines(text.Printable(block)) {
		if key, value, ok := strings.Cut(line, ":"); ok {
			fields[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return Status{
		Decision:       oneOf(fields["decision"], Commit, TryAgain, Abandon, Blocked),
		Recommendation: oneOf(fields["retry_recommendation"], "same-target", "new-target", "none", "human-review"),
		Phase:          fields["phase_reached"], FailureKind: fields["failure_kind"], Summary: fields["summary"],
		Rationale: fields["commit_rationale"], Focus: fields["next_retry_focus"],
	}, true
}

func oneOf[T ~string](word string, allowed ...T) T {
	if value := T(strings.ToLower(strings.Trim(word, "`*\"'. "))); slices.Contains(allowed, value) {
		return value
	}
	return ""
}
