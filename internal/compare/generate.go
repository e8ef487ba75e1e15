package compare

import (
	"slices"
	"strconv"

	"continuous-refactoring/internal/source"
)

// generator writes programs.
type generator struct {
	dice
	language  source.Language
	catalogue *catalogue
	literals  *literals
	leanings  leanings
	// heard are texts that calls gave, and telling those that found ways through the change.
	heard, telling []string
	clues          []clue
	// These say that a callback has been passed one.
	isHandedFunctions, isHandedLists bool
	// made holds, by type, programs that have made an object of it.
	made map[string][]program
	// deadlocks counts the programs that stalled in a callback, and slowRuns those that did on a large number.
	deadlocks, slowRuns int

	// The rest is about the program in hand.
	program program
	// donor is another that it may take from, and focus the entry that it is about. Both may be nil.
	donor     program
	focus     *entry
	entry     *entry
	parameter *parameter
	cursor    int
	// scalars and callbacks are those that it has used.
	scalars, callbacks []value
	// structs are the types of the caller's structs in it.
	structs []string
	// keys are those of its maps outside Go.
	keys []string
}

const longestProgram, mostDeadlocks = 24, 2

func (g *generator) begin(p program) {
	g.program, g.scalars, g.callbacks, g.structs, g.entry, g.parameter = p.clone(), nil, nil, nil, &entry{}, nil
	g.keys = nil
	p.contains(func(v value) bool {
		for _, key := range either(v.Kind == mapKind && g.language != source.Go, v.Keys, nil) {
			g.keys = append(g.keys, key.Text)
		}
		if v.isScalar() {
			g.scalars = append(g.scalars, v)
		} else if v.Kind == funcKind && !v.reenters() {
			g.callbacks = append(g.callbacks, v)
		} else if isCallersStruct(v.Type) {
			g.structs = append(g.structs, v.Type)
		}
		return false
	})
}

// replay writes a call as a test made it.
func (g *generator) replay(e *entry, call map[*parameter]value) program {
	g.begin(nil)
	g.call(e, nil, call, 0)
	return g.observed()
}

// around writes a program that calls e.
func (g *generator) around(e *entry) program {
	if g.focus, g.donor = e, nil; e.Owner != "" && g.chance(12) {
		return g.workout(e)
	}
	if g.chance(15) {
		if p := g.withFiles(e); p != nil {
			return p
		}
	}
	if g.begin(nil); g.chance(g.catalogue.configures(10)) {
		g.configure()
	}
	var on *value
	if e.Owner != "" {
		object := g.object(e.Owner, 0)
		if on = &object; object.Kind != refKind {
			return nil
		}
		for range g.IntN(1 + g.IntN(9)) {
			g.use(object, e.Owner)
		}
	}
	if !g.call(e, on, nil, 0) {
		return nil
	}
	for g.chance(25) {
		g.extend()
	}
	return g.observed()
}

// passedBefore gives what the program has passed for a parameter like p, if anything.
func (g *generator) passedBefore(p *parameter) (v value, found bool) {
	count := 0
	for _, s := range g.program {
		for _, a := range s.Args {
			if a.Value.isScalar() && a.parameter.isLike(p) && p.shape.optionFor(a.Value) != nil {
				if count++; g.IntN(count) == 0 {
					v = a.Value
				}
			}
		}
	}
	return v, count > 0
}

// use calls one of an object's methods.
func (g *generator) use(object value, owner string) {
	// Those that take something are the ones that fill it.
	e := g.method(owner, func(e *entry) int { return 1 + oneIf(len(e.Parameters) > 0) + e.weight/2 + e.affinity })
	if e != nil && len(g.program) < longestProgram+4 && g.isWorthCalling(e) {
		g.call(e, &object, nil, 1)
	}
}

// method gives nil if a type has none of any weight.
func (g *generator) method(owner string, weight func(*entry) int) *entry {
	methods := g.catalogue.methods[owner]
	if len(methods) == 0 {
		return nil
	}
	e := methods[weighted(g.dice, methods, weight)]
	return either(weight(e) > 0, e, nil)
}

func (g *generator) isWorthCalling(e *entry) bool {
	const mostStalls, callsForAStall = 3, 300
	return e.stalls < mostStalls+e.agreed/callsForAStall && g.IntN(1+e.noisy+e.agreed) <= e.agreed
}

// observed ends the program with a few questions to the objects in it.
func (g *generator) observed() program {
	const most = 4
	g.leaveAll()
	if g.furnish(); len(g.program) > 1 && g.chance(either(g.leanings.toReentry, 25, 6)) && g.program.contains(func(v value) bool { return v.Kind == funcKind }) {
		g.reenter()
	}
	end := len(g.program)
	for range 1 + g.IntN(most) {
		objects := g.objects()
		if len(objects) == 0 {
			break
		}
		object := objects[len(objects)-1-g.IntN(1+g.IntN(len(objects)))]
		e := g.method(g.typeOf(object), func(e *entry) int {
			return (1 + e.affinity) * either(len(e.Parameters) == 0 || e.isOfFunction(), 4*oneIf(e.Name != enterMethod), oneIf(len(e.Parameters) == 1 && e.Op == callOp && e.affinity > 0))
		})
		isAsked := func(s step) bool { return s.entry == e && s.On.Step == object.Step }
		if e != nil && g.isWorthCalling(e) && !slices.ContainsFunc(g.program[end:], isAsked) && g.call(e, &object, nil, deepest) {
			// What a function remembers shows the second time.
			if g.program[len(g.program)-1].isQuestion = !e.isOfFunction(); e.isOfFunction() && g.chance(50) {
				g.program = append(g.program, g.program[len(g.program)-1])
			}
		}
	}
	return g.program
}

// affordable makes large numbers much rarer with each stall, which costs as much as thousands of programs.
func (g *generator) affordable(p program) program {
	if g.IntN(1<<min(3*g.slowRuns, 20)) > 0 {
		return p.rewritten(tamed)
	}
	return p
}

// objects gives the program's results that have methods.
func (g *generator) objects() (refs []value) {
	for i, s := range g.program {
		for result, made := range s.makes {
			if len(g.catalogue.methods[made]) > 0 {
				refs = append(refs, value{Kind: refKind, Step: i, Result: result})
			}
		}
	}
	return refs
}

func tamed(v value) value {
	if v.isLarge() {
		v.Text = strconv.Itoa(len(v.Text))
	} else if v.mayBeSlow() {
		v.Text = manyDigits().ReplaceAllString(exponent().ReplaceAllString(v.Text, "${1}2"), "")
	}
	return v
}

// call adds a step, and before it those that make its receiver and its arguments. passed is
// nil, or the very arguments to use.
func (g *generator) call(e *entry, on *value, passed map[*parameter]value, depth int) bool {
	if on == nil && e.Owner != "" {
		object := g.object(e.Owner, depth+1)
		if on = &object; object.Kind != refKind {
			return false
		}
	}
	if e.Op == leaveOp {
		g.enter(*on, e.Owner)
	}
	vary := passed == nil
	if vary {
		passed = pick(g.dice, e.calls)
	}
	args, ok := g.arguments(e, passed, vary, depth)
	if ok {
		g.program = append(g.program, step{Op: e.Op, Name: e.Name, On: on, Args: args, entry: e, makes: e.mayMake()})
	}
	return ok
}

func (g *generator) arguments(e *entry, passed map[*parameter]value, vary bool, depth int) (args []argument, ok bool) {
	g.cursor = g.Int()
	// Each that is left out takes those after it along, so the last would hardly ever be given.
	skipped, givesAll := false, g.chance(25)
	for _, p := range e.Parameters {
		g.entry, g.parameter = e, p
		v, given := passed[p]
		switch {
		case !given && (p.Optional && (!vary || g.chance(either(p.guessed, 90, either(givesAll, 0, 60)))) || p.shape.isEmpty()):
			v = value{Kind: unknownKind}
		case !given || vary && g.chance(12):
			v = g.fresh(p.shape, 0)
		}
		if same, found := g.passedBefore(p); found && vary && e.Owner != "" && v.Kind != unknownKind && g.chance(55) {
			v = same
		} else if earlier, found := g.earlier(&shape{Kind: v.Kind, Type: v.Type}); found && vary && e.Owner != "" && v.isScalar() {
			v = earlier
		} else if vary && (given || g.language != source.Go) && v.Kind != unknownKind && g.chance(20+40/len(e.Parameters)-10*depth) {
			v = g.mutated(v, p.shape, 0)
		}
		if vary && e.Owner != "" && g.language != source.Go && g.chance(25) {
			v = g.asHeld(v, p.shape)
		}
		if v.isScalar() {
			g.scalars = append(g.scalars, v)
		} else if depth > 1 && p.Optional && g.language != source.Go && v.contains(func(v value) bool { return v.Kind == objectKind }) {
			v = value{Kind: unknownKind} // Objects within objects within objects cost much, and mean little.
		}
		if v, ok = g.resolved(v, depth); !ok && p.shape != nil && p.shape.Nullable {
			v = value{Kind: nullKind}
		} else if !ok && !p.Optional {
			return nil, false
		} else if !ok || skipped && !p.Named && !p.Keywords {
			skipped = skipped || !p.Rest && !p.Named
			continue
		}
		args = append(args, g.spread(v, p, vary)...)
	}
	return args, true
}

// spread gives the arguments that a value makes. It may give a container a name first, so that
// later steps can use it again.
func (g *generator) spread(v value, p *parameter, vary bool) (args []argument) {
	if !p.Rest && !p.Keywords {
		if vary && v.isContainer() && g.chance(20) {
			g.program = append(g.program, step{Op: letOp, Args: []argument{{Value: v, parameter: p}}})
			v = value{Kind: refKind, Step: len(g.program) - 1}
		}
		return []argument{{v, either(p.Named, p.Name, ""), p}}
	}
	for i, item := range v.Items {
		if args = append(args, argument{Value: item, parameter: p}); p.Keywords && i < len(v.Keys) {
			args[i].Keyword = v.Keys[i].Text
		}
	}
	return args
}

// resolved makes the objects that v stands for.
func (g *generator) resolved(v value, depth int) (_ value, ok bool) {
	if !v.contains(func(v value) bool { return v.Kind == objectKind || v.Kind == unknownKind }) {
		return v, true
	}
	ok = true
	return v.withFewObjects(depth).rewritten(func(v value) value {
		if v.Kind == objectKind {
			v = g.object(either(v.Text != "" && g.catalogue.makers[v.Type] == nil, v.Text, v.Type), depth+1)
		}
		ok = ok && v.Kind != unknownKind
		return v
	}), ok
}

// object gives a reference to one of a type, or a value of unknownKind.
func (g *generator) object(of string, depth int) value {
	find := func(from int) (value, bool) {
		var found []value
		for i := from; i < len(g.program); i++ {
			if result := g.catalogue.resultOf(g.program[i], of); result >= 0 {
				found = append(found, value{Kind: refKind, Step: i, Result: result})
			}
		}
		if from > 0 && found != nil {
			return found[len(found)-1], true
		}
		return pick(g.dice, found), found != nil
	}
	start := len(g.program)
	if v, found := find(0); found && (g.chance(35) || depth >= deepest || start >= longestProgram) {
		return v
	}
	known, makers, literal := pick(g.dice, g.made[of]), g.catalogue.makers[of], g.catalogue.shapes[of]
	if implementer := g.implementer(of); implementer != nil {
		known, makers, literal = nil, nil, implementer
	}
	switch maker := pick(g.dice, makers); {
	case depth > deepest || g.nilPointer(of):
	case known != nil && g.chance(60) && start+len(known) <= longestProgram:
		g.program = append(g.program, known.rewritten(withoutReentry).shifted(0, start)...)
	case literal != nil && literal.Kind != objectKind && (maker == nil || !literal.Opaque && g.chance(40)):
		if v, ok := g.resolved(g.built(literal, 0), depth); ok {
			if v.isContainer() && literal.Nullable && v.Type[0] != '*' && g.chance(15) { // That is what `var` declares.
				v = value{Kind: nullKind, Type: v.Type}
			}
			g.program = append(g.program, step{Op: letOp, Args: []argument{{Value: v, parameter: &parameter{shape: literal}}}, makes: []string{literal.Object}})
		}
	case maker != nil:
		// One that needs no such object itself ends the search sooner.
		if other := pick(g.dice, makers); other.Owner == "" || !g.isWorthCalling(maker) {
			maker = other
		}
		g.call(maker, nil, nil, depth)
	}
	if v, found := find(start); found {
		return v
	}
	return value{Kind: unknownKind}
}

// nilPointer now and then adds a step that gives one of a type, if Go's old code expects that.
func (g *generator) nilPointer(of string) bool {
	if len(g.leanings.askedForNil) == 0 || !g.chance(10) {
		return false
	}
	s := g.catalogue.shapeNamed(pick(g.dice, g.leanings.askedForNil))
	fits := s != nil && (s.Object == of || slices.Contains(s.Kinds, of))
	if fits {
		none := argument{Value: value{Kind: nullKind, Type: "*" + s.Type}, parameter: &parameter{shape: s}}
		g.program = append(g.program, step{Op: letOp, Args: []argument{none}, makes: []string{s.Object}})
	}
	return fits
}

// implementer now and then gives a type to write down for a Go interface. One that the program has comes
// first, since a type's methods mostly expect others of it.
func (g *generator) implementer(of string) *shape {
	all := g.catalogue.implementers[of]
	for _, s := range g.program {
		if s.Op == letOp && slices.Contains(all, s.Args[0].parameter.shape) && g.chance(90) {
			return s.Args[0].parameter.shape
		}
	}
	return either(len(all) > 0 && g.IntN(len(all)+len(g.catalogue.makers[of])) < len(all), pick(g.dice, all), nil)
}
