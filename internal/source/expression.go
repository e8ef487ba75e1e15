package source

import (
	"slices"
	"strings"
)

// expressions takes those with commas between them for a tuple.
func (s *sketcher) expressions() *Sketch {
	all := []*Sketch{s.expression()}
	for s.take(",") {
		all = append(all, s.expression())
	}
	if len(all) == 1 {
		return all[0]
	}
	return &Sketch{Form: Collection, Text: "(", Keys: make([]*Sketch, len(all)), Items: all}
}

var operators = strings.Fields(`+ - * / // % ** == != === !== < > <= >= && || ?? & | ^ and or in is instanceof`)

// expression knows no precedence.
func (s *sketcher) expression() *Sketch {
	left := s.operand()
	for t := s.peek(0); t.kind != layout; t = s.peek(0) {
		switch {
		case t.kind == quoted && left.Form == Text && s.file.Language == Python:
			left = &Sketch{Form: Text, Text: left.Text + s.operand().Text}
		case s.take(operators...):
			left = &Sketch{Form: Other, Text: t.text, Items: []*Sketch{left, s.operand()}}
		default:
			return left
		}
	}
	return left
}

func (s *sketcher) operand() *Sketch {
	for s.starts[s.peek(0).offset] == nil && s.take("new", "await", "not", "!", "&", "*", "**", "...", "typeof", "<-") {
		if s.peek(-1).is("new") && s.file.Language == Go && s.peek(0).is("(") {
			made := &Sketch{}
			s.inside(func() { made = s.goComposite() })
			return s.suffixed(made)
		}
	}
	return s.suffixed(s.primary())
}

func (s *sketcher) primary() *Sketch {
	t, language := s.peek(0), s.file.Language
	switch {
	case t.kind == layout:
		return &Sketch{}
	case s.starts[t.offset] != nil:
		return s.function(s.starts[t.offset])
	case language == Go && t.is("[", "map", "struct"):
		return s.goComposite()
	case t.is("(", "[", "{"):
		c := &Sketch{Form: Collection, Text: t.text}
		if c.Keys, c.Items = s.items(); t.is("(") && len(c.Items) == 1 && !s.peek(-2).is(",") {
			return c.Items[0]
		}
		return c
	case t.is("-") && s.peek(1).kind == number:
		s.at += 2
		return &Sketch{Form: Number, Text: "-" + s.peek(-1).text}
	case t.kind == symbol:
		return &Sketch{}
	}
	s.at++
	switch prefix := t.text[:max(strings.IndexAny(t.text, `"'`), 0)]; {
	case t.kind != quoted:
		return &Sketch{Form: either(t.kind == number, Number, Name), Text: t.text}
	case t.text[0] == '/':
		if s.peek(0).kind == word && s.peek(0).offset == t.end() {
			s.at++
			return &Sketch{Form: Pattern, Text: unquote(language, t.text), Names: []string{s.peek(-1).text}}
		}
		return &Sketch{Form: Pattern, Text: unquote(language, t.text)}
	case language == JavaScript && t.text[0] == '`', language == Python && strings.ContainsAny(prefix, "fF"):
		return &Sketch{Form: Template, Text: unquote(language, t.text)}
	default:
		return &Sketch{Form: either(language == Python && strings.ContainsAny(prefix, "bB"), Bytes, Text), Text: unquote(language, t.text)}
	}
}

// suffixed reads the members, calls and indexes that follow an operand.
func (s *sketcher) suffixed(of *Sketch) *Sketch {
	for {
		t := s.peek(0)
		isAttached := t.offset == s.peek(-1).end() && of.Form != Other
		switch {
		case t.is(".", "?.") && s.peek(1).kind == word:
			of, s.at = &Sketch{Form: Member, Of: of, Text: s.peek(1).text}, s.at+2
		case t.is("(", "[") && !t.first && of.Form != Func, t.is("(") && isAttached:
			of = &Sketch{Form: either(t.is("("), Call, Index), Of: of}
			of.Keys, of.Items = s.items()
		case t.is("{") && isAttached && s.file.Language == Go:
			for of.Form == Index { // Type arguments.
				of = of.Of
			}
			of = &Sketch{Form: Collection, Text: of.Text}
			of.Keys, of.Items = s.items()
		case t.is("<") && isAttached && s.file.Language == JavaScript && s.skipTypeArguments(), t.is("!") && isAttached && s.take("!"):
		default:
			return of
		}
	}
}

func (s *sketcher) skipTypeArguments() bool {
	const longest = 20
	for i := 1; i < longest; i++ {
		if s.peek(i).is(">") && s.peek(i+1).is("(") {
			s.at += i + 1
			return true
		}
	}
	return false
}

// items reads what is in the bracket at hand.
func (s *sketcher) items() (keys, items []*Sketch) {
	separator := either(s.peek(0).is("{"), ":", "=")
	s.inside(func() {
		for s.at < s.end {
			var key *Sketch
			item := s.expression()
			if s.take(separator) {
				key, item = item, s.expression()
			}
			// What is left, such as the rest of a comprehension, makes it something else.
			if !s.peek(0).is(",", "as", "...") && s.at < s.end {
				item = &Sketch{Form: Other, Items: []*Sketch{item}}
			}
			for s.at < s.end && !s.take(",") {
				s.at = max(s.at, s.partner[s.at]) + 1
			}
			keys, items = append(keys, key), append(items, item)
		}
	})
	return keys, items
}

func (s *sketcher) function(fn *Function) *Sketch {
	sketch := &Sketch{Form: Func, Text: fn.Name}
	for _, p := range fn.Parameters() {
		sketch.Names = append(sketch.Names, p.Name)
	}
	delete(s.starts, fn.Start)
	sketch.Code = s.file.Content[fn.Start:fn.End]
	s.upTo(s.skipTo(fn.Body), func() {
		for ; s.at < s.end && s.file.Language == Python; s.at++ {
			if s.peek(-1).kind == layout && s.take("@") {
				sketch.Keys = append(sketch.Keys, s.operand())
				sketch.Code = s.file.Content[min(max(s.peek(0).offset, fn.Start), fn.End):fn.End]
			}
		}
	})
	s.upTo(s.skipTo(fn.End), func() { sketch.Items = s.statements() })
	if len(sketch.Items) == 1 && s.file.Language == JavaScript && s.file.Content[fn.Body-1] != '{' {
		sketch.Items[0] = &Sketch{Form: Return, Of: sketch.Items[0]}
	}
	return sketch
}

// goVariable reads what follows the name in a declaration with a type.
func (s *sketcher) goVariable() *Sketch {
	if zero := s.goComposite(); !s.take("=") {
		return zero
	}
	return s.expression()
}

// goComposite reads a type, and the items or the conversion that may follow it.
func (s *sketcher) goComposite() *Sketch {
	c := &Sketch{Form: Collection}
	for start := s.at; s.at < s.end && (s.at == start || !s.peek(0).first); {
		switch t := s.peek(0); {
		case t.is("struct", "interface") && s.peek(1).is("{"):
			s.at++
			s.inside(func() { c.Names = s.goFields() })
		case t.is("["):
			c.Text, s.at = either(c.Text == "", "[", c.Text), max(s.at, s.partner[s.at])+1
		case t.kind == word || t.is("*", "."):
			c.Text, s.at = either(t.kind == word && c.Text != "[" && c.Text != "map", t.text, c.Text), s.at+1
			if t.kind == word && slices.Contains([]string{"[", "map"}, c.Text) {
				c.Of = &Sketch{Form: Name, Text: t.text}
			}
		case t.is("{"):
			c.Keys, c.Items = s.items()
			return c
		case t.is("("):
			_, converted := s.items()
			return append(converted, c)[0]
		default:
			return c
		}
	}
	return c
}

func (s *sketcher) goFields() (names []string) {
	for start := s.at; s.at < s.end; s.at = max(s.at, s.partner[s.at]) + 1 {
		if t := s.peek(0); t.kind == word && (s.at == start || t.first || s.peek(-1).is(",", ";")) {
			names = append(names, t.text)
		}
	}
	return names
}
