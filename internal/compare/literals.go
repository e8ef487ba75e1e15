package compare

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// literals are the strings and numbers that the project itself thinks worth writing down.
type literals struct {
	// edited are those of the edited lines, near those of the changed functions, code those of
	// their files, and all has the tests' too.
	edited, near, code, all []source.Literal
	// separators are the short texts of the code that may stand between items.
	separators, editedSeparators []string
	// editedWords are those of the edited that may name something.
	editedWords []string
	// lost are the texts of the edited lines that the other side's have nowhere, as when a table loses a row.
	lost []string
	// products are the numbers that the changed functions spell out, as 24*365 and 1<<31 are.
	products []*big.Int
	// limits are the numbers near the change, or in its patterns, that may bound a length.
	limits []int
	// patterns are those of the changed files, and lexemes those of a table nearby, such as a lexer's.
	patterns, lexemes []*pattern
	siblings          map[string][]string
	fixtures          []fixture
	// cases are texts from the tables among those.
	cases  []string
	tests  []*source.File
	byTest []testLiterals
	byName map[string][]source.Literal
}

func harvest(scope *Scope, language source.Language, edits *edits, tests []*source.File) *literals {
	l, changed := &literals{tests: tests, byTest: literalsByTest(tests), byName: map[string][]source.Literal{}, edited: withPieces(edits.literals), products: productsIn(edits.before + edits.sides[newSide])}, changedNames(scope.change)
	seen := [2]map[source.Literal]bool{{}, {}}
	for side, files := range [][]*source.File{scope.change.Old, scope.change.New} {
		for _, f := range slices.DeleteFunc(slices.Clone(files), func(f *source.File) bool { return f.Language != language }) {
			for _, fn := range f.Functions {
				if isAmong(fn, changed) {
					l.near = slices.Concat(l.near, usable(f.Literals(fn.Start, fn.End)), usable(f.LiteralsOf(fn.Words())))
					l.edited = append(l.edited, keysLeadingTo(fn)...)
				}
			}
			for _, literal := range usable(f.Literals(afterImports(f), len(f.Content))) {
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
	for _, literal := range slices.Concat(l.near, l.near, l.code) {
		if pattern := readPattern(literal.Text); pattern != nil {
			l.patterns = append(l.patterns, pattern)
		}
		if plain := spacing().ReplaceAllString(literal.Text, ""); plain != "" && len(plain) <= 4 && !strings.ContainsFunc(plain, isWordRune) {
			l.separators = append(l.separators, plain)
		}
	}
	l.limits = limitsIn(l.near)
	l.editedSeparators = slices.DeleteFunc(slices.Clone(l.separators), func(separator string) bool {
		return !slices.ContainsFunc(l.edited, func(literal source.Literal) bool { return literal.Text == separator })
	})
	for _, literal := range l.edited {
		if len(literal.Text) > 1 && plainName().MatchString(literal.Text) && !slices.Contains(l.editedWords, literal.Text) {
			l.editedWords = append(l.editedWords, literal.Text)
		}
	}
	for _, literal := range edits.literals {
		if !literal.IsNumber && len(literal.Text) < 20 && strings.Contains(edits.sides[oldSide], literal.Text) != strings.Contains(edits.sides[newSide], literal.Text) {
			l.lost = append(l.lost, literal.Text)
		}
	}
	// A message or a docstring is no input.
	isProse := func(literal source.Literal) bool { return prose().MatchString(literal.Text) }
	l.near, l.code = withPieces(slices.DeleteFunc(l.near, isProse)), slices.DeleteFunc(l.code, isProse)
	l.all = slices.Clone(l.code)
	for _, f := range tests {
		l.all = append(l.all, withoutComplaints(usable(f.Literals(afterImports(f), len(f.Content))))...)
	}
	return l
}

var (
	pieces = text.Regexp(`\pL+|[^\pL\\]`)
	// goHead matches a file of Go's up to the end of its imports.
	goHead = text.Regexp(`(?s)^.*?\nimport \([^)]*\)`)
	prose  = text.Regexp(`^\s*[A-Za-z]+( [a-z]+){3}`)
	// spacing matches what a pattern that splits has besides the separator.
	spacing = text.Regexp(`\\s[*+]?|\\`)
)

func afterImports(f *source.File) int { return len(goHead().FindString(f.Content)) }

var factors = text.Regexp(`\b\d+( *\* *\d+)+\b|(/ *\d+ *){2,}`)

var powerOfTwo = text.Regexp(`\b(?:2 *\*\*|1 *<<) *(\d\d)\b`)

func productsIn(code string) (products []*big.Int) {
	const most = 20
	for _, written := range factors().FindAllString(code, most) {
		product := big.NewInt(1)
		for _, factor := range digitRun().FindAllString(written, most) {
			product.Mul(product, parseInteger(factor))
		}
		products = append(products, product)
	}
	for _, m := range powerOfTwo().FindAllStringSubmatch(code, most) {
		products = append(products, new(big.Int).Lsh(big.NewInt(1), uint(parseInteger(m[1]).Uint64())))
	}
	return products
}

var repetitionBound = text.Regexp(`\{\d*,(\d+)\}`)

func limitsIn(literals []source.Literal) (limits []int) {
	const least, most = 16, 1100
	for _, l := range literals {
		if m := repetitionBound().FindStringSubmatch(l.Text); m != nil {
			l = source.Literal{Text: m[1], IsNumber: true}
		}
		if n, _ := strconv.Atoi(l.Text); l.IsNumber && n >= least && n <= most {
			limits = append(limits, n)
		}
	}
	return limits
}

var tableKey = text.Regexp(`(?m)^[ \t]*(?:case )?['"]?([\w.-]+)['"]?: *[^\s\[]`)

// keysLeadingTo gives those under which a table in its file has a function.
func keysLeadingTo(fn *source.Function) (keys []source.Literal) {
	const most, farthest = 24, 600
	code := fn.File.Content
	if fn.Name == "" {
		return nil
	}
	for _, use := range regexp.MustCompile(`\b`+regexp.QuoteMeta(fn.Name)+`\b`).FindAllStringIndex(code, most) {
		if before := tableKey().FindAllStringSubmatch(code[max(use[0]-farthest, 0):use[1]], -1); before != nil && (use[0] < fn.Start || use[0] >= fn.End) {
			keys = append(keys, source.Literal{Text: before[len(before)-1][1]})
		}
	}
	return slices.Compact(keys)
}

// withPieces adds those of formats and regular expressions.
func withPieces(all []source.Literal) []source.Literal {
	for _, literal := range all {
		for _, piece := range pieces().FindAllString(literal.Text, 12) {
			all = append(all, source.Literal{Text: piece})
		}
	}
	return all
}

func usable(all []source.Literal) []source.Literal {
	for i, l := range all {
		l.Text = l.Text[:min(len(l.Text), longestText)]
		all[i] = l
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

func unescapeRawBytes(s string) (raw []byte) {
	for _, r := range s {
		if r&^0xff == rawByte {
			raw = append(raw, byte(r))
		} else {
			raw = utf8.AppendRune(raw, r)
		}
	}
	return raw
}

// testLiterals are those of one test. A table may stand just before it.
type testLiterals struct {
	code string
	all  func() []source.Literal
}

func literalsByTest(tests []*source.File) (each []testLiterals) {
	for _, f := range tests {
		end := afterImports(f)
		for _, fn := range f.Functions {
			if from := end; fn.Outer == nil {
				end, each = fn.End, append(each, testLiterals{f.Content[fn.Body:fn.End], sync.OnceValue(func() []source.Literal {
					return withoutComplaints(usable(slices.Concat(f.Literals(from, fn.End), f.LiteralsOf(fn.Words()))))
				})})
			}
		}
	}
	return each
}

// naming gives those of the tests that use a name.
func (l *literals) naming(name string) []source.Literal {
	found, isKnown := l.byName[name]
	for _, test := range either(isKnown, nil, l.byTest) {
		if strings.Contains(test.code, name+"(") {
			found = append(found, test.all()...)
		}
	}
	l.byName[name] = found
	return found
}

var complaint = text.Regexp(`(?i)\b(got|want(ed)?|expected|should|failed|unexpected|actual)\b.*%[+#]?[vdsq]|%[+#]?[vdsq].*\b(got|want(ed)?|expected|should|failed)\b`)

// withoutComplaints drops the messages with which a test fails.
func withoutComplaints(all []source.Literal) []source.Literal {
	return slices.DeleteFunc(all, func(l source.Literal) bool { return len(l.Text) < 200 && complaint().MatchString(l.Text) })
}
