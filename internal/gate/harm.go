package gate

import (
	"context"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/glob"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/secret"
	"continuous-refactoring/internal/source"
)

// harmCheck looks for what no refactoring does, and no test would notice.
var harmCheck = check{of: landing, examine: examineHarm, conclude: func(_ Candidate, f *Facts, v *Verdict) {
	if f.harm != nil {
		v.find(f.harm.findings, "")
		v.Evidence.Undocumented = f.harm.undocumented
	}
}}

type harmFacts struct {
	findings     []guard.Finding
	undocumented []string
}

func examineHarm(_ context.Context, c Candidate, l Lab, f *Facts) error {
	f.harm = &harmFacts{}
	project, lifted := &projectView{trees: l, before: c.Base}, c.lifted(c.Approved)
	find := func(path string, line int, rule, message string) {
		if !lifted.Covers(path) {
			f.harm.findings = append(f.harm.findings, guard.Finding{Path: path, Line: line, Rule: rule, Message: message + "; --unprotect lifts that"})
		}
	}
	edits := slices.DeleteFunc(slices.Clone(c.Edits), func(e git.Edit) bool { return c.ownDocument(e.Path) })
	var generated []string
	var versions [][2]*source.File
	var written strings.Builder
	for _, edit := range edits {
		if !strings.HasPrefix(edit.Path, c.Subdir) {
			find(edit.Path, 1, "outside-project", "it is outside the project's directory, "+c.Subdir+", where validation runs")
		}
		if !edit.New.Regular() {
			continue
		}
		old, now := content(project.side(edit.Old)), *project.side(edit.New)
		if leak := c.secretIn(now+"\n"+edit.Path, project); leak != nil {
			find(edit.Path, lineOf(now+edit.Path, leak.Value), "secret", "it gains a value from "+leak.From)
		}
		if line := source.DamagedLine(old, now); line > 0 {
			find(edit.Path, line, "encoding", "characters outside ASCII, or line ends, are altered on lines that are otherwise untouched")
		}
		before, after := source.Read(edit.Path, old), source.Read(edit.Path, now)
		if line := source.PlaceholderLine(old, now, after); line > 0 && !source.IsDocument(edit.Path) {
			find(edit.Path, line, "placeholder", "a comment stands in for the code that was here; write all of the code out")
		}
		if project.isGenerated(edit.Path, old) {
			generated = append(generated, edit.Path)
		}
		if written.WriteString(now); before != nil {
			versions = append(versions, [2]*source.File{before, after})
		}
	}
	for _, v := range versions {
		if source.LosesDocumentation(v[0], v[1], written.String()) {
			f.harm.undocumented = append(f.harm.undocumented, v[0].Path)
		}
	}
	if len(generated) > 0 && !slices.ContainsFunc(edits, func(e git.Edit) bool { return !slices.Contains(generated, e.Path) && !source.IsDocument(e.Path) }) {
		find(generated[0], 1, "generated", "only generated files change, which the next generation would undo; change their source")
	}
	return project.err
}

// secretIn leaves out the values that the base has too, which are no secret.
func (t Terms) secretIn(content string, project *projectView) *secret.Secret {
	for _, found := range t.Secrets.In(content) {
		if paths, err := project.trees.Search(project.before, found.Value); err != nil || len(paths) == 0 {
			return &found
		}
	}
	return nil
}

func content(side *string) string {
	if side == nil {
		return ""
	}
	return *side
}

func lineOf(content, part string) int {
	return strings.Count(content[:strings.Index(content, part)], "\n") + 1
}

// isGenerated goes by a file's name, its first lines, and what git's attributes say.
func (p *projectView) isGenerated(path, content string) bool {
	attributes, _ := p.Before(".gitattributes")
	for line := range strings.Lines(attributes) {
		if fields := strings.Fields(line); slices.Contains(fields, "linguist-generated") || slices.Contains(fields, "linguist-generated=true") {
			if pattern := strings.TrimPrefix(fields[0], "/"); content != "" && glob.Compile(pattern, "**/"+pattern).Covers(path) {
				return true
			}
		}
	}
	return source.IsGenerated(path, content)
}
