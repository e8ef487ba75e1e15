package compare

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// This file makes arbitrary numbers. Two ways of rounding part on one in hundreds, and no rule says which.

// withArbitraryNumber gives nil if a program has none to change.
func (g *generator) withArbitraryNumber(p program) program {
	g.begin(p)
	i := weighted(g.dice, p, func(s step) int {
		return oneIf(slices.ContainsFunc(s.Args, argument.hasNumber)) * either(s.entry == p[len(p)-1].entry, 3, 1)
	})
	args := g.program[i].Args
	if !slices.ContainsFunc(args, argument.hasNumber) {
		return nil
	}
	at := weighted(g.dice, args, func(a argument) int { return oneIf(a.hasNumber()) * g.interestOf(a) })
	a := &args[at]
	next := g.arbitraryLike(a.Value, a.parameter.alone(a.Keyword).shape)
	if a.Value = next(); i == len(p)-1 && g.fanOut(at, next) {
		return g.program
	}
	return g.observed()
}

func (a argument) hasNumber() bool { return hasNumber(a.Value) }

func hasNumber(v value) bool {
	return isNumber(v) || v.Kind == textKind && strings.ContainsAny(v.Text, "0123456789") || v.Kind != funcKind && slices.ContainsFunc(v.Items, hasNumber)
}

// arbitraryLike gives a source of values that are as v but for one of its numbers. whole may be nil.
func (g *generator) arbitraryLike(v value, whole *shape) func() value {
	s := whole.optionFor(v)
	digits, places := 2+g.IntN(1+g.IntN(6)), g.IntN(7)
	switch {
	case s != nil && s.closed:
		return func() value { return v }
	case v.Kind == textKind:
		runs := digitRun().FindAllStringIndex(v.Text, 50)
		run := runs[len(runs)-1-g.IntN(1+g.IntN(len(runs)))]
		before, own, after := v.Text[:run[0]], v.Text[run[0]:run[1]], v.Text[run[1]:]
		if isFraction := strings.HasSuffix(before, "."); !isFraction && !strings.HasPrefix(after, ".") && g.chance(40) {
			before, digits = before+own+".", 1+places
		} else if isFraction || g.chance(50) {
			digits = either(isFraction, 1+places, len(own))
		}
		return func() value { return value{Kind: textKind, Type: v.Type, Text: before + g.digits(digits) + after} }
	case isNumber(v):
		sign := either(isNegative(v), -1.0, 1)
		if own, err := strconv.ParseFloat(v.Text, 64); err == nil && math.Abs(own) >= 1 && math.Abs(own) < 1e14 && g.chance(50) {
			digits = 1 + int(math.Log10(math.Abs(own)))
		}
		places *= oneIf(v.Kind == floatKind)
		return func() value {
			n := sign * math.Floor(g.Float64()*math.Pow10(digits+places)) / math.Pow10(places)
			return value{Kind: v.Kind, Type: v.Type, Text: strconv.FormatFloat(n, 'f', -1, 64)}
		}
	}
	i := weighted(g.dice, v.Items, func(item value) int { return oneIf(hasNumber(item)) })
	next := g.arbitraryLike(v.Items[i], s.inside(v, i))
	return func() value {
		other := v
		other.Items = slices.Clone(v.Items)
		other.Items[i] = next()
		return other
	}
}
