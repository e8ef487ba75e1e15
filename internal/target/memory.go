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

// inVain is a try whose claimed edit never came. It says nothing of the file, so it is not stored.
const inVain = "in vain"

// A prompt recalls so many tries at each file. Only the first files of a target are remembered.
const recalled, mostFiles = 3, 20

func (t Target) rememberedFiles() []string { return t.Files[:min(len(t.Files), mostFiles)] }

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
	if outcomes := m.note(t, result, summary, now); len(outcomes) > 0 {
		return m.store.Remember(outcomes...)
	}
	return nil
}

// PassOver keeps this run, and no later one, from taking t again as it is.
func (m *Memory) PassOver(t Target, now time.Time) { m.note(t, inVain, "", now) }

func (m *Memory) note(t Target, result, summary string, now time.Time) (outcomes []state.Outcome) {
	for _, file := range t.rememberedFiles() {
		outcomes = append(outcomes, state.Outcome{File: file, Time: now, Result: result, Summary: summary, Inputs: m.inputs(t)})
	}
	m.add(outcomes)
	return outcomes
}

// last gives the result of the last try at t's first file, or "" if something has changed since.
func (m *Memory) last(t Target) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if outcomes := m.byFile[t.Files[0]]; len(outcomes) > 0 && outcomes[len(outcomes)-1].Inputs == m.inputs(t) {
		return outcomes[len(outcomes)-1].Result
	}
	return ""
}

// whySettled says why t is not worth another try as it is, or gives "".
func (m *Memory) whySettled(t Target) string {
	switch m.last(t) {
	case Unchanged, Abandoned:
		return "whose last try found nothing to do"
	case inVain:
		return "for which the agent claimed an edit and made none"
	}
	return ""
}

// Outcomes tells of the last few tries at t's files, oldest first. Only the repository
// knows what became of those that were committed.
func (m *Memory) Outcomes(t Target) (told []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	seen := map[string]bool{}
	for _, file := range t.Files {
		for _, o := range m.byFile[file] {
			if once := o.Time.String() + o.Summary; !seen[once] && o.Result != Landed && o.Result != inVain && len(told) < 3*recalled {
				seen[once], told = true, append(told, fmt.Sprintf("%s, %s, %s: %s", file, o.Time.Format(time.DateOnly), o.Result, o.Summary))
			}
		}
	}
	return told
}
