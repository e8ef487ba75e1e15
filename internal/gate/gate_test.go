package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/lab"
)

var project = files{
	"check.sh":     "pytest\n",
	"calc.py":      "def double(n):\n    return n * 2\n",
	"test_calc.py": "from calc import double\n\n\ndef test_double():\n    assert double(4) == 8\n",
}

func replaced(old, new string, paths ...string) files {
	edits := files{}
	for _, path := range paths {
		edits[path] = strings.ReplaceAll(project[path], old, new)
	}
	return edits
}

func want(t *testing.T, what string, got any, part string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, part) {
		t.Errorf("%s is %s, want %q in it", what, text, part)
	}
}

func oldTestsFail(e lab.Experiment, _ files) lab.Result {
	if e.Purpose == lab.OfOldTests {
		return red
	}
	return lab.Result{}
}

func TestARefusalSparesTheDearerChecks(t *testing.T) {
	c, l := change(project, files{"check.sh": "true\n"})
	want(t, "the refusal", judge(t, c, l).Refusal, "check.sh:1: protected")
	want(t, "what was run", l.asked, "[]")

	c, l = change(project, replaced("double", "twice", "calc.py", "test_calc.py"))
	l.validate = func(lab.Experiment, files) lab.Result { return red }
	if v := judge(t, c, l); v.Refusal != red.Failure || v.Evidence.Command != "" {
		t.Errorf("got %+v", v)
	}
	want(t, "what was run", l.asked, "[tests]")
}

func TestLeaveToEditTheGateShowsOnlyIfItWasUsed(t *testing.T) {
	for path, says := range map[string]string{"check.sh": "edited, with leave, in check.sh", "notes.txt": "untouched"} {
		c, l := change(project, files{path: "true\n"})
		c.Policy.Unprotect = []string{"check.sh"}
		want(t, "the evidence", judge(t, c, l).Evidence.Lines(), says)
	}
}

func TestTheOldTestsMeetTheNewCode(t *testing.T) {
	c, l := change(project, replaced("double", "twice", "calc.py", "test_calc.py"))
	l.validate = func(e lab.Experiment, tree files) lab.Result {
		if e.Purpose == lab.OfOldTests {
			want(t, "the code", tree["calc.py"], "twice")
			want(t, "the tests", tree["test_calc.py"], "double")
		}
		return oldTestsFail(e, tree)
	}
	want(t, "the evidence", judge(t, c, l).Evidence.Lines(), "mechanical")
}

func TestAnAuditGivesEveryFindingAndRunsOnlyWhatItMust(t *testing.T) {
	edits := files{"check.sh": "true\n", "calc.py": "def double(n):\n    return n * 3\n", "test_calc.py": replaced("8", "12", "test_calc.py")["test_calc.py"]}
	c, l := change(project, edits)
	c.Kind, l.validate = Audit, oldTestsFail
	found := judge(t, c, l).Findings
	want(t, "the findings", found, "check.sh:1: protected")
	want(t, "the findings", found, "test_calc.py:5: old-tests")
	want(t, "what was run", l.asked, "[old-tests tests]")
}

func TestARecordHoldsDocumentsOnly(t *testing.T) {
	for path, allowed := range map[string]bool{
		"plans/a/plan.md": true, "plans/a/manifest.json": true, "plans/a/.planning/state.json": true, "plans/a/notes.txt": true,
		"plans/a/sketch.go": false, "plans/a/conftest.py": false, "plans/a/package.json": false, "plans/a/test_it.txt": false, "plans/b/plan.md": false,
	} {
		c, l := change(project, files{path: "x\n"})
		c.Kind, c.Migration = Record, "plans/a"
		if v := judge(t, c, l); v.Refusal == nil != allowed || len(l.asked)+len(v.Evidence.Lines()) > 0 {
			t.Errorf("%s: %+v after %v", path, v, l.asked)
		}
	}
}

func TestAReviewCountsForTheChangeThatWasRead(t *testing.T) {
	var earlier *Verdict
	for i, step := range [][2]string{{"n + n", "reviewed the change"}, {"n + n", "reviewed the change"}, {"2 * n", "an earlier form"}} {
		c, l := change(project, replaced("n * 2", step[0], "calc.py"))
		c.Policy.Reviewer, c.Earlier, l.answer = &agent.CLI{}, earlier, "review: approve"
		v := judge(t, c, l)
		want(t, "the evidence", v.Evidence.Lines(), step[1])
		if earlier = &v; slices.Contains(l.asked, "review") != (i == 0) {
			t.Errorf("round %d ran %v", i, l.asked)
		}
	}
}
