package compare

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/source"
)

// This file knows the inputs on which honest refactorings differ, and that hardly any caller passes.
// Such a difference is shown, and refuses nothing.

// isFarFetched takes what the new code gave.
func (s *search) isFarFetched(p program, now string) bool {
	return p.isGuess() || s.language == source.Go && (p.hasLargestCount() || s.breaksAnOrder(p) || strings.HasPrefix(now, "panic: ") && p.isMalformed())
}

// hasLargestCount reports whether a program passes Go's largest int, at which `n < most+1` and `n <= most` part.
func (p program) hasLargestCount() bool {
	return p.contains(func(v value) bool { return v.Type == "int" && v.Text == strconv.Itoa(math.MaxInt) })
}

// breaksAnOrder reports whether a program puts NaN in a caller's type, whose methods then keep no law.
func (s *search) breaksAnOrder(p program) bool {
	return p.contains(func(v value) bool {
		own := s.catalogue.shapes[v.Type]
		return own != nil && own.Callers && v.contains(func(v value) bool { return v.Kind == floatKind && v.Text == "NaN" })
	})
}

// isMalformed reports whether a program of Go's builds an object that no constructor would give: with a
// negative number put straight into a field, or with a nil in a field's list of pointers, as clearing it leaves.
func (p program) isMalformed() bool {
	isNegative := func(v value) bool { return v.Kind == intKind && strings.HasPrefix(v.Text, "-") }
	isOdd := func(v value) bool {
		return isNegative(v) || strings.HasPrefix(v.Type, "[]*") && slices.ContainsFunc(v.Items, func(item value) bool { return item.Kind == nullKind })
	}
	spoils := func(s step) bool {
		return s.Op == setOp && isOdd(s.Args[0].Value) || s.Op == scrambleOp && p[len(p)-1].contains(refTo(s.On.Step))
	}
	return slices.ContainsFunc(p, spoils) || p.contains(func(v value) bool { return v.Kind == recordKind && slices.ContainsFunc(v.Items, isOdd) })
}
