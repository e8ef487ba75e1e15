package target

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/glob"
)

// Selection says which targets a run may take. Only the first source that is
// set counts.
type Selection struct {
	Checkout *git.Checkout
	// Subdir is the project's place in the checkout: "", or a path with a final slash.
	Subdir string

	ListFile          string
	Globs, Extensions []string
	Paths             []string

	Seed uint64
	// Warn takes what is wrong with the user's input.
	Warn func(string)
}

// Queue hands out targets.
type Queue struct {
	// Listed says that the targets are a fixed list, each taken once.
	Listed bool
	// Unmatched says why there never was a target, if so.
	Unmatched string

	pending []Target
	// refill gives the next round, for sources that repeat.
	refill func() ([]Target, error)
}

const randomFiles = 5

// Open finds the selection's targets.
func Open(s Selection) (*Queue, error) {
	random := rand.New(rand.NewPCG(s.Seed, 0))
	q := &Queue{}
	switch {
	case s.ListFile != "":
		targets, problems, err := readList(s.ListFile)
		for _, problem := range problems {
			s.Warn(problem)
		}
		if q.Listed, q.pending = true, shuffled(random, targets); len(targets) == 0 {
			q.Unmatched = s.ListFile + " lists no valid target"
		}
		return q, err
	case len(s.Globs) > 0:
		q.refill = s.eachFile(random, FromGlobs, s.Globs)
		q.Unmatched = fmt.Sprintf("no tracked file matches --globs %s", strings.Join(s.Globs, ":"))
	case len(s.Extensions) > 0:
		q.refill = s.eachFile(random, FromExtensions, extensionGlobs(s.Extensions))
		q.Unmatched = fmt.Sprintf("no tracked file matches --extensions %s", strings.Join(s.Extensions, ","))
	case len(s.Paths) > 0:
		q.refill = func() ([]Target, error) {
			return []Target{{Description: "specified paths", Files: s.Paths, Provenance: FromPaths}}, nil
		}
	default:
		q.refill = s.anyFiles(random)
	}
	var err error
	if q.pending, err = q.refill(); len(q.pending) > 0 {
		q.Unmatched = ""
	}
	return q, err
}

func (s Selection) eachFile(random *rand.Rand, provenance Provenance, globs []string) func() ([]Target, error) {
	set := glob.Compile(globs...)
	return func() ([]Target, error) {
		files, err := s.Checkout.Files(s.Subdir)
		var targets []Target
		for _, file := range files {
			if set.Match(file.Path) {
				targets = append(targets, Target{Description: file.Path, Files: []string{file.Path}, Provenance: provenance})
			}
		}
		return shuffled(random, targets), err
	}
}

func (s Selection) anyFiles(random *rand.Rand) func() ([]Target, error) {
	return func() ([]Target, error) {
		files, err := s.Checkout.Files(s.Subdir)
		if len(files) == 0 {
			return []Target{{Description: "general refactoring", Provenance: Fallback}}, err
		}
		t := Target{Description: "random files", Provenance: FromRandom}
		for _, file := range shuffled(random, files)[:min(randomFiles, len(files))] {
			t.Files = append(t.Files, file.Path)
		}
		return []Target{t}, err
	}
}

func shuffled[T any](random *rand.Rand, items []T) []T {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// Len is how many targets the current round has left.
func (q *Queue) Len() int { return len(q.pending) }

// Next takes the first target that overlaps none in busy. A new round begins
// only when every target of the one before has been taken.
func (q *Queue) Next(busy []Target) (t Target, ok bool, err error) {
	if len(q.pending) == 0 && q.refill != nil {
		if q.pending, err = q.refill(); err != nil {
			return Target{}, false, err
		}
	}
	i := slices.IndexFunc(q.pending, func(t Target) bool { return !slices.ContainsFunc(busy, t.Overlaps) })
	if i < 0 {
		return Target{}, false, nil
	}
	t = q.pending[i]
	copy(q.pending[1:], q.pending[:i])
	q.pending = q.pending[1:]
	return t, true, nil
}
