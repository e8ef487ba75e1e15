package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file hands what one call wrote to another that reads it, as a decoder reads a token.

// writtenIn gives a step's first result if that was a text or bytes, and otherwise the zero value. For a plain
// map it gives the start of its account, which has its keys.
func writtenIn(r reply) (v value) {
	const longest = 500
	head := r.Saw[:min(len(r.Saw), longest)]
	if strings.HasPrefix(head, "{") {
		return value{Kind: mapKind, Text: head}
	}
	at := strings.IndexAny(head, `"'`)
	if r.Failed || at < 0 {
		return v
	}
	if v.Kind = kindsByPrefix[head[:at]]; v.Kind != "" {
		v.Text = escapeRawBytes(unquotedStart(head[at:]))
	}
	return v
}

// kindsByPrefix goes by what a driver writes before the quote.
var kindsByPrefix = map[string]kind{"": textKind, "[]byte(": bytesKind, "b": bytesKind, "Buffer(": bytesKind}

// pipe ends the program with a call that is near the change, and takes the result of a step. It may
// spell that out, so that it can be varied later.
func (g *generator) pipe() bool {
	from := weighted(g.dice, g.program, func(s step) int { return oneIf(s.wrote.Kind != "") })
	writer := g.program[from]
	takes := func(p *parameter) bool {
		option := p.shape.optionFor(writer.wrote)
		if writer.wrote.Kind == mapKind && (g.language == source.Go || option == nil || !option.isDescribedBy(writer.wrote.Text)) {
			return false
		}
		return !p.Rest && option != nil && option.Kind == writer.wrote.Kind && !option.closed && (g.language != source.Go || option.Type == writer.gives(0))
	}
	if writer.wrote.Kind == "" || len(g.catalogue.entries) == 0 || len(g.program) >= longestProgram {
		return false
	}
	weight := func(e *entry) int {
		return oneIf(e.Op != setOp && slices.ContainsFunc(e.Parameters, takes)) * (1 + e.weight) * either(e.Owner == writer.entry.Owner, 3, 1)
	}
	reader := g.catalogue.entries[weighted(g.dice, g.catalogue.entries, weight)]
	if weight(reader) == 0 || !g.isWorthCalling(reader) || !g.call(reader, either(reader.Owner == writer.entry.Owner, writer.On, nil), nil, 1) {
		return false
	}
	args := g.program[len(g.program)-1].Args
	to := weighted(g.dice, args, func(a argument) int { return oneIf(takes(a.parameter)) })
	for i, a := range args {
		switch {
		case i != to || !takes(a.parameter):
			args[i].Value = g.asFor(writer, a)
		case writer.wrote.Kind != mapKind && writer.wrote.Text != "" && g.chance(50):
			args[i].Value = value{Kind: writer.wrote.Kind, Type: writer.gives(0), Text: writer.wrote.Text}
		default:
			args[i].Value = value{Kind: refKind, Step: from}
		}
	}
	return true
}

// isDescribedBy reports whether an account of a map has most of the keys that the code reads from one of this
// shape, or that a test passed in one, and two at least.
func (s *shape) isDescribedBy(account string) bool {
	hasMostOf := func(keys []string) bool {
		shared := 0
		for _, key := range keys {
			shared += oneIf(strings.Contains(account, key+": ") || strings.Contains(account, key+"': "))
		}
		return shared > 1 && 2*shared > len(keys)
	}
	var passed []string
	for _, sample := range s.Samples[:min(len(s.Samples), 1)] {
		for _, key := range sample.Keys {
			passed = append(passed, key.Text)
		}
	}
	return hasMostOf(s.keysRead) || hasMostOf(passed)
}

var namesOneType = text.Regexp(`^(?:Readonly<)?([A-Z]\w+)>?(?: *\| *(?:undefined|null))*$`)

// recordNamed gives the one type of the project's that an annotation of JavaScript's names, or "". A plain object
// cannot tell that it is of that type, and a tree with links to its parents can be made by no other means.
func recordNamed(annotation string) string {
	m := namesOneType().FindStringSubmatch(annotation)
	if m == nil || m[1] == "Object" || simpleKinds[m[1]] != "" || stockShape(source.JavaScript, m[1]) != nil {
		return ""
	}
	return m[1]
}

// asFor gives a reader's argument as the writer had it: the same option, or an empty struct of the same type to fill.
func (g *generator) asFor(writer step, a argument) value {
	for _, own := range writer.Args {
		filled := "*" + strings.TrimPrefix(own.Value.Type, "*")
		if s := g.catalogue.shapes[filled]; s != nil && isCallersStruct(filled) && a.parameter.shape.Kind == anyKind {
			return value{Kind: s.Kind, Type: filled, boxed: true}
		} else if own.parameter.isLike(a.parameter) && own.Keyword == a.Keyword && a.parameter.shape.takes(own.Value) && g.chance(70) {
			return own.Value
		}
	}
	return a.Value
}
