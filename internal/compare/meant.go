package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// This file asks the code itself whether it is meant for an input, by running it on programs much like the one in hand.

// spoilsBothSides reports whether a program changes a container in place, and both sides then give something
// else than without that. Both hold it, so neither has lost a copy, and what they make of the damage is no behaviour.
func (s *search) spoilsBothSides(p program, saw [2]string) bool {
	isKept := func(i int) bool { return !p[i].changesInPlace() }
	whole := p.keeping(isKept)
	if len(whole) == len(p) || !isKept(len(p)-1) {
		return false
	}
	for side, replies := range s.repliesOfBoth(whole) {
		if withoutStepNumbers(replies[len(replies)-1].Saw) == withoutStepNumbers(saw[side]) {
			return false
		}
	}
	return true
}

// variableName matches how an account tells of a step by its number.
var variableName = text.Regexp(`\b(v|call )\d+`)

func withoutStepNumbers(saw string) string { return variableName().ReplaceAllString(saw, "") }

// crashes matches an account of the language's own objection.
var crashes = text.Regexp(`^(throws|raises) (Type|Range|Attribute|Key|Index)Error($|,)`)

// isRejected reports whether the old code takes an input for one of the wrong type, or fails on one
// of a type that no test passes.
func isRejected(p program, old string) bool {
	name, fails := strings.CutPrefix(strings.Replace(old, "throws ", "raises ", 1), "raises ")
	return fails && (strings.HasPrefix(name, "TypeError") || slices.ContainsFunc(p[len(p)-1].Args, argument.isUntried))
}

func (a argument) isUntried() bool {
	return !a.Value.contains(isRef) && !a.parameter.alone(a.Keyword).shape.isTried(a.Value)
}

// breaksOldCodeElsewhere reports whether a program has an argument of a type that no test passes, and that
// makes the old code crash when it is put into other programs. That code then only bears it by luck.
func (s *search) breaksOldCodeElsewhere(p program) bool {
	for _, st := range p {
		for _, a := range st.Args {
			if !a.isUntried() {
				continue
			}
			key := given{a.parameter, string(encoded(a))}
			if _, isKnown := s.breaking[key]; !isKnown {
				s.breaking[key] = s.breaksOthers(a)
			}
			if s.breaking[key] {
				return true
			}
		}
	}
	return false
}

// noteOutcome takes a step as a test has it.
func (s *search) noteOutcome(st step, r reply) {
	for _, a := range st.Args {
		option := a.parameter.shape.optionFor(a.Value)
		if option != nil && a.Value.isScalar() && slices.ContainsFunc(option.Samples, func(v value) bool { return v.Text == a.Value.Text }) {
			option.hasWorked = option.hasWorked || !r.Erred
			s.refusals[refusal{a.Value.Kind, refusesType().FindString(r.Saw)}] = true
		}
	}
}

// refusal is an error that the old code gave when a test passed a kind of value.
type refusal struct {
	kind  kind
	error string
}

var refusesType = text.Regexp(`^(throws|raises) TypeError\([^)]*`)

// slipsThrough reports whether the new code gives the error by which the tests see a type refused, for that type or
// for one that nothing speaks for. The old code then only happened to take that value.
func (s *search) slipsThrough(p program, now string) bool {
	refused := refusesType().FindString(now)
	isRefused := func(a argument) bool {
		if isRef(a.Value) {
			a.Value = s.writtenBy(p, a.Value.Step)
		}
		option := a.parameter.shape.optionFor(a.Value)
		for seen := range s.refusals {
			if seen.error == refused && (option == nil || seen.kind == a.Value.Kind && !option.hasWorked) {
				return true
			}
		}
		return false
	}
	return refused != "" && slices.ContainsFunc(p[len(p)-1].Args, isRefused)
}

// writtenBy asks the old code, since a program may have been varied since it last ran.
func (s *search) writtenBy(p program, step int) value {
	replies := s.drivers[oldSide].run(p[:step+1], stepLimit)
	return writtenIn(replies[len(replies)-1])
}

// given is an argument, as it is sent, for a parameter.
type given struct {
	parameter *parameter
	argument  string
}

func (s *search) breaksOthers(a argument) bool {
	const most, share = 40, 8
	tried, broken := 0, 0
	for _, other := range slices.Backward(s.corpus.near) {
		if tried == most {
			break
		}
		other = other.clone()
		has := false
		for _, st := range other {
			if i := slices.IndexFunc(st.Args, func(own argument) bool { return own.parameter == a.parameter && own.Keyword == a.Keyword }); i >= 0 {
				st.Args[i].Value, has = overlaid(st.Args[i].Value, a.Value), true
			}
		}
		if has {
			replies := s.drivers[oldSide].run(other, stepLimit)
			tried, broken = tried+1, broken+oneIf(replies[len(replies)-1].Misuse)
		}
	}
	return broken > 0 && broken*share >= tried
}

// overlaid gives v with what it can keep of the value whose place it takes: the size of a number, or the
// keys of a map. Of two equal keys, the drivers take the last.
func overlaid(under, v value) value {
	if under.Kind == mapKind && v.Kind == mapKind {
		v.Keys, v.Items = slices.Concat(under.Keys, v.Keys), slices.Concat(under.Items, v.Items)
	} else if under.Kind == intKind && v.Kind == floatKind {
		v.Text = under.Text + ".5"
	}
	return v
}

// isTried reports whether the tests have passed, in each place of v, something of the same type. s may be nil.
func (s *shape) isTried(v value) bool {
	option := s.optionFor(v)
	if option == nil || len(option.Samples) == 0 {
		return false
	}
	for i, item := range v.Items {
		if inner := option.inside(v, i); inner != nil && v.Kind != funcKind && !inner.isTried(item) {
			return false
		}
	}
	return true
}
