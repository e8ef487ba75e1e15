package report

import (
	"fmt"
	"strings"

	"continuous-refactoring/internal/text"
)

// Checkup is what `doctor` found.
type Checkup struct {
	// OK says that a run would start.
	OK       bool      `json:"ok"`
	Checks   []Check   `json:"checks"`
	Settings []Setting `json:"settings"`
}

// Check is one thing that a run depends on.
type Check struct {
	Name string `json:"name"`
	// Status is "ok", "warning" or "error".
	Status  string `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Setting is a flag's value, and where that came from.
type Setting struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

// Pass adds a check that is in order.
func (c *Checkup) Pass(name, format string, args ...any) {
	c.Checks = append(c.Checks, Check{Name: name, Status: "ok", Message: fmt.Sprintf(format, args...)})
}

// Warn adds a problem that does not keep a run from starting.
func (c *Checkup) Warn(name, message, fix string) {
	c.Checks = append(c.Checks, Check{name, "warning", message, fix})
}

// Fail adds err, if it is not nil, and reports whether it did. Errors say what
// happened and then, after a semicolon or on their last line, what to do.
func (c *Checkup) Fail(name string, err error) bool {
	if err == nil {
		return false
	}
	message, fix := err.Error(), ""
	if i := strings.LastIndex(message, "\n"); i >= 0 {
		message, fix = message[:i], message[i+1:]
	} else if i := strings.Index(message, "; "); i >= 0 {
		message, fix = message[:i], message[i+2:]
	}
	c.OK, c.Checks = false, append(c.Checks, Check{name, "error", message, fix})
	return true
}

func (c Checkup) String() string {
	var out strings.Builder
	margin := "\n" + strings.Repeat(" ", 21)
	for _, check := range c.Checks {
		fmt.Fprintf(&out, "%-8s %-11s %s", check.Status, check.Name, strings.ReplaceAll(check.Message, "\n", margin))
		if check.Fix != "" {
			out.WriteString(margin + "fix: " + check.Fix)
		}
		out.WriteString("\n")
	}
	out.WriteString("\nSettings:\n")
	for _, s := range c.Settings {
		fmt.Fprintf(&out, "  %-25s %s (%s)\n", s.Name, text.Line(s.Value), s.Source)
	}
	if !c.OK {
		return out.String() + "\nA run would not start. Mend the errors above."
	}
	return out.String() + "\nA run can start."
}
