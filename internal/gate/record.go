package gate

import (
	"path"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
)

// recordCheck lets a record go without validation only because it holds nothing
// that a build or a test runner would pick up.
var recordCheck = check{of: []Kind{Record}, conclude: func(c Candidate, _ *Facts, v *Verdict) {
	var found []guard.Finding
	for _, edit := range c.Edits {
		finding := guard.Finding{Path: edit.Path, Line: 1, Rule: "record"}
		switch {
		case !strings.HasPrefix(edit.Path, c.Subdir+c.Migration+"/"):
			finding.Message = "it was changed too, which a migration's record cannot hold"
		case edit.New != git.Entry{} && !(edit.New.Regular() && mayBeRecorded(edit.Path)):
			finding.Message = "a migration may hold documents only; put it in a Markdown file, as a code block"
		default:
			continue
		}
		found = append(found, finding)
	}
	v.find(found, "")
}}

func mayBeRecorded(file string) bool {
	switch name := strings.ToLower(path.Base(file)); path.Ext(name) {
	case ".md", ".markdown", ".rst", ".adoc":
		return true
	case ".txt": // pytest runs test*.txt as doctests.
		return !strings.HasPrefix(name, "test")
	case ".json":
		return name == "manifest.json" || path.Base(path.Dir(file)) == ".planning"
	}
	return false
}

// ownDocument reports whether a phase may edit file: anything of its migration
// but the driver's own records, which hold what a person approved.
func (c Candidate) ownDocument(file string) bool {
	inside, is := strings.CutPrefix(file, c.Subdir+c.Migration+"/")
	return c.Kind == Phase && is && !strings.HasPrefix(inside, ".planning/")
}
