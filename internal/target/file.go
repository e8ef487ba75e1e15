package target

import (
	"bytes"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/text"
)

// largestSource is the size above which a file is taken for data.
const largestSource = 1 << 20

// file is what one reading of a tracked file told.
type file struct {
	git.File
	// leftOut marks a file that nobody should refactor, such as a generated one.
	leftOut, isTest bool
	shape
}

// readSource gives as much of a file as buffer holds.
func readSource(path string, buffer []byte) ([]byte, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	n, _ := io.ReadFull(opened, buffer)
	return buffer[:n], nil
}

func (f *file) read(path string, buffer []byte, windows []window) {
	content, err := readSource(path, buffer)
	if f.leftOut = err != nil || len(content) > largestSource || machineWritten(content); f.leftOut {
		return
	}
	if f.isTest = guard.IsTestByName(f.Path); !isSource(f.Path) {
		windows = nil
	}
	f.shape = measure(content, windows)
}

var (
	foreignDirs = []string{"vendor", "node_modules", "third_party", "third-party", "bower_components", "Pods", ".yarn"}
	lockFiles   = []string{"go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json"}
	madeEndings = []string{".lock", ".lockb", ".lockfile", ".min.js", ".min.css", ".map", ".pb.go", "_pb2.py", "_pb2_grpc.py", ".Designer.cs", ".snap"}
)

// notHandwritten tells vendored, generated and lock files by their path.
func notHandwritten(file string) bool {
	for dir := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(foreignDirs, dir) {
			return true
		}
	}
	return slices.Contains(lockFiles, path.Base(file)) || slices.ContainsFunc(madeEndings, func(end string) bool { return strings.HasSuffix(file, end) })
}

var generatedHeader = text.Regexp(`(?im)^\W*(code generated\b|@generated\b|auto-?generated\b|(this (file|code) (is|was) )?(auto|automatically|machine)[ -]?generated|(this (file|code) (is|was) )?generated (by|from|with)\b.*do not (edit|modify))`)

// machineWritten tells binary, generated and minified content.
func machineWritten(content []byte) bool {
	const minifiedLineLength = 300
	head := content[:min(len(content), 2048)]
	return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 ||
		saysGenerated(head) ||
		len(content) > len(head) && len(content)/(bytes.Count(content, []byte("\n"))+1) > minifiedLineLength
}

// saysGenerated tries the pattern, which is slow, only on the lines that have the word.
func saysGenerated(head []byte) bool {
	hasWord := func(text []byte) bool {
		return bytes.Contains(text, []byte("enerated")) || bytes.Contains(text, []byte("GENERATED"))
	}
	return hasWord(head) && slices.ContainsFunc(bytes.Split(head, []byte("\n")), func(line []byte) bool { return hasWord(line) && generatedHeader().Match(line) })
}
