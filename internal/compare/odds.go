package compare

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file compares calls whose results are random. No single one shows anything, but a result that was
// common and is now rare does.

// odds counts, for each side, how often a program's last step gave each account.
type odds [2]map[string]int

// weighOdds takes a program of Python or JavaScript on which the sides differed with the same luck.
func (s *search) weighOdds(p program) {
	const mostWeighings, runs, processes, patience = 5, 100, 4, 300 * time.Millisecond
	if s.language == source.Go || s.seeksClues || p[0].Test != nil || p.isGuess() || s.weighings >= mostWeighings {
		return
	}
	s.weighings++
	// A small call has few results.
	until := time.Now().Add(patience)
	p = shrink(p, func(candidate program) (program, bool) {
		return candidate, time.Now().Before(until) && candidate.fits() && s.differsWithSameLuck(candidate)
	})
	first := oddsOf(p, s.drivers, 2*runs)
	outcomes := slices.Sorted(maps.Keys(first[oldSide]))
	outcomes = slices.DeleteFunc(append(outcomes, slices.Sorted(maps.Keys(first[newSide]))...), func(saw string) bool { return !first.isLopsided(saw, 2*runs) })
	if len(outcomes) == 0 || first[oldSide][""]+first[newSide][""] > 0 {
		return
	}
	// Among many results one is lopsided by luck, and a set has one order in a process.
	saw, counts := outcomes[0], [2]int{}
	for seed := range processes {
		fresh := [2]*driver{s.freshDriver(oldSide, seed, utc), s.freshDriver(newSide, seed, utc)}
		again := oddsOf(p, fresh, runs)
		onBothSides(func(side int) { fresh[side].close() })
		if counts[oldSide], counts[newSide] = counts[oldSide]+again[oldSide][saw], counts[newSide]+again[newSide][saw]; !again.isLopsided(saw, runs) {
			return
		}
	}
	code := writer{s.language}.program(p, saw)
	*either(s.isFarFetched(p, first.commonest(oldSide), first.commonest(newSide)), &s.guess, &s.witness) =
		text.Line(fmt.Sprintf("`%s` gave `%s` in %d of %d runs, and now in %d", text.Ellipsize(code, 600), text.Ellipsize(saw, 160), counts[oldSide], processes*runs, counts[newSide]))
}

func (s *search) differsWithSameLuck(p program) bool {
	var replies [2][]reply
	line := encoded(request{Steps: p, Quick: true})
	onBothSides(func(side int) { replies[side] = s.drivers[side].runAlone(p, line, stepLimit) })
	agreed, differs := parting(p, replies[oldSide], replies[newSide])
	return differs && agreed == len(p)-1
}

// oddsOf counts under "" a run that crashes or ends early. It gives no counts for a program that is slow.
func oddsOf(p program, drivers [2]*driver, runs int) odds {
	const patience = time.Second
	o := odds{{}, {}}
	var isSlow [2]bool
	onBothSides(func(side int) {
		drivers[side].isReady()
		until := time.Now().Add(patience)
		for i := 0; i < runs && !isSlow[side]; i++ {
			replies := drivers[side].run(p, stepLimit)
			last := replies[len(replies)-1]
			o[side][either(len(replies) < len(p) || last.Misuse || last.died, "", last.Saw)]++
			isSlow[side] = time.Now().After(until)
		}
	})
	return either(isSlow[oldSide] || isSlow[newSide], odds{}, o)
}

func (o odds) commonest(side int) string {
	return slices.MaxFunc(slices.Sorted(maps.Keys(o[side])), func(a, b string) int { return o[side][a] - o[side][b] })
}

// isLopsided reports whether one side gave an account in a twentieth of its runs, and the other an eighth as often at most.
func (o odds) isLopsided(saw string, runs int) bool {
	more, fewer := max(o[oldSide][saw], o[newSide][saw]), min(o[oldSide][saw], o[newSide][saw])
	return saw != "" && 20*more >= runs && 8*fewer <= more
}
