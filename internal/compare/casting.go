package compare

import (
	"cmp"
	"math/big"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file finds the entries that a scene names, and the values that its things stand for.

var converts = text.Regexp(`^(u?int\d*|float\d*|string|byte|rune|list|tuple|Must\w*)$`)

// member gives nil unless on is an object with such a method.
func (p *player) member(on thing, op operation, name string) *entry {
	if on.value.Kind != refKind {
		return nil
	}
	is := func(e *entry) bool { return e.Owner != "" && e.Op == op && e.Name == name }
	candidates := p.catalogue.entries
	// Outside Go, what a call gives is not known until it has been made.
	if owner := p.typeOf(on.value); owner != "" || p.language == source.Go || name == "" || strings.HasPrefix(name, "__") {
		candidates = p.catalogue.methods[owner]
	} else if made := p.program[on.value.Step].entry; made != nil && made.agreed > 0 {
		return nil
	}
	if i := slices.IndexFunc(candidates, is); i >= 0 {
		return candidates[i]
	}
	return nil
}

func (g *generator) typeOf(ref value) string {
	if makes := g.program[ref.Step].makes; ref.Result < len(makes) {
		return makes[ref.Result]
	}
	return ""
}

// attribute is member for a field or a property. A plain attribute of Python or JavaScript
// becomes an entry once a test is seen to use it.
func (p *player) attribute(on thing, op operation, name string) *entry {
	if e := p.member(on, op, name); e != nil || on.value.Kind != refKind {
		return e
	}
	owner := p.typeOf(on.value)
	if p.language == source.Go || op != setOp || owner == "" || strings.ContainsAny(name[:1], "_#") || p.member(on, callOp, name) != nil || p.catalogue.isHidden(name) {
		return nil
	}
	e := &entry{Op: op, Name: name, Owner: owner, Borrowed: true, Parameters: []*parameter{{Name: name, shape: union()}}}
	p.catalogue.methods[owner] = append(p.catalogue.methods[owner], e)
	return e
}

// named gives the function or class that a name, or a name in a module or class, stands for.
func (p *player) named(code *source.Sketch) *entry {
	found := slices.DeleteFunc(slices.Clone(p.catalogue.byName[code.Text]), func(e *entry) bool { return e.Op != callOp && e.Op != newOp })
	if code.Form == source.Member && code.Text != "Setenv" { // That of testing.T does as os's does.
		qualified := slices.DeleteFunc(slices.Clone(found), func(e *entry) bool { return !strings.HasSuffix(e.Name, code.Of.Text+"."+code.Text) })
		if len(qualified) > 0 || isTestsOwn().MatchString(code.Of.Text) {
			found = qualified
		}
	} else if p.language == source.Go {
		found = slices.DeleteFunc(found, func(e *entry) bool { return e.Borrowed })
	}
	return pick(p.dice, found)
}

// isTestsOwn matches what a test calls besides the project, and may have the same names in it.
var isTestsOwn = text.Regexp(`^(t|b|assert|require|is|should|to|pytest|mock|fmt|strings|bytes|errors|reflect|time|os|path|re|json|JSON|Object|Array|Math|console)$`)

func (p *player) defaultExport(module string) *entry {
	defaults := slices.DeleteFunc(slices.Clone(p.catalogue.entries), func(e *entry) bool {
		return e.Op == getOp || !strings.HasSuffix(e.Name, ":") && !strings.HasSuffix(e.Name, ":default")
	})
	base := strings.TrimSuffix(path.Base(module), path.Ext(module))
	for _, e := range defaults {
		if file := e.Name[:strings.LastIndex(e.Name, ":")]; strings.TrimSuffix(path.Base(file), path.Ext(file)) == base {
			return e
		}
	}
	// The package's own name leads to the file that is nearest to its top.
	if len(defaults) > 0 && strings.Trim(base, "./") == "" {
		return defaults[0]
	}
	return nil
}

// take adds a step, unless e is nil.
func (p *player) take(e *entry, on thing, keywords []*source.Sketch, args []thing) thing {
	const longestScene = 200
	if e == nil || len(p.program) >= longestScene || e.stalls > 0 {
		return thing{}
	}
	passed, position := map[*parameter]value{}, 0
	for i, arg := range args {
		keyword := ""
		if i < len(keywords) && keywords[i] != nil {
			keyword = keywords[i].Text
		}
		if to := e.parameterFor(position, keyword); to != nil {
			if v := arg.value; to.guessed && (v.isScalar() || v.Kind == madeKind || arg.is(source.Func) || arg.is(source.Class) || arg.is(source.Collection) && !p.cast(arg, nil, 0).contains(isUnmade)) {
				// The test shows what is meant. Programs that rest on the guess keep the old parameter.
				to = e.withoutGuess(to)
			}
			known := len(cmp.Or(to.shape, union()).options)
			if p.pass(arg, to, keyword, passed, e.Owner == "" || p.typeOf(on.value) != ""); to.shape != nil && len(to.shape.options) > known {
				p.catalogue.inferAgain(e, to)
			}
		}
		position += oneIf(keyword == "")
	}
	for _, leftOut := range e.Parameters[min(len(args), len(e.Parameters)):] {
		leftOut.Optional = leftOut.Optional || p.language == source.JavaScript && leftOut.guessed
	}
	if !p.call(e, either(e.Owner == "", nil, &on.value), passed, 1) {
		return thing{}
	}
	// What one call gave, and a test hands to another, is meant for it.
	made := p.program[len(p.program)-1].Args
	for i, a := range made {
		if a.parameter.guessed && slices.ContainsFunc(args, func(arg thing) bool { return isRef(arg.value) && refTo(arg.value.Step)(a.Value) }) {
			made[i].parameter = &parameter{Name: a.parameter.Name, shape: union()}
		}
	}
	return thing{value: value{Kind: refKind, Step: len(p.program) - 1}}
}

func isUnmade(v value) bool { return v.Kind == unknownKind || v.Kind == refKind }

func oneIf(b bool) int { return either(b, 1, 0) }

func (e *entry) parameterFor(position int, keyword string) *parameter {
	for i, p := range e.Parameters {
		if keyword == "" && !p.Keywords && (i == position || p.Rest) || keyword != "" && (p.Name == keyword && !p.Rest || p.Keywords) {
			return p
		}
	}
	return nil
}

// pass learns a type from what a test spells out, if it is sure which entry the test means.
func (p *player) pass(arg thing, to *parameter, keyword string, passed map[*parameter]value, isSure bool) {
	whole := to.alone(keyword).shape
	v := p.cast(arg, whole, 0)
	if to.Keywords && whole == nil && isSure && !v.contains(isRef) {
		to.shape.learn(value{Kind: mapKind, Keys: []value{textValue(keyword)}, Items: []value{v}})
		whole = to.alone(keyword).shape
	}
	if p.language != source.Go && !v.contains(isRef) && (whole.isEmpty() || isSure && !whole.takes(v) && v.Kind != undefinedKind && !to.guessed || whole.takes(v) && v.contains(value.isWritten) && p.chance(30)) {
		whole.learn(v)
	}
	if v.Kind == unknownKind || p.language != source.Go && v.Kind != refKind && !whole.takes(v) {
		v = p.fresh(whole, 0)
	}
	switch all := passed[to]; {
	case v.Kind == unknownKind:
	case to.Rest && p.language == source.Go && arg.is(source.Collection) && to.shape.elem.Kind != listKind && to.shape.elem.Kind != recordKind:
		passed[to] = p.cast(arg, to.shape, 0)
	case to.Rest:
		passed[to] = value{Kind: listKind, Items: append(all.Items, v)}
	case to.Keywords:
		passed[to] = value{Kind: mapKind, Keys: append(all.Keys, textValue(keyword)), Items: append(all.Items, v)}
	default:
		passed[to] = v
	}
}

// takes reports whether a place of Python or JavaScript is known to be for values like v.
func (s *shape) takes(v value) bool {
	return s.optionFor(v) != nil || s != nil && slices.ContainsFunc(s.options, func(option *shape) bool { return option.Kind == anyKind })
}

// takesWhole is takes for a list and its items, so that a list of pairs does not pass for a pair.
func (s *shape) takesWhole(list value) bool {
	option := s.optionFor(list)
	return s.takes(list) && (option == nil || !slices.ContainsFunc(list.Items, func(item value) bool { return !option.elem.takes(item) }))
}

// cast gives a value of unknownKind for what it cannot make. s may be nil outside Go.
func (p *player) cast(t thing, s *shape, depth int) value {
	switch {
	case depth > deepest+2 || t.isModule:
	case p.language == source.Go:
		return p.castInGo(t, s, depth)
	case t.value.Kind != "":
		return t.value
	case t.is(source.Func) && p.standsAlone(t):
		return value{Kind: funcKind, Text: asWritten, Items: []value{textValue(t.code.Code)}}
	case t.is(source.Func):
		return p.callback(&shape{}, depth)
	case t.is(source.Collection):
		return p.castCollection(t, depth)
	case t.is(source.Class):
		code := p.classCode(t)
		return value{Kind: either(code == "", unknownKind, nameKind), Type: "class", Text: code}
	case t.code != nil:
		for _, option := range cmp.Or(s, union()).options {
			if v := option.sampleNamed(t.code.Text); v.Kind == nameKind {
				return v
			}
		}
		if e := pick(p.dice, p.catalogue.byName[t.code.Text]); e != nil && e.Op == getOp && p.call(e, nil, map[*parameter]value{}, 1) {
			return value{Kind: refKind, Step: len(p.program) - 1}
		}
	}
	return value{Kind: unknownKind}
}

var (
	// needsMore matches code that a driver cannot take by itself: types, and what only a runner has.
	needsMore = text.Regexp(`^[^=]*\([^()]*[\w?]: \w[^()]*\)(: \w+)? *(=>|\{)|\bas \w|\b(self|this|assert|expect|t|yield|nonlocal)\b`)
	isPure    = text.Regexp(`\breturn\b|^lambda\b|=> *[^{ ]|\b(raise|throw)\b`)
)

// standsAlone reports whether a test's function gives something, and needs nothing around it.
func (p *player) standsAlone(fn thing) bool {
	const longest = 400
	code := fn.code.Code
	if len(code) > longest || !isPure().MatchString(code) || needsMore().MatchString(code) {
		return false
	}
	return !slices.ContainsFunc(nameUse().FindAllString(code, -1), func(name string) bool {
		return name != fn.code.Text && !slices.Contains(fn.code.Names, name) && (fn.within.has(name) || p.catalogue.byName[name] != nil)
	})
}

func (s *shape) sampleNamed(name string) value {
	for _, v := range s.Samples {
		if v.Kind == nameKind && v.Text[strings.LastIndexAny(v.Text, ".:")+1:] == name {
			return v
		}
	}
	return value{Kind: unknownKind}
}

func (p *player) castCollection(t thing, depth int) value {
	v := value{Kind: listKind, Type: either(t.code.Text == "(", "tuple", "")}
	if t.code.Text == "{" && (p.language == source.JavaScript || len(t.code.Keys) == 0 || t.code.Keys[0] != nil) {
		v.Kind = mapKind
	} else if t.code.Text == "{" {
		v.Type = "set"
	}
	for i := range t.code.Items {
		item, key := p.cast(p.item(t, i), nil, depth+1), textValue(t.keyOf(i))
		if p.language == source.Python {
			key = p.cast(p.evaluate(t.code.Keys[i], t.within), nil, depth+1)
		}
		if item.Kind == unknownKind || v.Kind == mapKind && key.Kind == unknownKind {
			return value{Kind: unknownKind}
		}
		if v.Items = append(v.Items, item); v.Kind == mapKind {
			v.Keys = append(v.Keys, key)
		}
	}
	return v
}

func (p *player) castInGo(t thing, s *shape, depth int) value {
	v := t.value
	switch {
	case s == nil:
	case v.Kind == refKind:
		if p.catalogue.resultOf(p.program[v.Step], s.Object) == v.Result && s.Object != "" || p.program[v.Step].gives(v.Result) == s.Type || s.Kind == anyKind && (p.program[v.Step].gives(v.Result) != "" || p.program[v.Step].Op == letOp) {
			return v
		}
	case v.Kind == nullKind:
		return either(s.Nullable || s.Kind == anyKind || s.Kind == funcKind, v, emptied(value{Kind: either(s.Opaque, unknownKind, s.Kind), Type: s.Type}))
	case s.Kind == anyKind && v.Kind != "":
		return v
	case v.Kind == textKind && s.Kind == intKind && len([]rune(v.Text)) == 1:
		return value{Kind: intKind, Type: s.Type, Text: p.fitted(big.NewInt(int64([]rune(v.Text)[0])), s)}
	case v.Kind == s.Kind || v.Kind == intKind && s.Kind == floatKind || v.Kind == textKind && s.Kind == bytesKind:
		return value{Kind: s.Kind, Type: s.Type, Text: v.Text}
	case t.is(source.Collection) && !s.Opaque:
		return p.composite(t, s, depth)
	case t.code != nil:
		return s.sampleNamed(t.code.Text)
	}
	return value{Kind: unknownKind}
}

// composite leaves out what it cannot make.
func (p *player) composite(t thing, s *shape, depth int) value {
	if s.Kind == anyKind {
		s = cmp.Or(p.structFor(t, s), s)
	}
	v := value{Kind: s.Kind, Type: s.Type}
	if s.Kind == anyKind {
		v, s = value{Kind: either(t.code.Text == "map", mapKind, listKind)}, &shape{key: &shape{Kind: textKind}, elem: s}
	} else if s.Kind != listKind && s.Kind != mapKind && s.Kind != recordKind || s.Length > 0 && len(t.code.Items) > s.Length {
		return either(len(t.code.Items) == 0 && (v.isScalar() || v.Kind == bytesKind), emptied(v), value{Kind: unknownKind})
	}
	for i := range t.code.Items {
		key, elem := value{}, s.elem
		if v.Kind == mapKind {
			key = p.cast(p.evaluate(t.code.Keys[i], t.within), s.key, depth+1)
		} else if f := s.field(t.keyOf(i)); f != nil {
			key, elem = textValue(f.Name), f.shape
		} else if v.Kind == recordKind && t.code.Keys[i] == nil && i < len(s.Fields) {
			key, elem = textValue(s.Fields[i].Name), s.Fields[i].shape
		}
		item := p.cast(p.evaluate(t.code.Items[i], t.within), elem, depth+1)
		if item.Kind == unknownKind {
			item = p.fresh(elem, depth+1)
		}
		if item.Kind == unknownKind || key.Kind == unknownKind {
			continue
		}
		if v.Items = append(v.Items, item); v.Kind != listKind {
			v.Keys = append(v.Keys, key)
		}
	}
	return v
}

// made gives a Go composite a step of its own. A test in the package may set private fields, which
// no caller can.
func (p *player) made(t thing, s *shape) thing {
	for i := range t.code.Items {
		if s.Opaque && s.field(t.keyOf(i)) == nil {
			return thing{value: p.object(s.Object, 1)}
		}
	}
	v, ok := p.resolved(p.composite(t, s, 0), 1)
	if !ok {
		return thing{}
	}
	p.program = append(p.program, step{Op: letOp, Args: []argument{{Value: v, parameter: &parameter{shape: s}}}, makes: []string{s.Object}})
	return thing{value: value{Kind: refKind, Step: len(p.program) - 1}}
}
