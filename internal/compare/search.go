package compare

import (
	"cmp"
	"context"
	"hash/crc64"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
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
	corpus          *corpus
	tried           map[uint64]bool
	clock           clock
	calls           int
	// waiting are the programs of the opening that are still to run.
	waiting []program
	// turn counts the scenes that have had theirs, and enacted is what is left of the last.
	turn    int
	enacted []program
	// idle counts the batches in a row that had nothing new to try.
	idle int
	// foundWay says that there is a new way through the changed code, which earns the search more time.
	foundWay bool
	// sinceNews counts the programs since one last passed a new probe.
	sinceNews, doubts int
	// witness is a difference that is confirmed, and guess one that rests on a guessed type.
	witness, guess string
	cause          *source.Function
}

const (
	// A batch has as many programs as take about batchTime.
	fewestInBatch, mostInBatch, batchTime = 8, 128, 40 * time.Millisecond
	// A search ends when this many programs have shown nothing new.
	enough = 30000
	// mostExtension is how many times its limit a search may take while it finds new ways.
	mostExtension = 3
	// mostInTurn bounds the scenes that are each enacted at the start.
	mostInTurn = 600
	// mostDoubts bounds the differences that are tried in fresh processes, and fail there.
	mostDoubts = 6
)

func newSearch(ctx context.Context, u *unit, direct bool, wanted map[*source.Function]bool) (*search, error) {
	s := &search{unit: u, wanted: wanted, reached: map[*source.Function]bool{}, corpus: newCorpus(), tried: map[uint64]bool{}}
	s.generator = &generator{dice: dice{rand.New(rand.NewPCG(1, 2))}, language: u.language, catalogue: newCatalogue(u, direct), literals: u.literals, leanings: u.leanings(), made: map[string][]program{}}
	var hellos [2]reply
	var errs [2]error
	onBothSides(func(side int) {
		s.drivers[side] = &driver{launch: u.launches[side], ctx: ctx, scratch: u.scratch}
		s.drivers[side].setup.Direct, s.drivers[side].setup.Hidden = direct, append(slices.Clip(u.hidden), "")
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
func (s *search) run(ctx context.Context, limit time.Duration) error {
	// A heap this small would be collected a hundred times a second.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	s.clock, s.waiting = newClock(limit/3), s.opening()
	var running sync.WaitGroup
	defer running.Wait()
	size := fewestInBatch
	for b := s.nextBatch(size); s.witness == "" && s.sinceNews < enough && s.doubts < mostDoubts && !s.clock.isUp() && s.idle < 50; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// Where nothing is known to lead to the change, a short search will do.
		if slices.ContainsFunc(s.catalogue.entries, func(e *entry) bool { return e.weight > 0 }) {
			s.clock.limit = max(s.clock.limit, limit)
		}
		if s.foundWay {
			s.foundWay = false
			s.clock.extend(limit/3, mostExtension*limit)
		}

		running.Go(func() { s.try(b) })
		next := s.nextBatch(size)
		running.Wait()
		if s.judgeAll(b); b.took < batchTime {
			size = min(size*2, mostInBatch)
		} else {
			size = max(size*3/4, fewestInBatch)
		}
		b = next
	}
	return nil
}

// batch is programs that have not run before, their requests, and then what came of them.
type batch struct {
	programs []program
	lines    [][]byte
	replies  [2][][]reply
	took     time.Duration
}

var checksums = crc64.MakeTable(crc64.ISO)

func (s *search) nextBatch(size int) *batch {
	b := &batch{}
	for i := range size {
		var p program
		if i < size*3/4 && len(s.waiting) > 0 {
			p, s.waiting = s.waiting[0], s.waiting[1:]
		} else {
			p = s.next()
		}
		// A guess can give no witness, so it is worth little once other programs get through.
		if p.isGuess() && (s.guess != "" || len(s.reached) > 0 && s.chance(80)) {
			continue
		}
		line := encoded(request{Steps: p, Hurried: p.contains(value.mayBeSlow), Quick: true})
		if sum := crc64.Checksum(line, checksums); len(p) > 0 && !s.tried[sum] {
			s.tried[sum], b.programs, b.lines = true, append(b.programs, p), append(b.lines, line)
		}
	}
	if s.idle++; len(b.programs) > 0 {
		s.idle = 0
	}
	return b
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

// fromTests enacts each scene once, and then mostly those that have reached the change.
func (s *search) fromTests() program {
	const mostParts = 12
	scenes := s.unit.scenes
	if len(s.enacted) == 0 && s.turn < min(len(scenes), mostInTurn) {
		s.enacted = s.enact(scenes[s.turn])
		s.Shuffle(len(s.enacted), func(i, j int) { s.enacted[i], s.enacted[j] = s.enacted[j], s.enacted[i] })
		s.enacted, s.turn = s.enacted[:min(len(s.enacted), mostParts)], s.turn+1
	}
	if len(s.enacted) > 0 {
		p := s.enacted[0]
		s.enacted = s.enacted[1:]
		return p
	}
	p := pick(s.dice, s.enact(scenes[weighted(s.dice, scenes, func(s *scene) int { return 1 + s.nearness/4 + 40*oneIf(s.reaches) })]))
	if s.donor = s.corpus.choose(s.dice); s.chance(50) {
		return s.varied(p)
	}
	return p
}

func (s *search) next() program {
	if len(s.unit.scenes) > 0 && s.chance(either(s.turn < min(len(s.unit.scenes), mostInTurn), 50, 8)) {
		return s.fromTests()
	}
	const mostCuts = 12
	if w := s.corpus.chooseWay(s.dice); w != nil && w.cuts < mostCuts && s.chance(25) {
		w.cuts++
		return s.cut(w.programs[1])
	}
	if w := s.corpus.chooseWay(s.dice); w != nil && s.chance(30) {
		return s.poked(either(s.chance(60), w.programs[1], w.choose(s.dice)))
	}
	if p := s.corpus.choose(s.dice); p != nil {
		s.donor = s.corpus.choose(s.dice)
		return s.varied(p)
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

// try runs a batch on both sides. It touches nothing but the drivers and the clock, so that the next
// can be written meanwhile.
func (s *search) try(b *batch) {
	var before, after [2]share
	started := time.Now()
	onBothSides(func(side int) {
		d := s.drivers[side]
		d.isReady()
		before[side] = shareOf(d.process)
		b.replies[side] = d.runAll(b.programs, b.lines, s.clock.latest())
		after[side] = shareOf(d.process)
	})
	b.took = time.Since(started) - max(after[oldSide].waited-before[oldSide].waited, 0)
	// What programs leave behind, as in a package's variables, must be the same on both sides.
	if s.drivers[oldSide].stop == nil || s.drivers[newSide].stop == nil {
		s.close()
	}
	for side := range before {
		s.clock.add(before[side], after[side])
	}
}

func (s *search) judgeAll(b *batch) {
	var told [2][]*entry
	for side := range b.replies {
		for _, steps := range b.replies[side] {
			for _, r := range steps {
				told[side] = append(told[side], r.Entries...)
			}
		}
	}
	s.catalogue.add(told)
	for i := range min(len(b.replies[oldSide]), len(b.replies[newSide])) {
		if s.witness == "" {
			s.judge(b.programs[i], b.replies[oldSide][i], b.replies[newSide][i])
		}
	}
}

// parting gives how many steps the sides agree on, and whether they then differ. What follows
// a step that the old code cannot take says nothing.
func parting(p program, old, now []reply) (agreed int, differs bool) {
	for i := range min(len(old), len(now)) {
		switch a, b := old[i], now[i]; {
		case a.died || a.Misuse || a.Skipped != b.Skipped:
			return i, false
		case b.Misuse && (p[:i+1].isGuess() || p[:i+1].hasCallback()):
			return i, false
		case b.died: // A large number may only have made it slow.
			return i, !p.contains(value.mayBeSlow)
		case b.Skipped && b.Misuse:
			return i, false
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
			s.stalled(p, p[last].entry)
		}
	}
	if differs {
		s.investigate(p[:agreed+1])
		for _, r := range now[:agreed+1] {
			for _, hit := range r.Hits {
				s.cause = cmp.Or(s.changedAt(hit), s.cause)
			}
		}
	}
	isSkipped := func(r reply) bool { return r.Skipped }
	taken := p[:agreed].keeping(func(i int) bool { return !old[i].Skipped })
	s.learn(taken, slices.DeleteFunc(old, isSkipped), slices.DeleteFunc(now, isSkipped))
}

// stalled blames a large number if there is one, and otherwise the entry.
func (s *search) stalled(p program, e *entry) {
	if p.contains(value.mayBeSlow) {
		s.slowRuns++
	} else {
		e.stalls++
	}
}

// learn takes a program on which the sides agreed.
func (s *search) learn(p program, old, now []reply) {
	newsUpTo, isNear, size := 0, false, 0
	for i := range p {
		size += p[i].size()
		isNews, reaches := s.learnHits(p[:i+1], size, isNear, [2][]int{old[i].Hits, now[i].Hits})
		if isNear = isNear || reaches; isNews {
			newsUpTo = i + 1
		}
		s.learnResult(p, i, old[i])
	}
	if isNear && p[0].scene != nil {
		p[0].scene.reaches = true
	}
	if newsUpTo == 0 && !(isNear && len(s.corpus.near) < 200 && s.chance(5)) {
		return
	}
	for len(p) > max(newsUpTo, 1) && p[len(p)-1].isQuestion {
		p = p[:len(p)-1]
	}
	if s.corpus.keep(p, isNear); newsUpTo > 0 && (isNear || len(s.corpus.near) == 0) {
		s.sinceNews = 0
	}
}

// learnHits takes those of a program's last step. One that follows the change may show what that did.
func (s *search) learnHits(p program, size int, follows bool, hits [2][]int) (isNews, reaches bool) {
	for _, hit := range hits[newSide] {
		if fn := s.changedAt(hit); fn != nil {
			if reaches = true; !s.reached[fn] && !p.isGuess() {
				s.reached[fn] = true
			}
		}
	}
	if e := p[len(p)-1].entry; e != nil && reaches {
		e.weight = max(e.weight, 15)
	}
	// A guess can give no witness, so it must not take the place of a program that can.
	counts := reaches || follows
	size += either(counts && p.isGuess(), 500, 0)
	var inside [2][]int
	for side := range hits {
		for _, hit := range hits[side] {
			w := s.corpus.ways[side][hit]
			if w == nil && !s.corpus.seen[side][hit] {
				isNews, s.corpus.seen[side][hit] = true, true
			}
			if w == nil && counts {
				w = s.wayFor(side, hit)
				s.corpus.ways[side][hit], isNews = w, isNews || w.runs == 0
			}
			if counts && w != noWay {
				if w.offer(s.dice, p, size); w.rank != elsewhere {
					inside[side] = append(inside[side], hit)
				}
			}
		}
	}
	if w := s.corpus.pair(inside); w != nil {
		isNews, s.foundWay = isNews || w.runs == 0, s.foundWay || w.runs == 0
		w.offer(s.dice, p, size)
	}
	return isNews, reaches
}

// wayFor takes a hit that has none yet. Outside the change, a probe has one way for both sides, however
// often it is passed.
func (s *search) wayFor(side, hit int) *way {
	at, known := s.unit.probes[side].placeOf(hit), s.corpus.wayThrough(side, hit>>countBits)
	switch isChanged := s.wanted[at.function] || s.unit.edits.functions[at.function]; {
	case !isChanged && side == newSide:
		return noWay
	case !isChanged && known != nil:
		return known
	case !isChanged:
		return s.corpus.addWay(elsewhere)
	case known != nil:
		return s.corpus.addWay(repeatedly)
	}
	return s.corpus.addWay(either(s.unit.edits.touches(at), onEditedLine, inChangedFunction))
}

// changedAt gives the changed function that a hit on the new side is the start of, or nil.
func (s *search) changedAt(hit int) *source.Function {
	if functions, probe := s.unit.probes[newSide].functions, hit>>countBits; probe > 0 && probe < len(functions) && s.wanted[functions[probe]] {
		return functions[probe]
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
	e.iterates = e.iterates || strings.HasPrefix(r.Saw, "an iterator of ")
	if !r.Failed && (e.agreed < 20 || s.chance(2)) {
		s.hear(r.Saw)
	}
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
