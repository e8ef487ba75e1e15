package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file finds what may be passed to a function that takes any arguments, and passes keywords that a call leaves out.

var forwarding = text.Regexp(`(\w+)\(((?:[^()]|\([^()]*\))*)\*\*(\w+)`)

// addForwarded adds the keywords that a function of Python's only hands on, by the defaults of the one that gets them.
func (in inference) addForwarded(p *parameter) {
	fn, functions := in.entry.function, in.probes[oldSide].functions
	keywords := p.shape.optionFor(value{Kind: mapKind})
	if fn == nil || keywords == nil {
		return
	}
	for _, call := range forwarding().FindAllStringSubmatch(fn.File.Content[fn.Body:fn.End], -1) {
		i := slices.IndexFunc(functions, func(callee *source.Function) bool {
			return callee != nil && nameOf(callee) == call[1] && callee.Outer == nil
		})
		if i < 0 || call[3] != p.Name {
			continue
		}
		for _, taken := range writtenParameters(functions[i]) {
			if taken.Default != nil && keywords.field(taken.Name) == nil && !slices.Contains(identifier().FindAllString(call[2], -1), taken.Name) {
				f := &field{Name: taken.Name, shape: union()}
				f.shape.learn(*taken.Default)
				keywords.Fields = append(keywords.Fields, f)
			}
		}
	}
}

// addClashing adds the names that a new function takes beside the keywords that it is handed.
func (in inference) addClashing(p *parameter) {
	keywords := p.shape.optionFor(value{Kind: mapKind})
	for _, fn := range in.probes[newSide].functions {
		if keywords == nil || in.entry.weight == 0 || !in.edits.functions[fn] || !in.scope.oneSided[fn.Name] || !strings.Contains(fn.File.Content[fn.Start:fn.Body], "**") {
			continue
		}
		for _, name := range takenKeywords(fn) {
			isTaken := slices.ContainsFunc(in.entry.Parameters, func(other *parameter) bool { return other.Name == name })
			if !isTaken && keywords.field(name) == nil {
				keywords.Fields = append(keywords.Fields, &field{Name: name, shape: union(&shape{Kind: intKind})})
			}
		}
	}
}

// addKeyword has step i of Python's pass one more, and leaves the rest of its call as it is. The edited lines mostly name it.
func (g *generator) addKeyword(i int) bool {
	s := g.program[i]
	if s.entry == nil || g.language != source.Python {
		return false
	}
	var leftOut []argument
	for _, p := range s.entry.Parameters {
		if p.Named && !p.guessed {
			leftOut = append(leftOut, argument{Keyword: p.Name, parameter: p})
		} else if keywords := p.shape.optionFor(value{Kind: mapKind}); p.Keywords && keywords != nil {
			for _, f := range keywords.Fields {
				leftOut = append(leftOut, argument{Keyword: f.Name, parameter: p})
			}
		}
	}
	leftOut = slices.DeleteFunc(leftOut, func(a argument) bool {
		return slices.ContainsFunc(s.Args, func(passed argument) bool { return passed.Keyword == a.Keyword })
	})
	if len(leftOut) == 0 {
		return false
	}
	a := leftOut[weighted(g.dice, leftOut, func(a argument) int { return 1 + 5*oneIf(g.leanings.names(a.Keyword)) })]
	g.replaceArguments(i, func() (_ []argument, ok bool) {
		g.entry, g.parameter = s.entry, a.parameter
		whole := a.parameter.alone(a.Keyword).shape
		if a.Value = g.fresh(whole, 0); a.Value.Kind != unknownKind && g.chance(50) {
			a.Value = g.pokedValue(a.Value, whole, 0)
		}
		a.Value, ok = g.resolved(a.Value, 1)
		return append(slices.Clip(s.Args), a), ok
	})
	return true
}

// isBare reports whether a map, which may be nil, is not known to have any key.
func (s *shape) isBare() bool { return s == nil || s.key.isEmpty() }

// handedOn is what a function that wraps a callback takes for it: anything at all. A keyword may
// be the name of a parameter that only the new code has.
func (in inference) handedOn(p *parameter) *shape {
	anything := union(&shape{Kind: anyKind})
	if p.Rest {
		return &shape{Kind: listKind, elem: anything}
	}
	keywords := []value{textValue("a"), textValue("b")}
	if in.freesSelf() {
		keywords = append(keywords, textValue("self"))
	}
	for _, fn := range in.probes[newSide].functions {
		if in.edits.functions[fn] {
			for _, name := range takenKeywords(fn) {
				keywords = append(keywords, textValue(name))
			}
		}
	}
	return &shape{Kind: mapKind, key: union(&shape{Kind: textKind, closed: true, Samples: keywords}), elem: anything}
}

// takenKeywords gives the names that a function has parameters of its own for.
func takenKeywords(fn *source.Function) (names []string) {
	for _, own := range fn.Parameters() {
		if !own.Rest && !isSelf(own.Name) && plainName().MatchString(own.Name) {
			names = append(names, own.Name)
		}
	}
	return names
}

// freesSelf says that the old code lets a keyword be called self.
func (in inference) freesSelf() bool { return strings.Contains(in.edits.before, "self, /") }
