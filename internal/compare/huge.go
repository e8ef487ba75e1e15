package compare

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file tries a very long input, where the edit puts all its items on the stack: JavaScript's by spreading
// them into a call, and Python's by recursion in the place of a loop.

// hugeLengths are past what each language's stack holds.
var hugeLengths = map[source.Language]int{source.JavaScript: 150_000, source.Python: 1500}

var spreadsIntoCall = text.Regexp(`[\w\])]\((?:[^()\[\]{}]*,)?\s*\.\.\.[\w(]|\.apply\(`)

func (u *unit) needsStack() bool {
	if u.language == source.JavaScript {
		return spreadsIn(u.scope.change.New) > spreadsIn(u.scope.change.Old)
	}
	recurses := func(fn *source.Function) bool {
		return u.edits.functions[fn] && fn.Name != "" && strings.Contains(fn.File.Content[fn.Body:fn.End], fn.Name+"(")
	}
	return u.language == source.Python && slices.ContainsFunc(u.probes[newSide].functions, recurses) && !slices.ContainsFunc(u.probes[oldSide].functions, recurses)
}

func spreadsIn(files []*source.File) (count int) {
	for _, f := range files {
		count += len(spreadsIntoCall().FindAllString(f.Content, -1))
	}
	return count
}

// tryHugeInputs lengthens each argument of a few small programs that run the edited lines.
func (s *search) tryHugeInputs() {
	const patience = 2 * time.Second
	until, tried := time.Now().Add(patience), map[*parameter]int{}
	for _, w := range slices.Concat(s.corpus.ranks[repeatedly], s.corpus.ranks[onEditedLine], s.corpus.ranks[inChangedFunction]) {
		if !w.works || w.programs[1].isGuess() {
			continue
		}
		for i, st := range w.programs[1] {
			for j, a := range st.Args {
				const mostForOne = 2
				long, canGrow := s.lengthenedToHuge(a)
				if !canGrow || tried[a.parameter] >= mostForOne || s.witness != "" || time.Now().After(until) {
					continue
				}
				tried[a.parameter]++
				p := w.programs[1].clone()
				p[i].Args[j].Value = long
				// The new code may only be slower, or differ as it does on any input of some size.
				if upTo, saw, differs := s.runOnBoth(p); differs && overflows().MatchString(saw[newSide]) && s.settles(upTo) {
					s.noteCause(s.drivers[newSide].run(w.programs[1], stepLimit))
				}
			}
		}
	}
}

var overflows = text.Regexp(`^(an iterator of .*)?(throws RangeError|raises RecursionError)($|,)`)

func (s *search) lengthenedToHuge(a argument) (_ value, canGrow bool) {
	v, option := a.Value, a.parameter.shape.optionFor(a.Value)
	if v.Length = hugeLengths[s.language]; v.Kind == intKind {
		v.Text = strconv.Itoa(v.Length)
	}
	isSeries := v.Kind == listKind && len(v.Items) > 0 && option.mayLoseItems() || (v.Kind == textKind || v.Kind == bytesKind) && v.Text != ""
	return v, (isSeries || v.Kind == intKind) && v.Type == "" && !a.parameter.Rest && (option == nil || !option.closed)
}
