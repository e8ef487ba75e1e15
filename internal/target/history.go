package target

import (
	"strings"

	"continuous-refactoring/internal/git"
)

const (
	// historyDepth bounds the one pass over history.
	historyDepth = 2000
	// bulkCommit is the most files that a commit can touch and still say
	// something about each.
	bulkCommit = 50
)

// history is the recent commits, under the names that their files have now.
type history struct {
	// touching lists each file's commits, newest first.
	touching map[string][]*pastCommit
}

type pastCommit struct {
	// age counts commits back from the newest.
	age   int
	files []string
}

func (r *Repository) history() (*history, error) {
	if r.past != nil {
		return r.past, nil
	}
	h := &history{touching: map[string][]*pastCommit{}}
	nowCalled, age := map[string]string{}, 0
	current := func(path string) string {
		if name, renamed := nowCalled[path]; renamed {
			return name
		}
		return path
	}
	err := r.checkout.History("HEAD", historyDepth, bulkCommit, func(past git.Past) {
		commit := &pastCommit{age: age}
		age++
		for _, edit := range past.Edits {
			if name, inside := strings.CutPrefix(current(edit.Path), r.subdir); inside {
				commit.files, h.touching[name] = append(commit.files, name), append(h.touching[name], commit)
			}
		}
		for to, from := range past.Renames {
			nowCalled[from] = current(to)
		}
	})
	if err == nil {
		r.past = h
	}
	return h, err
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
