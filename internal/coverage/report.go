// Package coverage reads the reports that test runners write, and tells which
// lines of a file ran.
package coverage

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/disk"
)

const sizeLimit = 256 << 20

var errNoFile = errors.New("it names no file; check that the tests ran with coverage on")

// A Report is what one run of the tests covered.
type Report struct {
	format format
}

// Each format has its own way of naming files, so each does its own look-up.
type format interface {
	lines(file string) (ran map[int]bool, known bool)
}

// Read reads a Go cover profile, LCOV, Cobertura or JaCoCo XML, told apart by content.
// root is the absolute directory that validation ran in. It refuses a file over
// 256 MiB, and one that is in none of the formats or names no file.
func Read(path, root string) (*Report, error) {
	// Asking first spares reading a huge file, or waiting on a pipe.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; have the validation command write the coverage report there", err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; name the coverage report itself", path)
	case info.Size() > sizeLimit:
		return nil, fmt.Errorf("%s is over the limit of %s; cover fewer files", path, disk.Size(sizeLimit))
	}
	source, err := disk.ReadText(path, sizeLimit)
	if err != nil {
		return nil, err
	}
	t := newTree(root)
	t.reportDir = filepath.Dir(path)
	found, err := parse(source, t)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Report{format: found}, nil
}

// Lines gives, for a file (slash-separated, relative to root), its executable
// lines and whether each ran. known is false if the report does not mention the
// file, or only by a name that fits another file too. It looks at the files
// under root, which should be as they were when the tests ran.
func (r *Report) Lines(file string) (ran map[int]bool, known bool) {
	if !filepath.IsLocal(file) {
		return nil, false
	}
	return r.format.lines(path.Clean(file))
}

// IsAmbiguous reports whether the report names a file only in a way that fits another too.
func (r *Report) IsAmbiguous(file string) bool {
	f, can := r.format.(interface{ isAmbiguous(file string) bool })
	return can && f.isAmbiguous(file)
}

func parse(source string, root tree) (format, error) {
	start := strings.TrimSpace(source)
	if strings.HasPrefix(start, "<") && strings.Contains(start[:min(len(start), 1000)], "<report ") {
		return parseJaCoCo(source, root)
	} else if strings.HasPrefix(start, "<") {
		return parseCobertura(source, root)
	}
	switch key, _, _ := strings.Cut(start, ":"); {
	case start == "":
		return nil, errNoFile
	case key == "mode":
		return parseProfile(source, root)
	case key == "TN", key == "SF", strings.HasPrefix(key, "#"):
		return parseLCOV(source, root)
	}
	return nil, errors.New("it is not a Go cover profile, LCOV or Cobertura XML, nor JaCoCo's; have the tests write one of those")
}
