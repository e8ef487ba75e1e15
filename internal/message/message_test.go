package message

import (
	"slices"
	"strings"
	"testing"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/text"
)

func TestReleasedMessagesAreStillRead(t *testing.T) {
	for whole, reason := range map[string]string{
		"continuous refactor: a.go\n\nWhy:\nOne lock.\n\nValidation:\ngo test ./...\nThe gate is untouched, and no test is switched off.\n": "One lock.",
		"tidy: a.go\n\nWhy:\n --- a reason\n\nValidation:\nmake test\n\nChange-Id: I12\n":                                                   "--- a reason",
		"tidy: planning/split-1/expand\n\nWhy:\nplanning.expand accepted; next step: review\n":                                              "planning.expand accepted; next step: review",
		"continuous refactor: random files\n": "",
	} {
		if m := Parse(whole); !m.Ours() || m.Reason() != reason || m.String() != whole {
			t.Errorf("%q was read as %+v", whole, m)
		}
	}
}

func TestAPersonsMessageIsNotOursAndKeepsItsParts(t *testing.T) {
	m := Parse("Revert \"tidy: a.go\"\n\nThis reverts commit " + strings.Repeat("ab", 20) + ".\n\nWhy:\n- it reads worse\n- twice\n\nSigned-off-by: A <a@example.invalid>\n")
	if m.Ours() || !slices.Equal(m.Reverts(), []string{strings.Repeat("ab", 20)}) {
		t.Errorf("got %+v", m)
	}
	if got := m.With(evidence.Evidence{Command: "make test"}).String(); !strings.Contains(got, "- twice\n\nValidation:\nmake test\n\nSigned-off-by: A") {
		t.Errorf("got %q", got)
	}
}

func TestARevertsReasonIsWhatAPersonAdded(t *testing.T) {
	id := strings.Repeat("ab", 20)
	for whole, want := range map[string]string{
		"Revert \"tidy: a\"\n\nThis reverts commit " + id + ".\n":                                                                        "",
		"Revert \"tidy: a\" (#12)\n\nThis reverts commit " + id + ".\r\nIt hides\r\nthe lock.\n\nSigned-off-by: A <a@example.invalid>\n": "It hides the lock.",
		"Keep the table\n\nThis reverts commit abababa (tidy: a, 2026-01-02).":                                                           "Keep the table",
		"Revert \"Merge x\"\n\nThis reverts commit " + id + ", reversing\nchanges made to " + id + ".\n\nReason: too clever":             "Reason: too clever",
		Revert("Too clever.", []Reverted{{id, "a"}, {id, "b"}}).With(evidence.Evidence{Command: "make"}).String():                        "Too clever.",
	} {
		if m := Parse(whole); m.Ours() || len(m.Reverts()) == 0 || m.RevertReason() != want {
			t.Errorf("%q: got %q of %+v", whole, m.RevertReason(), m)
		}
	}
}

func TestASubjectFitsAndABodyIsWrapped(t *testing.T) {
	if got, want := Subject("tidy", strings.Repeat("Join the parts, ", 9)), "tidy: Join the parts, Join the parts, Join the parts, Join the parts…"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Subject("tidy", strings.Repeat("整", 60)); got != "tidy: "+strings.Repeat("整", 32)+"…" {
		t.Errorf("got %q", got)
	}
	witness := "`Split(\"a  b\", \"and some more words\")` gave `[]`, and now gives `[\"a\"]`"
	written := New("s", strings.Repeat("word ", 40)).With(evidence.Evidence{Command: "make", Comparison: &evidence.Comparison{Witness: witness}})
	for line := range strings.Lines(written.String()) {
		if len(line) > columns+1 || strings.Count(line, "`")%2 == 1 {
			t.Errorf("badly wrapped: %q", line)
		}
	}
	if read := Parse(written.String()); read.Reason() != written.Why || !slices.Equal(read.Validation, written.Validation) {
		t.Errorf("wrote %+v, read %+v", written, read)
	}
}

func FuzzWhatIsWrittenIsReadBack(f *testing.F) {
	f.Add("tidy: a.go", "Why:\n\nValidation: none", "make test\n\nFrom here\nKey: value")
	f.Add("x\n\nWhy:\ny", "diff --git a b", "Why:")
	f.Fuzz(func(t *testing.T, subject, reason, command string) {
		if text.Line(subject) == "" || text.Line(reason) == "" || text.Line(command) == "" {
			t.Skip()
		}
		written := New(subject, reason).WithTargets([]string{subject}).With(evidence.Evidence{Command: command})
		read := Parse(written.String())
		// Only a word that is too long for any line does not come back as it was.
		joined := strings.NewReplacer(" ", "", `\`, "")
		if !read.Ours() || joined.Replace(read.Reason()) != joined.Replace(text.Line(reason)) || !slices.Equal(read.Targets(), []string{subject}) {
			t.Errorf("wrote %+v, read %+v", written, read)
		}
		read.Subject, read.Trailers = "", nil
		for line := range strings.SplitSeq(read.String(), "\n") {
			if text.Width(line) > 100 {
				t.Errorf("too long: %q", line)
			}
		}
	})
}
