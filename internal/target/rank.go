package target

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

const (
	// restingChurn lets complexity order the files that nobody has changed.
	restingChurn = 0.25
	// tinyFile is the number of lines below which a file ranks last.
	tinyFile = 10
	// justRefactored is what is left of a file's score right after our own commit.
	justRefactored = 0.2
	// ofTests is what is left of a test file's. They are long and often edited, but the gate
	// allows few changes to them.
	ofTests = 0.1
)

// Ranked is a file, and why it ranks where it does.
type Ranked struct {
	Path    string   `json:"path"`
	Score   float64  `json:"score"`
	Reasons []string `json:"reasons"`
}

// score is churn times complexity. That of a tiny file is below 0.1, and that
// of any other above.
func (h *history) score(f *file) float64 {
	score := float64(f.complexity)
	if !h.shallow {
		score *= restingChurn + h.churn(f.Path)
	}
	if age, refactored := h.refactored[f.Path]; refactored {
		score *= 1 - (1-justRefactored)*weight(age)
	}
	if f.lines < tinyFile {
		return 0.1 * (score + 1) / (score + 100)
	} else if f.isTest {
		return 0.1 + score*ofTests
	}
	return score
}

func (h *history) reasons(f *file) []string {
	reasons := []string{fmt.Sprintf("%s, nested %d deep", text.Count(f.lines, "line"), f.deepest)}
	if n := len(h.touching[f.Path]); n > 0 && !h.shallow {
		reasons = append(reasons, "changed in "+text.Count(n, "recent commit"))
	}
	if age, refactored := h.refactored[f.Path]; refactored && age < halfLife {
		reasons = append(reasons, "refactored recently")
	}
	if f.lines < tinyFile {
		reasons = append(reasons, "tiny")
	} else if f.isTest {
		reasons = append(reasons, "tests")
	}
	return reasons
}

// Describe gives a row for each file of targets, in their order.
func (r *Repository) Describe(targets []Target) ([]Ranked, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h, err := r.current()
	if err != nil {
		return nil, err
	}
	rows := []Ranked{}
	for _, t := range targets {
		for _, name := range t.Files {
			row := Ranked{Path: name, Reasons: []string{}}
			if f := r.named[name]; f != nil && !f.leftOut {
				row.Score, row.Reasons = math.Round(h.score(f)*1e4)/1e4, h.reasons(f)
			}
			switch t.Provenance {
			case FromSARIF:
				row.Reasons = slices.Insert(row.Reasons, 0, text.Count(len(t.Findings), "finding"))
			case FromFinder:
				row.Reasons = slices.Insert(row.Reasons, 0, text.Count(len(t.Findings), "site"))
			case FromList, FromPaths:
				row.Reasons = slices.Insert(row.Reasons, 0, "named: "+t.Description)
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// Order is how targets take turns.
type Order string

const (
	Hotspot Order = "hotspot"
	Random  Order = "random"
	Listed  Order = "listed"
)

// arrange puts targets, which are best first, in order.
func arrange(targets []Target, order Order, random *rand.Rand) []Target {
	switch order {
	case Random:
		random.Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
	case Hotspot:
		// Sorting by an exponential wait is a weighted draw without replacement.
		for i, t := range targets {
			if targets[i].turn = random.ExpFloat64() / max(t.score, 1e-6); t.score < 0.1 {
				targets[i].turn += 1e9
			}
		}
		slices.SortStableFunc(targets, func(a, b Target) int { return cmp.Compare(a.turn, b.turn) })
	}
	// Such a file would most likely get the same change again.
	last := slices.DeleteFunc(slices.Clone(targets), func(t Target) bool { return !t.turnedDown })
	return append(slices.DeleteFunc(targets, func(t Target) bool { return t.turnedDown }), last...)
}

func bestFirst(targets []Target) []Target {
	slices.SortStableFunc(targets, func(a, b Target) int { return cmp.Compare(b.score, a.score) })
	return targets
}

var sourceExtensions = strings.Fields(`.go .py .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .rs .java .kt .scala .groovy .clj .rb .php .cs .fs .vb
	.c .h .cc .cpp .cxx .hpp .m .mm .swift .dart .zig .nim .lua .pl .pm .r .jl .ex .exs .erl .hs .ml .elm .sh .bash .ps1 .sql .tf`)

func isSource(file string) bool {
	return slices.Contains(sourceExtensions, strings.ToLower(path.Ext(file)))
}
