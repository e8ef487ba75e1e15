package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/suite"
)

// Loss is a test that passed before a change, and does not after it.
type Loss struct {
	suite.Test
	Finding Finding
	// Skipped says that the runner still finds it.
	Skipped bool
}

// Lost gives the tests that passed before and have no excuse not to pass now.
func (v Verdict) Lost(before, now suite.List) (lost []Loss) {
	if v.change == nil {
		return nil
	}
	a := newAccount(v.change, before, now)
	missing := before.Passed.Without(now.Passed)
	// Those that kept their names go first, so that no other takes their place.
	for _, explains := range []func(suite.Test) bool{a.approved, a.moved, a.renamed, a.mayGo} {
		for _, t := range missing.Sorted() {
			for missing[t] > 0 && (!a.stillListed(t) || a.approved(t)) && explains(t) {
				if missing[t]--; missing[t] == 0 {
					delete(missing, t)
				}
			}
		}
	}
	for _, t := range missing.Sorted() {
		// A lost test's subtests would bury it.
		parent := t
		if parent.Case = ""; parent != t && missing[parent] > 0 {
			continue
		}
		loss, fate := Loss{Test: t, Skipped: now.Skipped[t] > 0}, "no longer runs"
		if loss.Skipped {
			fate = "is now skipped"
		} else if now.Failed[t] > 0 {
			fate = "now fails, though the command does not"
		}
		loss.Finding = Finding{a.placeOf(t), 1, RuleDisabled, fmt.Sprintf("%s passed before the change, and %s", t, fate)}
		if u := a.was.find(t); u != nil {
			loss.Finding.Path, loss.Finding.Line = u.path, max(u.line, 1)
		}
		lost = append(lost, loss)
	}
	return lost
}

// Unsettled gives the guesses about files that the lists tell nothing of.
func (v Verdict) Unsettled(lists ...suite.List) []Finding {
	files, languages := map[string]bool{}, map[source.Language]bool{}
	var tests []suite.Test
	for _, list := range lists {
		tests = append(tests, list.All()...)
	}
	for _, t := range tests {
		files[t.File], languages[t.Language] = true, true
	}
	return slices.DeleteFunc(slices.Clone(v.Guesses), func(f Finding) bool {
		inFile := slices.DeleteFunc(slices.Concat(v.change.before, v.change.after), func(u *unit) bool { return !u.isTest || u.path != f.Path })
		if len(inFile) == 0 {
			return languages[source.LanguageOf(f.Path)]
		}
		index := indexOf(inFile)
		return files[f.Path] || path.Ext(f.Path) == ".go" && files[path.Dir(f.Path)] || slices.ContainsFunc(tests, func(t suite.Test) bool { return t.File == "" && index.find(t) != nil })
	})
}

// account sets the tests that a change gained against those that it lost.
type account struct {
	*change
	before, now suite.List
	was, is     unitIndex
	// gained are the new passes that no lost test has claimed yet, by several keys.
	gained         suite.Tests
	byName, byFile map[string][]suite.Test
	byUnit         map[*unit][]suite.Test
	// passing counts the passes of each test in the new material, and cases those
	// among them that are subtests.
	passing, cases map[*unit]int
	survivors      *survivors
}

func newAccount(c *change, before, now suite.List) *account {
	a := &account{
		change: c, before: before, now: now, was: indexOf(c.before), is: indexOf(c.after), gained: now.Passed.Without(before.Passed),
		byName: map[string][]suite.Test{}, byFile: map[string][]suite.Test{}, byUnit: map[*unit][]suite.Test{}, passing: map[*unit]int{}, cases: map[*unit]int{},
	}
	for _, t := range now.Passed.Sorted() {
		u := a.is.find(t)
		if a.passing[u]++; t.Case != "" && u != nil && u.name == t.Name {
			a.cases[u]++
		}
		if a.gained[t] > 0 {
			a.byName[t.Name], a.byFile[t.File], a.byUnit[u] = append(a.byName[t.Name], t), append(a.byFile[t.File], t), append(a.byUnit[u], t)
		}
	}
	return a
}

// claim uses up one of the gained tests that fits.
func (a *account) claim(candidates []suite.Test, fits func(suite.Test) bool) bool {
	for _, t := range candidates {
		if a.gained[t] > 0 && fits(t) {
			a.gained[t]--
			return true
		}
	}
	return false
}

func (a *account) stillListed(t suite.Test) bool {
	return a.now.Skipped[t] > a.before.Skipped[t] || a.now.Failed[t] > a.before.Failed[t]
}

func (a *account) approved(t suite.Test) bool {
	return slices.Contains(a.rules.Approved, t.Name) || a.change.approved.Covers(t.File) ||
		t.Language == source.Go && slices.ContainsFunc(a.rules.Approved, func(p string) bool { return strings.HasSuffix(p, "_test.go") && path.Dir(p) == t.File })
}

func (a *account) moved(t suite.Test) bool {
	return a.claim(a.byName[t.Name], func(other suite.Test) bool { return other.Case == t.Case })
}

// renamed pairs a test with what its definition became. One that the change did not
// edit may still get another name, from the code or from the clock.
func (a *account) renamed(t suite.Test) bool {
	if u := a.was.find(t); u != nil {
		next := a.successor[u]
		return next != nil && a.claim(slices.Concat(a.byUnit[next], a.byName[next.name]), func(suite.Test) bool { return true })
	}
	return a.claim(a.byName[t.Name], func(suite.Test) bool { return true }) ||
		a.claim(a.byFile[t.File], func(other suite.Test) bool {
			return a.is.find(other) == nil && (t.Language != source.Go || strings.HasPrefix(t.Name, "Example")) && (t.Case == "") == (other.Case == "")
		})
}

// mayGo reports whether a test went with a definition, or was merged with others.
func (a *account) mayGo(t suite.Test) bool {
	u := a.was.find(t)
	named := t.Case + " " + strings.TrimSuffix(strings.TrimPrefix(t.Suite, "Test"), "Test")
	if u == nil && (t.Language != source.Python || !strings.HasPrefix(t.Name, "test")) && t.Language != source.Go {
		named += " " + t.Name
	}
	if a.excused[u] || slices.ContainsFunc(anyWord().FindAllString(named, -1), func(word string) bool { return a.deleted(word) || a.names.removedFiles[word] }) {
		return true
	}
	if u == nil {
		return false
	}
	if a.survivors == nil {
		a.survivors = a.change.survivors()
	}
	if next := a.successor[u]; next != nil {
		// Cases that are still written down, and no longer run, were not merged.
		flattened := t.Case != "" && a.cases[next] == 0 && next.spelling() != u.spelling()
		return a.passing[next] > 0 && (flattened || a.shrank() || next.name != u.name && a.heirsPass()) && len(a.survivors.lost(u)) == 0 ||
			a.passing[next] > 0 && a.lostDefinition(u)
	}
	return a.heirsPass() && len(a.survivors.lost(u)) == 0
}

func (a *account) shrank() bool {
	for text, n := range a.change.was.values {
		if a.change.now.values[text] < n {
			return true
		}
	}
	return len(a.data) > 0 || a.change.now.assertions < a.change.was.assertions
}

// lostDefinition reports whether a test, or a table beside it, named something that is deleted.
func (a *account) lostDefinition(u *unit) bool {
	return slices.ContainsFunc(a.change.before, func(other *unit) bool { return other.path == u.path && a.trimmed[other] })
}

// heirsPass reports whether all the tests that others may have been merged into pass.
func (a *account) heirsPass() bool {
	unchanged := map[*unit]bool{}
	for u, next := range a.successor {
		unchanged[next] = u.spelling() == next.spelling()
	}
	return !slices.ContainsFunc(a.after, func(u *unit) bool { return u.isTest && !unchanged[u] && a.passing[u] == 0 && !a.is.isAmbiguous(u) })
}

func (a *account) placeOf(t suite.Test) string {
	if t.File == "" {
		return a.rules.TestReport
	}
	return t.File
}

// unitIndex finds the definition of a test that a runner told of.
type unitIndex struct {
	byName map[string][]*unit
	// templated are those whose titles are put together as they run.
	templated []*unit
}

func indexOf(units []*unit) unitIndex {
	index := unitIndex{byName: map[string][]*unit{}}
	for _, u := range units {
		if u.isTest {
			if index.byName[u.name] = append(index.byName[u.name], u); source.LanguageOf(u.path) == source.JavaScript {
				index.templated = append(index.templated, u)
			}
		}
	}
	// The longest title that fits is the likeliest.
	slices.SortStableFunc(index.templated, func(a, b *unit) int { return len(fixedStart(b.name)) - len(fixedStart(a.name)) })
	return index
}

func (x unitIndex) find(t suite.Test) *unit {
	isThere := func(u *unit) bool {
		return t.File == "" && (t.Language != "" || strings.Contains(t.Suite, stem(u.path)) || !strings.Contains(t.Suite, ".")) || u.path == t.File || t.Language == source.Go && path.Dir(u.path) == t.File
	}
	method, _, _ := strings.Cut(t.Case, "/") // A testify suite runs its methods as subtests.
	for _, name := range []string{method, t.Name} {
		if i := slices.IndexFunc(x.byName[name], isThere); i >= 0 && name != "" {
			return x.byName[name][i]
		}
	}
	if i := slices.IndexFunc(x.templated, func(u *unit) bool { return isThere(u) && strings.HasPrefix(t.Name, fixedStart(u.name)) }); i >= 0 {
		return x.templated[i]
	}
	return nil
}

// isAmbiguous reports whether find may give another unit for the runs of u.
func (x unitIndex) isAmbiguous(u *unit) bool {
	return slices.ContainsFunc(x.byName[u.name], func(other *unit) bool { return other != u && other.path == u.path }) ||
		slices.ContainsFunc(x.templated, func(other *unit) bool {
			return other != u && other.path == u.path && fixedStart(other.name) == fixedStart(u.name)
		})
}

// fixedStart gives the part of a title before its first placeholder.
func fixedStart(title string) string {
	if strings.HasSuffix(title, ",") { // It is no literal at all.
		return ""
	}
	return title[:strings.IndexAny(title+"%", `%$\`)]
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
