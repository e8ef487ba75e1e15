package digest

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
)

const listLayout = "%-22s %-17s %6v %8v %6s %7s %7s"

// ListHeader names the columns of a Row.
func ListHeader() string {
	return fmt.Sprintf(listLayout, "RUN", "RESULT", "LANDED", "REJECTED", "LINES", "TIME", "COST")
}

// Row is a run's line in a list of runs, or why it has none.
type Row struct {
	Line    string
	Err     error
	started time.Time
}

// List gives a row for each run, the latest first.
func (r Runs) List(now time.Time) ([]Row, error) {
	ids, err := r.names()
	rows := make([]Row, len(ids))
	var next atomic.Int64
	var readers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		readers.Go(func() {
			var buffer bytes.Buffer
			for i := next.Add(1) - 1; i < int64(len(ids)); i = next.Add(1) - 1 {
				rows[i] = r.row(ids[i], now, &buffer)
			}
		})
	}
	readers.Wait()
	slices.SortStableFunc(rows, func(a, b Row) int { return b.started.Compare(a.started) })
	return rows, err
}

// skim is what a row needs of a run. Decoding every event would take ten times as long.
type skim struct {
	started, ended          time.Time
	outcome                 string
	landed, rejected, lines int
	usage                   event.Usage
}

func (r Runs) row(id string, now time.Time, buffer *bytes.Buffer) Row {
	var s skim
	err := s.read(r.path(id), buffer)
	if err == nil && s.outcome == "" {
		// It may have ended since it was read.
		if s.outcome = "crashed"; disk.Held(r.path(id)) {
			s.outcome, s.ended = "running", cmp.Or(now, s.ended)
		} else if again := (skim{}); again.read(r.path(id), buffer) == nil && again.outcome != "" {
			s = again
		}
	}
	took := s.ended.Sub(cmp.Or(s.started, s.ended))
	return Row{fmt.Sprintf(listLayout, text.Line(id), text.Ellipsize(text.Line(s.outcome), 17), s.landed, s.rejected, signed(s.lines), span(took), price(s.usage.CostUSD, 1)), err, s.started}
}

func (s *skim) read(path string, buffer *bytes.Buffer) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer.Reset()
	if _, err := buffer.ReadFrom(file); err != nil {
		return err
	}
	var first, last event.Raw
	for line := range bytes.Lines(buffer.Bytes()) {
		if e := event.Raw(bytes.TrimSpace(line)); e.Whole() {
			if last = e; first == nil {
				first = e
			}
			s.add(e)
		}
	}
	s.started, _ = disk.ParseTimestamp(first.Word("timestamp"))
	s.ended, _ = disk.ParseTimestamp(last.Word("timestamp"))
	return disk.CheckVersion(path, first.Number("schema_version"), event.SchemaVersion)
}

func (s *skim) add(e event.Raw) {
	switch event.Name(e.Word("event")) {
	case event.RunFinished:
		s.outcome = e.Word("outcome")
	case event.Rejected:
		s.rejected++
	case event.Committed:
		if e.Word("commit_phase") != recordWork && e.Word("record") != "true" && e.Word("bookkeeping") != "true" {
			s.landed, s.lines = s.landed+1, s.lines+e.Number("insertions")-e.Number("deletions")
		}
	case event.CallFinished, event.ProbeFinished:
		if spent := e.Object("usage"); spent != nil {
			usage := event.Usage{InputTokens: int64(spent.Number("input_tokens")), OutputTokens: int64(spent.Number("output_tokens"))}
			if usd, err := strconv.ParseFloat(spent.Word("cost_usd"), 64); err == nil {
				usage.CostUSD = &usd
			}
			s.usage = s.usage.Plus(usage)
		}
	}
}
