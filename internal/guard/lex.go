package guard

import (
	"strings"

	"continuous-refactoring/internal/text"
)

type tokenKind byte

const (
	word tokenKind = iota
	number
	quoted
	symbol
)

type token struct {
	kind tokenKind
	// text is a string's content, without its quotes.
	text   string
	line   int
	offset int
	// spaced says that white space comes before it.
	spaced bool
}

// lexed is a file as the patterns and rules see it. Both texts have the
// original's offsets and lines.
type lexed struct {
	tokens []token
	// plain has no comments, and bare no content in its strings either.
	plain, bare string
}

var (
	longSymbols  = []string{"===", "!==", "==", "!=", "<=", ">=", "&&", "||", "=>", "->", "::", ":=", "=~", "++", "--", "+=", "<-"}
	charLiteral  = text.Regexp(`^'(\\.[^']{0,8}|[^\\'])'`)
	numberEnding = text.Regexp(`\.0+$|_`)
)

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

func (l *language) lex(content string) lexed {
	plain, bare := []byte(content), []byte(content)
	var tokens []token
	for at, line := 0, 1; at < len(content); {
		kind, length, inner := l.scan(content, at)
		piece := content[at : at+length]
		switch {
		case kind == comment:
			blank(plain[at : at+length])
			blank(bare[at : at+length])
		case kind == quoted && l.brackets && strings.HasPrefix(piece, `"$`): // "$(...)" is code.
			for _, t := range l.lex(inner).tokens {
				t.line, t.offset, t.spaced = t.line+line-1, t.offset+at+1, t.spaced && t.offset > 0
				tokens = append(tokens, t)
			}
		case kind != space:
			tokens = append(tokens, token{kind: kind, text: inner, line: line, offset: at, spaced: at == 0 || content[at-1] <= ' '})
			if kind == quoted && length > 2 {
				blank(bare[at+1 : at+length-1])
			}
		}
		at, line = at+length, line+strings.Count(piece, "\n")
	}
	return lexed{tokens, string(plain), string(bare)}
}

// These kinds make no token.
const (
	space = symbol + 1 + iota
	comment
)

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}

// scan reads the one piece that starts at offset at.
func (l *language) scan(content string, at int) (kind tokenKind, length int, inner string) {
	rest := content[at:]
	upTo := func(from int, end string) int {
		if i := strings.Index(rest[from:], end); i >= 0 {
			return from + i + len(end)
		}
		return len(rest)
	}
	switch first := rest[0]; {
	case first <= ' ':
		return space, 1, ""
	case strings.HasPrefix(rest, l.lineComment) && (!l.brackets || at == 0 || content[at-1] <= ' '):
		return comment, upTo(0, "\n"), ""
	case l.blockComments && strings.HasPrefix(rest, "/*"):
		return comment, upTo(2, "*/"), ""
	case first == '\\' && len(rest) > 1: // In a regular expression, or a shell word.
		return symbol, 2, rest[:2]
	case isWordByte(first):
		digits := first >= '0' && first <= '9'
		for length < len(rest) && (isWordByte(rest[length]) || digits && rest[length] == '.' && length+1 < len(rest) && rest[length+1] >= '0' && rest[length+1] <= '9') {
			length++
		}
		if digits {
			return number, length, numberEnding().ReplaceAllString(rest[:length], "")
		}
		return word, length, rest[:length]
	}
	if length, inner := l.scanString(rest); length > 0 {
		return quoted, length, inner
	}
	for _, long := range longSymbols {
		if strings.HasPrefix(rest, long) {
			return symbol, len(long), long
		}
	}
	return symbol, 1, rest[:1]
}

// scanString gives a length of 0 if rest does not begin with a whole string.
func (l *language) scanString(rest string) (length int, inner string) {
	quote, long := "", false
	for _, q := range l.longQuotes {
		if strings.HasPrefix(rest, q) {
			quote, long = q, true
		}
	}
	if !long && strings.IndexByte(l.quotes, rest[0]) >= 0 {
		quote = rest[:1]
	} else if !long && rest[0] == '\'' { // Rust, where a quote may also begin a lifetime.
		char := charLiteral().FindString(rest[:min(len(rest), 16)])
		return len(char), strings.Trim(char, "'")
	} else if !long {
		return 0, ""
	}
	raw := quote == "`" && l.failsInIf || quote == "'" && l.brackets
	for i := len(quote); i < len(rest); i++ {
		switch {
		case strings.HasPrefix(rest[i:], quote):
			return i + len(quote), rest[len(quote):i]
		case rest[i] == '\n' && !long:
			return 0, ""
		case rest[i] == '\\' && !raw:
			i++
		}
	}
	return 0, ""
}
