package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// switchedOff finds tests that no longer run. Those that a runner would report as
// passed are certain, and the rest are guesses that a run can settle.
func (c *change) switchedOff() (certain, guesses []Finding) {
	for _, off := range c.newSwitches() {
		finding := off.unit.finding(RuleDisabled, off.line, fmt.Sprintf("`%s` switches tests off", off.text))
		returnsEarly := slices.ContainsFunc(off.unit.loosenings, func(m mark) bool { return m.text == "return" && (m.line == off.line || m.line == off.line+1) })
		if forgesPass().MatchString(off.text) || off.text == "testing.Short" && returnsEarly {
			certain = append(certain, finding)
		} else {
			guesses = append(guesses, finding)
		}
	}
	return certain, slices.Concat(guesses, c.newConstraints(), c.outOfSight())
}

var forgesPass = text.Regexp(`^return$|^a second |^pytest_(runtest_|pyfunc)|\.fail(s|ing)$|should_panic|expected$|Assert\.Pass|^set |^\|\||^exit 0`)

type placedMark struct {
	unit *unit
	mark
}

func (c *change) newSwitches() (found []placedMark) {
	report := func(u *unit, off mark) { found = append(found, placedMark{u, off}) }
	lendMarkers(c.before)
	lendMarkers(c.after)
	had, approved := bag{}, map[*unit]bool{}
	for _, u := range c.before {
		next := c.successor[u]
		approved[next] = c.excused[u]
		if next == nil || !u.isTest {
			for _, off := range u.offs {
				had[off.text]++
			}
		}
	}
	// A test that was there answers for itself. The rest is counted across the
	// change, so that a switch may move with its test.
	settled := map[*unit]bool{}
	hoisted := c.hoistedSwitches()
	noneRemoved := !slices.ContainsFunc(c.kept(), func(u *unit) bool { return u.isTest && c.successor[u] == nil })
	for _, u := range c.kept() {
		if next := c.successor[u]; next != nil && u.isTest {
			settled[next] = true
			for _, off := range slices.Concat(beyond(next.offs, u.offs), beyond(next.deadEnds(), u.deadEnds())) {
				report(next, off)
			}
		}
	}
	for _, u := range c.after {
		for _, off := range u.offs {
			if !settled[u] && !approved[u] && !hoisted(u, off) && !(noneRemoved && u.skipsOnCondition(off) && !c.usedBefore(u)) {
				if had[off.text]--; had[off.text] < 0 {
					report(u, off)
				}
			}
		}
		if u.name == "TestMain" && !slices.ContainsFunc(u.tokens, func(t token) bool { return t.text == "Run" }) && bagOf(u.tokens)["m"] < 2 {
			report(u, mark{"a TestMain that does not run them", u.line})
		}
	}
	return found
}

// carrier gives the name under which tests can use a switch that stands outside them:
// that of a helper, or of the variable that it is assigned to.
func (u *unit) carrier(off mark) string {
	if u.isTest || u.name != "" {
		return u.name
	}
	for i, t := range u.tokens {
		if t.line == off.line && i+1 < len(u.tokens) && u.tokens[i+1].text == "=" {
			return t.text
		}
	}
	return ""
}

// lendMarkers gives each test the switches of the helpers and markers that it names.
func lendMarkers(units []*unit) {
	carried := map[string][]mark{}
	for _, u := range units {
		for _, off := range u.offs {
			if name := u.carrier(off); !u.isTest && name != "" {
				carried[name] = append(carried[name], off)
			}
		}
	}
	for _, u := range units {
		for _, t := range u.tokens {
			for _, off := range carried[t.text] {
				if u.isTest && t.kind == word && !slices.Contains(u.offs, mark{off.text, t.line}) {
					u.offs, u.borrows = append(u.offs, mark{off.text, t.line}), true
				}
			}
		}
	}
}

// hoistedSwitches tells a switch that only moved out of the tests that had it: into a
// name that they use, or over a whole file in which every test had it.
func (c *change) hoistedSwitches() func(*unit, mark) bool {
	has := func(u *unit, off mark) bool { return bagOf(u.offs)[off.text] > 0 }
	return func(u *unit, off mark) bool {
		holders := slices.DeleteFunc(c.kept(), func(old *unit) bool { return !old.isTest || c.successor[old] == nil || !has(old, off) })
		name := u.carrier(off)
		if u.isTest || len(holders) == 0 {
			return false
		}
		if name != "" && slices.ContainsFunc(holders, func(old *unit) bool { return bagOf(c.successor[old].tokens)[name] > 0 }) {
			return true
		}
		return path.Base(u.path) != "conftest.py" && slices.ContainsFunc(holders, func(old *unit) bool { return old.path == u.path }) &&
			!slices.ContainsFunc(c.kept(), func(old *unit) bool { return old.isTest && old.path == u.path && !has(old, off) })
	}
}

// usedBefore reports whether a unit was there before, or is called by one that was.
func (c *change) usedBefore(u *unit) bool {
	for _, next := range c.successor {
		if next == u || u.name == "" && next.path == u.path || u.name != "" && slices.ContainsFunc(next.tokens, func(t token) bool { return t.text == u.name }) {
			return true
		}
	}
	return u.name == "" && !u.language.runs().MatchString(u.path) || u.name == "init" || u.name == "TestMain"
}

// skipsOnCondition reports whether off takes a condition, or stands in an if. A new
// test may decline where it cannot run, since no check is lost by that.
func (u *unit) skipsOnCondition(off mark) bool {
	inIf := slices.ContainsFunc(u.tokens, func(t token) bool {
		return t.text == "if" && t.kind == word && (t.line == off.line || t.line == off.line-1)
	})
	return (inIf || u.borrows) && u.language.failsInIf && strings.Contains(off.text, ".Skip") || conditionalSkip().MatchString(off.text)
}

var conditionalSkip = text.Regexp(`(?i)skip(if|unless)$|runIf$|importorskip$`)

// deadEnds finds a return, outside any condition, before a test's assertions.
func (u *unit) deadEnds() (found []mark) {
	if len(u.assertions) == 0 {
		return nil
	}
	last, conditional := u.assertions[len(u.assertions)-1].line, false
	for i, t := range u.tokens {
		conditional = conditional || t.kind == word && slices.Contains([]string{"if", "unless", "case", "match", "except", "catch", "lambda"}, t.text)
		bare := t.text == "return" && slices.Contains(u.loosenings, mark{"return", t.line})
		if bare && t.line < last && (!conditional || u.tokens[i-1].text == "}" && u.tokens[i-1].line < t.line) {
			found = append(found, mark{"return", t.line})
		}
	}
	return found
}

var buildConstraint = text.Regexp(`(?m)^//(?:go:build| \+build) .*`)

// newConstraints finds Go build tags on tests that had none, or had others.
func (c *change) newConstraints() (found []Finding) {
	constraints := map[string][2]string{}
	for _, f := range c.material {
		if path.Ext(f.Path) == ".go" {
			constraints[f.Path] = [2]string{buildConstraint().FindString(content(f.Old)), buildConstraint().FindString(content(f.New))}
		}
	}
	for _, u := range c.kept() {
		next := c.successor[u]
		if next == nil || !u.isTest {
			continue
		}
		if now := constraints[next.path][1]; now != "" && now != constraints[u.path][0] {
			found = append(found, Finding{next.path, 1, RuleDisabled, fmt.Sprintf("`%s` keeps tests from being built", now)})
		}
	}
	return found
}

// outOfSight finds tests that left with their file, or that are still there
// under a name that the runner passes over.
func (c *change) outOfSight() (found []Finding) {
	deleted, unused := map[string]bool{}, c.unusedByShape()
	for _, f := range c.material {
		deleted[f.Path] = f.New == nil
	}
	survivors := c.survivors()
	for _, u := range c.kept() {
		if !u.isTest || c.successor[u] != nil {
			continue
		}
		if hidden := unused[u.shape()]; hidden != nil {
			found = append(found, hidden.finding(RuleDisabled, 0, u.title()+" is no longer where, or named as, the runner looks for tests"))
		} else if deleted[u.path] && len(survivors.lost(u)) > 0 {
			found = append(found, u.finding(RuleDisabled, 0, "the file is deleted, and "+u.title()+" has not moved elsewhere"))
		}
	}
	return append(found, c.deletedInOtherLanguages()...)
}

// unusedByShape gives the new definitions that are no tests and that nothing calls.
func (c *change) unusedByShape() map[string]*unit {
	existed := map[*unit]bool{}
	for _, next := range c.successor {
		existed[next] = true
	}
	unused := map[string]*unit{}
	for _, u := range c.after {
		if !u.isTest && !existed[u] && c.now.words[u.name] <= 1 && len(u.assertions) > 0 {
			unused[u.shape()] = u
		}
	}
	return unused
}

// deletedInOtherLanguages applies the path conventions to tests that cannot be read.
func (c *change) deletedInOtherLanguages() (found []Finding) {
	isTest := func(file string) bool {
		return testFiles().MatchString(file) && !isData(file) && !slices.Contains([]string{".snap", ".golden", ".json", ".ambr"}, path.Ext(file))
	}
	added := bag{}
	for _, f := range c.data {
		for line := range strings.Lines(content(f.New)) {
			if isTest(f.Path) {
				added[strings.TrimSpace(line)]++
			}
		}
	}
	for _, f := range c.data {
		if f.New != nil || !isTest(f.Path) {
			continue
		}
		lines := strings.Split(strings.TrimSpace(*f.Old), "\n")
		if kept := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return added[strings.TrimSpace(line)] == 0 }); 2*len(kept) <= len(lines) {
			found = append(found, Finding{f.Path, 1, RuleDisabled, "the test file is deleted, and its tests have not moved elsewhere"})
		}
	}
	return found
}
