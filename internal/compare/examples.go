package compare

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file reads the examples in the documentation of Python and JavaScript. They show uses that are meant,
// and often that no test has, which is where a slip gets past the tests.

var (
	isManual = text.Regexp(`(?i)^(readme|docs?/([\w-]+/)?[\w-]+)\.(md|markdown|rst)$`)
	// tellsOfPast matches the documents whose examples may be of other versions.
	tellsOfPast = text.Regexp(`(?i)change|history|release|migrat|upgrad|news`)
	fenced      = text.Regexp("(?ms)^[ \t]*```[ \t]*(\\w*)[^\n]*\n(.*?)^[ \t]*```")
	// indented matches a literal block of reStructuredText.
	indented = text.Regexp(`(?m)::[ \t]*(\w*)\n\n((?:[ \t]+.*\n|\n)+)`)
	prompted = text.Regexp(`(?m)^[ \t]*(?:>>>|\.\.\.) (.*\n)`)
	tagged   = text.Regexp(`(?s)@example[^\n]*\n(.*?)(?:\* *@|\*/)`)
	starred  = text.Regexp("(?m)^[ \t]*\\*( *```\\w*| ?)")

	namesLanguage = map[source.Language][]string{source.Python: {"", "python", "python3", "py", "pycon"}, source.JavaScript: {"", "js", "javascript", "mjs", "cjs", "ts", "typescript"}}
)

// addExamples takes the code that the unit calls, on the old side.
func (c *comparison) addExamples(u *unit, code []*source.File) {
	const mostManuals, most = 12, 300
	manuals := slices.DeleteFunc(slices.Clone(c.files[oldSide]), func(f git.TreeFile) bool {
		name, isOurs := strings.CutPrefix(f.Path, c.Subdir)
		return !isOurs || !f.Regular() || !isManual().MatchString(name) || tellsOfPast().MatchString(name)
	})
	manuals = manuals[:min(len(manuals), mostManuals)]
	blobs, _ := c.read(manuals) // One that cannot be read has no examples.
	var series [][]string
	for _, f := range manuals {
		series = append(series, examplesInManual(blobs[f.ID], u.language))
	}
	for _, f := range code {
		series = append(series, examplesInCode(f))
	}
	if u.language == source.JavaScript {
		importLocally(series, c.packageName())
	}
	left := most
	for _, examples := range series {
		examples = examples[:min(len(examples), left)]
		u.scenes, left = append(u.scenes, scenesOfExamples(examples, u.language, c.Scope)...), left-len(examples)
		for _, example := range examples {
			u.literals.all = append(u.literals.all, usable(exampleFile(example, u.language).Literals(0, len(example)))...)
		}
	}
	slices.SortStableFunc(u.scenes, nearerFirst)
}

// importLocally has examples of JavaScript import the project as its tests do.
func importLocally(series [][]string, name string) {
	asLocal := strings.NewReplacer(`'`+name+`'`, `'..'`, `"`+name+`"`, `'..'`, "import * as ", "import ")
	for _, examples := range series {
		for i, example := range examples {
			examples[i] = asLocal.Replace(example)
		}
	}
}

func exampleFile(example string, language source.Language) *source.File {
	return source.Read(either(language == source.Python, "example.py", "example.ts"), example)
}

var importedAs = text.Regexp(`import (?:\w+\.)*(\w+) as (\w+)`)

// isForeign reports whether an example calls a namesake of an entry on something else than its module or
// class, as one does that sets the project against another.
func (p *player) isForeign(holder string, e *entry) bool {
	return p.aliases != nil && e != nil && !slices.Contains(plainWords().FindAllString(e.Name, -1), cmp.Or(p.aliases[holder], holder))
}

// scenesOfExamples lets each use what those before it have made.
func scenesOfExamples(examples []string, language source.Language, scope *Scope) (scenes []*scene) {
	var earlier *stage
	aliases := map[string]string{}
	for _, m := range importedAs().FindAllStringSubmatch(strings.Join(examples, "\n"), -1) {
		aliases[m[2]] = m[1]
	}
	for _, example := range examples {
		whole := &source.Sketch{Form: source.Func, Items: exampleFile(example, language).Sketch()}
		scenes = append(scenes, &scene{test: whole, stage: newStage(earlier), nearness: nearnessOf(whole, scope), aliases: aliases})
		earlier = newStage(earlier)
		earlier.read(whole.Items)
		earlier.hooks = nil
	}
	return scenes
}

// packageName gives what the examples of JavaScript import the project as.
func (c *comparison) packageName() string {
	var manifest struct{ Name string }
	found := slices.DeleteFunc(slices.Clone(c.files[oldSide]), func(f git.TreeFile) bool { return f.Path != path.Join(c.Subdir, "package.json") })
	blobs, _ := c.read(found)
	for _, content := range blobs {
		json.Unmarshal([]byte(content), &manifest)
	}
	return cmp.Or(manifest.Name, "..")
}

func examplesInManual(manual string, language source.Language) (examples []string) {
	manual = strings.ReplaceAll(manual, "\r\n", "\n") + "\n"
	blocks := fenced().FindAllStringSubmatch(manual, -1)
	if blocks == nil {
		blocks = indented().FindAllStringSubmatch(manual, -1)
		// A session needs no mark before it there.
		if examples = sessionsIn(manual); examples != nil {
			blocks = slices.DeleteFunc(blocks, func(m []string) bool { return prompted().MatchString(m[2]) })
		}
	}
	for _, m := range blocks {
		if !slices.Contains(namesLanguage[language], strings.ToLower(m[1])) {
			continue
		} else if language == source.Python && prompted().MatchString(m[2]) && strings.Contains(m[2], ">>>") {
			examples = append(examples, typedIn(m[2]))
		} else {
			examples = append(examples, dedented(strings.TrimLeft(m[2], "\n")))
		}
	}
	return examples
}

func examplesInCode(f *source.File) (examples []string) {
	if f.Language == source.Python {
		return sessionsIn(f.Content)
	}
	for _, m := range tagged().FindAllStringSubmatch(f.Content, -1) {
		examples = append(examples, starred().ReplaceAllString(m[1], ""))
	}
	return examples
}

var betweenSessions = text.Regexp(`"""|'''|\n\n[^\s>]`)

// sessionsIn gives what is typed at Python's prompt in each docstring or passage.
func sessionsIn(document string) (sessions []string) {
	for _, part := range betweenSessions().Split(document, -1) {
		if strings.Contains(part, ">>> ") {
			sessions = append(sessions, typedIn(part+"\n"))
		}
	}
	return sessions
}

func typedIn(session string) string {
	var typed strings.Builder
	for _, m := range prompted().FindAllStringSubmatch(session, -1) {
		typed.WriteString(m[1])
	}
	return typed.String()
}
