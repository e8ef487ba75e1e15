package source

import "slices"

// braceReader finds functions by their shape: parameters, perhaps a type, and then
// a block or an arrow.
type braceReader struct {
	language Language
	tokens   []token
	partner  []int
	// inType marks the tokens of a script's types.
	inType []bool
}

func (f *File) braceReader() braceReader {
	r := braceReader{f.Language, f.tokens, partners(f.tokens), nil}
	if f.Language == JavaScript {
		r.inType = typesAmong(f.tokens)
	}
	return r
}

func (r braceReader) isType(i int) bool { return i >= 0 && i < len(r.inType) && r.inType[i] }

func (r braceReader) at(i int) token {
	if i < 0 || i >= len(r.tokens) {
		return token{}
	}
	return r.tokens[i]
}

// longestHead bounds the search through types and modifiers, in tokens.
const longestHead = 60

// scope is an open brace.
type scope struct {
	end int
	// class names the class whose body it is, or is "".
	class string
}

func (f *File) readBraces() {
	r := f.braceReader()
	around := []scope{{end: len(r.tokens)}}
	var next scope
	bodies := map[int]bool{}
	for i, t := range r.tokens {
		for around[len(around)-1].end <= i {
			around = around[:len(around)-1]
		}
		var fn *Function
		switch {
		case r.isType(i):
		case t.is("class") && r.at(i+1).kind == word && !r.at(i-1).is("."):
			next.class = r.at(i + 1).text
		case t.is("{"):
			next.end = r.partner[i]
			around, next = append(around, next), scope{}
		case t.is("(") && next.class == "":
			if body := r.bodyAfter(i, around[len(around)-1]); body > 0 && !bodies[body] {
				fn, bodies[body] = r.declared(i, body), true
			}
		case t.is("=>") && f.Language == JavaScript:
			fn = r.arrow(i)
		}
		if fn != nil {
			f.Functions, fn.Owner = append(f.Functions, fn), around[len(around)-1].class
		}
	}
}

var controlWords = []string{"if", "for", "while", "switch", "catch", "with", "await", "return", "typeof", "in", "of", "case", "new", "yield", "else", "try"}

// nameBefore gives the index of what names the parameters that open at i.
func (r braceReader) nameBefore(i int) int {
	if r.at(i - 1).is(">") {
		for j, depth := i-1, 0; j >= 0 && (i-j < longestHead || r.isType(j)); j-- {
			if depth += oneIf(r.at(j).is(">")) - oneIf(r.at(j).is("<")); depth == 0 {
				return j - 1
			}
		}
	}
	return i - 1
}

// bodyAfter gives the index of the block of a function whose parameters open at i, or 0.
func (r braceReader) bodyAfter(i int, inside scope) int {
	named, script := r.nameBefore(i), r.language == JavaScript
	name, before := r.at(named), r.at(named-1)
	// A method may be called catch or return.
	isMethod := script && (inside.class != "" || before.is("function", "get", "set", "async", "static") || name.is("catch", "return", "with", "of") && before.is("{", ",", ";"))
	switch {
	case name.kind != word && name.kind != quoted && (name.kind != number || !script) && !name.is("]", "*"), before.is(".", "?.", "new", "@"), name.is(controlWords...) && !isMethod,
		r.language == Rust && !before.is("fn"), r.language == Braces && name.is("foreach", "using", "lock", "synchronized", "when", "match", "fixed"):
		return 0
	}
	next := r.partner[i] + 1
	for r.at(r.partner[i]+1).is(":") && r.isType(next) {
		next++
	}
	if r.at(next).is("{") {
		return next
	}
	if script || !r.at(next).is(":", "->", "throws", "const", "where", "noexcept", "override", "async") {
		return 0
	}
	for j, angles := next+1, 0; j < min(next+longestHead, len(r.tokens)); j = max(j, r.partner[j]) + 1 {
		switch t := r.at(j); {
		case t.is("{") && angles == 0 && !r.at(j-1).is(":", "|", "&", "=>", "is", "extends", "?"):
			return j
		case t.is(";", "=", "}", ")"):
			return 0
		default:
			angles += oneIf(t.is("<")) - oneIf(t.is(">"))
		}
	}
	return 0
}

var modifiers = []string{"function", "*", "async", "static", "get", "set", "export", "default", "public", "private", "protected", "override", "fn", "pub", "fun", "func"}

func (r braceReader) declared(parameters, body int) *Function {
	start := r.nameBefore(parameters)
	fn := &Function{Body: r.at(body).end(), End: r.at(r.partner[body]).end()}
	if name := r.at(start); name.kind == word && !name.is("function") {
		fn.Name = name.text
	} else if name.is("]") {
		start = r.partner[start]
	}
	for r.at(start-1).is(modifiers...) || r.language == Braces && r.at(start-1).kind == word && !r.at(start).first {
		start--
	}
	if fn.Start = r.at(start).offset; fn.Name == "" {
		fn.Name = r.assignedTo(start)
	}
	return fn
}

// assignedTo gives the variable or field that the value at i is for, or "".
func (r braceReader) assignedTo(i int) string {
	name := i - 2
	for r.at(i-1).is("=") && r.isType(name) {
		name--
	}
	if !r.at(i-1).is("=", ":") || r.at(name).kind != word {
		return ""
	}
	return r.at(name).text
}

// arrowStart gives the index of the first token of the arrow function whose arrow is at i.
func (r braceReader) arrowStart(i int) int {
	start := i - 1
	for r.isType(start) {
		start--
	}
	if r.at(start).is(")") {
		start = r.partner[start]
	}
	start = r.nameBefore(start) + 1
	return max(0, start-oneIf(r.at(start-1).is("async")))
}

// arrowEnd gives the index of its last token.
func (r braceReader) arrowEnd(i int) int {
	if r.at(i + 1).is("{") {
		return r.partner[i+1]
	}
	last, choices := i, 0
	for j := i + 1; j < len(r.tokens); j = last + 1 {
		t := r.at(j)
		if r.isType(j) && !r.beginsType(j) && (r.isType(j-1) || !endsStatement(r.at(j-1), t)) {
			last = j
			continue
		}
		if choices += oneIf(t.is("?")) - oneIf(t.is(":")); t.is(",", ";", ")", "]", "}") || choices < 0 || j > i+1 && endsStatement(r.at(j-1), t) {
			break
		}
		last = max(j, r.partner[j])
	}
	return last
}

func (r braceReader) arrow(i int) *Function {
	start, end := r.arrowStart(i), r.arrowEnd(i)
	if end <= i {
		return nil
	}
	fn := &Function{Name: r.assignedTo(start), Start: r.at(start).offset, Body: r.at(i + 1).offset, End: r.at(end).end()}
	fn.Body += oneIf(r.at(i + 1).is("{"))
	return fn
}

// endsStatement guesses whether a line break between two tokens stands for a semicolon.
func endsStatement(last, next token) bool {
	return next.first && (last.kind != symbol || last.is(")", "]", "}", "++", "--", ">", "!")) && (next.kind != symbol || next.is("@")) &&
		!next.is("else", "catch", "finally", "as", "extends", "implements", "instanceof", "in")
}

func braceStatements(tokens []token) (all []*statement) {
	partner := partners(tokens)
	for start, i := 0, 0; i < len(tokens); {
		i = max(i, partner[i]) + 1
		// A function that was taken out may have left its line unfinished.
		if i == len(tokens) || tokens[i-1].is(";") || endsStatement(tokens[i-1], tokens[i]) || tokens[i].first && tokens[i].is("const", "let", "var", "export", "import", "class", "module", "exports") {
			all, start = append(all, braceStatement(tokens[start:i])), i
		}
	}
	return all
}

func braceStatement(tokens []token) *statement {
	s := &statement{tokens: tokens}
	for len(tokens) > 0 && (tokens[0].kind == obeyed || tokens[0].is("export", "default", "declare", "abstract", "exports", "module", ".")) {
		tokens = tokens[1:]
	}
	switch {
	case len(tokens) < 2:
	case tokens[0].is("class", "interface", "type", "enum"):
		s.names = []string{tokens[1].text}
	case tokens[0].is("const", "let", "var", "import"):
		s.imports = slices.ContainsFunc(tokens, func(t token) bool { return t.is("import", "require") })
		s.names = declaredNames(tokens[1:])
	case tokens[1].is("=") && len(tokens) <= 3: // A function is exported.
		s.names = []string{tokens[0].text}
	}
	return s
}

// declaredNames gives what stands before each value in `a = 1, {b, c} = d`, or before `from`.
func declaredNames(tokens []token) (names []string) {
	partner, angles := partners(tokens), 0
	for i, isName := 0, true; i < len(tokens); i = max(i, partner[i]) + 1 {
		switch t := tokens[i]; {
		case t.is("=", "from", ":"):
			isName, angles = false, 0
		case t.is(",") && angles <= 0:
			isName = true
		case !isName: // A comma between type arguments begins no name. A comparison has spaces.
			angles += oneIf(t.is("<") && t.offset == tokens[i-1].end()) - oneIf(t.is(">") && angles > 0)
		default:
			for _, inner := range tokens[i : max(i, partner[i])+1] {
				if inner.kind == word && !inner.is("as", "type") {
					names = append(names, inner.text)
				}
			}
		}
	}
	return names
}
