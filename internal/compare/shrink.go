package compare

import (
	"iter"
	"math/big"
	"slices"
	"strconv"
	"time"
)

// shrunk gives the simplest program like p on which the sides still differ at the last step.
// It is far-fetched only if p was.
func (s *search) shrunk(p program, isFarFetched bool) program {
	const patience = 2 * time.Second
	until := time.Now().Add(patience)
	return shrink(p, func(candidate program) (program, bool) {
		if time.Now().After(until) || !candidate.fits() {
			return nil, false
		}
		upTo, saw, differs := s.runOnBoth(candidate)
		return upTo, differs && (isFarFetched || !s.isFarFetched(upTo, saw[oldSide], saw[newSide]))
	})
}

// shrink takes the first simpler program that still fails, until there is none. fails may cut
// the program short.
func shrink(p program, fails func(program) (program, bool)) program {
	for progress := true; progress; {
		progress = false
		for candidate := range simplerPrograms(p) {
			if shorter, does := fails(candidate); does {
				p, progress = shorter, true
				break
			}
		}
	}
	return p
}

func simplerPrograms(p program) iter.Seq[program] {
	return func(yield func(program) bool) {
		for i := len(p) - 2; i >= 0; i-- {
			if fewer := p.without(i); len(fewer) > 0 && !yield(fewer) {
				return
			}
			if next := p[i+1]; p[i].Times > 0 && next.entry == p[i].entry && i+2 < len(p) {
				joined := p.without(i + 1)
				if joined[i].Times += max(next.Times, 1); !yield(joined) {
					return
				}
			}
			// A call that can be chained mostly gives its receiver back.
			if on := p[i].On; on != nil && isRef(*on) && len(p[i].makes) > 0 && slices.Equal(p[i].makes, p[on.Step].makes) && p.contains(refTo(i)) {
				if !yield(p.rewritten(func(v value) value { return either(refTo(i)(v), *on, v) })) {
					return
				}
			}
			if p[i].Op == letOp && p[i].makes == nil {
				inlined := p.rewritten(func(v value) value { return either(refTo(i)(v), p[i].Args[0].Value, v) })
				if !slices.ContainsFunc(p, func(s step) bool { return s.On != nil && s.On.Step == i }) && !yield(inlined.without(i)) {
					return
				}
			}
		}
		for i, s := range p {
			if s.Derived || s.Lends || s.Counts || s.Busy || s.Defers {
				plain := p.clone()
				if plain[i].Derived, plain[i].Lends, plain[i].Counts, plain[i].Busy, plain[i].Defers = false, false, false, false, false; !yield(plain) {
					return
				}
			}
			if s.Op == scrambleOp {
				shallow := p.clone()
				if shallow[i].Op = alterOp; !yield(shallow) {
					return
				}
			}
			for less := s.Times; less > 0; less /= 2 {
				sooner := p.clone()
				if sooner[i].Times -= less; !yield(sooner) {
					return
				}
			}
			for j, a := range s.Args {
				isLast := j == len(s.Args)-1 || a.Keyword != "" || a.parameter.Rest
				if a.parameter.Optional && isLast && s.Op != letOp {
					fewer := p.clone()
					if fewer[i].Args = slices.Delete(fewer[i].Args, j, j+1); !yield(fewer) {
						return
					}
				}
				for _, v := range simplerValues(a.Value, a.parameter.shape) {
					simpler := p.clone()
					if simpler[i].Args[j].Value = v; !yield(simpler) {
						return
					}
				}
			}
		}
	}
}

func simplerValues(v value, whole *shape) (simpler []value) {
	s := whole.optionFor(v)
	withText := func(text string) {
		if other := v; text != v.Text {
			other.Text = text
			simpler = append(simpler, other)
		}
	}
	if plain := v; v.isRecast() {
		plain.Type = ""
		simpler = append(simpler, plain)
	}
	switch {
	case s != nil && s.closed && v.isScalar() || v.isPayload:
	case v.Kind == intKind:
		n := parseInteger(v.Text)
		for less := new(big.Int).Set(n); less.Sign() != 0; less.Quo(less, big.NewInt(2)) {
			withText(new(big.Int).Sub(n, less).String())
		}
	case v.Kind == floatKind:
		f, _ := strconv.ParseFloat(v.Text, 64)
		for _, text := range []string{"0", "1", floatText(f, 1), floatText(f, 3)} {
			if len(text) < len(v.Text) {
				withText(text)
			}
		}
	case v.Kind == textKind || v.Kind == bytesKind:
		for _, shorter := range shorterLists([]rune(v.Text)) {
			withText(string(shorter))
		}
	case v.reenters():
		v.Keys = nil
		return []value{v}
	case v.Kind != funcKind:
		return append(simpler, simplerContainers(v, s)...)
	case v.Type != "" && v.Type != coroutine: // Go takes nil for the zero of any type.
		for i, item := range v.Items {
			if other := v; item.contains(isRef) {
				other.Items = slices.Clone(v.Items)
				other.Items[i] = value{Kind: nullKind}
				simpler = append(simpler, other)
			}
		}
	}
	return simpler
}

func simplerContainers(v value, s *shape) (simpler []value) {
	if v.Kind != madeKind && s.mayLoseItems() {
		keys := shorterLists(v.Keys)
		for i, items := range shorterLists(v.Items) {
			other := v
			if other.Items = items; len(keys) > i {
				other.Keys = keys[i]
			}
			simpler = append(simpler, other)
		}
	}
	for i, item := range v.Items {
		for _, smaller := range simplerValues(item, nil) {
			other := v
			other.Items = slices.Clone(v.Items)
			other.Items[i] = smaller
			simpler = append(simpler, other)
		}
	}
	return simpler
}

// shorterLists leaves out all, then each half, each quarter and so on.
func shorterLists[T any](list []T) (shorter [][]T) {
	const most = 80
	for size := len(list); size > 0 && len(shorter) < most; size /= 2 {
		for from := 0; from+size <= len(list); from += size {
			shorter = append(shorter, slices.Concat(list[:from], list[from+size:]))
		}
	}
	return shorter
}
