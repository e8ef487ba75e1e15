package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/standing"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/migration"
)

// MigrationRow is a line of `migration list`.
type MigrationRow struct {
	Slug           string  `json:"slug"`
	Status         string  `json:"status"`
	Cursor         *string `json:"cursor"`
	AwaitingReview bool    `json:"awaiting_review"`
	LastTouch      *string `json:"last_touch"`
	Cooldown       *string `json:"cooldown"`
	Reason         *string `json:"reason"`
}

// MigrationHeader names the columns of MigrationRow.
const MigrationHeader = "slug\tstatus\tcursor\tawaiting_review\tlast_touch\tcooldown\treason"

// RowOf describes a migration, sound or not.
func RowOf(m migration.Migration) MigrationRow {
	f := m.Manifest
	if f == nil {
		finding := m.Check(migration.Doctor)[0]
		if finding.Code == "invalid-manifest" {
			finding.Code += ": " + finding.Message
		}
		return MigrationRow{Slug: m.Slug, Status: "invalid-manifest", Cursor: disk.Nullable("blocked"), Reason: &finding.Code}
	}
	cursor, reason := "", f.ReviewReason
	if f.Status == migration.Planning {
		switch progress, err := m.Progress(); {
		case errors.Is(err, fs.ErrNotExist):
			cursor, reason = "planning:blocked", "planning-state-missing"
		case err != nil:
			cursor, reason = "planning:blocked", "planning-state-invalid"
		default:
			cursor = "planning:" + string(progress.Next())
		}
	} else if phase := f.Current(); phase != nil && f.Status.Runnable() {
		cursor = phase.File
	}
	return MigrationRow{m.Slug, string(f.Status), disk.Nullable(cursor), f.AwaitingReview, disk.Nullable(f.LastTouch), disk.Nullable(f.CooldownUntil), disk.Nullable(reason)}
}

func (r MigrationRow) String() string {
	awaiting := "no"
	if r.AwaitingReview {
		awaiting = "yes"
	}
	return tabbed(r.Slug, r.Status, disk.Value(r.Cursor), awaiting, disk.Value(r.LastTouch), disk.Value(r.Cooldown), disk.Value(r.Reason))
}

func tabbed(cells ...string) string {
	for i, cell := range cells {
		cells[i] = cmp.Or(text.Line(cell), "(none)")
	}
	return strings.Join(cells, "\t")
}

// FindingRow is a line of `migration doctor`.
type FindingRow struct {
	Slug     string `json:"slug"`
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Path     string `json:"path"`
	Message  string `json:"message"`
}

// FindingRows gives findings under a slug.
func FindingRows(slug string, findings []migration.Finding) []FindingRow {
	rows := []FindingRow{}
	for _, f := range findings {
		rows = append(rows, FindingRow{slug, "error", f.Code, f.Path, f.Message})
	}
	return rows
}

func (r FindingRow) String() string { return tabbed(r.Slug, r.Severity, r.Code, r.Path, r.Message) }

// MigrationView is what `migration show` tells.
type MigrationView struct {
	Slug      string      `json:"slug"`
	Goal      string      `json:"goal"`
	Status    string      `json:"status"`
	Directory string      `json:"directory"`
	Phases    []PhaseView `json:"phases"`
	event.Hold
	Findings []FindingRow `json:"findings"`
}

// PhaseView is a phase with its state: "done", "next" or "to do".
type PhaseView struct {
	Name           string  `json:"name"`
	File           string  `json:"file"`
	State          string  `json:"state"`
	Precondition   string  `json:"precondition"`
	RequiredEffort *string `json:"required_effort"`
	DoneCheck      *string `json:"done_check"`
}

// ViewOf describes one migration in full.
func ViewOf(m migration.Migration, now time.Time) MigrationView {
	st := standing.Of(m, "", now)
	v := MigrationView{
		Slug: m.Slug, Goal: m.Goal().Description, Status: st.Status, Directory: m.Dir, Phases: []PhaseView{},
		Hold: st.Hold, Findings: FindingRows(m.Slug, m.Check(migration.Doctor)),
	}
	if v.Command != "" {
		v.Command = "continuous-refactoring " + v.Command
	}
	for _, phase := range disk.Value(m.Manifest).Phases {
		state := "to do"
		if phase.Done {
			state = "done"
		} else if phase.Name == m.Manifest.CurrentPhase && m.Manifest.Status.Runnable() {
			state = "next"
		}
		document, _ := m.Read(phase.File) // An unreadable one is among the findings.
		v.Phases = append(v.Phases, PhaseView{phase.Name, phase.File, state, phase.Precondition, disk.Nullable(string(phase.RequiredEffort)), disk.Nullable(goal.DoneCheck(document))})
	}
	return v
}

var waitingFor = map[string]string{
	"nothing": "nothing", "run": "a run", "effort": "a run", "review": "your review", "timer": "its timer", "repair": "a repair",
}

func (v MigrationView) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\nGoal:    %s\nStatus:  %s\nFiles:   %s\n\n", v.Slug, text.Line(v.Goal), v.Status, v.Directory)
	for i, phase := range v.Phases {
		fmt.Fprintf(&out, "  %d. %-7s %s (%s)\n", i+1, "["+phase.State+"]", text.Line(phase.Name), text.Line(phase.File))
		if phase.DoneCheck != nil {
			fmt.Fprintf(&out, "             done when: %s\n", text.Line(*phase.DoneCheck))
		}
	}
	if len(v.Phases) == 0 {
		out.WriteString("  No phases yet.\n")
	}
	fmt.Fprintf(&out, "\nWaiting for %s: %s", waitingFor[v.For], text.Line(v.Reason))
	if v.Command != "" {
		out.WriteString("\n  " + v.Command)
	}
	return out.String()
}
