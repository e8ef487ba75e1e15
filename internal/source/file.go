// Package source owns the reading of code: its functions, and which of them a
// change alters. It runs nothing.
package source

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"

	"continuous-refactoring/internal/text"
)

// File is one version of a source file.
type File struct {
	Path, Content string
	Language      Language
	// Functions are in the order of their starts, so each comes before those inside it.
	Functions []*Function
	Comments  []Comment

	// statements are all that stands outside the functions.
	statements []*statement
	// wrapped are the like of those in JavaScript's wrappers.
	wrapped  []*statement
	tokens   []token
	importsC bool
}

// Function is a function, method or closure.
type Function struct {
	File *File
	// Index is its place in File.Functions.
	Index int
	// Name is its own, or "", and Owner that of its class or receiver.
	Name, Owner string
	// Outer is the function that it stands in, or nil.
	Outer *Function
	// Start, Body and End are offsets. Body is where its code begins, past any brace.
	Start, Body, End int
	// Line is its first, that of a decorator included.
	Line int
	// IsWrapper says that it does the work of a module or a class for the functions in it.
	IsWrapper bool

	// tokens leave out those of the functions inside it. place is the few before one
	// that has no name.
	tokens, place []token
}

// statement is a declaration, an import, or code that runs when its file is loaded.
type statement struct {
	names []string
	// imports says that it only brings names in, and ofScript that it runs only when its
	// file is the program.
	imports, ofScript bool
	tokens            []token
}

// Read gives nil for a file in no known language. It makes the best of code that
// does not parse.
func Read(path, content string) *File {
	f := &File{Path: path, Content: content, Language: LanguageOf(path)}
	if f.Language == "" {
		return nil
	}
	s := scan(f.Language, content)
	f.tokens, f.Comments = s.tokens, s.comments
	var split func([]token) []*statement
	switch f.Language {
	case Go:
		split = f.readGo()
	case Python:
		f.readPython()
		split = pythonStatements
	case Lines:
		split = func(all []token) []*statement { return []*statement{{tokens: all}} }
	default:
		f.readBraces()
		split = braceStatements
	}
	f.addDirectives()
	if f.statements = split(f.shareTokens()); f.Language == JavaScript {
		f.findWrappers()
	}
	return f
}

// addDirectives puts the comments that are code among the tokens.
func (f *File) addDirectives() {
	// C code, and Rust's examples, stand in ordinary comments.
	all := f.importsC || f.Language == Rust && strings.Contains(f.Content, "```")
	var merged []token
	rest, inOutput := f.tokens, false
	for i, c := range f.Comments {
		// What an example prints is in the comments that follow "Output:".
		inOutput = strings.HasSuffix(f.Path, "_test.go") && (strings.Contains(c.Text, "utput:") || inOutput && f.Comments[i-1].Line == c.Line-1)
		if !all && !inOutput && !isDirective(c.Text) {
			continue
		}
		n := sort.Search(len(rest), func(i int) bool { return rest[i].line > c.Line })
		at := 0
		if merged, rest = append(merged, rest[:n]...), rest[n:]; len(merged) > 0 {
			// One on a line of its own belongs to what follows.
			if at = merged[len(merged)-1].offset; merged[len(merged)-1].line < c.Line && len(rest) > 0 {
				at = rest[0].offset
			}
		}
		merged = append(merged, token{kind: obeyed, text: c.Text, offset: at, line: c.Line})
	}
	f.tokens = append(merged, rest...)
}

// shareTokens gives each token to the innermost function that it is in, and returns
// the others.
func (f *File) shareTokens() (outside []token) {
	slices.SortStableFunc(f.Functions, func(a, b *Function) int { return a.Start - b.Start })
	var inside *Function
	leave := func(offset int) {
		for inside != nil && inside.End <= offset {
			inside = inside.Outer
		}
	}
	next := 0
	for i, t := range f.tokens {
		for ; next < len(f.Functions) && f.Functions[next].Start <= t.offset; next++ {
			fn := f.Functions[next]
			if leave(fn.Start); fn.Name == "" {
				fn.place = f.tokens[max(i-3, 0):i]
			}
			if fn.File, fn.Index, fn.Outer, fn.Line = f, next, inside, t.line; inside != nil {
				inside.tokens = append(inside.tokens, token{kind: layout, text: "function", line: t.line})
			}
			inside = fn
		}
		if leave(t.offset); inside == nil {
			outside = append(outside, t)
		} else if inside.tokens = append(inside.tokens, t); t.offset == inside.Start && t.kind != obeyed {
			inside.Line = t.line
		}
	}
	f.Functions = f.Functions[:next]
	return outside
}

// spelling is equal for code that differs in comments and layout alone.
func spelling(language Language, tokens []token) string {
	var out strings.Builder
	for i, t := range tokens {
		next := token{}
		if i+1 < len(tokens) {
			next = tokens[i+1]
		}
		// In Python, a last comma may make a tuple.
		if t.is(",") && (next.is("}") || next.is("]", ")") && language != Python) && i > 0 && !tokens[i-1].is(",", "[") {
			continue
		}
		out.WriteString(strings.ReplaceAll(t.text, "\r\n", "\n"))
		out.WriteByte(0)
		if next.first && language != Python && !next.is("}") && (t.is("return", "break", "continue", "yield", "async") || next.is("++", "--") || language == Braces && next.is("(", "[", "-", "+")) {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// String names the function for people.
func (fn *Function) String() string {
	switch {
	case fn.Name == "" && fn.Outer != nil && fn.Top().Name != "":
		return "a function in " + fn.Top().String()
	case fn.Name == "":
		return "a function"
	case fn.Outer != nil && fn.Outer.Name != "" && fn.Owner == "":
		return fn.Outer.Name + "." + fn.Name
	}
	return strings.TrimPrefix(fn.Owner+"."+fn.Name, ".")
}

// Top gives the outermost function that fn is in, or fn.
func (fn *Function) Top() *Function {
	for fn.Outer != nil {
		fn = fn.Outer
	}
	return fn
}

// BodyLines are the lines that have code of the function's own body. Its first line
// is among them only if there is no other, since that runs when it is defined.
func (fn *Function) BodyLines() (lines []int) {
	for _, t := range fn.tokens {
		if t.offset >= fn.Body && t.kind < layout {
			lines = append(lines, t.line)
		}
	}
	if lines = slices.Compact(lines); len(lines) > 1 && lines[0] == fn.Line {
		return lines[1:]
	}
	return lines
}

var wordsInString = text.Regexp(`[A-Za-z_][\w$]*`)

// Words gives the names that the function's own code uses.
func (fn *Function) Words() []string { return wordsOf(fn.File.Language, fn.tokens) }

// Mentions reports whether the file's code has name, outside comments.
func (f *File) Mentions(name string) bool {
	return slices.Contains(wordsOf(f.Language, f.tokens), name)
}

// mentionsAlone is Mentions for a name that follows no dot.
func (f *File) mentionsAlone(name string) bool {
	for i := range f.tokens {
		if (i == 0 || !f.tokens[i-1].is(".", "?.")) && slices.Contains(wordsOf(f.Language, f.tokens[i:i+1]), name) {
			return true
		}
	}
	return false
}

// keepsToItself reports whether a module of JavaScript's declares a name, and never hands on what that stands for.
func (f *File) keepsToItself(name string) (isDeclared bool) {
	// What a plain script declares is a member of the global object.
	if f.Language != JavaScript || !f.Mentions("exports") && !f.Mentions("export") {
		return false
	}
	for i := 1; i < len(f.tokens); i++ {
		isUsedHere := i+1 < len(f.tokens) && f.tokens[i+1].is("(", "]")
		if before := f.tokens[i-1]; !f.tokens[i].is(name) || before.is(".", "?.") {
			continue
		} else if before.first && before.is("function", "const", "let", "var") {
			isDeclared = true
		} else if !isUsedHere || before.is("function") {
			return false
		}
	}
	return isDeclared
}

func wordsOf(language Language, tokens []token) (words []string) {
	for _, t := range tokens {
		mayHoldCode := t.kind == quoted && language != Go && strings.Contains(t.text, "{") && t.text[0] != '"' && t.text[0] != '\''
		if t.kind == word {
			words = append(words, t.text)
		} else if mayHoldCode || language == Lines {
			words = append(words, wordsInString().FindAllString(t.text, -1)...)
		}
	}
	return words
}

// Position gives the line and the column of an offset as JavaScript counts them:
// from 0, and in units of UTF-16.
func (f *File) Position(offset int) [2]int {
	i := sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].offset >= offset })
	line, from := 1, 0
	if i > 0 && f.tokens[i-1].kind < layout {
		line, from = f.tokens[i-1].line, f.tokens[i-1].offset
	}
	return [2]int{line - 1 + strings.Count(f.Content[from:offset], "\n"), len(utf16.Encode([]rune(f.lineBefore(offset))))}
}

func (f *File) lineBefore(offset int) string {
	return strings.TrimPrefix(f.Content[strings.LastIndexByte(f.Content[:offset], '\n')+1:offset], byteOrderMark)
}
