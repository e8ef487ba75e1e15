package gate

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/secret"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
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
	generated := 0
	for _, edit := range edits {
		if !strings.HasPrefix(edit.Path, c.Subdir) {
			find(edit.Path, 1, "outside-project", "it is outside the project's directory, "+c.Subdir+", where validation runs")
		}
		if !edit.New.Regular() {
			continue
		}
		old, now := content(project.side(edit.Old)), *project.side(edit.New)
		if leak := c.secretIn(now, project); leak != nil {
			find(edit.Path, lineOf(now, leak.Value), "secret", "it gains a value from "+leak.From)
		}
		if line := damagedLine(old, now); line > 0 {
			find(edit.Path, line, "encoding", "characters outside ASCII, or line ends, are altered on lines that are otherwise untouched")
		}
		before, after := source.Read(edit.Path, old), source.Read(edit.Path, now)
		if line := placeholderLine(old, now, after); line > 0 && !source.IsDocument(edit.Path) {
			find(edit.Path, line, "placeholder", "a comment stands in for the code that was here; write all of the code out")
		}
		if source.IsGenerated(edit.Path, old) {
			generated++
		}
		if before != nil && losesDocumentation(before, after) {
			f.harm.undocumented = append(f.harm.undocumented, edit.Path)
		}
	}
	if generated > 0 && generated == len(edits) {
		find(edits[0].Path, 1, "generated", "only generated files change, which the next generation would undo; change their source")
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

var (
	outsideASCII = text.Regexp(`[^\x00-\x3e\x40-\x7f]+`)
	// garbled matches UTF-8 that was read as Latin-1, and the sign for a lost character.
	garbled = text.Regexp(`[ÂÃ][\x{80}-\x{bf}]|â€|\x{fffd}`)
)

// damagedLine finds a line that was only re-encoded, or gives 0. An edit may take a
// character away on purpose, but does not garble it.
func damagedLine(old, now string) int {
	if strings.Contains(old, "\x00") {
		return 0
	}
	skeleton := func(line string) string {
		return outsideASCII().ReplaceAllString(strings.TrimRight(strings.ToValidUTF8(line, "?"), "\r\n"), "?")
	}
	was, stays := map[string]string{}, map[string]bool{}
	for line := range strings.Lines(now) {
		stays[line] = true
	}
	for line := range strings.Lines(old) {
		if !stays[line] {
			was[skeleton(line)] = line
		}
	}
	number, newEnds, firstNewEnd := 0, 0, 0
	for line := range strings.Lines(now) {
		number++
		before, known := was[skeleton(line)]
		switch a, b := strings.TrimRight(before, "\r\n"), strings.TrimRight(line, "\r\n"); {
		case !known:
		case a == b:
			if strings.HasSuffix(before, "\r\n") != strings.HasSuffix(line, "\r\n") {
				if newEnds++; firstNewEnd == 0 {
					firstNewEnd = number
				}
			}
		case utf8.ValidString(a) != utf8.ValidString(b), !utf8.ValidString(a), strings.Count(b, "?") > strings.Count(a, "?") && len(b) < len(a),
			len(garbled().FindAllString(b, -1)) > len(garbled().FindAllString(a, -1)):
			return number
		}
	}
	if newEnds > 0 && 2*newEnds >= strings.Count(old, "\n") {
		return firstNewEnd
	}
	return 0
}

var (
	placeholder = text.Regexp(`(?i)\b(rest|remainder) of (the |this |your )?(\w+ )?(file|code|function|method|class|module|implementation|logic|script)s?\b.*(\.\.\.|…|unchanged|same|here|omitted|as before|as is)|` +
		`(\.\.\.|…)\W*(the )?(rest|remainder|remaining|existing|other|previous|original|unchanged|same as)\b|` +
		`\b(rest|remaining \w+|existing code|everything else|other (functions|methods|code))( \w+)? (is |are |stays? |remains? )?(unchanged|the same|as before|omitted)|\bomitted for brevity|\bkeep (the )?existing code`)
	commentLine = text.Regexp(`^\s*(//|#|/\*|\*|--|<!--|;|\{/\*|\.\.\.|…)`)
)

// placeholderLine finds a new comment such as "rest unchanged" in a file that loses
// lines, or gives 0. file is nil for an unknown language.
func placeholderLine(old, now string, file *source.File) int {
	if strings.Count(now, "\n") > strings.Count(old, "\n") && old != "" {
		return 0
	}
	var comments []source.Comment
	if file != nil {
		comments = file.Comments
	}
	for i, line := range strings.Split(now, "\n") {
		if (file == nil || file.Language == source.Lines) && commentLine().MatchString(line) {
			comments = append(comments, source.Comment{Text: line, Line: i + 1})
		}
	}
	const longest = 120
	for _, c := range comments {
		if len(c.Text) <= longest && placeholder().MatchString(c.Text) && !strings.Contains(old, strings.TrimSpace(c.Text)) && (old != "" || strings.Contains(c.Text, "...")) {
			return c.Line
		}
	}
	return 0
}

// losesDocumentation reports whether most comments go while most code stays.
func losesDocumentation(before, after *source.File) bool {
	const least = 60
	measure := func(f *source.File) (comments, code int) {
		for _, c := range f.Comments {
			comments += len(c.Text)
		}
		return comments, len(f.Content) - comments
	}
	was, wasCode := measure(before)
	is, isCode := measure(after)
	return was >= least && 2*is*wasCode < was*min(isCode, wasCode) && 2*isCode > wasCode
}
