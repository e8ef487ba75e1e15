package compare

import "slices"

// corpus keeps the programs that are worth varying.
type corpus struct {
	// seen are the hits so far. pairs are the probes of the old changed code and of the new that one
	// step passed together: where the sides part, they tend to take a pair of ways that is new.
	seen  [2]map[int]bool
	pairs map[[2]int]bool
	// paths has a hash for each set of hits whose pairs are known.
	paths map[uint64]bool
	// novel are the programs that showed something first, and near those of them that reached the change.
	novel, near []program
	// ways has a few programs for each hit inside the change, so that a rare branch gets as many
	// tries as a common one. edited are those on the very lines that changed.
	ways           [2]map[int]*way
	inside, edited []*way
}

// way has programs that make one hit. The first is the first that did, and the second the smallest.
type way struct {
	programs []program
	smallest int
}

func newCorpus() *corpus {
	return &corpus{seen: [2]map[int]bool{{}, {}}, pairs: map[[2]int]bool{}, paths: map[uint64]bool{}, ways: [2]map[int]*way{{}, {}}}
}

// choose gives nil when it is time for a program of its own.
func (c *corpus) choose(d dice) program {
	switch {
	case len(c.edited) > 0 && d.chance(35):
		return pick(d, c.edited).choose(d)
	case len(c.inside) > 0 && d.chance(30):
		return pick(d, c.inside).choose(d)
	case len(c.near) > 0 && d.chance(40):
		return c.near[len(c.near)-1-d.IntN(1+d.IntN(len(c.near)))]
	case d.chance(20):
		return pick(d, c.novel)
	}
	return nil
}

// choose favours the smallest, in which a change is likeliest to fall on what matters.
func (w *way) choose(d dice) program {
	if d.chance(25) {
		return w.programs[1]
	}
	return pick(d, w.programs)
}

func (c *corpus) addWay(side, hit int, isEdited bool) *way {
	w := &way{}
	if c.ways[side][hit], c.inside = w, append(c.inside, w); isEdited {
		c.edited = append(c.edited, w)
	}
	return w
}

func (w *way) offer(d dice, p program, size int) {
	const kept, slack = 12, 40
	switch {
	case w.programs == nil:
		w.programs, w.smallest = []program{p, p}, size
	case size < w.smallest:
		w.programs[1], w.smallest = p, size
	case len(w.programs) < kept:
		w.programs = append(w.programs, p)
	case size <= 3*w.smallest+slack && d.chance(3):
		w.programs[2+d.IntN(kept-2)] = p
	}
}

// pair takes one step's hits inside the change, and reports whether any two are new together.
func (c *corpus) pair(hits [2][]int) (isNews bool) {
	const most = 4000
	var path uint64
	for side := range hits {
		for _, hit := range hits[side] {
			mixed := uint64(hit>>countBits*2+side) * 0x9e3779b97f4a7c15
			path += (mixed ^ mixed>>29) * mixed
		}
	}
	if c.paths[path] || len(hits[oldSide])*len(hits[newSide]) > most {
		return false
	}
	c.paths[path] = true
	for _, old := range hits[oldSide] {
		for _, now := range hits[newSide] {
			pair := [2]int{old >> countBits, now >> countBits}
			isNews, c.pairs[pair] = isNews || !c.pairs[pair], true
		}
	}
	return isNews
}

func (c *corpus) keep(p program, isNear bool) {
	if p = slices.Clip(p); isNear {
		c.near = append(c.near, p)
	}
	c.novel = append(c.novel, p)
}
