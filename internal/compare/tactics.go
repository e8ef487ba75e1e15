package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// twin gives step i, in place of one of its arguments, a near copy of its receiver or of another
// argument. Comparisons only go deep on values that are much alike.
func (g *generator) twin(i int) {
	s := g.program[i]
	if s.entry == nil || len(s.Args) == 0 {
		return
	}
	g.replaceArguments(i, func() ([]argument, bool) {
		args := slices.Clone(s.Args)
		a, model := &args[g.IntN(len(args))], pick(g.dice, args).Value
		if s.On != nil && (len(args) == 1 || g.chance(50)) {
			model = *s.On
		}
		if isAnyTypes := s.On != nil && model.Kind == refKind && (s.Name == "__eq__" || s.Name == "__ne__"); !isAnyTypes && !g.isOfSameType(model, a.Value) {
			return nil, false
		} else if model.Kind != refKind {
			// Two texts can only meet on an odd character if both have it.
			if from := slices.IndexFunc(args, func(other argument) bool { return other.Value.Text == model.Text }); model.Kind == textKind && from >= 0 && g.chance(50) {
				model.Text = g.pokedText(model.Text)
				args[from].Value.Text = model.Text
			}
			a.Value = g.nudged(model)
			return args, true
		}
		a.Value = g.nearCopy(model)
		return args, true
	})
}

// nearCopy takes again the steps that made an object and used it, with one of them a little otherwise.
func (g *generator) nearCopy(object value) value {
	const most = 8
	copied := value{Kind: refKind, Step: len(g.program), Result: object.Result}
	again := program{g.program[object.Step]}
	for _, s := range g.program {
		if s.On != nil && s.On.Step == object.Step && len(s.Args) > 0 && len(again) < most {
			s.On = &value{Kind: refKind, Step: copied.Step, Result: s.On.Result}
			again = append(again, s)
		}
	}
	again = again.clone()
	i, j := g.IntN(len(again)), g.IntN(len(again))
	switch args := again[i].Args; {
	case i > 0 && j > 0 && i != j && g.chance(30): // Both have the same items then, and not as often.
		again = append(again, again[j], again[i])
		again[len(again)-1].On = &object
	case i > 0 && j > 0 && g.chance(50):
		again[i], again[j] = again[j], either(g.chance(50), again[i], again[j])
	case len(args) > 0:
		a := &args[weighted(g.dice, args, g.interestOf)]
		a.Value = g.nudged(a.Value)
	}
	g.program = append(g.program, again.clone()...)
	return copied
}

var comparing = text.Regexp(`(?i)^_*(eq|ne|lt|le|gt|ge|cmp)_*$|equal|compar|less|match|same|similar|diff|distance`)

// compares reports whether a step that is near the change seems to set two values against each other.
func (s step) compares() bool {
	return s.entry != nil && s.entry.weight > 0 && len(s.Args)+oneIf(s.On != nil) > 1 && comparing().MatchString(s.entry.shortName())
}

// isOfSameType looks inside, since outside Go a list does not say what it is a list of.
func (g *generator) isOfSameType(a, b value) bool {
	switch {
	case a.Kind != b.Kind || a.Type != b.Type:
		return false
	case a.Kind != refKind:
		return g.language == source.Go || len(a.Items) == 0 || len(b.Items) == 0 || g.isOfSameType(a.Items[0], b.Items[0])
	}
	x, y := g.program[a.Step], g.program[b.Step]
	if x.Op == letOp && y.Op == letOp {
		return g.isOfSameType(x.Args[0].Value, y.Args[0].Value)
	}
	return slices.Equal(x.makes, y.makes) && (g.typeOf(a) != "" || x.entry == y.entry)
}

func (g *generator) nudged(v value) value {
	if v.Kind == textKind && v.Text != "" && g.chance(75) {
		v.Text = g.nudgedText(v.Text)
	} else if len(v.Items) > 1 && v.isContainer() && g.chance(35) {
		return reversed(v)
	} else if i := g.IntN(len(v.Items) + 1); v.Kind == listKind && i+1 < len(v.Items) && v.Items[i].Kind == v.Items[i+1].Kind && g.chance(40) {
		v.Items = slices.Concat(v.Items[:i], v.Items[i+1:i+2], v.Items[i+1:]) // The same items may be there, and not as often.
	} else if v.isScalar() || v.isContainer() {
		return g.mutated(v, nil, 1)
	}
	return v
}

// foldsAlike gives letters that some ways of ignoring case take for the same, and some do not.
var foldsAlike = strings.NewReplacer("ss", "ß", "s", "ſ", "fi", "ﬁ")

// nudgedText takes one that is not empty.
func (g *generator) nudgedText(s string) string {
	if g.chance(40) {
		return pick(g.dice, []string{strings.ToUpper(s), strings.ToLower(s), foldsAlike.Replace(s)})
	} else if other, found := g.withSibling(s); found && g.chance(50) {
		return other
	}
	r := []rune(s)
	r[len(r)-1-g.IntN(1+g.IntN(len(r)))] ^= 1
	return string(r)
}

// reversed leaves a row of mixed kinds as it is, since each of its places has its own meaning.
func reversed(v value) value {
	if v.Kind == mapKind || !slices.ContainsFunc(v.Items, func(item value) bool { return item.Kind != v.Items[0].Kind }) {
		v.Keys, v.Items = slices.Clone(v.Keys), slices.Clone(v.Items)
		slices.Reverse(v.Keys)
		slices.Reverse(v.Items)
	}
	return v
}

// cross gives step i an argument that another program passes in the same place.
func (g *generator) cross(i int) {
	for _, a := range pick(g.dice, g.donor).Args {
		if a.Value.contains(func(v value) bool { return v.Kind == refKind }) || g.chance(40) {
			continue
		}
		args := slices.Clone(g.program[i].Args)
		j := slices.IndexFunc(args, func(own argument) bool { return own.parameter == a.parameter && own.Keyword == a.Keyword })
		if e := g.program[i].entry; j >= 0 {
			args[j] = a
		} else if e != nil && slices.Contains(e.Parameters, a.parameter) && (a.Keyword != "" || slices.Index(e.Parameters, a.parameter) == len(args) && g.language != source.Python) {
			args = append(args, a)
		}
		g.program[i].Args = args
	}
}

// substitute has step i call another entry with the arguments that it has. A text that got far
// into a parser so comes from a reader that fails, or goes to the parser's sibling.
func (g *generator) substitute(i int) {
	s := g.program[i]
	if s.entry == nil || len(s.Args) == 0 {
		return
	}
	isUsed := g.program.contains(refTo(i))
	siblings := slices.DeleteFunc(slices.Clone(g.catalogue.entries), func(e *entry) bool {
		fits := slices.ContainsFunc(slices.Concat(e.Results, e.Kinds), func(made string) bool { return made != "" && g.catalogue.resultOf(s, made) == 0 })
		return e == s.entry || e.Owner != s.entry.Owner || len(e.Parameters) == 0 || isUsed && (!fits || g.language != source.Go && !slices.Contains(s.makes, e.Owner)) || !isUsed && e.weight == 0
	})
	e := pick(g.dice, siblings)
	if e == nil || !g.isWorthCalling(e) {
		return
	}
	passed := map[*parameter]value{}
	for j, p := range e.Parameters[:min(len(e.Parameters), len(s.Args))] {
		if a := s.Args[j]; !p.Rest && !p.Keywords && (g.language == source.Go && p.shape == a.parameter.shape || g.language != source.Go && p.Name == a.parameter.Name && p.shape.optionFor(a.Value) != nil) {
			passed[p] = a.Value
		}
	}
	if len(passed) == 0 {
		return
	}
	g.insertAt(i, func() {
		if args, ok := g.arguments(e, passed, false, 1); ok {
			s = step{Op: e.Op, Name: e.Name, On: s.On, Args: args, entry: e, makes: e.Results}
		}
		i = len(g.program)
	})
	g.program[i] = s
}

// share shows what a call has in common with its caller: it changes an argument or the result
// afterwards, and calls again.
func (g *generator) share(i int) {
	mayChange := func(a argument) bool { return a.Value.isContainer() || a.Value.Kind == recordKind || a.parameter.Rest }
	if e := g.program[i].entry; e == nil || len(g.program) >= longestProgram || !e.givesContainers && !slices.ContainsFunc(g.program[i].Args, mayChange) {
		g.varyArgument(i)
		return
	}
	if s := &g.program[i]; g.language == source.Go && len(s.Args) > 0 && s.Args[len(s.Args)-1].parameter.Rest && g.chance(60) {
		s.Lends = true
		return
	}
	args, held := slices.Clone(g.program[i].Args), []int(nil)
	g.insertAt(i, func() {
		for j, a := range args {
			if a.Value.isContainer() || a.Value.Kind == recordKind {
				g.program = append(g.program, step{Op: letOp, Args: []argument{{Value: a.Value, parameter: a.parameter.alone(a.Keyword)}}})
				args[j].Value, held = value{Kind: refKind, Step: len(g.program) - 1}, append(held, len(g.program)-1)
			}
		}
		i = len(g.program)
	})
	g.program[i].Args = args
	again := g.program[i]
	if e := again.entry; len(held) > 0 && (e.iterates || e.flows) && g.language != source.Go && g.chance(50) {
		g.program[i].Defers = true
		g.program = append(g.program, step{Op: alterOp, On: &value{Kind: refKind, Step: pick(g.dice, held)}}, step{Op: resumeOp, On: &value{Kind: refKind, Step: i}})
		return
	}
	if g.chance(40) {
		g.program = append(g.program, again)
		g.varyArgument(len(g.program) - 1)
	}
	op, changed := pick(g.dice, []operation{alterOp, scrambleOp, either(g.language == source.Go, appendOp, alterOp)}), pick(g.dice, append(held, i))
	g.program = append(g.program, step{Op: op, On: &value{Kind: refKind, Step: changed}, Fills: changed == i}, again)
}

// stop has the iterator of step i wait, before its first item or after it.
func (g *generator) stop(i int) {
	g.program[i].Defers = g.language != source.Go && g.chance(35)
	g.program[i].Pauses = !g.program[i].Defers
}

// interleave stops the iterator of step i, and uses its source before it goes on.
func (g *generator) interleave(i int) bool {
	s := g.program[i]
	if s.entry == nil || !s.entry.iterates || s.Pauses || s.Defers {
		return false
	}
	if g.stop(i); s.On != nil {
		g.use(*s.On, s.entry.Owner)
	}
	g.program = append(g.program, step{Op: resumeOp, On: &value{Kind: refKind, Step: i}})
	return true
}

// straddle has step i come while an iterator over its receiver is under way.
func (g *generator) straddle(i int) bool {
	s := g.program[i]
	if s.entry == nil || s.On == nil {
		return false
	}
	e, started := g.method(s.entry.Owner, func(e *entry) int { return oneIf(e.iterates) }), -1
	g.insertAt(i, func() {
		if e != nil && g.call(e, s.On, nil, deepest) {
			started = len(g.program) - 1
			g.stop(started)
		}
	})
	if started >= 0 {
		g.program = append(g.program, step{Op: resumeOp, On: &value{Kind: refKind, Step: started}})
	}
	return started >= 0
}

// derive has one of the program's objects be of a subclass.
func (g *generator) derive() bool {
	i := g.IntN(len(g.program))
	s := &g.program[i]
	if !g.leanings.toSubclasses || s.entry == nil || s.Op != newOp && !s.entry.OfClass {
		return false
	}
	s.Derived = true
	return true
}
