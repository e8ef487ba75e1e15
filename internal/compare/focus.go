package compare

import (
	"cmp"
	"slices"
	"strings"
)

// poked changes one thing in a program, the way a reviewer of the edited lines would. Most slips
// are one odd character or one empty value away from a small program that runs them.
func (g *generator) poked(p program) program {
	g.begin(p)
	g.donor = nil
	i := g.stepWithArguments()
	if g.chance(10) && g.adjust(i) || g.chance(40) && g.setVariables(i) {
		return g.observed()
	}
	if s := g.program[i]; len(s.Args) > 0 {
		g.replaceArguments(i, func() ([]argument, bool) {
			args := slices.Clone(s.Args)
			a := &args[weighted(g.dice, args, g.interestOf)]
			if g.parameter = a.parameter; s.entry != nil {
				g.entry = s.entry
			}
			var ok bool
			a.Value, ok = g.resolved(g.pokedValue(a.Value, a.parameter.alone(a.Keyword).shape, 0), 1)
			return args, ok
		})
	}
	return g.observed()
}

// pokedValue takes a shape that may be nil.
func (g *generator) pokedValue(v value, whole *shape, depth int) value {
	s := whole.optionFor(v)
	if other := g.emptyOf(whole); other.Kind != unknownKind && g.chance(20) {
		return other
	}
	switch {
	case s != nil && s.closed || g.chance(10):
	case v.Kind == textKind || v.Kind == bytesKind:
		v.Text = g.pokedText(v.Text)
		return v
	case v.Kind == mapKind && len(v.Keys) > 0 && (s == nil || !s.key.isEmpty()) && g.chance(either(depth == 0 && g.parameter != nil && holdsOptions().MatchString(g.parameter.Name), 0, 25)):
		i := g.IntN(len(v.Keys))
		if v.Keys = slices.Clone(v.Keys); v.Keys[i].Kind == textKind && (s == nil || !cmp.Or(s.key.optionFor(v.Keys[i]), s).closed) {
			v.Keys[i].Text = g.pokedText(v.Keys[i].Text)
		}
		return v
	case len(v.Items) > 0 && v.Kind != funcKind && g.chance(75):
		i := g.IntN(len(v.Items))
		v.Items = slices.Clone(v.Items)
		v.Items[i] = g.pokedValue(v.Items[i], s.inside(v, i), depth+1)
		return v
	}
	return g.mutated(v, whole, depth)
}

// inside gives the shape of a container's item, or nil.
func (s *shape) inside(v value, i int) *shape {
	if s == nil || v.Kind == madeKind || v.Type == "tuple" {
		return nil
	} else if i < len(v.Keys) && s.field(v.Keys[i].Text) != nil {
		return s.field(v.Keys[i].Text).shape
	}
	return s.elem
}

// emptyOf gives a value that counts as false, of any type that fits, or one of unknownKind.
func (g *generator) emptyOf(whole *shape) value {
	s := whole
	if whole != nil && whole.Kind == unionKind {
		s = pick(g.dice, whole.options)
	}
	switch {
	case s == nil || s.closed || s.Length > 0:
	case s.Kind == anyKind && g.chance(40), s.Nullable && g.chance(30):
		return value{Kind: nullKind}
	case s.Kind == anyKind:
		return emptied(g.anything(0))
	case slices.Contains([]kind{nullKind, undefinedKind, boolKind, intKind, floatKind, textKind, bytesKind, listKind, mapKind}, s.Kind):
		return emptied(value{Kind: s.Kind, Type: s.Type})
	}
	return value{Kind: unknownKind}
}

func (g *generator) pokedText(s string) string {
	if g.chance(35) && isDocument(s) {
		return g.withJSONItemChanged(s)
	} else if g.leanings.toDigits && g.chance(25) && digitRun().MatchString(s) {
		return g.withOtherDigits(s)
	} else if len(g.literals.patterns) > 0 && g.chance(15) {
		return g.withGroupChanged(s)
	} else if len(g.telling) > 0 && g.chance(12) {
		return pick(g.dice, []string{g.withWordOfAnother(s), g.withWordOfAnother(s), pick(g.dice, g.telling)})
	} else if g.chance(8) {
		return g.withFieldRepeated(s)
	} else if g.chance(12) {
		if other, found := g.withSibling(s); found {
			return other
		}
	}
	all := words(s)
	i := g.IntN(len(all))
	if other := g.IntN(len(all)); !strings.ContainsFunc(all[i], isWordRune) && g.chance(50) {
		i = other
	}
	token := g.token()
	switch n := g.IntN(100); {
	case n < 50 && len(g.leanings.tokens) > 0:
		token = pick(g.dice, pick(g.dice, g.leanings.tokens))
	case n < 65 && len(g.literals.edited) > 0:
		token = g.tokenOf(pick(g.dice, g.literals.edited))
	case n < 80:
		token = pick(g.dice, familyOf([]rune(all[i] + " ")[0]))
	}
	switch g.IntN(10) {
	case 0, 1, 2, 3:
		all[i] = token
	case 4, 5:
		all[i] = token + all[i]
	case 6, 7:
		all[i] += token
	case 8:
		return pick(g.dice, []string{token + s, s + token})
	default:
		return g.withNumberChanged(s)
	}
	return strings.Join(all, "")
}
