package guard

import (
	"slices"
	"strings"
)

// bag counts marks by their text.
type bag map[string]int

func bagOf[M interface{ label() string }](marks []M) bag {
	b := bag{}
	count(b, marks)
	return b
}

func count[M interface{ label() string }](b bag, marks []M) {
	for _, m := range marks {
		b[m.label()]++
	}
}

func (m mark) label() string { return m.text }

// beyond gives the marks that are left when those in others are taken out. Of
// equal marks, the last are left.
func beyond[M interface{ label() string }](marks, others []M) (left []M) {
	available := bagOf(others)
	for _, m := range marks {
		if available[m.label()]--; available[m.label()] < 0 {
			left = append(left, m)
		}
	}
	return left
}

// shape is equal for units that check the same, under whatever names.
func (f facts) shape() string {
	var parts []string
	for _, m := range f.checks() {
		parts = append(parts, m.text)
	}
	for _, v := range f.values {
		parts = append(parts, v.text)
	}
	slices.Sort(parts)
	return strings.Join(parts, "\x00")
}

// tally counts the facts of several units, once, for rules that ask about each.
type tally struct {
	// checks are assertions and comparisons, and words all tokens.
	checks, loosenings, values, calls, constants, words bag
	assertions                                          int
}

func tallyOf(units ...*unit) tally {
	t := tally{bag{}, bag{}, bag{}, bag{}, bag{}, bag{}, 0}
	for _, u := range units {
		count(t.checks, u.checks())
		count(t.loosenings, u.loosenings)
		count(t.values, u.values)
		count(t.calls, u.calls)
		count(t.constants, u.constants)
		count(t.words, u.tokens)
		t.assertions += len(u.assertions)
	}
	return t
}

func (f facts) checks() []mark { return slices.Concat(f.assertions, f.comparisons) }

func (f facts) inRows() []value {
	return slices.DeleteFunc(slices.Clone(f.values), func(v value) bool { return v.row == 0 })
}

// rows gives each row of a table as its sorted values, so that columns may move.
func (f facts) rows() (rows []mark) {
	for values := f.inRows(); len(values) > 0; {
		first := values[0]
		var texts []string
		for ; len(values) > 0 && values[0].row == first.row; values = values[1:] {
			texts = append(texts, values[0].text)
		}
		slices.Sort(texts)
		rows = append(rows, mark{strings.Join(texts, ", "), first.line})
	}
	return rows
}

// newLoosenings gives those that now has gained. One kind of mock may take the
// place of another.
func newLoosenings(old, now facts) []mark {
	isMock := func(m mark) bool {
		return slices.Contains([]string{"monkeypatch", "patch", "mock", "Mock", "MagicMock"}, m.text)
	}
	gains := beyond(now.loosenings, old.loosenings)
	others := slices.DeleteFunc(slices.Clone(gains), isMock)
	if lost := beyond(old.loosenings, now.loosenings); len(gains)-len(others) <= len(lost)-len(slices.DeleteFunc(slices.Clone(lost), isMock)) {
		return others
	}
	return gains
}
