package target

import (
	"slices"

	"continuous-refactoring/internal/disk"
)

// Queue hands out targets. The zero value has none.
type Queue struct {
	// Listed says that the targets are a fixed list, each taken once.
	Listed bool
	// Unmatched says why there never was a target, if so.
	Unmatched string
	// PassedOver has the targets that the latest round left out, by a clause that says why.
	PassedOver map[string][]string

	// dir is the project's.
	dir     string
	pending []Target
	// refill gives the next round, for sources that repeat.
	refill func() ([]Target, error)
	// open gives a file's sites as they are now, or is nil.
	open func(file string) []string
}

// Pending gives the targets that the current round has left, in order.
func (q *Queue) Pending() []Target { return q.pending }

// Next takes the first target that overlaps none in busy. A new round begins
// only when every target of the one before has been taken.
func (q *Queue) Next(busy []Target) (t Target, ok bool, err error) {
	for refilled := false; ; {
		if len(q.pending) == 0 && q.refill != nil && !refilled {
			if q.pending, err = q.refill(); err != nil {
				return Target{}, false, err
			}
			// What is being worked on is about to change, or to be passed over.
			q.pending, refilled = slices.DeleteFunc(q.pending, func(t Target) bool { return slices.ContainsFunc(busy, t.Overlaps) }), true
		}
		i := slices.IndexFunc(q.pending, func(t Target) bool { return !slices.ContainsFunc(busy, t.Overlaps) })
		if i < 0 {
			return Target{}, false, nil
		}
		t = q.pending[i]
		copy(q.pending[1:], q.pending[:i])
		q.pending = q.pending[1:]
		if q.open != nil {
			if t.Findings = q.open(t.Files[0]); len(t.Findings) == 0 {
				continue
			}
		}
		// An earlier action may have removed a file that was found by searching.
		if t.version == "" || disk.Exists(disk.From(q.dir, t.Files[0])) {
			return t, true, nil
		}
	}
}
