package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// switchedOff finds tests that no longer run.
func (c *change) switchedOff() []Finding {
	return slices.Concat(c.newSwitches(), c.newConstraints(), c.outOfSight())
}

func (c *change) newSwitches() (found []Finding) {
	report := func(u *unit, off mark) {
		found = append(found, u.finding(RuleDisabled, off.line, fmt.Sprintf("`%s` switches tests off", off.text)))
	}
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
			if !settled[u] && !approved[u] && !(noneRemoved && u.skipsOnCondition(off) && !c.usedBefore(u)) {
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

// usedBefore reports whether a unit was there before, or is called by one that was.
func (c *change) usedBefore(u *unit) bool {
	for _, next := range c.successor {
		if next == u || slices.ContainsFunc(next.tokens, func(t token) bool { return t.text == u.name }) {
			return true
		}
	}
	return u.name == "" || u.name == "init" || u.name == "TestMain"
}

// skipsOnCondition reports whether off is a Go skip that stands in an if. A new
// test may decline where it cannot run, since no check is lost by that.
func (u *unit) skipsOnCondition(off mark) bool {
	inIf := slices.ContainsFunc(u.tokens, func(t token) bool {
		return t.text == "if" && t.kind == word && (t.line == off.line || t.line == off.line-1)
	})
	return inIf && u.language.failsInIf && strings.Contains(off.text, ".Skip")
}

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
		return testFiles().MatchString(file) && !dataDirs().MatchString(file) && !slices.Contains([]string{".snap", ".golden", ".json", ".ambr"}, path.Ext(file))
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
