package compare

import (
	"math/big"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
)

// sweep is a program that runs the change, with each of its values set in turn to each of a few
// boundaries. Chance would need thousands of tries to do what these dozens do.
type sweep struct {
	base program
	// followsUp says that it leaves the values alone, and tries each method after its last step.
	followsUp bool
	// left are the tries that are still to be made, once isListed.
	left     []try
	isListed bool
}

// try gives one argument another value, has a method called on a step's result, or takes a step again.
type try struct {
	step, argument int
	value          value
	// method is called on that of the step's results.
	method  *entry
	result  int
	repeats bool
}

// swept gives nil when the sweep that it chose is at the end of its pass.
func (s *search) swept(pass int) program {
	const mostTries = 150
	sweeps := s.sweeps[pass]
	at := s.IntN(len(sweeps))
	// A short one is soon done, and each of its tries is cheap.
	if other := s.IntN(len(sweeps)); sweeps[other].base.size() < sweeps[at].base.size() {
		at = other
	}
	w := sweeps[at]
	if s.begin(w.base); !w.isListed {
		if w.isListed = true; w.followsUp {
			w.left = s.followUps(w.base)
		} else {
			w.left = s.tries(w.base, pass > 0)
		}
		s.Shuffle(len(w.left), func(i, j int) { w.left[i], w.left[j] = w.left[j], w.left[i] })
		w.left = slices.Clone(w.left[:min(len(w.left), mostTries)])
	}
	if len(w.left) == 0 {
		if s.sweeps[pass] = slices.Delete(sweeps, at, at+1); pass == 0 && !w.followsUp {
			s.sweeps[1] = append(s.sweeps[1], &sweep{base: w.base})
		}
		return nil
	}
	t := w.left[0]
	if w.left = w.left[1:]; t.repeats {
		return append(s.program, s.program[t.step])
	} else if t.method == nil {
		s.program[t.step].Args[t.argument].Value = t.value
		return s.program
	} else if s.isWorthCalling(t.method) && s.call(t.method, &value{Kind: refKind, Step: t.step, Result: t.result}, nil, 1) {
		return s.observed()
	}
	return nil
}

// tries changes any value, or only those that the edited lines name.
func (g *generator) tries(p program, isAny bool) (tries []try) {
	for i, s := range p {
		for j, a := range s.Args {
			for _, v := range g.neighbours(a.Value, a.parameter.alone(a.Keyword).shape, isAny || g.leanings.names(a.parameter.Name), 0) {
				if !v.contains(func(v value) bool { return v.Kind == objectKind || v.Kind == unknownKind }) {
					tries = append(tries, try{step: i, argument: j, value: v})
				}
			}
		}
	}
	return tries
}

// followUps use what the last step gave, and its receiver, in every way. That shows what it did to them,
// and taking it again shows what was remembered of it.
func (g *generator) followUps(p program) (tries []try) {
	last := len(p) - 1
	tries = []try{{step: last, repeats: true}}
	for _, object := range g.objects() {
		if object.Step == last || p[last].On != nil && object.Step == p[last].On.Step {
			for _, e := range g.catalogue.methods[g.typeOf(object)] {
				tries = append(tries, try{step: object.Step, method: e, result: object.Result})
			}
		}
	}
	return tries
}

// neighbours are of the types that fit as v does. whole may be nil.
func (g *generator) neighbours(v value, whole *shape, isNamed bool, depth int) (all []value) {
	s := whole.optionFor(v)
	withTexts := func(texts ...string) {
		for _, text := range texts {
			if other := v; text != v.Text {
				other.Text = text
				all = append(all, other)
			}
		}
	}
	isNamed = isNamed || v.Kind == textKind && slices.ContainsFunc(g.literals.edited, func(l source.Literal) bool { return len(l.Text) > 2 && strings.Contains(v.Text, l.Text) })
	if other := g.emptyOf(whole); isNamed && other.Kind != v.Kind && v.Kind != refKind {
		all = append(all, other)
	}
	if isNamed && depth == 0 && whole != nil && whole.Kind == unionKind {
		for _, option := range whole.options {
			if option != s && option.Kind != funcKind {
				all = append(all, g.fresh(option, 1))
			}
		}
	}
	if none := (value{Kind: nullKind}); g.language != source.Go && g.leanings.toEmpty && depth > 0 && v.Kind != nullKind && whole.takes(none) {
		all = append(all, none)
	}
	switch {
	case s != nil && s.closed || depth > deepest:
	case v.Kind == listKind || v.Kind == mapKind || v.Kind == recordKind || v.Kind == madeKind:
		return append(all, g.containersNear(v, s, isNamed, depth)...)
	case !isNamed:
	case v.Kind == boolKind:
		withTexts("true", "false")
	case v.Kind == intKind:
		n, one := parseInteger(v.Text), big.NewInt(1)
		for _, other := range []*big.Int{new(big.Int), new(big.Int).Add(n, one), new(big.Int).Sub(n, one), new(big.Int).Neg(n), big.NewInt(-1)} {
			withTexts(g.fitted(other, s))
		}
	case v.Kind == floatKind:
		withTexts("0", "-1", g.mutatedFloat(v.Text, s))
	case v.Kind == textKind || v.Kind == bytesKind:
		withTexts(g.textsNear(v.Text)...)
	}
	return all
}

// pastWidths are too large for whole numbers of 8, 16, 32 and 64 bits.
var pastWidths = []string{"300", "70000", "5000000000", "5000000000", pastUint64}

func (g *generator) textsNear(s string) []string {
	const mostPlaces = 6
	near := []string{"", s + "\n", " " + s, s + " ", strings.ToUpper(s), strings.ToLower(s), g.pokedText(s), g.pokedText(s), fullWidth(s), g.withFieldRepeated(s), often(s, ""), often(s, "\n")}
	runs := digitRun().FindAllStringIndex(s, 50)
	for _, i := range g.Perm(len(runs))[:min(len(runs), mostPlaces)] {
		before, n, after := s[:runs[i][0]], s[runs[i][0]:runs[i][1]], s[runs[i][1]:]
		// A fraction is seldom tested, and one finer than the code keeps hardly ever.
		for _, other := range []string{"0", "0" + n, "-" + n, "20", pick(g.dice, pastWidths), n + either(strings.HasSuffix(before, "."), "", ".") + "56789012"} {
			near = append(near, before+other+after)
		}
	}
	all := words(s)
	for _, i := range g.Perm(len(all))[:min(len(all), mostPlaces)] {
		before, after := strings.Join(all[:i], ""), strings.Join(all[i+1:], "")
		if near = append(near, before+after); len(g.literals.editedWords) > 0 && strings.ContainsFunc(all[i], isWordRune) {
			near = append(near, before+pick(g.dice, g.literals.editedWords)+after)
		}
		if all[i] == `"` || all[i] == "'" {
			near = append(near, before+withEscapedCopy(g.dice, all[i])+after)
		}
		// A list gets one more item, or a part that is not meant to be one.
		if separator := pick(g.dice, g.literals.editedSeparators); separator != "" {
			near = append(near, before+all[i]+separator+pick(g.dice, []string{"", "x", all[i]})+after)
		}
	}
	return near
}

// often has a text come more times than code may have a count for, unless it is long.
func often(s, between string) string {
	const times = 12
	return either(times*len(s) > longestText, s, strings.Join(slices.Repeat([]string{s}, times), between))
}

func (g *generator) containersNear(v value, s *shape, isNamed bool, depth int) (all []value) {
	const mostItems, mostFields = 6, 12
	isRow := v.Kind == madeKind || !s.mayLoseItems() || v.Type == "tuple" && depth > 0 || s == nil && v.Kind == listKind
	for _, i := range g.Perm(len(v.Items))[:min(len(v.Items), mostItems)] {
		hasName := i < len(v.Keys) && g.leanings.names(v.Keys[i].Text)
		for _, item := range g.neighbours(v.Items[i], s.inside(v, i), isNamed || hasName, depth+1) {
			other := v
			other.Items = slices.Clone(v.Items)
			other.Items[i] = item
			all = append(all, other)
		}
		if fewer, more := v, v; !isRow && (isNamed || hasName) {
			if fewer.Items = slices.Concat(v.Items[:i], v.Items[i+1:]); v.Keys != nil {
				fewer.Keys = slices.Concat(v.Keys[:i], v.Keys[i+1:])
			} else {
				more.Items = slices.Concat(v.Items[:i+1], v.Items[i:])
				all = append(all, more)
			}
			all = append(all, fewer)
		}
	}
	if s == nil || v.Kind == madeKind {
		return all
	}
	// Those that the edited lines name come first.
	fields := slices.Clone(s.Fields)
	g.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	slices.SortStableFunc(fields, func(a, b *field) int { return oneIf(g.leanings.names(b.Name)) - oneIf(g.leanings.names(a.Name)) })
	for _, f := range fields[:min(len(fields), mostFields)] {
		if more := g.withField(v, f, depth); len(more.Items) > len(v.Items) && (isNamed || g.leanings.names(f.Name)) {
			all = append(all, more)
		}
	}
	return all
}
