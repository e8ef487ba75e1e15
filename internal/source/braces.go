package source

import "slices"

// braceReader finds functions by their shape: parameters, perhaps a type, and then
// a block or an arrow.
type braceReader struct {
	language Language
	tokens   []token
	partner  []int
}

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
	r := braceReader{f.Language, f.tokens, partners(f.tokens)}
	around := []scope{{end: len(r.tokens)}}
	var next scope
	bodies, typeEnd := map[int]bool{}, -1
	for i, t := range r.tokens {
		for around[len(around)-1].end <= i {
			around = around[:len(around)-1]
		}
		var fn *Function
		switch inside := around[len(around)-1]; {
		case i <= typeEnd:
		case f.Language == JavaScript && r.beginsType(i):
			typeEnd = r.statementEnd(i + 1)
		case t.is("class") && r.at(i+1).kind == word && !r.at(i-1).is("."):
			next.class = r.at(i + 1).text
		case t.is("{"):
			next.end = r.partner[i]
			around, next = append(around, next), scope{}
		case t.is("(") && next.class == "":
			if body := r.bodyAfter(i); body > 0 && !bodies[body] {
				fn, bodies[body] = r.declared(i, body), true
			}
		case t.is("=>") && f.Language == JavaScript && !r.isTypeArrow(i, inside):
			fn = r.arrow(i)
		}
		if fn != nil {
			f.Functions, fn.Owner = append(f.Functions, fn), around[len(around)-1].class
		}
	}
}

// beginsType reports whether a TypeScript declaration that holds no code starts at i.
func (r braceReader) beginsType(i int) bool {
	name := r.at(i + 1)
	return name.kind == word && !name.first && (r.at(i).is("interface", "declare") || r.at(i).is("type") && r.at(i+2).is("=", "<"))
}

func (r braceReader) statementEnd(i int) int {
	for ; i+1 < len(r.tokens); i++ {
		if i = max(i, r.partner[i]); r.at(i).is(";") || r.at(i+1).is("}") || endsStatement(r.at(i), r.at(i+1)) {
			break
		}
	}
	return i
}

var controlWords = []string{"if", "for", "while", "switch", "catch", "with", "await", "return", "typeof", "in", "of", "case", "new", "yield", "else", "try"}

// nameBefore gives the index of what names the parameters that open at i.
func (r braceReader) nameBefore(i int) int {
	if r.at(i - 1).is(">") {
		for j, depth := i-1, 0; j >= 0 && i-j < longestHead; j-- {
			if depth += oneIf(r.at(j).is(">")) - oneIf(r.at(j).is("<")); depth == 0 {
				return j - 1
			}
		}
	}
	return i - 1
}

// bodyAfter gives the index of the block of a function whose parameters open at i, or 0.
func (r braceReader) bodyAfter(i int) int {
	named, script := r.nameBefore(i), r.language == JavaScript
	name, before := r.at(named), r.at(named-1)
	// A method may be called catch or return.
	isMethod := script && name.is("catch", "return", "with", "of") && before.is("{", ",", ";", "async", "static")
	switch {
	case name.kind != word && name.kind != quoted && !name.is("]", "*"), before.is(".", "?.", "new", "@"), name.is(controlWords...) && !isMethod,
		r.language == Rust && !before.is("fn"), r.language == Braces && name.is("foreach", "using", "lock", "synchronized", "when", "match", "fixed"):
		return 0
	}
	next := r.partner[i] + 1
	if r.at(next).is("{") {
		return next
	}
	if !r.at(next).is(":") && (script || !r.at(next).is("->", "throws", "const", "where", "noexcept", "override", "async")) || script && r.inChoice(named) {
		return 0
	}
	for j, angles := next+1, 0; j < min(next+longestHead, len(r.tokens)); j = max(j, r.partner[j]) + 1 {
		switch t := r.at(j); {
		case t.is("{") && angles == 0 && !r.at(j-1).is(":", "|", "&", "=>", "is", "extends", "?"):
			return j
		case t.is(";", "=", "}", ")"), script && angles == 0 && (t.is(",") || endsStatement(r.at(j-1), t)):
			return 0
		default:
			angles += oneIf(t.is("<")) - oneIf(t.is(">"))
		}
	}
	return 0
}

// inChoice reports whether the name at i is called in `a ? f(x) : b` or after `case`.
func (r braceReader) inChoice(i int) bool {
	before := r.at(i - 1)
	return before.is("case", "?", "await", "&&", "||", "!", "+", "-") && !r.at(i).is("function")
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
	if !r.at(i-1).is("=", ":") || r.at(i-2).kind != word {
		return ""
	}
	if r.at(i-3).is(":") && r.at(i-5).is("const", "let", "var") { // It has a type.
		return r.at(i - 4).text
	}
	return r.at(i - 2).text
}

// arrowStart gives the index of the first token of the arrow function whose arrow is at i.
func (r braceReader) arrowStart(i int) int {
	start := i - 1
	if r.at(start).is(")") {
		start = r.partner[start]
	}
	// A type may stand between the parameters and the arrow.
	for j := i - 1; j > 0 && i-j < longestHead && !r.at(j).is("=", ";", "(", "{", "=>", "?") && !r.at(i-1).is(")") && !r.at(j+1).first; j = min(j, r.partner[j]) - 1 {
		if r.at(j).is(":") && r.at(j-1).is(")") {
			start = r.partner[j-1]
			break
		}
	}
	start = r.nameBefore(start) + 1
	return max(0, start-oneIf(r.at(start-1).is("async")))
}

// arrowEnd gives the index of its last token.
func (r braceReader) arrowEnd(i int) int {
	if r.at(i + 1).is("{") {
		return r.partner[i+1]
	}
	// One that it gives may have a type, whose colon ends nothing.
	if open := i + 1 + oneIf(r.at(i+1).is("async")); r.at(open).is("(") && r.at(r.partner[open]+1).is(":") {
		for j := r.partner[open] + 2; j < min(r.partner[open]+longestHead, len(r.tokens)) && !r.at(j).is(";", ")", "]", "}"); j = max(j, r.partner[j]) + 1 {
			if r.at(j).is("=>") && r.arrowStart(j) == i+1 {
				return r.arrowEnd(j)
			}
		}
	}
	last, choices := i, 0
	for j := i + 1; j < len(r.tokens); j = last + 1 {
		t := r.at(j)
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

// isTypeArrow reports whether the arrow at i is in the type of a function, which
// nothing can run.
func (r braceReader) isTypeArrow(i int, inside scope) bool {
	before, result := r.at(r.arrowStart(i)-1), r.at(i+1)
	if !r.at(i-1).is(")") || result.is("{") {
		return false
	}
	isTypeName := result.is("string", "number", "boolean", "any", "unknown", "never", "object", "bigint") || result.is("void") && r.at(i+2).kind == symbol && !r.at(i+2).is("(") ||
		result.kind == word && result.text[0] >= 'A' && result.text[0] <= 'Z' && before.is(":") && !r.at(i+2).is("(", ".") || r.at(i+2).is("is")
	endsTypeArguments := result.kind == word && r.at(i+2).is(">") && r.at(i+3).is("=", ";", ",", ")", ">")
	return endsTypeArguments || before.is("new", "as", "<", "extends", "|") || before.is(":") && inside.class != "" || isTypeName && before.is(":", "(", "=>")
}

// endsStatement guesses whether a line break between two tokens stands for a semicolon.
func endsStatement(last, next token) bool {
	return next.first && (last.kind != symbol || last.is(")", "]", "}", "++", "--", ">")) && (next.kind != symbol || next.is("@")) &&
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
