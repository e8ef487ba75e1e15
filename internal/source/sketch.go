package source

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// Form is what a sketch is of.
type Form byte

const (
	// Other is code of which only the Items are known, such as the operands of the operator in Text.
	Other Form = iota
	Text
	// Template is a text with variables in it.
	Template
	Bytes
	Number
	// Pattern is a regular expression of JavaScript.
	Pattern
	Name
	// Member is Of.Text, and Index is Of[Items[0]].
	Member
	Index
	// Call has its arguments in Items, and the keywords among them in Keys.
	Call
	// Collection is a list, a map or a Go composite. Text is its bracket or its type, and Names
	// are the fields of a struct that is spelled out.
	Collection
	// Func has a name in Text or none, parameters in Names, decorators in Keys and statements in Items.
	Func
	// Class has a name in Text, bases in Keys and statements in Items.
	Class
	// Assignment gives Of to its Keys, and Iteration an item of Of.
	Assignment
	Iteration
	Return
)

// Sketch is code in outline: what it calls, with what, and in which order. Conditions and loops
// are left out, so the statements in them follow one another.
type Sketch struct {
	Form Form
	Text string
	Of   *Sketch
	// Keys has nil for an item without one.
	Keys, Items []*Sketch
	Names       []string
	// Code is a Func as it is written, less its decorators, or the whole lines of a Class.
	Code string
}

// Sketch outlines Go, Python or JavaScript. It passes over what it cannot read.
func (f *File) Sketch() []*Sketch {
	tokens := slices.DeleteFunc(slices.Clone(f.tokens), func(t token) bool { return t.kind == obeyed })
	s := &sketcher{file: f, tokens: tokens, partner: partners(tokens), end: len(tokens), starts: map[int]*Function{}}
	for _, fn := range f.Functions {
		s.starts[fn.Start] = fn
	}
	return s.statements()
}

// sketcher reads the tokens from at up to end.
type sketcher struct {
	file           *File
	tokens         []token
	partner        []int
	starts         map[int]*Function
	at, end, depth int
}

func (s *sketcher) peek(ahead int) token {
	if i := s.at + ahead; i >= 0 && i < s.end {
		return s.tokens[i]
	}
	return token{kind: layout}
}

func (s *sketcher) take(texts ...string) bool {
	is := s.peek(0).is(texts...)
	s.at += oneIf(is)
	return is
}

// upTo has read take the tokens before end, and then goes on from there.
func (s *sketcher) upTo(end int, read func()) {
	const deepest = 60
	outer := s.end
	if s.end, s.depth = min(end, outer), s.depth+1; s.depth < deepest {
		read()
	}
	s.at, s.end, s.depth = max(s.at, s.end), outer, s.depth-1
}

// inside has read take what is in the bracket at hand.
func (s *sketcher) inside(read func()) {
	closing := s.partner[s.at]
	s.at++
	s.upTo(closing, read)
	s.at = max(s.at, closing+1)
}

func (s *sketcher) skipTo(offset int) int {
	i := s.at
	for i < s.end && s.tokens[i].offset < offset {
		i++
	}
	return i
}

func (s *sketcher) statements() (all []*Sketch) {
	for s.at < s.end {
		before := s.at
		if statement := s.statement(); statement != nil {
			all = append(all, statement)
		}
		s.at = max(s.at, before+1)
	}
	return all
}

var passedOver = strings.Fields(`if elif else while switch case default try except finally catch with assert defer go del raise throw const let export`)

// statement gives nil for a token that begins none. So it steps into each block.
func (s *sketcher) statement() *Sketch {
	switch t := s.peek(0); {
	case t.kind != layout && s.starts[t.offset] != nil:
		return s.operand()
	case t.kind == layout, t.is(passedOver...), t.is("{") && s.file.Language != Python, t.is("var") && s.peek(1).is("("):
		s.at++
		s.take(either(t.is("var"), "(", ""))
		return nil
	case t.is("class") && s.file.Language == Python:
		return s.class()
	case t.is("import") && s.file.Language == JavaScript && s.peek(1).kind == word:
		return s.defaultImport()
	case t.is("type") && s.file.Language == Go && s.peek(1).kind == word:
		s.at += 2
		return &Sketch{Form: Assignment, Keys: []*Sketch{{Form: Name, Text: s.peek(-1).text}}, Of: s.goComposite()}
	case s.take("return", "yield"):
		return &Sketch{Form: Return, Of: s.expressions()}
	case s.take("for"):
		return s.loop()
	}
	isDeclared := s.take("var")
	if isDeclared && s.file.Language == Go && s.peek(0).kind == word && !s.peek(1).is("=", ",") {
		name := s.operand()
		return &Sketch{Form: Assignment, Keys: []*Sketch{name}, Of: s.goVariable()}
	}
	left := s.expressions()
	if s.peek(0).is(":") && s.peek(-2).is("const", "let") { // A type of TypeScript.
		for s.at < s.end && !s.peek(0).is("=", ";") && !s.peek(0).first {
			s.at = max(s.at, s.partner[s.at]) + 1
		}
	}
	if s.take("=", ":=") {
		return &Sketch{Form: Assignment, Keys: targets(left), Of: s.expressions()}
	} else if operator := s.peek(0).text; s.take("+=", "-=", "|=", "&=") {
		return &Sketch{Form: Assignment, Keys: targets(left), Of: &Sketch{Form: Other, Text: operator[:1], Items: []*Sketch{left, s.expression()}}}
	} else if s.file.Language == Python && s.take("as") {
		return &Sketch{Form: Assignment, Keys: []*Sketch{s.operand()}, Of: left}
	}
	return left
}

func targets(left *Sketch) []*Sketch {
	if left.Form == Collection && left.Text != "{" {
		return left.Items
	}
	return []*Sketch{left}
}

const mostDecoration = 400

// decorators matches those that end a text, each on one line, and the indent after them.
var decorators = text.Regexp(`(?m)(^[ \t]*@.*\n)*[ \t]*\z`)

func (s *sketcher) class() *Sketch {
	depth, class := s.peek(-1).text, &Sketch{Form: Class, Text: s.peek(1).text}
	above := decorators().FindString(s.file.Content[max(s.peek(0).offset-mostDecoration, 0):s.peek(0).offset])
	start := s.peek(0).offset - len(above)
	if s.at += 2; s.peek(0).is("(") {
		_, class.Keys = s.items()
	}
	end := s.at
	for end < s.end && (s.tokens[end].kind != layout || s.tokens[end].text > depth) {
		end++
	}
	class.Code = s.file.Content[start:max(start, s.tokens[min(end, s.end)-1].end())]
	s.upTo(end, func() { class.Items = s.statements() })
	return class
}

// defaultImport reads `import name from "path"` as a call of require.
func (s *sketcher) defaultImport() *Sketch {
	name := &Sketch{Form: Name, Text: s.peek(1).text}
	for s.at < s.end && s.peek(0).kind != quoted {
		s.at++
	}
	return &Sketch{Form: Assignment, Keys: []*Sketch{name}, Of: &Sketch{Form: Call, Of: &Sketch{Form: Name, Text: "require"}, Keys: []*Sketch{nil}, Items: []*Sketch{s.operand()}}}
}

// loop gives nil unless it goes over a collection.
func (s *sketcher) loop() *Sketch {
	s.take(either(s.file.Language == JavaScript, "(", ""))
	s.take("const", "let", "var")
	start, loop := s.at, &Sketch{Form: Iteration}
	for s.at < s.end && !s.peek(0).is("in", "of", "range", "=", ";", "{") {
		if s.peek(0).kind == word {
			loop.Keys = append(loop.Keys, &Sketch{Form: Name, Text: s.peek(0).text})
		}
		s.at++
	}
	if !s.take("in", "of", "range") {
		s.at = start
		return nil
	}
	loop.Of = s.expression()
	return loop
}

func either[T any](condition bool, ifSo, otherwise T) T {
	if condition {
		return ifSo
	}
	return otherwise
}
