package compare

import (
	"slices"
	"strconv"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// workout calls a few methods of a small object many times with the same few keys, which is
// what fills a cache, wraps a ring, or rebalances a tree.
func (g *generator) workout(e *entry) program {
	g.begin(nil)
	object := g.object(e.Owner, 1)
	if object.Kind != refKind {
		return nil
	}
	methods, made := g.catalogue.methods[e.Owner], len(g.program)
	few := []*entry{e, pick(g.dice, methods), pick(g.dice, methods), pick(g.dice, methods)}
	few = slices.DeleteFunc(few, func(m *entry) bool { return m != e && (g.chance(40) || m.Op == setOp || !g.isWorthCalling(m)) })
	if filler := pick(g.dice, methods); len(filler.Parameters) > 0 {
		few = append(few, filler, filler)
	}
	for range 6 + g.IntN(30) {
		g.call(pick(g.dice, few), &object, nil, deepest)
	}
	keys := 3 + g.IntN(8)
	small := func(v value) value {
		if v.Kind == intKind {
			v.Text = strconv.Itoa(1 + g.IntN(keys))
		}
		return v
	}
	letter := func(v value) value {
		if v = small(v); v.Kind == textKind {
			v.Text = string(rune('a' + g.IntN(keys)))
		}
		return v
	}
	g.program = slices.Concat(g.program[:made].rewritten(small), g.program[made:].rewritten(letter))
	return g.observed()
}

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
		if model.Kind != a.Value.Kind || model.Type != a.Value.Type {
			return nil, false
		} else if model.Kind != refKind {
			a.Value = g.nudged(model)
			return args, true
		}
		again := g.program[model.Step]
		if !slices.Equal(again.makes, g.program[a.Value.Step].makes) || len(again.Args) == 0 {
			return nil, false
		}
		again.Args = slices.Clone(again.Args)
		changed := &again.Args[g.IntN(len(again.Args))].Value
		*changed, g.program = g.nudged(*changed), append(g.program, again)
		a.Value = value{Kind: refKind, Step: len(g.program) - 1, Result: model.Result}
		return args, true
	})
}

func (g *generator) nudged(v value) value {
	if r := []rune(v.Text); v.Kind == textKind && len(r) > 0 && g.chance(60) {
		r[len(r)-1-g.IntN(1+g.IntN(len(r)))] ^= 1
		v.Text = string(r)
	} else if v.isScalar() || v.isContainer() {
		return g.mutated(v, nil, 1)
	}
	return v
}

// reenter has a callback use an object of the program, as a listener that unsubscribes does.
func (g *generator) reenter() {
	const mostDeadlocks = 2
	i := g.IntN(len(g.program))
	if len(g.program[i].makes) == 0 || g.deadlocks >= mostDeadlocks {
		return
	}
	e, before := pick(g.dice, g.catalogue.methods[g.program[i].makes[0]]), g.program
	if e == nil || e.Op != callOp {
		return
	}
	args, ok := g.arguments(e, pick(g.dice, e.calls), true, deepest)
	call := []value{{Kind: refKind, Step: i}, textValue(e.Name)}
	for _, a := range args {
		if a.Keyword == "" {
			call, ok = append(call, a.Value), ok && !a.Value.contains(func(v value) bool { return v.Kind == refKind })
		}
	}
	g.program = before.rewritten(func(v value) value {
		if ok && v.Kind == funcKind && v.Text != byOrder && g.chance(60) {
			v.Keys = call
		}
		return v
	})
}

var namesFile = text.Regexp(`(?i)^(.*path|.*file_?name|file|fn|src)$`)

// withFile calls e on the sample file, with text of the project's own in it.
func (g *generator) withFile(e *entry) program {
	var names []string
	for _, p := range e.Parameters {
		names = append(names, p.Name)
	}
	if g.language == source.Go && e.function != nil {
		names = nil
		for _, p := range e.function.Parameters() {
			names = append(names, p.Name)
		}
	}
	i := slices.IndexFunc(names, namesFile().MatchString)
	if i < 0 || i >= len(e.Parameters) || e.Parameters[i].shape.optionFor(textValue("")) == nil && g.language == source.Go {
		return nil
	}
	g.begin(nil)
	g.entry, g.cursor = e, g.Int()
	content := g.freshText()
	for _, v := range pick(g.dice, e.calls) {
		if v.Kind == textKind && len(v.Text) > len(content) {
			content = v.Text
		}
	}
	g.program = program{{Op: writeOp, Args: []argument{{Value: textValue(content), parameter: &parameter{shape: &shape{Kind: textKind}}}}}}
	if !g.call(e, nil, map[*parameter]value{e.Parameters[i]: textValue(sampleFile)}, 0) {
		return nil
	}
	return g.observed()
}

// configure calls a few of the functions that give nothing, and so may set something for the whole package.
func (g *generator) configure() {
	setters := slices.DeleteFunc(slices.Clone(g.catalogue.entries), func(e *entry) bool {
		return e.Owner != "" || e.Op != callOp || e.Borrowed || !setsSomething().MatchString(e.shortName())
	})
	for range min(len(setters), 1+g.IntN(3)) {
		if e := pick(g.dice, setters); g.isWorthCalling(e) {
			g.call(e, nil, nil, 1)
		}
	}
}

var setsSomething = text.Regexp(`(?i)^(set|enable|disable|register|use|configure|reset|add)`)

// composed puts a text together from those that the program has used, as "--" and a name make a flag.
func (g *generator) composed() (s string) {
	for range 2 + g.IntN(3) {
		if earlier := pick(g.dice, g.scalars); len(earlier.Text) < 20 && g.chance(40) {
			s += earlier.Text
		} else if near := pick(g.dice, g.literals.near).Text; len(near) < 4 {
			s += pick(g.dice, []string{near, near, "-", ".", "/", "="})
		}
	}
	return s
}
