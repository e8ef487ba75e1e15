package compare

import "slices"

// This file writes programs that are much like one that has run.

// varied writes a program that is much like p.
func (g *generator) varied(p program) program {
	g.begin(p)
	for _, s := range p {
		if s.entry != nil && len(s.entry.literals) > 0 && (g.focus == nil || s.entry.weight > 0) {
			g.focus = s.entry
		}
	}
	// Programs grow as they are varied, and in a long one a change seldom falls where it matters.
	for trims := g.IntN(1 + len(p)/2); trims > 0 && len(g.program) > 4 && g.chance(70); trims-- {
		if i := g.IntN(len(g.program) - 1); !g.program.contains(refTo(i)) {
			g.program = g.program.without(i)
		}
	}
	for more := true; more && len(g.program) > 0; more = g.chance(50) {
		i := len(g.program) - 1 - g.IntN(1+g.IntN(len(g.program)))
		switch choice := g.IntN(100); {
		case choice >= 70 && g.setVariables(i):
		case g.leanings.toInterleaving && g.chance(25) && g.interleave(i):
		case g.leanings.toLongLists && g.chance(15) && g.detour(i):
		case g.leanings.toParts && g.chance(10):
			g.rename()
		case g.leanings.toHeights && g.chance(3):
			g.addHeights()
		case g.program[i].compares() && g.chance(30):
			g.twin(i)
		case choice < 6 && g.adjust(i):
		case choice < g.catalogue.configures(3):
			g.insertAt(either(g.chance(75), 0, i), g.configure)
		case choice < 15 && g.wait(i+g.IntN(2)):
		case choice < 20 && g.moveDates():
		case choice >= 95 && g.pipe():
		case choice >= 45 && choice < 48 && g.remark(i):
		case choice < 48:
			g.varyArgument(g.stepWithArguments())
		case choice < 53:
			g.splice(i)
		case choice < 58 && g.fork(i):
		case choice < 56:
			g.repeat(i)
		case choice < 58:
			g.rename()
		case choice < 60 && g.detour(i):
		case choice < 62:
			g.prepare(i)
		case choice < 66:
			g.cross(g.stepWithArguments())
		case choice < 71:
			g.substitute(g.stepWithArguments())
		case choice < 76:
			g.twin(i)
		case choice < 80:
			g.share(i)
		case choice < 84 && (g.interleave(i) || g.straddle(i)):
		case choice == 84 && g.persist(i):
		case choice < 86 && g.derive():
		case choice < 88 && len(g.program.without(i)) > 0:
			g.program = g.program.without(i)
		case choice < 93: // Something happens in between.
			g.insertAt(i, g.extend)
		default:
			g.extend()
		}
	}
	return g.observed()
}

// insertAt has write add its steps before step i.
func (g *generator) insertAt(i int, write func()) {
	rest := g.program[i:]
	g.program = slices.Clip(g.program[:i])
	write()
	g.program = append(g.program, rest.shifted(i, len(g.program)-i)...)
}

// stepWithArguments favours those that have something in them to change.
func (g *generator) stepWithArguments() int {
	return weighted(g.dice, g.program, func(s step) int {
		switch {
		case slices.ContainsFunc(s.Args, func(a argument) bool { return a.Value.Kind != refKind }):
			return 4
		case s.entry != nil && len(s.entry.Parameters) > 0:
			return 1
		}
		return 0
	})
}

func (g *generator) varyArgument(i int) {
	s := g.program[i]
	if s.entry != nil && (len(s.Args) == 0 || g.chance(12)) {
		// Other arguments may be given, or left out.
		passed := map[*parameter]value{}
		for _, a := range s.Args {
			if !a.parameter.Rest && !a.parameter.Keywords && g.chance(80) {
				passed[a.parameter] = a.Value
			}
		}
		g.replaceArguments(i, func() ([]argument, bool) { return g.arguments(s.entry, passed, true, 1) })
		return
	}
	if len(s.Args) == 0 {
		return
	}
	g.replaceArguments(i, func() ([]argument, bool) {
		args := slices.Clone(s.Args)
		a := &args[weighted(g.dice, args, g.interestOf)]
		if g.parameter, g.cursor = a.parameter, g.Int(); s.entry != nil {
			g.entry = s.entry
		}
		var ok bool
		a.Value, ok = g.resolved(g.mutated(a.Value, a.parameter.alone(a.Keyword).shape, 0), 1)
		return args, ok
	})
}

// interestOf is how much there is to vary in an argument.
func (g *generator) interestOf(a argument) int {
	interest := 4
	switch a.Value.Kind {
	case boolKind, refKind, nullKind, undefinedKind:
		interest = 1
	case textKind, bytesKind, listKind, mapKind, recordKind:
		interest = 6
	}
	if g.leanings.words[a.parameter.Name] {
		interest *= 2
	}
	return interest
}

func (g *generator) replaceArguments(i int, write func() ([]argument, bool)) {
	var args []argument
	var ok bool
	before := len(g.program)
	if g.insertAt(i, func() { args, ok = write() }); ok {
		i += len(g.program) - before
		replaced := g.program[i].Args
		if g.program[i].Args = args; len(replaced) == len(args) && g.chance(50) {
			g.follow(replaced, args)
		}
	}
}

// follow changes the other steps' arguments as one step's have been, so that keys that met still do.
func (g *generator) follow(before, after []argument) {
	for j, was := range before {
		now := after[j].Value
		if !was.Value.isScalar() || now.Kind != was.Value.Kind || now.Text == was.Value.Text || now.Kind == boolKind {
			continue
		}
		for _, s := range g.program {
			for k, a := range s.Args {
				if a.Value.Kind == now.Kind && a.Value.Type == now.Type && a.Value.Text == was.Value.Text && a.parameter.isLike(was.parameter) {
					s.Args[k].Value = now
				}
			}
		}
	}
}

// extend adds a step that builds on those before it.
func (g *generator) extend() {
	if len(g.program) == 0 || len(g.program) >= longestProgram {
		return
	}
	i := g.IntN(len(g.program))
	switch s, choice := g.program[i], g.IntN(10); {
	case choice < 6 && len(s.makes) > 0 && len(g.catalogue.methods[s.makes[0]]) > 0:
		g.use(value{Kind: refKind, Step: i}, s.makes[0])
	case s.entry == nil || choice < 2 && s.entry.givesContainers:
		// A caller may change what it was given, or what it gave.
		g.program = append(g.program, step{Op: alterOp, On: &value{Kind: refKind, Step: i}})
		fallthrough
	case choice < 8:
		if again := pick(g.dice, g.program); again.entry != nil {
			g.program = append(g.program, again)
		}
	default:
		g.call(s.entry, s.On, nil, 1)
	}
}
