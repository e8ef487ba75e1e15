package prompt

import (
	"strings"
	"testing"

	"continuous-refactoring/internal/text"
)

func block(lines string) string {
	return "BEGIN_CONTINUOUS_REFACTORING_STATUS\n" + lines + "\nEND_CONTINUOUS_REFACTORING_STATUS"
}

func TestParseStatus(t *testing.T) {
	for answer, want := range map[string]Status{
		block("decision: commit") + block(" decision : ABANDON\r\nsummary: a: b"): {Decision: Abandon, Summary: "a: b"},
		block("decision: blocked\ndecision: maybe\nSummary: no"):                  {},
		block("decision: `retry`\nretry_recommendation: New-Target"):              {Decision: TryAgain, Recommendation: "new-target"},
		Refactor{}.String(): {Phase: "refactor", FailureKind: "none"},
	} {
		if got, ok := ParseStatus(answer); !ok || got != want {
			t.Errorf("%q: got %+v, want %+v", answer, got, want)
		}
	}
	if _, ok := ParseStatus(block("decision: commit") + "BEGIN_CONTINUOUS_REFACTORING_STATUS"); ok {
		t.Error("an unfinished last block counted")
	}
}

// Whatever comes before the last block and whatever it says, its decision holds.
func FuzzStatus(f *testing.F) {
	f.Add(block("decision: commit"), "decision: commit")
	f.Add("\xff\x1b]0;", "\x1b[31m\x00")
	f.Fuzz(func(t *testing.T, before, summary string) {
		if strings.Contains(summary, "_CONTINUOUS_REFACTORING_STATUS") {
			t.Skip()
		}
		got, _ := ParseStatus(before + block("summary: "+summary+"\ndecision: blocked"))
		if got.Decision != Blocked || got.Summary != text.Printable(got.Summary) {
			t.Errorf("got %+v", got)
		}
	})
}
