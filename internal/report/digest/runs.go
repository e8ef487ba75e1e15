package digest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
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

func (r Runs) names() (ids []string, err error) {
	entries, err := os.ReadDir(r.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range slices.Backward(entries) {
		if id, is := strings.CutSuffix(entry.Name(), ".jsonl"); is && entry.Type().IsRegular() {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// IDs lists the runs, the latest first.
func (r Runs) IDs() ([]string, error) {
	ids, err := r.names()
	// An id is in local time, which does not always go forward.
	started := map[string]time.Time{}
	for _, id := range ids {
		if info, err := os.Stat(r.path(id)); err == nil {
			started[id] = info.ModTime()
		}
		read(r.path(id), func(e event.Event) bool { // Open reports a failure.
			started[id] = e.Time
			return false
		})
	}
	slices.SortStableFunc(ids, func(a, b string) int { return started[b].Compare(started[a]) })
	return ids, err
}

func read(path string, visit func(event.Event) bool) (damaged int, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return event.Read(path, f, visit)
}

// Open adds up a run's events.
func (r Runs) Open(id string, now time.Time) (*Digest, error) {
	d := newDigest(r.Masker)
	d.ID = d.line(id)
	return d, d.load(r.path(id), now)
}

// OpenArtifacts is Open for a run's artifacts, wherever they are now. dir may also be the
// directory around those of some runs, and then stands for the latest.
func OpenArtifacts(dir string, masker text.Masker, now time.Time) (*Digest, error) {
	const stream = "events.jsonl"
	dir, err := disk.Resolve(dir)
	if err != nil {
		return nil, err
	}
	for _, pattern := range []string{stream, "*/" + stream, "*/*/" + stream} {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 {
			latest := slices.MaxFunc(found, func(a, b string) int { return strings.Compare(path.Base(path.Dir(a)), path.Base(path.Dir(b))) })
			d := newDigest(masker)
			d.movedTo = filepath.Join(dir, path.Dir(latest))
			return d, d.load(filepath.Join(dir, latest), now)
		}
	}
	return nil, fmt.Errorf("%s has no run's %s; name a directory that --artifacts-dir wrote", dir, stream)
}

func newDigest(masker text.Masker) *Digest {
	return &Digest{State: "crashed", masker: masker, numbered: map[int]*Attempt{}}
}

func (d *Digest) load(path string, now time.Time) error {
	// Asked before reading, or a run that ends in between would pass for crashed.
	if disk.Held(path) {
		d.State = "running"
	}
	damaged, err := read(path, func(e event.Event) bool {
		d.add(e)
		return true
	})
	if damaged > 0 {
		d.Notes = append(d.Notes, text.Count(damaged, "line")+" of the run's record could not be read, so the figures may be too low.")
	}
	if d.State == "running" && !d.Started.IsZero() {
		d.Ended = now
	}
	d.conclude()
	return err
}
