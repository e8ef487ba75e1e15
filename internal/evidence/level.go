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

// Comparison is what calling the old code and the new side by side showed.
type Comparison struct {
	// Calls counts those on which they agreed.
	Calls int
	// Witness is a difference that a caller can see, and Doubt one that perhaps none can.
	Witness, Doubt string
	// LostNames tells of the public names that went, or changed their signatures.
	LostNames []string
	// Missed names the changed code that no call reached, and Obstacles may say why.
	Missed, Obstacles []string
	// ReliedOn says that a difference would have been refused.
	ReliedOn bool
}

// Lines tells it.
func (c *Comparison) Lines() (lines []string) {
	if c == nil {
		return nil
	}
	switch agreed := fmt.Sprintf("The old code and the new agree on %s", text.Count(c.Calls, "generated call")); {
	case c.Witness != "":
		lines = append(lines, "Behaviour differs: "+c.Witness+".")
	case len(c.Missed) > 0 && c.Calls > 0:
		lines = append(lines, agreed+", but those did not reach: "+text.Some(c.Missed, 8, "; ")+".")
	case len(c.Missed) > 0:
		lines = append(lines, "No generated call reached: "+text.Some(c.Missed, 8, "; ")+".")
	case c.Calls > 0 && c.Doubt == "":
		lines = append(lines, agreed+", which reached every changed function.")
	}
	if c.Doubt != "" {
		lines = append(lines, "A call that no real caller may make differs: "+c.Doubt+".")
	}
	if len(c.Obstacles) > 0 && c.Witness == "" {
		lines = append(lines, "Not compared: "+text.Some(c.Obstacles, 3, "; ")+".")
	}
	if len(c.LostNames) > 0 {
		lines = append(lines, "Public names: "+text.Some(c.LostNames, 10, "; ")+".")
	}
	return lines
}

func (c *Comparison) attention() (reasons []string) {
	if c != nil && c.Witness != "" {
		reasons = append(reasons, "differs")
	}
	if c != nil && c.Doubt != "" {
		reasons = append(reasons, "differs in a direct call")
	}
	if c != nil && c.ReliedOn && c.Witness == "" && len(c.Obstacles) > 0 {
		reasons = append(reasons, "could not be compared")
	}
	if c != nil && len(c.LostNames) > 0 {
		reasons = append(reasons, "changes public names")
	}
	return reasons
}

// Witness gives how the behaviour differs, or "".
func (e Evidence) Witness() string {
	if e.Comparison == nil {
		return ""
	}
	return e.Comparison.Witness
}
