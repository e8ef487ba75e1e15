package compare

import (
	"cmp"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file finds the places of Python and JavaScript whose values the code only carries from one end to the
// other, as a queue does with its items. Such a place is meant for any type, whatever the tests pass.

// oddPayloads are what code may take for none, for several values, or for something to look into.
var oddPayloads = map[source.Language][]value{
	source.Python: {
		{Kind: nullKind}, {Kind: nullKind}, countOf(0), {Kind: boolKind, Text: "false"}, {Kind: listKind}, {Kind: listKind, Items: aPair},
		{Kind: listKind, Type: "tuple"}, {Kind: listKind, Type: "tuple", Items: aPair}, {Kind: mapKind}, {Kind: bytesKind, Text: "ab"},
	},
	source.JavaScript: {
		{Kind: nullKind}, {Kind: undefinedKind}, countOf(0), {Kind: boolKind, Text: "false"}, {Kind: listKind}, {Kind: listKind, Items: aPair},
		{Kind: mapKind}, {Kind: bytesKind, Text: "ab"}, scriptError, stock[source.JavaScript]["Date"],
	},
}

var aPair = []value{countOf(1), countOf(2)}

// markers are of types that hardly any code knows.
var markers = map[source.Language]value{source.Python: stock[source.Python]["UUID"], source.JavaScript: madeOfTexts("RegExp", "marker")}

// withOddPayload puts one in every place that has one of a program's texts or numbers. It may give nil.
func (g *generator) withOddPayload(p program) program {
	g.begin(p)
	var leaves []value
	g.withData(func(name string, v value) value {
		leaves = append(leaves, slices.Repeat([]value{v}, either(g.leanings.names(name), 10, 1))...)
		return v
	})
	leaf, odd := pick(g.dice, leaves), pick(g.dice, oddPayloads[g.language])
	if leaf.Kind == "" || leaf.Kind == odd.Kind {
		return nil
	}
	odd.isPayload = true
	g.program = g.withData(func(_ string, v value) value { return either(v.Kind == leaf.Kind && v.Text == leaf.Text, odd, v) })
	return g.observed()
}

// withData gives the program with change applied to the texts and numbers for which no type is declared.
// Each comes with the name of its key or parameter.
func (g *generator) withData(change func(name string, v value) value) program {
	var inside func(name string, v value) value
	inside = func(name string, v value) value {
		if v.Kind == textKind || isNumber(v) {
			return change(name, v)
		} else if v.Kind != listKind && v.Kind != mapKind && v.Kind != recordKind && !v.answersWithItems() {
			return v
		}
		v.Keys, v.Items = slices.Clone(v.Keys), slices.Clone(v.Items)
		for i := range v.Items {
			if v.Kind == listKind || v.Kind == funcKind {
				v.Items[i] = inside(name, v.Items[i])
			} else if key := v.Keys[i].Text; !g.hasOwnMeaning(key) {
				if v.Items[i] = inside(key, v.Items[i]); g.language == source.Python {
					v.Keys[i] = inside("", v.Keys[i])
				}
			} else if !v.Items[i].isScalar() {
				v.Items[i] = inside(key, v.Items[i])
			}
		}
		return v
	}
	p := g.program.clone()
	for _, s := range p {
		for i, a := range s.Args {
			if (s.entry != nil || s.Op == letOp) && s.Op != leaveOp && namesNoType(a.parameter.Annotation) && namesNoType(a.parameter.Documented) {
				s.Args[i].Value = inside(cmp.Or(a.Keyword, a.parameter.Name), a.Value)
			}
		}
	}
	return p
}

var namesAnything = text.Regexp(`^(data|result|payload)$`)

// hasOwnMeaning reports whether the edited lines know a key, as one for an address. Its name then tells its type.
func (g *generator) hasOwnMeaning(key string) bool {
	return g.leanings.names(key) && !isPayload().MatchString(key) && !standsIn().MatchString(key) && !namesAnything().MatchString(key)
}

func (v value) answersWithItems() bool {
	return v.Kind == funcKind && slices.Contains([]string{fromTable, slowly, continues, continuesLater}, v.Text)
}

func isOddPayload(v value) bool { return v.isPayload }

// carriesPayload reports whether both sides hand a marker back where a program has its odd payload, and the old
// code hands back in the very same way that payload, an empty text and a zero.
func (s *search) carriesPayload(p program) bool {
	var own value
	with := func(other value) program {
		return p.rewritten(func(v value) value {
			own = either(v.isPayload, v, own)
			return either(v.isPayload, other, v)
		})
	}
	marked := with(markers[s.language])
	replies := s.repliesOfBoth(marked)
	last, marker := replies[oldSide][len(replies[oldSide])-1], s.shownAs(markers[s.language])
	if agreed, _ := parting(marked, replies[oldSide], replies[newSide]); agreed < len(p) || last.Erred || !strings.Contains(last.Saw, marker) {
		return false
	}
	unshared := strings.NewReplacer("the same ", "").Replace
	return !slices.ContainsFunc([]value{own, textValue(""), countOf(0)}, func(other value) bool {
		old := s.drivers[oldSide].run(with(other), stepLimit)
		return len(old) < len(p) || unshared(old[len(p)-1].Saw) != unshared(strings.ReplaceAll(last.Saw, marker, s.shownAs(other)))
	})
}

func (s *search) shownAs(v value) string {
	return s.drivers[oldSide].run(program{{Op: letOp, Args: []argument{{Value: v}}}}, stepLimit)[0].Saw
}

// judgePayload learns nothing from a program, since its payload may well be of a wrong type.
func (s *search) judgePayload(p program, old, now []reply) {
	if agreed, differs := parting(p, old, now); differs && !now[agreed].Misuse {
		if upTo, saw, differs := s.runOnBoth(p); differs && s.carriesPayload(upTo) {
			s.investigate(upTo, saw[oldSide], saw[newSide])
		}
	}
}
