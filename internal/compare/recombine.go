package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file varies the order and the number of a program's steps.

// prepare has a method called before step i, on an object that is there by then.
func (g *generator) prepare(i int) {
	g.insertAt(max(i, 1), func() {
		if object := pick(g.dice, g.objects()); object.Kind == refKind {
			g.use(object, g.typeOf(object))
		}
	})
}

// grafted has an edited method called somewhere in a program that got anywhere new. Its object may be in a state
// there that no call of that method has met. It may give nil.
func (g *generator) grafted(p program) program {
	g.begin(p)
	object := pick(g.dice, g.objects())
	if object.Kind != refKind {
		return nil
	}
	owner := g.typeOf(object)
	e := g.method(owner, func(e *entry) int { return oneIf(e.Op == callOp && g.catalogue.unit.edits.functions[e.function]) })
	if e == nil || !g.isWorthCalling(e) {
		return nil
	}
	g.insertAt(object.Step+1+g.IntN(len(p)-object.Step), func() { g.call(e, &object, nil, 1) })
	return g.observed()
}

// detour has two methods called with one key before step i, as when that is taken out and put back. An
// object then holds the same as before, in an order that no other calls give it.
func (g *generator) detour(i int) bool {
	s := g.program[i]
	if s.On == nil || s.entry == nil || len(g.program) >= longestProgram {
		return false
	}
	changes := func(e *entry) bool { return e.Op == callOp && len(e.Parameters) > 0 && !e.Parameters[0].Rest }
	away := g.method(s.entry.Owner, func(e *entry) int { return oneIf(changes(e) && empties().MatchString(e.Name)) })
	back := g.method(s.entry.Owner, func(e *entry) int {
		return oneIf(away != nil && changes(e) && (fills().MatchString(e.Name) || restores().MatchString(e.Name)) && e.Parameters[0].isLike(away.Parameters[0]))
	})
	if back != nil {
		g.insertAt(i, func() {
			if !g.call(away, s.On, nil, 1) {
				return
			} else if args := g.program[len(g.program)-1].Args; len(args) > 0 && back.Parameters[0].shape.takes(args[0].Value) {
				g.call(back, s.On, map[*parameter]value{back.Parameters[0]: args[0].Value}, 1)
			}
		})
	}
	return back != nil
}

var restores = text.Regexp(`(?i)^(__setitem__|restore|show|enable|resume|register|subscribe)`)

// adjust sets a field or a hook of step i's receiver before that step.
func (g *generator) adjust(i int) bool {
	s := g.program[i]
	if s.On == nil || s.entry == nil {
		return false
	}
	e := g.method(s.entry.Owner, func(e *entry) int { return oneIf(e.Op == setOp) * (5 + e.affinity) })
	if e != nil {
		g.insertAt(either(g.chance(50), i, s.On.Step+1), func() { g.call(e, s.On, nil, 1) })
	}
	return e != nil
}

// repeat takes step i twice, the second time perhaps a little otherwise.
func (g *generator) repeat(i int) {
	again := g.program[i]
	if again.entry == nil || len(g.program) >= longestProgram {
		return
	}
	if first := slices.IndexFunc(again.Args, func(a argument) bool { return a.parameter.Keywords }); first >= 0 && g.chance(50) {
		again.Args = slices.Clone(again.Args)
		slices.Reverse(again.Args[first:])
	}
	at := i + 1 + g.IntN(len(g.program)-i)
	isNew := func(a argument) bool { return isRef(a.Value) && g.program[a.Value.Step].Op == newOp }
	if j := slices.IndexFunc(again.Args, isNew); j >= 0 && again.On != nil && g.chance(60) {
		// A collection gets a second item that is nearly the first, before it or after.
		g.insertAt(i+g.IntN(2), func() {
			again.Args = slices.Clone(again.Args)
			g.program = append(g.program, g.program[again.Args[j].Value.Step]).clone()
			g.varyArgument(len(g.program) - 1)
			again.Args[j].Value.Step = len(g.program) - 1
			g.program = append(g.program, again)
		})
	} else if g.insertAt(at, func() { g.program = append(g.program, again) }); g.chance(50) {
		g.varyArgument(at)
	}
}

// fork is for a step that derives one object from another. It lets that other grow first, and derives a
// second from it. Both may then have appended to one array.
func (g *generator) fork(i int) bool {
	s := g.program[i]
	if s.On == nil || s.entry == nil || len(s.Args) == 0 || !slices.Contains(s.makes, s.entry.Owner) || len(g.program) >= longestProgram {
		return false
	}
	parent, grows := *s.On, s.entry
	if g.chance(50) {
		grows = g.method(s.entry.Owner, func(e *entry) int { return oneIf(e.Op == callOp && len(e.Parameters) > 0) * (1 + e.affinity) })
	}
	g.insertAt(i, func() {
		for range pick(g.dice, []int{1, 2, 3, 3, 5}) {
			if on := parent; grows != nil && g.call(grows, &on, nil, deepest-1) && grows == s.entry {
				parent = value{Kind: refKind, Step: len(g.program) - 1}
			}
		}
		i = len(g.program)
	})
	g.program[i].On = &parent
	g.insertAt(i+1, func() { g.call(s.entry, &parent, nil, deepest-1) })
	g.use(value{Kind: refKind, Step: i}, s.entry.Owner)
	return true
}

// persist has a method called until a count in its object is just past a round number.
func (g *generator) persist(i int) bool {
	s := &g.program[i]
	if s.On == nil || s.Op != callOp || s.size() > harmlessSize/8 || slices.ContainsFunc(g.program, func(s step) bool { return s.Times > 0 }) {
		return false
	}
	s.Times = pick(g.dice, []int{16, 32, 64, 100, 128, 256, 256, either(g.language == source.Go, 1024, 10)}) + g.IntN(2)
	return true
}

// splice takes a few steps of the donor, and has them use this program's objects where it has
// some of their types. Tests try features one at a time, and slips hide where two meet.
func (g *generator) splice(i int) {
	if len(g.donor) == 0 || len(g.program) >= longestProgram {
		return
	}
	from := g.IntN(len(g.donor))
	g.insertAt(i+g.IntN(2), func() {
		moved := map[int]value{}
		for j := from; j < min(len(g.donor), from+1+g.IntN(4)); j++ {
			fits := true
			s := g.donor[j : j+1].rewritten(func(v value) value {
				if v.Kind != refKind {
					return v
				}
				here, found := g.counterpart(v, moved)
				fits = fits && found
				return here
			})[0]
			if fits && s.Op != writeOp {
				g.program, moved[j] = append(g.program, s), value{Kind: refKind, Step: len(g.program)}
			}
		}
	})
}

// counterpart gives what stands in this program for one of the donor's results.
func (g *generator) counterpart(ref value, moved map[int]value) (_ value, found bool) {
	if here, has := moved[ref.Step]; has {
		here.Result = ref.Result
		return here, true
	}
	if ref.Step >= len(g.donor) || ref.Result >= len(g.donor[ref.Step].makes) {
		return ref, false
	}
	here := pick(g.dice, slices.DeleteFunc(g.objects(), func(object value) bool { return g.typeOf(object) != g.donor[ref.Step].makes[ref.Result] }))
	if found = here.Kind == refKind; found && ref.Result == 0 {
		moved[ref.Step] = here
	}
	return here, found
}

// rename changes a word wherever the program has it, so that a name and its uses still meet. Or it
// makes two words one, or one a part of the other.
func (g *generator) rename() {
	var names []string
	for _, v := range g.scalars {
		if v.Kind == textKind && len(v.Text) < 200 {
			names = append(names, identifier().FindAllString(v.Text, 8)...)
		}
	}
	name := pick(g.dice, names)
	other := either(g.chance(40), pick(g.dice, names), g.mutatedText(name, nil))
	if g.chance(either(g.leanings.toParts, 60, 10)) {
		other = either(g.chance(70), pick(g.dice, names)+"s", "x"+pick(g.dice, names))
	}
	g.program = g.program.rewritten(func(v value) value {
		if (v.Kind == textKind || v.Kind == bytesKind) && name != "" && len(other) < 100 && len(v.Text) < longestText && strings.Contains(v.Text, name) {
			v.Text = identifier().ReplaceAllStringFunc(v.Text, func(word string) string { return either(word == name, other, word) })
		}
		return v
	})
}

// remark changes a mark such as a separator wherever the program has it, and so also in the option that
// names it. If step i leaves such an option at its default, it passes it.
func (g *generator) remark(i int) bool {
	isMark := func(v value) bool {
		return v.Kind == textKind && v.Text != "" && len(v.Text) < 4 && !strings.ContainsFunc(v.Text, isWordRune)
	}
	mark, s := pick(g.dice, slices.DeleteFunc(slices.Clone(g.scalars), func(v value) bool { return !isMark(v) })), &g.program[i]
	if s.entry != nil && len(s.entry.Parameters) > 0 {
		isLeftOut := func(p *parameter) bool {
			return p.Named && p.Default != nil && isMark(*p.Default) && !slices.ContainsFunc(s.Args, func(a argument) bool { return a.parameter == p })
		}
		if p := s.entry.Parameters[weighted(g.dice, s.entry.Parameters, func(p *parameter) int { return oneIf(isLeftOut(p)) * (1 + 3*oneIf(g.leanings.names(p.Name))) })]; isLeftOut(p) {
			mark, s.Args = *p.Default, append(s.Args, argument{*p.Default, p.Name, p})
		}
	}
	if mark.Text == "" {
		return false
	}
	other := pick(g.dice, marks)
	g.program = g.program.rewritten(func(v value) value {
		if v.Kind == textKind && len(v.Text) < longestText {
			v.Text = strings.ReplaceAll(v.Text, mark.Text, other)
		}
		return v
	})
	return true
}

// cut gives a smaller program that may still do what p does.
func (g *generator) cut(p program) program {
	g.begin(p)
	share := pick(g.dice, []int{15, 30, 60})
	for i := len(p) - 2; i >= 0; i-- {
		if g.chance(share) && !g.program.contains(refTo(i)) {
			g.program = g.program.without(i)
		}
	}
	for tries := 0; tries < 3 && (len(g.program) == len(p) && tries == 0 || g.chance(40)); tries++ {
		s := g.program[weighted(g.dice, g.program, step.size)]
		if len(s.Args) > 0 {
			a := &s.Args[weighted(g.dice, s.Args, func(a argument) int { return a.Value.size() })]
			a.Value = g.smaller(a.Value, a.parameter.shape.optionFor(a.Value))
		}
	}
	return g.observed()
}

// smaller leaves a part of v out. s may be nil.
func (g *generator) smaller(v value, s *shape) value {
	span := func(length int) (from, to int) {
		from = g.IntN(length)
		return either(g.chance(30), 0, from), either(g.chance(30), length, from+1+g.IntN(length-from))
	}
	switch {
	case s != nil && s.closed || v.Kind == funcKind:
	case v.Kind == textKind || v.Kind == bytesKind:
		parts := either(strings.Count(v.Text, "\n") > 2, strings.SplitAfter(v.Text, "\n"), words(v.Text))
		from, to := span(len(parts))
		v.Text = strings.Join(slices.Delete(parts, from, to), "")
	case len(v.Items) == 0:
	case v.Kind != madeKind && s.mayLoseItems() && (s != nil || v.Kind == mapKind) && g.chance(60):
		from, to := span(len(v.Items))
		if v.Items = slices.Concat(v.Items[:from], v.Items[to:]); v.Keys != nil {
			v.Keys = slices.Concat(v.Keys[:from], v.Keys[to:])
		}
	default:
		i := weighted(g.dice, v.Items, value.size)
		v.Items = slices.Clone(v.Items)
		v.Items[i] = g.smaller(v.Items[i], nil)
	}
	return v
}
