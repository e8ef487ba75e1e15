package migration

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
)

// Status is the stage of a migration's life.
type Status string

// A migration with some phases done stays Ready; InProgress is only read.
const (
	Planning   Status = "planning"
	Ready      Status = "ready"
	InProgress Status = "in-progress"
	Skipped    Status = "skipped"
	Done       Status = "done"
)

// Runnable reports whether a migration with this status has phases to run.
func (s Status) Runnable() bool { return s == Ready || s == InProgress }

// Manifest is manifest.json. Timestamps are as stored, and "" is unset.
type Manifest struct {
	Name                 string
	CreatedAt, LastTouch string
	Status               Status
	// CurrentPhase is a phase's name, or "".
	CurrentPhase            string
	Phases                  []Phase
	AwaitingReview          bool
	ReviewReason            string
	WakeUpOn, CooldownUntil string

	unknown disk.Fields
}

// Phase is one step of a migration, which lands as one commit.
type Phase struct {
	Name string
	// File is relative to the migration.
	File         string
	Done         bool
	Precondition string
	// RequiredEffort is "" if any will do.
	RequiredEffort agent.Effort
	EffortReason   string

	unknown disk.Fields
}

// manifestVersion is what a manifest without a schema_version has.
const manifestVersion = 1

type storedManifest struct {
	Name           string          `json:"name"`
	CreatedAt      string          `json:"created_at"`
	LastTouch      string          `json:"last_touch"`
	Status         Status          `json:"status"`
	CurrentPhase   json.RawMessage `json:"current_phase"`
	Phases         []disk.Fields   `json:"phases"`
	AwaitingReview bool            `json:"awaiting_human_review"`
	ReviewReason   *string         `json:"human_review_reason"`
	WakeUpOn       *string         `json:"wake_up_on"`
	CooldownUntil  *string         `json:"cooldown_until"`
}

type storedPhase struct {
	Name           string  `json:"name"`
	File           string  `json:"file"`
	Done           bool    `json:"done"`
	Precondition   string  `json:"precondition"`
	RequiredEffort *string `json:"required_effort"`
	EffortReason   *string `json:"effort_reason"`
}

// problem is a fault in the words of the Python tool, which scripts match.
type problem string

func (p problem) Error() string { return string(p) }

func problemf(format string, args ...any) error { return problem(fmt.Sprintf(format, args...)) }

func loadManifest(path string) (*Manifest, error) {
	source, err := disk.ReadText(path, fileLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var fields disk.Fields
	var stored storedManifest
	var format struct {
		Version int `json:"schema_version"`
	}
	if err == nil {
		json.Unmarshal([]byte(source), &format) // Damage is reported next.
		err = cmp.Or(disk.CheckVersion("it", format.Version, manifestVersion), disk.Decode(source, &fields), disk.Decode(source, &stored))
	}
	if err != nil {
		return nil, problemf("Could not parse manifest %s: %v", path, err)
	}
	if key := missing(fields, "name", "created_at", "last_touch", "status", "current_phase"); key != "" {
		return nil, problemf("Migration field '%s' is required", key)
	}
	return stored.manifest(fields)
}

// missing gives the first key that is absent or null.
func missing(fields disk.Fields, keys ...string) string {
	for _, key := range keys {
		if value, ok := fields[key]; !ok || string(value) == "null" {
			return key
		}
	}
	return ""
}

func (s storedManifest) manifest(fields disk.Fields) (*Manifest, error) {
	m := &Manifest{
		Name: s.Name, CreatedAt: s.CreatedAt, LastTouch: s.LastTouch, Status: Status(strings.ToLower(strings.TrimSpace(string(s.Status)))),
		AwaitingReview: s.AwaitingReview, ReviewReason: disk.Value(s.ReviewReason),
		WakeUpOn: disk.Value(s.WakeUpOn), CooldownUntil: disk.Value(s.CooldownUntil), unknown: fields,
	}
	if !slices.Contains([]Status{Planning, Ready, InProgress, Skipped, Done}, m.Status) {
		return nil, problemf("Unknown migration status: '%s'", s.Status)
	}
	seen := map[string]bool{}
	for i, fields := range s.Phases {
		phase, err := decodePhase(fields)
		if err != nil {
			return nil, problemf("Migration phase %d: %v", i+1, err)
		}
		if seen[phase.Name] {
			return nil, problemf("Duplicate phase names are not allowed: %s", phase.Name)
		}
		seen[phase.Name], m.Phases = true, append(m.Phases, phase)
	}
	var legacyIndex int
	switch {
	case json.Unmarshal(s.CurrentPhase, &legacyIndex) == nil:
		if legacyIndex >= 0 && legacyIndex < len(m.Phases) {
			m.CurrentPhase = m.Phases[legacyIndex].Name
		}
	case json.Unmarshal(s.CurrentPhase, &m.CurrentPhase) != nil:
		return nil, problem("Migration field 'current_phase' must be a phase's name")
	case m.CurrentPhase != "" && !seen[m.CurrentPhase]:
		return nil, problemf("Migration field 'current_phase' names an unknown phase: '%s'", m.CurrentPhase)
	}
	return m, nil
}

func decodePhase(fields disk.Fields) (Phase, error) {
	if legacy, ok := fields["ready_when"]; ok && fields["precondition"] == nil {
		fields["precondition"] = legacy
	}
	delete(fields, "ready_when")
	if key := missing(fields, "name", "file", "done", "precondition"); key != "" {
		return Phase{}, fmt.Errorf("field '%s' is required", key)
	}
	var s storedPhase
	source, err := json.Marshal(fields)
	if err == nil {
		err = disk.Decode(string(source), &s)
	}
	phase := Phase{Name: s.Name, File: s.File, Done: s.Done, Precondition: s.Precondition, EffortReason: disk.Value(s.EffortReason), unknown: fields}
	if err == nil && s.RequiredEffort != nil {
		phase.RequiredEffort, err = agent.ParseEffort(*s.RequiredEffort)
	}
	return phase, err
}

func (m *Manifest) save(path string) error {
	cursor, _ := json.Marshal(m.CurrentPhase) // A string always encodes.
	stored := storedManifest{
		Name: m.Name, CreatedAt: m.CreatedAt, LastTouch: m.LastTouch, Status: m.Status, CurrentPhase: cursor, Phases: []disk.Fields{},
		AwaitingReview: m.AwaitingReview, ReviewReason: disk.Nullable(m.ReviewReason),
		WakeUpOn: disk.Nullable(m.WakeUpOn), CooldownUntil: disk.Nullable(m.CooldownUntil),
	}
	for _, p := range m.Phases {
		fields, err := disk.Overlay(p.unknown, storedPhase{
			Name: p.Name, File: p.File, Done: p.Done, Precondition: p.Precondition,
			RequiredEffort: disk.Nullable(string(p.RequiredEffort)), EffortReason: disk.Nullable(p.EffortReason),
		})
		if err != nil {
			return err
		}
		stored.Phases = append(stored.Phases, fields)
	}
	fields, err := disk.Overlay(m.unknown, stored)
	if err != nil {
		return err
	}
	return disk.WriteJSON(path, fields)
}

// Current gives the phase under the cursor, or nil.
func (m *Manifest) Current() *Phase {
	if i := m.cursor(); i >= 0 {
		return &m.Phases[i]
	}
	return nil
}

func (m *Manifest) cursor() int {
	return slices.IndexFunc(m.Phases, func(p Phase) bool { return p.Name == m.CurrentPhase })
}
