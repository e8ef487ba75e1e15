package coverage

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/text"
)

// A block stays a range until its file is asked about, and is then cut to the
// lines that the file has, so its claimed length costs nothing.
type block struct {
	first, last int
	ran         bool
}

type profile struct {
	root  tree
	files map[string][]block // by import path, or absolute path
}

var blockPattern = text.Regexp(`^(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)$`)

func parseProfile(source string, root tree) (format, error) {
	named := map[string][]block{}
	for number, line := range text.NumberedLines(source) {
		// Profiles that were joined with cat repeat the header.
		if mode, ok := strings.CutPrefix(line, "mode: "); ok && (mode == "set" || mode == "count" || mode == "atomic") {
			continue
		}
		name, b, empty, ok := parseBlock(line)
		if !ok {
			return nil, badLine(number, line, "a Go cover profile")
		}
		blocks := named[name]
		// An empty body that did not run is no gap in the tests.
		if b.ran || !empty {
			blocks = append(blocks, b)
		}
		named[name] = blocks
	}
	if len(named) == 0 {
		return nil, errNoFile
	}
	report := profile{root: root, files: map[string][]block{}}
	for name, blocks := range named {
		// Outside a module, go names a file by its path, which may follow a "_".
		if strings.HasPrefix(name, "_/") {
			name = name[1:]
		}
		if filepath.IsAbs(name) || strings.HasPrefix(name, "./") {
			name = root.locate(name)
		}
		report.files[name] = append(report.files[name], blocks...)
	}
	return report, nil
}

func parseBlock(line string) (name string, b block, empty, ok bool) {
	colon := strings.LastIndexByte(line, ':')
	fields := blockPattern().FindStringSubmatch(line[colon+1:])
	if colon < 1 || fields == nil {
		return "", block{}, false, false
	}
	first, firstErr := strconv.Atoi(fields[1])
	last, lastErr := strconv.Atoi(fields[2])
	zero := func(digits string) bool { return strings.Trim(digits, "0") == "" }
	ok = cmp.Or(firstErr, lastErr) == nil && first <= last
	return line[:colon], block{first: first, last: last, ran: !zero(fields[4])}, zero(fields[3]), ok
}

func (p profile) lines(file string) (map[int]bool, bool) {
	location := p.root.locate(file)
	blocks, known := p.files[location]
	if name, ok := importPath(p.root, file); ok {
		more, found := p.files[name]
		blocks, known = slices.Concat(blocks, more), known || found
	}
	if !known {
		return nil, false
	}
	return spread(blocks, codeLines(location)), true
}

// spread marks the lines of code that blocks lie over. It takes one pass,
// however much they overlap.
func spread(blocks []block, code []bool) hits {
	// How far the blocks that start on a line go: all of them, and those that ran.
	type reach struct{ all, ran int }
	starts := make([]reach, len(code))
	for _, b := range blocks {
		if b.first >= len(starts) {
			continue
		}
		start := &starts[b.first]
		start.all = max(start.all, b.last)
		if b.ran {
			start.ran = max(start.ran, b.last)
		}
	}
	ran := hits{}
	var open reach
	for line, start := range starts {
		open = reach{all: max(open.all, start.all), ran: max(open.ran, start.ran)}
		if code[line] && line <= open.all {
			ran[line] = line <= open.ran
		}
	}
	return ran
}
