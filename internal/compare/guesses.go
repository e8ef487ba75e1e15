package compare

import (
	"cmp"
	"slices"
	"strings"
)

// This file asks the old code which type it is meant for, where no test, annotation or use has shown that.
// If it works with one of the guesses and fails with all the others, that one is a guess no more.

// guess is a type, with that of its items if it is a list.
type guess struct {
	kind, items kind
	class       string
}

// tally is how calls with a guess went.
type tally struct{ tried, worked int }

func (g guess) shape() *shape {
	switch g.kind {
	case listKind:
		return &shape{Kind: listKind, elem: union(&shape{Kind: g.items})}
	case mapKind:
		return &shape{Kind: mapKind, key: union(&shape{Kind: textKind}), elem: union(&shape{Kind: anyKind})}
	}
	return &shape{Kind: g.kind, Type: g.class}
}

// guessesFor gives the plain types, and a few of the classes in an entry's own file.
func (c *catalogue) guessesFor(e *entry) []guess {
	const most = 12
	all := []guess{{kind: intKind}, {kind: textKind}, {kind: bytesKind}, {kind: listKind, items: intKind}, {kind: listKind, items: textKind}, {kind: mapKind}, {kind: funcKind}}
	for _, maker := range c.entries {
		if maker.Op == newOp && maker.function != nil && e.function != nil && maker.function.File == e.function.File && len(all) < most {
			if class := (guess{kind: objectKind, class: maker.Results[0]}); !slices.Contains(all, class) {
				all = append(all, class)
			}
		}
	}
	return all
}

// startGuessing has each of some types tried for a parameter.
func (p *parameter) startGuessing(all []guess) {
	p.guessed, p.tallies = true, map[guess]*tally{}
	for _, g := range all {
		p.shape.options, p.tallies[g] = append(p.shape.options, g.shape()), &tally{}
	}
}

// hasGuessedEnough keeps guesses to a small share once other programs get through, since they can give no witness.
func (s *search) hasGuessedEnough() bool {
	const fewest, share = 500, 10
	return len(s.reached) > 0 && s.guesses > fewest+len(s.tried)/share
}

// guessOf gives the zero guess for a value that says nothing, since much code passes over one that is empty.
func (p program) guessOf(v value) guess {
	switch {
	case v.Kind == refKind && p[v.Step].Op == letOp:
		return p.guessOf(p[v.Step].Args[0].Value)
	case v.Kind == refKind && len(p[v.Step].makes) > 0:
		return guess{kind: objectKind, class: p[v.Step].makes[0]}
	case v.Kind != funcKind && len(v.Items) == 0 && v.Text == emptied(v).Text:
		return guess{}
	case v.Kind == listKind:
		return guess{kind: listKind, items: v.Items[0].Kind}
	}
	return guess{kind: v.Kind}
}

// tallyGuesses takes what the old code made of a program.
func (c *catalogue) tallyGuesses(p program, old []reply) {
	for i, r := range old {
		for _, a := range either(r.Skipped || r.died || p[i].entry == nil, nil, p[i].Args) {
			if a.parameter.tallies == nil {
				continue
			}
			if t := a.parameter.tallies[p.guessOf(a.Value)]; t != nil {
				t.tried, t.worked = t.tried+1, t.worked+oneIf(!r.Erred && !r.Misuse)
				c.settle(p[i].entry, a.parameter)
			}
		}
	}
}

// settle gives an entry a parameter of the one type that works, or of the classes that do, if that is known
// by now. Programs that rest on the guess keep the old parameter.
func (c *catalogue) settle(e *entry, p *parameter) {
	const fewestTries, fewestWorked = 12, 6
	var working []guess
	for g, t := range p.tallies {
		if t.worked > 0 {
			working = append(working, g)
		}
		if t.worked == 0 && t.tried < fewestTries && g.kind != objectKind || t.worked > 0 && t.worked < fewestWorked {
			return
		}
	}
	isPlain := func(g guess) bool { return g.kind != objectKind }
	if len(working) == 0 || len(working) > 1 && slices.ContainsFunc(working, isPlain) || !slices.Contains(e.Parameters, p) {
		return
	}
	shown := e.withoutGuess(p).shape
	shown.options = slices.DeleteFunc(slices.Clone(p.shape.options), func(option *shape) bool { return !option.isNone() })
	for _, g := range slices.SortedFunc(slices.Values(working), func(a, b guess) int { return strings.Compare(a.class, b.class) }) {
		// One that was guessed from another parameter's name has that one's samples.
		option := either(g.kind == textKind || g.kind == intKind, p.shape.optionFor(value{Kind: g.kind}), nil)
		shown.options = append(shown.options, cmp.Or(option, g.shape()))
	}
}

// withoutGuess puts a parameter that takes nothing yet in the place of one, and gives it.
func (e *entry) withoutGuess(p *parameter) *parameter {
	shown := *p
	shown.guessed, shown.tallies, shown.shape = false, nil, union()
	// A call to the same entry among its arguments may have done so already.
	if i := slices.Index(e.Parameters, p); i >= 0 {
		e.Parameters[i] = &shown
	}
	return &shown
}
