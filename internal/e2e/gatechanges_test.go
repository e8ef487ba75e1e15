package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

const editsCI = `phase.execute) mkdir -p .github/workflows; echo "# $N" >>.github/workflows/ci.yml ;;`

func TestAPlanWithGateChangesWaitsForAPerson(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "at-expand")
	r.Agent(planner(editsCI + `planning.expand) echo plan >$DIR/plan.md; phase 1-add '## Gate Changes\n- .github/** - a new job\n' ;;`))
	r.Many(focus).Exits(0).Has("needs you", "phase-1-add.md lists .github/**")
	r.Call(1, "prompt").Has("## Gate Changes")
	r.Run("migration review " + slug + reviewer).Exits(1).Has("use --approve")
	r.Roles().Is("planning.expand planning.review planning.final-review")

	r.Run("migration review " + slug + " --approve").Exits(0)
	r.File("migrations/"+slug+"/.planning/gate-changes.json").Has(`"schema_version": 1`, ".github/**")
	r.Many(focus).Exits(0)
	r.Call(5, "prompt").Has("you may change: .github/**")
	r.Out("git show --stat").Has("A person approved changes to: .github/**", "ci.yml")
	r.WantClean()
}

func TestGateChangesAddedLaterAreFlagged(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "needs-high-effort")
	r.Agent(planner(`phase.execute) printf '\n## Gate Changes\n- Makefile\n' >>$(echo $DIR/phase-2-*) ;;`))
	r.Many(focus).Exits(0).Has("lists Makefile")
	r.WantCalls(2)
	r.Run("migration review " + slug + " --approve").Exits(0)

	r.Commit("echo '- .github/**' >>$(echo migrations/" + slug + "/phase-2-*)")
	r.Once("").Exits(1).Has("lists .github/**, Makefile")
	r.WantCalls(2)
	r.File("migrations/" + slug + "/manifest.json").Has(`"awaiting_human_review": true`)
	r.WantClean()

	r.Agent(planner(editsCI))
	r.OnTerminal("continuous-refactoring migration review " + slug + reviewer + "; echo exit $?").Wait().Has("exit 0")
	r.Once("").Exits(0).Has("Committed")
}

func TestGateChangesAsPeopleWriteThem(t *testing.T) {
	each(t, map[string][2]string{
		"none":      {"None.\n- none\n- `None` at all", "is next"},
		"backticks": {"- `a_test.go`, `TestB` — not `c.go`\n* **`adds up`**: gone", "lists TestB, a_test.go, adds up\n"},
		"bare":      {"1. **/old/** (unused)\n- Makefile gets a rule\n- a.py::test_b: gone\n- adds up - gone", "lists **/old/**, Makefile, a.py::test_b, adds up\n"},
	}, func(r *testenv.Repo, c [2]string) {
		slug := stage(r, "migrations", "half-done")
		doc := "migrations/" + slug + "/phase-2-drop-old.md"
		r.Write(doc, r.Read(doc)+"\n## gate changes\n"+c[0]+"\n")
		r.Run("migration show " + slug).Exits(0).Has(c[1])
	})
}
