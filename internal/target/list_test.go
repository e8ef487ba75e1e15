package target

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"continuous-refactoring/internal/text"
)

// Every line that is not blank is a target or a problem, however it was saved.
func FuzzList(f *testing.F) {
	f.Add(`{"description":"a","files":["./x"],"effort-override":"HIGH"}` + "\n\n[]\n" + `{"description":1}`)
	f.Add(`{"description":"a","files":["x"],"scoping":" "}`)
	f.Fuzz(func(t *testing.T, source string) {
		if strings.ContainsAny(source, "\r\ufeff") {
			t.Skip()
		}
		targets, problems := parseList(source)
		lines := 0
		for line := range strings.Lines(source) {
			lines += min(len(strings.TrimSpace(line)), 1)
		}
		if entries := []json.RawMessage(nil); json.Unmarshal([]byte(source), &entries) == nil {
			lines = len(entries)
		} else if len(problems) == 1 && strings.HasPrefix(problems[0], "the array") {
			lines = 1
		}
		saved, _ := parseList(text.Normalize("\ufeff" + strings.ReplaceAll(source, "\n", " \r\n\r\n")))
		if len(targets)+len(problems) != lines || !reflect.DeepEqual(saved, targets) {
			t.Errorf("%d lines gave %v and %v, and as saved on Windows %v", lines, targets, problems, saved)
		}
	})
}
func TestABrokenArrayIsToldOnceWithItsLine(t *testing.T) {
	targets, problems := parseList("[\n" + `{"description":"a","files":["x"]},` + "\n]\n")
	if len(targets) != 0 || len(problems) != 1 || !strings.Contains(problems[0], "bad JSON on line 3") {
		t.Error(targets, problems)
	}
}
