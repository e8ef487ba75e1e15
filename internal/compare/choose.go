package compare

import (
	"slices"

	"continuous-refactoring/internal/source"
)

// This file chooses what kind of program the search tries next.

// opening reads each constant, and makes the calls that the tests made.
func (s *search) opening() (programs []program) {
	const most = 1500
	if r := s.unit.rehearsal; r != nil {
		return r.opening(s.dice)
	}
	entries := slices.Clone(s.catalogue.entries)
	slices.SortStableFunc(entries, func(a, b *entry) int { return b.weight - a.weight })
	for _, e := range entries {
		if e.Owner == "" && e.Op == getOp && !e.Borrowed {
			programs = append(programs, s.replay(e, map[*parameter]value{}))
		}
	}
	for round := 0; round < most && len(programs) < most; round++ {
		for _, e := range entries {
			if round < len(e.calls) && (round < 3 || e.weight > 0 || s.unit.scope.isDoor(e)) {
				programs = append(programs, s.replay(e, e.calls[round]).asTested())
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
		return p.asTested()
	}
	p := pick(s.dice, s.enact(scenes[weighted(s.dice, scenes, func(s *scene) int { return 1 + s.nearness/4 + 40*oneIf(s.reaches) })]))
	if s.donor = s.corpus.choose(s.dice); s.chance(50) {
		return s.varied(p)
	}
	return p
}

func (s *search) next() program {
	if s.unit.rehearsal != nil {
		return s.nextRerun()
	}
	if len(s.clues) > 0 && s.chance(40) {
		if w := s.corpus.chooseWay(s.dice); w != nil {
			return s.planted(w.choose(s.dice))
		}
	}
	if p := s.fanned(); p != nil {
		return p
	}
	if s.language != source.Go && s.chance(4) {
		if w := s.corpus.chooseWay(s.dice); w != nil && w.works {
			return s.withOddPayload(w.choose(s.dice))
		}
	}
	if len(s.unit.scenes) > 0 && s.chance(either(s.turn < min(len(s.unit.scenes), mostInTurn), 50, 8)) {
		return s.fromTests()
	}
	if pass := oneIf(len(s.sweeps[0]) == 0 || s.chance(25)); len(s.sweeps[pass]) > 0 && s.chance(either(pass == 0, 30, 12)) {
		return s.swept(pass)
	}
	return s.fromCorpus()
}

// fromCorpus mostly varies a program that has run.
func (s *search) fromCorpus() program {
	const mostCuts = 12
	// Objects that differ inside on most programs are only laid out otherwise.
	if w := &s.corpus.apart; w.runs > 0 && s.chance(either(w.runs < s.calls/50, 30, 8)) {
		if w.cuts++; w.cuts < 4*mostCuts && s.chance(50) {
			return s.cut(w.programs[1])
		}
		return s.pursued(w.choose(s.dice))
	}
	if len(s.corpus.novel) > 0 && s.chance(8) {
		if p := s.grafted(pick(s.dice, s.corpus.novel)); p != nil {
			return p
		}
	}
	if e := s.methodForWorkout(); e != nil {
		return s.workout(e)
	}
	if w := s.corpus.chooseWay(s.dice); w != nil && w.cuts < mostCuts && s.chance(25) {
		w.cuts++
		return s.cut(w.programs[1])
	}
	if w := s.corpus.chooseWay(s.dice); w != nil && s.chance(33) {
		return s.poked(either(s.chance(60), w.programs[1], w.choose(s.dice)))
	}
	if a, b := s.corpus.chooseWay(s.dice), s.corpus.chooseWay(s.dice); a != b && s.chance(12) {
		if p := s.merged(a.choose(s.dice), b.choose(s.dice)); p != nil {
			return p
		}
	}
	if p := s.corpus.choose(s.dice); p != nil {
		s.donor = s.corpus.choose(s.dice)
		return s.varied(p)
	}
	return s.aroundAnyEntry()
}

// aroundAnyEntry writes a program from nothing. It may give nil.
func (s *search) aroundAnyEntry() program {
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

// fanned now and then gives a program with a fan, or with an arbitrary number.
func (s *search) fanned() program {
	if s.language == source.Go || !s.chance(either(s.leanings.toArithmetic, 5, 3)) {
		return nil
	}
	switch w := s.corpus.chooseWay(s.dice); {
	case w == nil || w.programs[1].isGuess():
		return nil
	case s.leanings.toArithmetic && w.works && s.chance(60):
		return s.withArbitraryNumber(w.choose(s.dice))
	default:
		return s.pokedOften(either(s.chance(60), w.programs[1], w.choose(s.dice)))
	}
}

// methodForWorkout now and then gives one that reaches the change, of a type that can be filled.
func (s *search) methodForWorkout() *entry {
	if len(s.catalogue.entries) == 0 || !s.chance(7) {
		return nil
	}
	e := s.catalogue.entries[weighted(s.dice, s.catalogue.entries, func(e *entry) int { return e.weight })]
	isFiller := func(m *entry) bool { return m.Op == callOp && fills().MatchString(m.Name) }
	return either(e.weight > 0 && slices.ContainsFunc(s.catalogue.methods[e.Owner], isFiller), e, nil)
}
