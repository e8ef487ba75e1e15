package coverage

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const recorded = "../../testdata/coverage"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return file
}

// expect compares each file with a list such as "1 !2", where line 2 did not run.
func expect(t *testing.T, source, root string, want map[string]string) {
	t.Helper()
	report, err := Read(write(t, t.TempDir(), "report", strings.ReplaceAll(source, "/repo", root)), root)
	if err != nil {
		t.Fatal(err)
	}
	for file, lines := range want {
		ran, known := report.Lines(file)
		var got []string
		for _, line := range slices.Sorted(maps.Keys(ran)) {
			got = append(got, fmt.Sprint(map[bool]string{false: "!"}[ran[line]], line))
		}
		if !known {
			got = append(got, "unknown")
		}
		if got := strings.Join(got, " "); got != lines {
			t.Errorf("%s: got %q, want %q", file, got, lines)
		}
	}
}

func TestRecordedReports(t *testing.T) {
	root := must(filepath.Abs(recorded + "/repo"))
	python := map[string]string{"a/util.py": "1 2 !3 4", "b/util.py": "1 2 3 !4", "a/__init__.py": "", "util.py": "unknown"}
	node := map[string]string{"a/util.js": "1 2 !3 !4 5 6", "b/util.js": "1 2 3 4 !5 6", "util.js": "unknown"}
	for name, want := range map[string]map[string]string{
		"go.txt":     {"a/util.go": "3 4 !5 !6 7", "b/util.go": "3 4 5 6 !7", "util.go": "unknown", "../a/util.go": "unknown"},
		"python.xml": python, "python.lcov": python, "c8.xml": node, "c8.lcov": node,
		// The report has one "util.py" for two files.
		"python-sources.xml": {"a/util.py": "unknown", "b/util.py": "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			source := string(must(os.ReadFile(filepath.Join(recorded, name))))
			expect(t, source, root, want)
			expect(t, "\ufeff"+strings.ReplaceAll(source, "\n", "\r\n"), root, want)
		})
	}
}

func TestNestedModules(t *testing.T) {
	root := t.TempDir()
	write(t, root, "go.mod", "// module old\nmodule m // note\n")
	write(t, root, "sub/go.mod", "module \"other/v2\"\n")
	write(t, root, "sub/x.go", "f()\n\n// note\ng()\n")
	expect(t, "mode: set\nm/x.go:1.1,1.9 1 0\nm/sub/x.go:1.1,1.9 1 0\nm/sub/y.go:1.1,1.9 1 1\n"+
		"mode: set\nother/v2/x.go:1.1,4.4 2 1\nm/empty.go:1.1,1.2 0 0\n/repo/z.go:2.1,2.9 1 1\n",
		root, map[string]string{"x.go": "!1", "sub/x.go": "1 4", "sub/y.go": "unknown", "empty.go": "", "z.go": "2"})
}

func TestLCOVMergesSpellingsOfOneFile(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	write(t, dir, "x.c", "")
	source := "SF:" + dir + "/x.c\nDA:1,1e3\nDA:2,0\nend_of_record\nSF:" + link + "/x.c\nDA:1,0\nDA:3,1\nend_of_record\n" +
		"SF:./x.c\nDA:4,0\nend_of_record\nSF:../x.c\nDA:2,1\nend_of_record\n"
	for _, root := range []string{dir, link} {
		expect(t, source, root, map[string]string{"x.c": "1 !2 3 !4", "a/x.c": "unknown"})
	}
}

func TestCoberturaFindsTheSourceThatHasTheFile(t *testing.T) {
	root := t.TempDir()
	write(t, root, "b/x.py", "")
	write(t, root, "x.py", "")
	expect(t, `<coverage><sources><source>/repo/a</source><source>b</source></sources><packages><package><classes>
		<class filename="x.py"><lines><line number="1" hits="1"/></lines></class>
		<class filename="/repo/b/x.py"><lines><line number="2" hits="0"/></lines></class>
		</classes></package></packages></coverage>`,
		root, map[string]string{"b/x.py": "1 !2", "a/x.py": "unknown", "x.py": "unknown"})
}

func TestCoberturaSourcesMayBeRelativeToASubPackage(t *testing.T) {
	root := t.TempDir()
	write(t, root, "pkg/src/m.py", "")
	report, err := parseCobertura(`<coverage><sources><source>src</source></sources><packages><package><classes>
		<class filename="m.py"><lines><line number="1" hits="1"/></lines></class></classes></package></packages></coverage>`,
		tree{dir: root, resolved: root, reportDir: filepath.Join(root, "pkg")})
	if err != nil || !report.(cobertura).sources[filepath.Join(root, "pkg/src")] {
		t.Errorf("got %v, %v", report, err)
	}
}

func TestHugeBlocksAreCutToTheFile(t *testing.T) {
	root := t.TempDir()
	write(t, root, "go.mod", "module m\n")
	write(t, root, "x.go", "f()\ng()\n")
	source := "mode: set\n" + strings.Repeat("m/x.go:1.1,2000000000.1 1 1\nm/gone.go:1.1,2000000000.1 1 1\n", 10000)
	expect(t, source, root, map[string]string{"x.go": "1 2"})
	if ran, _ := must(Read(write(t, root, "report", source), root)).Lines("gone.go"); len(ran) != assumedLines {
		t.Errorf("got %d lines of a missing file", len(ran))
	}
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{
		"":                              "names no file",
		"mode: set\n":                   "names no file",
		"TN:\n":                         "names no file",
		"<coverage/>":                   "names no file",
		"{}":                            "not a Go cover profile",
		"<html/>":                       "not valid Cobertura",
		"<coverage><packages>":          "not valid Cobertura",
		"<coverage/><coverage/>":        "more than one",
		"mode: set\nm/x.go:3.1,2.1 1 1": "line 2",
		"mode: set\nm/x.go:1.1,2":       "line 2",
		"TN:\nDA:1,1":                   "line 2",
		"SF:x\nDA:one,1\nend_of_record": "line 2",
		"SF:x\nDA:1,1":                  "cut short",
	} {
		root := t.TempDir()
		if _, err := Read(write(t, root, "report", source), root); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestOversizeIsRefusedUnread(t *testing.T) {
	root := t.TempDir()
	file := write(t, root, "report", "mode: set\n")
	if err := os.Truncate(file, sizeLimit+1); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Read(file, root)
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), "256 MiB") {
		t.Errorf("got %v", err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
		t.Errorf("the refusal allocated %d bytes", used)
	}
}

// Lines are numbered from 1, and a report merged with itself says the same.
func FuzzParse(f *testing.F) {
	for _, name := range []string{"go.txt", "python.xml", "python.lcov", "c8.xml", "c8.lcov"} {
		f.Add(string(must(os.ReadFile(filepath.Join(recorded, name)))))
	}
	f.Add("mode: count\nexample.com/demo/a/util.go:0.1,999999999.1 1 7\n")
	root := newTree(must(filepath.Abs(recorded + "/repo")))
	f.Fuzz(func(t *testing.T, source string) {
		source = strings.ReplaceAll(source, "/repo", root.dir)
		once, err := parse(source, root)
		if err != nil {
			return
		}
		twice := once
		if _, isXML := once.(cobertura); !isXML {
			if twice, err = parse(source+"\n"+source, root); err != nil {
				t.Fatal(err)
			}
		}
		for _, file := range []string{"a/util.go", "a/util.py", "b/util.js"} {
			ran, known := once.lines(file)
			again, knownAgain := twice.lines(file)
			if known != knownAgain || !maps.Equal(ran, again) || !known && len(ran) > 0 {
				t.Fatalf("%s: %v, %v, then %v, %v", file, ran, known, again, knownAgain)
			}
			for line := range ran {
				if line < 1 {
					t.Fatalf("%s has line %d", file, line)
				}
			}
		}
	})
}
