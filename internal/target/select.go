package target

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/glob"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/text"
)

// Selection says which targets a run may take. Of its sources, only the first
// that is set counts.
type Selection struct {
	// Open gives the sites of a file that are still worth a try, if a finder is the source.
	Open                func(file string) []string
	ListFile, SARIFFile string
	Globs, Extensions   []string
	Paths               []string

	// Exclude and Protected leave out files that are found by searching, and so
	// does Memory unless Revisit is set.
	Exclude   []string
	Protected func(path string) bool
	Memory    *Memory
	Revisit   bool
	// Endless says that no number of actions will end the run.
	Endless bool
	// Order is the source's default if empty.
	Order Order
	Seed  uint64
	// Shard counts from 1, of Shards; both are 0 for all targets.
	Shard, Shards int
	// Warn takes what is wrong with the user's input.
	Warn func(string)
}

// selector is a Selection at work.
type selector struct {
	Selection
	*Repository
	queue  *Queue
	random *rand.Rand
	// matched counts the files of the latest search, before shard and memory.
	matched int
}

// Open finds the selection's targets.
func (r *Repository) Open(selection Selection) (q *Queue, err error) {
	q = &Queue{dir: r.checkout.Path(r.subdir), PassedOver: map[string][]string{}}
	s := &selector{Selection: selection, Repository: r, queue: q, random: rand.New(rand.NewPCG(selection.Seed, 0))}
	var unmatched string
	switch {
	case s.Selection.Open != nil:
		q.refill, q.open = s.withSites, s.Selection.Open
	case s.ListFile != "":
		q.Listed, unmatched = true, s.ListFile+" lists no valid target"
		q.pending, err = s.listed()
	case s.SARIFFile != "":
		q.Listed, unmatched = true, s.SARIFFile+" has no open finding in a file that may be changed"
		q.pending, err = s.linted()
	case len(s.Globs) > 0:
		q.refill, unmatched = s.matching(FromGlobs, s.Globs), "no tracked file matches --globs "+strings.Join(s.Globs, ":")+leftOutNote
	case len(s.Extensions) > 0:
		q.refill, unmatched = s.matching(FromExtensions, extensionGlobs(s.Extensions)), "no tracked file matches --extensions "+strings.Join(s.Extensions, ",")+leftOutNote
	case len(s.Paths) > 0:
		q.refill = s.givenPaths
	default:
		q.refill, unmatched = s.anyFiles, "every tracked file is left out"
	}
	if q.refill != nil {
		q.pending, err = q.refill()
	}
	if s.matched == 0 {
		q.Unmatched = unmatched
	}
	return q, err
}

const leftOutNote = " (generated, vendored, protected and excluded files do not count)"

// mine reports whether a target belongs to this shard. It depends on nothing but
// the key, so shards agree whatever else each of them knows.
func (s *selector) mine(key string) bool {
	if s.Shards < 2 {
		return true
	}
	sum := sha256.Sum256([]byte(key))
	return int(binary.BigEndian.Uint64(sum[:])%uint64(s.Shards)) == s.Shard-1
}

// inOrder arranges the files that a search has found.
func (s *selector) inOrder(targets []Target) []Target {
	return arrange(targets, cmp.Or(s.Order, Hotspot), s.random)
}

func (s *selector) only(t Target) []Target {
	if s.matched = 1; s.Shard > 1 {
		return nil
	}
	return []Target{t}
}

// whyPassedOver gives a clause that says why t is not to be taken, or "". What the
// memory says counts only if recalls.
func (s *selector) whyPassedOver(t Target, recalls bool) string {
	switch branch := s.past.branchFor(t); {
	case s.Revisit:
	case branch != "":
		return "whose change waits on the branch " + branch
	case recalls:
		return s.Memory.whySettled(t)
	}
	return ""
}

// passesOver is whyPassedOver for a round of the queue, which keeps the reason.
func (s *selector) passesOver(t Target, recalls bool) bool {
	why := s.whyPassedOver(t, recalls)
	if why != "" {
		s.queue.PassedOver[why] = append(s.queue.PassedOver[why], t.Description)
	}
	return why != ""
}

// givenPaths is the same target every time, unless that would go on for ever to
// no purpose.
func (s *selector) givenPaths() ([]Target, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.history(); err != nil {
		return nil, err
	}
	clear(s.queue.PassedOver)
	t := Target{Description: "specified paths", Files: s.Paths, Provenance: FromPaths}
	if s.passesOver(t, s.matched > 0 && s.Endless) {
		return nil, nil
	}
	return s.only(t), nil
}

func (s *selector) listed() ([]Target, error) {
	targets, problems, err := readList(s.ListFile)
	for _, problem := range problems {
		s.Warn(problem)
	}
	s.matched = len(targets)
	if _, historyErr := s.history(); err != nil || historyErr != nil {
		return nil, cmp.Or(err, historyErr)
	}
	targets = slices.DeleteFunc(targets, func(t Target) bool { return !s.mine(t.Files[0]) || s.passesOver(t, false) })
	if s.Order == Hotspot {
		var rows []Ranked
		for i := range targets {
			if rows, err = s.Describe(targets[i : i+1]); err != nil {
				return nil, err
			}
			targets[i].score = slices.MaxFunc(rows, func(a, b Ranked) int { return cmp.Compare(a.Score, b.Score) }).Score
		}
	}
	return arrange(targets, cmp.Or(s.Order, Random), s.random), err
}

// search makes a target of each file that may be changed and that wanted takes.
func (s *selector) search(provenance Provenance, wanted func(*Target) bool) ([]Target, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.matched > 0 {
		s.refreshed = time.Time{} // Each later round begins with the files as they are.
	}
	h, err := s.current()
	if err != nil {
		return nil, err
	}
	excluded := glob.Compile(s.Exclude...)
	var targets []Target
	s.matched = 0
	clear(s.queue.PassedOver)
	for _, f := range s.files {
		t := Target{Description: f.Path, Files: []string{f.Path}, Provenance: provenance, version: f.ID}
		if f.leftOut || !wanted(&t) || excluded.Covers(f.Path) || s.Protected(f.Path) {
			continue
		}
		if s.matched++; !s.mine(f.Path) || s.passesOver(t, true) {
			continue
		}
		t.score, t.turnedDown = h.score(f), h.takenBack[f.Path] || s.Memory.last(t) == Landed
		targets = append(targets, t)
	}
	return bestFirst(s.withoutReverted(targets, h)), nil
}

// withoutReverted leaves out the files that are as a person's revert left them, since the
// same question would get the same answer. It keeps those that a linter names, and all
// if the selection matches nothing else.
func (s *selector) withoutReverted(targets []Target, h *history) []Target {
	const why = "whose last refactoring was reverted"
	var kept []Target
	var reverted []string
	for _, t := range targets {
		if h.takenBack[t.Description] && len(t.Findings) == 0 {
			reverted = append(reverted, t.Description)
		} else {
			kept = append(kept, t)
		}
	}
	if s.Revisit || len(reverted) == 0 || len(reverted) == s.matched {
		return targets
	}
	s.queue.PassedOver[why] = reverted
	return kept
}

func (s *selector) matching(provenance Provenance, globs []string) func() ([]Target, error) {
	set := glob.Compile(globs...)
	return func() ([]Target, error) {
		targets, err := s.search(provenance, func(t *Target) bool { return set.Match(t.Description) })
		return s.inOrder(targets), err
	}
}

func (s *selector) anyFiles() ([]Target, error) {
	const randomFiles = 5
	targets, err := s.search(FromRanking, func(t *Target) bool { return s.Order == Random || isSource(t.Description) })
	if s.matched == 0 && err == nil {
		targets, err = s.search(FromRanking, func(*Target) bool { return true })
	}
	switch targets = s.inOrder(targets); {
	case len(s.files) == 0:
		return s.only(Target{Description: "general refactoring", Provenance: Fallback}), err
	case s.Order != Random || len(targets) == 0:
		return targets, err
	}
	together := Target{Description: "random files", Provenance: FromRandom}
	for _, t := range targets[:min(randomFiles, len(targets))] {
		together.Files = append(together.Files, t.Description)
	}
	return []Target{together}, err
}

func (s *selector) withSites() ([]Target, error) {
	targets, err := s.search(FromFinder, func(t *Target) bool {
		t.Findings = s.Selection.Open(t.Description)
		return len(t.Findings) > 0
	})
	return s.inOrder(targets), err
}

// WhyNot says why the selection gives no target for a file, or gives "".
func (r *Repository) WhyNot(selection Selection, file string, sites []string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	f, s := r.named[file], selector{Selection: selection, Repository: r}
	switch {
	case f == nil || f.leftOut:
		return "it is generated, vendored or too large"
	case s.Protected(file):
		return "it is protected"
	case glob.Compile(s.Exclude...).Covers(file):
		return "it is excluded"
	case !s.mine(file):
		return "it belongs to another shard"
	}
	if why := s.whyPassedOver(Target{Files: []string{file}, Findings: sites, version: f.ID}, true); why != "" {
		return "it is a file " + why + "; --revisit takes it again"
	}
	return ""
}

func (s *selector) linted() ([]Target, error) {
	source, err := disk.OpenLarge(s.SARIFFile, goal.OutputLimit)
	if err != nil {
		return nil, fmt.Errorf("--sarif: %w", err)
	}
	defer source.Close()
	if _, err := s.current(); err != nil {
		return nil, err
	}
	found, err := goal.ParseSARIF(source, s.queue.dir, func(file string) bool { return s.named[file] != nil })
	if err != nil {
		return nil, fmt.Errorf("--sarif: %s: %w", s.SARIFFile, err)
	}
	if found.Incomplete {
		s.Warn(s.SARIFFile + " says that the linter did not run to the end, so findings may be missing")
	}
	if found.Unplaced > 0 {
		s.Warn(fmt.Sprintf("%s: skipped %s without a location in a tracked file", s.SARIFFile, text.Count(found.Unplaced, "finding")))
	}
	targets, err := s.search(FromSARIF, func(t *Target) bool {
		t.Findings = found.ByFile[t.Description]
		return len(t.Findings) > 0
	})
	return s.inOrder(targets), err
}
