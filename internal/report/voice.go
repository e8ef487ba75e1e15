package report

import (
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
)

// inPlainWords gives what a person is told of an event, or "". The logs keep its own
// message, whose form is released.
func (c *Console) inPlainWords(e event.Event) string {
	switch detail := e.Detail.(type) {
	case event.CallStart, event.CallEnd, event.Snapshot, event.EffortBudget:
		return ""
	case event.Plan:
		if detail.Seed != 0 {
			return fmt.Sprintf("seed: %d (--seed repeats this choice of targets)", detail.Seed)
		} else if strings.HasPrefix(e.Message, "seed") {
			return ""
		}
	case event.Action:
		return c.beginning(detail)
	case event.Rejection:
		return ending(detail)
	case event.Nothing:
		if detail.Kind == event.NothingToDo || detail.Kind == event.NothingLeft {
			return e.Message + ": " + detail.Summary
		}
	}
	if e.Name == event.Activity {
		return ""
	}
	return e.Message
}

func (c *Console) beginning(a event.Action) string {
	place := fmt.Sprint("action ", a.Attempt)
	if planned := c.board.plan.Actions; planned >= a.Attempt {
		place += fmt.Sprint(" of ", planned)
	}
	line := place + ": working on " + a.Target
	if a.Capped {
		return line + ", with " + a.Effective + " effort in place of " + a.Requested
	} else if a.Source != "default" {
		return line + ", with " + a.Effective + " effort"
	}
	return line
}

func ending(r event.Rejection) string {
	switch {
	case r.Decision == "retry":
		return "trying " + r.Target + " again: " + r.Summary
	case r.Decision == "blocked":
		return r.Target + " needs a person: " + r.Summary
	case r.Patch == "":
		return "gave up on " + r.Target + ": " + r.Summary
	}
	return "did not keep the change to " + r.Target + ": " + r.Summary
}

// particulars gives the lines that follow an event's own.
func particulars(e event.Event) (lines string) {
	switch detail := e.Detail.(type) {
	case event.Commit:
		lines = "\n  " + detail.Subject
		if shown := strings.Join(slices.Compact(append([]string{detail.Level}, detail.Attention...)), "; "); shown != "" && !detail.Record {
			lines += " (" + text.Line(strings.TrimPrefix(shown, "; ")) + ")"
		}
	case event.Rejection:
		if detail.Output != "" {
			lines += "\n" + text.Indent(text.LastLines(detail.Output, 20), "  | ")
		}
		if lines += "\n  details: " + text.Line(detail.Snapshot); detail.Patch != "" {
			lines += "\n  to get it back, in the repository's root: git apply " + text.ShellQuote(detail.Patch)
		}
	}
	return lines
}
