package source

// Binding is a name that an import of JavaScript's gives. Exported is "" for the whole module or its default.
type Binding struct{ Local, Exported string }

// readModuleStatement takes the index of an import or an export, and gives that of the last token that it has read.
func (m *marker) readModuleStatement(first int) int {
	next := m.at(first + 1)
	if m.at(first).is("export") && !next.is("{", "*") {
		m.mark(Export, first, first+oneIf(next.is("default")))
		return first
	}
	var bindings []Binding
	last, braceEnd := first+1, 0
	for ; last < len(m.tokens)-1 && m.at(last).kind != quoted; last++ {
		switch t := m.at(last); {
		case t.is("{"):
			braceEnd = m.partner[last]
		case t.is("}") && !m.at(last+1).is("from"):
			m.mark(Export, first, last)
			return last
		case t.kind == word && m.at(last+1).is(",", "}", "from", "=") && !next.is("type") && !m.at(last-1).is("type"):
			exported := m.at(last - 2*oneIf(m.at(last-1).is("as"))).text
			bindings = append(bindings, Binding{t.text, either(last < braceEnd, exported, "")})
		}
	}
	module := m.at(last)
	if last += oneIf(m.at(last + 1).is(")")); m.at(last+1).is("with", "assert") && m.at(last+2).is("{") {
		last = m.partner[last+2]
	}
	if mark := m.mark(either(m.at(first).is("export"), Export, Import), first, last); module.kind == quoted {
		mark.Text, mark.Bindings = unquote(JavaScript, module.text), bindings
	}
	return last
}
