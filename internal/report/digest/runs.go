package digest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
)

// Runs is the directory that keeps a project's runs.
type Runs struct {
	Dir    string
	Masker text.Masker
}

func (r Runs) path(id string) string { return filepath.Join(r.Dir, id+".jsonl") }

// IDs lists the runs, the latest first.
func (r Runs) IDs() ([]string, error) {
	entries, err := os.ReadDir(r.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	// An id is in local time, which does not always go forward.
	started := map[string]time.Time{}
	for _, entry := range slices.Backward(entries) {
		id, is := strings.CutSuffix(entry.Name(), ".jsonl")
		if !is || !entry.Type().IsRegular() {
			continue
		}
		ids = append(ids, id)
		if info, err := entry.Info(); err == nil {
			started[id] = info.ModTime()
		}
		r.read(id, func(e event.Event) bool { // Open reports a failure.
			started[id] = e.Time
			return false
		})
	}
	slices.SortStableFunc(ids, func(a, b string) int { return started[b].Compare(started[a]) })
	return ids, err
}

func (r Runs) read(id string, visit func(event.Event) bool) (damaged int, err error) {
	f, err := os.Open(r.path(id))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return event.Read(f.Name(), f, visit)
}

// Open adds up a run's events.
func (r Runs) Open(id string, now time.Time) (*Digest, error) {
	d := &Digest{State: "crashed", masker: r.Masker, numbered: map[int]*Attempt{}}
	d.ID = d.line(id)
	// Asked before reading, or a run that ends in between would pass for crashed.
	if disk.Held(r.path(id)) {
		d.State = "running"
	}
	damaged, err := r.read(id, func(e event.Event) bool {
		d.add(e)
		return true
	})
	if err != nil {
		return nil, err
	}
	if damaged > 0 {
		d.Notes = append(d.Notes, text.Count(damaged, "line")+" of the run's record could not be read, so the figures may be too low.")
	}
	if d.State == "running" && !d.Started.IsZero() {
		d.Ended = now
	}
	d.conclude()
	return d, nil
}

const listLayout = "%-22s %-17s %6v %8v %6s %7s %7s"

// ListHeader names the columns of Row.
func ListHeader() string {
	return fmt.Sprintf(listLayout, "RUN", "RESULT", "LANDED", "REJECTED", "LINES", "TIME", "COST")
}

// Row is the run's line in a list of runs.
func (d *Digest) Row() string {
	result := d.Outcome
	if d.State != "finished" {
		result = d.State
	}
	landed, plus, minus := d.yield()
	return fmt.Sprintf(listLayout, d.ID, result, landed, len(d.Rejections), signed(plus-minus), d.took(), price(d.Usage.CostUSD, 1))
}
