package migration

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/text"
)

var phaseFileName = text.Regexp(`^phase-(\d+)-(.+)\.md$`)

// phaseFile is a top-level phase-<number>-<name>.md.
type phaseFile struct{ file, number, name string }

// phaseFiles lists the phase documents in numeric order.
func (m Migration) phaseFiles() []phaseFile {
	entries, _ := os.ReadDir(m.Dir)
	var files []phaseFile
	for _, entry := range entries {
		if match := phaseFileName().FindStringSubmatch(entry.Name()); match != nil {
			files = append(files, phaseFile{file: match[0], number: cmp.Or(strings.TrimLeft(match[1], "0"), "0"), name: match[2]})
		}
	}
	slices.SortStableFunc(files, func(a, b phaseFile) int {
		return cmp.Or(cmp.Compare(len(a.number), len(b.number)), cmp.Compare(a.number, b.number))
	})
	return files
}

// phaseDoc is a phase document's text, line by line and trimmed.
type phaseDoc []string

func parsePhaseDoc(source string) phaseDoc {
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}

func heading(line string) (title string, ok bool) {
	words := strings.Fields(line)
	if len(words) < 2 || words[0] != "##" {
		return "", false
	}
	return strings.TrimRight(strings.Join(words[1:], " "), ": #"), true
}

// section gives the lines that are not blank under a heading, in any letter case.
func (d phaseDoc) section(title string) (lines []string, found bool) {
	for _, line := range d {
		switch name, isHeading := heading(line); {
		case isHeading && found:
			return lines, true
		case isHeading:
			found = strings.EqualFold(name, title)
		case found && line != "":
			lines = append(lines, line)
		}
	}
	return lines, found
}

// field reads a section, else the rest of the first line that starts with label.
func (d phaseDoc) field(title, label string) string {
	if lines, _ := d.section(title); len(lines) > 0 {
		return strings.Join(lines, " ")
	}
	for _, line := range d {
		if name, value, ok := strings.Cut(line, ":"); ok && strings.EqualFold(name, label) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func (d phaseDoc) phase(f phaseFile) (phase Phase, err error) {
	phase = Phase{
		Name: f.name, File: f.file, EffortReason: d.field("Effort Reason", "effort_reason"),
		Precondition: cmp.Or(d.field("Precondition", "precondition"), "The prerequisites in "+f.file+" are met."),
	}
	if words := strings.Fields(d.field("Required Effort", "required_effort")); len(words) > 0 {
		if phase.RequiredEffort, err = agent.ParseEffort(strings.Trim(words[0], "`*.,;:")); err != nil {
			return phase, fmt.Errorf("%s: %w", f.file, err)
		}
	}
	return phase, nil
}

// documented gives a phase as its document now describes it.
func (m Migration) documented(phase Phase) (Phase, error) {
	source, _ := m.Read(phase.File) // Check reports an unreadable one.
	return parsePhaseDoc(source).phase(phaseFile{file: phase.File, name: phase.Name})
}

// NextPhase gives the first phase from the cursor on that is not done, or nil.
// Its effort is the higher of the manifest's and the document's, since a person
// may have edited either.
func (m Migration) NextPhase() *Phase {
	for _, phase := range m.Manifest.Phases[max(m.Manifest.cursor(), 0):] {
		if phase.Done {
			continue
		}
		if doc, err := m.documented(phase); err == nil && doc.RequiredEffort != "" && (phase.RequiredEffort == "" || doc.RequiredEffort.Above(phase.RequiredEffort)) {
			phase.RequiredEffort, phase.EffortReason = doc.RequiredEffort, doc.EffortReason
		}
		return &phase
	}
	return nil
}

// DiscoverPhases rebuilds the manifest's phases from the phase documents, with
// none done and the cursor on the first. An approval was of the old plan, so it
// is dropped.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m Migration) DiscoverPhases() error {
	var phases []Phase
	for _, f := range m.phaseFiles() {
		source, err := m.Read(f.file)
		if err != nil {
			return err
		}
		phase, err := parsePhaseDoc(source).phase(f)
		if err != nil {
			return err
		}
		named := func(p Phase) bool { return p.Name == f.name }
		if slices.ContainsFunc(phases, named) {
			return fmt.Errorf("two phase documents are named %q", f.name)
		}
		if i := slices.IndexFunc(m.Manifest.Phases, named); i >= 0 {
			phase.unknown = m.Manifest.Phases[i].unknown
		}
		phases = append(phases, phase)
	}
	m.Manifest.Phases, m.Manifest.CurrentPhase = phases, ""
	if len(phases) > 0 {
		m.Manifest.CurrentPhase = phases[0].Name
	}
	return os.RemoveAll(m.path(approvalFile))
}
