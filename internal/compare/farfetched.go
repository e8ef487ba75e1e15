package compare

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file knows the inputs on which honest refactorings differ, and that hardly any caller passes.
// Such a difference is shown, and refuses nothing.

// isFarFetched takes what the two sides gave.
func (s *search) isFarFetched(p program, old, now string) bool {
	if p[0].Test != nil {
		return s.isFarFetchedRerun(p, old, now)
	} else if s.spoilsBothSides(p, [2]string{old, now}) {
		return true
	} else if s.language != source.Go {
		return s.hasOddInput(p) || s.oldCodeMisbehaves(p, old, now) || reordersOptions(p, old, now) || s.failsOnUnmeantInput(p, old, now)
	}
	panics := func(saw string) bool { return strings.HasPrefix(saw, "panic: ") }
	return s.hasLargestCount(p) || s.breaksAnOrder(p) || panics(now) && (panics(old) || p.isMalformed() || s.passesUnexpectedNil(p))
}

func (s *search) hasOddInput(p program) bool {
	return p.isGuess() || p.contains(isOddPayload) && !s.carriesPayload(p) || s.hasLargestCount(p) || s.hasOddSize(p) || s.comparesByEcho(p)
}

// oldCodeMisbehaves reports whether the old side's account is of an accident, which no caller would rely on.
func (s *search) oldCodeMisbehaves(p program, old, now string) bool {
	hasNul := func(v value) bool { return v.Kind == textKind && strings.Contains(v.Text, "\x00") }
	return isGarbled(p, old, now) || failsHalfDone(old, now) || s.outgrowsOldFloats(p, old, now) ||
		failsToCompute().MatchString(old) && isError(now) || refusesValue().MatchString(old) && p.contains(hasNul)
}

// failsOnUnmeantInput reports whether the new side objects to what the old one only happened to take.
func (s *search) failsOnUnmeantInput(p program, old, now string) bool {
	return s.slipsThrough(p, now) || startsSooner(p, now) || isError(now) && p.contains(value.hasHeight) ||
		crashes().MatchString(now) && (p.contains(isOddPayload) || isRejected(p, old) || s.breaksOldCodeElsewhere(p))
}

func (s *search) isFarFetchedRerun(p program, old, now string) bool {
	t := p[0].Test
	parted, _ := firstParting(old, now)
	old, now = parted[oldSide].saw, parted[newSide].saw
	crashes := strings.HasPrefix(now, "crash: ")
	if t.isPrivate || s.hasLargestCount(p) || p.contains(isNaN) {
		return true
	} else if s.language == source.Go {
		return crashes && (strings.HasPrefix(old, "panic: ") || p.contains(isNegative))
	}
	hasOtherType, isOdd := false, false
	for _, a := range p[0].Args {
		own := t.of.inputs[a.Keyword].own
		hasOtherType = hasOtherType || a.Value.Kind != own.Kind
		// Nothing tells which of its constants are sizes or years.
		isOdd = isOdd || isNegative(a.Value) && !isNegative(own) || isNoYear(a.Value) && !isNoYear(own)
	}
	return isOdd || s.oldCodeMisbehaves(p, old, now) || crashes && (isError(old) || hasOtherType)
}

var knowsOfLargest, knowsOfNegatives = text.Regexp(`(?i)SAFE_?INTEGER|\b53\b|BigInt`), text.Regexp(`[<>]=? *[01]\b|\babs\(|max\(0`)

// hasLargestCount reports whether a program passes one of the largest whole numbers of Go's or JavaScript's, at
// which `n < most+1` and `n <= most` part, as do `a < b` and `a-b < 0`.
func (s *search) hasLargestCount(p program) bool {
	if s.language == source.JavaScript {
		return p.contains(func(v value) bool { return v.Kind == intKind && v.Text == strconv.Itoa(1<<53-1) }) && !knowsOfLargest().MatchString(s.unit.edits.before)
	}
	return p.contains(func(v value) bool {
		n, _ := strconv.Atoi(v.Text)
		return v.Type == "int" && (n > math.MaxInt/2 || n < math.MinInt/2)
	})
}

var namesSize, namesPlace = text.Regexp(`(?i)(size|length|width|height|capacity|offset|level|depth)$`), text.Regexp(`^(index|pos|position|cursor)$`)

// hasOddSize reports whether a program passes one that is negative or immense, though no test does and the
// old code never asks whether it is negative.
func (s *search) hasOddSize(p program) bool {
	isOdd := func(name string, v value, in *shape) bool {
		option := in.optionFor(v)
		isNone := either(strings.EqualFold(name, "year"), isNoYear, either(namesSize().MatchString(name), isNoSize, nil))
		return isNone != nil && isNone(v) && (option == nil || !slices.ContainsFunc(option.Samples, isNone))
	}
	for _, st := range p {
		for _, a := range st.Args {
			isOffset := a.parameter.isOffset || st.Op == setOp && namesPlace().MatchString(st.Name)
			found := isOdd(either(isOffset, "offset", a.parameter.Name), a.Value, a.parameter.shape)
			for i, key := range either(a.Value.Kind == mapKind, a.Value.Keys, nil) {
				found = found || isOdd(key.Text, a.Value.Items[i], a.parameter.shape.optionFor(a.Value).inside(a.Value, i))
			}
			if found {
				return !knowsOfNegatives().MatchString(s.unit.edits.before)
			}
		}
	}
	return false
}

func isNoSize(v value) bool { return isNegative(v) || v.Kind == intKind && len(v.Text) > 15 }

func isNoYear(v value) bool { return v.Kind == intKind && len(v.Text) > 7 }

func isNegative(v value) bool {
	return (v.Kind == intKind || v.Kind == floatKind) && strings.HasPrefix(v.Text, "-")
}

func isNaN(v value) bool { return v.Kind == floatKind && v.Text == "NaN" }

// garbage matches a text into which JavaScript has put what it did not find.
var garbage = text.Regexp(`^"(?:[^"\\]|\\.)*(undefined|NaN|\[native code\]|\[object Object\])`)

// isGarbled reports whether only the old code made a mess of an input, and so was not meant for it.
func isGarbled(p program, old, now string) bool {
	m := garbage().FindStringSubmatch(old)
	if m == nil || garbage().MatchString(now) {
		return false
	}
	// A callback may have failed to give a text, whatever was passed.
	isMissing := m[1] == "undefined"
	return isMissing && p.hasCallback() || !p.contains(func(v value) bool {
		return strings.Contains(v.Text, m[1]) || isMissing && (v.Kind == undefinedKind || v.Type == sparse)
	})
}

var (
	// These two match errors of Python's own. It has the second for a NUL in a path.
	failsToCompute = text.Regexp(`^raises (ZeroDivision|Overflow)Error($|,)`)
	refusesValue   = text.Regexp(`^raises ValueError($|,)`)
	tenDigits      = text.Regexp(`\d{10}`)
)

// outgrowsOldFloats reports whether only digits differ, on a number that is too long for the floats of Python's
// which the edit does away with.
func (s *search) outgrowsOldFloats(p program, old, now string) bool {
	return s.language == source.Python && s.unit.edits.drops(makesInexact()) && digitRun().ReplaceAllString(old, "") == digitRun().ReplaceAllString(now, "") &&
		p.contains(func(v value) bool { return v.Kind != floatKind && tenDigits().MatchString(v.Text) })
}

// failsHalfDone reports whether both sides fail alike, and only the old one has changed something by then.
func failsHalfDone(old, now string) bool {
	rest, isSame := strings.CutPrefix(old, now)
	return isSame && strings.HasPrefix(rest, ", and v") && isError(old)
}

func isError(saw string) bool {
	return strings.HasPrefix(saw, "throws ") || strings.HasPrefix(saw, "raises ")
}

// startsSooner reports whether Python itself now objects that a container has changed since its iterator was made,
// before any item was taken.
func startsSooner(p program, now string) bool {
	last := p[len(p)-1]
	return last.Op == resumeOp && p[last.On.Step].Defers && strings.HasPrefix(now, "an iterator of raises RuntimeError")
}

// comparesByEcho reports whether a callback gives its argument back, where the edited lines ask one to compare.
func (s *search) comparesByEcho(p program) bool {
	return s.leanings.toOrders && p.contains(func(v value) bool { return v.Kind == funcKind && v.Text == withArgument })
}

// reordersOptions reports whether the sides only fill a caller's options with their defaults in another order.
func reordersOptions(p program, old, now string) bool {
	return isReordered(old, now) && strings.Contains(old[:sharedLength(old, now)], " is now {") &&
		slices.ContainsFunc(p[len(p)-1].Args, func(a argument) bool { return holdsOptions().MatchString(a.parameter.Name) })
}

// passesUnexpectedNil reports whether a program gives nil for an interface, though the old code never asks
// that of anything but an error.
func (s *search) passesUnexpectedNil(p program) bool {
	isNil := func(a argument) bool {
		return a.Value.Kind == nullKind && a.parameter.shape != nil && a.parameter.shape.Kind == objectKind && a.parameter.shape.Type != "error"
	}
	asks := strings.Count(s.unit.edits.before, "= nil") > strings.Count(s.unit.edits.before, "err != nil")+strings.Count(s.unit.edits.before, "err == nil")
	return !asks && slices.ContainsFunc(p, func(st step) bool { return slices.ContainsFunc(st.Args, isNil) })
}

// breaksAnOrder reports whether a program puts NaN in a caller's type or a generic one, whose methods then keep no law.
func (s *search) breaksAnOrder(p program) bool {
	isOfGeneric := func(st step) bool {
		return st.entry != nil && strings.HasSuffix(st.entry.Owner, "]") && st.contains(isNaN)
	}
	return slices.ContainsFunc(p, isOfGeneric) || p.contains(func(v value) bool {
		own := s.catalogue.shapes[v.Type]
		return own != nil && own.Callers && v.contains(isNaN)
	})
}

// isMalformed reports whether a program of Go's builds an object that no constructor would give: with a
// negative number put straight into a field, or with a nil in a field's list of objects, as clearing it leaves.
func (p program) isMalformed() bool {
	isOdd := func(v value) bool {
		if isRef(v) && p[v.Step].Op == letOp {
			if slices.ContainsFunc(p, func(s step) bool { return s.changesInPlace() && s.On.Step == v.Step }) {
				return true
			}
			v = p[v.Step].Args[0].Value
		}
		return isNegative(v) || v.Kind == listKind && !strings.HasSuffix(v.Type, "interface {}") && slices.ContainsFunc(v.Items, func(item value) bool { return item.Kind == nullKind })
	}
	spoils := func(s step) bool {
		switch s.Op {
		case setOp:
			return isOdd(s.Args[0].Value)
		case scrambleOp:
			return p[len(p)-1].contains(refTo(s.On.Step))
		}
		return false
	}
	return slices.ContainsFunc(p, spoils) || p.contains(func(v value) bool { return v.Kind == recordKind && slices.ContainsFunc(v.Items, isOdd) })
}
