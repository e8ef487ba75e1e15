package source

import "slices"

// This file finds the types in TypeScript and Flow. Their arrows, commas and question marks look like
// those of code, and nothing runs them.

// bracket is an open one.
type bracket struct {
	at, end int
	// declares says that it has had a variable's declaration, and so is no object.
	isClass, declares bool
	// colons counts those that a `?` or a `case` in it still waits for.
	colons int
}

// typesAmong tells of each token whether it is part of a type, or the colon before one. A space that
// may be the text of JSX goes with the token before it.
func typesAmong(tokens []token) []bool {
	isSpace := func(t token) bool { return t.is(" ") }
	solid := slices.DeleteFunc(slices.Clone(tokens), isSpace)
	found, inType, at := braceReader{JavaScript, solid, partners(solid), nil}.findTypes(), make([]bool, len(tokens)), -1
	for i, t := range tokens {
		at += oneIf(!isSpace(t))
		inType[i] = at >= 0 && found[at]
	}
	return inType
}

func (r braceReader) findTypes() []bool {
	inType := make([]bool, len(r.tokens))
	around, classAt := []bracket{{at: -1, end: len(r.tokens)}}, -1
	for i := 0; i < len(r.tokens); i++ {
		for around[len(around)-1].end <= i {
			around = around[:len(around)-1]
		}
		inside, end := &around[len(around)-1], i
		switch t := r.tokens[i]; {
		case r.at(i-1).is(".", "?.") && t.kind == word:
		case r.beginsType(i):
			end = r.declarationEnd(i)
		case t.is("as", "satisfies") && r.beginsCast(i):
			end = r.typeEnd(i + 1)
		case t.is("<"):
			if after := r.anglesEnd(i); r.at(after).is("(", "{", "extends", "implements", ",", ")", ";", "=", ".") || r.at(after).kind == quoted && r.at(after).text[0] == '`' {
				end = after
			}
		case t.is("class") && !r.at(i+1).is(":", "="):
			classAt = len(around)
		case t.is("(", "[", "{") && r.partner[i] > i:
			isClass := t.is("{") && classAt == len(around)
			if around = append(around, bracket{at: i, end: r.partner[i], isClass: isClass}); isClass {
				classAt = -1
			}
		case t.is("?", "case") && !r.at(i+1).is(":", ",", ")", "=", ";"):
			inside.colons++
		case t.is("const", "let", "var") && !r.at(i+1).is(":"):
			inside.declares = true
		case t.is(";"):
			inside.colons = 0
		case t.is(":") && r.beginsAnnotation(i, *inside):
			end = r.typeEnd(i + 1)
		case t.is(":"):
			inside.colons = max(inside.colons-1, 0)
		}
		for j := i; j < min(end, len(inType)); j++ {
			i, inType[j] = j, true
		}
	}
	return inType
}

// beginsType reports whether a declaration that holds no code starts at i.
func (r braceReader) beginsType(i int) bool {
	name := r.at(i + 1)
	return name.kind == word && !name.first && (r.at(i).is("interface", "declare") || r.at(i).is("type") && r.at(i+2).is("=", "<"))
}

// declarationEnd gives the index after such a declaration.
func (r braceReader) declarationEnd(i int) int {
	at := r.anglesEnd(i + 2)
	if r.at(i).is("type") && r.at(at).is("=") {
		return r.typeEnd(at + 1)
	}
	isInterface := r.at(i).is("interface")
	for i++; i+1 < len(r.tokens); i++ {
		if r.at(i).is("<") {
			i = max(r.anglesEnd(i)-1, i)
		}
		if i = max(i, r.partner[i]); r.at(i).is(";") || r.at(i+1).is("}") || isInterface && r.at(i).is("}") || !isInterface && endsStatement(r.at(i), r.at(i+1)) {
			break
		}
	}
	return i + 1
}

// beginsCast tells one from a name, and from the text of JSX before code in braces.
func (r braceReader) beginsCast(i int) bool {
	before, isMethod := r.at(i-1), r.at(i+1).is("(") && r.at(r.partner[i+1]+1).is("{", ":")
	endsValue := before.is(")", "]", "}", "!") || r.at(i-2).is(".") || before.kind != symbol && !before.is(controlWords...) && !before.is(modifiers...) && !before.is("const", "let", "var", "void", "throw")
	return endsValue && !r.at(i).first && !isMethod && (!r.at(i+1).is("{") || r.at(i+2).is("[", "readonly") || r.at(i+3).is(":", "?"))
}

// beginsAnnotation takes the index of a colon.
func (r braceReader) beginsAnnotation(i int, inside bracket) bool {
	if r.at(i - 1).is(")") {
		// In `a ? f(x) : y => z` it is none.
		before, after := r.at(r.partner[i-1]-1), r.at(r.typeEndWithin(i+1, longestHead))
		if inside.colons > 0 {
			return after.is("=>") && (before.is("?", ":", "=>", ">", "async")) || after.is("{") && before.is("function")
		}
		return after.is("=>", "{") || inside.isClass || r.at(r.nameBefore(r.partner[i-1])-1).is("function")
	}
	name := i - 1 - oneIf(r.at(i-1).is("?", "!"))
	if name < 0 || inside.colons > 0 {
		return false
	}
	before := r.at(r.partner[name] - 1)
	if r.at(inside.at).is("(") && before.is("(", ",", "...", ")", "public", "private", "protected", "readonly") {
		callee := r.at(inside.at - 1)
		return r.at(inside.end+1).is("=>", "{", ":") || callee.kind == word && !callee.is("return") || callee.is(">")
	}
	return inside.isClass || before.is("const", "let", "var") || before.is(",") && inside.declares
}

var typeOperators = []string{"typeof", "keyof", "readonly", "new", "abstract", "unique", "infer", "asserts", "extends", "is", "const", "in", "out"}

// typeEnd gives the index after the type that starts at i.
func (r braceReader) typeEnd(i int) int { return r.typeEndWithin(i, len(r.tokens)) }

// typeEndWithin gives up after some parts, which keeps a guess cheap.
func (r braceReader) typeEndWithin(i, parts int) int {
	for conditions := 0; i < len(r.tokens) && parts > 0; parts-- {
		switch t := r.at(i); {
		case t.is("|", "&", "-", "?") || t.is(typeOperators...) && !r.at(i+1).first && (r.at(i+1).kind == word || r.at(i+1).is("(", "[", "{", "<")):
			i++
			continue
		case t.is("<") && r.anglesEnd(i) > i:
			i = r.anglesEnd(i)
			continue
		case t.is("(") && r.at(r.partner[i]+1).is("=>") && r.listsParameters(i):
			i = r.partner[i] + 2
			continue
		case t.kind == symbol && !t.is("(", "[", "{"):
			return i
		}
		switch i = r.suffixesEnd(r.partner[i] + 1); {
		case r.at(i).is("extends"):
			conditions++
		case r.at(i).is(":") && conditions > 0:
			conditions--
		case !r.at(i).is("|", "&", "is") && !(r.at(i).is("?") && conditions > 0):
			return i
		}
		i++
	}
	return i
}

// listsParameters tells those of a function's type from a type in brackets.
func (r braceReader) listsParameters(open int) bool {
	return r.at(open+1).is(")", "...") || r.at(r.partner[open+1]+1).is(":", ",", "?", ")")
}

// suffixesEnd skips the members, arguments and indexes after the name of a type.
func (r braceReader) suffixesEnd(i int) int {
	for {
		switch t := r.at(i); {
		case t.is("."):
			i += 2
		case !t.first && (t.is("[") || t.is("(") && r.at(i-1).is("import")):
			i = r.partner[i] + 1
		case !t.first && t.is("<") && r.anglesEnd(i) > i:
			i = r.anglesEnd(i)
		default:
			return i
		}
	}
}

// anglesEnd gives the index after the type arguments or parameters that open at i, or i if none do.
func (r braceReader) anglesEnd(i int) int {
	const longest = 400
	hasCondition := false
	for j, depth, steps := i, 0, 0; r.at(i).is("<") && j < len(r.tokens) && steps < longest; j, steps = max(j, r.partner[j])+1, steps+1 {
		t, next := r.at(j), r.at(r.partner[j]+1)
		// A tag has attributes side by side, and an expression has calls and keys.
		isOperand := (t.kind == word || t.is("{")) && !t.is(typeOperators...) && !t.is("import")
		hasCondition = hasCondition || t.is("extends")
		if isOperand && (next.kind == word && !next.is(typeOperators...) || next.is("(", "{")) || t.is(":") && !hasCondition || t.kind == symbol && !t.is("<", ">", "(", "[", "{", ",", ".", "|", "&", "=", "=>", "?", ":", "-") {
			break
		}
		if depth += oneIf(t.is("<")) - oneIf(t.is(">")); depth == 0 {
			return j + 1
		}
	}
	return i
}
