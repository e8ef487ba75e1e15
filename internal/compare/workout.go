package compare

import (
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/text"
)

// This file writes long series of calls on one small object. A few keys that come again and again
// are what fills a cache, wraps a ring, rebalances a tree, or puts two points in one place.

var fills = text.Regexp(`(?i)^(add|set|put|push|insert|append|enqueue|unshift|store|write|offer|replace|update|on$)`)

// workout may first fill the object and finish it, and then calls e among a few other methods.
func (g *generator) workout(e *entry) program {
	g.begin(nil)
	g.focus, g.donor = e, nil
	object := g.object(e.Owner, 1)
	filler := g.filler(e.Owner)
	if object.Kind != refKind {
		return nil
	}
	keys, isFilled := 3+g.IntN(10), filler != nil && g.chance(60)
	if isFilled && g.chance(8) {
		keys = g.crowd()
	}
	g.shrinkObject(keys, isFilled && g.chance(50))
	few := []*entry{e}
	for range g.IntN(4) {
		few = append(few, g.method(e.Owner, func(m *entry) int { return oneIf(m.Op != setOp) * (5 + m.weight + m.affinity) }))
	}
	calls := 6 + g.IntN(30)
	if isFilled {
		g.fill(object, filler, keys)
		keys, calls = keys+g.IntN(3), 1+g.IntN(1+g.IntN(12))
	}
	if !isFilled || g.chance(40) {
		few = append(few, filler, filler)
	}
	for range calls {
		g.callWithKeys(pick(g.dice, few), object, func() int { return 1 + g.IntN(keys) })
	}
	g.inspect(object)
	return g.observed()
}

// crowd gives a number of keys that is past some threshold, such as one that the changed code names.
func (g *generator) crowd() int {
	const most = 600
	if n := int(parseInteger(pick(g.dice, g.literals.near).Text).Int64()); n > shortList && n < most {
		return n + 1 + g.IntN(n)
	}
	return pick(g.dice, []int{17, 33, 65, 130, 260})
}

// filler gives a method that is likely to put something in, or nil.
func (g *generator) filler(owner string) *entry {
	return g.method(owner, func(m *entry) int {
		return oneIf(m.Op == callOp && len(m.Parameters) > 0) * either(fills().MatchString(m.Name), 12, 1)
	})
}

// shrinkObject makes the sizes small that the program has passed so far. With fits, the first is
// just that of the keys.
func (g *generator) shrinkObject(keys int, fits bool) {
	g.program = g.program.clone()
	for _, s := range g.program {
		for i := range s.Args {
			s.Args[i].Value = s.Args[i].Value.withLeaves(func(v value) value {
				if v.Kind == intKind && v.Type != goDuration {
					v.Text, fits = strconv.Itoa(either(fits, keys, 1+g.IntN(1+g.IntN(keys))+g.IntN(2))), false
				}
				return v
			})
		}
	}
}

// fill passes as many keys, in order or not. It may end with a call that takes nothing, as one that
// builds an index does.
func (g *generator) fill(object value, filler *entry, keys int) {
	order, spread := g.IntN(4), 1+g.IntN(keys)
	if keys > shortList {
		before := len(g.program)
		if g.callWithKeys(filler, object, func() int { return 1 }); len(g.program) > before {
			g.program[len(g.program)-1].Times, g.program[len(g.program)-1].Counts = keys+g.IntN(3), true
		}
		keys = 0
	}
	for i := range keys {
		g.callWithKeys(filler, object, func() int { return []int{i + 1, i + 1, keys - i, 1 + g.IntN(spread)}[order] })
	}
	if g.chance(40) {
		g.callWithKeys(g.method(filler.Owner, func(m *entry) int { return oneIf(m.Op == callOp && len(m.Parameters) == 0) }), object, nil)
	}
}

// callWithKeys puts a key in the place of each number and text. e may be nil.
func (g *generator) callWithKeys(e *entry, object value, key func() int) {
	from := len(g.program)
	if e == nil || !g.isWorthCalling(e) || !g.call(e, &object, nil, deepest-1) {
		return
	}
	g.program = append(g.program[:from], g.program[from:].clone()...)
	for _, s := range g.program[from:] {
		for i, a := range s.Args {
			if option := a.parameter.shape.optionFor(a.Value); key == nil || option != nil && option.closed {
				continue
			}
			s.Args[i].Value = a.Value.withLeaves(func(v value) value {
				switch v.Kind {
				case intKind, floatKind:
					v.Text = strconv.Itoa(key()) + either(v.Type == goDuration, "000000000", "")
				case textKind, bytesKind:
					// Python has one object for each letter, so only longer keys can be equal and not the same.
					v.Text = strings.Repeat(string(rune('a'+(key()-1)%26)), 1+oneIf(g.leanings.toIdentity))
				}
				return v
			})
		}
	}
}

// asks matches the methods that only tell of an object.
var asks = text.Regexp(`^(?i:len|length|size|count|keys|values|entries|items|all|string|min|max|first|last|front|back|peek\w*|idle|running|pending)$|^(?i:get|is|has|to)[A-Z_]|iter|scend$|[eE]ach$|^Range$`)

func (e *entry) onlyAsks() bool {
	return e.Op == getOp || e.Op == callOp && asks().MatchString(e.Name)
}

// inspect asks an object for what it holds.
func (g *generator) inspect(object value) {
	const most = 4
	questions := slices.DeleteFunc(slices.Clone(g.catalogue.methods[g.typeOf(object)]), func(e *entry) bool { return !e.onlyAsks() })
	for _, i := range g.Perm(len(questions))[:min(len(questions), most)] {
		if g.isWorthCalling(questions[i]) && g.call(questions[i], &object, nil, deepest) {
			g.program[len(g.program)-1].isQuestion = true
		}
	}
}

// pursued goes on with a program after which the sides' objects differ inside, until that may show.
func (g *generator) pursued(p program) program {
	g.begin(p.withoutQuestions())
	object := pick(g.dice, g.objects())
	if used := pick(g.dice, g.program).On; used != nil && g.typeOf(*used) != "" {
		object = *used
	}
	if object.Kind != refKind {
		return nil
	}
	// A limit that the sides hold otherwise shows when it is reached.
	if filler := g.filler(g.typeOf(object)); filler != nil && g.chance(30) {
		keys := 2 + g.IntN(6)
		g.shrinkObject(keys, false)
		g.fill(object, filler, keys)
		g.inspect(object)
		return g.observed()
	}
	for range g.IntN(1 + g.IntN(10)) {
		again := pick(g.dice, g.program)
		switch {
		case len(g.program) >= 2*longestProgram:
		case again.On == nil || again.entry == nil || g.chance(35):
			if e := pick(g.dice, g.catalogue.methods[g.typeOf(object)]); e != nil && g.isWorthCalling(e) {
				g.call(e, &object, nil, deepest-1)
			}
		case g.chance(50):
			g.program = append(g.program, again)
		default:
			g.callWithKeys(again.entry, *again.On, func() int { return 1 + g.IntN(len(p)+1) })
		}
	}
	g.inspect(object)
	return g.observed()
}
