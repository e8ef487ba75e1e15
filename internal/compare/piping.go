package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
)

// This file hands what one call wrote to another that reads it, as a decoder reads a token.

// kindWritten gives textKind or bytesKind for a step whose first result was such, and otherwise "".
func kindWritten(r reply) kind {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(r.Saw, prefix) }
	switch {
	case r.Failed:
	case hasPrefix(`"`) || hasPrefix("'"):
		return textKind
	case slices.ContainsFunc([]string{"[]byte(", "b'", "Buffer("}, hasPrefix):
		return bytesKind
	}
	return ""
}

// pipe ends the program with a call that is near the change, and takes the result of a step.
func (g *generator) pipe() bool {
	from := weighted(g.dice, g.program, func(s step) int { return oneIf(s.wrote != "") })
	writer := g.program[from]
	takes := func(p *parameter) bool {
		option := p.shape.optionFor(value{Kind: writer.wrote})
		return !p.Rest && option != nil && option.Kind == writer.wrote && !option.closed && (g.language != source.Go || option.Type == writer.gives(0))
	}
	if writer.wrote == "" || len(g.catalogue.entries) == 0 || len(g.program) >= longestProgram {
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
	if len(args) > 0 {
		if a := &args[weighted(g.dice, args, func(a argument) int { return oneIf(takes(a.parameter)) })]; takes(a.parameter) {
			a.Value = value{Kind: refKind, Step: from}
		}
	}
	return true
}
