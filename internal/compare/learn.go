package compare

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file takes in what came of a program.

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
		if p := b.programs[i]; p[len(p)-1].Fan != nil {
			s.judgeFan(p, b.replies[oldSide][i], b.replies[newSide][i])
		} else if s.witness == "" && p.contains(isOddPayload) {
			s.judgePayload(p, b.replies[oldSide][i], b.replies[newSide][i])
		} else if s.witness == "" {
			s.judge(b.programs[i], b.replies[oldSide][i], b.replies[newSide][i])
			s.remember(b.programs[i], b.replies[oldSide][i])
		}
	}
}

var lacksRoom = text.Regexp(`MemoryError|RangeError|makeslice|out of memory`)

// parting gives how many steps the sides agree on, and whether they then differ. What follows
// a step that the old code cannot take says nothing.
func parting(p program, old, now []reply) (agreed int, differs bool) {
	for i := range min(len(old), len(now)) {
		switch a, b := old[i], now[i]; {
		case a.Misuse && p[i].entry != nil && p[i].entry.promisesPanic && strings.Contains(a.Saw, "index out of range"):
			return i, !b.fails() && !b.Skipped
		case a.died || a.Misuse || a.Skipped != b.Skipped:
			return i, false
		case b.Misuse && (p[:i+1].isGuess() || p[:i+1].hasCallback() && slices.ContainsFunc(now[:i+1], reply.calledBack)):
			return i, false
		case b.died: // A large number may only have made it slow.
			return i, !p.contains(value.mayBeSlow)
		case b.Misuse && lacksRoom().MatchString(b.Saw) && p.contains(value.mayBeSlow), b.isGivenUp():
			return i, false
		case p[i].isUnsteady:
			if a.Failed != b.Failed || b.Misuse {
				return i, false
			}
		case p[i].Test != nil:
			if _, differs := firstParting(a.Saw, b.Saw); differs {
				return i, true
			}
		case !a.looksLike(b):
			return i, true
		}
	}
	return min(len(old), len(now)), false
}

func (s *search) judge(p program, old, now []reply) {
	agreed, differs := parting(p, old, now)
	s.sinceNews++
	s.catalogue.tallyGuesses(p, old)
	for _, replies := range [][]reply{old, now} {
		if last := len(replies) - 1; replies[last].died && p.contains(value.reenters) {
			s.deadlocks++
		} else if replies[last].Saw == stalled && p.size() > harmlessSize {
			s.largest = max(min(s.largest, p.size()*2/3), harmlessSize)
		} else if replies[last].died && p[last].entry != nil {
			s.stalled(p, p[last].entry)
		}
	}
	if old[len(old)-1].leftFiles || now[len(now)-1].leftFiles {
		p.rarestEntry().leftFiles++
	}
	if last := len(old) - 1; old[last].isGivenUp() && p[last].entry != nil {
		p[last].entry.givenUp++
	}
	// What only the new code gave up may never end.
	if differs || agreed < min(len(old), len(now)) && now[agreed].isGivenUp() && !old[agreed].Misuse && !old[agreed].died && !p.contains(value.mayBeSlow) && s.chance(100>>min(s.suspicions, 7)) {
		s.suspicions += oneIf(!differs)
		s.spoilt = append(s.spoilt, p.checksum(encoded(request{Steps: p, Quick: true})))
		if unsteady := s.investigate(p[:agreed+1], old[agreed].Saw, now[agreed].Saw); unsteady >= 0 {
			s.goOnPast(p, unsteady)
		}
		s.noteCause(now[:agreed+1])
	}
	if agreed < len(old) && old[agreed].Misuse && !old[agreed].Skipped && !p.isGuess() {
		s.learnCrash(p[:agreed+1], old[agreed].Hits)
	}
	isSkipped := func(r reply) bool { return r.Skipped }
	taken := p[:agreed].keeping(func(i int) bool { return !old[i].Skipped })
	s.learn(taken, slices.DeleteFunc(old, isSkipped), slices.DeleteFunc(now, isSkipped))
}

// noteCause takes the new code's replies to a program on which it differs.
func (s *search) noteCause(now []reply) {
	for _, r := range now {
		for _, hit := range r.Hits {
			s.cause = cmp.Or(s.changedAt(hit), s.cause)
		}
	}
}

// rarestEntry is the likeliest cause of something that few programs do.
func (p program) rarestEntry() *entry {
	rarest := &entry{agreed: math.MaxInt}
	for _, s := range p {
		if s.entry != nil && s.entry.agreed/(1+s.entry.leftFiles) < rarest.agreed/(1+rarest.leftFiles) {
			rarest = s.entry
		}
	}
	return rarest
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
	firstNews, newsUpTo, isNear, size := 0, 0, false, 0
	for i := range p {
		size += p[i].size() + either(p.usesVariable(p[i]), 200, 0) + slowness(min(old[i].took, now[i].took))
		isNews, reaches := s.learnHits(p[:i+1], size, isNear, !old[i].Erred, [2][]int{old[i].Hits, now[i].Hits})
		if isNews && reaches && firstNews == 0 {
			firstNews = i + 1
			s.noteTelling(p[:firstNews])
		}
		if isNear = isNear || reaches; isNews {
			newsUpTo = i + 1
		}
		if s.learnResult(p, i, old[i]); p[0].isTests && !p[i].isQuestion && s.language != source.Go {
			s.noteOutcome(p[i], old[i])
		}
	}
	if len(p) > 0 && p[0].Test != nil {
		s.learnRerun(p, old[0], isNear)
		s.sinceNews *= oneIf(newsUpTo == 0)
		return
	}
	if isNear && p[0].scene != nil {
		p[0].scene.reaches = true
	}
	if last := len(p) - 1; isNear && old[last].Inner != now[last].Inner && !p.isGuess() {
		s.corpus.apart.offer(s.dice, p, size, true)
	}
	const mostSweeps = 800
	if isNear && !p.isGuess() && (p[0].isTests && len(s.sweeps[0]) < mostSweeps/4 || newsUpTo > 0 && len(s.sweeps[0]) < mostSweeps) {
		if s.sweeps[0] = append(s.sweeps[0], &sweep{base: p}); firstNews > 0 {
			s.sweeps[0] = append(s.sweeps[0], &sweep{base: p[:firstNews], followsUp: true})
		}
	}
	if s.noteSound(p, old); len(p) > 0 {
		p[0].isTests = false
	}
	if newsUpTo == 0 && !(isNear && len(s.corpus.near) < 200 && s.chance(5)) {
		return
	}
	p = p[:max(newsUpTo, len(p.withoutQuestions()))]
	if s.corpus.keep(p, isNear); newsUpTo > 0 && (isNear || len(s.corpus.near) == 0) {
		s.sinceNews = 0
	}
}

// learnCrash keeps a program on which the old code crashes, if it got somewhere new in the change first.
// One more key or item may be all that it lacks.
func (s *search) learnCrash(p program, hits []int) {
	for _, hit := range hits {
		if s.unit.edits.functions[s.unit.probes[oldSide].placeOf(hit).function] && s.corpus.wayThrough(oldSide, hit>>countBits) == nil {
			s.corpus.ways[oldSide][hit] = s.wayFor(oldSide, hit)
			s.corpus.ways[oldSide][hit].offer(s.dice, p, p.size(), false)
		}
	}
}

// slowness makes a step that took long count as a large one, so that quicker ones take its place.
func slowness(took time.Duration) int { return 100 * int(took/time.Millisecond) }

// learnHits takes those of a program's last step. One that follows the change may show what that did.
func (s *search) learnHits(p program, size int, follows, works bool, hits [2][]int) (isNews, reaches bool) {
	for _, hit := range hits[newSide] {
		if fn := s.changedAt(hit); fn != nil {
			if reaches = true; !s.reached[fn] && !p.isGuess() && !p[len(p)-1].isUnsteady {
				// The function around it has run too, if only when its module was loaded.
				for ; fn != nil; fn = fn.Outer {
					s.reached[fn] = true
				}
			}
		}
	}
	if e := p[len(p)-1].entry; e != nil && reaches {
		s.catalogue.noteReaching(e)
		*either(e.Op == newOp, &s.corpus.reachedByConstructors, &s.corpus.reachedByOthers)++
	}
	// A guess can give no witness, so it must not take the place of a program that can.
	counts := reaches || follows
	if counts && p.isGuess() {
		size, works = size+500, false
	}
	var inside, edge [2][]int
	for side := range hits {
		for _, hit := range hits[side] {
			w := s.corpus.ways[side][hit]
			if w == nil && !s.corpus.seen[side][hit] {
				isNews, s.corpus.seen[side][hit] = true, true
			}
			if w == nil && counts {
				w = s.wayFor(side, hit)
				s.corpus.ways[side][hit] = w
			}
			if counts && w != noWay {
				if isNews = w.offer(s.dice, p, size, works) || isNews; w.rank != elsewhere {
					inside[side] = append(inside[side], hit)
				}
				if side == oldSide && (w.rank == onEditedLine || w.isCallees) {
					edge[oneIf(w.isCallees)] = append(edge[oneIf(w.isCallees)], hit)
				}
			}
		}
	}
	if w := s.corpus.pair(s.corpus.acrossSides, inside); w != nil && w.offer(s.dice, p, size, works) {
		isNews, s.foundWay = true, true
	}
	if w := s.corpus.pair(s.corpus.withCallees, edge); w != nil {
		w.offer(s.dice, p, size, works)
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
		w := s.corpus.addWay(elsewhere)
		w.isCallees = s.language != source.Go && at.function != nil && at.line > at.function.Line && s.leanings.words[at.function.Name]
		return w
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

// hasContainer matches how an account begins of a result that may have one in it.
var hasContainer = text.Regexp(`^(a promise of )?[\w.*]*[\[{(]`)

// handsList matches a call to a callback with an item, its index and its list.
var handsList = text.Regexp(`, 0, \[`)

// learnResult notes what step i made, and keeps the program as a way to make it.
func (s *search) learnResult(p program, i int, r reply) {
	const kept = 200
	e := p[i].entry
	if e == nil {
		return
	}
	e.agreed += oneIf(!p[i].isUnsteady)
	s.calls += oneIf(!p[i].isUnsteady)
	p[i].asked, p[i].wrote = r.Asked, writtenIn(r)
	if s.language != source.Go && !r.Failed && !p[i].isQuestion && (len(r.Makes) > 0 && r.Makes[0] != "" || e.givesContainers) {
		p[i].shown = r.Saw[:min(len(r.Saw), longestShown)]
	}
	e.givesContainers = e.givesContainers || !r.Failed && e.agreed < 200 && hasContainer().MatchString(r.Saw[:min(len(r.Saw), 40)])
	e.iterates = e.iterates || strings.HasPrefix(r.Saw, "an iterator of ")
	_, told, _ := strings.Cut(r.Saw, calledBackWith)
	s.isHandedFunctions = s.isHandedFunctions || strings.Contains(told, "a function)")
	s.isHandedLists = s.isHandedLists || handsList().MatchString(told)
	e.flows = e.flows || e.Owner == "" && strings.HasPrefix(told, "data(")
	if !r.Failed && (e.agreed < 20 || s.chance(2)) {
		s.hear(r.Saw)
	}
	if e.record != "" && p[i].wrote.Kind == mapKind && slices.Equal(r.Makes, []string{""}) {
		r.Makes = []string{e.record}
	}
	if s.language != source.Go {
		noteNames(p[i], r.Failed)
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
