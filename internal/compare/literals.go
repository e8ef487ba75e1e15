package compare

import (
	"slices"
	"strings"
	"unicode/utf8"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// literals are the strings and numbers that the project itself thinks worth writing down.
type literals struct {
	// near are those of the changed code, code those of its files, and all has the tests' too.
	near, code, all []source.Literal
	tests           []*source.File
}

func harvest(scope *Scope, language source.Language, tests []*source.File) *literals {
	l := &literals{tests: tests}
	changed := map[string]bool{}
	for _, part := range scope.change.Parts {
		for _, fn := range part.Functions {
			changed[nameOf(fn)] = true
		}
	}
	seen := [2]map[source.Literal]bool{{}, {}}
	for side, files := range [][]*source.File{scope.change.Old, scope.change.New} {
		for _, f := range slices.DeleteFunc(slices.Clone(files), func(f *source.File) bool { return f.Language != language }) {
			for _, fn := range f.Functions {
				if fn.Outer == nil && changed[nameOf(fn)] {
					l.near = slices.Concat(l.near, usable(f.Literals(fn.Start, fn.End)), usable(f.LiteralsOf(fn.Words())))
				}
			}
			for _, literal := range usable(f.Literals(0, len(f.Content))) {
				l.code, seen[side][literal] = append(l.code, literal), true
			}
		}
	}
	// What only one side has is where the two are likeliest to part.
	for _, literal := range l.code {
		if seen[oldSide][literal] != seen[newSide][literal] {
			l.near = append(l.near, literal, literal)
		}
	}
	for _, literal := range slices.Clone(l.near) {
		for _, piece := range pieces().FindAllString(literal.Text, 12) {
			l.near = append(l.near, source.Literal{Text: piece})
		}
	}
	l.all = slices.Clone(l.code)
	for _, f := range tests {
		l.all = append(l.all, usable(f.Literals(0, len(f.Content)))...)
	}
	return l
}

// pieces takes a format or a regular expression apart.
var pieces = text.Regexp(`\pL+|[^\pL\\]`)

func usable(all []source.Literal) []source.Literal {
	const longest = 2000
	all = slices.DeleteFunc(all, func(l source.Literal) bool { return len(l.Text) > longest })
	for i, l := range all {
		if !utf8.ValidString(l.Text) {
			all[i].Text = escapeRawBytes(l.Text)
		}
	}
	return all
}

func escapeRawBytes(s string) string {
	var out strings.Builder
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], "\ufffd") {
			r = rawByte + rune(s[i])
		}
		out.WriteRune(r)
	}
	return out.String()
}

// naming gives those of the tests that use a name. A table may stand just before its test.
func (l *literals) naming(name string) (found []source.Literal) {
	for _, f := range l.tests {
		from := 0
		for _, fn := range f.Functions {
			if fn.Outer != nil {
				continue
			}
			if strings.Contains(f.Content[fn.Body:fn.End], name+"(") {
				found = append(found, usable(f.Literals(from, fn.End))...)
			}
			from = fn.End
		}
	}
	return found
}
