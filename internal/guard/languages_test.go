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
