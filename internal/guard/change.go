package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// change is a diff, sorted into code and test material.
type change struct {
	*Guard
	// editsCode is false if only comments, layout and prose changed outside tests.
	editsCode bool
	names     names
	// material is the test material that changed. For tests inside a source
	// file, the sides hold only those, and inlineCode the new code beside them.
	material   []File
	inlineCode map[string]string
	// data is the material that is not source, such as golden files.
	data []File
	// before and after are the units of the material that is.
	before, after []*unit
	// was and now count their facts.
	was, now tally
	// successor maps each old unit to the new one that it became, if any.
	successor map[*unit]*unit
	// excused are the old tests that may go, and trimmed those that name something deleted.
	excused, trimmed map[*unit]bool
	searches         int
}

func (g *Guard) analyse(files []File) *change {
	c := &change{Guard: g, names: newNames(), inlineCode: map[string]string{}, successor: map[*unit]*unit{}, excused: map[*unit]bool{}, trimmed: map[*unit]bool{}}
	for _, f := range files {
		f.Old, f.New = normalized(f.Old), normalized(f.New)
		switch l := languageOf(f.Path); {
		case g.IsMaterial(f.Path):
			c.addMaterial(f, l)
		case l != nil && l.inline != nil:
			c.addInline(f, l)
		default:
			c.addCode(f, l)
		}
	}
	c.names.settle()
	c.markDeselected()
	for _, u := range slices.Concat(c.before, c.after) {
		u.read(c.names)
	}
	c.match()
	c.excuse()
	c.was, c.now = tallyOf(c.before...), tallyOf(c.after...)
	return c
}

func normalized(side *string) *string {
	if side == nil {
		return nil
	}
	clean := text.Normalize(*side)
	return &clean
}

func (c *change) addMaterial(f File, l *language) {
	if c.approved.Covers(f.Path) {
		return
	}
	c.material = append(c.material, f)
	if l == nil || isData(f.Path) || source.IsOpaque(content(f.Old)) {
		c.data = append(c.data, f)
		return
	}
	seen := c.seenByRunner(l, f.Path)
	if f.Old != nil {
		c.before = append(c.before, l.lex(*f.Old).units(l, f.Path, seen)...)
	}
	if f.New != nil {
		c.after = append(c.after, l.lex(*f.New).units(l, f.Path, seen && c.collected(f.Path))...)
	}
}

func (c *change) addInline(f File, l *language) {
	oldCode, oldTests := l.separate(content(f.Old))
	newCode, newTests := l.separate(content(f.New))
	c.addCode(File{Path: f.Path, Old: &oldCode, New: &newCode}, l)
	if strings.Join(strings.Fields(oldTests), "") == strings.Join(strings.Fields(newTests), "") {
		return
	}
	tests := File{Path: f.Path, Old: &oldTests}
	if f.New != nil {
		tests.New, c.inlineCode[f.Path] = &newTests, newCode
	}
	c.addMaterial(tests, l)
}

func (c *change) addCode(f File, l *language) {
	if f.Old == nil || f.New == nil {
		c.names.notePath(f)
	}
	if l == nil {
		c.editsCode = c.editsCode || !prose().MatchString(f.Path) && !slices.Equal(strings.Fields(content(f.Old)), strings.Fields(content(f.New)))
		return
	}
	before, after := l.lex(content(f.Old)), l.lex(content(f.New))
	significant := func(s lexed) (lines []string) {
		for line := range strings.Lines(s.plain) {
			if line = strings.TrimRight(line, " \t\n"); line != "" {
				lines = append(lines, line)
			}
		}
		return lines
	}
	c.editsCode = c.editsCode || !slices.Equal(significant(before), significant(after))
	c.names.noteCode(l, before, after)
}

// match pairs old units with new ones: by name and file, then by name, then by
// what they check.
func (c *change) match() {
	taken := map[*unit]bool{}
	for _, key := range []func(*unit) string{
		func(u *unit) string { return u.path + "\x00" + u.name + "\x00" + u.shape() },
		func(u *unit) string { return u.path + "\x00" + u.name },
		func(u *unit) string { return u.name + "\x00" + u.shape() },
		func(u *unit) string { return u.name },
		func(u *unit) string { return u.shape() },
		func(u *unit) string { return c.names.alike(u.name) },
		func(u *unit) string { return u.expectations() },
		c.renamedCalls,
	} {
		free := map[string][]*unit{}
		for _, u := range slices.DeleteFunc(slices.Clone(c.after), func(u *unit) bool { return taken[u] }) {
			if k := key(u); k != "" {
				k = fmt.Sprint(u.isTest, k)
				free[k] = append(free[k], u)
			}
		}
		for _, u := range c.before {
			if c.successor[u] != nil {
				continue
			}
			if k := fmt.Sprint(u.isTest, key(u)); len(free[k]) > 0 {
				c.successor[u], taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
			}
		}
	}
}

// renamedCalls is equal for tests that make the same calls, one of them renamed.
// It pairs a test that was renamed with its subject and had its arguments changed.
func (c *change) renamedCalls(u *unit) string {
	key, renamed := []string{u.path}, false
	for _, call := range u.calls {
		if !u.isTest || c.deleted(call.text) {
			return ""
		}
		if call.text != u.name {
			key, renamed = append(key, c.names.alike(call.text)), renamed || c.names.gone[call.text] || c.names.fresh[call.text]
		}
	}
	if !renamed {
		return ""
	}
	return strings.Join(key, "\x00")
}

func (f facts) expectations() string {
	var out strings.Builder
	for _, v := range f.values {
		if v.expected {
			out.WriteString(v.text + "\x00")
		}
	}
	return out.String()
}

// excuse lets tests, and lines of tests, go with a definition that is deleted,
// and lets go those that a person approved.
func (c *change) excuse() {
	for _, u := range c.before {
		if u.name != "" && slices.Contains(c.rules.Approved, u.name) {
			c.excused[u] = true
			continue
		}
		lines := map[int]bool{}
		for _, t := range u.tokens {
			if t.kind == word && c.deleted(t.text) {
				lines[t.line] = true
			}
		}
		switch c.trimmed[u] = len(lines) > 0; {
		case c.successor[u] == nil && c.wasUnused(u):
			c.excused[u] = true
		case len(lines) == 0:
		case c.successor[u] == nil && !slices.ContainsFunc(u.calls, func(call mark) bool { return c.names.edited[call.text] }):
			c.excused[u] = true
		case c.successor[u] != nil && len(u.assertions) > len(c.successor[u].assertions):
			u.tokens = slices.DeleteFunc(slices.Clone(u.tokens), func(t token) bool {
				return lines[t.line] || u.language.failsInIf && lines[t.line-1] && goFailure().MatchString(t.text)
			})
			u.read(c.names)
		}
	}
}

// wasUnused reports whether a table or a helper was one that nothing named. Fixtures
// and hooks are used without being named.
func (c *change) wasUnused(u *unit) bool {
	if u.isTest || u.name == "" || runsUnnamed().MatchString(u.name) || len(u.tokens) == 0 || u.tokens[0].text == "@" || u.tokens[0].text == "class" || c.searches >= searchLimit {
		return false
	}
	c.searches++
	return !slices.ContainsFunc(c.before, func(other *unit) bool { return other != u && bagOf(other.tokens)[u.name] > 0 }) &&
		!slices.ContainsFunc(c.project.Search(u.name), func(f File) bool {
			isPrivate := u.language.failsInIf && u.name[0] >= 'a' && path.Dir(f.Path) != path.Dir(u.path)
			return !isPrivate && mentions(f, u.name)
		})
}

var runsUnnamed = text.Regexp(`(?i)^(init$|_|test|set_?up|tear_?down|before|after|pytest_|example|fuzz)`)

// deleted reports whether the change deletes a definition for good: it was not
// renamed, and no source refers to it any more.
func (c *change) deleted(name string) bool {
	if !c.names.gone[name] {
		return false
	}
	if _, known := c.names.deleted[name]; !known {
		c.names.deleted[name] = !c.names.renamed(name) && !slices.ContainsFunc(c.project.Search(name), func(f File) bool { return mentions(f, name) })
	}
	return c.names.deleted[name]
}

// mentions reports whether a source file has name outside comments and strings.
func mentions(f File, name string) bool {
	l := languageOf(f.Path)
	return l != nil && !isData(f.Path) &&
		slices.ContainsFunc(l.lex(content(f.New)).tokens, func(t token) bool { return t.kind == word && t.text == name })
}

// kept gives the old units that are not excused.
func (c *change) kept() []*unit {
	return slices.DeleteFunc(slices.Clone(c.before), func(u *unit) bool { return c.excused[u] })
}

// edited gives the old units that do not stand unchanged in the new material.
func (c *change) edited() []*unit {
	return slices.DeleteFunc(slices.Clone(c.before), func(u *unit) bool {
		next := c.successor[u]
		return len(u.tokens) == 0 && (next == nil || len(next.tokens) == 0) || next != nil && next.spelling() == u.spelling()
	})
}

func (c *change) editsTests() bool { return len(c.anyEdits()) > 0 }

// anyEdits finds every edit to existing test material.
func (c *change) anyEdits() (found []Finding) {
	const advice = ", and --test-edits is forbid"
	for _, u := range c.edited() {
		if !slices.Contains(c.rules.Approved, u.name) {
			found = append(found, u.finding(RuleForbidden, 0, u.title()+" is changed"+advice))
		}
	}
	for _, f := range c.data {
		if f.Old != nil {
			found = append(found, Finding{f.Path, firstDifference(*f.Old, content(f.New)), RuleForbidden, "test material is changed" + advice})
		}
	}
	return found
}

// onlyAddsTests reports whether all that is new in the material is whole tests.
func (c *change) onlyAddsTests() bool {
	known := map[*unit]bool{}
	for u, next := range c.successor {
		known[next] = u.path == next.path
	}
	return !c.editsTests() && len(c.data) == 0 && !slices.ContainsFunc(c.after, func(u *unit) bool {
		return !known[u] && !u.isTest && (u.name != "" || len(u.assertions)+len(u.loosenings)+len(u.values) > 0)
	})
}

func (c *change) oldMaterial() []Restored {
	var files []Restored
	for _, f := range c.material {
		if code, inline := c.inlineCode[f.Path]; inline {
			whole := code + "\n" + strings.TrimSpace(*f.Old) + "\n"
			files = append(files, Restored{f.Path, &whole})
		} else if l := languageOf(f.Path); l == nil || l.inline == nil || c.IsMaterial(f.Path) {
			files = append(files, Restored{Path: f.Path})
		}
	}
	return files
}

// removals tells what the change takes out of the tests.
func (c *change) removals() (told []string) {
	var tests []string
	for _, u := range c.before {
		if u.isTest && c.successor[u] == nil {
			tests = append(tests, fmt.Sprintf("%s (%s)", u.title(), u.path))
		}
	}
	if len(tests) > 0 {
		told = append(told, "tests removed or merged: "+text.Some(tests, 10, ", "))
	}
	var files []string
	for _, u := range c.edited() {
		if next := c.successor[u]; len(u.assertions) > 0 && (next == nil || len(next.assertions) < len(u.assertions)) {
			files = append(files, u.title())
		}
	}
	if fewer := c.was.assertions - c.now.assertions; fewer > 0 {
		told = append(told, fmt.Sprintf("%s removed or merged, in %s", text.Count(fewer, "assertion"), text.Some(files, 10, ", ")))
	}
	return told
}
