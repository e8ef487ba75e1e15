package step

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
)

// A log keeps the beginning and the end of a stream, and the beginning of a line.
const (
	logHeadLimit = 8 << 20
	logTailLimit = 1 << 20
	logLineLimit = 256 << 10
	// excerptLines is how much of each stream a person or a retry is shown.
	excerptLines = 40
	excerptBytes = 8 << 10
)

// streamLog stores one stream of a child, line by line with timestamps.
type streamLog struct {
	runner Runner
	// mirror is set if the lines also go to the screen.
	mirror *event.Output

	mu       sync.Mutex
	file     *os.File
	out      *bufio.Writer
	line     []byte
	written  int
	overflow text.Tail
	end      text.Tail
}

// logs is a child's stdout and stderr.
type logs struct{ stdout, stderr *streamLog }

func (r Runner) openLogs(dir, name string, mirror bool) (logs, error) {
	dir = filepath.Join(r.Artifacts, dir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return logs{}, err
	}
	stdout, err := r.openLog(filepath.Join(dir, name+".stdout.log"), mirror, false)
	if err != nil {
		return logs{}, err
	}
	stderr, err := r.openLog(filepath.Join(dir, name+".stderr.log"), mirror, true)
	if err != nil {
		stdout.file.Close()
	}
	return logs{stdout, stderr}, err
}

func (r Runner) openLog(path string, mirror, isStderr bool) (*streamLog, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	l := &streamLog{runner: r, file: file, out: bufio.NewWriter(file), overflow: text.Tail{Limit: logTailLimit}, end: text.Tail{Limit: excerptBytes}}
	if mirror {
		l.mirror = &event.Output{Stderr: isStderr}
	}
	return l, err
}

// Write never fails, so that the child is not disturbed; close reports instead.
func (l *streamLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.end.Write(p)
	stamp := l.stamp()
	for piece := range bytes.Lines(p) {
		content, complete := bytes.CutSuffix(piece, []byte("\n"))
		l.line = append(l.line, content[:min(len(content), logLineLimit-len(l.line))]...)
		if complete {
			l.finishLine(stamp)
		}
	}
	l.out.Flush()
	return len(p), nil
}

func (l *streamLog) stamp() string { return "[" + disk.Timestamp(l.runner.Now()) + "] " }

func (l *streamLog) finishLine(stamp string) {
	line := l.runner.Masker.Mask(string(l.line))
	if len(l.line) == logLineLimit {
		line += "...[truncated]"
	}
	l.line = l.line[:0]
	var to io.Writer = l.out
	if l.written > logHeadLimit {
		to = &l.overflow
	}
	n, _ := io.WriteString(to, stamp+line+"\n")
	l.written += n
	if l.mirror != nil {
		l.runner.Events.Emit(event.Event{Name: event.OutputLine, Message: line, Detail: *l.mirror})
	}
}

func (l *streamLog) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.line) > 0 {
		l.finishLine(l.stamp())
	}
	if l.written == 0 {
		l.out.WriteString(l.stamp() + "<no output>\n")
	}
	tail := l.overflow.String()
	if len(tail) == logTailLimit {
		fmt.Fprintf(l.out, "%s<the log is over its limit of %s; its last %s follows>\n", l.stamp(), disk.Size(logHeadLimit), disk.Size(logTailLimit))
	}
	l.out.WriteString(tail)
	return errors.Join(l.out.Flush(), l.file.Close())
}

func (l logs) close() error {
	if err := errors.Join(l.stdout.close(), l.stderr.close()); err != nil {
		return fmt.Errorf("cannot write the run's logs: %w", err)
	}
	return nil
}

// excerpt gives the last lines of stdout, then those of stderr.
func (l logs) excerpt() string {
	both := text.LastLines(l.stdout.end.String(), excerptLines) + "\n" + text.LastLines(l.stderr.end.String(), excerptLines)
	return string(bytes.Trim([]byte(text.Printable(both)), "\n"))
}
