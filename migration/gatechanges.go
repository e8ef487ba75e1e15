package migration

import (
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// approvalFile holds the gate changes that a person approved, by phase name.
const approvalFile = planningDir + "/gate-changes.json"

type storedApproval struct {
	Version int                 `json:"schema_version"`
	Phases  map[string][]string `json:"phases"`
}

// ApprovedGateChanges gives the tests and gate files that a phase's document
// lists, if a person has approved exactly that list.
func (m Migration) ApprovedGateChanges(phase Phase) []string {
	var stored storedApproval
	listed := m.gateChanges(phase)
	if m.readOptional(approvalFile, &stored) != nil || !slices.Equal(listed, stored.Phases[phase.Name]) {
		return nil // Check reports a damaged file.
	}
	return listed
}

// UnapprovedGateChanges says which lists of the phases still to run need a
// person's approval, or gives "".
func (m Migration) UnapprovedGateChanges() string {
	if m.Manifest == nil {
		return ""
	}
	var lists []string
	for _, phase := range m.Manifest.Phases {
		if listed := m.gateChanges(phase); !phase.Done && len(listed) > 0 && m.ApprovedGateChanges(phase) == nil {
			lists = append(lists, fmt.Sprintf("%s lists %s", phase.File, strings.Join(listed, ", ")))
		}
	}
	if len(lists) == 0 {
		return ""
	}
	return "Gate changes need a person's approval: " + strings.Join(lists, "; ")
}

// ApproveGateChanges records, in a workspace, a person's approval of the lists
// as they now stand.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m Migration) ApproveGateChanges() error {
	stored := storedApproval{stateVersion, map[string][]string{}}
	for _, phase := range m.Manifest.Phases {
		if listed := m.gateChanges(phase); len(listed) > 0 {
			stored.Phases[phase.Name] = listed
		}
	}
	if len(stored.Phases) == 0 && !disk.Exists(m.path(approvalFile)) {
		return nil
	}
	return disk.WriteJSON(m.path(approvalFile), stored)
}

var (
	bullet  = text.Regexp(`^(?:[-*+•]|\d+[.)])\s+(.+)`)
	bold    = text.Regexp(`^\*\*([^*/][^*]*)\*\*`)
	nothing = text.Regexp("(?i)^[`*_(]*(?:none|n/a)[`*_).,;:]*(?:\\s|$)")
	quoted  = text.Regexp("^(?:`([^`]+)`|\"([^\"]+)\")(,? and |, *)?")
	aside   = text.Regexp(`\s+(?:--?\s|[—–(#])|[:;]\s|—`)
	// codeLike tells a path, glob or identifier from the first word of a test
	// name that has spaces.
	codeLike = text.Regexp(`[/*_]|\.\w|^\w+[A-Z]|^[A-Z]\w+file$`)
)

// gateChanges gives the list under ## Gate Changes, sorted, so that its order
// and its explanations can change without a new approval.
func (m Migration) gateChanges(phase Phase) (listed []string) {
	source, _ := m.Read(phase.File) // Check reports an unreadable one.
	lines, _ := parsePhaseDoc(source).section("Gate Changes")
	for _, line := range lines {
		if match := bullet().FindStringSubmatch(line); match != nil && !nothing().MatchString(match[1]) {
			listed = append(listed, namesIn(bold().ReplaceAllString(match[1], "$1"))...)
		}
	}
	slices.Sort(listed)
	return slices.Compact(listed)
}

// namesIn gives the names that a bullet starts with. Those in its explanation
// do not count.
func namesIn(item string) (names []string) {
	for match := quoted().FindStringSubmatch(item); match != nil; match = quoted().FindStringSubmatch(item) {
		if names, item = append(names, match[1]+match[2]), item[len(match[0]):]; match[3] == "" {
			break
		}
	}
	if len(names) > 0 {
		return names
	}
	head := strings.TrimRight(aside().Split(item, 2)[0], ".: ")
	for word := range strings.FieldsSeq(head) {
		name, more := strings.CutSuffix(word, ",")
		if !codeLike().MatchString(name) {
			break
		}
		if names = append(names, strings.Trim(name, "`")); !more {
			break
		}
	}
	if len(names) == 0 && head != "" {
		return []string{head}
	}
	return names
}
