package prompt

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// Small models decorate the markers and the fields, or leave a marker out.
var (
	statusMarker = text.Regexp(`(?i)(BEGIN|END)[\\_ -]+CONTINUOUS[\\_ -]+REFACTORING[\\_ -]+STATUS`)
	statusField  = text.Regexp("^(?:[^\\pL]|\\d)*([A-Za-z][A-Za-z\\\\_ -]*?)[*_`\"' \t]*[:=：|](?:[*_]+[ \t]|[*_]*$)?(.*)$")
	statusWord   = text.Regexp(`\pL+(?:['’-]\pL+)*`)
)

// ParseStatus reads the last status block in answer, if there is one. Its Decision is
// empty if the block has none that can be read.
func ParseStatus(answer string) (status Status, found bool) {
	answer = text.Printable(answer)
	markers := statusMarker().FindAllStringSubmatchIndex(answer, -1)
	begins := func(i int) bool { return i >= 0 && strings.EqualFold(answer[markers[i][2]:markers[i][3]], "BEGIN") }
	for i, marker := range slices.Backward(markers) {
		block := ""
		switch {
		case begins(i) && i+1 < len(markers):
			block = answer[marker[1]:markers[i+1][0]]
		case begins(i):
			block = answer[marker[1]:]
		case i == 0:
			block = answer[:marker[0]]
		}
		// A marker with no field may only be mentioned, after the block itself.
		if status, filled := readFields(block); filled || i+1 < len(markers) && strings.Count(block, "\n") > 1 {
			return status, true
		}
	}
	return Status{}, len(markers) > 0
}

func readFields(block string) (s Status, filled bool) {
	var decisions []Decision
	for line := range strings.SplitSeq(block, "\n") {
		match := statusField().FindStringSubmatch(strings.TrimSpace(line))
		if match == nil {
			continue
		}
		switch value := strings.TrimSpace(match[2]); strings.NewReplacer(`\`, "", " ", "_", "-", "_").Replace(strings.ToLower(match[1])) {
		case "decision", "final_decision":
			decisions = append(decisions, readDecision(value))
		case "retry_recommendation":
			s.Recommendation = oneOf(value, "same-target", "new-target", "none", "human-review")
		case "phase_reached":
			s.Phase = value
		case "failure_kind":
			s.FailureKind = value
		case "summary":
			s.Summary = value
		case "commit_rationale":
			s.Rationale = value
		case "next_retry_focus":
			s.Focus = value
		default:
			continue
		}
		filled = true
	}
	if decisions = slices.Compact(decisions); len(decisions) == 1 {
		s.Decision = decisions[0]
	}
	return s, filled
}

// readDecision goes by the first word. Only `commit` must be beyond doubt.
func readDecision(value string) Decision {
	words := statusWord().FindAllString(strings.ToLower(value), -1)
	if len(words) == 0 {
		return ""
	}
	switch words[0] {
	case "retry", "retrying":
		return TryAgain
	case "abandon", "abandoned", "abandoning":
		return Abandon
	case "blocked", "block":
		return Blocked
	case "commit":
		if !doubt().MatchString(value) {
			return Commit
		}
	}
	return ""
}

var doubt = text.Regexp(`(?i)\?|~~|n['’]t\b|\b(retry|abandon\w*|block\w*|not|never|unsafe|unsure|maybe|if|unless|false)\b|\bno\W*$`)

func oneOf(word string, allowed ...string) string {
	if value := strings.ToLower(strings.Trim(word, "`*\"'., ")); slices.Contains(allowed, value) {
		return value
	}
	return ""
}
