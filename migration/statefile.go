package migration

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
)

const stateVersion = 1

// storedState is .planning/state.json. It can have no further key, because the
// Python tool refuses one that it does not know.
type storedState struct {
	Version        int             `json:"schema_version"`
	Target         string          `json:"target"`
	StartedAt      string          `json:"started_at"`
	UpdatedAt      string          `json:"updated_at"`
	Next           Step            `json:"next_step"`
	Steps          []completedStep `json:"completed_steps"`
	Feedback       []feedback      `json:"feedback"`
	ReviewFindings *string         `json:"review_findings"`
	FinalDecision  *Outcome        `json:"final_decision"`
	FinalReason    *string         `json:"final_reason"`
	Anchors        []int           `json:"revision_base_step_counts"`
	LegacyAnchor   *int            `json:"revision_base_step_count,omitempty"`
}

type completedStep struct {
	Name        Step    `json:"name"`
	CompletedAt string  `json:"completed_at"`
	Outcome     Outcome `json:"outcome"`
	Outputs     struct {
		Stdout string `json:"stdout"`
	} `json:"outputs"`
	Agent  string `json:"agent,omitempty"`
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
}

type feedback struct {
	ReceivedAt string `json:"received_at"`
	Source     string `json:"source"`
	Text       string `json:"text"`
}

// UnmarshalJSON also reads the legacy form, a bare string.
func (f *feedback) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &f.Text) == nil {
		f.Source = "message"
		return nil
	}
	type plain feedback
	if err := decodeStrictly(data, (*plain)(f)); err != nil || f.Source == "message" || f.Source == "file" {
		return err
	}
	return fmt.Errorf("unknown feedback source %q", f.Source)
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func (s storedState) position() position {
	return position{next: s.Next, findings: disk.Value(s.ReviewFindings), decision: disk.Value(s.FinalDecision)}
}

func (s *storedState) moveTo(p position) {
	s.Next, s.ReviewFindings, s.FinalDecision = p.next, disk.Nullable(p.findings), disk.Nullable(p.decision)
}

// readState checks all but the files that the state refers to.
func (m Migration) readState() (s storedState, err error) {
	source, err := m.Read(stateFile)
	if err != nil {
		return s, err
	}
	var fields disk.Fields
	if err = disk.Decode(source, &fields); err == nil {
		json.Unmarshal(fields["schema_version"], &s.Version) // A wrong type is reported next.
		err = cmp.Or(disk.CheckVersion("it", s.Version, stateVersion), decodeStrictly([]byte(source), &s))
	}
	if err != nil {
		return s, problemf("Could not parse planning state %s: %v", m.path(stateFile), err)
	}
	key := missing(fields, "schema_version", "target", "started_at", "updated_at", "next_step", "completed_steps", "feedback")
	switch {
	case key != "":
		return s, problemf("Planning state field '%s' is required", key)
	case s.Version != stateVersion:
		return s, problemf("Planning state has the unknown schema_version %d", s.Version)
	case s.LegacyAnchor != nil && fields["revision_base_step_counts"] != nil:
		return s, problem("Planning state has both forms of revision anchor")
	case (s.FinalDecision == nil) != (disk.Value(s.FinalReason) == ""):
		return s, problem("Planning state needs both final_decision and final_reason, or neither")
	case s.LegacyAnchor != nil:
		s.Anchors, s.LegacyAnchor = []int{*s.LegacyAnchor}, nil
	}
	replayed, err := replay(s.Steps, s.Anchors)
	return s, cmp.Or(err, replayed.check(s))
}

// outputFile gives a stored path, which is from the project's root, as a path
// inside the migration.
func (m Migration) outputFile(stored string) (string, error) {
	name, inside := strings.CutPrefix(path.Clean(stored), m.home+"/")
	if !inside || slices.Contains(strings.Split(stored, "/"), "..") {
		return "", problemf("Planning output '%s' must stay inside %s", stored, m.home)
	}
	if info, err := os.Lstat(m.path(name)); err != nil || !info.Mode().IsRegular() {
		return "", problemf("Planning output '%s' is missing or is not a regular file", stored)
	}
	return name, nil
}

func (m Migration) writeState(s storedState) error {
	s.Steps, s.Feedback, s.Anchors = append([]completedStep{}, s.Steps...), append([]feedback{}, s.Feedback...), append([]int{}, s.Anchors...)
	return disk.WriteJSON(m.path(stateFile), s)
}

// Rehome mends the migrations after their directory was moved here from
// another, also relative to Root: planning state holds paths from there.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (l Live) Rehome(from string) error {
	all, err := l.List()
	for _, m := range all {
		s, readErr := m.readState()
		if errors.Is(readErr, fs.ErrNotExist) || errors.As(readErr, new(problem)) {
			continue
		}
		move := func(stored string) string {
			if rest, ok := strings.CutPrefix(stored, filepath.Join(from, m.Slug)+"/"); ok {
				return path.Join(m.home, rest)
			}
			return stored
		}
		for i := range s.Steps {
			s.Steps[i].Outputs.Stdout = move(s.Steps[i].Outputs.Stdout)
		}
		s.ReviewFindings = disk.Nullable(move(disk.Value(s.ReviewFindings)))
		if err = cmp.Or(err, readErr); err == nil {
			err = m.writeState(s)
		}
	}
	return err
}
