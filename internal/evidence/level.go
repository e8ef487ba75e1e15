package evidence

import (
	"fmt"

	"continuous-refactoring/internal/text"
)

// Level is how well a change was checked, in one word.
type Level string

const (
	Cosmetic  Level = "cosmetic"
	Unchecked Level = "unchecked"
	Tested    Level = "tested"
	Compared  Level = "compared"
	Differs   Level = "differs"
)

// Meets reports whether the level is as good as one that --min-evidence names.
func (l Level) Meets(least Level) bool {
	return least == "" || l == Cosmetic || l == Compared || l == least
}

// Tests counts those of the list, none of which was lost.
type Tests struct{ Passed, Skipped int }

func (t *Tests) line() string {
	if t == nil {
		return "The list of tests is not known, so only the diff shows that."
	}
	skipped := ""
	if t.Skipped > 0 {
		skipped = fmt.Sprintf(" (%d skipped)", t.Skipped)
	}
	return fmt.Sprintf("%s passed%s, and none that passed before is lost.", text.Count(t.Passed, "test"), skipped)
}

// Reach is how much of the changed code the tests ran.
type Reach struct {
	// Functions counts the changed ones that they ran.
	Functions int
	// Missed names the rest of the changed code.
	Missed []string
	// NoTests says that nothing shows that any test ran.
	NoTests bool
}

func (r *Reach) line() string {
	switch {
	case r == nil:
		return ""
	case len(r.Missed) > 0:
		return "Nothing shows that the tests ran: " + text.Line(text.Some(r.Missed, 12, "; ")) + "."
	case r.NoTests:
		return "Nothing shows that any test ran."
	case r.Functions == 0:
		return "No function outside the tests is new or altered."
	}
	return fmt.Sprintf("The tests ran every changed function (%d).", r.Functions)
}
