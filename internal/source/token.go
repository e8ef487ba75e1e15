package source

import (
	"slices"
	"strings"
)

type kind byte

const (
	symbol kind = iota
	word
	number
	quoted
	// layout is white space that means something, and obeyed is a directive.
	layout
	obeyed
)

type token struct {
	kind   kind
	text   string
	offset int
	line   int
	// first says that it begins its line.
	first bool
}

func (t token) end() int { return t.offset + len(t.text) }

func (t token) is(texts ...string) bool { return t.kind != quoted && slices.Contains(texts, t.text) }

// Comment is one, or a docstring, with its marks.
type Comment struct {
	Text string
	Line int
}

// scanner splits a file into tokens and comments.
type scanner struct {
	language Language
	content  string
	at, line int
	tokens   []token
	comments []Comment
	// lastLine is where the last token ended.
	lastLine int
	// markup says that there may be JSX, in which a space is text and a URL no comment.
	markup bool
}

func scan(language Language, content string) *scanner {
	s := &scanner{language: language, content: content, line: 1, markup: language == JavaScript && (strings.Contains(content, "</") || strings.Contains(content, "/>"))}
	if strings.HasPrefix(content, byteOrderMark) {
		s.at = len(byteOrderMark)
	}
	for s.at < len(content) {
		s.next()
	}
	return s
}

const byteOrderMark = "\ufeff"

var longSymbols = strings.Fields(`=== !== ... **= //= <<= &&= ||= ??= == != <= >= && || => -> :: := ++ -- += -= *= /= %= &= |= ^= <- ** // ?. ?? &^`)

func (s *scanner) next() {
	rest := s.content[s.at:]
	restOfLine := func() string { return strings.TrimRight(rest[:upTo(rest, 0, "\n")], "\r\n") }
	switch first := rest[0]; {
	case s.language == Lines:
		s.wholeLine(rest[:upTo(rest, 0, "\n")])
	case s.markup && s.at > 0 && (first == ' ' && s.content[s.at-1] == '>' && s.content[max(s.at-2, 0)] != '=' && len(rest) > 1 && rest[1] != '\n' || first == '/' && s.content[s.at-1] == ':'):
		s.add(symbol, rest[:1])
	case first <= ' ':
		s.skip(1)
	case s.language == Python && first == '#', s.language != Python && (strings.HasPrefix(rest, "//") || s.at == 0 && strings.HasPrefix(rest, "#!")):
		s.comment(restOfLine())
	case s.language != Python && strings.HasPrefix(rest, "/*"):
		s.comment(rest[:upTo(rest, 2, "*/")])
	case s.language == Braces && first == '#':
		s.add(quoted, restOfLine())
	case isWordByte(first) || first == '#' && s.language == JavaScript:
		s.word(rest)
	default:
		if length := s.stringLength(rest); length > 0 {
			s.add(quoted, rest[:length])
		} else if i := slices.IndexFunc(longSymbols, func(long string) bool { return strings.HasPrefix(rest, long) }); i >= 0 {
			s.add(symbol, longSymbols[i])
		} else {
			s.add(symbol, rest[:1])
		}
	}
}

func (s *scanner) skip(length int) {
	s.line += strings.Count(s.content[s.at:s.at+length], "\n")
	s.at += length
}

func (s *scanner) add(k kind, text string) {
	s.tokens = append(s.tokens, token{k, text, s.at, s.line, s.line > s.lastLine})
	s.skip(len(text))
	s.lastLine = s.line
}

func (s *scanner) comment(text string) {
	s.comments = append(s.comments, Comment{text, s.line})
	s.skip(len(text))
}

// wholeLine keeps the indentation, which YAML reads. After the start of a
// here-document or a block of text, what looks like a comment may be data.
func (s *scanner) wholeLine(line string) {
	trimmed := strings.TrimSpace(line)
	inText := len(s.tokens) > 0 && s.tokens[len(s.tokens)-1].kind == quoted
	switch opensText := strings.Contains(line, "<<") || strings.HasSuffix(strings.TrimRight(trimmed, "+-"), " |") || strings.Count(line, `"`)%2 == 1; {
	case !inText && strings.HasPrefix(trimmed, "#"):
		s.comments = append(s.comments, Comment{trimmed, s.line})
		s.skip(len(line))
	case !inText && trimmed == "":
		s.skip(len(line))
	case inText || opensText:
		s.add(quoted, line)
	default:
		s.add(symbol, line)
	}
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || isDigit(b) || b|0x20 >= 'a' && b|0x20 <= 'z'
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func (s *scanner) word(rest string) {
	length := 1
	for length < len(rest) && (isWordByte(rest[length]) || isDigit(rest[0]) && rest[length] == '.' && length+1 < len(rest) && isDigit(rest[length+1])) {
		length++
	}
	isPrefix := s.language == Python && length <= 2 && length < len(rest) && strings.Trim(rest[:length], "rRbBfFuUtT") == ""
	switch {
	case isDigit(rest[0]):
		s.add(number, rest[:length])
	case isPrefix && s.stringLength(rest[length:]) > 0:
		s.add(quoted, rest[:length+s.stringLength(rest[length:])])
	default:
		s.add(word, rest[:length])
	}
}

// upTo gives the length of s up to and including the next end after from, or all of it.
func upTo(s string, from int, end string) int {
	if i := strings.Index(s[from:], end); i >= 0 {
		return from + i + len(end)
	}
	return len(s)
}

// stringLength gives 0 unless rest begins with a whole string or regular expression.
func (s *scanner) stringLength(rest string) int {
	switch first := rest[0]; {
	case s.language != Go && s.language != JavaScript && (strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''")):
		return closed(rest, rest[:3], true)
	case first == '\'' && s.language == Rust: // It may begin a lifetime.
		if length := closed(rest[:min(len(rest), 12)], "'", false); length > 0 && (rest[1] == '\\' || len([]rune(rest[:length])) == 3) {
			return length
		}
	case first == '"' || first == '\'':
		return closed(rest, rest[:1], s.language == Rust)
	case first == '`' && s.language == Go:
		return upTo(rest, 1, "`")
	case first == '`' && s.language == JavaScript:
		return templateLength(rest, 0)
	case first == '/' && s.language == JavaScript && s.expectsValue():
		return patternLength(rest)
	}
	return 0
}

func closed(rest, quote string, spansLines bool) int {
	for i := len(quote); i < len(rest); i++ {
		switch {
		case strings.HasPrefix(rest[i:], quote):
			return i + len(quote)
		case rest[i] == '\n' && !spansLines:
			return 0
		case rest[i] == '\\':
			i++
		}
	}
	return 0
}

// templateLength takes the code in ${...} for a part of the string.
func templateLength(rest string, nesting int) int {
	const deepest = 32
	depth := 0
	for i := 1; i < len(rest) && nesting < deepest; i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '`' && depth == 0:
			return i + 1
		case c == '`':
			i += templateLength(rest[i:], nesting+1) - 1
		case depth > 0 && (c == '"' || c == '\''):
			i += max(closed(rest[i:], rest[i:i+1], false), 1) - 1
		case depth > 0 && c == '/' && rest[i-1] == '(':
			i += max(patternLength(rest[i:]), 1) - 1
		case c == '{' && (depth > 0 || rest[i-1] == '$'):
			depth++
		case c == '}' && depth > 0:
			depth--
		}
	}
	return len(rest)
}

func (s *scanner) expectsValue() bool {
	if len(s.tokens) == 0 {
		return true
	}
	last := s.tokens[len(s.tokens)-1]
	return last.kind == symbol && !last.is(")", "]", "}", "<", "++", "--") || last.is("return", "typeof", "case", "in", "of", "void", "yield", "await")
}

func patternLength(rest string) int {
	const longest = 4096
	inClass := false
	for i := 1; i < min(len(rest), longest) && rest[i] != '\n'; i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '/' && !inClass:
			return i + 1
		case c == '[' || c == ']':
			inClass = c == '['
		}
	}
	return 0
}

// partners gives, for each bracket, the index of the one that it pairs with, and
// for any other token its own.
func partners(tokens []token) []int {
	partner, open := make([]int, len(tokens)), []int(nil)
	for i, t := range tokens {
		switch partner[i] = i; {
		case t.is("(", "[", "{"):
			open = append(open, i)
		case t.is(")", "]", "}") && len(open) > 0:
			j := open[len(open)-1]
			partner[i], partner[j], open = j, i, open[:len(open)-1]
		}
	}
	return partner
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
