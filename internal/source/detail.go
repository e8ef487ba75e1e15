package source

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"continuous-refactoring/internal/text"
)

// Parameter is one of a function's, as it is written.
type Parameter struct {
	// Name is a pattern, such as {a, b}, for one that is taken apart.
	Name, Type, Default string
	Optional, Rest      bool
}

// Parameters leaves out a Go method's receiver. Types are those of TypeScript or JSDoc.
func (fn *Function) Parameters() (all []Parameter) {
	f := fn.File
	head := f.between(fn.Start, fn.Body)
	partner := partners(head)
	open := -1
	for i := 0; i < len(head) && open < 0 && !head[i].is("=>"); i = max(i, partner[i]) + 1 {
		isReceiver := f.Language == Go && fn.Owner != "" && i == slices.IndexFunc(head, func(t token) bool { return t.is("(") })
		if head[i].is("(") && !isReceiver && (f.Language != Python || i > 1 && head[i-2].is("def")) {
			open = i
		}
	}
	if open < 0 {
		if n := len(head); n >= 2 && f.Language == JavaScript {
			return []Parameter{{Name: head[slices.IndexFunc(head, func(t token) bool { return !t.is("async") })].text}}
		}
		return nil
	}
	for start, i, angles := open+1, open+1, 0; i <= partner[open]; i = max(i, partner[i]) + 1 {
		if angles += oneIf(head[i].is("<")) - oneIf(head[i].is(">")); i == partner[open] || head[i].is(",") && angles == 0 {
			if i > start && !head[start].is("this") {
				all = append(all, f.parameter(head[start:i]))
			}
			start = i + 1
		}
	}
	fn.addDocumentedTypes(all)
	return all
}

func (f *File) between(from, to int) []token {
	at := func(offset int) int {
		return sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].offset >= offset })
	}
	return slices.DeleteFunc(slices.Clone(f.tokens[at(from):max(at(from), at(to))]), func(t token) bool { return t.kind >= layout })
}

func (f *File) parameter(tokens []token) (p Parameter) {
	for len(tokens) > 1 && tokens[0].is("...", "public", "private", "protected", "readonly") && !tokens[1].is(":", "=") {
		p.Rest, tokens = p.Rest || tokens[0].is("..."), tokens[1:]
	}
	partner, end := partners(tokens), tokens[len(tokens)-1].end()
	for i := len(tokens) - 1; i > 0; i = min(i, partner[i]) - 1 {
		if tokens[i].is("=") {
			p.Default, p.Optional, p.Type, end = strings.TrimSpace(f.Content[tokens[i].end():tokens[len(tokens)-1].end()]), true, "", tokens[i].offset
		}
	}
	name := partner[0]
	p.Name = f.Content[tokens[0].offset:tokens[name].end()]
	if name+1 < len(tokens) && tokens[name+1].is("?") {
		p.Optional, name = true, name+1
	}
	if name+1 < len(tokens) && tokens[name+1].is(":") && tokens[name+1].end() <= end {
		p.Type = strings.TrimSpace(f.Content[tokens[name+1].end():end])
	}
	return p
}

var documentedParameter = text.Regexp(`@param\s+\{(.*?)(=?)\}\s+(\[?)([\w$]+)[\s\]=]`)

// documentation gives the comment just above it, or "".
func (fn *Function) documentation() string {
	comments := fn.File.Comments
	i := sort.Search(len(comments), func(i int) bool { return comments[i].Line >= fn.Line }) - 1
	if i < 0 || comments[i].Line+strings.Count(comments[i].Text, "\n") < fn.Line-2 {
		return ""
	}
	return comments[i].Text
}

func (fn *Function) addDocumentedTypes(all []Parameter) {
	for _, m := range documentedParameter().FindAllStringSubmatch(fn.documentation(), -1) {
		if j := slices.IndexFunc(all, func(p Parameter) bool { return p.Name == m[4] && p.Type == "" }); j >= 0 {
			all[j].Type, all[j].Optional = m[1], all[j].Optional || m[2]+m[3] != ""
		}
	}
}

var writtenResult, documentedResult = text.Regexp(`\)\s*:\s*([^(){}=;]+?)\s*(?:\{|=>)\s*$`), text.Regexp(`@returns?\s+\{(.*?)\}`)

// Result gives the type that TypeScript or JSDoc gives it, or "".
func (fn *Function) Result() string {
	if m := writtenResult().FindStringSubmatch(fn.File.Content[fn.Start:fn.Body]); m != nil {
		return m[1]
	} else if m := documentedResult().FindStringSubmatch(fn.documentation()); m != nil {
		return m[1]
	}
	return ""
}

// Literal is a string or a number in the code.
type Literal struct {
	Text     string
	IsNumber bool
}

// Literals gives those between two offsets, in their order. Strings that are added up are one.
func (f *File) Literals(from, to int) (all []Literal) {
	tokens := f.between(from, to)
	for i, t := range tokens {
		if t.kind == quoted && i > 1 && tokens[i-1].is("+") && tokens[i-2].kind == quoted {
			all[len(all)-1].Text += unquote(f.Language, t.text)
		} else if t.kind == quoted {
			all = append(all, Literal{Text: unquote(f.Language, t.text)})
		} else if t.kind == number {
			sign := ""
			if i > 1 && tokens[i-1].is("-") && tokens[i-2].kind == symbol {
				sign = "-"
			}
			all = append(all, Literal{sign + t.text, true})
		}
	}
	return all
}

// unquote leaves an escape that it does not know as it is.
func unquote(language Language, literal string) string {
	start := strings.IndexAny(literal, "\"'`/")
	if start < 0 || len(literal) < start+2 {
		return literal
	}
	isRaw := strings.ContainsAny(literal[:start], "rR") || literal[start] == '/' || literal[start] == '`' && language == Go
	literal, width := literal[start:], 1
	if len(literal) >= 6 && language == Python && literal[1] == literal[0] {
		width = 3
	}
	inner := literal[width : len(literal)-width]
	var out strings.Builder
	for inner != "" && !isRaw {
		r, isRune, rest, err := strconv.UnquoteChar(inner, literal[0])
		switch {
		case err != nil:
			out.WriteByte(inner[0])
			rest = inner[1:]
		case isRune || language != Go:
			out.WriteRune(r)
		default:
			out.WriteByte(byte(r))
		}
		inner = rest
	}
	return out.String() + inner
}

// Words gives all the names in the file's code.
func (f *File) Words() []string { return wordsOf(f.Language, f.tokens) }

// NamesFrom gives the names of the values and classes, outside functions, whose
// definitions use one of words.
func (f *File) NamesFrom(uses func(word string) bool) (names []string) {
	for _, s := range slices.Concat(f.statements, f.wrapped) {
		if !s.imports && slices.ContainsFunc(wordsOf(f.Language, s.tokens), uses) {
			names = append(names, s.names...)
		}
	}
	return names
}

// LiteralsOf gives those in the definitions of some names, outside functions.
func (f *File) LiteralsOf(names []string) (all []Literal) {
	for _, s := range slices.Concat(f.statements, f.wrapped) {
		if !s.imports && len(s.tokens) > 0 && slices.ContainsFunc(s.names, func(name string) bool { return slices.Contains(names, name) }) {
			all = append(all, f.Literals(s.tokens[0].offset, min(s.tokens[len(s.tokens)-1].end(), len(f.Content)))...)
		}
	}
	return all
}

// ContinuedLines gives those that carry on a statement of the line before.
func (f *File) ContinuedLines() map[int]bool {
	continued := map[int]bool{}
	// open says of each bracket whether it holds a value, and not a block.
	var open []bool
	last := token{}
	for _, t := range slices.DeleteFunc(slices.Clone(f.tokens), func(t token) bool { return t.kind >= layout || f.Language == Lines }) {
		inValue := len(open) > 0 && open[len(open)-1]
		joins := t.is(".", "?.", "?", "&&", "||", "+") || last.kind == symbol && last.text != "" && !last.is(";", "{", "}", ")", "]", ":", "++", "--", ">")
		for line := last.line + 1; line <= t.line && (inValue || joins || last.kind == quoted && !t.first); line++ {
			continued[line] = true
		}
		if t.is("(", "[", "{") {
			open = append(open, !t.is("{") || f.Language == Python || last.is("=", "(", ",", ":", "[", "return"))
		} else if t.is(")", "]", "}") && len(open) > 0 {
			open = open[:len(open)-1]
		}
		last = t
	}
	return continued
}
