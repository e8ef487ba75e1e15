package evidence

import (
	"fmt"

	"continuous-refactoring/internal/text"
)

// Sites is how many a finder printed, without the change and with it.
type Sites struct {
	Command       string
	Before, After int
}

func (s *Sites) line() string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("The sites of `%s` fell from %d to %d.", text.Line(s.Command), s.Before, s.After)
}

// Done is a phase's own check, which passed.
type Done struct {
	Command      string
	PassedBefore bool
}

// Idle reports whether the check would have passed with no work done.
func (d *Done) Idle() bool { return d != nil && d.PassedBefore }

// Line is "" if there was no check.
func (d *Done) Line() string {
	switch {
	case d == nil:
		return ""
	case d.PassedBefore:
		return fmt.Sprintf("The Done Check `%s` passed before the phase too, so it proves nothing.", text.Line(d.Command))
	}
	return fmt.Sprintf("The Done Check `%s` failed before the phase, and passes now.", text.Line(d.Command))
}
