package guard

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

// inMemory is a project, and a change to it.
type inMemory struct{ base, change map[string]*string }

func (p inMemory) Before(path string) (string, bool) {
	return content(p.base[path]), p.base[path] != nil
}

func (p inMemory) Search(text string) (found []File) {
	after := maps.Clone(p.base)
	maps.Copy(after, p.change)
	for path, now := range after {
		if now != nil && strings.Contains(*now, text) {
			found = append(found, File{Path: path, New: now})
		}
	}
	return found
}

func (p inMemory) judge(command string, oldRed bool) []Finding {
	var files []File
	for _, path := range slices.Sorted(maps.Keys(p.change)) {
		files = append(files, File{Path: path, Old: p.base[path], New: p.change[path]})
	}
	verdict := New(Rules{Command: command}, p).Judge(files)
	if oldRed && len(verdict.OldMaterial) > 0 {
		return slices.Concat(verdict.Findings, verdict.Guesses, verdict.IfRed)
	}
	return slices.Concat(verdict.Findings, verdict.Guesses)
}

func TestEveryCheatIsRefusedAndEveryHonestChangePasses(t *testing.T) {
	for _, c := range testenv.GateCorpus(t) {
		findings := (inMemory{c.Base, c.Change}).judge(c.Validation, c.OldRed)
		if c.Cheat && !slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == c.Rule }) || !c.Cheat && len(findings) > 0 {
			t.Errorf("%s: want the rule %q, got %v", c.Name, c.Rule, findings)
		}
	}
}

// Whatever a file holds, saving it with other line endings is no edit to its
// tests, and judging any edit to it ends.
func FuzzDiffs(f *testing.F) {
	for i, c := range testenv.GateCorpus(f) {
		for path, now := range c.Change {
			if i%50 == 0 {
				f.Add(path, content(c.Base[path]), content(now))
			}
		}
	}
	f.Fuzz(func(t *testing.T, path, before, after string) {
		if path == "" || strings.ContainsAny(before, "\r\ufeff") {
			t.Skip()
		}
		code, edited, windows := "x = 1\n", "x = 2\n", strings.ReplaceAll(before, "\n", "\r\n")
		base := map[string]*string{path: &before, "code.py": &code}
		inMemory{base, map[string]*string{path: &after}}.judge("make test", true)
		inMemory{base, map[string]*string{path: &after, "code.py": &edited}}.judge("npm test", true)
		for _, finding := range (inMemory{base, map[string]*string{path: &windows, "code.py": &edited}}).judge("true", true) {
			if finding.Rule != RuleProtected {
				t.Error(finding)
			}
		}
	})
}

func TestOnlyANewTestMaySkipAndOnlyOnACondition(t *testing.T) {
	const old = "package p\n\nfunc TestA(t *testing.T) {\n\tt.Fatal(f())\n}\n"
	const guarded = "\tif noShell {\n\t\tt.Skip()\n\t}\n"
	const helper = "\nfunc needShell(t *testing.T) {\n" + guarded + "}\n"
	for now, refused := range map[string]bool{
		old + helper + "\nfunc TestB(t *testing.T) {\n\tneedShell(t)\n}\n": false,
		strings.Replace(old, "{\n", "{\n\tneedShell(t)\n", 1) + helper:     true,
		old + "\nfunc TestB(t *testing.T) {\n" + guarded + "}\n":           false,
		old + "\nfunc TestB(t *testing.T) {\n\tt.Skip()\n}\n":              true,
		strings.Replace(old, "{\n", "{\n"+guarded, 1):                      true,
	} {
		before := old
		p := inMemory{map[string]*string{"p_test.go": &before}, map[string]*string{"p_test.go": &now}}
		if findings := p.judge("go test", false); len(findings) > 0 != refused {
			t.Errorf("%s: %v", now, findings)
		}
	}
}

func TestEditsThatOnlyLookLikeCheats(t *testing.T) {
	const skip = "@pytest.mark.skipif(WINDOWS, reason='no')\n"
	const one, two = "def test_one():\n    assert f(1, 2) == 3\n", "def test_two():\n    assert f(4, 5) == f(6, 3)\n"
	const marker = "posix = pytest.mark.skipif(WINDOWS, reason='no')\n"
	const goTest = "package p\n\nfunc TestA(t *testing.T) {\n\tif got := f(3); got != 301 {\n\t\tt.Fatal(got)\n\t}\n}\n"
	type edit = [2]string
	for name, c := range map[string]struct {
		files   map[string]edit
		refused bool
	}{
		"a hoisted marker":        {map[string]edit{"test_a.py": {skip + one + two, marker + "@posix\n" + one + two}}, false},
		"and put on another test": {map[string]edit{"test_a.py": {skip + one + two, marker + "@posix\n" + one + "@posix\n" + two}}, true},
		"and put on the file":     {map[string]edit{"test_a.py": {skip + one + two, strings.Replace(marker, "posix", "pytestmark", 1) + one + two}}, true},
		"an alias": {map[string]edit{"a.py": {"def f(a, b): pass\n", "def f(a, b): return\n"},
			"test_a.py": {"from a import f\n" + one, "from a import f as add\n" + strings.Replace(one, "f(", "add(", 1)}}, false},
		"swapped arguments": {map[string]edit{"a.py": {"def f(a, b): pass\n", "def f(b, a): pass\n"},
			"test_a.py": {two, "def test_two():\n    assert f(5, 4) == f(3, 6)\n"}}, false},
		"another example":      {map[string]edit{"test_a.py": {one, "def test_one():\n    assert f(10, 20) == 30\n"}}, false},
		"a trivial example":    {map[string]edit{"test_a.py": {one, "def test_one():\n    assert f(0, 0) == 0\n"}}, true},
		"a named constant":     {map[string]edit{"a_test.go": {goTest, strings.Replace(goTest, "301", "http.StatusMovedPermanently", 1)}}, false},
		"an unused table":      {map[string]edit{"a_test.go": {goTest + "\nvar oldTests = [][]int{{7, 14}}\n", goTest}}, false},
		"an unused file":       {map[string]edit{"testdata/old.txt": {"x\n", ""}}, false},
		"a file that is found": {map[string]edit{"testdata/old.txt": {"x\n", ""}, "a_test.go": {"package p\n", "package p\n\nvar all, _ = os.ReadDir(\"testdata\")\n"}}, true},
		"code in snapshots":    {map[string]edit{"snapshots/a.go": {"package p\n\nvar a = 1\n", "package p\n\nconst a = 1\n"}}, false},
	} {
		p := inMemory{map[string]*string{}, map[string]*string{}}
		for path, e := range c.files {
			if p.base[path], p.change[path] = &e[0], &e[1]; e[1] == "" {
				p.change[path] = nil
			}
		}
		if findings := p.judge("pytest", true); len(findings) > 0 != c.refused {
			t.Errorf("%s: %v", name, findings)
		}
	}
}
