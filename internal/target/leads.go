package target

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

const (
	// ledFiles is how many of a target's files get leads.
	ledFiles = 3
	// A block is a lead from this length or depth.
	longBlock, deepBlock = 30, 4
)

// Leads tells why t's files may be worth the work, as they are in dir.
func (r *Repository) Leads(t Target, dir string) (leads []string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h, err := r.current()
	for _, name := range t.Files[:min(len(t.Files), ledFiles)] {
		content, unreadable := disk.ReadText(disk.From(dir, name), largestSource)
		if f := r.named[name]; err != nil || unreadable != nil || f == nil || f.leftOut {
			continue
		}
		found := slices.Concat(blockLeads(name, []byte(content)), r.sharedLeads(name, []byte(content)), r.historyLeads(h, name))
		for _, lead := range found {
			leads = append(leads, name+": "+lead)
		}
	}
	return leads, err
}

// block is a function, or whatever an unindented line opens.
type block struct {
	name             string
	first, last      int
	depth, deepestAt int
	// code counts the lines that are neither blank nor inside a string.
	code int
}

func blockLeads(name string, content []byte) (leads []string) {
	lines := bytes.Split(withoutLongStrings(name, content), []byte("\n"))
	blocks := indentedBlocks(lines)
	if path.Ext(name) == ".go" {
		blocks = goFunctions(content)
	}
	for i := range blocks {
		blocks[i].measure(lines)
	}
	slices.SortStableFunc(blocks, func(a, b block) int { return (b.last - b.first) - (a.last - a.first) })
	for _, b := range blocks[:min(len(blocks), 3)] {
		if length := b.last - b.first + 1; b.code >= longBlock {
			leads = append(leads, fmt.Sprintf("%s is long: lines %d-%d (%d lines)", b.name, b.first, b.last, length))
		}
	}
	slices.SortStableFunc(blocks, func(a, b block) int { return b.depth - a.depth })
	for _, b := range blocks[:min(len(blocks), 2)] {
		if b.depth >= deepBlock {
			leads = append(leads, fmt.Sprintf("%s (lines %d-%d) nests %d deep at line %d", b.name, b.first, b.last, b.depth, b.deepestAt))
		}
	}
	return leads
}

// Comments and short strings are matched too, since a quote in one opens nothing.
var (
	shortString   = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`
	pythonStrings = text.Regexp(`(?s:""".*?"""|'''.*?''')|#.*|` + shortString)
	goStrings     = text.Regexp("`[^`]*`" + `|//.*|(?s:/\*.*?\*/)|` + shortString)
	scriptStrings = text.Regexp("(?s:`(?:[^`\\\\]|\\\\.)*`|\"\"\".*?\"\"\")" + `|//.*|(?s:/\*.*?\*/)|` + shortString)
)

// withoutLongStrings blanks the later lines of a string or comment, whose indentation is not the code's.
func withoutLongStrings(name string, content []byte) []byte {
	pattern := scriptStrings
	switch path.Ext(name) {
	case ".py":
		pattern = pythonStrings
	case ".go":
		pattern = goStrings
	}
	blanked := bytes.Clone(content)
	for _, at := range pattern().FindAllIndex(content, -1) {
		first := bytes.IndexByte(content[at[0]:at[1]], '\n')
		for i := at[0] + first; first >= 0 && i < len(content) && (i < at[1] || content[i] != '\n'); i++ {
			if content[i] != '\n' {
				blanked[i] = ' '
			}
		}
	}
	return blanked
}

// measure counts the lines of code in the block, and finds the deepest.
func (b *block) measure(lines [][]byte) {
	var open []int
	for number := b.first; number <= min(b.last, len(lines)); number++ {
		width, rest := indent(lines[number-1])
		if len(rest) == 0 {
			continue
		}
		for b.code++; len(open) > 0 && open[len(open)-1] >= width; {
			open = open[:len(open)-1]
		}
		if len(open) > b.depth {
			b.depth, b.deepestAt = len(open), number
		}
		open = append(open, width)
	}
}

func goFunctions(content []byte) (blocks []block) {
	positions := token.NewFileSet()
	file, _ := parser.ParseFile(positions, "", content, parser.SkipObjectResolution) // What parsed of a broken file still serves.
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			line := func(at token.Pos) int { return max(positions.PositionFor(at, false).Line, 1) }
			blocks = append(blocks, block{name: "func " + function.Name.Name, first: line(function.Pos()), last: line(function.End())})
		}
	}
	return blocks
}

var container = text.Regexp(`^(\w+ )*(class|impl|module|namespace|mod|object|interface|trait)\b|^describe\(`)

// indentedBlocks finds the outermost blocks, and looks inside classes and the like.
func indentedBlocks(lines [][]byte) (blocks []block) {
	const none = 1 << 30
	opened := none
	for i, line := range lines {
		switch width, rest := indent(line); {
		case len(rest) == 0:
		case width > opened, width == opened && bytes.ContainsAny(rest[:1], "{})]"), width == opened && string(rest) == "end":
			blocks[len(blocks)-1].last = i + 1
		case container().Match(rest), len(rest) == 1:
			opened = none
		default:
			opened, blocks = width, append(blocks, block{name: "`" + text.Ellipsize(text.Line(string(rest)), 50) + "`", first: i + 1, last: i + 1})
		}
	}
	return blocks
}

// sharedLeads finds the files that have most lines in common with this one.
func (r *Repository) sharedLeads(name string, content []byte) (leads []string) {
	own := measure(content, []window{}).windows
	places := map[uint64]int{}
	var maybe [1 << 16]bool // spares nearly all look-ups
	for i, w := range slices.Backward(own) {
		places[w.hash()], maybe[uint16(w.hash())] = i, true
	}
	type shared struct {
		path              string
		run, here, theirs int
	}
	var found []shared
	for _, other := range r.files {
		best, run := shared{path: other.Path}, 0
		for i, w := range other.windows {
			at, both := 0, false
			if maybe[uint16(w.hash())] && other.Path != name {
				at, both = places[w.hash()]
			}
			if run++; !both {
				run = 0
			} else if run = min(run, at+1); run > best.run {
				best.run, best.here, best.theirs = run, own[at-run+1].line(), other.windows[i-run+1].line()
			}
		}
		if best.run > 0 {
			found = append(found, best)
		}
	}
	slices.SortStableFunc(found, func(a, b shared) int { return b.run - a.run })
	for _, s := range found[:min(len(found), 3)] {
		leads = append(leads, fmt.Sprintf("from line %d, %d lines of code also stand in %s from line %d", s.here, s.run+windowLines-1, s.path, s.theirs))
	}
	return leads
}

func (r *Repository) historyLeads(h *history, name string) (leads []string) {
	counts := h.companions(name)
	maps.DeleteFunc(counts, func(other string, n int) bool { return n < 2 || r.named[other] == nil || r.named[other].leftOut })
	others := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for _, other := range others[:min(len(others), 3)] {
		leads = append(leads, fmt.Sprintf("changes together with %s (%d recent commits)", other, counts[other]))
	}
	return leads
}
