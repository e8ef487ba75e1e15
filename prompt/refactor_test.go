package prompt

import (
	"testing"

	"continuous-refactoring/internal/text"
)

func block(lines string) string {
	return "BEGIN_CONTINUOUS_REFACTORING_STATUS\n" + lines + "\nEND_CONTINUOUS_REFACTORING_STATUS"
}

func TestParseStatus(t *testing.T) {
	for answer, want := range map[string]Status{
		block("decision: commit") + block(" decision : ABANDON\r\nsummary: a: b"):                     {Decision: Abandon, Summary: "a: b"},
		block("decision: blocked\ndecision: maybe"):                                                   {},
		block("decision: `retry`\nretry_recommendation: New-Target"):                                  {Decision: TryAgain, Recommendation: "new-target"},
		block("- **Decision:** commit\n- **Summary**: Use `x`\n2. commit\\_rationale: *args is gone"): {Decision: Commit, Summary: "Use `x`", Rationale: "*args is gone"},
		block("decision: abandon") + " That was the BEGIN_CONTINUOUS_REFACTORING_STATUS block.":       {Decision: Abandon},
		block("decision: commit") + block("I give up."):                                               {},
		"**BEGIN\\_CONTINUOUS\\_REFACTORING\\_STATUS**\ndecision: abandon":                            {Decision: Abandon},
		"decision: blocked\nEND_CONTINUOUS_REFACTORING_STATUS":                                        {Decision: Blocked},
	} {
		if got, ok := ParseStatus(answer); !ok || got != want {
			t.Errorf("%q: got %+v, want %+v", answer, got, want)
		}
	}
	if _, ok := ParseStatus("decision: abandon"); ok {
		t.Error("an answer with no marker counted as a block")
	}
}

func TestOnlyAPlainCommitCommits(t *testing.T) {
	for line, want := range map[string]Decision{
		"decision: commit (all tests pass)": Commit, "Decision = COMMIT.": Commit, `"decision": "commit",`: Commit, "| decision | commit |": Commit, "decision: commit, no risk": Commit,
		"decision: blocked (not sure this is safe)": Blocked, "* decision: Abandoned": Abandon, "> **decision**: _retry_": TryAgain,
		"decision: commit | retry | abandon | blocked": "", "decision: do not commit": "", "decision: commit? no": "", "decision: commit if it is safe": "", "decision:": "", "summary: done": "",
	} {
		if got, _ := ParseStatus(block(line)); got.Decision != want {
			t.Errorf("%q: got %q, want %q", line, got.Decision, want)
		}
	}
}

// Whatever comes before the last block and whatever it says, its decision holds.
func FuzzStatus(f *testing.F) {
	f.Add(block("decision: commit"), "decision: commit")
	f.Add("\xff\x1b]0;", "\x1b[31m\x00")
	f.Fuzz(func(t *testing.T, before, summary string) {
		if summary = text.Line(summary); statusMarker().MatchString(summary) {
			t.Skip()
		}
		got, _ := ParseStatus(before + "\n" + block("summary: "+summary+"\ndecision: blocked"))
		if got.Decision != Blocked || got.Summary != text.Printable(got.Summary) {
			t.Errorf("got %+v", got)
		}
	})
}
