package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"continuous-refactoring/internal/disk"
)

// Outcome is how a try at a file ended.
type Outcome struct {
	File string    `json:"file"`
	Time time.Time `json:"time"`
	// Result is "landed", "unchanged", "abandoned" (by the agent) or "rejected".
	Result  string `json:"result"`
	Summary string `json:"summary"`
	// Inputs is a digest of the file, the taste and the instruction at the time.
	Inputs string `json:"inputs"`
}

const (
	historyVersion = 1
	// historySize is where the file is cut down to each file's last outcomes.
	historySize  = 16 << 20
	outcomesKept = 5
)

type storedOutcome struct {
	Version int `json:"version"`
	Outcome
}

func (p *Project) historyFile() string { return filepath.Join(p.Dir(), "history.jsonl") }

func (p *Project) lockHistory() (*os.File, error) {
	return disk.Lock(filepath.Join(p.Dir(), "history.lock"))
}

// Remember implements Store. It appends, so its cost does not grow with the history.
func (p *Project) Remember(outcomes ...Outcome) error {
	lock, err := p.lockHistory()
	if err != nil {
		return err
	}
	defer lock.Close()
	file, err := os.OpenFile(p.historyFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// The newline ends a line that a crash may have cut short.
	_, err = file.Write(append([]byte("\n"), encodeOutcomes(outcomes)...))
	info, statErr := file.Stat()
	if err = errors.Join(err, statErr, file.Close()); err != nil || info.Size() < historySize {
		return err
	}
	return p.compactHistory()
}

func encodeOutcomes(outcomes []Outcome) []byte {
	var lines [][]byte
	for _, outcome := range outcomes {
		line, _ := json.Marshal(storedOutcome{historyVersion, outcome}) // It holds nothing that cannot be encoded.
		lines = append(lines, line)
	}
	return bytes.Join(lines, []byte("\n"))
}

func (p *Project) compactHistory() error {
	all, err := p.History()
	if err != nil {
		return err
	}
	var kept []Outcome
	seen, size := map[string]int{}, 0
	for _, outcome := range slices.Backward(all) {
		if seen[outcome.File]++; seen[outcome.File] <= outcomesKept && size < historySize/2 {
			kept, size = append(kept, outcome), size+len(encodeOutcomes([]Outcome{outcome}))
		}
	}
	slices.Reverse(kept)
	return disk.WriteFile(p.historyFile(), encodeOutcomes(kept), 0o600)
}

// History implements Store.
func (p *Project) History() (outcomes []Outcome, err error) {
	data, err := os.ReadFile(p.historyFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range bytes.Lines(data) {
		var stored storedOutcome
		damaged := json.Unmarshal(line, &stored)
		if err := disk.CheckVersion(p.historyFile(), stored.Version, historyVersion); err != nil {
			return nil, err
		}
		if damaged == nil {
			outcomes = append(outcomes, stored.Outcome)
		}
	}
	return outcomes, err
}
