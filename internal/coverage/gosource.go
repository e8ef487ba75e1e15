package coverage

import (
	"go/scanner"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// assumedLines bounds the blocks of a file that cannot be read.
const assumedLines = 1 << 16

var modulePattern = text.Regexp("(?m)^\\s*module\\b\\s*(?:\\(\\s*)?[\"`]?([^\\s\"`]+)")

// importPath gives the name that go has for file. Only the nearest go.mod
// counts, since a nested module is no part of the one around it.
func importPath(root tree, file string) (string, bool) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if source, ok := readSource(filepath.Join(root.resolved, dir, "go.mod")); ok {
			match := modulePattern().FindStringSubmatch(source)
			if match == nil {
				return "", false
			}
			module, _, _ := strings.Cut(match[1], "//")
			return path.Join(module, strings.TrimPrefix(file, dir+"/")), true
		}
		if dir == "." {
			return "", false
		}
	}
}

// codeLines tells, by line number, where a Go file has code. Blocks also span
// comments and blank lines, which must not count for or against a change.
func codeLines(file string) []bool {
	source, ok := readSource(file)
	if !ok {
		code := slices.Repeat([]bool{true}, assumedLines+1)
		code[0] = false
		return code
	}
	code := make([]bool, strings.Count(source, "\n")+2)
	positions := token.NewFileSet().AddFile("", -1, len(source))
	var tokens scanner.Scanner
	tokens.Init(positions, []byte(source), nil, 0)
	for {
		switch at, kind, _ := tokens.Scan(); kind {
		case token.EOF:
			return code
		case token.SEMICOLON: // mostly implied, and never worth a line
		default:
			code[positions.PositionFor(at, false).Line] = true
		}
	}
}

func readSource(file string) (string, bool) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > sizeLimit {
		return "", false
	}
	source, err := disk.ReadText(file, sizeLimit)
	return source, err == nil
}
