package report

import (
	"io"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
)

// Console shows events as they happen. A closed stream does not stop the run.
type Console struct {
	Out, Err io.Writer
}

func (c *Console) show(e event.Event) {
	switch detail := e.Detail.(type) {
	case event.Output:
		if detail.Stderr {
			c.print(c.Err, e.Message)
		} else {
			c.print(c.Out, e.Message)
		}
	case event.Rejection:
		c.print(c.Out, logLine(e))
		if detail.Output != "" {
			c.print(c.Out, text.Indent(text.LastLines(detail.Output, 20), "  | "))
		}
		if detail.Patch != "" {
			c.print(c.Out, "  to get it back, in the repository's root: git apply "+text.ShellQuote(detail.Patch))
		}
	default:
		c.showPlain(e)
	}
}

func (c *Console) showPlain(e event.Event) {
	switch {
	case e.Message == "" || e.Name == event.Activity:
	case e.Name == event.InputWarning:
		c.print(c.Err, "warning: "+e.Message)
	case e.Name == event.Committed || e.Name == event.Classified: // Scripts read these lines.
		c.print(c.Out, text.Line(e.Message))
	default:
		c.print(c.Out, logLine(e))
	}
}

func (c *Console) print(to io.Writer, lines string) { io.WriteString(to, text.ForLog(lines)+"\n") }
