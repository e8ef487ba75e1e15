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
	// branches gives the function that each further one is in.
	branches map[int]*source.Function
}

// around gives the function that a hit is in, or nil. Python's driver numbers the jumps
// between lines by itself, with the function's probe in the high bits.
func (p *probes) around(hit int) *source.Function {
	probe := hit / 8
	if probe >= 1<<26 {
		probe >>= 26
	}
	if probe >= 0 && probe < len(p.functions) {
		return p.functions[probe]
	}
	return p.branches[probe]
}

func newProbes(files []*source.File) *probes {
	p := &probes{functions: []*source.Function{nil}, numbers: map[*source.Function]int{}, branches: map[int]*source.Function{}}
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
		if fn.Outer == nil && (fn.File.Language == source.Go && fn.String() == e.String() || e.Op == newOp && fn.Name == "constructor" && slices.Contains(e.Results[:min(1, len(e.Results))], fn.Owner)) {
			return fn
		}
	}
	return nil
}

type insertion struct {
	offset int
	text   string
}

// instrumented gives a Go or JavaScript file that calls hit at each probe. No line moves.
// With blocksOnly, functions without braces go without.
func (p *probes) instrumented(f *source.File, hit string, blocksOnly bool, further ...insertion) string {
	for _, fn := range f.Functions {
		if call := fmt.Sprintf("%s(%d)", hit, p.numbers[fn]); f.Content[fn.Body-1] == '{' {
			further = append(further, insertion{fn.Body, call + ";"})
		} else if !blocksOnly {
			further = append(further, insertion{fn.Body, "(" + call + ", "}, insertion{fn.End, ")"})
		}
	}
	for _, offset := range f.Branches() {
		further = append(further, insertion{offset, fmt.Sprintf("%s(%d);", hit, p.count)})
		for _, fn := range f.Functions {
			if fn.Body <= offset && offset < fn.End {
				p.branches[p.count] = fn
			}
		}
		p.count++
	}
	slices.SortStableFunc(further, func(a, b insertion) int { return a.offset - b.offset })
	var out strings.Builder
	done := 0
	for _, i := range further {
		out.WriteString(f.Content[done:i.offset] + i.text)
		done = i.offset
	}
	return out.String() + f.Content[done:]
}
