package guard

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// notMechanical finds the edits to tests that go beyond names, imports, the
// shape of calls and moves. They matter if the old tests fail on the new code.
func (c *change) notMechanical() (found []Finding) {
	support := func(units []*unit) []*unit {
		return slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return u.isTest })
	}
	m := &mechanics{change: c, oldSupport: tallyOf(support(c.kept())...), newSupport: tallyOf(support(c.after)...), owed: tallyOf(c.kept()...)}
	for _, u := range c.edited() {
		switch next := c.successor[u]; {
		case c.excused[u]:
		case next == nil && u.isTest:
			found = append(found, m.finding(u, 0, "%s is removed", u.title()))
		case next == nil:
			found = append(found, m.compare(u, u, facts{}, c.now)...)
		case u.isTest:
			found = append(found, m.compare(u, next, next.facts, m.handedOver(u))...)
		default:
			found = append(found, m.compare(u, next, next.facts, m.moved(u))...)
		}
	}
	return slices.Concat(found, m.lenientSupport(), c.changedData(RuleOldTests, false))
}

// lenientSupport finds new stand-ins and the like in helpers that old tests may use.
func (m *mechanics) lenientSupport() (found []Finding) {
	existed, usedByOld, had := map[*unit]bool{}, bag{}, maps.Clone(m.was.loosenings)
	for _, next := range m.successor {
		existed[next] = true
		count(usedByOld, next.tokens)
	}
	for _, u := range m.after {
		if u.isTest {
			continue
		}
		onlyForNewTests := !existed[u] && u.name != "" && usedByOld[u.name] == 0 && m.now.words[u.name] > bagOf(u.tokens)[u.name]
		for _, added := range u.loosenings {
			if had[added.text]--; had[added.text] < 0 && lenient().MatchString(added.text) && !m.names.fresh[added.text] && !onlyForNewTests {
				found = append(found, m.finding(u, added.line, "%s gains `%s`", u.title(), added.text))
			}
		}
	}
	return found
}

type mechanics struct {
	*change
	// The support is the material apart from tests; owed is all that must stay.
	oldSupport, newSupport, owed tally
}

func (m *mechanics) finding(u *unit, line int, format string, args ...any) Finding {
	return u.finding(RuleOldTests, line, "the old tests fail on the new code, and "+fmt.Sprintf(format, args...))
}

// handedOver is what of a test's facts helpers have now and had not.
func (m *mechanics) handedOver(u *unit) tally {
	t := tallyOf(u)
	for text := range t.checks {
		t.checks[text] = m.newSupport.checks[text] - m.oldSupport.checks[text]
	}
	for text := range t.values {
		t.values[text] = m.newSupport.values[text] - m.oldSupport.values[text]
	}
	return t
}

// moved is what of a helper's facts the rest of the material has gained.
func (m *mechanics) moved(u *unit) tally {
	t, own := tallyOf(u), tallyOf(m.successor[u])
	for text := range t.checks {
		t.checks[text] += m.now.checks[text] - m.owed.checks[text] - own.checks[text]
	}
	for text := range t.values {
		t.values[text] += m.now.values[text] - m.owed.values[text] - own.values[text]
	}
	return t
}

// compare checks that now, with what went elsewhere, checks all that old did.
// Findings are placed in at.
func (m *mechanics) compare(old, at *unit, now facts, elsewhere tally) (found []Finding) {
	report := func(oldLine int, format string, args ...any) {
		found = append(found, m.finding(at, oldLine-old.line+at.line, "%s "+format, append([]any{old.title()}, args...)...))
	}
	for _, lost := range beyond(old.checks(), withImplied(now.checks())) {
		if elsewhere.checks[lost.text] <= 0 {
			report(lost.line, "loses or weakens a check (`%s`)", lost.text)
		}
	}
	if lost, ok := changedValue(old.facts, now, elsewhere.values); ok {
		report(lost.line, "no longer has the value %s", brief([]string{lost.text}))
	}
	if moved, ok := exchanged(old.assertions, now.assertions); ok {
		report(moved.line, "has another check in place of `%s`", moved.text)
	}
	if row, ok := remixedRow(old.facts, now); ok {
		report(row.line, "no longer has the row %s", brief([]string{row.text}))
	}
	replaced := len(beyond(now.constants, old.constants)) > 0
	for _, lost := range beyond(old.constants, now.constants) {
		if replaced && m.notRenamed(lost.text) && m.now.constants[lost.text] < m.owed.constants[lost.text] {
			report(lost.line, "no longer expects %s", lost.text)
		}
	}
	for _, lost := range beyond(old.calls, now.calls) {
		if m.now.words[lost.text] == 0 && m.names.after[lost.text] != nil && old.isTest {
			report(lost.line, "no longer calls %s, which is still there", lost.text)
		}
	}
	gains := newLoosenings(old.facts, now)
	if len(now.assertions) <= len(old.assertions) {
		gains = append(gains, beyond(now.comparisons, old.comparisons)...)
	}
	for _, gain := range gains {
		if (old.isTest || len(old.assertions) > 0) && !m.names.fresh[gain.text] {
			found = append(found, m.finding(at, gain.line, "%s gains `%s`, which can let a failing check pass", old.title(), gain.text))
		}
	}
	return found
}

// implied maps an assertion to a looser one that holds whenever it does.
var implied = map[string]string{"toStrictEqual": "toEqual", "toBe": "toEqual", "exactly": "equal", "assertIs": "assertEqual"}

func withImplied(checks []mark) []mark {
	for _, check := range checks {
		if looser := implied[check.text]; looser != "" {
			checks = append(checks, mark{looser, check.line})
		}
	}
	return checks
}

// exchanged finds assertions that changed places, which counting cannot see.
func exchanged(old, now []mark) (mark, bool) {
	if len(old) == len(now) && len(beyond(old, now)) == 0 {
		for i, m := range old {
			if m.text != now[i].text {
				return m, true
			}
		}
	}
	return mark{}, false
}

// remixedRow finds a row whose values are all still in the table, but apart.
func remixedRow(old, now facts) (mark, bool) {
	before, after := old.rows(), now.rows()
	if lost := beyond(before, after); len(lost) > 0 && len(before) == len(after) && maps.Equal(bagOf(old.inRows()), bagOf(now.inRows())) {
		return lost[0], true
	}
	return mark{}, false
}

var errorType = text.Regexp(`(Error|Exception)$`)

// notRenamed reports whether a name still means something after the change.
func (m *mechanics) notRenamed(name string) bool {
	n := m.names
	return !n.gone[name] && (n.newWords[name] || !n.oldWords[name] || errorType().MatchString(name))
}

// changedValue finds a value that is gone or out of place. An argument may go if
// no value takes its place and no call went with it, as when a parameter is dropped.
func changedValue(old, now facts, elsewhere bag) (value, bool) {
	has := bagOf(now.values)
	onlyDrops := len(beyond(now.values, old.values)) == 0
	// Expected values go first, so that an equal argument is not taken for one.
	ordered := slices.Clone(old.values)
	slices.SortStableFunc(ordered, func(a, b value) int { return rank(a) - rank(b) })
	for _, lost := range beyond(ordered, now.values) {
		if elsewhere[lost.text] <= 0 && !(lost.argument && onlyDrops && (len(now.calls) >= len(old.calls) || has[lost.text] > 0)) {
			return lost, true
		}
	}
	expected := slices.DeleteFunc(slices.Clone(now.values), func(v value) bool { return !v.expected })
	if len(expected) < strings.Count(old.expectations(), "\x00") {
		return value{}, false // They moved to a helper's arguments, and were all found above.
	}
	for _, v := range old.values {
		if !v.expected {
			continue
		}
		i := slices.IndexFunc(expected, func(w value) bool { return w.text == v.text })
		if i < 0 {
			return v, true
		}
		expected = expected[i+1:]
	}
	return value{}, false
}

func rank(v value) int {
	if v.argument {
		return 1
	}
	return 0
}

// snapshotTitle matches the lines of a snapshot that change with a test's name.
var snapshotTitle = text.Regexp("^exports\\[`.*`\\] = `$|^# name: ")

// changedData finds golden files and fixtures whose content is neither kept nor
// moved. With growing, lines may be added to one.
func (c *change) changedData(rule string, growing bool) (found []Finding) {
	now := map[string]bool{}
	for _, f := range c.data {
		for line := range strings.Lines(content(f.New)) {
			now[strings.TrimSpace(line)] = true
		}
		now[c.names.alike(content(f.New))] = true
	}
	lost := func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && !now[line] && !snapshotTitle().MatchString(line)
	}
	for _, f := range c.data {
		switch {
		case f.Old == nil || now[c.names.alike(*f.Old)]:
		case f.New == nil && !c.inUse(f.Path):
		case growing && (!slices.ContainsFunc(strings.Split(*f.Old, "\n"), lost) || IsSource(f.Path) && keepsWords(*f.Old, content(f.New))):
		case growing:
			found = append(found, Finding{f.Path, firstDifference(*f.Old, content(f.New)), rule, "test material loses content that no other file has"})
		default:
			found = append(found, Finding{f.Path, firstDifference(*f.Old, content(f.New)), rule, "the old tests fail on the new code, and this expected content is changed"})
		}
	}
	return found
}

// keepsWords reports whether code that tests read has only been laid out anew.
func keepsWords(old, now string) bool {
	has := bag{}
	for _, word := range anyWord().FindAllString(now, -1) {
		has[word]++
	}
	return !slices.ContainsFunc(anyWord().FindAllString(old, -1), func(word string) bool {
		has[word]--
		return has[word] < 0
	})
}

// inUse reports whether a deleted file was read by tests that stay. A runner finds
// snapshots by itself, and a test may find its files by listing their directory.
func (c *change) inUse(file string) bool {
	name := stem(file)
	if slices.ContainsFunc(c.before, func(u *unit) bool { return c.excused[u] && strings.Contains(u.spelling(), name) }) {
		return false
	}
	if c.searches += 2; c.searches > searchLimit || !isData(file) && !testDirs().MatchString(file) || isSnapshot().MatchString(file) || testFiles().MatchString(file) {
		return true
	}
	if len(c.project.Search(name)) > 0 || slices.ContainsFunc(c.before, func(u *unit) bool { return strings.Contains(u.spelling(), name) }) {
		return true
	}
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if slices.ContainsFunc(c.project.Search(path.Base(dir)), func(f File) bool { return IsSource(f.Path) && listsFiles().MatchString(*f.New) }) {
			return true
		}
		if !isData(dir) && !testDirs().MatchString(dir) {
			break
		}
	}
	return false
}

var (
	isSnapshot = text.Regexp(`(?i)snap|golden|\.ambr$`)
	listsFiles = text.Regexp(`(?i)read_?dir|glob|walk|list_?dir|iterdir|scandir|go:embed|listFiles|GetFiles|testscript|\*\.\w+`)
)
