package source

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// logicalLine is a Python statement, or the head of a block.
type logicalLine struct {
	indent int
	tokens []token
}

func (f *File) logicalLines() (lines []logicalLine) {
	depth, continued := 0, false
	for _, t := range f.tokens {
		if len(lines) == 0 || t.first && depth == 0 && !continued {
			lines = append(lines, logicalLine{indent: len(f.lineBefore(t.offset))})
		}
		if continued = t.is(`\`); continued {
			continue
		}
		depth = max(0, depth+oneIf(t.is("(", "[", "{"))-oneIf(t.is(")", "]", "}")))
		lines[len(lines)-1].tokens = append(lines[len(lines)-1].tokens, t)
	}
	return lines
}

// block is a line that later ones may be indented under.
type block struct {
	indent   int
	class    string
	function *Function
}

// readPython finds the functions, takes docstrings for comments, and begins each
// line with a token that tells its depth.
func (f *File) readPython() {
	lines, readsDocs := f.logicalLines(), strings.Contains(f.Content, "__doc__")
	f.tokens = nil
	var open []block
	decorated, isStub := -1, false
	for _, line := range lines {
		if len(line.tokens) == 0 {
			continue
		}
		first := line.tokens[0]
		open = slices.DeleteFunc(open, func(b block) bool { return b.indent >= line.indent })
		if len(line.tokens) == 1 && first.kind == quoted && !readsDocs && !strings.Contains(first.text, ">>>") && !strings.ContainsAny(first.text[:1], "fF") {
			f.Comments = append(f.Comments, Comment{first.text, first.line})
			continue
		}
		if decorated < 0 {
			decorated = first.offset
		}
		isStub = isStub || first.is("@") && line.tokens[len(line.tokens)-1].is("overload")
		opened := block{indent: line.indent}
		switch words := line.tokens[oneIf(first.is("async")):]; {
		case isStub: // An overload only declares types, and nothing can run it.
		case len(words) > 2 && words[0].is("def"):
			opened.function = &Function{Name: words[1].text, Start: decorated, Body: afterColon(words)}
			if len(open) > 0 {
				opened.function.Owner = open[len(open)-1].class
			}
			f.Functions = append(f.Functions, opened.function)
		case len(words) > 1 && words[0].is("class"):
			opened.class = words[1].text
		}
		f.Functions = append(f.Functions, lambdas(line.tokens)...)
		if !first.is("@") {
			decorated, isStub = -1, false
		}
		f.tokens = append(append(f.tokens, token{kind: layout, text: strconv.Itoa(len(open)), offset: first.offset, line: first.line}), line.tokens...)
		open = append(open, opened)
		for _, b := range open {
			if b.function != nil {
				b.function.End = line.tokens[len(line.tokens)-1].end()
			}
		}
	}
	slices.SortStableFunc(f.Comments, func(a, b Comment) int { return cmp.Compare(a.Line, b.Line) })
}

func lambdas(line []token) (found []*Function) {
	partner := partners(line)
	for i, t := range line {
		if !t.is("lambda") {
			continue
		}
		fn := &Function{Start: t.offset, Body: afterColon(line[i:])}
		for j := i; j < len(line) && !line[j].is(")", "]", "}") && !(line[j].offset >= fn.Body && line[j].is(",", "for")); j = max(j, partner[j]) + 1 {
			fn.End = line[max(j, partner[j])].end()
		}
		found = append(found, fn)
	}
	return found
}

func afterColon(head []token) int {
	partner := partners(head)
	for i := 0; i < len(head); i = max(i, partner[i]) + 1 {
		if head[i].is(":") {
			return head[i].end()
		}
	}
	return head[len(head)-1].end()
}

func pythonStatements(tokens []token) (split []*statement) {
	var all []*statement
	for _, t := range tokens {
		if t.kind == layout || len(all) == 0 {
			all = append(all, &statement{})
		}
		all[len(all)-1].tokens = append(all[len(all)-1].tokens, t)
	}
	inScript := false
	for _, s := range all {
		switch line := s.tokens[1:]; {
		case len(line) < 2:
		case line[0].is("import", "from"):
			split = append(split, pythonImports(line)...)
			continue
		case line[0].is("class"):
			s.names = []string{line[1].text}
		case line[0].kind == word && line[1].is("=", ":") && !line[0].is("else", "try", "except", "finally"):
			s.names = []string{line[0].text}
		default:
			s.names = unpackedNames(line)
		}
		if s.tokens[0].text == "0" {
			inScript = len(s.tokens) > 2 && s.tokens[2].is("__name__")
		}
		s.ofScript = inScript
		split = append(split, s)
	}
	return split
}

// unpackedNames gives those of `a, b = …`, or nil.
func unpackedNames(line []token) (names []string) {
	for i, t := range line[:max(slices.IndexFunc(line, func(t token) bool { return t.is("=") }), 0)] {
		if i%2 == 0 && t.kind == word {
			names = append(names, t.text)
		} else if !t.is(",") {
			return nil
		}
	}
	return names
}

// pythonImports gives a statement for each name, so that one may go alone.
func pythonImports(line []token) (all []*statement) {
	head := slices.IndexFunc(line, func(t token) bool { return t.is("import") }) + 1
	s := &statement{imports: true, tokens: slices.Clone(line[:head])}
	for _, t := range append(slices.Clip(line[head:]), token{text: ","}) {
		switch {
		case t.is(",") && len(s.tokens) > head:
			all, s = append(all, s), &statement{imports: true, tokens: slices.Clone(line[:head])}
		case t.is(",", "(", ")"):
		default:
			if t.kind == word && (s.names == nil || s.tokens[len(s.tokens)-1].is("as")) {
				s.names = []string{t.text}
			}
			s.tokens = append(s.tokens, t)
		}
	}
	return all
}
