package target

import (
	"bytes"
	"hash/maphash"
)

// shape is what can be told of any source without a parser.
type shape struct {
	// lines leaves out blank ones. complexity counts each once, and once more for
	// each level that it is indented.
	lines, complexity, deepest int
	// windows has, for each run of windowLines lines, its hash and first line.
	windows []window
}

const (
	windowLines = 6
	// deepestCounted keeps aligned data from passing for nested logic.
	deepestCounted = 8
	lineBits       = 20
	// hashPrime is that of FNV.
	hashPrime = 1099511628211
)

// window packs a hash and a line number, since a large tree has millions.
type window uint64

func (w window) hash() uint64 { return uint64(w) >> lineBits }
func (w window) line() int    { return int(w & (1<<lineBits - 1)) }

var lineSeed = maphash.MakeSeed()

// indent gives the width of a line's indentation, and the rest of it.
func indent(line []byte) (width int, rest []byte) {
	for i, b := range line {
		switch b {
		case ' ':
			width++
		case '\t':
			width += 4
		default:
			return width, bytes.TrimRight(line[i:], " \t\r\n")
		}
	}
	return width, nil
}

// measure finds the shape of content. scratch is room for its windows, or nil
// if they are not wanted.
func measure(content []byte, scratch []window) (s shape) {
	var widths [4*deepestCounted + 1]int
	var recent [windowLines]struct {
		hash uint64
		line int
	}
	number, significant := 0, 0
	for line := range bytes.Lines(content) {
		number++
		width, rest := indent(line)
		if len(rest) == 0 {
			continue
		}
		s.lines++
		if rest[0] == '*' || rest[0] == '#' || rest[0] == '/' { // Comments neither nest nor count as shared.
			widths[0]++
			continue
		}
		widths[min(width, len(widths)-1)]++
		if scratch == nil || len(rest) < 4 || rest[0] == '"' || bytes.HasPrefix(rest, []byte("import ")) || bytes.HasPrefix(rest, []byte("from ")) {
			continue
		}
		slot := &recent[significant%windowLines]
		slot.hash, slot.line = maphash.Bytes(lineSeed, rest), number
		if significant++; significant >= windowLines {
			var hash uint64
			for i := range windowLines {
				hash = hash*hashPrime + recent[(significant+i)%windowLines].hash
			}
			scratch = append(scratch, window(hash<<lineBits|uint64(recent[significant%windowLines].line&(1<<lineBits-1))))
		}
	}
	step := 4
	if 4*widths[2] > widths[4] {
		step = 2
	}
	for width, count := range widths {
		depth := min(width/step, deepestCounted)
		if s.complexity += count * (1 + depth); count > 0 {
			s.deepest = depth
		}
	}
	s.windows = append([]window(nil), scratch...)
	return s
}
