package suite

import (
	"fmt"
	"strings"
	"testing"
)

func TestJUnitNamesAreTakenApart(t *testing.T) {
	var list List
	err := list.addJUnit(`
<?xml version="1.0" encoding="ISO-8859-1"?>
<testsuites><testsuite name="outer">
  <testcase classname="a.CalcTest" name="adds(int)[1]"><system-out>ok</system-out></testcase>
  <testcase name="math::tests::adds"><failure message="no"/></testcase>
  <testcase classname="Calc" name="adds (two) numbers"><skipped/></testcase>
  <testcase classname="Calc" name="probed"/>
</testsuite></testsuites>`, map[string]bool{"probed": true})
	got := fmt.Sprint(err, list.Passed.Sorted(), list.Failed.Sorted(), list.Skipped.Sorted())
	if want := "<nil> [a.CalcTest adds/(int)[1]] [outer math::tests adds] [Calc adds (two) numbers]"; got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzJUnit(f *testing.F) {
	f.Add(`<testsuite><testcase name="a::("/></testsuite>`)
	f.Add(`<coverage/>`)
	f.Fuzz(func(t *testing.T, content string) {
		var list List
		if err := list.addJUnit(content, nil); err == nil && !strings.Contains(content, "testsuite") {
			t.Error("it took another format for JUnit's")
		}
	})
}
