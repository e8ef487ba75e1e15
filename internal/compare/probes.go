package compare

import (
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
)

// probes numbers the functions and branches of one side's files, from 1. A driver tells
// which of them a call went through.
type probes struct {
	// functions are the first of them.
	functions []*source.Function
	numbers   map[*source.Function]int
	count     int
	// branches says where each further one is.
	branches map[int]place
}

// place is a line of a function.
type place struct {
	function *source.Function
	line     int
}

// A hit is a probe's number, and in its low bits a measure of how often it was passed.
const countBits = 3

// placeOf gives no function for a hit that is in none. Python's driver numbers branches by
// itself, from the function's probe, the line, and a count within that.
func (p *probes) placeOf(hit int) place {
	const functionShift, lineShift = 26, 6
	probe, line := hit>>countBits, 0
	if probe >= 1<<functionShift {
		probe, line = probe>>functionShift, probe%(1<<functionShift)>>lineShift
	}
	if probe > 0 && probe < len(p.functions) {
		return place{p.functions[probe], max(line, p.functions[probe].Line)}
	}
	return p.branches[probe]
}

func newProbes(files []*source.File) *probes {
	p := &probes{functions: []*source.Function{nil}, numbers: map[*source.Function]int{}, branches: map[int]place{}}
	for _, f := range files {
		for _, fn := range f.Functions {
			p.numbers[fn], p.functions = len(p.functions), append(p.functions, fn)
		}
	}
	p.count = len(p.functions)
	return p
}

// function gives the one behind an entry, or nil.
func (p *probes) function(e *entry) *source.Function {
	if e.Probe > 0 && e.Probe < len(p.functions) {
		return p.functions[e.Probe]
	}
	for _, fn := range p.functions[1:] {
		if fn.Outer == nil && (fn.File.Language == source.Go && fn.String() == e.String() || e.wraps(fn) || e.Op == newOp && fn.Name == "constructor" && slices.Contains(e.Results[:min(1, len(e.Results))], fn.Owner)) {
			return fn
		}
	}
	return nil
}

type insertion struct {
	offset int
	text   string
}

// instrumented gives a Go or JavaScript file that tells its driver of each probe. No line moves.
// With blocksOnly, JavaScript has none inside expressions.
func (p *probes) instrumented(f *source.File, blocksOnly bool, further ...insertion) string {
	hit := map[source.Language]string{source.Go: "zzdriver.Hit", source.JavaScript: "globalThis.__probe"}[f.Language]
	insert := func(offset int, format string, args ...any) {
		further = append(further, insertion{offset, fmt.Sprintf(format, args...)})
	}
	for _, fn := range f.Functions {
		if f.Content[fn.Body-1] == '{' {
			at := fn.AfterDirectives()
			insert(at, "%s%s(%d);", either(at > fn.Body, ";", ""), hit, p.numbers[fn])
		} else if !blocksOnly {
			insert(fn.Body, "(%s(%d), ", hit, p.numbers[fn])
			insert(fn.End, ")")
		}
	}
	branches := f.Branches()
	for _, exit := range branches.Exits {
		insert(exit[0], "zzdriver.Exit(")
		insert(exit[1], ")")
	}
	if blocksOnly {
		branches.Conditions, branches.Operands = nil, nil
	}
	for _, offset := range branches.Blocks {
		insert(offset, "%s(%d);", hit, p.add(f, offset))
	}
	for _, c := range slices.DeleteFunc(branches.Conditions, func(c [2]int) bool { return bodyAround(f, c[0]) == nil }) {
		// Go's form is an untyped boolean, so it fits wherever the condition did.
		if yes, no := p.add(f, c[0]), p.add(f, c[0]); f.Language == source.Go {
			insert(c[0], "(zzdriver.Branch(%d, %d, zzdriver.Bool(", yes, no)
			insert(c[1], ")) != 0)")
		} else {
			insert(c[0], "(")
			insert(c[1], ") ? !%s(%d) : %[1]s(%[3]d)", hit, yes, no)
		}
	}
	for _, o := range slices.DeleteFunc(branches.Operands, func(o source.Operand) bool { return bodyAround(f, o.Offset) == nil }) {
		insert(o.Offset, map[string]string{"&&": " !%s(%d) && ", "||": " %s(%d) || ", "??": " %s(%d) ?? ", "?": " %s(%d) ? 0 : "}[o.Operator], hit, p.add(f, o.Offset))
	}
	further = append(further, environmentReads(f)...)
	slices.SortStableFunc(further, func(a, b insertion) int { return a.offset - b.offset })
	var out strings.Builder
	done := 0
	for _, i := range further {
		out.WriteString(f.Content[done:i.offset] + i.text)
		done = i.offset
	}
	return out.String() + f.Content[done:]
}

// add numbers a branch.
func (p *probes) add(f *source.File, offset int) int {
	p.branches[p.count] = place{bodyAround(f, offset), 1 + strings.Count(f.Content[:offset], "\n")}
	p.count++
	return p.count - 1
}

// bodyAround gives the innermost function at an offset, or nil if that is not in its body.
func bodyAround(f *source.File, offset int) *source.Function {
	for _, fn := range slices.Backward(f.Functions) {
		if fn.Start < offset && offset < fn.End {
			return either(fn.Body <= offset, fn, nil)
		}
	}
	return nil
}
