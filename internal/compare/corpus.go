package compare

import (
	"cmp"
	"slices"
)

// corpus keeps the programs that are worth varying.
type corpus struct {
	// seen are the hits so far.
	seen [2]map[int]bool
	// novel are the programs that showed something first, and near those of them that reached the change.
	novel, near []program
	// ways has one for each hit of a step that reached the change, so that a rare branch gets as many
	// tries as a common one.
	ways [2]map[int]*way
	// acrossSides pairs the probes of the old changed code with those of the new: where the sides part, they
	// tend to take a pair of ways that is new. withCallees pairs the old code's edited lines with what they call.
	acrossSides, withCallees pairing
	// ranks has the ways by how near they are to the edited lines.
	ranks [rankCount][]*way
	// apart has programs that reach the change, and leave objects that differ in what no caller sees yet.
	apart way
	// These count the steps that got to the change.
	reachedByConstructors, reachedByOthers int
}

type rank int

const (
	onEditedLine rank = iota
	inChangedFunction
	throughNewPair
	// repeatedly is for a probe in the change that was passed more or less often than at first.
	repeatedly
	// throughCallee is for an edited line that was passed together with a branch of a function that it calls.
	throughCallee
	elsewhere
	rankCount
)

// way has programs that make one hit. The second is the smallest.
type way struct {
	programs []program
	rank     rank
	smallest int
	// isCallees says that its probe is a branch of a function that the edited lines call.
	isCallees bool
	// works says that one of them ends without an error. No other is taken in then, since an error
	// hides what the code had worked out until it came.
	works bool
	// runs counts the steps that have taken it, and cuts the tries to make its smallest smaller since one did.
	runs, cuts int
}

func newCorpus() *corpus {
	return &corpus{seen: [2]map[int]bool{{}, {}}, acrossSides: newPairing(throughNewPair), withCallees: newPairing(throughCallee), ways: [2]map[int]*way{{}, {}}}
}

// chooseWay favours one that is near the edit and seldom taken. It may give nil.
func (c *corpus) chooseWay(d dice) *way {
	// What a constructor does shows in the calls that follow it.
	shares := [rankCount]int{33, 18, 28, 9, 12, either(c.reachedByOthers*20 < c.reachedByConstructors, 90, 14)}
	ways := c.ranks[weighted(d, []rank{onEditedLine, inChangedFunction, throughNewPair, repeatedly, throughCallee, elsewhere}, func(r rank) int { return shares[r] * min(len(c.ranks[r]), 3) })]
	w := pick(d, ways)
	for range d.IntN(4) {
		if other := pick(d, ways); other != nil && other.runs < w.runs {
			w = other
		}
	}
	// Those that end in an error are the rarest, and the least of what callers do.
	if other := pick(d, ways); other != nil && !w.works && other.works {
		return other
	}
	return w
}

// choose gives nil when it is time for a program of its own.
func (c *corpus) choose(d dice) program {
	switch w := c.chooseWay(d); {
	case w != nil && d.chance(70):
		return w.choose(d)
	case len(c.near) > 0 && d.chance(30):
		return c.near[len(c.near)-1-d.IntN(1+d.IntN(len(c.near)))]
	case d.chance(35):
		return pick(d, c.novel)
	}
	return nil
}

// choose favours the smallest, in which a change is likeliest to fall on what matters. It mostly leaves out
// the steps that share nothing with the one that made the hit.
func (w *way) choose(d dice) program {
	p := either(d.chance(35), w.programs[1], pick(d, w.programs))
	if len(p) > 2 && d.chance(70) && !p.contains(value.reenters) {
		parts := p.parts()
		return parts[len(parts)-1]
	}
	return p
}

// noWay stands for the hits that have none.
var noWay = &way{}

// wayThrough gives that of any hit of a probe, or nil.
func (c *corpus) wayThrough(side, probe int) (w *way) {
	for count := range 1 << countBits {
		w = cmp.Or(w, c.ways[side][probe<<countBits+count])
	}
	return w
}

func (c *corpus) addWay(r rank) *way {
	w := &way{rank: r}
	c.ranks[r] = append(c.ranks[r], w)
	return w
}

// offer reports whether the program is the way's first, or the first that works.
func (w *way) offer(d dice, p program, size int, works bool) (isNews bool) {
	const kept, slack = 12, 60
	switch w.runs++; {
	case w.programs == nil:
		w.programs, w.smallest, w.works = []program{p, p}, size, works
		return true
	case works && !w.works:
		w.programs, w.smallest, w.works, w.cuts = []program{w.programs[1], p}, size, true, 0
		return true
	case w.works && !works:
	case size < w.smallest:
		w.programs[1], w.smallest, w.cuts = p, size, 0
	case size > 3*w.smallest+slack:
	case len(w.programs) < kept:
		w.programs = append(w.programs, p)
	case d.chance(5):
		w.programs[2+d.IntN(kept-2)] = p
	}
	return false
}

// pairing knows which probes of two kinds one step has passed together.
type pairing struct {
	rank  rank
	pairs map[[2]int]bool
	// paths has a hash for each set of hits whose pairs are known, and a way if any of those was new.
	paths map[uint64]*way
}

func newPairing(r rank) pairing { return pairing{r, map[[2]int]bool{}, map[uint64]*way{}} }

// pair takes one step's hits of each kind. It gives a way if any two were new together when they first came,
// and otherwise nil.
func (c *corpus) pair(known pairing, hits [2][]int) *way {
	const most = 4000
	var path uint64
	for kind := range hits {
		for _, hit := range hits[kind] {
			mixed := uint64(hit>>countBits*2+kind) * 0x9e3779b97f4a7c15
			path += (mixed ^ mixed>>29) * mixed
		}
	}
	if w, isKnown := known.paths[path]; isKnown || len(hits[0])*len(hits[1]) > most {
		return w
	}
	isNews := false
	for _, a := range hits[0] {
		for _, b := range hits[1] {
			pair := [2]int{a >> countBits, b >> countBits}
			isNews, known.pairs[pair] = isNews || !known.pairs[pair], true
		}
	}
	if known.paths[path] = nil; isNews {
		known.paths[path] = c.addWay(known.rank)
	}
	return known.paths[path]
}

func (c *corpus) keep(p program, isNear bool) {
	if p = slices.Clip(p); isNear {
		c.near = append(c.near, p)
	}
	c.novel = append(c.novel, p)
}
