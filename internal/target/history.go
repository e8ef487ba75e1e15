package target

import (
	"cmp"
	"math"
	"path"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/ledger"
)

const (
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
	own      ledger.Ledger
	// refactored has the age of our latest commit for each file. takenBack says that this
	// was reverted, and that nobody has touched the file since.
	refactored map[string]int
	takenBack  map[string]bool
	// waiting are our commits on other branches, and waitsOn the branch for each of their targets.
	waiting []*ledger.Entry
	waitsOn map[string]string
}

type pastCommit struct {
	// age counts people's commits back from the newest.
	age   int
	files []string
}

func (r *Repository) history() (*history, error) {
	if r.past != nil {
		return r.past, nil
	}
	h := &history{touching: map[string][]*pastCommit{}, refactored: map[string]int{}, takenBack: map[string]bool{}, waitsOn: map[string]string{}}
	h.shallow = r.checkout.History.Shallow()
	nowCalled, age := map[string]string{}, 0
	current := func(path string) string { return cmp.Or(nowCalled[path], path) }
	err := r.checkout.History.Walk([]string{"HEAD"}, ledger.Depth, ledger.Bulk, func(past git.Past) {
		if past.Root && h.shallow { // It seems to add every file.
			past.Edits = nil
		}
		commit := &pastCommit{age: age}
		for _, edit := range past.Edits {
			// A move alone says nothing of the code.
			if name, inside := strings.CutPrefix(current(edit.Path), r.subdir); inside && edit.Old.ID != edit.New.ID {
				commit.files = append(commit.files, name)
			}
		}
		for to, from := range past.Renames {
			nowCalled[from] = current(to)
		}
		switch own, isRevert := h.own.Add(past); {
		case own != nil:
			for i, path := range own.Targets {
				own.Targets[i] = current(path)
			}
			h.noteOwn(own, append(commit.files, r.inProject(own.Targets)...), age)
		case !isRevert:
			age++
			for _, name := range commit.files {
				h.touching[name] = append(h.touching[name], commit)
			}
		}
	})
	if err == nil {
		h.waiting, err = h.own.Waiting(r.checkout.History, r.now())
	}
	if err != nil {
		return nil, err
	}
	for _, own := range h.waiting {
		for _, name := range r.inProject(own.Targets) {
			h.waitsOn[name] = own.Branch
		}
	}
	r.past = h
	return h, nil
}

// inProject gives those of paths that are in the project, from its directory.
func (r *Repository) inProject(paths []string) (names []string) {
	for _, path := range paths {
		if name, inside := strings.CutPrefix(path+"/", r.subdir); inside {
			names = append(names, cmp.Or(strings.TrimSuffix(name, "/"), "."))
		}
	}
	return names
}

func (h *history) noteOwn(own *ledger.Entry, names []string, age int) {
	for _, name := range names {
		if _, later := h.refactored[name]; !later {
			h.refactored[name], h.takenBack[name] = age, own.Revert != nil && len(h.touching[name]) == 0
		}
	}
}

// branchFor gives the branch on which work on all of t's files waits, or "".
func (h *history) branchFor(t Target) (branch string) {
	for _, name := range t.rememberedFiles() {
		if branch = h.waitsOn[path.Clean(name)]; branch == "" {
			break
		}
	}
	return branch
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
