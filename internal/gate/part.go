package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/internal/validation"
)

// partCheck refuses a change to a part of the project that has tests of its own, which
// a command that we chose leaves out. One that the user chose is their affair.
var partCheck = check{of: landing, examine: examineParts, conclude: func(_ Candidate, f *Facts, v *Verdict) { v.find(f.leftOut, "") }}

func examineParts(_ context.Context, c Candidate, l Lab, f *Facts) error {
	if !c.Detected || f.code.Cosmetic {
		return nil
	}
	project, lifted, tests := &projectView{trees: l, before: c.Base}, c.lifted(c.Approved), f.validation.All()
	read := func(path string) (string, bool) { return project.Before(c.Subdir + path) }
	for _, edit := range c.Edits {
		part, found := validation.PartOf(strings.TrimPrefix(edit.Path, c.Subdir), read)
		if !found || source.IsDocument(edit.Path) || lifted.Covers(edit.Path) || strings.Contains("/"+edit.Path, "/testdata/") || part.IsRunBy(c.Command, read) {
			continue
		}
		seen := f.validation.Reached[suite.Place{Path: edit.Path, Function: suite.WholeFile}] || slices.ContainsFunc(tests, func(t suite.Test) bool {
			return (t.Language == source.LanguageOf(edit.Path) || !guard.IsSource(edit.Path)) && strings.HasPrefix(t.File+"/", c.Subdir+part.Dir)
		})
		if !seen {
			f.leftOut = append(f.leftOut, guard.Finding{Path: edit.Path, Line: 1, Rule: "not-validated", Message: fmt.Sprintf(
				"the detected `%s` leaves out this part of the project; pass --validation-command %s", c.Command, text.ShellQuote(c.Command+" && "+part.String()))})
		}
	}
	return project.err
}
