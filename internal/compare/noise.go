package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// These are hidden like fields. A callback may be asked in the order of a map, and if it can end
// the asking, then also about other items.
const callbackOrder, callbackArguments = "callback order", "callback arguments"

// ownWords is hidden likewise. It is what Go's objects give for String, which a set may do in any order.
const ownWords = "own words"

// openWords matches an account that ends inside those.
var openWords = text.Regexp(`(\}|<private>)\("([^"\\]|\\.)*\\?$`)

// overlook takes two accounts that the old code gave of one step. If they part inside a public field,
// as one with an id or a time does, that field is no longer seen, and so no longer drowns the rest.
func (s *search) overlook(p program, a, b string) bool {
	const most = 8
	if t := p[0].Test; t != nil {
		t.overlook(a, b)
		s.forgive()
		s.waiting = append(s.waiting, p)
		return true
	}
	field := fieldAround(a, b)
	if before, _, has := strings.Cut(a, calledBackWith); has && field == "" && strings.HasPrefix(b, before+calledBackWith) {
		field = either(slices.Contains(s.drivers[oldSide].setup.Hidden, callbackOrder), callbackArguments, callbackOrder)
	}
	if s.language == source.Go && openWords().MatchString(a[:sharedLength(a, b)]) {
		field = ownWords
	}
	if field == "" || s.overlooked >= most || slices.Contains(s.drivers[oldSide].setup.Hidden, field) {
		return false
	}
	// One that is only now and then in the order of a map still has much to show.
	const fewest, callsForOne = 3, 300
	if s.noise[field]++; s.noise[field] < fewest+s.calls/callsForOne {
		return true
	}
	s.overlooked++
	s.close()
	for _, d := range s.drivers {
		d.setup.Hidden = append(d.setup.Hidden, field)
	}
	s.forgive()
	return true
}

// forgive gives another try to the calls that noise has spoilt. It may be overlooked by now, or show
// where it is only in several runs.
func (s *search) forgive() {
	for _, sum := range s.spoilt {
		delete(s.tried, sum)
	}
	s.spoilt = nil
	for _, e := range s.catalogue.entries {
		e.noisy = min(e.noisy, 1+e.agreed)
	}
}

// goOnPast has a program run again with a step unseen, since the later ones may be steady. A token that is
// made at random must still be read back.
func (s *search) goOnPast(p program, unsteady int) {
	const mostWaiting = 50
	if p = p.clone(); unsteady < len(p)-1 && len(s.waiting) < mostWaiting {
		p[unsteady].isUnsteady = true
		s.waiting = append(s.waiting, p)
	}
}

var fieldStart = text.Regexp(`(?:[({]|, )([A-Za-z]\w*)(?:=|: )$`)

func sharedLength(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// fieldAround gives the innermost field that is open where two texts part, or "".
func fieldAround(a, b string) string {
	at := sharedLength(a, b)
	const longestName = 60
	// closed counts the brackets that end before that place, and isPast says that this level's item has begun.
	for closed, isPast := 0, false; at > 0; at-- {
		if m := fieldStart().FindStringSubmatch(a[max(at-longestName, 0):at]); m != nil && closed == 0 && !isPast {
			return m[1]
		}
		switch a[at-1] {
		case ')', ']', '}':
			closed++
		case '(', '[', '{':
			closed, isPast = max(closed-1, 0), isPast && closed > 0
		case ',':
			isPast = isPast || closed == 0
		}
	}
	return ""
}
