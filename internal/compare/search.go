package compare

import (
	"cmp"
	"context"
	"hash/crc64"
	"math"
	"math/rand/v2"
	"runtime"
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
	local   zone
	// wanted are the changed functions, and reached those that ran in a step on which the
	// sides agreed.
	wanted, reached map[*source.Function]bool
	problems        map[string]string
	corpus          *corpus
	tried           map[uint64]bool
	clock           clock
	// calls counts those on which the sides agreed, and guesses the programs that rest on one.
	calls, guesses int
	// collected counts those of the calls that the outcome has.
	collected int
	// workedOut are the texts that tests which reach the change held in their variables.
	workedOut []string
	// waiting are the programs of the opening that are still to run.
	waiting []program
	// past has the latest programs that the drivers have run since they started.
	past            []program
	culpritSearches int
	// turn counts the scenes that have had theirs, and enacted is what is left of the last.
	turn    int
	enacted []program
	// sweeps has first those that are still at the values that the edit names.
	sweeps [2][]*sweep
	// largest bounds the size of a program, once a large one has stalled.
	largest int
	// overlooked counts the fields that were found to be noise, and suspicions the steps that were suspected of not ending.
	overlooked, suspicions int
	// weighings counts the random programs whose results were counted.
	weighings int
	// noise counts, by field, the steps on which it did not agree with itself.
	noise map[string]int
	// spoilt has the checksums of the programs whose difference came to nothing. pardons counts how often they
	// ran again for want of others.
	spoilt  []uint64
	pardons int
	// sound are programs that worked, of which one is tried again in its turn.
	sound     []program
	soundTurn int
	// alarms counts, by the entry of the step, the differences that were tried in new processes in vain.
	alarms map[*entry]int
	// breaking says of some arguments whether the old code crashes on them.
	breaking map[given]bool
	refusals map[refusal]bool
	// idle counts the batches in a row that had nothing new to try.
	idle int
	// foundWay says that there is a new way through the changed code, which earns the search more time.
	foundWay bool
	// sinceNews counts the programs since one last passed a new probe.
	sinceNews, doubts int
	// seeksClues says that it calls private functions, and only notes where they differ.
	seeksClues bool
	// witness is a difference that is confirmed, and guess one that needs a far-fetched input.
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
	// manyCalls are more than slow code can answer in a search.
	manyCalls = 500
	// harmlessSize is that of a program whose stall is not put down to its size.
	harmlessSize = 800
	// mostDoubts bounds the differences that are tried in fresh processes, and fail there.
	mostDoubts  = 20
	mostPardons = 40
)

func newSearch(ctx context.Context, u *unit, direct bool, wanted map[*source.Function]bool) (*search, error) {
	s := &search{unit: u, wanted: wanted, reached: map[*source.Function]bool{}, corpus: newCorpus(), tried: map[uint64]bool{}, noise: map[string]int{}, alarms: map[*entry]int{}, breaking: map[given]bool{}, refusals: map[refusal]bool{}, largest: math.MaxInt, local: u.localZone()}
	s.generator = &generator{dice: dice{rand.New(rand.NewPCG(1, 2))}, language: u.language, catalogue: newCatalogue(u, direct), literals: u.literals, leanings: u.leanings(), made: map[string][]program{}}
	var hellos [2]reply
	var errs [2]error
	onBothSides(func(side int) {
		s.drivers[side] = &driver{launch: u.launches[side], ctx: ctx, scratch: u.scratch, zone: s.local.spelled(u.language)}
		s.drivers[side].setup.Direct, s.drivers[side].setup.Hidden = direct, append(slices.Clip(u.hidden), "")
		s.drivers[side].hidesModes, s.drivers[side].setup.ReadsVariables = u.setsModes, u.readsVariables
		hellos[side], errs[side] = s.drivers[side].start()
	})
	if err := cmp.Or(errs[:]...); err != nil {
		s.close()
		return nil, err
	}
	if hellos[oldSide].Shapes != nil {
		s.catalogue.addShapes(hellos[oldSide].Shapes)
	}
	if u.launches[oldSide].setup.Tests != nil {
		u.rehearsal = u.rehearsalOf([2]*foundTests{hellos[oldSide].Found, hellos[newSide].Found})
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

func (s *search) close() {
	onBothSides(func(side int) { s.drivers[side].close() })
	s.past = nil
}

// run searches until it has a witness, has learned all that it will, or the time is up. While it finds
// new ways, it may go past its limit, up to most.
func (s *search) run(ctx context.Context, limit, most time.Duration) error {
	// A heap this small would be collected a hundred times a second.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	s.clock = newClock(limit / 3)
	if len(s.tried) == 0 {
		s.waiting = s.opening()
	}
	var running sync.WaitGroup
	defer running.Wait()
	size := fewestInBatch
	for b := s.nextBatch(size); !s.isOver() && !s.clock.isUp(); {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// Where nothing is known to lead to the change, a short search will do.
		if slices.ContainsFunc(s.catalogue.entries, func(e *entry) bool { return e.weight > 0 }) || s.unit.rehearsal != nil && len(s.reached) > 0 {
			s.clock.limit = max(s.clock.limit, limit)
		}
		if s.foundWay {
			s.foundWay = false
			s.clock.extend(limit/3, most)
		}

		running.Go(func() { s.try(b) })
		next := s.nextBatch(size)
		running.Wait()
		if s.judgeAll(b); s.witness == "" && s.isWornOut(b) {
			s.close()
		}
		if b.took < batchTime {
			size = min(size*2, mostInBatch)
		} else {
			size = max(size*3/4, fewestInBatch)
		}
		b = next
	}
	return nil
}

// isOver reports whether more time would be of no use.
func (s *search) isOver() bool {
	return s.witness != "" || s.sinceNews >= enough || s.doubts >= mostDoubts || s.idle >= 50 || s.seeksClues && len(s.clues) >= mostClues
}

// batch is programs that have not run before, their requests, and then what came of them.
type batch struct {
	programs []program
	lines    [][]byte
	// piped counts those at its start that are unlikely to touch a file.
	piped int
	// hurries says that a slow call is not worth waiting for, since many quick ones have ended, and some in the change.
	hurries bool
	replies [2][][]reply
	took    time.Duration
}

func (b *batch) endedAProcess() bool {
	return slices.ContainsFunc(b.replies[oldSide], func(steps []reply) bool {
		last := steps[len(steps)-1]
		return last.died && last.Saw != stalled
	})
}

var checksums = crc64.MakeTable(crc64.ISO)

// checksum takes the program's request. One that rested on a guess is worth running again once it does not.
func (p program) checksum(line []byte) uint64 {
	return crc64.Checksum(line, checksums) + 2*p.unsteadySteps() + uint64(oneIf(p.isGuess()))
}

func (s *search) nextBatch(size int) *batch {
	b := &batch{hurries: s.calls > manyCalls && len(s.reached) > 0}
	for i := range size {
		var p program
		if i < size*3/4 && len(s.waiting) > 0 {
			p, s.waiting = s.waiting[0], s.waiting[1:]
		} else {
			p = s.next()
		}
		p = s.withKnownNames(s.affordable(p))
		if p.size() > s.largest || slices.ContainsFunc(p, s.isTooCostly) || !p.fits() || p.isGuess() && s.hasGuessedEnough() {
			continue
		}
		line := encoded(request{Steps: p, Quick: true})
		if sum := p.checksum(line); len(p) > 0 && !s.tried[sum] {
			at := len(b.programs)
			s.guesses += oneIf(p.isGuess())
			if !slices.ContainsFunc(p, step.mayUseFiles) {
				at, b.piped = b.piped, b.piped+1
			}
			s.tried[sum], b.programs, b.lines = true, slices.Insert(b.programs, at, p), slices.Insert(b.lines, at, line)
		}
	}
	if s.idle++; len(b.programs) > 0 {
		s.idle = 0
	} else if s.pardons < mostPardons && len(s.spoilt) > 0 {
		s.pardons++
		s.forgive()
	}
	return b
}

func (s step) mayUseFiles() bool {
	const callsForAFile = 100
	return isWrite(s) || s.entry != nil && s.entry.leftFiles*callsForAFile > s.entry.agreed
}

// isTooCostly keeps a call that is mostly given up from coming back in each variation of its program.
func (s *search) isTooCostly(st step) bool {
	const tolerated = 3
	e := st.entry
	return e != nil && e.givenUp > tolerated+e.agreed && s.IntN(e.givenUp) >= tolerated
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
		b.replies[side] = d.runAll(b.programs, b.lines, b.piped, b.hurries, s.clock.latest())
		after[side] = shareOf(d.process)
	})
	// A process that has ended no longer tells how long it waited, and its start is mostly that.
	if b.endedAProcess() {
		after[oldSide].waited = before[oldSide].waited + time.Since(started)
	}
	b.took = time.Since(started) - max(after[oldSide].waited-before[oldSide].waited, 0)
	if s.drivers[oldSide].leftBubble || s.drivers[newSide].leftBubble {
		b.replies = [2][][]reply{}
		for _, d := range s.drivers {
			d.close()
			d.leftBubble, d.setup.RealClock = false, true
		}
	}
	// What programs leave behind, as in a package's variables, must be the same on both sides.
	if s.drivers[oldSide].stop == nil || s.drivers[newSide].stop == nil {
		s.close()
	}
	for side := range before {
		s.clock.add(before[side], after[side])
	}
}
