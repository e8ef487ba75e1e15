package compare

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/source"
)

// This file works out what a scene's expressions stand for.

var (
	constants = map[string]value{
		"true": {Kind: boolKind, Text: "true"}, "false": {Kind: boolKind, Text: "false"}, "True": {Kind: boolKind, Text: "true"}, "False": {Kind: boolKind, Text: "false"},
		"nil": {Kind: nullKind}, "None": {Kind: nullKind}, "null": {Kind: nullKind}, "undefined": {Kind: undefinedKind},
	}
	operatorMethods = map[string]string{"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__", "==": "__eq__", "<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__", "&": "__and__", "|": "__or__"}
)

// getattr is the method by which an object of Python's has attributes of any name.
const getattr = "__getattr__"

func (p *player) evaluate(code *source.Sketch, b *bindings) thing {
	if p.fuel--; code == nil || p.fuel < 0 {
		return thing{}
	}
	switch code.Form {
	case source.Text, source.Bytes:
		return thing{value: value{Kind: either(code.Form == source.Text, textKind, bytesKind), Text: usable([]source.Literal{{Text: code.Text}})[0].Text}}
	case source.Template:
		return p.interpolated(code.Text, b)
	case source.Number:
		return thing{value: numberValue(code.Text)}
	case source.Pattern:
		return thing{value: value{Kind: madeKind, Text: "RegExp", Items: []value{textValue(code.Text), textValue(strings.Join(code.Names, ""))}}}
	case source.Name:
		if t, has := p.lookUp(code.Text, b); has {
			return t
		} else if v, is := constants[code.Text]; is {
			return thing{value: v}
		}
	case source.Member:
		return p.memberOf(code, b)
	case source.Index:
		return p.indexed(code, b)
	case source.Call:
		return p.called(code, b)
	case source.Collection:
		return p.collected(code, b)
	case source.Other:
		return p.operated(code, b)
	}
	return thing{code: code, within: b}
}

func numberValue(literal string) value {
	literal = strings.ReplaceAll(literal, "_", "")
	if f, err := strconv.ParseFloat(literal, 64); err == nil && strings.ContainsAny(literal, ".eE") {
		return value{Kind: floatKind, Text: strconv.FormatFloat(f, 'g', -1, 64)}
	}
	return value{Kind: intKind, Type: either(strings.HasSuffix(literal, "n"), "bigint", ""), Text: parseInteger(literal).String()}
}

func (p *player) operated(code *source.Sketch, b *bindings) thing {
	operands := p.evaluateAll(code.Items, b)
	if len(operands) != 2 {
		return thing{}
	}
	switch left, right := operands[0].value, operands[1].value; {
	case code.Text == "+" && (left.Kind == textKind || right.Kind == textKind):
		return textThing(p.textOf(operands[0]) + p.textOf(operands[1]))
	case code.Text == "%" && left.Kind == textKind:
		return p.formatted(left.Text, either(operands[1].is(source.Collection), p.items(operands[1]), operands[1:]))
	case code.Text == "*" && left.Kind == intKind && right.Kind == intKind:
		return thing{value: numberValue(p.fitted(new(big.Int).Mul(parseInteger(left.Text), parseInteger(right.Text)), nil))}
	case code.Text == "in":
		return p.take(p.member(operands[1], callOp, "__contains__"), operands[1], nil, operands[:1])
	case operatorMethods[code.Text] != "":
		method := operatorMethods[code.Text]
		return p.take(cmp.Or(p.member(operands[0], callOp, method), p.member(operands[0], callOp, "__i"+method[2:])), operands[0], nil, operands[1:])
	}
	return thing{}
}

func (p *player) evaluateAll(all []*source.Sketch, b *bindings) (things []thing) {
	for _, code := range all {
		things = append(things, p.evaluate(code, b))
	}
	return things
}

// collected makes a Go struct at once, so that its methods can be called.
func (p *player) collected(code *source.Sketch, b *bindings) thing {
	t := thing{code: code, within: b, fields: code.Names}
	if p.language != source.Go {
		return t
	}
	name := code.Text
	if code.Of != nil {
		name = code.Of.Text
	}
	declared, has := p.lookUp(name, b)
	if declared.is(source.Collection) {
		t.fields = declared.fields
	}
	if s := p.catalogue.shapeNamed(code.Text); s != nil && (!has || s.Callers) {
		return p.made(t, s)
	}
	return t
}

func (p *player) memberOf(code *source.Sketch, b *bindings) thing {
	if isSelf(code.Of.Text) {
		t, _ := p.lookUp(code.Text, b)
		return t
	}
	if method, is := strings.CutPrefix(code.Text, "Method"); is && code.Of.Text == "http" {
		return textThing(strings.ToUpper(method))
	} else if d, is := goDurations[code.Text]; is && code.Of.Text == "time" {
		return thing{value: numberValue(strconv.FormatInt(int64(d), 10))}
	}
	switch of := p.evaluate(code.Of, b); {
	case of.is(source.Collection):
		return p.field(of, code.Text)
	case of.value.Kind == refKind:
		if e := p.attribute(of, getOp, code.Text); e != nil {
			return p.take(e, of, nil, nil)
		}
		return p.byGetattr(of, code.Text)
	case of.isModule || of.is(source.Name) || of.is(source.Member):
		return thing{code: code, within: b}
	}
	return thing{}
}

func (p *player) byGetattr(of thing, name string) thing {
	return p.take(p.member(of, callOp, getattr), of, nil, []thing{textThing(name)})
}

func (p *player) indexed(code *source.Sketch, b *bindings) thing {
	of, index := p.evaluate(code.Of, b), p.evaluateAll(code.Items, b)
	switch {
	case len(index) != 1 || of.is(source.Name) || of.is(source.Member): // These are type arguments.
		return of
	case p.member(of, itemOp, index[0].value.Text) != nil:
		return p.take(p.member(of, itemOp, index[0].value.Text), of, nil, nil)
	case !of.is(source.Collection):
		return p.take(p.member(of, callOp, "__getitem__"), of, nil, index)
	case index[0].value.Kind == textKind:
		return p.field(of, index[0].value.Text)
	case index[0].value.Kind == intKind && len(of.code.Items) < 5:
		return p.item(of, int(parseInteger(index[0].value.Text).Int64()))
	}
	_, item := p.anyItem(of)
	return item
}

func (p *player) item(of thing, i int) thing {
	if i < 0 || i >= len(of.code.Items) {
		return thing{}
	}
	t := p.evaluate(of.code.Items[i], of.within)
	if t.fields == nil {
		t.fields = of.fields
	}
	return t
}

func (p *player) anyItem(of thing) (key, item thing) {
	if !of.is(source.Collection) {
		return key, p.take(p.member(of, itemOp, pick(p.dice, []string{"0", "1"})), of, nil, nil)
	} else if len(of.code.Items) == 0 {
		return key, item
	}
	i := p.IntN(len(of.code.Items))
	return p.evaluate(of.code.Keys[i], of.within), p.item(of, i)
}

// keyOf gives the name under which a collection has an item, or "".
func (t thing) keyOf(i int) string {
	switch key, item := t.code.Keys[i], t.code.Items[i]; {
	case key != nil:
		return key.Text
	case i < len(t.fields):
		return t.fields[i]
	case t.code.Text == "{" && (item.Form == source.Name || item.Form == source.Func):
		return item.Text
	}
	return ""
}

func (p *player) field(of thing, name string) thing {
	for i := range of.code.Items {
		if of.keyOf(i) == name {
			return p.evaluate(of.code.Items[i], of.within)
		}
	}
	// A row of Go leaves out what is zero.
	return thing{value: value{Kind: either(p.language == source.Go, nullKind, undefinedKind)}}
}

// callee is what a call goes to: an entry, or else a thing.
type callee struct {
	entry *entry
	thing
}

func (p *player) callee(code *source.Sketch, b *bindings) callee {
	var t thing
	if p.language == source.Go && code.Form == source.Member && code.Of.Form == source.Member && code.Of.Text == "Header" {
		t = p.evaluate(code.Of.Of, b)
		return callee{p.member(t, callOp, "Header."+code.Text), t}
	} else if code.Form == source.Member && !isSelf(code.Of.Text) {
		if t = p.evaluate(code.Of, b); p.member(t, callOp, code.Text) == nil && p.member(t, callOp, getattr) != nil {
			t = p.byGetattr(t, code.Text)
			return callee{p.member(t, callOp, "__call__"), t}
		} else if t.value.Kind == refKind {
			return callee{p.member(t, callOp, code.Text), t}
		} else if t.isModule || t.is(source.Name) || t.is(source.Member) {
			e := p.named(code)
			return callee{entry: either(!t.isModule && p.isForeign(code.Of.Text, e), nil, e)}
		}
		return callee{thing: either(t.is(source.Func) || t.is(source.Class), thing{}, t)}
	}
	switch t = p.evaluate(code, b); {
	case t.value.Kind == refKind:
		return callee{p.member(t, callOp, either(p.member(t, callOp, "") != nil, "", "__call__")), t}
	case t.isModule:
		return callee{entry: cmp.Or(p.defaultExport(t.value.Text), p.named(code))}
	case t.is(source.Name) || t.is(source.Member):
		return callee{entry: p.named(t.code)}
	}
	return callee{thing: t}
}

func (p *player) called(code *source.Sketch, b *bindings) thing {
	to, args := p.callee(code.Of, b), p.evaluateAll(code.Items, b)
	if to.entry != nil || to.is(source.Func) || to.is(source.Class) {
		return p.apply(to, code.Keys, args)
	}
	hasReceiver := to.value.Kind == textKind || to.is(source.Collection)
	if t, isKnown := p.computed(code.Of, slices.Concat(either(hasReceiver, []thing{to.thing}, nil), args)); isKnown {
		return t
	}
	if t, isKnown := p.constructed(code, args); isKnown {
		return t
	}
	switch name := code.Of.Text; {
	case name == "require" && len(args) == 1 && isLocal(args[0].value.Text):
		return thing{isModule: true, value: value{Text: args[0].value.Text}}
	case len(args) == 1 && args[0].value.Kind == intKind && p.leanings.toWaiting && waits().MatchString(name):
		p.program = append(p.program, waitFor(args[0].value.Text))
	case p.language == source.Go && (name == "ReadFile" || name == "Open") && len(args) == 1 && len(p.literals.fixtures) > 0:
		return p.read(name, args[0])
	case strings.EqualFold(name, "join") && len(args) > 1 && args[len(args)-1].value.Kind == textKind: // That of paths.
		return args[len(args)-1]
	case name == "param": // A row of pytest's.
		return thing{code: &source.Sketch{Form: source.Collection, Text: "(", Keys: code.Keys, Items: code.Items}, within: b}
	case p.language == source.Go && len(args) == 1 && args[0].value.Kind == textKind: // A text is likely to stay much the same.
		return args[0]
	case len(args) == 1 && (converts().MatchString(name) || p.catalogue.shapeNamed(name) != nil):
		return args[0]
	}
	// Whatever else takes a function, as a subtest does, is likely to call it.
	for i, arg := range args {
		if arg.is(source.Func) && (p.fuel > 2000 || !takesTest().MatchString(code.Of.Text) || p.chance(30)) {
			_, item := p.anyItem(to.thing)
			p.invoke(arg.code, arg.within, []thing{item})
		} else if name := code.Of.Text; strings.Contains(strings.ToLower(name), "raises") && i == 1 {
			p.apply(p.callee(code.Items[i], b), code.Keys[i+1:], args[i+1:])
		}
	}
	return thing{}
}

func (p *player) apply(to callee, keywords []*source.Sketch, args []thing) thing {
	if to.entry == nil && to.is(source.Func) {
		return p.invoke(to.code, to.within, args)
	} else if to.entry == nil && to.is(source.Class) {
		return p.instance(to.thing, keywords, args)
	}
	return p.take(to.entry, to.thing, keywords, args)
}
