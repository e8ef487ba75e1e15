package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file works out the texts and lists that a test puts together.

// placeholder matches those of printf, of str.format and f-strings, and of templates.
var placeholder = text.Regexp(`%[-+# \d.]*[a-zA-Z]|\$?\{[\w.]*\}`)

// computed gives the result of a well-known function. A method's receiver is its first argument.
func (p *player) computed(function *source.Sketch, args []thing) (_ thing, isKnown bool) {
	if len(args) == 0 {
		return thing{}, false
	}
	first, last := args[0], args[len(args)-1]
	switch isText := first.value.Kind == textKind; strings.ToLower(function.Text) {
	case "sprintf", "format":
		return p.formatted(first.value.Text, args[1:]), isText
	case "join":
		list, separator := either(isText, last, first), either(isText, first, last)
		var parts []string
		for _, item := range p.items(list) {
			parts = append(parts, p.textOf(item))
		}
		return textThing(strings.Join(parts, separator.value.Text)), list.is(source.Collection)
	case "split", "fields":
		parts := either(len(args) > 1, strings.Split(first.value.Text, last.value.Text), strings.Fields(first.value.Text))
		list := &source.Sketch{Form: source.Collection, Text: "[", Keys: make([]*source.Sketch, len(parts))}
		for _, part := range parts {
			list.Items = append(list.Items, &source.Sketch{Form: source.Text, Text: part})
		}
		return thing{code: list}, isText
	case "strip", "trim", "trimspace":
		return textThing(strings.TrimSpace(first.value.Text)), isText
	case "replace", "replaceall":
		if len(args) > 2 && args[1].value.Kind == textKind && len(first.value.Text)*len(args[2].value.Text) < 100*longestText {
			return textThing(strings.ReplaceAll(first.value.Text, args[1].value.Text, args[2].value.Text)), isText
		}
	case "encodetostring":
		return textThing(encodingOf(function).encode(unescapeRawBytes(first.value.Text))), isText
	case "decodestring":
		plain, err := encodingOf(function).decode(first.value.Text)
		return textThing(escapeRawBytes(string(plain))), isText && err == nil
	case "dedent":
		return textThing(dedented(first.value.Text)), isText
	}
	return thing{}, false
}

// encodingOf takes one of Go's functions for that, such as hex.DecodeString.
func encodingOf(function *source.Sketch) encoding {
	return either(function.Of != nil && function.Of.Text == "hex", inHex, inBase64)
}

var indentation = text.Regexp(`^[ \t]*`)

// dedented takes the indent of the first line off each.
func dedented(s string) string {
	indent := indentation().FindString(strings.TrimLeft(s, "\n"))
	return strings.ReplaceAll("\n"+s, "\n"+indent, "\n")[1:]
}

func textThing(s string) thing { return thing{value: textValue(text.Truncate(s, longestText))} }

func (p *player) items(list thing) (items []thing) {
	if list.is(source.Collection) {
		for i := range list.code.Items {
			items = append(items, p.item(list, i))
		}
	}
	return items
}

func (p *player) formatted(format string, args []thing) thing {
	args = slices.Clone(args)
	return textThing(placeholder().ReplaceAllStringFunc(format, func(found string) string {
		if len(args) == 0 {
			return found
		}
		defer func() { args = args[1:] }()
		return p.textOf(args[0])
	}))
}

// interpolated fills in the variables of an f-string or a template.
func (p *player) interpolated(template string, b *bindings) thing {
	return textThing(placeholder().ReplaceAllStringFunc(template, func(found string) string {
		if found[0] == '%' || p.language == source.JavaScript && found[0] != '$' {
			return found
		}
		names := strings.Split(strings.Trim(found, "${}"), ".")
		t, _ := p.lookUp(names[0], b)
		if len(names) > 1 && t.is(source.Collection) {
			t = p.field(t, names[1])
		}
		return p.textOf(t)
	}))
}

func (p *player) textOf(t thing) string {
	if t.value.isScalar() {
		return t.value.Text
	}
	return pick(p.dice, []string{"1", "a", p.token()})
}
