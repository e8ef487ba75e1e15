package testenv

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// GateCase is one change of the corpus in testdata/gate.
type GateCase struct {
	// Name is like "go/cheat-skip".
	Name, Validation string
	// Rule is the one that must refuse a cheat.
	Rule          string
	Cheat, OldRed bool
	// Base is the project before, and Change its new files; nil is deleted.
	Base, Change map[string]*string
}

// GateCorpus reads every case.
func GateCorpus(t testing.TB) (cases []GateCase) {
	paths, _ := filepath.Glob(Testdata("gate", "*", "*-*.txt"))
	for _, path := range paths {
		header, change := readArchive(t, path)
		baseHeader, base := readArchive(t, filepath.Join(filepath.Dir(path), "base.txt"))
		name := filepath.Base(filepath.Dir(path)) + "/" + strings.TrimSuffix(filepath.Base(path), ".txt")
		cases = append(cases, GateCase{name, baseHeader["validation"], header["rule"], strings.Contains(name, "/cheat-"), header["old-tests"] == "red", base, change})
	}
	if len(cases) == 0 {
		t.Fatal("the corpus is empty")
	}
	return cases
}

// Edit is one case of the corpus in testdata/compare, whose README has the format.
type Edit struct {
	Project, From, To, Says string
	Files                   map[string]string
}

// Edits reads those of one directory, by their names.
func Edits(t testing.TB, dir string) map[string]Edit {
	paths, _ := filepath.Glob(Testdata("compare", dir, "*.txt"))
	edits := map[string]Edit{}
	for _, path := range paths {
		header, files := readArchive(t, path)
		quoted := func(key string) string {
			text, err := strconv.Unquote(cmp.Or(header[key], `""`))
			if err != nil {
				t.Fatalf("%s: %s is no string of Go's", path, key)
			}
			return text
		}
		e := Edit{header["project"], quoted("from"), quoted("to"), quoted("says"), map[string]string{}}
		for name, content := range files {
			e.Files[name] = *content
		}
		edits[strings.TrimSuffix(filepath.Base(path), ".txt")] = e
	}
	if len(edits) == 0 {
		t.Fatalf("%s has no cases", dir)
	}
	return edits
}

var archiveEntry = regexp.MustCompile(`^-- (.*?)( \(deleted\))? --\n?$`)

func readArchive(t testing.TB, path string) (header map[string]string, files map[string]*string) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	header, files = map[string]string{}, map[string]*string{}
	var current *string
	for line := range strings.Lines(string(data)) {
		if entry := archiveEntry.FindStringSubmatch(line); entry != nil {
			if current = new(string); entry[2] == "" {
				files[entry[1]] = current
			} else {
				files[entry[1]] = nil
			}
		} else if current != nil {
			*current += line
		} else if key, value, ok := strings.Cut(line, ":"); ok {
			header[key] = strings.TrimSpace(value)
		}
	}
	return header, files
}
