package compare

import "slices"

// This file makes one program of two that take different ways through the change. Tests try features one
// at a time, and slips hide where two meet.

// merged gives p with the arguments of one of its calls added to by those of the same call in another
// program. It gives nil if they have no such call.
func (g *generator) merged(p, other program) program {
	g.begin(p)
	for _, i := range g.Perm(len(p)) {
		s := &g.program[i]
		j := slices.IndexFunc(other, func(theirs step) bool { return theirs.entry == s.entry && len(theirs.Args) > 0 })
		if s.entry == nil || j < 0 {
			continue
		}
		for place, a := range other[j].Args {
			switch at := slices.IndexFunc(s.Args, func(own argument) bool { return own.parameter == a.parameter && own.Keyword == a.Keyword }); {
			case a.Value.contains(isRef) || g.chance(20):
			case at >= 0 && !a.parameter.Rest:
				s.Args[at].Value = g.mergedValue(s.Args[at].Value, a.Value, a.parameter.alone(a.Keyword).shape)
			case a.Keyword != "" || place == len(s.Args) || at >= 0 && s.Args[len(s.Args)-1].parameter.Rest:
				s.Args = append(s.Args, a)
			}
		}
		return g.observed()
	}
	return nil
}

// mergedValue gives one of the two if it cannot have something of both. whole may be nil.
func (g *generator) mergedValue(a, b value, whole *shape) value {
	if g.chance(50) {
		a, b = b, a
	}
	s := whole.optionFor(a)
	switch {
	case a.Kind != b.Kind || a.Type != b.Type || s != nil && (s.closed || s.Length > 0):
	case (a.Kind == textKind || a.Kind == bytesKind) && a.Text != b.Text && len(a.Text)+len(b.Text) < longestText && g.chance(75):
		a.Text = g.crossed(a.Text, b.Text)
	case a.Kind == listKind && a.Type != "tuple" && len(a.Items)+len(b.Items) < 2*shortList && g.isOfSameType(a, b):
		a.Items = slices.Concat(a.Items, b.Items)
	case a.Kind == mapKind || a.Kind == recordKind:
		a.Keys, a.Items = slices.Clone(a.Keys), slices.Clone(a.Items)
		for j, key := range b.Keys {
			if i := slices.IndexFunc(a.Keys, func(own value) bool { return own.Text == key.Text }); i >= 0 {
				a.Items[i] = g.mergedValue(a.Items[i], b.Items[j], s.inside(a, i))
			} else {
				a.Keys, a.Items = append(a.Keys, key), append(a.Items, b.Items[j])
			}
		}
	}
	return a
}
