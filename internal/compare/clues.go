package compare

import (
	"context"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file looks for differences from inside. A private function that gets its arguments directly shows one
// far sooner, though that is no witness. Its texts and numbers are then planted in what callers pass.

// clue is the texts and numbers of a program on which a private function differs.
type clue []value

const mostClues, clueTime, followingTime = 4, 600 * time.Millisecond, 5 * time.Second

// findClues gives none unless a private function has changed, and kept its signature.
func (c *comparison) findClues(ctx context.Context, u *unit, wanted map[*source.Function]bool) ([]clue, error) {
	isHelper := func(e *entry) bool { return e.Private && len(e.Parameters) > 0 && u.edits.functions[e.function] }
	inside, err := newSearch(ctx, u, true, wanted)
	if err != nil {
		return nil, err
	}
	defer inside.close()
	if inside.seeksClues = true; !inside.narrowTo(isHelper) {
		return nil, nil
	}
	err = inside.run(ctx, clueTime, 2*clueTime)
	return inside.clues, err
}

// hasEditedHelper reports whether a function of the old code was edited that may be private.
func (u *unit) hasEditedHelper() bool {
	return slices.ContainsFunc(u.probes[oldSide].functions, func(fn *source.Function) bool {
		return u.edits.functions[fn] && fn == fn.Named() && fn.Name != "" &&
			(u.language == source.JavaScript || u.language == source.Go && !isExported(fn.Name) || fn.Name[0] == '_')
	})
}

// narrowTo has the other entries only make arguments, and reports whether any is left.
func (s *search) narrowTo(isWanted func(*entry) bool) (found bool) {
	for _, e := range s.catalogue.entries {
		e.weight, e.Borrowed = 40*oneIf(e.function != nil && isWanted(e)), true
		found = found || e.weight > 0
	}
	return found
}

var plainNumber = text.Regexp(`^-?\d{2,}$|^-?\d+\.\d+$`)

// noteClue takes a program on which the sides differ.
func (s *search) noteClue(p program) {
	var found clue
	p = s.shrunk(p, false)
	// Callers often compare its result with something of theirs.
	if _, saw, _ := s.runOnBoth(p); plainNumber().MatchString(saw[oldSide]) {
		found = append(found, numberValue(saw[oldSide]))
	}
	p.contains(func(v value) bool {
		if (v.isScalar() || v.Kind == bytesKind) && v.Kind != boolKind {
			found = append(found, v)
		}
		return false
	})
	s.clues = append(s.clues, found)
}

// planted puts most of a clue's values into a program: each for one of its kind, or for a word of a text.
func (g *generator) planted(p program) program {
	g.begin(p)
	g.donor = nil
	for _, seed := range pick(g.dice, g.clues) {
		if args := g.program[g.stepWithArguments()].Args; len(args) > 0 && g.chance(85) {
			a := &args[weighted(g.dice, args, g.interestOf)]
			a.Value = g.withPlanted(a.Value, a.parameter.alone(a.Keyword).shape, seed)
		}
	}
	return g.observed()
}

// withPlanted takes a shape that may be nil.
func (g *generator) withPlanted(v value, whole *shape, seed value) value {
	switch s := whole.optionFor(v); {
	case s != nil && s.closed || v.Kind == funcKind:
	case v.Kind == textKind || v.Kind == bytesKind:
		all := words(v.Text)
		i := g.IntN(len(all))
		if other := g.IntN(len(all)); !strings.ContainsFunc(all[i], isWordRune) {
			i = other
		}
		all[i] = pick(g.dice, []string{seed.Text, seed.Text, seed.Text, all[i] + seed.Text, seed.Text + all[i]})
		v.Text = either(g.chance(20), seed.Text, strings.Join(all, ""))
	case v.Kind == intKind && seed.Kind == intKind:
		v.Text = g.fitted(parseInteger(seed.Text), s)
	case v.Kind == floatKind && isNumber(seed):
		v.Text = seed.Text
	case isNumber(v) && isNumber(seed) && g.language != source.Go && whole.takes(seed):
		return seed
	case len(v.Items) > 0:
		i := g.IntN(len(v.Items))
		v.Items = slices.Clone(v.Items)
		v.Items[i] = g.withPlanted(v.Items[i], s.inside(v, i), seed)
	}
	return v
}
