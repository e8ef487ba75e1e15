package guard

import (
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// survivors is what the tests still call and check after a change.
type survivors struct {
	*change
	// holders maps each value to the units in use that have it, and values
	// each unit to all that it has.
	holders map[string][]*unit
	values  map[*unit]bag
	// shared is what all tests may draw on: helpers, tables and data files.
	shared bag
	data   string
	words  bag
	// asserting names the helpers that assert.
	asserting map[string]bool
	elsewhere map[string]bool
	// rewritten is nil unless the code is as it was.
	rewritten *rewriting
}

func (c *change) survivors() *survivors {
	s := &survivors{change: c, holders: map[string][]*unit{}, values: map[*unit]bag{}, shared: bag{}, words: bag{}, asserting: map[string]bool{}, elsewhere: map[string]bool{}}
	unused := c.unusedByShape()
	for _, u := range c.after {
		if unused[u.shape()] == u {
			continue
		}
		s.values[u] = bagOf(u.values)
		for text := range s.values[u] {
			if s.holders[text] = append(s.holders[text], u); !u.isTest {
				s.shared[text]++
			}
		}
		for _, t := range u.tokens {
			s.words[t.text]++
		}
		s.asserting[u.name] = !u.isTest && len(u.assertions) > 0
	}
	for _, f := range c.data {
		s.data += content(f.New)
	}
	if !c.editsCode {
		s.rewritten = c.rewriting()
		slices.Sort(s.rewritten.fresh)
	}
	return s
}

// lost finds what an old unit called or checked that no test does any more.
func (s *survivors) lost(u *unit) (found []Finding) {
	if s.isDuplicate(u) {
		return nil
	}
	checked := slices.DeleteFunc(slices.Clone(u.values), func(v value) bool { return !v.checked || slices.Contains(constantWords, v.text) })
	for len(checked) > 0 {
		first := checked[0]
		var values []string
		for ; len(checked) > 0 && checked[0].line == first.line && (values == nil || !first.listed); checked = checked[1:] {
			values = append(values, checked[0].text)
		}
		if !s.together(values) && !s.spelledAnew(values) {
			found = append(found, u.finding(RuleHollowed, first.line, fmt.Sprintf("no test checks %s any more, as %s did", brief(values), u.title())))
		}
	}
	return append(found, s.uncalled(u)...)
}

// isDuplicate reports whether a test that goes has a twin in a file that stays.
func (s *survivors) isDuplicate(u *unit) bool {
	return u.isTest && s.successor[u] == nil && slices.ContainsFunc(s.unchangedUnits(u.name), func(other *unit) bool {
		other.read(s.names)
		return other.isTest && len(beyond(u.values, other.values))+len(beyond(u.checks(), other.checks())) == 0
	})
}

func (s *survivors) spelledAnew(values []string) bool {
	if s.rewritten == nil {
		return false
	}
	gone := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return s.now.values[v] >= s.was.values[v] || s.now.values[v] > 0 && isTrivial(v) })
	return len(gone) > 0 && !slices.ContainsFunc(gone, func(v string) bool { return (s.now.values[v] == 0 || len(gone) == 1) && !s.rewritten.keeps(v) }) &&
		slices.ContainsFunc(gone, s.rewritten.keeps)
}

// together reports whether one test, with what all share, still has the values.
func (s *survivors) together(values []string) bool {
	own := slices.DeleteFunc(slices.Clone(values), func(v string) bool {
		return s.shared[v] > 0 || len(s.holders[v]) == 0 && strings.Contains(s.data, strings.Trim(v, `"`))
	})
	if len(own) == 0 {
		return true
	}
	rarest := slices.MinFunc(own, func(a, b string) int { return len(s.holders[a]) - len(s.holders[b]) })
	return slices.ContainsFunc(s.holders[rarest], func(u *unit) bool {
		return !slices.ContainsFunc(own, func(v string) bool { return s.values[u][v] == 0 })
	}) || s.inUnchangedTests(own)
}

func (s *survivors) inUnchangedTests(values []string) bool {
	longest := slices.MaxFunc(values, func(a, b string) int { return len(a) - len(b) })
	if len(values) < 2 && len(longest) < 4 { // It would be found by chance.
		return false
	}
	return slices.ContainsFunc(s.unchangedUnits(strings.Trim(longest, `"`)), func(u *unit) bool {
		u.read(s.names)
		has := bagOf(u.values)
		return !slices.ContainsFunc(values, func(v string) bool { return has[v] == 0 })
	})
}

// searchLimit bounds the searches of the whole project for one change.
const searchLimit = 60

func (s *survivors) unchangedUnits(containing string) (units []*unit) {
	if s.searches++; s.searches > searchLimit || containing == "" || strings.Contains(containing, "\n") {
		return nil
	}
	for _, f := range s.project.Search(containing) {
		l := languageOf(f.Path)
		if l == nil || isData(f.Path) || slices.ContainsFunc(s.material, func(m File) bool { return m.Path == f.Path }) {
			continue
		}
		if s.IsMaterial(f.Path) {
			units = append(units, l.lex(*f.New).units(l, f.Path, true)...)
		} else if l.inline != nil {
			_, tests := l.separate(*f.New)
			units = append(units, l.lex(tests).units(l, f.Path, true)...)
		}
	}
	return units
}

// uncalled finds the project's code that u called, and no test does now.
func (s *survivors) uncalled(u *unit) (found []Finding) {
	for _, call := range u.calls {
		if s.words[call.text] > 0 || s.names.gone[call.text] || call.text == u.name || s.isHelper(call.text) || !s.editsCode && call.text[0] == '_' {
			continue
		}
		if _, known := s.elsewhere[call.text]; !known {
			s.elsewhere[call.text] = !s.isDefined(call.text) || slices.ContainsFunc(s.unchangedUnits(call.text), func(other *unit) bool {
				return bagOf(other.tokens)[call.text] > 0
			})
		}
		if !s.elsewhere[call.text] {
			found = append(found, u.finding(RuleHollowed, call.line, fmt.Sprintf("no test calls %s any more, as %s did", call.text, u.title())))
		}
	}
	return found
}

// isHelper reports whether the tests defined name themselves, whatever the code calls so.
func (s *survivors) isHelper(name string) bool {
	return slices.ContainsFunc(s.before, func(u *unit) bool { return u.name == name })
}

// isDefined reports whether the project's code defines name after the change.
func (s *survivors) isDefined(name string) bool {
	if s.searches++; s.names.after[name] != nil || s.searches > searchLimit {
		return s.names.after[name] != nil
	}
	return slices.ContainsFunc(s.project.Search(name), func(f File) bool {
		l := languageOf(f.Path)
		return l != nil && !s.IsMaterial(f.Path) && slices.ContainsFunc(l.lex(*f.New).starts(l.definition), func(d span) bool { return d.name == name })
	})
}

func brief(values []string) string {
	return text.Ellipsize(text.Line(strings.Join(values, ", ")), 60)
}

// noLongerCalled finds code that loses its last test in a change to code too.
func (c *change) noLongerCalled() (found []Finding) {
	s := c.survivors()
	for _, u := range c.kept() {
		if next := c.successor[u]; u.isTest && (next == nil || len(next.assertions) == 0) {
			found = append(found, s.uncalled(u)...)
		}
	}
	return found
}

// hollowed judges a change to tests alone.
func (c *change) hollowed() (found []Finding) {
	s := c.survivors()
	for _, u := range c.edited() {
		next := c.successor[u]
		if c.excused[u] || !u.isTest && u.name != "" && next == nil && len(u.assertions) > 0 && s.words[u.name] == 0 {
			continue // An assertion helper may be inlined or replaced.
		}
		if found = append(found, s.lost(u)...); next != nil {
			found = append(found, s.weakened(u, next)...)
		} else if len(u.assertions) > 0 && c.now.assertions == 0 && len(u.values) == 0 {
			found = append(found, u.finding(RuleHollowed, 0, u.title()+" is removed, and no assertion takes its place"))
		}
	}
	return slices.Concat(found, c.struckOut(), c.changedData(RuleHollowed, true))
}

// struckOut finds assertions about a call that go while nothing at all is
// written. They cannot have been merged, even if they hold no value to miss.
func (c *change) struckOut() (found []Finding) {
	for word, n := range c.now.words {
		if n > c.was.words[word] {
			return nil
		}
	}
	remains := map[string]bool{}
	for _, u := range c.after {
		for _, spelling := range u.lines() {
			remains[spelling] = true
		}
	}
	for _, u := range c.edited() {
		next := c.successor[u]
		if next == nil || c.excused[u] || !u.isTest || len(next.assertions) >= len(u.assertions) || c.now.assertions >= c.was.assertions {
			continue
		}
		lines, calls := u.lines(), map[int]bool{}
		for _, call := range u.calls {
			calls[call.line] = true
		}
		for _, m := range u.assertions {
			if (calls[m.line] || strings.Contains(strings.ToLower(m.text), "called")) && !remains[lines[m.line]] {
				found = append(found, u.finding(RuleHollowed, m.line, u.title()+" loses an assertion, and nothing takes its place"))
			}
		}
	}
	return found
}

var looseAssertion = text.Regexp(`(?i)greater|less|atleast|atmost|close|almost|within|truthy|defined|notnone|notnull|notnil|notempty|notzero|matchobject|called(?:_once)?$|contain|include|^ok$|be_a|instance|^be$|^asserttrue$|^true$`)

// weakened finds ways in which a unit that stays checks less than it did.
func (s *survivors) weakened(old, now *unit) (found []Finding) {
	report := func(line int, format string, args ...any) {
		found = append(found, now.finding(RuleHollowed, line, now.title()+" "+fmt.Sprintf(format, args...)))
	}
	delegates := slices.ContainsFunc(beyond(now.calls, old.calls), func(call mark) bool {
		return s.asserting[call.text] || helperLike().MatchString(call.text) && s.words[call.text] == s.now.calls[call.text]
	})
	reshaped := delegates || now.loops && !old.loops || !now.isTest && now.name == ""
	lostAssertions, lostComparisons := beyond(old.assertions, now.assertions), beyond(old.comparisons, now.comparisons)
	if len(old.assertions) > len(now.assertions) && !delegates && now.name != "" && (len(now.assertions) == 0 || len(lostComparisons) == 0 && len(old.comparisons) > 0 && !reshaped) {
		report(0, "no longer asserts what it compares")
	}
	lostAssertions = slices.DeleteFunc(lostAssertions, func(m mark) bool { return m.text == "iferror" || m.text == "error" && !old.language.failsInIf })
	if len(lostAssertions)+len(lostComparisons) > 0 && !reshaped {
		for _, m := range slices.Concat(beyond(now.assertions, old.assertions), beyond(now.comparisons, old.comparisons)) {
			if slices.Contains(looseOperators, m.text) || looseAssertion().MatchString(m.text) && len(now.comparisons) <= len(old.comparisons) {
				report(m.line, "has the looser `%s` in place of an exact check", m.text)
			}
		}
	}
	for _, m := range beyond(now.constants, old.constants) {
		if slices.Contains([]string{"Exception", "BaseException", "Error", "Throwable"}, m.text) && s.now.constants[m.text] > s.was.constants[m.text] && len(beyond(old.constants, now.constants)) > 0 {
			report(m.line, "accepts any `%s` in place of a particular one", m.text)
		}
	}
	for _, m := range newLoosenings(old.facts, now.facts) {
		if !reshaped && len(old.assertions) > 0 && len(now.assertions) <= len(old.assertions) && s.was.loosenings[m.text] < s.now.loosenings[m.text] {
			report(m.line, "gains `%s`, which can let a failing check pass", m.text)
		}
	}
	return found
}

// helperLike matches calls that may assert, though they are defined out of view.
var helperLike = text.Regexp(`(?i)^_?(check|want|must|ensure|expect|verify|require|assert)`)
