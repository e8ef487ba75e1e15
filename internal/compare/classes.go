package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file takes the classes that Python's tests declare. Much code is only of use with a caller's
// own: a schema to fill, or a subclass with the methods that its base leaves open.

var (
	pythonImport = text.Regexp(`(?m)^(import .*|from \S+ import (\([^)]*\)|(.*\\\r?\n)*.*))`)
	// needsRunner matches what no caller has: a runner's tools, and the project's private names.
	needsRunner = text.Regexp(`\b(pytest|mock|Mock|MagicMock|TestCase|nonlocal|assert\w*)\b|\b_[a-zA-Z]`)
)

// classCode gives a module that declares a class, with the name of that on its last line. It gives "" for
// one that needs more than imports and other classes.
func (p *player) classCode(class thing) string {
	const most, longest = 6, 3000
	classes, code := []thing{class}, ""
	for i := 0; i < len(classes); i++ {
		own := classes[i].code.Code
		if needsRunner().MatchString(own) || len(classes) > most {
			return ""
		}
		code = dedented(own) + "\n" + code
		for _, name := range nameUse().FindAllString(own, -1) {
			isKnown := slices.ContainsFunc(classes, func(known thing) bool { return known.code.Text == name })
			if other := classes[i].within.class(name); other.code != nil && !isKnown {
				classes = append(classes, other)
			}
		}
	}
	names := identifier().FindAllString(code, -1)
	for _, line := range class.within.imports() {
		if strings.Contains(line, "*") || slices.ContainsFunc(identifier().FindAllString(line, -1), func(name string) bool { return slices.Contains(names, name) }) {
			code = line + "\n" + code
		}
	}
	return either(len(code) > longest, "", code+class.code.Text)
}

// class gives the zero thing if a name is not that of one.
func (b *bindings) class(name string) thing {
	for ; b != nil; b = b.outer {
		if t := b.things[name]; t.is(source.Class) {
			return t
		} else if b.stage != nil && b.stage.definitions[name] != nil && b.stage.definitions[name].Form == source.Class {
			return thing{code: b.stage.definitions[name], within: b}
		}
	}
	return thing{}
}

func (b *bindings) imports() []string {
	for ; b != nil; b = b.outer {
		if b.stage != nil && b.stage.imports != nil {
			return b.stage.imports
		}
	}
	return nil
}

// declared gives what the name of a test's class stands for. A subclass may also stand for its base,
// of whose arguments more is known.
func (p *player) declared(class *source.Sketch, b *bindings) thing {
	t := thing{code: class, within: b}
	if len(class.Keys) > 0 && (p.classCode(t) == "" || p.baseOf(t) != "" && p.chance(30)) {
		return p.evaluate(class.Keys[0], b)
	}
	return t
}

// baseOf gives the class of the project's that one descends from, or "".
func (p *player) baseOf(class thing) string {
	const farthest = 4
	for range farthest {
		if class.code == nil || len(class.code.Keys) == 0 {
			break
		}
		name := class.code.Keys[0].Text
		if p.catalogue.methods[name] != nil {
			return name
		}
		class = class.within.class(name)
	}
	return ""
}

// instance gives an object of a class, and a step of its own to one with the project's methods.
func (p *player) instance(class thing, keywords []*source.Sketch, args []thing) thing {
	v := value{Kind: madeKind, Text: p.classCode(class)}
	for i, arg := range args {
		v.Items, v.Keys = append(v.Items, p.cast(arg, nil, 1)), append(v.Keys, textValue(""))
		if i < len(keywords) && keywords[i] != nil {
			v.Keys[i].Text = keywords[i].Text
		}
	}
	base := p.baseOf(class)
	if v.Text == "" || v.contains(isUnknown) {
		return thing{}
	} else if base == "" {
		return thing{value: v}
	}
	p.program = append(p.program, step{Op: letOp, Args: []argument{{Value: v, parameter: &parameter{shape: &shape{Kind: madeKind, closed: len(args) == 0}}}}, makes: []string{base}})
	return thing{value: value{Kind: refKind, Step: len(p.program) - 1}}
}

// declaredClass gives the name on the last line of what classCode gave, or "" for any other text.
func declaredClass(code string) string {
	if at := strings.LastIndex(code, "\n"); at >= 0 {
		return code[at+1:]
	}
	return ""
}
