package message

import (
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
	if m.Ours() || m.Reverts() != strings.Repeat("ab", 20) {
		t.Errorf("got %+v", m)
	}
	if got := m.With(evidence.Evidence{Command: "make test"}).String(); !strings.Contains(got, "- twice\n\nValidation:\nmake test\n\nSigned-off-by: A") {
		t.Errorf("got %q", got)
	}
}

func FuzzWhatIsWrittenIsReadBack(f *testing.F) {
	f.Add("tidy: a.go", "Why:\n\nValidation: none", "make test\n\nFrom here\nKey: value")
	f.Add("x\n\nWhy:\ny", "diff --git a b", "Why:")
	f.Fuzz(func(t *testing.T, subject, reason, command string) {
		if text.Line(subject) == "" || text.Line(reason) == "" || text.Line(command) == "" {
			t.Skip()
		}
		written := New(subject, reason).With(evidence.Evidence{Command: command})
		read := Parse(written.String())
		if !read.Ours() || read.Reason() != text.Line(reason) || read.String() != written.String() {
			t.Errorf("wrote %+v, read %+v", written, read)
		}
	})
}
