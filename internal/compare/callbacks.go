package compare

import (
	"cmp"
	"slices"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file makes the functions that a caller passes, and what JavaScript waits for.

var (
	ordering = text.Regexp(`(?i)^(cmp|compar|less|sort)`)
	// iterating matches what hands a key and a value to its callback, an iterator included.
	iterating = text.Regexp(`^$|Range|Each|All|Walk|Iter|Filter|Scan|scend|Visit|Pick|Omit|Delete|Find|Reverse|Backward`)
)

var namesReceiver = text.Regexp(`^(context|ctx|thisArg|thisp|scope|self)$`)

// callback may give one that the program has used. The drivers make one function of equal ones.
func (g *generator) callback(s *shape, depth int) value {
	if again := pick(g.dice, g.callbacks); again.Kind == funcKind && again.Type == s.Type && !s.Orders && g.chance(40) {
		return again
	}
	if written := pick(g.dice, s.Samples); written.isWritten() && g.chance(either(g.leanings.toThrowing, 40, 70)) {
		return written
	}
	v := g.freshCallback(s, depth)
	v.Bound = g.leanings.toReceivers || g.language == source.JavaScript && slices.ContainsFunc(g.entry.Parameters, func(p *parameter) bool { return namesReceiver().MatchString(p.Name) })
	g.callbacks = append(g.callbacks, v)
	return v
}

func (g *generator) freshCallback(s *shape, depth int) value {
	v := value{Kind: funcKind, Type: s.Type, Text: pick(g.dice, []string{fromTable, fromTable, withArgument})}
	switch {
	case s.Orders || g.language != source.Go && g.parameter != nil && ordering().MatchString(g.parameter.Name):
		if v.Text = byOrder; g.language != source.Go && g.chance(40) {
			v.Items = []value{{Kind: nullKind}}
		}
	case g.language == source.Go:
		v.Text = either(s.Echoes, v.Text, fromTable)
		if len(s.Uses) > 0 && g.deadlocks < mostDeadlocks && g.chance(30) {
			v.Keys = []value{textValue(pick(g.dice, s.Uses))}
		}
		for range 3 {
			v.Items = append(v.Items, g.answer(s.results, depth)...)
		}
	case g.language == source.Python && g.parameter != nil && namesFactory().MatchString(g.parameter.Name) && g.chance(70):
		v.Text, v.Items = makesNew, []value{{Kind: nameKind, Text: g.plainClass()}}
	default:
		v.Text = pick(g.dice, []string{v.Text, v.Text, v.Text, v.Text, withArgument, throws, either(g.language == source.JavaScript, later, withArgument)})
		if g.leanings.toThrowing && g.chance(25) {
			v.Text = throws
		}
		results := pick(g.dice, []*shape{{Kind: intKind}, {Kind: boolKind}, {Kind: textKind}})
		if depth < deepest && slices.ContainsFunc(g.catalogue.askedAbout, func(s *shape) bool { return s.Kind == funcKind }) && g.chance(20) {
			results = &shape{Kind: funcKind}
		}
		if g.leanings.toOrders && v.Text != throws {
			v.Text, results = fromTable, &shape{Kind: intKind}
		}
		v.Items = []value{g.fresh(results, depth+1), g.fresh(results, depth+1), g.fresh(results, depth+1)}
		if g.leanings.toEmpty && !g.leanings.toOrders && g.chance(30) {
			v.Items[g.IntN(3)] = value{Kind: either(g.language == source.Python || g.chance(30), nullKind, undefinedKind)}
		}
		if v.Text == throws { // The code may catch one of these, meaning its own.
			errors := append([]string{"KeyError", "ValueError", "IndexError", "OSError"}, slices.Repeat(g.leanings.caught, 3)...)
			if v.Items = []value{textValue(pick(g.dice, errors))}; g.leanings.toCauses && g.chance(60) {
				v.Items = append(v.Items, textValue(pick(g.dice, []string{"__cause__", "__context__"})), textValue(pick(g.dice, errors)))
			}
		} else if g.language == source.JavaScript {
			return g.scriptCallback(v, depth)
		}
	}
	return v
}

var namesFactory = text.Regexp(`(?i)factory|^(make|create|new)_|maker$`)

// plainClass names one that takes no argument: list, or one of the project's.
func (g *generator) plainClass() string {
	names := []string{"builtins:list"}
	for _, e := range g.catalogue.entries {
		if e.Op == newOp && !slices.ContainsFunc(e.Parameters, func(p *parameter) bool { return !p.Optional }) {
			names = append(names, e.Name)
		}
	}
	return pick(g.dice, names)
}

// answer gives the results of one call to a callback of Go's. One that gives no object gives an error, if it can.
func (g *generator) answer(results []*shape, depth int) (items []value) {
	lacksObject := false
	for _, result := range results {
		item := value{Kind: nullKind}
		switch {
		case result.Type == "error" && lacksObject:
			item = value{Kind: objectKind, Type: result.Object}
		case result.Type != "error" || g.chance(50):
			item = g.fresh(result, depth+1)
		}
		lacksObject = lacksObject || item.Kind == nullKind && result.Kind != listKind && result.Kind != mapKind
		items = append(items, item)
	}
	return items
}

// scriptCallback may make one of JavaScript's that ends later, or that ends by calling a function
// that it is handed, as a queue's worker does.
func (g *generator) scriptCallback(v value, depth int) value {
	switch {
	case g.isHandedFunctions && g.chance(50):
		v.Text = pick(g.dice, []string{continues, continuesLater, continuesLater})
		v.Items = pick(g.dice, [][]value{nil, {{Kind: nullKind}, v.Items[0]}, {{Kind: nullKind}, v.Items[0]}, {scriptError}})
	case g.isHandedLists && g.leanings.toReentry && g.chance(15):
		v.Text, v.Items = lengthens, nil
	case !g.leanings.toPromises || g.chance(65):
	case g.chance(40):
		v.Text = slowly
	default:
		v.Text, v.Items[g.IntN(len(v.Items))] = fromTable, g.promise(depth)
	}
	return v
}

// The texts of the values of madeKind that stand for promises. A thenable is no Promise, and has only `then`.
const resolved, rejected, thenable = "Promise.resolve", "Promise.reject", "thenable"

func (g *generator) promise(depth int) value {
	v := value{Kind: madeKind, Text: pick(g.dice, []string{resolved, rejected, either(g.leanings.toThenables, thenable, resolved)})}
	if v.Items = []value{g.fresh(&shape{Kind: intKind}, depth+1)}; v.Text == rejected {
		v.Items[0] = scriptError
	}
	return v
}

// withoutReentry is for the start of a program, whose callbacks may use a step that was cut off.
func withoutReentry(v value) value {
	if v.Kind == funcKind && len(v.Keys) > 1 {
		v.Keys = nil
	}
	return v
}

var empties = text.Regexp(`(?i)^_*(del|remove|off|un(sub|set|reg)|reset|clear|cancel|abort|stop|pop|discard|hide|disable)`)

// reenter has callbacks use an object of the program. Any may be asked how it stands, but only some
// are meant to be changed from there, as by a listener that unsubscribes.
func (g *generator) reenter() {
	object := pick(g.dice, g.objects())
	if object.Kind != refKind || g.deadlocks >= mostDeadlocks {
		return
	}
	g.begin(g.program)
	before := g.program
	e := g.method(g.typeOf(object), func(e *entry) int {
		return oneIf(e.Op == callOp && (g.leanings.toReentry || e.onlyAsks())) * (10 + e.weight + e.affinity + 80*oneIf(empties().MatchString(e.Name)) + 60*oneIf(fills().MatchString(e.Name)))
	})
	if e == nil {
		return
	}
	args, ok := g.arguments(e, pick(g.dice, e.calls), true, deepest)
	call := []value{object, textValue(e.Name)}
	for _, a := range args {
		if key := pick(g.dice, g.scalars); key.Kind == a.Value.Kind && key.Type == a.Value.Type && !cmp.Or(a.parameter.shape.optionFor(key), &shape{}).closed && g.chance(60) {
			a.Value = key
		}
		if a.Keyword == "" {
			call, ok = append(call, a.Value), ok && !a.Value.contains(isRef) && !a.parameter.guessed
		}
	}
	g.program = before.rewritten(func(v value) value {
		if ok && v.Kind == funcKind && v.Text != byOrder && !v.isWritten() && g.chance(60) {
			v.Keys = call
		}
		return v
	})
}

// lazy is for a place that takes a value or a function. That is mostly one which gives such a value.
func (g *generator) lazy(function, whole *shape, depth int) value {
	others := slices.DeleteFunc(slices.Clone(whole.options), func(option *shape) bool { return option.Kind == funcKind || option.isNone() })
	if len(others) == 0 {
		return g.callback(function, depth)
	}
	return value{Kind: funcKind, Text: fromTable, Items: []value{g.fresh(union(others...), depth+1)}}
}
