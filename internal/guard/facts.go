package guard

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// facts are what a unit checks, apart from its names and layout.
type facts struct {
	// assertions are by kind, such as assertEqual, and so are comparisons.
	assertions, comparisons []mark
	// loosenings can make a check pass that would fail without them.
	loosenings []mark
	values     []value
	// calls are the names called, and constants the names in expected places.
	calls, constants []mark
	loops            bool
}

// value is a literal.
type value struct {
	mark
	// argument says that it is handed straight to something other than an
	// assertion, and expected that it is what an assertion compares with.
	argument, expected bool
	// checked says that it is in a check, or in a table or variable for one.
	checked bool
	// listed says that it is one of a flat list, which has nothing to do with the others.
	listed bool
	// row numbers the row of a table that it is in, from 1.
	row int
}

var (
	assertionName = text.Regexp(`^(?:[aA]ssert\w*|expect|expectType\w*|[sS]hould(?:[A-Z_]\w*)?|verify|refute\w*|raises|should_panic|fail|flunk|panic)$`)
	assertionKit  = text.Regexp(`^(?:assert|Assert\w*|require|\w+Assert|is|qt)$`)
	goFailure     = text.Regexp(`^(?:Errorf?|Fatalf?|Fail|FailNow)$`)
	goTester      = text.Regexp(`^(?:[tbfT]|tb|tt|\))$`)
	// naming calls take names and messages, not values.
	naming  = text.Regexp(`^(?:Errorf?|Fatalf?|Logf?|Run|log|print\w*|Print\w*|describe\w*|[sS]kip\w*|context|it|test|specify|suite|patch|setattr|getattr|mock|spyOn|require|import|import_module|DisplayName|parametrize|subTest|fail)$`)
	oneSide = text.Regexp(`^(?:assert|ok|assertTrue|assertFalse|True|False|IsTrue|IsFalse|NoError|Nil|NotNil|Empty|NotEmpty|assertIsNone|assertIsNotNone)$`)
	// callCheck assertions take a mock's arguments, and no message.
	callCheck = text.Regexp(`(?i)(?:called|awaited)\w*with$|any_call$`)
	wanted    = text.Regexp(`(?i)^(?:want|expect|golden)`)
	// lenient names stand in for the code under test, swallow failures, or blur a result.
	lenient = text.Regexp(`(?i)^(?:try|catch|except|rescue|recover|suppress|catch_unwind|approx|isclose|abs|round|floor|ceil|trunc|sorted|sort|lower|upper|tolower|toupper|tolowercase|touppercase|strip|trim|trimspace|` +
		`monkeypatch|patch|magicmock|mock|stub|spyon|allow|any|anything)$`)
	strictOperators = strings.Fields(`== != === !== is not ! eq ne = -`)
	looseOperators  = strings.Fields(`< > <= >= in ge le gt lt =~ + * / %`)
	constantWords   = strings.Fields(`true false True False nil null None undefined`)
	loopWords       = strings.Fields(`for foreach forEach each while parametrize ParameterizedTest InlineData TestCase case`)
)

// frame is an open bracket.
type frame struct {
	// callee is the name before a parenthesis, if it is a call.
	callee                    string
	assertion, expected, data bool
	// block says that lines inside it are statements of their own.
	block bool
	// index says that it picks from what stands before it.
	index bool
	// looping is the reader's when it opened, since a comprehension ends with its bracket.
	looping  bool
	arg, row int
}

// reader walks a unit's tokens and notes its facts.
type reader struct {
	facts
	language *language
	tokens   []token
	names    names
	stack    []frame
	// label is the field or variable that names subtests, and rows counts rows.
	label string
	rows  int
	// The rest is about the statement in hand.
	checking, wanting, rightSide, looping, message bool
}

func (u *unit) read(n names) {
	r := &reader{language: u.language, tokens: u.tokens, names: n, stack: []frame{{block: true}}}
	r.label = r.subtestLabel()
	for i, t := range r.tokens {
		if i > 0 && t.line > r.at(i-1).line && r.top().block && t.text != "." && !slices.Contains([]string{"&&", "||", "."}, r.at(i-1).text) {
			r.checking, r.wanting, r.rightSide, r.looping, r.message = false, false, false, false, false
		}
		switch {
		case t.kind == quoted && u.isTest && t.text == u.name:
		case t.kind == number || t.kind == quoted || slices.Contains(constantWords, t.text) && r.at(i-1).text != ".": // Not assert.True.
			r.literal(i)
		case t.kind == word:
			r.word(i)
		default:
			r.symbol(i)
		}
	}
	u.facts = r.facts
}

func (r *reader) at(i int) token {
	if i < 0 || i >= len(r.tokens) {
		return token{kind: symbol}
	}
	return r.tokens[i]
}

func (r *reader) top() *frame { return &r.stack[len(r.stack)-1] }

// inCall gives the innermost call of the statement in hand, or nil.
func (r *reader) inCall() *frame {
	for i := len(r.stack) - 1; i >= max(0, len(r.stack)-32) && !r.stack[i].block; i-- {
		if r.stack[i].callee != "" {
			return &r.stack[i]
		}
	}
	return nil
}

func (r *reader) inExpectedPlace() bool {
	call := r.inCall()
	// What is handed to the code that the change edits is input, wherever it stands.
	if call != nil && !call.assertion && r.names.touched[call.callee] {
		return false
	}
	return r.checking && (r.rightSide || r.top().expected || call == nil || call.assertion)
}

// subtestLabel gives the last name in t.Run(tt.name, ...), or "".
func (r *reader) subtestLabel() string {
	for i, t := range r.tokens {
		if t.text == "Run" && r.at(i+1).text == "(" {
			if r.at(i+3).text == "." {
				i += 2
			}
			if r.at(i+2).kind == word && r.at(i+3).text == "," {
				return r.at(i + 2).text
			}
		}
	}
	return ""
}

// describes reports whether the string at i is a docstring, a message or a name.
func (r *reader) describes(i int) bool {
	t, top, before, next := r.tokens[i], r.top(), r.at(i-1), r.at(i+1)
	isDocstring := top.block && !top.data && t.line > before.line && next.kind != symbol
	isLast := next.text == ")" || next.text == "," && (r.at(i+2).text == ")" || strings.Contains(t.text, "{"))
	isMessage := r.message || top.assertion && isLast && !callCheck().MatchString(top.callee) && (top.arg >= 2 || top.arg == 1 && oneSide().MatchString(top.callee))
	isName := naming().MatchString(top.callee) || before.kind == word && naming().MatchString(before.text)
	isLabel := r.label != "" && (before.text == ":" && r.at(i-2).text == r.label || top.data && top.row == 0 && next.text == ":" && r.at(i+2).text == "{")
	return isDocstring || isMessage || isName || isLabel
}

func (r *reader) literal(i int) {
	t, call, top := r.tokens[i], r.inCall(), r.top()
	if t.kind == quoted && r.describes(i) || call != nil && r.language.failsInIf && goFailure().MatchString(call.callee) {
		return
	}
	if t.kind == quoted {
		t.text = `"` + r.names.alike(t.text) + `"`
	}
	expected := r.inExpectedPlace()
	r.values = append(r.values, value{
		mark: mark{t.text, t.line}, row: top.row, listed: top.data && top.row == 0 && call != nil && slices.Contains(loopWords, call.callee), expected: expected, argument: !expected && top.callee != "" && !slices.Contains(loopWords, top.callee),
		checked: r.checking || r.wanting || top.data || slices.Contains(loopWords, top.callee),
	})
}

// assertionAt gives the kind of assertion that the word at i begins, or "".
func (r *reader) assertionAt(i int) string {
	name, dotted, receiver, next := r.tokens[i].text, r.at(i-1).text == ".", r.at(i-2).text, r.at(i+1).text
	switch {
	case r.language.failsInIf && dotted && goFailure().MatchString(name) && goTester().MatchString(receiver) && (r.at(i+2).text != ")" || name[0] == 'F'):
		return "failure"
	case dotted && assertionKit().MatchString(receiver):
		return strings.TrimPrefix(strings.ToLower(name), "strict")
	case assertionName().MatchString(name) && next != "." && (name != "expect" || !dotted):
		return name
	case r.language.brackets && slices.Contains([]string{"test", "grep", "diff", "cmp"}, name) && r.at(i-1).text != "@":
		return name
	case r.checking && r.top().block && !r.language.failsInIf && (dotted && matcher().MatchString(name) || slices.Contains([]string{"to", "not_to", "to_not"}, r.at(i-1).text)):
		if dotted && receiver == "not" {
			return "not." + name
		}
		return name
	}
	return ""
}

var matcher = text.Regexp(`^(?:to|not|not_to|to_not|rejects|resolves|(?:to(?:Be|Equal|Strict|Have|Match|Throw|Contain)|isEqual|isNot|isTrue|isFalse|isNull|isGreater|isLess|isClose|Be|NotBe|Throw)\w*|equal|eql)$`)

func (r *reader) word(i int) {
	t, next := r.tokens[i], r.at(i+1).text
	here := mark{t.text, t.line}
	isCall := next == "(" && r.at(i-2).kind != quoted || next == "!" && r.at(i+2).text == "("
	switch kind := r.assertionAt(i); {
	case kind != "":
		r.assertions, r.checking = append(r.assertions, mark{kind, t.line}), true
		return
	case t.text == "if" || t.text == "unless":
		if r.checking = r.checking || r.language.failsInIf && r.mayFail(i); !r.language.failsInIf && !r.language.brackets || neverTrue(r.at(i+1), r.at(i+2)) {
			r.loosenings = append(r.loosenings, here)
		}
	case t.text == "return" || t.text == "continue" || t.text == "break":
		if following := r.at(i + 1); following.line > t.line || following.text == ";" || following.text == "}" || following.text == "" || r.language.brackets && following.text == "0" {
			r.loosenings = append(r.loosenings, here)
		}
	case slices.Contains(loopWords, t.text):
		r.loops, r.looping = true, t.text == "for" || t.text == "while"
	case t.text == "or" || t.text == "is" || t.text == "not" || t.text == "in" || r.language.brackets && r.at(i-1).text == "-":
		r.operator(i)
	case lenient().MatchString(t.text) && (isCall || next == "." || next == ":" || next == "{" || t.text == "except" || t.text == "rescue"):
		r.loosenings = append(r.loosenings, here)
	case (r.inExpectedPlace() || r.top().row > 0 && r.wanting) && t.text[0] >= 'A' && t.text[0] <= 'Z' && !isCall && next != "." && next != "::" && next != ":" && (next != "{" || r.at(i+1).spaced):
		r.constants = append(r.constants, here)
	}
	if r.wanting = r.wanting || wanted().MatchString(t.text); isCall || r.language.brackets {
		r.calls = append(r.calls, here)
	}
}

// mayFail reports whether the Go if at i, or its else, can fail the test.
func (r *reader) mayFail(i int) bool {
	const farthest = 400
	for j, depth := i, 0; j < min(len(r.tokens), i+farthest); j++ {
		switch t := r.at(j); {
		case t.kind == word && (r.assertionAt(j) != "" || goFailure().MatchString(t.text) || helperLike().MatchString(t.text) && r.at(j+1).text == "("):
			return true
		case t.kind == symbol && t.text == "{":
			depth++
		case t.kind == symbol && t.text == "}":
			if depth--; depth == 0 && r.at(j+1).line != t.line {
				return false
			}
		}
	}
	return true
}

func neverTrue(first, second token) bool {
	return first.text == "false" || first.text == "0" || first.text == "(" && second.text == "false"
}

func (r *reader) operator(i int) {
	t := r.tokens[i]
	here, call := mark{t.text, t.line}, r.inCall()
	either := t.text == "or" || t.text == "||" && !r.language.failsInIf || t.text == "&&" && r.language.failsInIf
	switch {
	case !r.checking || r.looping || call != nil && r.language.failsInIf && goFailure().MatchString(call.callee):
	case t.text == "=" && !r.language.brackets, t.text == "!" && r.at(i-1).kind == word && !t.spaced, t.text == "-" && r.language.brackets:
	case either:
		r.loosenings = append(r.loosenings, here)
	case slices.Contains(strictOperators, t.text), slices.Contains(looseOperators, t.text) && (r.language.brackets && t.kind == word || t.spaced && r.at(i+1).spaced):
		r.comparisons, r.rightSide = append(r.comparisons, here), r.rightSide || t.text != "not" && t.text != "!" && t.text != "-" && (call == nil || call.assertion)
		if left, right := r.at(i-1), r.at(i+1); left.kind == word && left.text == right.text && r.at(i-2).text != "." && !slices.Contains([]string{".", "(", "["}, r.at(i+2).text) {
			r.loosenings = append(r.loosenings, mark{"a comparison with itself", t.line})
		}
	}
}

// rowAt gives the row that the bracket at i is in, or begins.
func (r *reader) rowAt(i int) int {
	if top := r.top(); top.row > 0 || !top.data || !slices.Contains([]string{"[", "{", ",", ":"}, r.at(i-1).text) {
		return top.row
	}
	r.rows++
	return r.rows
}

func (r *reader) symbol(i int) {
	t, before := r.tokens[i], r.at(i-1)
	switch t.text {
	case "(":
		opened := frame{looping: r.looping, expected: r.top().expected, data: r.top().data, row: r.rowAt(i)}
		if before.text == "!" {
			i, before = i-1, r.at(i-2)
		}
		if before.kind == word && !slices.Contains([]string{"if", "in", "not", "and", "or"}, before.text) {
			opened.callee, opened.assertion = before.text, r.assertionAt(i-1) != "" || r.checking && matcher().MatchString(before.text)
			opened.expected = opened.expected || opened.assertion && r.at(i-3).text+r.at(i-2).text == ")."
			if opened.assertion && r.language.failsInIf && goTester().MatchString(r.at(i+1).text) && r.at(i+2).text == "," {
				opened.arg = -1 // testify takes t first.
			}
		} else if r.language.brackets && before.text == "$" {
			opened.callee = "$"
		}
		r.stack = append(r.stack, opened)
	case "[", "{":
		if r.language.brackets && t.text == "[" && t.spaced {
			r.assertions, r.checking = append(r.assertions, mark{"[", t.line}), true
		}
		block := t.text == "{" && r.at(i+1).line > t.line
		isBody := t.text == "{" && (t.spaced || before.text == ")") && (before.kind == word || slices.Contains([]string{")", "=>", "->", "|"}, before.text) || r.checking && r.language.failsInIf)
		// In Go, as after `i++` or `xs[i]`, a literal's brace has no space before it, unless it begins a row.
		isBody = isBody || t.text == "{" && t.spaced && r.language.failsInIf && !slices.Contains([]string{",", ":", "{"}, before.text)
		isIndex := t.text == "[" && !t.spaced && before.kind == word && before.text != "vec"
		r.stack = append(r.stack, frame{block: block || isBody, expected: r.top().expected && !isBody, data: !isBody && !isIndex, index: isIndex, looping: r.looping, row: r.rowAt(i)})
	case ":":
		if r.looping && r.top().index {
			r.loosenings = append(r.loosenings, mark{"[:]", t.line})
		}
	case ")", "]", "}":
		if len(r.stack) > 1 {
			r.looping, r.stack = r.looping && r.top().looping, r.stack[:len(r.stack)-1]
		}
	case ",":
		r.top().arg++
		r.message = r.message || r.checking && r.top().block && !r.top().data && !r.language.failsInIf && r.rightSide
	case ";":
		r.rightSide = false
	default:
		r.operator(i)
	}
}
