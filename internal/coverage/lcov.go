package coverage

import (
	"errors"
	"maps"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

type lcov struct {
	root  tree
	files hitsByName // by absolute path
}

func parseLCOV(source string, root tree) (format, error) {
	report := lcov{root: root, files: hitsByName{}}
	var names []string
	for _, line := range text.NumberedLines(source) {
		if name, is := strings.CutPrefix(line, "SF:"); is {
			names = append(names, name)
		}
	}
	base := root.baseOf(names)
	var record hits
	for number, line := range text.NumberedLines(source) {
		switch key, value, _ := strings.Cut(line, ":"); key {
		case "SF":
			if value == "" || record != nil {
				return nil, badLine(number, line, "LCOV")
			}
			record = report.files.open(root.locate(disk.From(base, value)))
		case "DA":
			at, rest, _ := strings.Cut(value, ",")
			count, _, _ := strings.Cut(rest, ",") // a checksum may follow
			if record == nil || !record.add(at, count) {
				return nil, badLine(number, line, "LCOV")
			}
		case "end_of_record":
			record = nil
		}
	}
	// The lines that were cut off would pass for lines with nothing to run.
	if record != nil {
		return nil, errors.New("its last LCOV record is cut short; have the tests write the report again")
	}
	if len(report.files) == 0 {
		return nil, errNoFile
	}
	return report, nil
}

func (l lcov) lines(file string) (map[int]bool, bool) {
	ran, known := l.files[l.root.locate(file)]
	return maps.Clone(ran), known
}
