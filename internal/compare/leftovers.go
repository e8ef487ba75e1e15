package compare

import (
	"slices"
	"time"
)

// This file follows up a difference that shows only after other programs, since one of those has left
// something else behind in the new code's variables than in the old's.

// remember takes a program that has run, and keeps the part that can stand before another.
func (s *search) remember(p program, old []reply) {
	const most = 64
	p = p[:len(old)-oneIf(old[len(old)-1].Misuse || old[len(old)-1].died)]
	if len(p) > 0 && p[0].Test == nil && !p.isGuess() && !slices.ContainsFunc(p, isWrite) {
		s.past = append(s.past[max(len(s.past)+1-most, 0):], p)
	}
}

// afterCulprit gives a program that differs by itself, made of p and some of the earlier ones, or nil.
// Each try needs new processes.
func (s *search) afterCulprit(earlier []program, p program) program {
	const patience, mostSearches = 2 * time.Second, 4
	if s.culpritSearches++; s.culpritSearches > mostSearches {
		return nil
	}
	until, saw := time.Now().Add(patience), [2]string{}
	fails := func(candidate program) (upTo program, differs bool) {
		if time.Now().After(until) || !candidate.fits() {
			return nil, false
		}
		s.close()
		upTo, saw, differs = s.runOnBoth(candidate)
		return upTo, differs
	}
	defer s.close()
	whole, differs := fails(joined(earlier, p))
	if first := saw[oldSide]; differs {
		_, differs = fails(whole)
		differs = differs && saw[oldSide] == first
	}
	for differs && len(earlier) > 1 {
		older, newer := earlier[:len(earlier)/2], earlier[len(earlier)/2:]
		if shorter, does := fails(joined(newer, p)); does {
			whole, earlier = shorter, newer
		} else if shorter, does := fails(joined(older, p)); does {
			whole, earlier = shorter, older
		} else {
			break
		}
	}
	if !differs || len(whole) > 2*longestProgram {
		return nil
	}
	return shrink(whole, fails)
}

func joined(earlier []program, last program) (all program) {
	for _, p := range append(slices.Clip(earlier), last) {
		all = append(all, p.shifted(0, len(all))...)
	}
	return all
}
