package gate

import (
	"os"
	"path/filepath"
	"testing"

	"continuous-refactoring/internal/coverage"
	"continuous-refactoring/internal/lab"
)

func TestOnlyAFileWithAnAmbiguousNameIsBlamedOnTheReport(t *testing.T) {
	const util = "def half(n):\n    print(n)\n    return n / 2\n"
	base := files{"a/calc.py": project["calc.py"], "a/util.py": util, "b/util.py": util, "report.xml": `<coverage>
		<sources><source>a</source><source>b</source></sources><packages><package><classes>
		<class filename="calc.py"><lines><line number="2" hits="0"/></lines></class>
		<class filename="util.py"><lines><line number="3" hits="1"/></lines></class>
		</classes></package></packages></coverage>`}
	root := t.TempDir()
	for name, content := range base {
		path := filepath.Join(root, name)
		os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	report, err := coverage.Read(filepath.Join(root, "report.xml"), root)
	if err != nil {
		t.Fatal(err)
	}
	findings := func(newUtil string) any {
		c, l := change(base, files{"a/calc.py": "def double(n):\n    return n + n\n", "a/util.py": newUtil})
		c.Policy.MinCoverage = 100
		l.validate = func(lab.Experiment, files) lab.Result { return lab.Result{Coverage: report} }
		return judge(t, c, l).Findings
	}
	want(t, "the findings", findings("def half(n):\n    return n * 0.5\n"), "a/util.py:2: coverage: the report's name for this file")
	// A file that only loses a line has no finding of its own.
	want(t, "the findings", findings("def half(n):\n    return n / 2\n"), "a/calc.py:2: coverage: no test runs the changed line 2")
}
