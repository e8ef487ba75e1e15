package target

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/prompt"
)

const clusterSize = 7

// relative is a file with evidence that it belongs with a seed.
type relative struct {
	path            string
	score           int
	paired, mention bool
	evidence        []string
}

// Widen gives the sets of files that work on t could cover, with t's own first.
// Only a target of one tracked file has others.
func (r *Repository) Widen(t Target) ([]prompt.Candidate, error) {
	candidates := []prompt.Candidate{candidate("seed", t.Files, nil)}
	if len(t.Files) != 1 {
		return candidates, nil
	}
	relatives, err := r.relatives(t.Files[0])
	if err != nil {
		return nil, err
	}
	nearby := func(other relative) bool { return path.Dir(other.path) == path.Dir(t.Files[0]) }
	for _, cluster := range []struct {
		kind string
		has  func(relative) bool
	}{
		{"local-cluster", func(o relative) bool { return o.paired || nearby(o) && o.mention }},
		{"cross-cluster", func(o relative) bool { return o.paired || o.mention || !nearby(o) }},
	} {
		files, evidence := slices.Clone(t.Files), []string{}
		for _, other := range relatives {
			if cluster.has(other) && len(files) <= clusterSize && disk.Exists(r.checkout.Path(r.subdir+other.path)) {
				files, evidence = append(files, other.path), append(evidence, other.path+": "+strings.Join(other.evidence, "; "))
			}
		}
		if !slices.ContainsFunc(candidates, func(c prompt.Candidate) bool { return slices.Equal(c.Files, files) }) {
			candidates = append(candidates, candidate(cluster.kind, files, evidence))
		}
	}
	return candidates, nil
}

func candidate(kind string, files, evidence []string) prompt.Candidate {
	c := prompt.Candidate{Kind: kind, Files: append([]string{}, files...), Evidence: append([]string{}, evidence...), Directories: []string{}, Tests: []string{}}
	for _, file := range files {
		if !slices.Contains(c.Directories, path.Dir(file)) {
			c.Directories = append(c.Directories, path.Dir(file))
		}
		if _, isTest := subject(file); isTest {
			c.Tests = append(c.Tests, file)
		}
	}
	return c
}

// relatives scores every other file against the seed, best first.
func (r *Repository) relatives(name string) ([]relative, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	past, err := r.current()
	if err != nil || r.named[name] == nil {
		return nil, err
	}
	seed, companions := r.named[name], past.companions(name)
	seedStem, seedIsTest := subject(name)
	var found []relative
	for _, f := range r.files {
		if f == seed || f.leftOut {
			continue
		}
		other := relative{path: f.Path}
		add := func(holds bool, points int, evidence string) bool {
			if holds {
				other.score, other.evidence = other.score+points, append(other.evidence, evidence)
			}
			return holds
		}
		stem, isTest := subject(f.Path)
		other.paired = add(stem == seedStem && isTest != seedIsTest, 50, "a source and its test")
		other.mention = add(seed.mentionsAny(f.aliases), 30, "the seed mentions it")
		other.mention = add(f.mentionsAny(seed.aliases), 30, "it mentions the seed") || other.mention
		if n := companions[f.Path]; n > 0 {
			add(true, 5*min(n, 5), fmt.Sprintf("changed in %d of the seed's last commits", n))
		}
		if other.score > 0 {
			found = append(found, other)
		}
	}
	slices.SortFunc(found, func(a, b relative) int { return cmp.Or(b.score-a.score, strings.Compare(a.path, b.path)) })
	return found, nil
}

// subject gives a file's stem without the affixes that mark a test.
func subject(file string) (stem string, isTest bool) {
	full := strings.TrimSuffix(path.Base(file), path.Ext(file))
	stem = strings.TrimPrefix(full, "test_")
	for _, suffix := range []string{"_test", ".test", ".spec", "_spec"} {
		stem = strings.TrimSuffix(stem, suffix)
	}
	return stem, stem != full || strings.HasPrefix(file, "tests/") || strings.Contains(file, "/tests/")
}
