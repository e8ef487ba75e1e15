package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// inference adds the types that a parameter of Python or JavaScript is plainly meant for,
// though no test passed one. Any other type could make a difference that no caller sees.
type inference struct {
	*unit
	entry *entry
	// inItems are the types that the changed code asks about, which any item of data may be of.
	inItems []*shape
	// inMaps are those that a map may have where the tests have texts.
	inMaps []*shape
}

func (c *catalogue) infer(e *entry) {
	in := inference{unit: c.unit, entry: e}
	if e.weight > 0 {
		in.inItems, in.inMaps = c.askedAbout, c.inPlaceOfText
		c.shareFields(e)
	}
	name := e.shortName()
	if e.function != nil {
		name = nameOf(e.function)
	}
	isTested := name == "" || c.unit.scope.isDoor(e) || slices.ContainsFunc(c.unit.literals.tests, func(f *source.File) bool { return f.Mentions(name) || f.Mentions(e.shortName()) })
	if c.unit.language == source.JavaScript && e.hidesItsParameters() {
		// A call with none would be of no known use. The first is a guess, until a test shows it.
		e.Parameters = []*parameter{{shape: union()}, {Optional: true, shape: union()}, {Optional: true, shape: union()}}
	}
	if e.Borrowed && e.function == nil && len(e.Parameters) == 1 && e.Parameters[0].Name == "chunk" {
		// What a stream takes. Only a test can show that it is more than bytes.
		e.Parameters[0].shape.allow(&shape{Kind: textKind})
		e.Parameters[0].shape.allow(&shape{Kind: bytesKind})
	}
	for _, p := range e.Parameters {
		u := in.usageOf(p)
		if p.Rest || p.Keywords {
			if e.isOfFunction() && p.shape.isEmpty() || p.Keywords && p.shape.optionFor(value{Kind: mapKind}).isBare() && (e.isOfFunction() || u.isOnlyKept() || in.freesSelf()) {
				p.shape.options = []*shape{in.handedOn(p)}
			}
			if p.Keywords {
				p.shape.learn(value{Kind: mapKind})
				in.addForwarded(p)
				in.addClashing(p)
			}
			in.widenInside(p, p.shape, u, 0)
			continue
		}
		p.isOffset = slices.ContainsFunc(e.Parameters, func(other *parameter) bool { return other != p && u.indexes(other.Name) }) && !namesIndex().MatchString(p.Name)
		if record := recordNamed(p.Annotation); slices.ContainsFunc(c.makers[record], func(maker *entry) bool { return maker.record != "" && maker != e }) {
			// A tree has rules that only its maker keeps.
			if alias := in.annotations.aliases[record]; slices.Contains(identifier().FindAllString(alias, -1), record) {
				p.shape.options = slices.DeleteFunc(p.shape.options, func(option *shape) bool { return option.Kind == recordKind })
			}
			p.shape.allow(&shape{Kind: objectKind, Type: record})
		}
		for _, declared := range in.annotations.read(p.Annotation).options {
			if declared.Kind == objectKind && e.weight > 0 && slices.ContainsFunc(c.makers[declared.Type], func(maker *entry) bool { return maker.Op != callOp }) {
				p.shape.allow(declared)
			}
		}
		if in.fillGap(p, u, c.entries); p.shape.isEmpty() && !p.Optional || p.guessed && e.weight > 0 {
			p.startGuessing(c.guessesFor(e))
		}
		// A tree that only the project's own code has passed has rules, which a varied one may break.
		p.guessed = p.guessed || !isTested && p.shape.hasTrees()
		if !p.guessed {
			in.widen(p, u)
		}
		// A class of the project's that is a text was made to be passed as one.
		if e.weight > 0 && p.shape.takesText() && c.makers["str"] != nil {
			p.shape.allow(&shape{Kind: objectKind, Type: "str"})
		}
		if p.shape.isUnknown() && e.weight > 0 && u != "" {
			p.startGuessing(c.guessesFor(e))
		}
	}
}

// hidesItsParameters reports whether a function of JavaScript's only hands its arguments on, as a
// wrapper does, and no test has shown any.
func (e *entry) hidesItsParameters() bool {
	switch {
	case e.Op != callOp || e.Owner != "" && !e.Bound || slices.ContainsFunc(e.Parameters, func(p *parameter) bool { return !p.Rest || !p.shape.itemsFor("").isEmpty() }):
		return false
	case e.function == nil || len(e.Parameters) > 0:
		return true
	}
	return slices.Contains(e.function.Words(), "arguments")
}

// noteReaching takes an entry whose call got to the change. The code may not have shown that way, as with a table of
// functions, and what it takes is then worth a second look.
func (c *catalogue) noteReaching(e *entry) {
	wasFar := e.weight == 0
	if e.weight = max(e.weight, 15); !wasFar || c.unit.language == source.Go || e.Op == leaveOp {
		return
	}
	in := inference{unit: c.unit, entry: e, inItems: c.askedAbout, inMaps: c.inPlaceOfText}
	for _, p := range e.Parameters {
		if p.Rest || p.Keywords {
			in.widenInside(p, p.shape, in.usageOf(p), 0)
		} else if !p.guessed {
			in.widen(p, in.usageOf(p))
		}
	}
}

// inferAgain is for a parameter whose type a test has only now shown.
func (c *catalogue) inferAgain(e *entry, p *parameter) {
	in := inference{unit: c.unit, entry: e}
	in.widen(p, in.usageOf(p))
}

func (in inference) usageOf(p *parameter) usage {
	const farthest = 3
	return usageOf(in.entry.function, p.Name, in.probes[oldSide].functions, farthest)
}

var keeping = text.Regexp(`\b(?:self|this)(\.\w+) = §;?\n`)

// usageWhereKept gives that of the field in which an object keeps a value.
func (in inference) usageWhereKept(u usage) usage {
	if m := keeping().FindStringSubmatch(string(u)); m != nil {
		return usageIn(in.entry.function.File.Content, m[1])
	}
	return ""
}

// hasTrees reports whether a union has a map with a list of maps in it.
func (s *shape) hasTrees() bool {
	isMap := func(v value) bool { return v.Kind == mapKind }
	holdsMaps := func(v value) bool { return v.Kind == listKind && slices.ContainsFunc(v.Items, isMap) }
	option := s.optionFor(value{Kind: mapKind})
	return option != nil && slices.ContainsFunc(option.Samples, func(v value) bool { return slices.ContainsFunc(v.Items, holdsMaps) })
}

// fillGap finds a type for a parameter that the tests and annotations say nothing of: from how
// it is used, or from one of the same name beside it.
func (in inference) fillGap(p *parameter, u usage, others []*entry) {
	if !p.shape.isUnknown() {
		return
	}
	var found []*shape
	for _, other := range others {
		isKin := other.Owner == in.entry.Owner && other.Owner != "" || other.function != nil && in.entry.function != nil && other.function.File == in.entry.function.File && len(p.Name) > 2
		if i := slices.IndexFunc(other.Parameters, func(q *parameter) bool {
			return q.Name == p.Name && !q.shape.isUnknown() && !q.guessed && !q.Rest && !q.Keywords
		}); i >= 0 &&
			(isKin && (found == nil || p.guessed || other.Owner != "") || found == nil && p.shape.isEmpty()) {
			// What the tests passed here, and could not be noted, was of some other type.
			found, p.guessed = slices.DeleteFunc(slices.Clone(other.Parameters[i].shape.options), (*shape).isNone), !isKin || p.tookUnknown
		}
	}
	if like := in.fallbackOf(p, others); like != nil && (found == nil || p.guessed) {
		found, p.guessed = slices.DeleteFunc(slices.Clone(like.shape.options), (*shape).isNone), false
	}
	u = usage(keeping().ReplaceAllString(string(u), "\n")) + in.usageWhereKept(u)
	documented := slices.DeleteFunc(in.annotations.read(p.Documented).options, func(s *shape) bool { return s.Kind == objectKind || s.Kind == anyKind || s.isNone() })
	switch needed := u.needed(); {
	case found != nil && !p.guessed:
	case len(documented) > 0:
		found, p.guessed = documented, false
	case u.has(fieldRead) && in.language == source.JavaScript && holdsOptions().MatchString(p.Name):
		found, p.guessed = []*shape{{Kind: mapKind}}, false
	case needed != nil:
		found, p.guessed = []*shape{needed}, false
	case in.language == source.Python && u.has(usesStream):
		found, p.guessed = []*shape{stockShape(source.Python, "StringIO")}, false
	case p.Optional && u.isOnlyFlag():
		found, p.guessed = []*shape{{Kind: boolKind}}, false
	case namesNumbers().MatchString(p.Name) && strings.Contains(string(u), "§["):
		found, p.guessed = []*shape{{Kind: listKind, elem: union(&shape{Kind: intKind})}}, false
	case isSize(p) || isMeasure().MatchString(p.Name) && (len(p.Name) > 1 || slices.ContainsFunc(in.entry.Parameters, isSize)):
		found, p.guessed = []*shape{{Kind: intKind}}, false
	case namesText().MatchString(p.Name):
		found, p.guessed = []*shape{{Kind: textKind}}, false
	case namesEncoding().MatchString(p.Name):
		found, p.guessed = []*shape{{Kind: textKind, Samples: []value{textValue("utf8")}}}, false
	}
	p.shape.options = append(p.shape.options, found...)
}

var fallsBack = text.Regexp(`\b(\w+)(?: (?:or|\|\||\?\?) | is (?:not )?None(?: else |:\n.* = ))(?:self|this)\._*(\w+)`)

// fallbackOf gives the constructor's parameter whose field the changed code takes where p is missing, or nil.
func (in inference) fallbackOf(p *parameter, others []*entry) *parameter {
	if in.entry.Owner == "" {
		return nil
	}
	for _, m := range fallsBack().FindAllStringSubmatch(in.edits.before, -1) {
		for _, maker := range others {
			i := slices.IndexFunc(maker.Parameters, func(q *parameter) bool { return q.Name == m[2] && !q.guessed && !q.shape.isUnknown() })
			if m[1] == p.Name && i >= 0 && maker.Op == newOp && slices.Contains(maker.Results, in.entry.Owner) {
				return maker.Parameters[i]
			}
		}
	}
	return nil
}
