package gate

import (
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/suite"
)

// levelCheck says in one word how well the change was checked, and holds it to --min-evidence.
var levelCheck = check{of: []Kind{Refactoring, Phase, Record}, conclude: concludeLevel}

func concludeLevel(c Candidate, f *Facts, v *Verdict) {
	if c.Kind == Record {
		v.Evidence.Level = evidence.Cosmetic
	}
	if !f.isGreen() {
		return
	}
	if f.code.Cosmetic {
		v.Evidence.Level = evidence.Cosmetic
		return
	}
	missed := slices.DeleteFunc(slices.Clone(f.code.Parts), func(p source.Part) bool { return f.ran(c, p) })
	reach := &evidence.Reach{NoTests: len(f.validation.Passed)+len(f.validation.Reached) == 0 && f.validation.Coverage == nil}
	for _, p := range f.code.Parts {
		reach.Functions += min(len(p.Functions), 1)
	}
	for _, p := range missed {
		reach.Functions -= min(len(p.Functions), 1)
		reach.Missed = append(reach.Missed, describe(p))
	}
	v.Evidence.Reach, v.Evidence.Level = reach, evidence.Unchecked
	// With --test-edits allow, nothing shows that no test was lost.
	if reach.Missed = slices.Compact(reach.Missed); len(missed) == 0 && !reach.NoTests && !(v.Evidence.Diff.TestsUnchecked && v.Evidence.Diff.EditsTests) {
		v.Evidence.Level = evidence.Tested
	}
	if o := f.comparison; o != nil && o.Witness != "" {
		v.Evidence.Level = evidence.Differs
		return
	} else if o != nil && o.Calls > 0 && len(o.Missed) == 0 && len(f.code.Parts) > 0 && o.Doubt == "" {
		v.Evidence.Level = evidence.Compared
	}
	if least := evidence.Level(c.Policy.MinEvidence); !v.Evidence.Level.Meets(least) {
		v.find(belowLevel(c, f, missed, v.Evidence), "")
	}
}

func describe(p source.Part) string {
	if p.File != nil && p.File.Language == source.Go && !p.File.Built() {
		return p.Path + " (this platform does not build it, or not without a tag)"
	}
	return p.String()
}

func belowLevel(c Candidate, f *Facts, untested []source.Part, shown evidence.Evidence) (found []guard.Finding) {
	below := fmt.Sprintf("the change is %s, below --min-evidence %s", shown.Level, c.Policy.MinEvidence)
	missed, form := untested, "no test is seen to run %s, so %s; add a test that does"
	if evidence.Level(c.Policy.MinEvidence) == evidence.Compared && f.comparison != nil {
		missed, form = f.comparison.Missed, "no generated call reached %s, so %s"
		below = strings.Join(append([]string{below}, f.comparison.Obstacles...), "; ")
	}
	for _, p := range missed {
		found = append(found, guard.Finding{Path: p.Path, Line: max(p.Line, 1), Rule: "evidence", Message: fmt.Sprintf(form, describe(p), below)})
	}
	if len(found) == 0 {
		return []guard.Finding{{Path: c.Edits[0].Path, Line: 1, Rule: "evidence", Message: below}}
	}
	return found
}

// ran reports whether a probe, or else the coverage report, shows that a part ran.
func (f *Facts) ran(c Candidate, p source.Part) bool {
	if p.File == nil && source.LanguageOf(p.Path) != "" {
		return false
	}
	covered := func(path string, lines []int) bool {
		if f.validation.Coverage == nil {
			return false
		}
		ran, _ := f.validation.Coverage.Lines(strings.TrimPrefix(path, c.Subdir))
		for line, did := range ran {
			if did && (lines == nil || slices.Contains(lines, line)) {
				return true
			}
		}
		return false
	}
	if len(p.Functions) > 0 {
		return slices.ContainsFunc(p.Functions, func(fn *source.Function) bool {
			// A script's report counts the line that defines a function as run.
			lines := slices.DeleteFunc(fn.BodyLines(), func(line int) bool { return line == fn.Line && isScript(fn.File) })
			return f.validation.Reached[suite.PlaceOf(fn)] || len(lines) > 0 && covered(fn.File.Path, lines)
		})
	}
	// Where functions cannot be told apart, every changed line must have run.
	missesLines := f.coverage != nil && slices.ContainsFunc(f.coverage.missed, func(m guard.Finding) bool { return m.Path == p.Path })
	return f.validation.Reached[suite.Place{Path: p.Path, Function: suite.WholeFile}] || covered(p.Path, nil) && !missesLines
}

func isScript(f *source.File) bool {
	return f.Language == source.Python || f.Language == source.JavaScript
}
