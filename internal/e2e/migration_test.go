package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

// planner answers every role so that a plan of two phases goes through. A test
// puts its own cases first.
func planner(cases string) string {
	return `DIR=$CONTINUOUS_REFACTORING_MIGRATION_DIR
phase() { printf '## Precondition\nnone\n\n## Definition of Done\ndone\n%b' "$2" >$DIR/phase-$1.md; }
case $ROLE in
` + cases + `
classify) echo 'decision: needs-plan' ;;
planning.approaches) mkdir -p $DIR/approaches; echo 'in two steps' >$DIR/approaches/two.md ;;
planning.pick-best) echo 'take the two steps' ;;
planning.expand) echo plan >$DIR/plan.md; phase 1-add; phase 2-drop ;;
planning.revise) echo revised >>$DIR/plan.md ;;
planning.review*) echo 'No findings.' ;;
planning.final-review) echo 'final-decision: approve-auto — safe' ;;
phase.ready-check) echo 'ready: yes' ;;
migration.review) sed -e 's/review": true/review": false/' -e 's/reason": ".*"/reason": null/' manifest.json >m && mv m manifest.json ;;
*) echo "work $N" >>a.txt ;;
esac`
}

// stage commits recorded migrations, named without their timestamps, and gives
// the first one's slug.
func stage(r *testenv.Repo, set string, names ...string) string {
	stagePythonState(r)
	script := "mkdir -p migrations"
	for _, name := range names {
		script += "; cp -R $TESTDATA/compat/" + set + "/" + name + "-2026* migrations"
	}
	if len(names) == 0 {
		script += "; cp -R $TESTDATA/compat/" + set + "/. migrations"
		names = []string{"*"}
	}
	r.Commit(script)
	r.Agent(planner(""))
	return filepath.Base(r.Glob("migrations/" + names[0] + "-2026*")[0])
}

const (
	focus    = "--focus-on-live-migrations "
	reviewer = " --with codex --model stub "
)

func TestListAndDoctorPrintTheRecordedTranscripts(t *testing.T) {
	volatile := regexp.MustCompile(`mtime=[^;]*|(manifest\.json: )(Unterminated|bad JSON).*`)
	each(t, map[string]string{"sound": "migrations", "broken": "broken"}, func(r *testenv.Repo, set string) {
		stage(r, set)
		for _, entry := range strings.Split("\n"+r.Read(testenv.Testdata("compat", set+".txt")), "\n$ ")[1:] {
			arguments, want, _ := strings.Cut(entry, "\n")
			out := r.Run(arguments)
			out.Stderr.Is("")
			out.S = volatile.ReplaceAllString(strings.ReplaceAll(out.S, r.Dir, "/repo"), "$1") + "exit " + string(rune('0'+out.Code))
			out.Is(volatile.ReplaceAllString(want, "$1"))
		}
	})
}

func TestEveryStoredMigrationResumes(t *testing.T) {
	const rest = "phase.ready-check phase.execute"
	const both = rest + " " + rest
	const final = "planning.final-review " + both
	each(t, map[string][2]string{
		"at-pick-best":      {"at-pick-best", "planning.pick-best planning.expand planning.review " + final},
		"at-expand":         {"at-expand", "planning.expand planning.review " + final},
		"at-review":         {"at-review", "planning.review " + final},
		"at-revise":         {"at-revise", "planning.revise planning.review-2 " + final},
		"after-revise":      {"after-revise", "planning.review-2 " + final},
		"after-refine":      {"after-refine", "planning.review-2 " + final},
		"at-final-review":   {"at-final-review", final},
		"needs-high-effort": {"needs-high-effort", both},
		"half-done":         {"half-done", rest},
		"in-progress":       {"in-progress", rest},
		"legacy":            {"legacy", rest},
	}, func(r *testenv.Repo, c [2]string) {
		slug := stage(r, "migrations", c[0], "done", "skipped")
		r.Many(focus).Exits(0)
		r.Roles().Is(c[1])
		r.File("migrations/"+slug+"/manifest.json").Has(`"status": "done"`, `"current_phase": ""`).Lacks("ready_when")
		r.WantClean()
	})
}

func TestFromATargetToADoneMigration(t *testing.T) {
	r := testenv.New(t)
	r.Run("init --live-migrations-dir plans").Exits(0)
	r.Agent(planner(`planning.expand) echo stray >>b.txt; echo '{}' >$DIR/.planning/state.json; echo plan >$DIR/plan.md; phase 1-add; phase 2-drop '## required effort\r\n**High**.\r\n' ;;`))
	r.Write("../t.jsonl", `{"description":"Split it","files":["a.txt"],"scoping":"gently"}`)
	r.Many("--targets ../t.jsonl").Exits(0).Stdout.Has("\nClassification: needs-plan — Split it\n")
	slug := filepath.Base(r.Glob("plans/split-it-*")[0])
	r.Many(focus).Exits(0)

	r.Out("git log --reverse --format=%s | sed 's/continuous refactor: //'").Is(strings.ReplaceAll("start\nplan S\nplanning/S/pick-best\nplanning/S/expand\n"+
		"planning/S/review\nplanning/S/final-review\nmigration/S/phase-1-add.md\nmigration/S/phase-2-drop.md", "S", slug))
	r.Out("git show --format= --name-only").Is("a.txt\nplans/" + slug + "/manifest.json")
	r.Out("git log --format=%b -1 HEAD~2").Is("Why:\nsafe\n\nEvidence: cosmetic")
	r.File("b.txt").Is("one")
	r.Patches().Has("+stray")
	for n, role := range strings.Fields(r.Roles().S) {
		prompt := r.Call(n+1, "prompt").Has("## Taste", "Split it", "a.txt", "gently")
		if strings.Contains(prompt.S, "REFACTORING_STATUS") != (role == "phase.execute") {
			t.Errorf("only editing prompts mention the status block, but see %s", role)
		}
		if role != "classify" {
			prompt.Has(r.Call(n+1, "env").Find(`MIGRATION_DIR=(.*` + slug + `)\n`))
		}
	}
	r.Call(1, "args").Has("read-only")
	r.Call(r.Calls(), "env").Has("CALL_EFFORT=high")
	r.Out("find " + r.State("projects") + " -path '*/planning/*'").Is("")
	r.WantClean()
}

func TestScopeExpansion(t *testing.T) {
	r := testenv.New(t)
	r.Run("init --live-migrations-dir plans").Exits(0)
	r.Commit(`mkdir src tests web; echo 'import helper' >src/store.py; echo 1 >src/helper.py; echo 2 >tests/test_store.py; echo 3 >src/gone.py
		echo 'from src.store import x' >web/view.py; printf 'store\0' >src/blob.bin; printf '# Code generated by x. DO NOT EDIT.\nstore' >src/made.py`)
	r.Commit("git rm -q src/gone.py")
	r.Agent(planner(`classify) printf 'selected-candidate: local-cluster - close\ndecision: cohesive-cleanup\n' ;;`))
	out := r.Once("--paths src/store.py").Exits(0)
	r.Call(1, "prompt").Has("### cross-cluster", "web/view.py: it mentions the seed").Lacks("gone.py", "blob.bin", "made.py")
	r.Call(2, "prompt").Has("## Target Files\n\n- src/store.py\n- tests/test_store.py\n- src/helper.py\n\n")
	r.File(out.Artifacts() + "/attempt-001/scope-expansion/variants.json").Has(`"reason": "close"`)

	r.Agent(planner(`classify) echo 'no idea' ;;`))
	r.Once("--paths src/store.py").Exits(1).Has("decision: cohesive-cleanup")
	r.Once("--paths src/store.py --no-migrations").Exits(0)
	r.Roles().Is("classify refactor classify refactor")
}

func TestAPlanThatKeepsFailingReviewWaitsForAPerson(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "after-revise")
	r.Agent(planner(`planning.review-2) printf '1. phase 2 is vague\n2. otherwise no findings\n' ;;`))
	r.Many(focus).Exits(0).Has("needs you", "migration review "+slug+" --approve")
	r.Roles().Is("planning.review-2 planning.revise planning.review-2 planning.revise planning.review-2")
	r.Call(2, "prompt").Has("phase 2 is vague")
	r.Run("migration list --no-headers --awaiting-review").Stdout.Has("planning:review-2\tyes", "\t1. phase 2 is vague 2. otherwise no findings\n")
	r.Run("migration doctor --all").Exits(0)

	r.Run("migration review " + slug + " --approve").Exits(0).Is("")
	r.Many(focus).Exits(0)
	r.Run("migration show "+slug).Exits(0).Has("Status:  done", "[done]  drop-old")
	r.WantClean()
}

func TestReviewsThatMustNotPass(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "at-review")
	r.Agent("true")
	r.Once("").Exits(1).Has("the review is blank")
	r.File("migrations/" + slug + "/manifest.json").Has(`"cooldown_until": null`)
	r.Commit("echo '# no sections' >migrations/" + slug + "/phase-2-drop-old.md")
	r.Agent(planner(`planning.revise) phase 0-first ;;`))
	r.Once("").Exits(0).Has("Committed")
	r.Once("").Exits(0)
	r.Call(3, "prompt").Has("require a ## Precondition section")
	r.File("migrations/" + slug + "/manifest.json").Has(`"current_phase": "first"`)
}

func TestDeferral(t *testing.T) {
	r := testenv.New(t).WithoutRaceDetector()
	slug := stage(r, "migrations", "needs-high-effort")
	r.Many(focus + "--max-allowed-effort medium").Exits(0).Has("needs high effort")
	r.WantCalls(0)

	r.Agent(planner(`phase.ready-check) echo 'ready: no — not yet' ;; classify) echo 'decision: cohesive-cleanup' ;;`))
	r.Many("--paths a.txt --max-refactors 1").Exits(0)
	r.Many(focus).Exits(0)
	r.Roles().Is("phase.ready-check classify refactor")
	r.Out("git show --format= --name-only HEAD^").Is("migrations/" + slug + "/manifest.json")
	r.File("migrations/"+slug+"/manifest.json").Has(`"wake_up_on": null`, `"cooldown_until": "20`)
	r.Run("migration show "+slug).Has("deferred until", "migration wake "+slug)

	r.Run("migration wake migrations/" + slug).Exits(0)
	r.Agent(planner(`phase.ready-check) echo 'ready: unverifiable - ask the owner' ;;`))
	r.Once("").Exits(1).Has("ask the owner")
	var view struct {
		WaitingFor string `json:"waiting_for"`
	}
	if r.Run("migration show --json " + slug).Stdout.JSON(&view); view.WaitingFor != "review" {
		t.Errorf("waiting for %q", view.WaitingFor)
	}
	r.Agent("exit 7")
	r.Run("migration review " + slug + reviewer).Exits(7)
	r.Agent("true")
	r.Run("migration review " + slug + reviewer).Exits(1).Has("without approval")
	r.Agent(planner(""))
	r.Run("migration review " + slug + reviewer).Exits(0).Is("")
	r.File("migrations/"+slug+"/manifest.json").Has(`"cooldown_until": null`, `"awaiting_human_review": false`)
	r.Run("migration review " + slug + " --approve").Exits(2)
	r.WantClean()
}

func TestBrokenAndFailingMigrationsAreSetAside(t *testing.T) {
	r := testenv.New(t)
	stage(r, "broken", "cut-short", "no-plan", "skipped-a-step", "no-manifest")
	failing := stage(r, "migrations", "at-expand", "half-done")
	r.Write("../t.jsonl", `{"description":"listed","files":["b.txt"]}`)
	r.Agent(planner(`planning.expand) exit 1 ;; classify) echo 'decision: cohesive-cleanup' ;;`))
	r.Many("--targets ../t.jsonl").Exits(0)
	r.Roles().Is("planning.expand phase.ready-check phase.execute classify refactor")

	r.Many(focus).Exits(1).Has("3 failed actions in a row")
	r.WantCalls(8)
	r.Run("migration skip " + failing + " --reason 'not now'").Exits(0)
	r.File("migrations/" + failing + "/intentional-skip.md").Has("## Blocker Reason\nnot now")
	r.Many(focus).Exits(1).Stderr.Has("left broken: cut-short-", "no-plan-", "skipped-a-step-").Lacks("no-manifest")
}

func TestAPhaseGoesThroughTheSamePipeline(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "half-done")
	r.Agent(planner(`phase.execute) echo two >>a.txt; status blocked "cannot" ;;`))
	r.Once("").Exits(1).Has("cannot")
	r.Patches().Has("+two")
	r.File("a.txt").Is("one")
	r.WantClean()
	r.Run("migration show "+slug).Has("cannot", "--approve")
	r.Many(focus).Exits(0).Has("needs you")
	r.Run("migration review " + slug + " --approve").Exits(0)
	r.Agent(planner(`phase.execute) echo '{' >$DIR/manifest.json; if [ $N = 4 ]; then echo broken; else echo fine; fi >>a.txt ;;`))
	r.Many(focus + "--max-attempts 2").Exits(0)
	r.Call(5, "prompt").Has("FAIL: a file is broken")
	r.Out("cat a.txt migrations/"+slug+"/manifest.json").Has("one\nfine\n", `"status": "done"`)
}

func TestRefineAndNewLeaveOtherWorkAlone(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "awaiting-review", "half-done")
	r.Sh("echo staged >>a.txt; git add a.txt; echo edited >>b.txt; echo .DS_Store >.git/info/exclude; touch migrations/" + slug + "/.DS_Store")
	r.Run("migration refine " + slug + reviewer).Exits(2)
	r.Run("migration refine half-done --message x" + reviewer).Exits(2).Has("did you mean half-done-2026")
	r.Run("migration refine migrations/half-done* --message x" + reviewer).Exits(2).Has("has begun")
	r.Run("migration refine " + slug + " --message 'keep the name'" + reviewer).Exits(0).Stdout.Find(`Refined ` + slug + `: planning.revise accepted; next step: review-2\n\z`)
	r.Call(1, "prompt").Has("keep the name")
	r.Call(1, "env").Has("CALL_EFFORT=high")
	r.Run("migration new 'Move the cache!' --paths b.txt" + reviewer).Exits(0).Has("Started move-the-cache-2")
	r.Call(2, "prompt").Has("- b.txt")
	r.Out("git status --porcelain; git worktree list | wc -l; git log -2 --format= --name-only | cut -d/ -f1 | uniq").Find(`^M  a.txt\n M b.txt\n *1\nmigrations$`)
	r.Run("migration doctor --all --json").Exits(0).Is("[]")

	r.Sh("echo mine >>migrations/" + slug + "/plan.md")
	r.Run("migration wake " + slug).Exits(1).Has("uncommitted changes")
}

func TestLeftoversOfAKilledPublishAreRecovered(t *testing.T) {
	const leftovers = "cp -R $TESTDATA/compat/broken/__transactions__ migrations; "
	each(t, map[string]string{
		"only in rollback": leftovers + "mv migrations/half-done* $(echo migrations/__transactions__/0*)/rollback",
		"committed":        leftovers + "git add -A; git commit -qm oops",
	}, func(r *testenv.Repo, script string) {
		slug := stage(r, "migrations", "half-done")
		r.Sh(script)
		if strings.Contains(script, "rollback") {
			r.Many(focus).Exits(0).Has("recovered")
		} else {
			r.Run("migration wake " + slug).Exits(0).Has("recovered")
		}
		r.Run("migration doctor --all").Exits(0)
		r.Run("migration list").Has(slug)
		r.WantClean()
	})
}

func TestALiveLockIsRespected(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "half-done")
	r.Write("migrations/__transactions__/.lock/owner.json", `{"pid": `+strconv.Itoa(os.Getpid())+`}`)
	r.Run("migration wake " + slug).Exits(1).Has("wait for it to end")
}

func TestManifestsAsPeopleEditThem(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "at-revise")
	path := "migrations/" + slug + "/manifest.json"
	edited := strings.NewReplacer("\n", "\r\n", `"cooldown_until": null`, `"cooldown_until": "tomorrow", "owner": "kim"`, `"done": false`, `"done": false, "ticket": 7`)
	r.Write(path, "\ufeff"+edited.Replace(r.Read(path)))
	r.Commit("")
	r.Run("migration doctor "+slug).Exits(1).Has("invalid-timestamp", "cooldown_until")
	r.Run("migration wake " + slug).Exits(0)
	r.Run("init --live-migrations-dir docs/plans").Exits(0)
	r.Commit("")
	r.Once("").Exits(0)
	r.File("docs/plans/"+slug+"/manifest.json").Has(`"owner": "kim"`, `"ticket": 7`)
	r.Call(1, "prompt").Has("## The Review")
}
