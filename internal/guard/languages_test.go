package guard

import (
	"fmt"
	"regexp"
	"testing"
)

// The words come from the patterns themselves, so that a new convention without a hint fails here.
func TestTheHintsLoseNoTestFile(t *testing.T) {
	matched := 0
	for _, convention := range []pattern{testDirs, testFiles, dataDirs, likelyDataDirs} {
		for _, word := range regexp.MustCompile(`\w+`).FindAllString(convention().String(), -1) {
			for _, form := range []string{"%s/a.txt", "a.%s/b.go", "%s.py", "%s_a.py", "a_%s.go", "a%s.java", "a.%s"} {
				file := fmt.Sprintf(form, word)
				if !followsTestConvention(file) {
					continue
				}
				if matched++; !IsTestByName(file) {
					t.Errorf("%s has none of the hints", file)
				}
			}
		}
	}
	if matched == 0 {
		t.Error("no path followed a convention")
	}
}

func TestAFileNamedLikeASpecIsCodeOnlyIfCodeUsesIt(t *testing.T) {
	const code, tests = "exports.a = 1\n", "tap.test('a', (t) => t.end())\n"
	using := "require('./a_spec')\n"
	for name, c := range map[string]struct {
		path, content, userPath string
		isMaterial              bool
	}{
		"code uses it":        {"a_spec.js", code, "index.js", false},
		"only a test uses it": {"a_spec.js", code, "all.test.js", true},
		"it has a test":       {"a_spec.js", tests, "index.js", true},
		"it lies among tests": {"spec/a_spec.js", code, "index.js", true},
		"Go builds it":        {"a_spec.go", "package a\n", "notes.txt", false},
	} {
		g := New(Rules{}, inMemory{base: map[string]*string{c.path: &c.content, c.userPath: &using}})
		if got := g.IsMaterial(c.path); got != c.isMaterial {
			t.Errorf("%s: IsMaterial is %t", name, got)
		}
	}
}
