package compare

import (
	"strconv"
	"strings"

	"continuous-refactoring/internal/text"
)

// This file takes texts from what calls gave. What one function writes is what another can read, and what an
// object holds is what a caller asks it for.

// longestHeard bounds a text, and longestShown the part of an account that is looked through.
const longestHeard, longestShown = longestText / 10, 2000

var quotedText = text.Regexp(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)

// hear keeps the first text in an account.
func (g *generator) hear(saw string) {
	const kept = 300
	if s := unquotedStart(saw[max(strings.IndexAny(saw, `"'`), 0):]); len(s) >= 2 && len(s) <= longestHeard {
		g.heard = g.keptAmong(g.heard, escapeRawBytes(s), kept)
	}
}

// asHeld gives, for a text, one that a step of the program showed when it last ran, such as a key of a parsed
// document. It gives v if there is none. whole may be nil.
func (g *generator) asHeld(v value, whole *shape) value {
	const most = 40
	if s := whole.optionFor(v); v.Kind != textKind || len(g.program) == 0 || s != nil && s.closed {
		return v
	}
	shown := g.program[weighted(g.dice, g.program, func(s step) int { return len(s.shown) })].shown
	if s := unquotedStart(pick(g.dice, quotedText().FindAllString(shown, most))); s != "" && len(s) <= longestHeard {
		v.Text = escapeRawBytes(s)
	}
	return v
}

var inDoubleQuotes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `"`, `\"`)

// unquotedStart gives "" unless an account begins with a whole quoted text.
func unquotedStart(saw string) string {
	quoted, _ := strconv.QuotedPrefix(saw)
	if strings.HasPrefix(saw, "'") { // That is Python's way.
		if at := quotedText().FindStringIndex(saw); at != nil && at[0] == 0 {
			quoted = `"` + inDoubleQuotes.Replace(saw[1:at[1]-1]) + `"`
		}
	}
	s, _ := strconv.Unquote(quoted)
	return s
}

func (s step) showsTexts() bool { return strings.ContainsAny(s.shown, `"'`) }
