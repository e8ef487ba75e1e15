package compare

import (
	"slices"
	"time"

	"continuous-refactoring/internal/source"
)

// investigate follows up a program whose last step the sides saw differently, and takes what they
// saw. It gives the step on which the old code does not agree with itself, or -1.
func (s *search) investigate(p program, before, now string) (unsteady int) {
	const quickRepeats = 4
	if s.guess != "" && s.isFarFetched(p, before, now) {
		return -1
	}
	// The search looks at what the caller holds only once, so the sides may have parted sooner.
	upTo, both, differs := s.runOnBoth(p)
	if !differs {
		// It may differ only once in a process, by what it leaves behind itself.
		if last := p[len(p)-1].entry; !s.seeksClues && !s.settles(s.afterCulprit(nil, p)) && last != nil {
			last.noisy++
		}
		return -1
	}
	if p = upTo; s.guess != "" && s.isFarFetched(p, both[oldSide], both[newSide]) {
		return -1
	}
	agreed := len(p) - 1
	last, saw := p[agreed].entry, both[oldSide]
	if !s.isWorthNewProcesses(last) {
		last.distrust()
		return -1
	}
	for range quickRepeats {
		started := time.Now()
		if again := s.drivers[oldSide].run(p, stepLimit); len(again) != len(p) || again[len(p)-1].Saw != saw {
			if len(again) == len(p) && !p.contains(value.reenters) && s.overlook(p, saw, again[len(p)-1].Saw) {
				return -1
			} else if last != nil {
				last.noisy += 3
			}
			s.weighOdds(p)
			return agreed
		} else if time.Since(started) > stepLimit/2 { // The new code may only be a little slower.
			return -1
		}
	}
	if s.seeksClues {
		if len(s.clues) < mostClues && !s.isFarFetched(p, saw, both[newSide]) {
			s.noteClue(p)
		}
		return -1
	}
	// The sides may have drifted apart in what earlier programs left behind.
	earlier := s.past
	s.alarms[last]++
	s.close()
	other := s.freshDriver(oldSide, 1, s.local)
	again := other.run(p, stepLimit)
	if other.close(); len(again) == len(p) && again[agreed].Saw != saw && s.overlook(p, saw, again[agreed].Saw) {
		return -1
	}
	if _, anew, differs := s.runOnBoth(p); len(again) == len(p) && anew[oldSide] != again[agreed].Saw && isReordered(anew[oldSide], anew[newSide]) {
		last.distrust() // A set is in another order in each process.
	} else if !differs {
		if !s.settles(s.afterCulprit(earlier, p)) {
			last.distrust()
		}
	} else if !s.settles(s.shrunk(p, s.isFarFetched(p, saw, both[newSide]))) && !s.settles(p) {
		s.close()
		s.doubts++
		last.distrust()
	}
	return -1
}

// isWorthNewProcesses mostly says no once a call's differences have come to nothing. Each costs as much as
// thousands of programs, and a set of objects is in another order in each process.
func (s *search) isWorthNewProcesses(e *entry) bool {
	return s.IntN(1<<min(3*s.alarms[e]+len(s.alarms)/3, 12)) == 0 || s.alarms[e] == 0 && len(s.alarms) < 6
}

// settles makes a witness of a program, if its difference is confirmed. p may be nil.
func (s *search) settles(p program) bool {
	if p == nil {
		return false
	}
	in, where := utc, ""
	if s.needsLocalZone(p) {
		in, where = s.local, " with TZ="+s.local.name
	}
	old, now, ok := s.confirmed(p, in)
	if ok {
		clear(s.alarms)
		*either(s.isFarFetched(p, old, now), &s.guess, &s.witness) = witness(s.language, p.within(s.unit.goPackage), old, now) + where
	}
	return ok
}

// distrust has an entry called less. It may be nil.
func (e *entry) distrust() {
	if e != nil {
		e.noisy += 3 + e.agreed
	}
}

// runOnBoth gives a program up to where the sides part, what each saw there, and whether they differ.
func (s *search) runOnBoth(p program) (upTo program, saw [2]string, differs bool) {
	replies := s.repliesOfBoth(p)
	agreed, differs := parting(p, replies[oldSide], replies[newSide])
	for side, steps := range replies {
		saw[side] = steps[min(agreed, len(steps)-1)].Saw
	}
	return p[:min(agreed+1, len(p))], saw, differs
}

func (s *search) repliesOfBoth(p program) (replies [2][]reply) {
	onBothSides(func(side int) { replies[side] = s.drivers[side].run(p, stepLimit) })
	return replies
}

// needsLocalZone reports whether the sides differ there, and agree in UTC.
func (s *search) needsLocalZone(p program) bool {
	differs := func(in zone) bool {
		var replies [2][]reply
		onBothSides(func(side int) {
			fresh := s.freshDriver(side, 0, in)
			defer fresh.close()
			replies[side] = fresh.run(p, patientLimit)
		})
		_, differs := parting(p, replies[oldSide], replies[newSide])
		return differs
	}
	return !differs(utc) && differs(s.local)
}

func (s *search) freshDriver(side, seed int, in zone) *driver {
	fresh := &driver{launch: s.drivers[side].launch, ctx: s.drivers[side].ctx, scratch: s.unit.scratch, seed: seed, zone: in.spelled(s.language)}
	fresh.setup.Plain = true
	return fresh
}

func isReordered(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// confirmed reports whether the old code agrees with itself on a program, over and over and in
// new processes, while the new code keeps giving something else.
func (s *search) confirmed(p program, in zone) (old, now string, ok bool) {
	// Python's sets keep their order within a process, and four seeds can agree by luck.
	processes := map[source.Language]int{source.Go: 6, source.Python: 8, source.JavaScript: 3}[s.language]
	const repeats, patience = 120, 3 * time.Second
	runs, differences, atFirst, started := 0, 0, 0, time.Now()
	// Where the old code shows a set in any order, the new must always show something else than its items.
	hasAnyOrder, onlyReorders := false, false
	for seed := 0; seed < processes; seed++ {
		var replies [2][][]reply
		onBothSides(func(side int) {
			fresh := s.freshDriver(side, seed, in)
			defer fresh.close()
			for i := 0; i < repeats/processes && (i == 0 || time.Since(started) < patience); i++ {
				r := fresh.run(p, patientLimit)
				if replies[side] = append(replies[side], r); r[len(r)-1].died {
					break
				}
			}
		})
		for _, r := range replies[oldSide] {
			if len(r) != len(p) || old != "" && r[len(p)-1].Saw != old && (s.language != source.Python || !isReordered(old, r[len(p)-1].Saw)) {
				return "", "", false
			}
			hasAnyOrder = hasAnyOrder || old != "" && r[len(p)-1].Saw != old
			old = r[len(p)-1].Saw
		}
		for i, r := range replies[newSide] {
			runs++
			if agreed, differs := parting(p, replies[oldSide][0], r); differs && agreed == len(p)-1 {
				onlyReorders = onlyReorders || isReordered(old, r[agreed].Saw)
				atFirst += oneIf(i == 0)
				if differences++; now == "" || i == 0 {
					now = r[agreed].Saw
				}
			}
		}
		if now == stalled && seed == 1 {
			break
		}
		// A set of two has one order in eight processes once in 128 times, and a search tries many.
		if seed == 0 && s.language == source.Python && (now == "" || isReordered(old, now)) {
			processes = repeats / 6
		}
	}
	if hasAnyOrder {
		return old, now, !onlyReorders && differences == runs
	}
	// The new code may have become unsteady, as when it loses a sort, or differ only until it has changed a variable.
	return old, now, differences >= 2 && 10*differences >= runs || atFirst == processes
}
