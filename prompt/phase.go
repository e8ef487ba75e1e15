package prompt

import (
	"slices"
	"strings"
)

// Phase is one phase of a migration.
type Phase struct {
	Migration
	Name, File, Precondition string
	Effort                   string
}

// ReadyCheck asks whether a phase can run now. ParseReadyCheck reads the answer.
type ReadyCheck struct{ Phase }

func (p ReadyCheck) String() string { return render("ready-check", p) }

// testHealth marks a doubt that the driver settles itself, by running the tests.
var testHealth = []string{
	"baseline green", "baseline validation", "current tests pass", "fresh test evidence",
	"fresh validation evidence", "full test suite passes", "tests pass now",
}

// ParseReadyCheck gives "yes", "no" or "unverifiable". A doubt about the tests
// needs no person, so it counts as "no".
func ParseReadyCheck(answer string) (Verdict, error) {
	verdict, err := lastVerdict(answer, "ready", false, "yes", "no", "unverifiable")
	reason := strings.ToLower(verdict.Reason)
	if verdict.Word == "unverifiable" && slices.ContainsFunc(testHealth, func(phrase string) bool { return strings.Contains(reason, phrase) }) {
		verdict.Word = "no"
	}
	if verdict.Reason == "" {
		verdict.Reason = verdict.Word
	}
	return verdict, err
}

// Execute asks for a phase to be carried out. ParseStatus reads the answer.
type Execute struct {
	Phase
	Gate Gate
	// DoneCheck is the command that must pass too, or "".
	DoneCheck string
	// Retry is nil on the first try.
	Retry *Retry
}

func (p Execute) String() string { return render("execute", p) }
