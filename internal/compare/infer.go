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

var (
	// standsIn matches what is given back, or started from, and never looked into.
	standsIn     = text.Regexp(`^(default|default_?[vV]alue|fallback|initial|fill_?[vV]alue|pad)$`)
	isPayload    = text.Regexp(`^(value|val|item|element)$`)
	isIterable   = text.Regexp(`^(iterables?|seqs?|it)$`)
	holdsOptions = text.Regexp(`(?i)^(opts?|options|config|settings|kwargs|kwds?|kw)$`)
	looksInside  = text.Regexp(`§ *[.\[(<>+*/%-]|[<>+*/%-] *§|\b(in|of) §`)
)

func (in inference) widen(p *parameter, u usage) {
	s := p.shape
	isTyped := !namesNoType(p.Annotation) && (in.entry.function == nil || !strings.HasSuffix(in.entry.function.File.Path, "js"))
	if !isTyped {
		if standsIn().MatchString(p.Name) || isPayload().MatchString(p.Name) && (len(s.options) > 1 || !u.has(looksInside)) || s.variety() > 2 || u.has(typeGuard) {
			s.allow(&shape{Kind: anyKind})
		}
		in.allowHandled(s, u)
		for _, duck := range in.edits.ducks(in.language) {
			if u.calls(duck.Samples[0].Keys[0].Text) && !s.hasLike(duck) {
				s.options = append(s.options, duck)
			}
		}
	} else if in.language == source.Python {
		// Nothing checks its annotations, and the code may ask for more than they name.
		in.allowHandled(s, usage(strings.Join(typeTest().FindAllString(string(u), -1), "\n")))
	}
	for _, m := range classTest().FindAllStringSubmatch(string(usageIn(in.edits.code, p.Name)), -1) {
		if in.entry.weight > 0 && testedTypes(in.language, strings.ToLower(m[1]+m[2])) == nil {
			s.allow(&shape{Kind: objectKind, Type: m[1] + m[2]})
		}
	}
	if slices.ContainsFunc(s.options, func(option *shape) bool { return option.Type == "callable" }) && !strings.Contains(strings.ToLower(p.Name), "cl") {
		s.allow(&shape{Kind: funcKind})
	}
	if namesEncoding().MatchString(p.Name) && s.optionFor(textValue("")) != nil {
		s.learn(textValue("latin1"))
		s.learn(textValue("utf-16le"))
		s.learn(textValue(either(in.language == source.JavaScript, "hex", "ascii")))
		// Any other name only ends the call at once.
		if names := s.optionFor(textValue("")); slices.ContainsFunc(names.Samples, isUsualEncoding) {
			s.learn(textValue("UTF-8"))
			names.closed = true
		}
	}
	if in.language == source.JavaScript && p.Optional {
		s.allow(&shape{Kind: undefinedKind})
	}
	if s.optionFor(value{Kind: floatKind}) != nil {
		s.allow(&shape{Kind: intKind})
	}
	if in.language == source.Python {
		allowCollections(p, s, u)
	} else {
		allowScriptCollections(p, s, u)
	}
	if !isTyped {
		in.widenInside(p, s, u, 0)
	}
}

// namesNoType reports whether an annotation says no more than that anything will do.
func namesNoType(annotation string) bool {
	return annotation == "" || isOpenType().MatchString(annotation) || typeVar().MatchString(annotation)
}

func isSize(p *parameter) bool { return namesSize().MatchString(p.Name) }

var namesNumbers = text.Regexp(`^(values|numbers|nums|weights|[xy]s)$`)

var namesText = text.Regexp(`^(delim|delimiter|sep|separator|prefix|suffix|eol|newline)$`)

var namesEncoding = text.Regexp(`^(enc|encoding|charset)$`)

func isUsualEncoding(v value) bool { return v.Text == "utf-8" || v.Text == "utf8" }

var classTest = text.Regexp(`§ instanceof ([A-Z]\w+)|isinstance\(§, *([A-Z]\w+)`)

var isOpenType = text.Regexp(`(?i)\b(any|unknown|object|_?[KV]?T)\b|(mapping|dict|list|sequence|iterable)('>)?$`)

// variety counts the kinds of value in a union, but for those that stand for none.
func (s *shape) variety() int {
	kinds := map[kind]bool{}
	for _, option := range s.options {
		kinds[either(option.Kind == floatKind, intKind, option.Kind)] = true
	}
	delete(kinds, nullKind)
	delete(kinds, undefinedKind)
	return len(kinds)
}

func (in inference) allowHandled(s *shape, u usage) {
	if s.isEmpty() || s.Kind != unionKind {
		return
	}
	// Code that asks whether a flag is set, or Python's list empty, expects no other value by that.
	if u.has(truthTest) && s.optionFor(value{Kind: boolKind}) == nil && (in.language != source.Python || !s.isOnlyLists()) {
		if s.allow(&shape{Kind: nullKind}); in.language == source.JavaScript {
			s.allow(&shape{Kind: undefinedKind})
		}
	}
	handled := u.handled(in.language)
	if u.has(typeTest) && u.has(goesThrough) && s.takesText() {
		handled = append(handled, &shape{Kind: listKind})
	}
	for _, option := range handled {
		// A list beside a single value is a list of those.
		if option.Kind == listKind {
			option.elem = union(slices.Clone(s.options)...)
			if i := slices.IndexFunc(s.options, func(list *shape) bool { return list.Kind == listKind }); i >= 0 {
				option.elem, option.Length = s.options[i].elem, s.options[i].Length
			}
		}
		s.allow(option)
	}
}

// widenInside takes the containers among the options of s.
func (in inference) widenInside(p *parameter, s *shape, u usage, depth int) {
	if s.isEmpty() || depth > 2 {
		return
	}
	for _, option := range slices.DeleteFunc(slices.Clone(s.options), func(option *shape) bool { return option.Kind != listKind && option.Kind != mapKind }) {
		isOptions := option.Kind == mapKind && (holdsOptions().MatchString(p.Name) || strings.HasPrefix(p.Name, "{")) && depth == 0
		if isOptions {
			in.addOptions(option, u)
		} else if option.Kind == mapKind && depth == 0 && !p.Keywords {
			in.addKeys(option, s, u)
		}
		for _, f := range option.Fields {
			if used := in.usageOfField(f.Name); isOptions || used != "" {
				if !isOptions && isPayload().MatchString(f.Name) && f.shape.variety() > 1 && !used.has(looksInside) {
					f.shape.allow(&shape{Kind: anyKind})
				}
				f.required = f.required || !isOptions && option.alwaysHasNumber(f.Name) && used.takesForGranted()
				if in.allowHandled(f.shape, used); in.language == source.JavaScript && (isOptions || option.mayLack(f.Name)) {
					f.shape.allow(&shape{Kind: undefinedKind})
				}
			} else if !option.elem.isEmpty() {
				// The code knows no such key, so what is under it is data like any other.
				f.shape = either(option.elem.variety() > 1 || len(in.inItems)+len(in.inMaps) > 0, option.elem, f.shape)
			}
		}
		for _, other := range either(option.Kind == mapKind && option.elem.takesText(), in.inMaps, nil) {
			option.elem.allow(other)
		}
		if isOptions || option.elem.isEmpty() {
			continue
		}
		in.widenInside(p, option.elem, "", depth+1)
		switch isGeneric := isList(option) && isIterable().MatchString(p.Name) && (depth > 0 || !p.Rest); {
		case p.Rest && depth == 0 && in.language == source.Python && isIterable().MatchString(p.Name):
			allowCollections(p, option.elem, "")
		case in.edits.namesEachType():
		case option.elem.variety() > 1 || isGeneric && option.elem.optionFor(value{Kind: listKind}) == nil:
			option.elem.allow(&shape{Kind: anyKind})
		}
		// The rows of a table are no data, unless the code asks whether something is a list.
		if !option.elem.isOnlyLists() || slices.ContainsFunc(in.inItems, isList) {
			for _, asked := range in.inItems {
				option.elem.allow(asked)
			}
		}
	}
}

func isList(s *shape) bool { return s.Kind == listKind }

func (s *shape) isOnlyLists() bool {
	return s.Kind == unionKind && !slices.ContainsFunc(s.options, func(option *shape) bool { return !isList(option) })
}

// usageOfField looks through the old code, since an object of options is handed far.
func (in inference) usageOfField(name string) (u usage) {
	if !plainName().MatchString(name) || in.entry.function == nil && in.entry.Op != setOp {
		return ""
	}
	code := in.edits.before
	if in.entry.function != nil {
		code = in.entry.function.File.Content
	}
	// One file may only keep a record, and the changed one read it.
	for _, f := range in.scope.change.Old {
		if !strings.Contains(code, "."+name) && f.Language == source.JavaScript {
			code += f.Content
		}
	}
	if u = usageIn(code, "."+name); strings.Contains(code, `"`+name+`"`) || strings.Contains(code, "'"+name+"'") {
		u += "\n"
	}
	return u
}

func (s *shape) mayLack(name string) bool {
	return slices.ContainsFunc(s.Samples, func(sample value) bool { return !sample.hasKey(name) })
}
