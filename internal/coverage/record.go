package coverage

import (
	"fmt"
	"strconv"

	"continuous-refactoring/internal/text"
)

// hits tells, for each executable line of one file, whether it ran.
type hits map[int]bool

// add records a line as a report spells it, and reports whether that was valid.
func (h hits) add(number, count string) bool {
	line, err := strconv.Atoi(number)
	if err != nil || line < 0 {
		return false
	}
	// Some tools write large counts with an exponent.
	times, err := strconv.ParseFloat(count, 64)
	if err != nil {
		return false
	}
	// Line 0 stands for code that a compiler made up.
	if line > 0 {
		h[line] = h[line] || times > 0
	}
	return true
}

func (h hits) merge(other hits) {
	for line, ran := range other {
		h[line] = h[line] || ran
	}
}

type hitsByName map[string]hits

// open gives the lines of name so far, since a file may have several records.
func (files hitsByName) open(name string) hits {
	if files[name] == nil {
		files[name] = hits{}
	}
	return files[name]
}

func badLine(number int, line, format string) error {
	return fmt.Errorf("line %d, %q, is not valid in %s; have the tests write the report again", number, text.Ellipsize(line, 80), format)
}
