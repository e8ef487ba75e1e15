package target

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"time"

	"continuous-refactoring/state"
)

// Results of a try, as they are remembered.
const (
	Landed    = "landed"
	Unchanged = "unchanged"
	Abandoned = "abandoned"
	Rejected  = "rejected"
)

const recalled = 3

// Memory is how earlier tries at each file ended.
type Memory struct {
	store state.Store
	// steering digests the taste and the instructions of this run.
	steering [sha256.Size]byte

	mu     sync.Mutex
	byFile map[string][]state.Outcome
}

// Recall loads the history. store may be nil, for a project that has none yet.
func Recall(store state.Store, steering ...string) (*Memory, error) {
	m := &Memory{store: store, steering: sha256.Sum256([]byte(strings.Join(steering, "\x00"))), byFile: map[string][]state.Outcome{}}
	if store == nil {
		return m, nil
	}
	outcomes, err := store.History()
	m.add(outcomes)
	return m, err
}

func (m *Memory) add(outcomes []state.Outcome) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, o := range outcomes {
		last := append(m.byFile[o.File], o)
		m.byFile[o.File] = last[max(0, len(last)-recalled):]
	}
}

func (m *Memory) inputs(t Target) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, m.steering, t.version, t.Scope, t.Findings)))
}

// Remember notes the result of a try at t.
func (m *Memory) Remember(t Target, result, summary string, now time.Time) error {
	const mostFiles = 20
	var outcomes []state.Outcome
	for _, file := range t.Files[:min(len(t.Files), mostFiles)] {
		outcomes = append(outcomes, state.Outcome{File: file, Time: now, Result: result, Summary: summary, Inputs: m.inputs(t)})
	}
	if m.add(outcomes); len(outcomes) == 0 {
		return nil
	}
	return m.store.Remember(outcomes...)
}

// settled reports whether the last try at t's one file found nothing to do, and
// nothing has changed since.
func (m *Memory) settled(t Target) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	outcomes := m.byFile[t.Files[0]]
	if len(outcomes) == 0 {
		return false
	}
	last := outcomes[len(outcomes)-1]
	return (last.Result == Unchanged || last.Result == Abandoned) && last.Inputs == m.inputs(t)
}

// Outcomes tells of the last few tries at t's files, oldest first.
func (m *Memory) Outcomes(t Target) (told []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	seen := map[string]bool{}
	for _, file := range t.Files {
		for _, o := range m.byFile[file] {
			if once := o.Time.String() + o.Summary; !seen[once] && len(told) < 3*recalled {
				seen[once], told = true, append(told, fmt.Sprintf("%s, %s, %s: %s", file, o.Time.Format(time.DateOnly), o.Result, o.Summary))
			}
		}
	}
	return told
}
