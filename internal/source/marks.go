package source

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// Mark is a piece of a test of JavaScript's that a rerun has otherwise.
type Mark struct {
	Role             Role
	Start, End, Line int
	// Text is a string's content, or the module of an Import or a Require.
	Text string
	// Bindings are those of an Import.
	Bindings []Binding
}

// Role is what a mark stands on.
type Role byte

const (
	// TextInput, NumberInput and FlagInput are constants that the code may get.
	TextInput Role = iota
	NumberInput
	FlagInput
	// Step is a statement that only calls a method.
	Step
	// Result is a call, and Passed what a verdict is about or a field that is passed on.
	Result
	Passed
	// Returned is a call whose result goes back to whoever calls the function around it, however often.
	Returned
	// Opened is passed to what would show an object's private fields.
	Opened
	// PrivateMember is one that no caller uses, and Forbidden a private name or one by which a test replaces code.
	PrivateMember
	Forbidden
	Import
	Require
	// Export is what can only stand at the top of a module.
	Export
)

var (
	judges  = text.Regexp(`^(assert\w*|expect|should|console|describe|context|suite|it|test|specify)$|^t\.(not|deep|strict|loose)*(?i:equals?|same|is|ok|true|false|not|like|alike|match|plan|test|pass|fail|throws|rejects)$`)
	expects = text.Regexp(`(?i)throw|reject|^exception$`)
	mocks   = text.Regexp(`^(sinon|proxyquire|rewire|esmock|mockery|spyOn|mock([A-Z]\w*)?|doMock|useFakeTimers)$`)
	// isPrivateWord also matches those that tell how the code is written.
	isPrivateWord = text.Regexp(`^_|[a-z]_$|^(stack|constructor)$`)
	isStreamHook  = text.Regexp(`^_(read|write|writev|transform|flush|final|destroy)$`)
	// isBuiltIn matches what has nothing to do with the code, and opens those of them that get at any field.
	isBuiltIn = text.Regexp(`^(Object|Reflect|JSON|Math|Date|util|inspect|process|fs|path|global(This)?|set(Timeout|Interval|Immediate))$`)
	opens     = text.Regexp(`^(stringify|inspect|keys|ownKeys|values|entries|getOwnProperty\w+)$`)
	assigns   = text.Regexp(`^(([-+*/%&|^]|\*\*|&&|\|\||\?\?)?=|\+\+|--)$`)
)

var keywords = slices.Concat(controlWords, strings.Fields("function async super import export default class extends const let var void delete throw do instanceof"))

// marker reads a test.
type marker struct {
	braceReader
	hidden []string
	marks  []Mark
}

// within is what holds for a stretch of a test.
type within struct {
	// isFixed says that its constants are expected values, or are meant to be refused.
	isFixed bool
	// isReturned says that it works out a function's result, and isHead that it is that of a loop.
	isReturned, isHead bool
}

// Marks gives those inside another before that one. hidden are the names that are declared private.
func (f *File) Marks(hidden []string) []Mark {
	m := &marker{braceReader: f.braceReader(), hidden: hidden}
	m.read(0, len(m.tokens), within{})
	return m.marks
}

func (m *marker) mark(role Role, first, last int) *Mark {
	m.marks = append(m.marks, Mark{Role: role, Start: m.at(first).offset, End: m.at(min(last, len(m.tokens)-1)).end(), Line: m.at(first).line})
	return &m.marks[len(m.marks)-1]
}

func (m *marker) read(from, to int, in within) {
	for i := from; i < to; i++ {
		switch t := m.at(i); {
		case t.is("import", "export") && !m.at(i-1).is(".") && !m.at(i+1).is("(", ".", ":"):
			i = m.readModuleStatement(i)
		case m.isType(i):
		case t.is("require", "import") && m.at(i+1).is("(") && !m.isRequire(i):
			i = m.partner[i+1]
		case t.is("try") && m.at(i+1).is("{") && m.at(m.partner[i+1]+1).is("catch"):
			m.read(i+2, m.partner[i+1], within{isFixed: true})
			i = m.partner[i+1]
		case t.is("(") && m.at(i-1).is("for"):
			m.read(i+1, m.partner[i], within{isFixed: in.isFixed, isHead: true})
			i = m.partner[i]
		case t.is("{") && m.at(i-1).is(")", "=>"):
			m.read(i+1, m.partner[i], within{isFixed: in.isFixed})
			i = m.partner[i]
		case t.is("return", "=>") && !m.at(i+1).is("{") && !in.isReturned:
			end := m.arrowEnd(i)
			m.read(i+1, end+1, within{isFixed: in.isFixed, isReturned: true})
			i = end
		case t.is(".", "?.") && m.at(i+1).kind == word:
			m.readMember(i)
			i++
		case t.kind == quoted || t.kind == number || t.is("true", "false"):
			if !in.isFixed {
				m.readConstant(i)
			}
			// A pattern's flags are no name.
			i += oneIf(t.kind == quoted && m.at(i+1).kind == word && m.at(i+1).offset == t.end())
		case t.is("new", "await") || t.kind == word && !t.is(keywords...) && !m.at(i-1).is("function", "@"):
			i = m.readChain(i, in)
		}
	}
}

func (m *marker) isRequire(i int) bool {
	return m.at(i).is("require") && m.at(i+1).is("(") && m.at(i+2).kind == quoted && m.at(i+3).is(")")
}

func (m *marker) readMember(dot int) {
	name := m.at(dot + 1).text
	isOwn := m.at(dot-1).is("this") || isStreamHook().MatchString(name) && m.at(dot+2).is("=")
	if mocks().MatchString(name) || !isOwn && m.isPrivate(name) {
		m.mark(PrivateMember, dot, dot+1)
	}
}

func (m *marker) isPrivate(name string) bool {
	return isPrivateWord().MatchString(name) || slices.Contains(m.hidden, name)
}

var isPlainNumber = text.Regexp(`^(\d{1,15}(\.\d+)?|0x[\da-fA-F]{1,12})$`)

func (m *marker) readConstant(i int) {
	t, first := m.at(i), i
	isOpener := func(t token) bool { return t.is("(", "[", ",", "=", ":", "?", "=>", "return", "||", "&&", "??") }
	if t.kind == number && m.at(i-1).is("-") && isOpener(m.at(i-2)) {
		first--
	}
	before, after := m.at(first-1), m.at(i+1)
	switch {
	case !isOpener(before) && !before.is("+", "*", "<") || after.is("(", ".") || after.is(":") && before.is(","):
	case t.kind == number:
		if isPlainNumber().MatchString(t.text) && !(m.at(i-1).is("+") && m.at(i-2).kind == number && m.at(i-2).end() == m.at(i-1).offset) {
			m.mark(NumberInput, first, i)
		}
	case t.kind == word:
		m.mark(FlagInput, i, i)
	case t.text[0] != '/' && !strings.Contains(t.text, "${") && len(t.text) < 3000:
		m.mark(TextInput, i, i).Text = unquote(JavaScript, t.text)
	}
}

// chain is a name with the members, indexes and calls that follow it, by the indexes of its tokens.
type chain struct {
	// rest is the first after the root, which may be a whole require.
	root, rest, last int
	hasCall          bool
	// names are the root's, or its module's, and the members'.
	names []string
}

func (m *marker) chainAt(first int) chain {
	c := chain{root: first}
	for m.at(c.root).is("await", "new") {
		c.root++
	}
	if c.last, c.names = c.root, []string{m.at(c.root).text}; m.isRequire(c.root) {
		c.last, c.names[0] = c.root+3, strings.TrimPrefix(unquote(JavaScript, m.at(c.root+2).text), "node:")
	}
	for c.rest = c.last + 1; ; {
		next := c.last + 1
		for m.isType(next) && !m.at(c.last+1).is(":", "as", "satisfies") && !m.at(next).first {
			next++
		}
		switch t := m.at(next); {
		case t.is(".", "?.") && m.at(next+1).kind == word:
			c.last, c.names = next+1, append(c.names, m.at(next+1).text)
		case t.is("?."), t.kind == quoted && t.text[0] == '`':
			c.last = next
		case t.is("(", "["):
			c.last, c.hasCall = m.partner[next], c.hasCall || t.is("(")
		default:
			return c
		}
	}
}

func (c chain) isVerdict() bool {
	return judges().MatchString(c.names[0]) || judges().MatchString(strings.Join(c.names, "."))
}

var isPrivateFunction = text.Regexp(`^_[a-zA-Z]`)

func (m *marker) isForbidden(c chain) bool {
	root, isUsed := c.names[0], m.at(c.rest).is(".", "(")
	replacesBuiltIn := isBuiltIn().MatchString(root) && root != "process" && m.at(c.last+1).is("=")
	return isUsed && (mocks().MatchString(root) || replacesBuiltIn || m.at(c.rest).is("(") && isPrivateFunction().MatchString(root))
}

// readChain gives the index of the last token that it has read.
func (m *marker) readChain(first int, in within) int {
	c := m.chainAt(first)
	root, after := m.at(c.root), m.at(c.last+1)
	if root.kind != word || root.is(keywords...) || root.is("require") && !m.isRequire(c.root) || c.hasCall && (after.is("{") || after.is(":") && m.isType(c.last+1)) {
		return first
	} else if m.isRequire(c.root) {
		m.mark(Require, c.root, c.rest-1).Text = unquote(JavaScript, m.at(c.root+2).text)
	} else if m.isForbidden(c) {
		m.mark(Forbidden, c.root, c.root)
	}
	in.isFixed = in.isFixed || slices.ContainsFunc(c.names, expects().MatchString)
	for i := c.rest; i <= c.last; i = max(i, m.partner[i]) + 1 {
		switch t := m.at(i); {
		case m.isType(i):
		case t.is("("):
			m.readArguments(i, c, in)
		case t.is("[") && m.partner[i] == i+2 && m.at(i+1).kind == quoted && m.isPrivate(unquote(JavaScript, m.at(i+1).text)):
			m.mark(PrivateMember, i, i+2)
		case t.is("["):
			m.read(i+1, m.partner[i], within{isFixed: true, isReturned: in.isReturned})
		case t.is(".", "?.") && m.at(i+1).kind == word:
			m.readMember(i)
		}
	}
	isTarget := after.kind == symbol && assigns().MatchString(after.text) && !after.first || m.at(first-1).is("delete", "++", "--")
	if c.hasCall && !isTarget && !isBuiltIn().MatchString(c.names[0]) {
		m.mark(either(in.isReturned, Returned, Result), first, c.last)
		before := m.at(first - 1)
		if len(c.names) > 1 && !in.isHead && !c.isVerdict() && !slices.Contains(c.names, "should") && (first == 0 || before.is(";", "{", "}") || endsStatement(before, m.at(first))) {
			m.mark(Step, first, c.last)
		}
	}
	return c.last
}

func (m *marker) readArguments(open int, of chain, in within) {
	isVerdict := of.isVerdict()
	for first, i := open+1, open+1; i <= m.partner[open]; i = max(i, m.partner[i]) + 1 {
		if i < m.partner[open] && (!m.at(i).is(",") || m.isType(i)) {
			continue
		}
		tokens, whole := m.tokens[first:i], m.chainAt(first)
		has := func(texts ...string) bool {
			return slices.ContainsFunc(tokens, func(t token) bool { return t.is(texts...) })
		}
		isName, isChain := m.at(first).kind == word && !m.at(first).is("true", "false", "null", "undefined"), whole.last == i-1
		m.read(first, i, within{isFixed: in.isFixed || isVerdict && !has("(", "=>"), isReturned: in.isReturned && !isVerdict})
		switch {
		case !isName || has("=>", "function", "class"):
		case isBuiltIn().MatchString(of.names[0]) && slices.ContainsFunc(of.names, opens().MatchString):
			m.mark(Opened, first, i-1)
		case isChain && whole.hasCall || isBuiltIn().MatchString(whole.names[0]):
		case isVerdict || isChain && len(whole.names) > 1 && !in.isReturned:
			m.mark(Passed, first, i-1)
		}
		first = i + 1
	}
}
