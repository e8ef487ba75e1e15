package migration

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
)

// Mode is the occasion of a check, which decides how much is required.
type Mode string

const (
	// PlanningSnapshot allows a plan that is still being written.
	PlanningSnapshot Mode = "planning-snapshot"
	// ReadyPublish requires a complete plan.
	ReadyPublish Mode = "ready-publish"
	// ExecutionGate requires what running a phase needs.
	ExecutionGate Mode = "execution-gate"
	// Doctor requires what the migration's status calls for.
	Doctor Mode = "doctor"
)

// Finding is one inconsistency. Every finding blocks the migration.
type Finding struct {
	// Code names the kind, such as "missing-plan".
	Code string
	// Path is absolute.
	Path    string
	Message string
}

type findings []Finding

func (f *findings) add(code, path, format string, args ...any) {
	*f = append(*f, Finding{code, path, fmt.Sprintf(format, args...)})
}

// Check gives what is wrong with the migration.
func (m Migration) Check(mode Mode) []Finding {
	var f findings
	manifest := m.path(manifestFile)
	if errors.Is(m.manifestErr, fs.ErrNotExist) {
		f.add("missing-manifest", manifest, "Migration manifest is missing.")
		return f
	} else if m.Manifest == nil {
		f.add("invalid-manifest", manifest, "%v", m.manifestErr)
		return f
	}
	if m.Manifest.Name != m.Slug {
		f.add("manifest-slug-mismatch", manifest, "Manifest name '%s' does not match directory slug '%s'.", m.Manifest.Name, m.Slug)
	}
	m.checkTimestamps(&f)
	m.checkDuplicateDocs(&f)
	runnable := m.Manifest.Status.Runnable()
	if (mode == ReadyPublish || runnable && mode != PlanningSnapshot) && !disk.Exists(m.path(planFile)) {
		f.add("missing-plan", m.path(planFile), "Ready and in-progress migrations require plan.md.")
	}
	sound := m.checkPhaseFiles(&f)
	if mode == ReadyPublish || mode == Doctor && runnable {
		m.checkComplete(&f, sound)
	} else if mode == ExecutionGate {
		m.checkHandEdits(&f, sound)
	}
	if mode == Doctor && m.Manifest.Status == Planning {
		m.checkProgress(&f)
	}
	if err := m.readOptional(goalFile, new(storedGoal)); err != nil {
		f.add("planning-state-invalid", m.path(goalFile), "%v", err)
	}
	if err := m.readOptional(approvalFile, new(storedApproval)); err != nil {
		f.add("planning-state-invalid", m.path(approvalFile), "%v", err)
	}
	return f
}

func (m Migration) checkTimestamps(f *findings) {
	for _, field := range []struct {
		key, value string
		required   bool
	}{
		{"created_at", m.Manifest.CreatedAt, true}, {"last_touch", m.Manifest.LastTouch, true},
		{"wake_up_on", m.Manifest.WakeUpOn, false}, {"cooldown_until", m.Manifest.CooldownUntil, false},
	} {
		if _, err := disk.ParseTimestamp(field.value); err != nil && (field.required || field.value != "") {
			f.add("invalid-timestamp", m.path(manifestFile), "Migration field '%s': %v.", field.key, err)
		}
	}
}

func (m Migration) checkDuplicateDocs(f *findings) {
	byNumber, byName := map[string]string{}, map[string]string{}
	for _, doc := range m.phaseFiles() {
		if first, seen := byNumber[doc.number]; seen {
			f.add("duplicate-phase-doc-index", m.path(doc.file), "Phase doc index %s is duplicated by '%s' and '%s'.", doc.number, first, doc.file)
		}
		if first, seen := byName[doc.name]; seen {
			f.add("duplicate-phase-doc-name", m.path(doc.file), "Phase doc name '%s' is duplicated by '%s' and '%s'.", doc.name, first, doc.file)
		}
		byNumber[doc.number], byName[doc.name] = doc.file, doc.file
	}
}

// checkPhaseFiles gives the files that are safe to read.
func (m Migration) checkPhaseFiles(f *findings) (sound []string) {
	dir, _ := disk.Resolve(m.Dir)
	for _, phase := range m.Manifest.Phases {
		path := m.Dir + "/" + phase.File
		if filepath.Clean(phase.File) == "." || filepath.IsAbs(phase.File) || slices.Contains(strings.Split(phase.File, "/"), "..") {
			f.add("invalid-phase-file-reference", path, "Phase file reference '%s' must stay inside the migration directory.", phase.File)
			continue
		}
		real, _ := disk.Resolve(path)
		info, err := os.Lstat(path)
		switch _, inside := disk.Within(dir, real); {
		case err != nil:
			f.add("missing-phase-file", path, "Manifest phase file '%s' is missing.", phase.File)
		case !inside:
			f.add("phase-file-escapes-migration", path, "Phase file '%s' resolves outside the migration directory.", phase.File)
		case !info.Mode().IsRegular() || real != filepath.Join(dir, phase.File):
			f.add("phase-file-not-regular", path, "Phase file '%s' must be a regular file, reached without a link.", phase.File)
		default:
			sound = append(sound, phase.File)
		}
	}
	return sound
}

func (m Migration) checkComplete(f *findings, soundFiles []string) {
	if len(m.Manifest.Phases) == 0 {
		f.add("missing-manifest-phases", m.path(manifestFile), "A ready migration requires at least one phase.")
	} else if m.Manifest.CurrentPhase == "" {
		f.add("invalid-current-phase", m.path(manifestFile), "A ready migration requires current_phase to name a phase.")
	}
	m.checkHandEdits(f, soundFiles)
	for _, file := range soundFiles {
		source, err := m.Read(file)
		if err != nil {
			f.add("phase-file-not-regular", m.path(file), "%v", err)
			continue
		}
		for _, title := range []string{"Precondition", "Definition of Done"} {
			if _, found := parsePhaseDoc(source).section(title); !found {
				code := "missing-phase-" + strings.ReplaceAll(strings.ToLower(title), " ", "-")
				f.add(code, m.path(file), "Phase docs require a ## %s section before ready publish.", title)
			}
		}
	}
}

// checkHandEdits finds what a run would otherwise pass over in silence.
func (m Migration) checkHandEdits(f *findings, soundFiles []string) {
	for _, doc := range m.phaseFiles() {
		if !slices.ContainsFunc(m.Manifest.Phases, func(p Phase) bool { return p.Name == doc.name }) {
			f.add("phase-doc-not-in-manifest", m.path("phase-*-"+doc.name+".md"), "Phase doc '%s' is not represented in manifest phases.", doc.name)
		}
	}
	for _, phase := range m.Manifest.Phases {
		if phase.Done || !slices.Contains(soundFiles, phase.File) {
			continue
		}
		if _, err := m.documented(phase); err != nil {
			f.add("invalid-phase-effort", m.path(phase.File), "%v", err)
		}
	}
}

func (m Migration) checkProgress(f *findings) {
	switch progress, err := m.Progress(); {
	case errors.Is(err, fs.ErrNotExist):
		f.add("planning-state-missing", m.path(stateFile), "Planning migration is missing .planning/state.json.")
	case err != nil:
		f.add("planning-state-invalid", m.path(stateFile), "%v", err)
	case progress.Next().Terminal():
		f.add("planning-state-invalid", m.path(stateFile), "Planning has ended in '%s', yet the status is still planning.", progress.Next())
	}
}
