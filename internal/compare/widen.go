package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file adds to a parameter's known types, and to those inside them, the others that its code is meant for.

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
