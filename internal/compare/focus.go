package compare

import (
	"cmp"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
)

// poked changes one thing in a program, the way a reviewer of the edited lines would. Most slips
// are one odd character or one empty value away from a small program that runs them.
func (g *generator) poked(p program) program {
	g.begin(p)
	g.donor = nil
	i := g.stepWithArguments()
	if g.chance(10) && g.adjust(i) || g.chance(12) && g.addKeyword(i) || g.chance(40) && g.setVariables(i) || g.language != source.Go && g.chance(20) && g.wait(len(p)-1) {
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
	if depth == 0 && len(v.Items) > 0 && g.chance(35) {
		if way := pick(g.dice, g.waysToEditedKeys(v, nil)); len(way) > 1 {
			return g.pokedAt(v, whole, way)
		}
	}
	if other := g.emptyOf(whole); other.Kind != unknownKind && g.chance(20) {
		return other
	}
	switch {
	case s != nil && s.closed || g.chance(10):
	case v.Kind == textKind && slices.ContainsFunc(g.program, step.showsTexts) && g.chance(10):
		return g.asHeld(v, whole)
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
		i := g.itemToChange(v)
		v.Items = slices.Clone(v.Items)
		v.Items[i] = g.pokedValue(v.Items[i], s.inside(v, i), depth+1)
		return v
	}
	return g.mutated(v, whole, depth)
}

// itemToChange favours one under a key that another text of the program names, as a template does. The
// others are mostly never looked at.
func (g *generator) itemToChange(v value) int {
	if v.Kind != mapKind || g.language == source.Go || len(v.Keys) < 3 {
		return g.IntN(len(v.Items))
	}
	return weighted(g.dice, v.Keys, func(key value) int {
		names := func(other value) bool {
			return len(other.Text) > len(key.Text) && strings.Contains(other.Text, key.Text) && !plainName().MatchString(other.Text)
		}
		return 1 + 2*len(v.Keys)*oneIf(key.Text != "" && slices.ContainsFunc(g.scalars, names))
	})
}

// waysToEditedKeys gives, as indexes from the top down, the places of the keys that the edited lines name.
// Chance seldom gets to one that is deep in a tree.
func (g *generator) waysToEditedKeys(v value, above []int) (ways [][]int) {
	for i, item := range either(v.isContainer() || v.Kind == recordKind, v.Items, nil) {
		way := append(slices.Clip(above), i)
		if i < len(v.Keys) && g.leanings.names(v.Keys[i].Text) {
			ways = append(ways, way)
		}
		ways = append(ways, g.waysToEditedKeys(item, way)...)
	}
	return ways
}

// pokedAt changes what is under the key at the end of a way, or leaves it out. whole may be nil.
func (g *generator) pokedAt(v value, whole *shape, way []int) value {
	i, s := way[0], whole.optionFor(v)
	switch v.Items = slices.Clone(v.Items); {
	case len(way) > 1:
		v.Items[i] = g.pokedAt(v.Items[i], s.inside(v, i), way[1:])
	case s.mayLoseItems() && g.chance(30):
		v.Keys, v.Items = slices.Concat(v.Keys[:i], v.Keys[i+1:]), slices.Delete(v.Items, i, i+1)
	default:
		v.Items[i] = g.pokedValue(v.Items[i], s.inside(v, i), 1)
	}
	return v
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
