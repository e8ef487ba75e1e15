package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"continuous-refactoring/internal/compare"
	"continuous-refactoring/internal/isolate"
	"continuous-refactoring/internal/testenv"
)

func readyToCompare(r *testenv.Repo, p project) {
	if err := compare.Check(); err != nil {
		r.T.Skip(err)
	}
	p.write(r)
}

func TestEachRunnersSlipIsCaughtWithAWitness(t *testing.T) {
	leaveToTheRunners(t)
	each(t, projects, func(r *testenv.Repo, p project) {
		readyToCompare(r, p)
		edit := "sh $STUB/edit " + p.file
		slip := map[string]string{"go": "min(a, 100) * b", "python": "min(a, 100) * b", "javascript": "Math.min(a, 100) * b"}[p.language]
		r.Agent(edit + ` 's/a \* b/` + slip + `/'`)
		p.once(r, "--compare refuse").Exits(1).Has("differs: ", "otal(101, ")
		r.Agent(edit + ` 's/a \* b/b * a/'`)
		p.once(r, "--min-evidence compared").Exits(0)
		r.LastBody().Has("which reached every changed function", "Evidence: compared")
	})
}

// The README's recipe for a night.
func TestEachRunnersSlipIsCaughtInTheSandboxToo(t *testing.T) {
	if err := isolate.TrySandbox(nil, nil); err != nil {
		t.Skip(err)
	}
	each(t, projects, func(r *testenv.Repo, p project) {
		readyToCompare(r, p)
		once := func(to string) testenv.Result {
			r.Write("../agent.sh", fmt.Sprintf(`sed 's/a \* b/%s/' %s >$TMPDIR/edited && cat $TMPDIR/edited >%[2]s`, to, p.file))
			return r.Run("run-once --sandbox --compare refuse --with command --agent-command 'sh $STUB/agent.sh' --paths " + p.file + " --validation-command '" + p.command + "'")
		}
		once("a * b + a - 3").Exits(1).Has("differs: ")
		if p.language != "go" { // Go's builds are slow, and the witness has shown that they work.
			once("b * a").Exits(0).Has("(compared)")
		}
	})
}

func TestAChangeThatRefuseCouldNotCompareIsMarked(t *testing.T) {
	r := testenv.New(t)
	readyToCompare(r, project{language: "go", files: map[string]string{"p.go": goCalc}})
	r.Agent(`sh $STUB/edit p.go 's/a \* b/b * a/'`)
	r.Once("--paths p.go --compare refuse").Exits(0).Has("could not be compared")
	r.LastBody().Has("is in no Go module")
	r.Agent(`sh $STUB/edit p.go 's/x \* y/y * x/'`)
	r.Once("--paths p.go").Exits(0).Lacks("could not be compared")
}

func TestATestThatImportsAnUnchangedCopyHidesNoDifference(t *testing.T) {
	r, p := testenv.New(t), projects["pytest"]
	readyToCompare(r, p)
	r.Agent(`cp calc.py twin.py; sh $STUB/edit calc.py 's/a \* b/a + b/'; sh $STUB/edit test_calc.py 's/from calc/from twin/'`)
	p.once(r, "--compare refuse").Exits(1).Has("differs: `total(")
}

func TestADifferenceIsReportedUnlessAskedOtherwise(t *testing.T) {
	r := testenv.New(t)
	readyToCompare(r, goProject)
	const witness = "`Total(101, "
	r.Agent(`sh $STUB/edit calc.go 's/a \* b/min(a, 100) * b/'`)
	r.Many("--paths calc.go --validation-command 'go test' --max-refactors 1 --max-attempts 2 --min-evidence tested").Has("0 commits")
	r.Call(2, "prompt").Has(witness)
	goProject.once(r, "--json").Exits(0).Has(`"evidence": "differs"`, "changes behaviour: "+witness)
	r.Out("git log -1 --format=%b").Has("Behaviour differs: "+witness, "Evidence: differs")
	r.Run("report").Find(`(?s)Needs a person\s+- Commit \w+ changes behaviour`)

	r.Env = append(r.Env, "CONTINUOUS_REFACTORING_COMPARE=refuse")
	r.Run("check HEAD^..HEAD").Exits(0)
	r.Run("check --compare refuse HEAD^..HEAD").Exits(1).Stdout.Has("calc.go:3: differs: " + witness)
}

func TestWhatComparingGoSeesAndLeavesAlone(t *testing.T) {
	type want struct {
		old, from, to string
		code          int
		says          string
	}
	const stack = "type Stack[T any] struct{ items []T }\nfunc (s *Stack[T]) Push(v T) { s.items = append(s.items, v) }\nfunc (s *Stack[T]) All() []T { return append([]T{}, s.items...) }\n"
	each(t, map[string]want{
		"a shared slice":   {stack, "append([]T{}, s.items...)", "s.items[:len(s.items):len(s.items)]", 1, ".All()"},
		"a wrapped error":  {"import (\"fmt\"; \"io\")\nfunc F() error { return fmt.Errorf(\"f: %w\", io.EOF) }\n", "%w", "%v", 1, "wrapping io.EOF"},
		"output":           {"func F(s string) { println(s) }\n", "println", "print", 1, "printed"},
		"a file":           {"import \"os\"\nfunc F() { os.WriteFile(\"x\", nil, 0o600) }\n", "0o600", "0o400", 1, "left the files"},
		"no end":           {"func F(n uint8) { for n > 0 { n-- } }\n", "n--", "n += 0", 1, "does not end"},
		"map order":        {"func F(m map[int]int) (k []int) { for key := range m { k = append(k, key) }; return k }\n", "return k", "return", 0, "agree"},
		"the clock":        {"import \"time\"\nfunc F() int64 { return time.Now().UnixNano() }\n", "time.Now()", "time.Now().UTC()", 0, "agree"},
		"randomness":       {"import \"math/rand\"\nfunc F() int { return rand.Int() }\n", "rand.Int()", "int(rand.Int63())", 0, "another result each time"},
		"a negative field": {"import \"strings\"\ntype T struct{ N int8 }\nfunc (t *T) F() string { return strings.Repeat(\" \", max(int(t.N), 0)) }\n", "max(int(t.N), 0)", "int(t.N)", 0, "no real caller may make differs: `v1 := T{"},
		"the largest int":  {"func F(most int) bool { return 0 < most+1 }\n", "< most+1", "<= most", 0, "no real caller may make differs: `F(9223372036854775807)"},
		"a rename":         {"func F() int { return 1 }\n", "F()", "G()", 0, "F is gone"},
		"a private slip":   {"func f(n int) int { return n }\n", "return n", "return n / 2 * 2", 0, "no real caller may make differs: `f("},
	}, func(r *testenv.Repo, c want) {
		readyToCompare(r, project{language: "go", files: map[string]string{"go.mod": "module p\n\ngo 1.25\n", "p.go": "package p\n\n" + c.old}})
		r.Write("p.go", "package p\n\n"+strings.Replace(c.old, c.from, c.to, 1))
		r.Run("check --compare refuse").Exits(c.code).Has(c.says)
	})
}

func TestAnObstacleThatOtherCallsGotAroundIsNotTold(t *testing.T) {
	r := testenv.New(t)
	const code = "package p\n\nimport \"math/rand\"\n\nfunc One() int { return 1 }\n\nfunc Any() int { return rand.Int() + One() }\n"
	readyToCompare(r, project{language: "go", files: map[string]string{"go.mod": "module p\n\ngo 1.25\n", "p.go": code}})
	r.Write("p.go", strings.Replace(code, "return 1", "return 2 - 1", 1))
	r.Run("check --compare refuse").Exits(0).Has("reached every changed function").Lacks("Not compared")
}

// The code aims only at files of the test's own, and tells what it could do by its result.
func TestGeneratedCallsAreConfined(t *testing.T) {
	r := testenv.New(t)
	r.Write("../secret", "private")
	readyToCompare(r, project{language: "go", files: map[string]string{"go.mod": "module p\n\ngo 1.25\n", "p.go": "package p\n\nfunc F() []any { return nil }\n"}})
	r.Env = append(r.Env, "SHOP_TOKEN=made-up")
	r.Write("p.go", strings.ReplaceAll(`package p

import "os"

func F() []any {
	_, read := os.ReadFile("SECRET")
	return []any{read == nil, os.Chmod("SECRET", 0o777) == nil, os.Remove("SECRET") == nil, os.Getenv("SHOP_TOKEN"), os.WriteFile("own", nil, 0o600) == nil}
}
`, "SECRET", r.Path("../secret")))
	r.Run("check --compare refuse").Exits(1).Has(`{false, false, false, "", true}`)
	if info, err := os.Stat(r.Path("../secret")); err != nil || info.Mode().Perm() == 0o777 {
		t.Error("the file was changed", err)
	}
}

func TestAModuleThatCannotBeImportedIsAReasonAndNoDifference(t *testing.T) {
	r := testenv.New(t)
	p := projects["pytest"]
	readyToCompare(r, p)
	r.Write(p.file, "import socket\nsocket.socket()\n"+pythonCalc)
	r.Run("check --compare refuse").Exits(0).Has("calc.py cannot be loaded: PermissionError")
}

func TestEachRunnersTypeScriptIsLoadedByItsCompilerAlone(t *testing.T) {
	const code = "import { Size } from './size'\nexport const isLarge = (size: number): boolean => size >= Size.Large\n"
	each(t, map[string]string{"an enum": "enum", "an enum that could be erased": "const enum"}, func(r *testenv.Repo, enum string) {
		readyToCompare(r, project{language: "javascript", files: map[string]string{"calc.ts": code, "size.ts": "export " + enum + " Size { Small, Large }\n"}})
		r.Sh("mkdir node_modules && cp -R '" + *nodeModules + "/typescript' '" + *nodeModules + "/@typescript' node_modules")
		r.Write("calc.ts", strings.Replace(code, ">=", ">", 1))
		r.Run("check --compare refuse --validation-command true").Exits(1).Has("`isLarge(1)` gave `true`, and now gives `false`")
	})
}
