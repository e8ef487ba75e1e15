package report

import (
	"io"
	"strings"
	"time"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
)

// heartbeatEvery keeps a CI job from being taken for hung.
const heartbeatEvery = time.Minute

// Console shows events as they happen. A closed stream does not stop the run.
type Console struct {
	Out, Err io.Writer
	// Size gives the terminal's size. If it is nil, lines are plain.
	Size func() (columns, rows int)
	// Quiet keeps only warnings, the lines that scripts read, and the total.
	Color, Quiet bool

	board       board
	boardShown  bool
	lastPrinted time.Time
}

func (c *Console) show(e event.Event, totals *Totals) {
	c.board.follow(e)
	if c.lastPrinted.IsZero() {
		c.lastPrinted = e.Time
	}
	to, lines := c.format(e)
	if to == nil {
		return
	}
	c.eraseBoard()
	lines = text.ForLog(lines)
	if c.Color && e.Level == event.Warn {
		lines = "\x1b[33m" + lines + "\x1b[0m"
	} else if c.Color && e.Name == event.Committed {
		lines = "\x1b[32m" + lines + "\x1b[0m"
	}
	io.WriteString(to, lines+"\n")
	if c.lastPrinted = e.Time; e.Name != event.OutputLine {
		c.drawBoard(e.Time, totals)
	}
}

func (c *Console) format(e event.Event) (io.Writer, string) {
	switch detail := e.Detail.(type) {
	case event.Output:
		if e.Worker > 0 {
			e.Message = workerLabel(e.Worker) + e.Message
		}
		if detail.Stderr {
			return c.Err, e.Message
		}
		return c.Out, e.Message
	}
	switch e.Message = c.inPlainWords(e); {
	case e.Message == "":
		return nil, ""
	case e.Name == event.InputWarning:
		return c.Err, "warning: " + e.Message
	case e.Name == event.Committed && !c.Quiet:
		return c.Out, text.Line(e.Message) + particulars(e)
	case e.Name == event.Committed || e.Name == event.Classified: // Scripts read these lines.
		return c.Out, text.Line(e.Message)
	case c.Quiet && e.Level == event.Info && e.Name != event.RunStarted && e.Name != event.RunFinished:
		return nil, ""
	}
	return c.Out, logLine(e) + particulars(e)
}

// tick is called a few times a second.
func (c *Console) tick(now time.Time, totals *Totals) {
	if c.Size != nil {
		c.drawBoard(now, totals)
	} else if !c.Quiet && now.Sub(c.lastPrinted) >= heartbeatEvery {
		c.lastPrinted = now
		io.WriteString(c.Out, text.ForLog("[INFO] still running: "+text.Some(c.board.lines(now, totals), 9, " | "))+"\n")
	}
}

func (c *Console) eraseBoard() {
	if c.boardShown {
		io.WriteString(c.Out, "\r\x1b[J")
		c.boardShown = false
	}
}

// drawBoard leaves the cursor at the board's start. Erasing from there is right
// even after a resize has rewrapped its lines.
func (c *Console) drawBoard(now time.Time, totals *Totals) {
	if c.Size == nil || c.Quiet || c.board.ended {
		return
	}
	columns, rows := c.Size()
	lines := c.board.lines(now, totals)
	if room := max(rows-2, 1); len(lines) > room {
		lines = append(lines[:room-1], lines[len(lines)-1])
	}
	for i, line := range lines {
		lines[i] = text.Ellipsize(line, columns-1)
	}
	// Wrapping is off meanwhile, since some characters are two columns wide.
	frame := "\r\x1b[J\x1b[?7l" + strings.Join(lines, "\n") + "\x1b[?7h\r" + strings.Repeat("\x1b[A", len(lines)-1)
	io.WriteString(c.Out, frame)
	c.boardShown = true
}
