package compare

import (
	"slices"
	"strconv"
)

// This file keeps the records of Python and JavaScript whole: the lists and maps that a function is only meant
// to get with all their items, as a colour or a point. Code that is right may do anything with another.

const fewestOfRecord, longestRecord = 5, 4

// findRecords marks those in a union that has learned from the tests. They are lists that always had as
// many items, and that were tuples of more than texts, or many different ones of a few such items.
func (s *shape) findRecords() {
	lengths, different, isTuple, isRows := map[int]bool{}, map[string]bool{}, false, true
	for _, option := range s.options {
		if option.elem != nil {
			option.elem.findRecords()
		}
		isPoint := option.isPoint()
		for _, f := range option.Fields {
			f.shape.findRecords()
			f.required = isPoint
		}
		for _, sample := range either(isList(option), option.Samples, nil) {
			lengths[len(sample.Items)], different[string(encoded(sample))], isTuple = true, true, isTuple || sample.Type == "tuple" && slices.ContainsFunc(sample.Items, isNoText)
			isRows = isRows && sample.isShortRow()
		}
	}
	if len(lengths) == 1 && (isTuple || isRows && len(different) >= fewestOfRecord) {
		for _, list := range s.options {
			if isList(list) {
				list.Length = len(list.Samples[0].Items)
			}
		}
	}
}

func (v value) isFewNumbers() bool {
	return len(v.Items) <= longestRecord && !slices.ContainsFunc(v.Items, func(item value) bool { return !isNumber(item) })
}

func (v value) isShortRow() bool {
	return len(v.Items) <= longestRecord && slices.ContainsFunc(v.Items, isNumber) && !slices.ContainsFunc(v.Items, value.isContainer)
}

// addHeights gives each point of two numbers a third, as a map's may have.
func (g *generator) addHeights() {
	g.program = g.program.rewritten(func(v value) value {
		if v.Kind == listKind && len(v.Items) == 2 && v.isFewNumbers() {
			v.Items = append(v.Items, value{Kind: intKind, Text: strconv.Itoa(1 + g.IntN(99)), isHeight: true})
		}
		return v
	})
}

func (v value) hasHeight() bool { return len(v.Items) == 3 && v.Items[2].isHeight }

func isNumber(v value) bool { return v.Kind == intKind || v.Kind == floatKind }

// isPoint reports whether the tests have passed many maps, each with a number under each of the same few keys.
func (s *shape) isPoint() bool {
	return len(s.Fields) > 1 && len(s.Samples) >= fewestOfRecord && !slices.ContainsFunc(s.Samples, func(v value) bool { return len(v.Keys) != len(s.Fields) || !v.isFewNumbers() })
}

// alwaysHasNumber reports whether the tests' maps have several keys, and each a number under this one.
func (s *shape) alwaysHasNumber(name string) bool {
	return len(s.Fields) > 1 && len(s.Samples) > 0 && !slices.ContainsFunc(s.Samples, func(v value) bool {
		i := slices.IndexFunc(v.Keys, func(key value) bool { return key.Text == name })
		return i < 0 || !isNumber(v.Items[i])
	})
}

func isNoText(v value) bool { return v.Kind != textKind }

// markRecords takes the lengths that a declared type gives its lists, unless a test passed another.
func (s *shape) markRecords(declared *shape) {
	for _, list := range s.options {
		if !isList(list) || !isList(declared) {
			continue
		}
		if declared.Length > 0 && !slices.ContainsFunc(list.Samples, func(v value) bool { return len(v.Items) != declared.Length }) {
			list.Length = declared.Length
		}
		for _, inner := range declared.elem.options {
			list.elem.markRecords(inner)
		}
	}
}

// hasRecords takes a shape that may be nil, and may be among its own items.
func (s *shape) hasRecords(depth int) bool {
	return s != nil && s.Kind == unionKind && depth <= deepest && slices.ContainsFunc(s.options, func(option *shape) bool {
		return option.Length > 0 || isList(option) && option.elem.hasRecords(depth+1)
	})
}

// fits reports whether a program keeps its records whole, their types under their keys, and to the texts that are named.
// Values are borrowed, cut and emptied in many ways, none of which then needs to know.
func (p program) fits() bool {
	// What is changed in place may be a part of any value that has a name.
	isChanged := false
	for _, s := range p {
		changes := s.changesInPlace()
		if isChanged = isChanged || changes; changes && p[s.On.Step].Op == letOp {
			if a := p[s.On.Step].Args[0]; !a.parameter.shape.fits(emptied(a.Value)) {
				return false
			}
		}
		for _, a := range s.Args {
			v := a.Value
			if v.Kind == refKind && isChanged && a.parameter.shape.hasRecords(0) {
				return false
			}
			if v.Kind == refKind && p[v.Step].Op == letOp {
				v = p[v.Step].Args[0].Value
			}
			if !a.parameter.alone(a.Keyword).shape.fits(v) {
				return false
			}
		}
	}
	return true
}

// fits takes a shape that may be nil. Go's has no unions, and its types see to this.
func (s *shape) fits(v value) bool {
	if s == nil || s.Kind != unionKind || v.isPayload {
		return true
	} else if v.Kind != listKind && v.Kind != mapKind {
		return v.Kind != textKind || s.takesAnything() || !s.takesOnlyOthers(v)
	}
	if v.Kind == listKind && slices.ContainsFunc(s.options, func(option *shape) bool {
		return option.Length > 0 && option.Length != len(v.Items)-oneIf(v.hasHeight())
	}) {
		return false
	}
	option := s.optionFor(v)
	if option != nil && slices.ContainsFunc(option.Fields, func(f *field) bool { return f.required && !v.hasKey(f.Name) }) {
		return false
	}
	for i, item := range v.Items {
		inner := option.inside(v, i)
		if !inner.fits(item) || i < len(v.Keys) && option.field(v.Keys[i].Text) != nil && !inner.takesKindOf(item) {
			return false
		}
	}
	return true
}

// takesOnlyOthers reports whether a union names all the texts that it takes, and v is none of them.
func (s *shape) takesOnlyOthers(v value) bool {
	return s.takesText() && !slices.ContainsFunc(s.options, func(option *shape) bool {
		return option.Kind == textKind && (!option.closed || slices.ContainsFunc(option.Samples, func(named value) bool { return named.Text == v.Text }))
	})
}

// takesKindOf is for the value of a known key, which may have come there from under another.
func (s *shape) takesKindOf(v value) bool {
	general := func(k kind) kind { return either(k == floatKind, intKind, either(k == recordKind, mapKind, k)) }
	return s.isEmpty() || s.Kind != unionKind || isRef(v) || v.isPayload || slices.ContainsFunc(s.options, func(option *shape) bool {
		return option.Kind == anyKind || general(option.Kind) == general(v.Kind)
	})
}
