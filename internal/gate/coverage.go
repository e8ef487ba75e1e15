package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// coverageCheck counts the changed executable lines that the tests ran, by the
// project's own report.
var coverageCheck = check{of: landing, examine: examineCoverage, conclude: concludeCoverage}

type coverageFacts struct {
	evidence.Coverage
	missed []guard.Finding
}

var hasFunctions = text.Regexp(`\b(func|def|function|fn|fun)\b|=>|\) *\{`)

func examineCoverage(_ context.Context, c Candidate, l Lab, f *Facts) error {
	report := f.validation.Coverage
	if report == nil {
		return nil
	}
	f.coverage = &coverageFacts{}
	project := &projectView{trees: l}
	for _, edit := range f.diff.code {
		ran, known := report.Lines(strings.TrimPrefix(edit.Path, c.Subdir))
		// Code that no test loads is missing from some reports altogether.
		if !edit.New.Regular() || !known && (!guard.IsSource(edit.Path) || !hasFunctions().MatchString(*project.side(edit.New))) {
			continue
		}
		lines, err := l.ChangedLines(c.Base, c.Tree, edit)
		if err != nil {
			return err
		}
		if known {
			lines = executable(lines, ran, source.Read(edit.Path, *project.side(edit.New)))
		}
		f.coverage.add(edit.Path, len(lines), slices.DeleteFunc(lines, func(line int) bool { return ran[line] }))
		if last := len(f.coverage.missed) - 1; !known && last >= 0 && f.coverage.missed[last].Path == edit.Path && report.IsAmbiguous(strings.TrimPrefix(edit.Path, c.Subdir)) {
			f.coverage.missed[last].Message = "the report's name for this file fits one in another source root too, so it tells nothing; have it give paths from the project's root"
		}
	}
	return project.err
}

// executable gives the lines that the report lists. Some reports list only the first line of
// a statement, which then stands for the others. file may be nil.
func executable(changed []int, ran map[int]bool, file *source.File) (lines []int) {
	var continues map[int]bool
	if file != nil {
		continues = file.ContinuedLines()
	}
	for _, line := range changed {
		_, listed := ran[line]
		for ; !listed && continues[line]; _, listed = ran[line] {
			line--
		}
		if listed {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (f *coverageFacts) add(path string, executable int, missed []int) {
	f.Lines, f.Ran = f.Lines+executable, f.Ran+executable-len(missed)
	if len(missed) > 0 {
		f.missed = append(f.missed, guard.Finding{Path: path, Line: missed[0], Rule: "coverage", Message: "no test runs the changed " + lineList(missed)})
	}
}

func concludeCoverage(c Candidate, f *Facts, v *Verdict) {
	if f.coverage == nil {
		return
	}
	v.Evidence.Coverage = &f.coverage.Coverage
	if f.coverage.Lines > 0 && f.coverage.Percent() < c.Policy.MinCoverage {
		missed := slices.Clone(f.coverage.missed)
		missed[0].Message += fmt.Sprintf("; %s, below --min-coverage %g", f.coverage, c.Policy.MinCoverage)
		v.find(missed, "")
	}
}

// lineList gives "lines 3-5, 9".
func lineList(lines []int) string {
	var runs []string
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		for i+1 < len(lines) && lines[i+1] == lines[i]+1 {
			i++
		}
		if runs = append(runs, fmt.Sprint(first)); lines[i] > first {
			runs[len(runs)-1] += fmt.Sprint("-", lines[i])
		}
	}
	if len(lines) == 1 {
		return "line " + runs[0]
	}
	return "lines " + text.Some(runs, 12, ", ")
}
