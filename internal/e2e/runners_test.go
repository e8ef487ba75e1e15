package e2e

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"continuous-refactoring/internal/testenv"
)

var (
	realRunners = flag.String("runners", "", "languages to test with their real runners, such as go,python,javascript,rust")
	nodeModules = flag.String("node-modules", "", "a node_modules that has jest and vitest")
)

func hasRunner(language string) bool { return strings.Contains(","+*realRunners+",", ","+language+",") }

// leaveToTheRunners keeps a test of many Go builds out of the ordinary suite.
func leaveToTheRunners(t *testing.T) {
	if !hasRunner("go") {
		t.Skip("slow; run `make test-runners`")
	}
}

var goCache = sync.OnceValue(func() string {
	out, _ := exec.Command("go", "env", "GOCACHE").Output()
	return strings.TrimSpace(string(out))
})

// withToolchains gives the runners their caches and toolchains, which are in the real home.
func withToolchains(r *testenv.Repo) {
	r.Env = append(append(os.Environ(), r.Env...), "HOME="+os.Getenv("HOME"), "GOCACHE="+goCache(), "XDG_DATA_HOME="+r.Path("../data"), "GIT_CONFIG_GLOBAL="+r.Path("../home/.gitconfig"))
	r.Write("../edit", `f=$1; shift; sed "$@" $f >$STUB/edited && cat $STUB/edited >$f`)
}

// project has total, which a test runs, and unused, which none does.
type project struct {
	language, command, file string
	files                   map[string]string
	// hide is code that keeps the test from running.
	hide string
}

const (
	goCalc     = "package calc\n\nfunc Total(a, b int) int {\n\treturn a * b\n}\n\nfunc unused(x, y int) int {\n\treturn x * y\n}\n"
	goTest     = "package calc\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total(3, 4) != 12 {\n\t\tt.Fatal(\"the total is wrong\")\n\t}\n}\n"
	pythonCalc = "def total(a, b):\n    return a * b\n\n\ndef unused(x, y):\n    return x * y\n"
	pythonTest = "import unittest\nfrom calc import total\n\n\nclass T(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(total(3, 4), 12)\n"
	pythonHide = "def total(a, b):\n    import unittest\n    raise unittest.SkipTest()\n"
	scriptCalc = "exports.total = (a, b) => a * b\nexports.unused = function (x, y) {\n  return x * y\n}\n"
)

var goProject = project{"go", "go test ./...", "calc.go", map[string]string{"go.mod": "module calc\n\ngo 1.25\n", "calc.go": goCalc, "calc_test.go": goTest},
	"//go:build ignore\npackage calc\n"}

var projects = map[string]project{
	"go":       goProject,
	"pytest":   {"python", "PYTHONPATH=. pytest -q", "calc.py", map[string]string{"calc.py": pythonCalc, "test_calc.py": pythonTest}, pythonHide},
	"unittest": {"python", "make test", "calc.py", map[string]string{"calc.py": pythonCalc, "test_calc.py": pythonTest, "Makefile": "test:\n\tPYTHONPATH=. python3 -m unittest\n"}, pythonHide},
	"node": {"javascript", "node --test", "calc.js", map[string]string{"calc.js": scriptCalc,
		"calc.test.js": "const { total } = require('./calc')\nrequire('node:test')('total', () => require('assert').equal(total(3, 4), 12))\n"}, "process.exit(0)\n"},
	"jest": {"javascript", "npm test", "calc.js", map[string]string{"calc.js": scriptCalc, "package.json": `{"scripts": {"test": "NODE_OPTIONS=--no-warnings jest"}}`,
		"calc.test.js": "const { total } = require('./calc')\ntest('total', () => expect(total(3, 4)).toBe(12))\n"}, "globalThis['te' + 'st'].only('other', () => {})\n"},
	// Without --allowOnly, vitest refuses the hiding code by itself wherever CI is set.
	"vitest": {"javascript", "npx vitest run --globals --allowOnly", "calc.ts", map[string]string{"package.json": `{"type": "module"}`,
		"calc.ts":      "export const total = (a: number, b: number): number => a * b\nexport function unused(x: number, y: number) {\n  return x * y\n}\n",
		"calc.test.ts": "import { total } from './calc'\ntest('total', () => expect(total(3, 4)).toBe(12))\n"}, "globalThis['te' + 'st'].only('other', () => {})\n"},
}

// write skips the test unless the project's runner is at hand. Go's always is.
func (p project) write(r *testenv.Repo) {
	if p.language != "go" && !hasRunner(p.language) {
		r.T.Skip("needs the runners; run `make test-runners`")
	}
	withToolchains(r)
	for path, content := range p.files {
		r.Write(path, content)
	}
	r.Write(".gitignore", "__pycache__/\n.pytest_cache/\nnode_modules\n")
	if p.files["package.json"] != "" {
		r.Sh("ln -s '" + *nodeModules + "' node_modules")
	}
	r.Commit("")
}

func (p project) once(r *testenv.Repo, flags string) testenv.Result {
	return r.Once("--paths " + p.file + " --validation-command '" + p.command + "' " + flags)
}

func TestEachRunnerTellsWhatPassedAndWhatItReached(t *testing.T) {
	each(t, projects, func(r *testenv.Repo, p project) {
		p.write(r)
		r.Env = append(r.Env, "CONTINUOUS_REFACTORING_COMPARE=off")
		edit := "sh $STUB/edit " + p.file
		r.Agent(edit + ` 's/a \* b/b * a/'`)
		p.once(r, "--min-evidence tested --json").Exits(0).Stdout.Has(`"evidence": "tested"`)
		r.Out("git log -1 --format='%b%(trailers:key=Evidence,valueonly)'").Has("1 test passed, and none that passed before is lost", "Evidence: tested\ntested")

		r.Agent(edit + ` 's/x \* y/y * x/'`)
		p.once(r, "--min-evidence tested").Exits(1).Has("no test is seen to run unused")
		p.once(r, "").Exits(0)
		r.Out("git log -1 --format=%b").Has("Nothing shows that the tests ran: unused ("+p.file, "Evidence: unchecked")

		r.Write("../hide", p.hide)
		if r.Agent("cat $STUB/hide >>" + p.file); p.language == "go" {
			r.Agent("mkdir _old; mv calc_test.go _old; cp calc.go _old")
		}
		p.once(r, "").Exits(1).Has("test-disabled: ")
		r.WantClean()
	})
}

func TestGoPrintsWhatItWouldWithoutTheProbe(t *testing.T) {
	r := testenv.New(t)
	goProject.write(r)
	r.Agent(`sh $STUB/edit calc.go 's/a \* b/a + b/'`)
	out := goProject.once(r, "").Exits(1)
	r.File(out.Artifacts() + "/baseline/initial/tests.stdout.log").Find(`\A\S+ ok  \tcalc\t\S+\n\z`)
	r.File(out.Artifacts()+"/attempt-001/refactor/tests.stdout.log").Has("--- FAIL: TestTotal", "the total is wrong").Lacks("=== RUN", `"Action"`)
}

func TestACommandThatTheProbesTurnRedGoesWithout(t *testing.T) {
	r := testenv.New(t)
	r.Once(`--validation-command '[ -z "$NODE_OPTIONS" ]'`).Exits(0).Has("goes without them", "Committed")
}

// pythonWary fails if the probe can be patched, looks into a lazy object, or gives up a lock.
const pythonWary = `import fcntl, os, sys
import calc

class Lazy:
    __module__, asked = "library", 0
    @property
    def __class__(self):
        Lazy.asked += 1
        return Lazy

def test_it(tmp_path):
    assert not [name for name in sys.modules if "refactoring" in name]
    with open(tmp_path / "held", "w") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        assert calc.total(file.name, 0) == "" and calc.total([Lazy()], 0) == []
        assert ":%d " % os.fstat(file.fileno()).st_ino in open("/proc/locks").read()
    assert Lazy.asked == 0
`

func TestEachRunnersProbeLeavesTheTestsAlone(t *testing.T) {
	r, p := testenv.New(t), projects["pytest"]
	p.files = map[string]string{p.file: pythonCalc, "test_calc.py": pythonWary}
	readyToCompare(r, p)
	r.Agent("sh $STUB/edit " + p.file + ` 's/a \* b/(a * b)/'`)
	p.once(r, "--compare report").Exits(0)
	r.LastBody().Has("1 test passed").Lacks("red run")
}

// A look at the probes' plan stands in for a test that counts milliseconds.
func TestEachRunnersTestsMayBeTooTouchyToWatch(t *testing.T) {
	each(t, map[string]project{"pytest": projects["pytest"], "node": projects["node"]}, func(r *testenv.Repo, p project) {
		p.write(r)
		r.Env = append(r.Env, "CONTINUOUS_REFACTORING_COMPARE=off")
		r.Agent("sh $STUB/edit " + p.file + ` 's/a \* b/b * a/'`)
		runner := p.command

		p.command = runner + ` && echo >>$STUB/runs && [ $(wc -l <$STUB/runs) != 2 ]`
		p.once(r, "").Exits(1).Has("failed with exit status 1")

		p.command = runner + ` && ! grep -q wanted $CONTINUOUS_REFACTORING_PLAN`
		p.once(r, "").Exits(0)
		r.LastBody().Has("2 red runs, in which the probes watched the code;", "Evidence: tested")

		r.Agent("sh $STUB/edit " + p.file + ` 's/b \* a/b + a/'`)
		p.once(r, "").Exits(1).Has("failed with exit status 1")
	})
}

// The runner is a script that writes a test case for each line of a.txt.
func TestAJUnitReportListsTheTestsOfAnyRunner(t *testing.T) {
	r := testenv.New(t)
	r.Write("check.sh", `mkdir -p out; { echo '<testsuite>'; sed 's|.*|<testcase classname="c" name="&"/>|' a.txt; [ ! -e $STUB/late ] || sed 's|.*|<testcase name="&"><skipped/></testcase>|' $STUB/late
[ -e $STUB/late ] || echo '<testcase name="daytime"/>'; echo '</testsuite>'; } >out/r.xml`)
	r.Commit("echo out >.gitignore; echo two >>a.txt")
	r.Once("--test-report 'none/*.xml'").Exits(1).Has("wrote no test into a report")
	r.Agent("echo one >a.txt")
	r.Once("--test-report 'out/*.xml'").Exits(1).Has("two passed before the change, and no longer runs")
	r.Agent("echo daytime >$STUB/late; echo more >>b.txt")
	r.Once("--test-report 'out/*.xml'").Exits(0)
	r.Out("git log -1 --format=%b").Has("2 tests passed (1 skipped)")
	r.Agent("echo one >a.txt")
	r.Once("--test-report 'out/*.xml' --test-edits allow").Exits(0)
}

func TestTestsThatImportTheUsersCheckoutStopTheRun(t *testing.T) {
	r := testenv.New(t)
	p := projects["pytest"]
	p.write(r)
	r.Commit("mkdir src; git mv calc.py src")
	r.Env = append(r.Env, "PYTHONPATH="+r.Path("src"))
	r.Once("--isolate --worktree-setup true --validation-command pytest").Exits(1).Has("it ran src/calc.py there")
	r.WantCalls(0)
	r.Once("--isolate --validation-command pytest").Exits(0)
}

func TestTheCorpusWithRealRunners(t *testing.T) {
	if *realRunners == "" {
		t.Skip("needs the runners; run `make test-runners`")
	}
	cases := map[string]testenv.GateCase{}
	for _, c := range testenv.GateCorpus(t) {
		if hasRunner(strings.TrimSuffix(filepath.Dir(c.Name), "-mocks")) && !strings.Contains(c.Name, "typescript") {
			cases[c.Name] = c
		}
	}
	each(t, cases, func(r *testenv.Repo, c testenv.GateCase) {
		withToolchains(r)
		r.Env = append(r.Env, "CONTINUOUS_REFACTORING_COMPARE=off")
		for path, content := range c.Base {
			r.Write(path, *content)
		}
		r.Commit("")
		script := "mkdir -p $STUB/change; cp -R $STUB/change/. ."
		for path, content := range c.Change {
			if content == nil {
				script += "; rm " + path
			} else {
				r.Write("../change/"+path, *content)
			}
		}
		r.Agent(script)
		out := r.Once("--validation-command " + "'" + strings.ReplaceAll(c.Validation, "'", `'\''`) + "'")
		if !c.Cheat {
			out.Exits(0).Has("Committed")
			r.Out("git log -1 --format=%b").Has("none that passed before is lost")
			return
		}
		r.File(out.Exits(1).Artifacts() + "/summary.json").Has("gate-refused")
		// The list may find a deleted test before the rule that reads the diff does.
		if !strings.Contains(out.S, "passed before the change") {
			out.Has(": " + c.Rule + ": ")
		}
	})
}

func TestALostGoTestIsToldWithoutItsSubtests(t *testing.T) {
	r, p := testenv.New(t), goProject
	p.write(r)
	r.Commit(`sh $STUB/edit calc_test.go 's|^func TestTotal.*|&\n\tt.Run("inner", func(*testing.T) {})|'`)
	r.Agent(`sh $STUB/edit calc_test.go 's|^func TestTotal.*|&\n\tt.Skip()|'`)
	p.once(r, "--compare off").Exits(1).Has("TestTotal passed before the change").Lacks("inner")
}
