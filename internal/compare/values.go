package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/source"
)

const deepest = 4

// fresh makes a value that fits s. It is of unknownKind if none can be made.
func (g *generator) fresh(s *shape, depth int) value {
	switch {
	case s.isEmpty():
		return value{Kind: unknownKind}
	case s.Kind == unionKind:
		// What the tests pass often is more typical than what they pass once.
		a, b := pick(g.dice, s.options), pick(g.dice, s.options)
		if len(b.Samples) > len(a.Samples) || a.isNone() && len(b.Samples) == len(a.Samples) {
			a = b
		}
		if a.Kind == funcKind && g.language != source.Go && g.chance(30) && depth < deepest {
			return g.lazy(a, s, depth)
		}
		return g.fresh(a, depth)
	case s.Nullable && (g.chance(4) || depth > deepest):
		return value{Kind: nullKind}
	case s.Object != "" && (s.Opaque || len(g.catalogue.makers[s.Object]) > 0 && g.chance(50)):
		return value{Kind: objectKind, Type: s.Object}
	case s.Kind == funcKind:
		return g.callback(s, depth)
	case len(s.Samples) > 0 && (s.closed || g.chance(75) || s.Kind != textKind && s.Kind != intKind):
		return pick(g.dice, s.Samples)
	}
	if v, found := g.earlier(s); found {
		return v
	}
	return g.built(s, depth)
}

// earlier may give a value that the program has used, so that keys meet again.
func (g *generator) earlier(s *shape) (value, bool) {
	v := pick(g.dice, g.scalars)
	return v, v.Kind == s.Kind && v.Type == s.Type && !s.closed && g.chance(40)
}

func (g *generator) built(s *shape, depth int) value {
	v := value{Kind: s.Kind, Type: s.Type}
	switch s.Kind {
	case anyKind:
		if v, found := g.boxed(s, depth); found {
			return v
		}
		return g.anything(depth)
	case boolKind:
		v.Text = strconv.FormatBool(g.chance(50))
	case intKind:
		v.Text = g.freshInteger(s)
	case floatKind:
		v.Text = g.mutatedFloat(g.freshInteger(nil), s)
	case textKind, bytesKind:
		if s.Type == "json.Number" {
			v.Text = g.freshInteger(nil)
		} else {
			v.Text = g.freshText()
		}
	case listKind, mapKind:
		for range g.length(s, depth) {
			v = g.withItem(v, s, depth)
		}
	case recordKind:
		for _, f := range s.Fields {
			if f.required || depth < deepest && g.chance(max(15, min(75, 400/len(s.Fields)))) {
				v = g.withField(v, f, depth)
			}
		}
	case funcKind:
		return g.callback(s, depth)
	}
	if v.isScalar() {
		g.scalars = append(g.scalars, v)
	}
	return v
}

// shortList is the length from which sorting, for one, works otherwise.
const shortList = 13

// lengthened adds near copies of a list's items, many of which tie with one in all but one part.
func (g *generator) lengthened(list value, s *shape, depth int) value {
	for few, length := len(list.Items), shortList+g.IntN(12); len(list.Items) < length; {
		list.Items = append(list.Items, g.mutated(list.Items[g.IntN(few)], s.elem, depth+1))
	}
	return list
}

func (g *generator) length(s *shape, depth int) int {
	switch {
	case s.Length > 0:
		return s.Length
	case depth >= deepest:
		return 0
	case depth == 0 && g.chance(either(g.leanings.toLongLists, 20, 6)):
		return shortList + g.IntN(28)
	}
	return g.IntN(max(6-2*depth, 3))
}

func (g *generator) withItem(v value, s *shape, depth int) value {
	item := g.fresh(s.elem, depth+1)
	if item.Kind == unknownKind || v.Kind == mapKind && s.key.isEmpty() {
		return v
	} else if option := s.elem.optionFor(item); item.isScalar() && option != nil && !option.closed && g.chance(15) {
		item = emptied(item)
	}
	if v.Items = append(slices.Clip(v.Items), item); v.Kind == mapKind {
		v.Keys = append(slices.Clip(v.Keys), g.freshKey(g.fresh(s.key, depth+1), s.key, depth))
	}
	return v
}

// freshKey may give like. A key that the code treats apart is likely to be one of its literals.
func (g *generator) freshKey(like value, s *shape, depth int) value {
	switch option := s.optionFor(like); {
	case like.Kind == textKind && len(g.structs) > 0 && g.chance(70):
		like.Text = g.fieldName()
	case like.Kind == textKind && (option == nil || !option.closed) && g.chance(40):
		// A template names the keys that it looks up.
		named := identifier().FindAllString(pick(g.dice, g.scalars).Text, 20)
		like.Text = either(len(named) > 1 && g.chance(40), pick(g.dice, named), g.token())
	case g.chance(30):
		return g.mutated(like, s, depth+1)
	}
	return like
}

func (g *generator) withField(v value, f *field, depth int) value {
	item := g.fresh(f.shape, depth+1)
	if item.Kind == unknownKind || v.hasKey(f.Name) {
		return v
	}
	if g.language != source.Go && g.chance(40) {
		item = g.mutated(item, f.shape, depth+1)
	}
	v.Keys, v.Items = append(slices.Clip(v.Keys), textValue(f.Name)), append(slices.Clip(v.Items), item)
	return v
}

func (g *generator) anything(depth int) value {
	anything := &shape{Kind: anyKind}
	options := []*shape{{Kind: intKind}, {Kind: intKind}, {Kind: textKind}, {Kind: textKind}, {Kind: boolKind}, {Kind: nullKind}, {Kind: floatKind}}
	if depth < 2 {
		options = append(options, &shape{Kind: listKind, elem: anything}, &shape{Kind: mapKind, key: &shape{Kind: textKind}, elem: anything})
	}
	if depth < 2 && g.language == source.Python {
		options = append(options, &shape{Kind: listKind, Type: "tuple", elem: anything})
	}
	if g.language == source.Go {
		options = append(options, &shape{Kind: bytesKind}, &shape{Kind: bytesKind})
	} else if g.language == source.JavaScript {
		options = append(options, &shape{Kind: undefinedKind})
	}
	if len(g.catalogue.askedAbout) > 0 && depth < 2 && g.chance(20) {
		return g.fresh(pick(g.dice, g.catalogue.askedAbout), depth+1)
	} else if g.leanings.toPromises && g.chance(15) {
		return g.promise(depth)
	} else if g.leanings.toBuiltIns && g.chance(15) {
		return g.fresh(pick(g.dice, testedTypes(g.language, pick(g.dice, []string{"date", "date", "regexp", "map", "set", "buffer"}))), depth+1)
	}
	v := g.fresh(pick(g.dice, options), depth+1)
	switch {
	case g.chance(30):
		return emptied(v)
	case g.language == source.JavaScript && v.Kind == floatKind && g.chance(30):
		v.Text = "NaN"
	case v.Kind == intKind && g.chance(50): // Small ones meet again, and equal a boolean or a float.
		v.Text = strconv.Itoa(g.IntN(3))
	}
	return v
}

// emptied gives the value of v's type that code most often takes for none at all.
func emptied(v value) value {
	switch v.Kind {
	case boolKind:
		v.Text = "false"
	case intKind, floatKind:
		v.Text = "0"
	case textKind, bytesKind:
		v.Text = ""
	case listKind, mapKind:
		v.Keys, v.Items = nil, nil
	}
	return v
}

// mutated gives a value near v, and of a type that fits as v does. whole may be nil.
func (g *generator) mutated(v value, whole *shape, depth int) value {
	s := whole.optionFor(v)
	isFixed := s != nil && s.closed || !v.isScalar() && !slices.Contains([]kind{bytesKind, listKind, mapKind, recordKind, madeKind}, v.Kind)
	if g.leanings.toUnwritable && whole.takesAnything() && g.chance(30) {
		return value{Kind: madeKind, Text: "builtins:object"}
	} else if isFixed || g.chance(10) || whole != nil && len(whole.options) > 1 && g.chance(12) {
		if v.Kind == funcKind && g.language != source.Go {
			return g.callback(cmp.Or(s, &shape{}), depth)
		}
		if other := g.fresh(whole, depth); other.Kind != unknownKind {
			return other
		} else if isFixed {
			return v
		}
	}
	if (g.chance(6) || g.leanings.toEmpty && g.chance(8)) && (s == nil || s.Length == 0) && (depth == 0 || v.Kind != listKind || g.language == source.Go) {
		return emptied(v)
	} else if other := g.recast(v, whole); (other.Type != v.Type || other.Kind != v.Kind || zonePlaces[other.Text] > 0) && g.chance(12) || v.Text == pythonSlice && g.chance(50) {
		return other
	}
	if v.Kind == madeKind && (v.Text == resolved || v.Text == rejected || v.Text == thenable) {
		return g.promise(depth)
	} else if v.Kind == listKind && v.Type == "" && g.language != source.Go && s != nil && s.elem.takesWhole(v) && depth < deepest && g.chance(10) {
		return value{Kind: listKind, Items: []value{v}}
	}
	switch v.Kind {
	case boolKind:
		v.Text = strconv.FormatBool(v.Text != "true")
	case intKind:
		v.Text = g.mutatedInteger(v.Text, s)
	case floatKind:
		v.Text = g.mutatedFloat(v.Text, s)
	case textKind, bytesKind:
		if v.Text = g.mutatedText(v.Text, s); v.Kind == bytesKind && g.language != source.Go && g.chance(15) {
			v.Text = g.withRawByte(v.Text)
		}
	default:
		return g.mutatedContainer(v, s, depth)
	}
	return v
}

func toggled(flags, flag string) string {
	return either(strings.Contains(flags, flag), strings.Replace(flags, flag, "", 1), flags+flag)
}

// editedField gives one that the edited lines name, or nil.
func (g *generator) editedField(s *shape) *field {
	return pick(g.dice, slices.DeleteFunc(slices.Clone(s.Fields), func(f *field) bool { return !g.leanings.names(f.Name) }))
}

func (g *generator) mutatedContainer(v value, s *shape, depth int) value {
	v.Keys, v.Items = slices.Clone(v.Keys), slices.Clone(v.Items)
	if s == nil {
		s = &shape{}
	}
	// In a list of mixed kinds, as in a short tuple, each place has its own meaning.
	isRow := v.Kind == madeKind || s.Length > 0 ||
		v.Kind == listKind && g.language != source.Go && depth > 0 && (v.Type == "tuple" || slices.ContainsFunc(v.Items, func(item value) bool { return item.Kind != v.Items[0].Kind }))
	i, j := g.IntN(max(len(v.Items), 1)), g.IntN(max(len(v.Items), 1))
	if len(v.Keys) > 0 && !isRow {
		i = g.itemToChange(v)
	}
	if edited := g.editedField(s); edited != nil && !isRow && g.chance(40) {
		if i = slices.IndexFunc(v.Keys, func(key value) bool { return key.Text == edited.Name }); i < 0 {
			return g.withField(v, edited, depth)
		}
		v.Items[i] = g.mutated(v.Items[i], edited.shape, depth+1)
		return v
	}
	if len(v.Items) >= 2 && v.Kind == listKind && v.Items[0].Kind == floatKind && g.chance(8) {
		return g.drawnTogether(v)
	}
	if v.Kind == listKind && !isRow && len(v.Items) > 1 && len(v.Items) < shortList && g.chance(either(g.leanings.toLongLists, 25, 1)) {
		return g.lengthened(v, s, depth)
	}
	if g.language != source.Go && g.chance(30) && v.isGraph() {
		return g.grown(v)
	}
	choice := g.IntN(10)
	// An option under another name is only ignored.
	if depth == 0 && g.parameter != nil && holdsOptions().MatchString(g.parameter.Name) && choice > 6 && g.chance(90) {
		choice = 0
	}
	switch {
	case !isRow && (len(v.Items) == 0 || choice < 2 && g.chance(80)):
		if len(s.Fields) > 0 && (s.key.isEmpty() || g.chance(75)) {
			return g.withField(v, pick(g.dice, s.Fields), depth)
		}
		return g.withItem(v, s, depth)
	case len(v.Items) == 0:
	case v.Text == "RegExp" && i == 1:
		v.Items[i].Text = toggled(v.Items[i].Text, pick(g.dice, strings.Split("gimsuy", "")))
	case isRow:
		v.Items[i] = g.mutated(v.Items[i], nil, depth+1)
	case choice < 6 || v.Kind == recordKind && s.field(v.Keys[i].Text) != nil && s.field(v.Keys[i].Text).required:
		inner := s.elem
		if len(v.Keys) > i && s.field(v.Keys[i].Text) != nil {
			inner = s.field(v.Keys[i].Text).shape
		}
		v.Items[i] = g.mutated(v.Items[i], inner, depth+1)
	case choice == 6 && g.chance(25) && v.Kind != recordKind:
		v.Keys, v.Items = nil, nil
	case choice == 6:
		if v.Items = slices.Delete(v.Items, i, i+1); v.Keys != nil {
			v.Keys = slices.Delete(v.Keys, i, i+1)
		}
	case v.Kind == mapKind && choice == 8:
		v.Keys[i] = g.freshKey(v.Keys[i], s.key, depth)
	case v.Kind == mapKind && choice == 7:
		v.Keys, v.Items = append(v.Keys, g.mutated(v.Keys[i], s.key, depth+1)), append(v.Items, v.Items[i])
	case v.Kind == listKind && choice < 9 && len(v.Items) < 100:
		v.Items = slices.Insert(v.Items, j, v.Items[i])
	default:
		if v.Items[i], v.Items[j] = v.Items[j], v.Items[i]; v.Keys != nil {
			v.Keys[i], v.Keys[j] = v.Keys[j], v.Keys[i]
		}
	}
	return v
}
