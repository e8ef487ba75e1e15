package compare

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"continuous-refactoring/internal/source"
)

const (
	oldSide = iota
	newSide
)

// search looks for a program on which the two sides of a unit part.
type search struct {
	*generator
	unit    *unit
	drivers [2]*driver
	// wanted are the changed functions, and reached those that ran in a step on which the
	// sides agreed.
	wanted, reached map[*source.Function]bool
	problems        map[string]string
	// seen are the probes that were passed. corpus has the programs that passed one first,
	// and near those among them that reached the change.
	seen         [2]map[int]bool
	corpus, near []program
	// through has a few programs for each probe inside the change, so that a rare branch gets
	// as many tries as a common one.
	through     map[int][]program
	changedHits []int
	calls       int
	// sinceNews counts the programs since one last passed a new probe.
	sinceNews, doubts int
	// witness is a difference that is confirmed, and guess one that rests on a guessed type.
	witness, guess string
	cause          *source.Function
}

const (
	batchSize = 24
	// A search ends when this many programs have shown nothing new.
	enough = 12000
	// mostDoubts bounds the differences that are tried in fresh processes, and fail there.
	mostDoubts = 6
)

func newSearch(ctx context.Context, u *unit, direct bool, wanted map[*source.Function]bool) (*search, error) {
	s := &search{unit: u, wanted: wanted, reached: map[*source.Function]bool{}, seen: [2]map[int]bool{{}, {}}, through: map[int][]program{}}
	s.generator = &generator{dice: dice{rand.New(rand.NewPCG(1, 2))}, language: u.language, catalogue: newCatalogue(u, direct), literals: u.literals, made: map[string][]program{}}
	var hellos [2]reply
	var errs [2]error
	onBothSides(func(side int) {
		s.drivers[side] = &driver{launch: u.launches[side], ctx: ctx, scratch: u.scratch}
		s.drivers[side].setup.Direct, s.drivers[side].setup.Hidden = direct, append(u.scope.hidden(), "")
		hellos[side], errs[side] = s.drivers[side].start()
	})
	if err := cmp.Or(errs[:]...); err != nil {
		s.close()
		return nil, err
	}
	if hellos[oldSide].Shapes != nil {
		s.catalogue.shapes = hellos[oldSide].Shapes
		link(s.catalogue.shapes)
	}
	s.problems = map[string]string{}
	for _, hello := range hellos {
		for path, problem := range hello.Problems {
			s.problems[path] = s.drivers[newSide].withoutAccidents(s.drivers[oldSide].withoutAccidents(problem))
		}
	}
	s.catalogue.add([2][]*entry{hellos[oldSide].Entries, hellos[newSide].Entries})
	return s, nil
}

func onBothSides(work func(side int)) {
	var both sync.WaitGroup
	both.Go(func() { work(oldSide) })
	work(newSide)
	both.Wait()
}

func (s *search) close() { onBothSides(func(side int) { s.drivers[side].close() }) }

// run searches until it has a witness, has learned all that it will, or the time is up.
func (s *search) run(ctx context.Context, until time.Time) error {
	opening := s.opening()
	for idle := 0; s.witness == "" && s.sinceNews < enough && s.doubts < mostDoubts && time.Now().Before(until) && idle < 50; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		n := min(len(opening), batchSize/2)
		batch := slices.Clone(opening[:n])
		opening = opening[n:]
		for range batchSize - n {
			batch = append(batch, s.next())
		}
		if batch = slices.DeleteFunc(batch, func(p program) bool { return len(p) == 0 }); len(batch) == 0 {
			idle++
		}
		s.try(batch, until)
	}
	return nil
}

// opening reads each constant, and makes the calls that the tests made.
func (s *search) opening() (programs []program) {
	const most = 1500
	entries := slices.Clone(s.catalogue.entries)
	slices.SortStableFunc(entries, func(a, b *entry) int { return b.weight - a.weight })
	for _, e := range entries {
		if e.Owner == "" && e.Op == getOp && !e.Borrowed {
			programs = append(programs, s.replay(e, map[*parameter]value{}))
		}
	}
	for round := 0; round < most && len(programs) < most; round++ {
		for _, e := range entries {
			if round < len(e.calls) && (e.weight > 0 || round < 3) {
				programs = append(programs, s.replay(e, e.calls[round]))
			}
		}
	}
	return programs
}

func (s *search) next() program {
	switch {
	case len(s.changedHits) > 0 && s.chance(35):
		return s.varied(pick(s.dice, s.through[pick(s.dice, s.changedHits)]))
	case len(s.near) > 0 && s.chance(35):
		return s.varied(s.near[len(s.near)-1-s.IntN(1+s.IntN(len(s.near)))])
	case len(s.corpus) > 0 && s.chance(15):
		return s.varied(pick(s.dice, s.corpus))
	}
	// An entry that seems far may still reach the change, through an interface or a table.
	weight := func(e *entry) int {
		if e.Borrowed && e.weight == 0 || e.Op == setOp && e.weight == 0 || e.Op == getOp && e.Owner == "" {
			return 0
		}
		return 1 + 4*e.weight
	}
	total := 0
	for _, e := range s.catalogue.entries {
		total += weight(e)
	}
	at := s.IntN(max(total, 1))
	for _, e := range s.catalogue.entries {
		if at -= weight(e); at < 0 && s.isWorthCalling(e) {
			return s.around(e)
		} else if at < 0 {
			break
		}
	}
	return nil
}

// try runs a batch on both sides, and learns from each program.
func (s *search) try(batch []program, until time.Time) {
	var replies [2][][]reply
	onBothSides(func(side int) {
		for _, p := range batch {
			r := s.drivers[side].run(p, stepLimit)
			// The rest of the batch was written before that was known.
			if replies[side] = append(replies[side], r); r[len(r)-1].died || time.Now().After(until) {
				break
			}
		}
	})
	var told [2][]*entry
	for side := range replies {
		for _, r := range slices.Concat(replies[side]...) {
			told[side] = append(told[side], r.Entries...)
		}
	}
	s.catalogue.add(told)
	for i := range min(len(replies[oldSide]), len(replies[newSide])) {
		if s.witness == "" {
			s.judge(batch[i], replies[oldSide][i], replies[newSide][i])
		}
	}
}

// parting gives how many steps the sides agree on, and whether they then differ. What follows
// a step that the old code cannot take says nothing.
func parting(p program, old, now []reply) (agreed int, differs bool) {
	for i := range min(len(old), len(now)) {
		switch a, b := old[i], now[i]; {
		case a.died || a.Misuse || a.Skipped || b.Skipped:
			return i, false
		case b.Misuse && (p[:i+1].isGuess() || p[:i+1].hasCallback()):
			return i, false
		case b.died: // A large number may only have made it slow.
			return i, !p.contains(value.isLarge)
		case a.Saw != b.Saw:
			return i, true
		}
	}
	return min(len(old), len(now)), false
}

func (s *search) judge(p program, old, now []reply) {
	agreed, differs := parting(p, old, now)
	s.sinceNews++
	for _, replies := range [][]reply{old, now} {
		if last := len(replies) - 1; replies[last].died && p.contains(value.reenters) {
			s.deadlocks++
		} else if replies[last].died && p[last].entry != nil {
			p[last].entry.stalls++
		}
	}
	if differs {
		s.investigate(p[:agreed+1], old[agreed].Saw)
		for _, r := range now[:agreed+1] {
			for _, hit := range r.Hits {
				s.cause = cmp.Or(s.changedAt(hit), s.cause)
			}
		}
	}
	p = p[:agreed].clone()
	isNews, isNear := false, false
	for i := range p {
		for side, r := range []reply{old[i], now[i]} {
			for _, hit := range r.Hits {
				isNews, s.seen[side][hit] = isNews || !s.seen[side][hit], true
				if side == newSide && s.wanted[s.unit.probes[side].around(hit)] {
					s.keepThrough(hit, p[:i+1])
				}
				if fn := s.changedAt(hit); side == newSide && fn != nil {
					isNear, s.reached[fn] = true, s.reached[fn] || !p[:i+1].isGuess()
					if e := p[i].entry; e != nil {
						e.weight = max(e.weight, 15)
					}
				}
			}
		}
		s.learnResult(p, i, old[i])
	}
	if !isNews && !(isNear && len(s.near) < 200 && s.chance(5)) {
		return
	}
	for len(p) > 1 && p[len(p)-1].isQuestion && !isNews {
		p = p[:len(p)-1]
	}
	if s.corpus = append(s.corpus, p); isNear {
		s.near = append(s.near, p)
	}
	if isNews && (isNear || len(s.near) == 0) {
		s.sinceNews = 0
	}
}

func (s *search) keepThrough(hit int, p program) {
	const kept = 8
	switch known := s.through[hit]; {
	case len(known) == 0:
		s.changedHits, s.through[hit] = append(s.changedHits, hit), []program{p}
	case len(known) < kept:
		s.through[hit] = append(known, p)
	case s.chance(3) && len(p) <= len(known[0])+4:
		known[1+s.IntN(kept-1)] = p
	}
}

// changedAt gives the changed function that a hit on the new side is the start of, or nil.
func (s *search) changedAt(hit int) *source.Function {
	if functions := s.unit.probes[newSide].functions; hit > 0 && hit/8 < len(functions) && s.wanted[functions[hit/8]] {
		return functions[hit/8]
	}
	return nil
}

// learnResult notes what step i made, and keeps the program as a way to make it.
func (s *search) learnResult(p program, i int, r reply) {
	const kept = 200
	e := p[i].entry
	if e == nil {
		return
	}
	e.agreed++
	s.calls++
	if s.language != source.Go && !r.Failed {
		if p[i].makes = r.Makes; len(r.Makes) > 0 && r.Makes[0] != "" && e.Op != newOp {
			e.Results = r.Makes
		}
	}
	for _, made := range p[i].makes {
		if r.Failed || made == "" || i >= longestProgram/3 || p[i].isQuestion {
			continue
		}
		s.catalogue.addMaker(made, e)
		if known := s.made[made]; len(known) < kept {
			s.made[made] = append(known, p[:i+1])
		} else if s.chance(20) {
			known[s.IntN(kept)] = p[:i+1]
		}
	}
}
