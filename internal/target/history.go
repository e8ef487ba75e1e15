package target

import (
	"cmp"
	"math"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/message"
)

const (
	// historyDepth bounds the one pass over history.
	historyDepth = 2000
	// bulkCommit is the most files that a commit can touch and still say
	// something about each.
	bulkCommit = 50
	// halfLife is the age, in commits, at which a commit counts half. Commits and
	// not days, so that a ranking does not change while a repository rests.
	halfLife = 200
	// recentOwn is how many of our own commits count as recent.
	recentOwn = 200
)

// history is the recent commits, under the names that their files have now.
type history struct {
	shallow bool
	// touching lists the commits of people for each file, newest first.
	touching map[string][]*pastCommit
	// own are the driver's commits, newest first, and refactored the age of each
	// file's latest.
	own        []*pastCommit
	refactored map[string]int
}

type pastCommit struct {
	id string
	// age counts people's commits back from the newest.
	age   int
	files []string
	// The rest is set for our own commits.
	edits     []git.Edit
	rationale string
	reverted  bool
}

func (r *Repository) history() (*history, error) {
	if r.past != nil {
		return r.past, nil
	}
	h := &history{shallow: r.checkout.History.Shallow(), touching: map[string][]*pastCommit{}, refactored: map[string]int{}}
	nowCalled, reverted, age := map[string]string{}, map[string]bool{}, 0
	current := func(path string) string { return cmp.Or(nowCalled[path], path) }
	err := r.checkout.History.Walk("HEAD", historyDepth, bulkCommit, func(past git.Past) {
		written := message.Parse(past.Message)
		commit := &pastCommit{id: past.ID, age: age, reverted: reverted[past.ID]}
		if id := written.Reverts(); id != "" && !commit.reverted {
			reverted[id] = true
		}
		for _, edit := range past.Edits {
			// A move alone says nothing of the code.
			if name, inside := strings.CutPrefix(current(edit.Path), r.subdir); inside && edit.Old.ID != edit.New.ID {
				commit.files = append(commit.files, name)
			}
		}
		for to, from := range past.Renames {
			nowCalled[from] = current(to)
		}
		if written.Ours() {
			commit.rationale, commit.edits = written.Reason(), past.Edits
			h.addOwn(commit)
			return
		}
		age++
		for _, name := range commit.files {
			h.touching[name] = append(h.touching[name], commit)
		}
	})
	if err == nil {
		r.past = h
	}
	return h, err
}

func (h *history) addOwn(commit *pastCommit) {
	if len(h.own) < recentOwn {
		h.own = append(h.own, commit)
	}
	for _, name := range commit.files {
		if _, later := h.refactored[name]; !later {
			h.refactored[name] = commit.age
		}
	}
}

func weight(age int) float64 { return math.Exp2(-float64(age) / halfLife) }

// churn is how much people have changed a file of late.
func (h *history) churn(file string) (sum float64) {
	for _, commit := range h.touching[file] {
		sum += weight(commit.age)
	}
	return sum
}

// companions counts how often each other file changed in file's last commits.
func (h *history) companions(file string) map[string]int {
	const lastCommits = 20
	counts := map[string]int{}
	for _, commit := range h.touching[file][:min(lastCommits, len(h.touching[file]))] {
		for _, other := range commit.files {
			counts[other]++
		}
	}
	delete(counts, file)
	return counts
}
