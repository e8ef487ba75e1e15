package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

// stagePythonState installs the data directory that the Python tool wrote.
func stagePythonState(r *testenv.Repo) {
	r.Sh(`state=` + r.State("") + `; mkdir -p $state; cp -R $TESTDATA/compat/state/. $state
		sed "s|/repo|$PWD|" $TESTDATA/compat/state/manifest.json >$state/manifest.json`)
}

func TestStateOfThePythonToolOpensUnchanged(t *testing.T) {
	r := testenv.New(t)
	stagePythonState(r)
	before := r.Read(r.State("manifest.json"))
	r.Run("taste").Exits(0).Stdout.Is(r.State("projects/fc8bc751-b7ef-4d60-b4cc-d4f9e9d4a718/taste.md"))
	r.Once("--no-migrations").Exits(0)
	r.Call(1, "prompt").Has("Delete code before abstracting it.")
	r.Run("upgrade").Exits(0).Is("")
	if after := r.Read(r.State("manifest.json")); after != before {
		t.Fatalf("the registry changed from\n%s\nto\n%s", before, after)
	}
}

func TestUnknownRegistryFieldsSurvive(t *testing.T) {
	r := testenv.New(t)
	r.Write(r.State("manifest.json"), `{"note":"é<","projects":{"u":{"uuid":"u","path":"`+r.Dir+`","created_at":"x","owner":[1]}}}`)
	r.Run("init --live-migrations-dir plans").Exits(0)
	r.File(r.State("manifest.json")).Has(`"note": "\u00e9<"`, `"owner": [`, `"live_migrations_dir": "plans"`)
}

func TestADamagedRegistryIsNamedAndKept(t *testing.T) {
	each(t, map[string]string{"cut short": `{"projects": {`, "bad entry": `{"projects":{"a":{"uuid":"b"}}}`, "newer": `{"version":2}`}, func(r *testenv.Repo, content string) {
		r.Write(r.State("manifest.json"), content)
		for _, command := range []string{"init", "taste", "upgrade", "run-once " + testenv.Stubbed} {
			r.Run(command).Exits(1).Stderr.Has(r.State("manifest.json"))
		}
		r.File(r.State("manifest.json")).Is(content)
		r.WantCalls(0)
	})
}

func TestInitMovesTheTaste(t *testing.T) {
	r := testenv.New(t)
	r.Run("taste").Exits(1).Has("init")
	first := r.Run("init").Exits(0).Stdout.Find(`\AProject registered: .*\nData directory: .*\nTaste file: (.*)\n\z`)
	r.Write(first, "taste-scoping-version: 1\n- mine\n")
	r.Run("init --in-repo-taste").Exits(0)
	r.File(".continuous-refactoring/taste.md").Has("- mine")
	r.File(first).Is("")

	r.Write("team.md", "- the team's\n")
	r.Run("init --in-repo-taste team.md").Exits(1).Has("--force")
	r.Run("init --in-repo-taste team.md --force").Exits(0)
	r.File("team.md").Has("- mine")
	r.File("team.md.bak").Has("the team's")
	r.Run("init --in-repo-taste ../outside.md").Exits(2)
	r.Run("init --in-repo-taste .git").Exits(2)
}

func TestADefaultTasteNeverReplacesAWrittenOne(t *testing.T) {
	r := testenv.New(t)
	r.Run("init").Exits(0)
	r.Write(r.State("global/taste.md"), "- my global one\n")
	r.Once("").Exits(0).Stderr.Has("warning: taste out of date", "taste --upgrade --global")
	r.Call(1, "prompt").Has("my global one")
	r.Write("team.md", "- the team's\n")
	r.Run("init --in-repo-taste team.md --force").Exits(0)
	r.File("team.md").Is("- the team's")
}

func TestInitMovesTheLiveDirectory(t *testing.T) {
	r := testenv.New(t)
	r.Run("init --live-migrations-dir ./old/").Exits(0).Stdout.Has("Live migrations dir: " + r.Path("old") + "\n")
	r.Write("old/notes.md", "ours")
	r.Write("new/other.md", "theirs")
	r.Run("init --live-migrations-dir old/inner").Exits(1).Has("one contains the other")
	r.Run("init --live-migrations-dir a.txt").Exits(2)
	r.Run("init --live-migrations-dir new").Exits(1).Has("--force")
	r.Run("init --live-migrations-dir new --force").Exits(0)
	r.Out("cat new/notes.md new.bak/other.md").Is("ourstheirs")
}

func TestUpgradeWorksOnAFreshInstall(t *testing.T) {
	testenv.New(t).Run("upgrade").Exits(0).Is("")
}
