// Package report owns the views of a run's events: the console, the logs, the
// summary, JSON and the reports.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
)

// Recorder is the sink of a run. It stamps and masks each event, and passes it
// to every view.
type Recorder struct {
	console *Console
	masker  text.Masker

	mu sync.Mutex
	// kept is the stream again, in the state directory. It is locked while the
	// run lives, which tells a running run from a crashed one.
	log, stream, kept *os.File
	summary           *summaryFile
	totals            Totals
	finished          chan struct{}
	err               error
}

// RunsDir is where a project's directory keeps its runs' events, as RUN.jsonl.
func RunsDir(projectDir string) string { return filepath.Join(projectDir, "runs") }

// Record begins a run's logs in run.Artifacts, and its record in projectDir.
func Record(run event.Run, projectDir string, console *Console, masker text.Masker) (*Recorder, error) {
	r := &Recorder{console: console, masker: masker, summary: newSummaryFile(filepath.Join(run.Artifacts, "summary.json"))}
	var err error
	if r.log, err = appendTo(filepath.Join(run.Artifacts, "run.log")); err != nil {
		return nil, err
	}
	if r.stream, err = appendTo(filepath.Join(run.Artifacts, "events.jsonl")); err != nil {
		return nil, errors.Join(err, r.log.Close())
	}
	if r.kept, err = disk.Lock(filepath.Join(RunsDir(projectDir), run.ID+".jsonl")); err != nil {
		return nil, errors.Join(err, r.log.Close(), r.stream.Close())
	}
	run.SchemaVersion = event.SchemaVersion
	r.Emit(event.Infof(event.RunStarted, run, "run artifacts: %s", run.Artifacts))
	r.finished = make(chan struct{})
	go r.keepTime()
	return r, r.err
}

func (r *Recorder) keepTime() {
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-r.finished:
			return
		case now := <-ticker.C:
			r.mu.Lock()
			r.console.tick(now, &r.totals)
			r.mu.Unlock()
		}
	}
}

func appendTo(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}

// Emit implements event.Sink.
func (r *Recorder) Emit(e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e.Time, e.Message = time.Now(), r.masker.Mask(text.Printable(e.Message))
	r.totals.add(e)
	r.console.show(e, &r.totals)
	if !e.Stored() {
		return
	}
	line, err := json.Marshal(e)
	if err == nil {
		_, err = io.WriteString(io.MultiWriter(r.stream, r.kept), r.masker.Mask(string(line))+"\n")
	}
	if err == nil && e.Message != "" {
		_, err = fmt.Fprintf(r.log, "[%s] %s\n", disk.Timestamp(e.Time), logLine(e))
	}
	r.summary.add(e, r.masker)
	if r.err == nil {
		r.err = err
	}
}

// Finish ends the run's logs with what it did and spent.
func (r *Recorder) Finish(end event.End) (Totals, error) {
	close(r.finished)
	r.Emit(event.Infof(event.RunFinished, end, "%s", r.totals.sentence(time.Now())))
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := errors.Join(r.err, r.summary.close(), r.log.Close(), r.stream.Close(), r.kept.Close()); err != nil {
		return r.totals, fmt.Errorf("cannot write the run's logs: %w", err)
	}
	return r.totals, nil
}

func logLine(e event.Event) string {
	return fmt.Sprintf("[%s] %s%s", e.Level, workerLabel(e.Worker), text.Line(e.Message))
}
