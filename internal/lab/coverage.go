package lab

import (
	"fmt"
	"io/fs"
	"os"

	"continuous-refactoring/internal/coverage"
	"continuous-refactoring/internal/disk"
)

// expectedReport is a coverage file as it was before validation ran.
type expectedReport struct {
	path, root string
	before     fs.FileInfo
}

// expectReport gives nil if no file is named.
func expectReport(dir, file string) *expectedReport {
	if file == "" {
		return nil
	}
	e := &expectedReport{path: disk.From(dir, file), root: dir}
	e.before, _ = os.Stat(e.path)
	return e
}

func (e *expectedReport) read() (*coverage.Report, error) {
	switch now, err := os.Stat(e.path); {
	case err != nil:
		return nil, fmt.Errorf("validation wrote no coverage report at %s; have the validation command write it, or drop --coverage", e.path)
	case e.before != nil && disk.Untouched(e.before, now):
		return nil, fmt.Errorf("the coverage report %s is stale; have the validation command write it on every run", e.path)
	}
	return coverage.Read(e.path, e.root)
}
