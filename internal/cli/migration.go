package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/report"
	"continuous-refactoring/migration"
)

func migrationCommands() []*command {
	located := []string{"repo-root", "live-migrations-dir"}
	committing := slices.Concat(located, []string{"commit-message-prefix", "validation-timeout", "worktree-setup"})
	planned := slices.Concat(committing, agentFlags, sandboxFlags, []string{"timeout", "idle-timeout", "max-limit-wait", "show-agent-logs"})
	return []*command{{
		name: "migration new", operands: "[GOAL]", summary: "Start a plan for work that is too big for one commit",
		about: "Creates a migration for GOAL, runs its first planning step and commits that. Runs take it from there. With --plan, one call turns your own plan into phases, and its first line can stand for GOAL.",
		flags: slices.Concat(planned, []string{"plan", "paths", "scope-instruction", "default-effort", "max-allowed-effort"}), run: newMigration,
		examples: []string{`migration new "Split the store from the cache" --with claude --model opus`, "migration new --plan plan.md --with claude --model opus"},
	}, {
		name: "migration list", summary: "List the migrations",
		about: "Prints one tab-separated line for each migration, broken ones included.",
		flags: slices.Concat(located, []string{"status", "awaiting-review", "no-headers", "json"}), run: listMigrations,
		examples: []string{"migration list", "migration list --awaiting-review --no-headers"},
	}, {
		name: "migration show", operands: "TARGET", summary: "Show a migration, and what it is waiting for",
		about: "Prints the goal, the phases and the command that lets it go on. TARGET is a slug, or the path of its directory.",
		flags: slices.Concat(located, []string{"json"}), run: showMigration, examples: []string{"migration show SLUG"},
	}, {
		name: "migration doctor", operands: "[TARGET]", summary: "Check the files of migrations",
		about: "Prints one tab-separated line for each finding, and exits 1 if there is one. It changes nothing.",
		flags: slices.Concat(located, []string{"all", "json"}), run: doctorMigrations, examples: []string{"migration doctor --all"},
	}, {
		name: "migration review", operands: "TARGET", summary: "Approve a waiting migration, alone or with an agent",
		about: "With --approve, records your approval. Otherwise an agent takes you through the plan; without a terminal it reviews alone. The result is committed.",
		flags: slices.Concat(planned, []string{"approve"}), run: reviewMigration,
		examples: []string{"migration review SLUG --approve", "migration review SLUG --with claude --model opus"},
	}, {
		name: "migration refine", operands: "TARGET", summary: "Send a plan back with your feedback",
		about: "Has the agent revise a plan whose phases have not begun, and commits that. Runs then review it again.",
		flags: slices.Concat(planned, []string{"message", "file"}), run: refineMigration,
		examples: []string{`migration refine SLUG --message "Keep the old name" --with codex --model gpt-5`},
	}, {
		name: "migration wake", operands: "TARGET", summary: "End a migration's deferral now",
		about: "Clears both timers, and commits that.", flags: committing, run: wakeMigration, examples: []string{"migration wake SLUG"},
	}, {
		name: "migration skip", operands: "TARGET", summary: "End a migration without finishing it",
		about: "Marks it skipped with your reason, and commits that. Phases that have landed stay.",
		flags: slices.Concat(committing, []string{"reason"}), run: skipMigration, examples: []string{`migration skip SLUG --reason "No longer needed"`},
	}}
}

// liveDir gives the live migrations directory from the project's root, or "".
func (in *invocation) liveDir(w *workplace) (string, error) {
	location := in.liveMigrationsDir
	if location == "" && w.project != nil {
		location = w.project.LiveMigrationsDir
	}
	if location == "" {
		return "", nil
	}
	path, err := w.inside("the live migrations dir", location)
	relative, _ := disk.Within(w.dir, path)
	return relative, err
}

func noLiveDir(w *workplace) error {
	return fmt.Errorf("%s has no live migrations dir; choose one with `%s init --live-migrations-dir migrations`", w.dir, program)
}

// live gives the project's migrations. code is the exit code if it has no place
// for any.
func (in *invocation) live(code int) (migration.Live, error) {
	w, err := in.workplace()
	if err != nil {
		return migration.Live{}, err
	}
	in.loadTaste(w) // Only for its warning.
	dir, err := in.liveDir(w)
	if err == nil && dir == "" {
		err = noLiveDir(w)
	}
	if err != nil {
		return migration.Live{}, &exitError{code, err}
	}
	return migration.Live{Root: w.dir, Dir: dir}, nil
}

// named gives the migration that the operand names, by slug or else by path.
func (in *invocation) named() (migration.Migration, error) {
	live, err := in.live(2)
	if err != nil {
		return migration.Migration{}, err
	}
	all, err := live.List()
	if err != nil {
		return migration.Migration{}, err
	}
	target := in.operands[0]
	var slugs []string
	for _, m := range all {
		if slugs = append(slugs, m.Slug); m.Slug == target {
			return m, nil
		}
	}
	cwd, _ := os.Getwd()
	for _, base := range []string{live.Root, cwd} {
		path := disk.From(base, target)
		parent, _ := disk.Resolve(filepath.Dir(path))
		if i := slices.Index(slugs, filepath.Base(path)); i >= 0 && parent == filepath.Dir(all[i].Dir) && !slices.Contains(strings.Split(target, "/"), "..") {
			return all[i], nil
		}
	}
	return migration.Migration{}, badUsage("there is no migration %q in %s%s\nRun `%s migration list` for their names.", target, live.Dir, hint("", target, slugs), program)
}

func listMigrations(in *invocation) error {
	live, err := in.live(1)
	if err != nil {
		return err
	}
	all, err := live.List()
	if err != nil {
		return err
	}
	rows := []report.MigrationRow{}
	for _, m := range all {
		if row := report.RowOf(m); (in.status == "" || row.Status == in.status) && (row.AwaitingReview || !in.awaitingReview) {
			rows = append(rows, row)
		}
	}
	if !in.json && !in.noHeaders {
		in.say(in.Stdout, "%s", report.MigrationHeader)
	}
	return printRows(in, rows)
}

func showMigration(in *invocation) error {
	m, err := in.named()
	if err != nil {
		return err
	}
	return in.print(report.ViewOf(m, time.Now()))
}

func doctorMigrations(in *invocation) error {
	if in.all == (len(in.operands) == 1) {
		return in.usageError("migration doctor needs either a TARGET or --all")
	}
	rows, err := in.migrationFindings()
	if err == nil {
		err = printRows(in, rows)
	}
	if err == nil && len(rows) > 0 {
		return &exitError{code: 1}
	}
	return err
}

func (in *invocation) migrationFindings() ([]report.FindingRow, error) {
	if !in.all {
		m, err := in.named()
		if err != nil {
			return nil, err
		}
		return report.FindingRows(m.Slug, m.Check(migration.Doctor)), nil
	}
	live, err := in.live(2)
	if err != nil {
		return nil, err
	}
	all, err := live.List()
	rows := []report.FindingRow{}
	for _, m := range all {
		rows = append(rows, report.FindingRows(m.Slug, m.Check(migration.Doctor))...)
	}
	return append(rows, report.FindingRows("__transactions__", live.Leftovers())...), err
}
