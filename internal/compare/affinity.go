package compare

import (
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// affinities tell how much a function has to do with the change, by the fields and methods that both
// use. One that shares a rare field with an edited line is likely to set what that line reads, or to
// show what it writes.
type affinities struct {
	// worth is that of each member that the changed code uses.
	worth map[string]float64
	// own is each function's by its own code, by name.
	own map[string]float64
}

// memberUse also matches a variable that closures share, if its name marks it as private.
var memberUse = text.Regexp(`(?:\.#?|[ (!]_)([A-Za-z_]\w*)`)

func membersIn(code string) map[string]bool {
	members := map[string]bool{}
	for _, m := range memberUse().FindAllStringSubmatch(code, -1) {
		members[m[1]] = true
	}
	return members
}

func findAffinities(e *edits, functions []*source.Function) affinities {
	a := affinities{worth: map[string]float64{}, own: map[string]float64{}}
	uses, users := map[*source.Function]map[string]bool{}, map[string]int{}
	for _, fn := range functions {
		if fn != nil && (fn.Outer == nil || fn.Name != "") {
			uses[fn] = membersIn(fn.File.Content[fn.Body:fn.End])
			for member := range uses[fn] {
				users[member]++
			}
		}
	}
	edited := membersIn(e.code)
	for member := range membersIn(e.before + e.code) {
		a.worth[member] = either(edited[member], 3.0, 1) / float64(max(users[member], 2))
	}
	for fn, members := range uses {
		best := 0.0
		for member := range members {
			best = max(best, a.worth[member])
		}
		a.own[fn.Name] = max(a.own[fn.Name], best)
	}
	return a
}

// of gives one from 0 to 45. What a function calls counts half.
func (a affinities) of(e *entry) int {
	best := a.worth[e.shortName()]
	if e.function != nil {
		best = max(best, a.own[e.function.Name])
		for _, word := range e.function.Words() {
			best = max(best, a.own[word]/2)
		}
	}
	return int(30 * best)
}
