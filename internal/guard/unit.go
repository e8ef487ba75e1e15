package guard

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"continuous-refactoring/internal/text"
)

// unit is a test, another definition, or all the rest of a file.
type unit struct {
	path     string
	language *language
	// name is "" for the rest of a file.
	name   string
	line   int
	isTest bool
	tokens []token
	// offs are the marks in it that switch tests off.
	offs []mark
	// borrows says that some of those stand in a helper that it uses.
	borrows bool
	facts
}

// mark is something notable, and its line.
type mark struct {
	text string
	line int
}

func (u *unit) finding(rule string, line int, message string) Finding {
	return Finding{u.path, max(line, u.line, 1), rule, message}
}

func (u *unit) title() string {
	if u.name == "" {
		return "the file"
	}
	return text.Ellipsize(u.name, 60)
}

// spelling is equal for units that differ only in layout and comments.
func (u *unit) spelling() string {
	var out strings.Builder
	for _, t := range u.tokens {
		out.WriteString(t.text + "\x00")
	}
	return out.String()
}

// lines gives the spelling of each line.
func (u *unit) lines() map[int]string {
	lines := map[int]string{}
	for tokens := u.tokens; len(tokens) > 0; {
		n := sort.Search(len(tokens), func(i int) bool { return tokens[i].line > tokens[0].line })
		lines[tokens[0].line], tokens = (&unit{tokens: tokens[:n]}).spelling(), tokens[n:]
	}
	return lines
}

// span is a part of a source, by offsets.
type span struct {
	name       string
	start, end int
	isTest     bool
}

// starts finds where a pattern matches outside strings.
func (s lexed) starts(p pattern) []span {
	var spans []span
	for _, m := range p().FindAllStringSubmatchIndex(s.plain, -1) {
		found := span{start: strings.LastIndex(s.plain[:m[0]], "\n") + 1, end: m[1]}
		for g := 2; g < len(m) && found.name == ""; g += 2 {
			if m[g] >= 0 {
				found.name = s.plain[m[g]:m[g+1]]
			}
		}
		if strings.TrimSpace(s.bare[m[0]:m[1]]) != "" {
			spans = append(spans, found)
		}
	}
	return spans
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

var closer = text.Regexp(`^\s*([)\]}{>"'` + "`" + `]|end\b|fi\b|done\b)`)

// extend carries a span to the end of its block: past every line that is
// indented further, and the closing one.
func (s lexed) extend(found span) span {
	depth := indentation(s.bare[found.start:])
	end := found.end
	for line := range strings.Lines(s.bare[end:]) {
		trimmed, first := strings.TrimSpace(line), end == found.end && (end == 0 || s.bare[end-1] != '\n')
		inside := first || trimmed == "" || indentation(line) > depth
		if !inside && (indentation(line) < depth && !strings.ContainsAny(trimmed[:1], "\"'`") || !closer().MatchString(line)) {
			break
		}
		end += len(line)
	}
	found.end = end
	return found
}

// decorated moves a span's start back over its decorators and attributes.
func (s lexed) decorated(found span, notBefore int) span {
	for start := found.start; start > notBefore; {
		previous := strings.LastIndex(s.bare[:start-1], "\n") + 1
		line := s.bare[previous:start]
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || indentation(line) < indentation(s.bare[found.start:]) {
			break
		}
		if start = previous; trimmed[0] == '@' || strings.HasPrefix(trimmed, "#[") || trimmed[0] == '[' && indentation(line) == indentation(s.bare[found.start:]) {
			found.start = start
		}
	}
	return found
}

var uncollectedClass = text.Regexp(`(?m)^class (?:[^T\W]\w*|T[^e]\w*)(?:\((?:object)?\))?:`)

// spans finds tests, and the definitions that neither hold one nor are in one.
func (s lexed) spans(l *language, seen bool) []span {
	tests := s.starts(l.test)
	for i := range tests {
		tests[i].isTest = seen && tests[i].name != "TestMain"
	}
	// pytest collects methods only from classes that are named as tests.
	for _, class := range s.starts(uncollectedClass) {
		class = s.extend(class)
		for i, t := range tests {
			tests[i].isTest = t.isTest && (t.start < class.start || t.start >= class.end)
		}
	}
	all := slices.Clone(tests)
	for _, definition := range s.starts(l.definition) {
		whole := s.extend(definition)
		next := sort.Search(len(tests), func(i int) bool { return tests[i].start >= whole.start })
		if next == len(tests) || tests[next].start >= whole.end {
			all = append(all, definition)
		}
	}
	slices.SortStableFunc(all, func(a, b span) int { return a.start - b.start })
	var spans []span
	end := 0
	for _, found := range all {
		if found.start >= end {
			found = s.decorated(s.extend(found), end)
			spans, end = append(spans, found), found.end
		}
	}
	return spans
}

// units splits test material, leaving out its imports.
func (s lexed) units(l *language, path string, seen bool) []*unit {
	rest := &unit{path: path, language: l}
	units := []*unit{rest}
	spans := s.spans(l, seen)
	for _, found := range spans {
		units = append(units, &unit{path: path, language: l, name: found.name, isTest: found.isTest})
	}
	owner := func(offset int) *unit {
		if i := sort.Search(len(spans), func(i int) bool { return spans[i].end > offset }); i < len(spans) && spans[i].start <= offset {
			return units[i+1]
		}
		return rest
	}
	imports := l.imports().FindAllStringIndex(s.plain, -1)
	aliases := s.aliases(imports)
	for _, t := range s.tokens {
		// Python's annotations may quote an imported type.
		if original := aliases[t.text]; original != "" && (t.kind == word || l.shadows && t.offset > 0 && s.plain[t.offset-1] == '[' && t.text[0] <= 'Z') {
			t.text, t.kind = original, word
		}
		for len(imports) > 0 && imports[0][1] <= t.offset {
			imports = imports[1:]
		}
		if u := owner(t.offset); len(imports) == 0 || t.offset < imports[0][0] {
			if u.tokens = append(u.tokens, t); u.line == 0 && u != rest {
				u.line = t.line
			}
		}
	}
	line, counted := 1, 0
	for _, m := range l.off().FindAllStringIndex(s.bare, -1) {
		line, counted = line+strings.Count(s.bare[counted:m[0]], "\n"), m[0]
		u := owner(m[1] - 1)
		u.offs = append(u.offs, mark{strings.Trim(s.bare[m[0]:m[1]], " \t\n({,"), line})
	}
	if l.shadows {
		s.markShadowing(spans, units[1:])
	}
	// A script without test functions is one test.
	rest.isTest = seen && l.brackets && !slices.ContainsFunc(units, func(u *unit) bool { return u.isTest })
	return units
}

var alias = text.Regexp(`\b(\w+)(?: as |: *)(\w+)`)

// aliases gives the original of each name that an import brings in.
func (s lexed) aliases(imports [][]int) map[string]string {
	originals := map[string]string{}
	for _, statement := range imports {
		for _, name := range anyWord().FindAllString(s.bare[statement[0]:statement[1]], -1) {
			originals[name] = cmp.Or(originals[name], name)
		}
		for _, m := range alias().FindAllStringSubmatch(s.bare[statement[0]:statement[1]], -1) {
			if m[1] != "default" {
				originals[m[2]] = m[1]
			}
		}
	}
	return originals
}

var classStart = text.Regexp(`(?m)^[ \t]*class `)

// markShadowing notes each test that replaces an earlier one of its name.
func (s lexed) markShadowing(spans []span, units []*unit) {
	classes, seen := classStart().FindAllStringIndex(s.bare, -1), map[mark]bool{}
	for i, u := range units {
		scoped := mark{text: u.name}
		if indentation(s.bare[spans[i].start:]) > 0 {
			scoped.line = sort.Search(len(classes), func(j int) bool { return classes[j][0] > spans[i].start })
		}
		if u.isTest && seen[scoped] {
			u.offs = append(u.offs, mark{"a second " + u.name, u.line})
		}
		seen[scoped] = true
	}
}

// separate splits a source file into its code and its inline test material.
// Each keeps the lines of the original.
func (l *language) separate(content string) (code, material string) {
	s := l.lex(content)
	codeBytes, materialBytes := []byte(content), []byte(content)
	at := 0
	for _, m := range l.inline().FindAllStringIndex(s.bare, -1) {
		if m[0] < at {
			continue
		}
		blank(materialBytes[at:m[0]])
		at = itemEnd(s.bare, m[0])
		blank(codeBytes[m[0]:at])
	}
	blank(materialBytes[at:])
	return string(codeBytes), string(materialBytes)
}

// itemEnd gives the end of the braces, or the semicolon, that follows from.
func itemEnd(bare string, from int) int {
	depth := 0
	for i := from; i < len(bare); i++ {
		switch bare[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth <= 0 {
				return i + 1
			}
		case ';':
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(bare)
}
