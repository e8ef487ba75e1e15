package attempt

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"continuous-refactoring/internal/coverage"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/text"
)

// expectedReport is a coverage file as it was before validation ran.
type expectedReport struct {
	path, root string
	before     fs.FileInfo
}

// expectCoverage gives nil if no report is wanted.
func (p *Pipeline) expectCoverage(w *Worker) *expectedReport {
	if p.Gate.CoverageFile == "" {
		return nil
	}
	e := &expectedReport{path: disk.From(w.Dir(), p.Gate.CoverageFile), root: w.Dir()}
	e.before, _ = os.Stat(e.path)
	return e
}

func (e *expectedReport) read() (*coverage.Report, error) {
	switch now, err := os.Stat(e.path); {
	case err != nil:
		return nil, fmt.Errorf("validation wrote no coverage report at %s; have the validation command write it, or drop --coverage", e.path)
	case e.before != nil && os.SameFile(now, e.before) && now.ModTime().Equal(e.before.ModTime()):
		return nil, fmt.Errorf("the coverage report %s is stale; have the validation command write it on every run", e.path)
	}
	return coverage.Read(e.path, e.root)
}

// checkCoverage records how many of the changed executable lines the tests ran.
func (l *landing) checkCoverage(expected *expectedReport, r ruling) error {
	if expected == nil {
		return nil
	}
	report, err := expected.read()
	if err != nil {
		return err
	}
	total, notRun := 0, 0
	var findings []guard.Finding
	for _, edit := range r.edits {
		if !edit.New.Regular() || r.gate.IsMaterial(edit.Path) {
			continue
		}
		executable, missed, err := l.coverageOf(report, r, edit)
		if err != nil {
			return err
		}
		if total, notRun = total+executable, notRun+len(missed); len(missed) > 0 {
			findings = append(findings, guard.Finding{Path: edit.Path, Line: missed[0], Rule: "coverage", Message: "no test runs the changed " + lineList(missed)})
		}
	}
	if total == 0 {
		l.evidence = append(l.evidence, "Coverage: no executable line changed.")
		return nil
	}
	percent := 100 * float64(total-notRun) / float64(total)
	summary := fmt.Sprintf("the tests ran %d of %s (%.0f%%)", total-notRun, text.Count(total, "changed executable line"), percent)
	if percent < l.pipeline.Gate.MinCoverage {
		rejection := refusal(findings, "")
		rejection.Summary += fmt.Sprintf("; %s, below --min-coverage %g", summary, l.pipeline.Gate.MinCoverage)
		return rejection
	}
	if l.evidence = append(l.evidence, "Coverage: "+summary+"."); notRun > 0 {
		l.attention = append(l.attention, text.Count(notRun, "uncovered line"))
	}
	return nil
}

var hasFunctions = text.Regexp(`\b(func|def|function|fn|fun)\b|=>|\) *\{`)

func (l *landing) coverageOf(report *coverage.Report, r ruling, edit git.Edit) (executable int, missed []int, err error) {
	ran, known := report.Lines(strings.TrimPrefix(edit.Path, l.pipeline.Subdir))
	// Code that no test loads is missing from some reports altogether.
	if !known && (!guard.IsSource(edit.Path) || !hasFunctions().MatchString(*r.trees.side(edit.New))) {
		return 0, nil, nil
	}
	lines, err := l.checkout.ChangedLines(l.change.Base, l.change.Tree, edit)
	lines = slices.DeleteFunc(lines, func(line int) bool {
		_, isExecutable := ran[line]
		return known && !isExecutable
	})
	return len(lines), slices.DeleteFunc(lines, func(line int) bool { return ran[line] }), err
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
