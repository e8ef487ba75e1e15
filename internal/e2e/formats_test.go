package e2e

import (
	"regexp"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

const sampleProject = "projects/fc8bc751-b7ef-4d60-b4cc-d4f9e9d4a718/"

func TestEveryStoredFormatOpensAndANewerOneIsRefused(t *testing.T) {
	const ready = "migrations/ready-20261225T103047/"
	const once = "run-once " + testenv.Stubbed
	type format struct{ sample, place, setup, command, shows string }
	each(t, map[string]format{
		"registry": {"../compat/state/manifest.json", "STATE/manifest.json", "", "migration list", "ready-2026"},
		"history":  {"history-v1.jsonl", "STATE/" + sampleProject + "history.jsonl", "", once + "--no-migrations --paths a.txt --dry-run", "inlined the helper"},
		"settings": {"config-v1.json", settingsFile, "", "run-once --no-migrations --dry-run", "-m sampled"},
		"dead run": {"crashed-run-v1.json", ".git/continuous-refactoring/run.json", "", once + "--no-migrations", "Committed"},
		"journal":  {"journal-v1.json", ".git/continuous-refactoring/journal-0.json", "echo left >>b.txt", once + "--no-migrations", "saved what the dead run left"},
		"journal of a linked worktree": {"journal-v1-worktree.json", ".git/continuous-refactoring/journal-1.json",
			"git worktree add -q --detach ../worker/project && echo left >>../worker/project/b.txt", once + "--no-migrations", "saved what the dead run left"},
		"journal of a private checkout": {"journal-v2.json", ".git/continuous-refactoring/journal-1.json",
			"git clone -q . ../worker/project && mkdir ../worker/.driver && echo left >>../worker/project/b.txt", once + "--no-migrations", "saved what the dead run left"},
		"planning": {"../compat/migrations/at-expand-20261225T103037/.planning/state.json", "migrations/at-expand-20261225T103037/.planning/state.json", "",
			"migration show at-expand-20261225T103037 --json", "expand is next"},
		"manifest": {"manifest-v1.json", ready + "manifest.json", "", "migration show " + ready + " --json", "add-store is next"},
		"goal":     {"target-v1.json", ready + ".planning/target.json", "", "migration show " + ready + " --json", "add-store is next"},
		"approval": {"gate-changes-v1.json", ready + ".planning/gate-changes.json", "printf '\\n## Gate Changes\\n- check.sh\\n' >>" + ready + "phase-1-add-store.md",
			"migration show " + ready + " --json", "add-store is next"},
	}, func(r *testenv.Repo, c format) {
		stage(r, "migrations", "ready", "at-expand")
		place := strings.Replace(c.place, "STATE", r.State(""), 1)
		sample := strings.NewReplacer("/repo", r.Dir, "BASE", r.Sh("git rev-parse HEAD")).Replace(r.Read(testenv.Testdata("formats", c.sample)))
		r.Sh(c.setup)
		r.Write(place, regexp.MustCompile(`(version": ?)\d`).ReplaceAllString(sample, "${1}9"))
		r.Run(c.command).Has("format version 9", "install a newer")
		r.Write(place, sample)
		r.Run(c.command).Exits(0).Has(c.shows)
	})
}

func TestTheStoredHistoryOfAnotherCloneOpens(t *testing.T) {
	r := testenv.New(t)
	r.Sh("git remote add origin git@example.invalid:team/shop.git")
	r.Run("init").Exits(0)
	r.Write(r.State(sampleProject+"clone.json"), r.Read(testenv.Testdata("formats", "clone-v1.json")))
	r.Write(r.State(sampleProject+"history.jsonl"), r.Read(testenv.Testdata("formats", "history-v1.jsonl")))
	r.Once("--paths a.txt --dry-run").Exits(0).Has("inlined the helper")
}

func TestThePullRequestTitleRule(t *testing.T) {
	r := testenv.New(t)
	for title, want := range map[string]string{
		"feat: Add a thing": "0", "fix(gate)!: Refuse `$(touch ran)`": "0", "migration!: Move it": "0", "refactor(loop): Split it": "0", "chore: Tidy": "0", "chore(main): release 1.2.0": "0",
		"feat: add a thing": "1", "docs: Explain it": "1", "feat:Add": "1", "Feat: Add": "1", "feat(): Add": "1", "feat: Add\nmore": "1", "": "1",
	} {
		titled := r.In(".")
		titled.Env = append(titled.Env, "TITLE="+title)
		titled.Out("bash $TESTDATA/../.github/check-title.sh >/dev/null && echo 0 || echo $?; ! test -e ran").Is(want)
	}
}
