package target

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/prompt"
)

const clusterSize = 7

// What each kind of evidence adds to a relative's score.
const forPair, forMention, forCommit = 50, 30, 5

// relative is a file, with the evidence that it belongs with a seed.
type relative struct {
	path string
	// paired says that one tests the other, and mentioned that the seed names it.
	paired, mentioned bool
	sharedCommits     int
	// mentionsSeed is known only once the file has been read.
	read, mentionsSeed bool
}

// score is the highest that it may have.
func (o *relative) score() int {
	score := forCommit * min(o.sharedCommits, 5)
	for _, points := range [...]struct {
		holds bool
		worth int
	}{{o.paired, forPair}, {o.mentioned, forMention}, {o.mentionsSeed || !o.read, forMention}} {
		if points.holds {
			score += points.worth
		}
	}
	return score
}

func (o *relative) evidence() string {
	var found []string
	if o.paired {
		found = append(found, "a source and its test")
	}
	if o.mentioned {
		found = append(found, "the seed mentions it")
	}
	if o.mentionsSeed {
		found = append(found, "it mentions the seed")
	}
	if o.sharedCommits > 0 {
		found = append(found, fmt.Sprintf("changed in %d of the seed's last commits", o.sharedCommits))
	}
	return o.path + ": " + strings.Join(found, "; ")
}

func closerFirst(a, b *relative) int {
	return cmp.Or(b.score()-a.score(), strings.Compare(a.path, b.path))
}

// Widen gives the sets of files that work on t could cover, with t's own first.
// Only a target of one tracked file has others.
func (r *Repository) Widen(t Target) ([]prompt.Candidate, error) {
	candidates := []prompt.Candidate{candidate("seed", t.Files, nil)}
	if len(t.Files) != 1 {
		return candidates, nil
	}
	seed, buffer := t.Files[0], make([]byte, largestSource)
	relatives, err := r.relatives(seed, buffer)
	if err != nil {
		return nil, err
	}
	nearby := func(o *relative) bool { return path.Dir(o.path) == path.Dir(seed) }
	mention := func(o *relative) bool { return o.mentioned || o.mentionsSeed || !o.read }
	for _, cluster := range []struct {
		kind string
		has  func(*relative) bool
	}{
		{"local-cluster", func(o *relative) bool { return o.paired || nearby(o) && mention(o) }},
		{"cross-cluster", func(o *relative) bool { return o.paired || mention(o) || !nearby(o) }},
	} {
		files, evidence := []string{seed}, []string{}
		for _, other := range r.closest(seed, relatives, cluster.has, buffer) {
			files, evidence = append(files, other.path), append(evidence, other.evidence())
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

// relatives gives every other file, with all that can be told without reading it.
func (r *Repository) relatives(seed string, buffer []byte) ([]*relative, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	past, err := r.current()
	if err != nil || r.named[seed] == nil {
		return nil, err
	}
	content, _ := readSource(r.checkout.Path(r.subdir+seed), buffer) // One that is gone mentions nothing.
	isMentioned, companions := mentionsIn(content), past.companions(seed)
	seedStem, seedIsTest := subject(seed)
	var all []*relative
	for _, f := range r.files {
		if stem, isTest := subject(f.Path); f.Path != seed && !f.leftOut {
			all = append(all, &relative{path: f.Path, paired: stem == seedStem && isTest != seedIsTest, mentioned: isMentioned(f.Path), sharedCommits: companions[f.Path]})
		}
	}
	return all, nil
}

// closest gives the best of the relatives that a cluster has. It reads files only while
// one of them may still be among those, which spares most of a large tree.
func (r *Repository) closest(seed string, relatives []*relative, has func(*relative) bool, buffer []byte) (best []*relative) {
	relatives, mentionsSeed := slices.DeleteFunc(slices.Clone(relatives), func(o *relative) bool { return !has(o) }), mentionsOf(seed)
	slices.SortFunc(relatives, closerFirst)
	for _, other := range relatives {
		if len(best) == clusterSize && closerFirst(best[clusterSize-1], other) < 0 {
			break
		}
		content, err := readSource(r.checkout.Path(r.subdir+other.path), buffer)
		if other.read, other.mentionsSeed = true, mentionsSeed(content); err == nil && has(other) && other.score() > 0 {
			at, _ := slices.BinarySearchFunc(best, other, closerFirst)
			best = slices.Insert(best, at, other)[:min(len(best)+1, clusterSize)]
		}
	}
	return best
}

// subject gives a file's stem without the affixes that mark a test.
func subject(file string) (stem string, isTest bool) {
	full := stemOf(file)
	stem = strings.TrimPrefix(full, "test_")
	for _, suffix := range []string{"_test", ".test", ".spec", "_spec"} {
		stem = strings.TrimSuffix(stem, suffix)
	}
	return stem, stem != full || strings.HasPrefix(file, "tests/") || strings.Contains(file, "/tests/")
}
