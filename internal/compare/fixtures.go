package compare

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file gives calls the files that they read. Those of the tests are often the only documents
// that get far into a parser.

// fixture is a file of the tests that is no code.
type fixture struct{ path, content string }

var (
	inFixtures = text.Regexp(`(?i)(^|/)_*(tests?|specs?|test[-_]?(data|files)|fixtures?)_*/`)
	namesFile  = text.Regexp(`(?i)^(.*path|.*file(_?name)?|fn|fname|src)s?$`)
)

// fixturesOf gives some of at most a size from the directories of some tests, and first those that they name.
func (c *comparison) fixturesOf(tests []*source.File, most, largest int) (all []fixture) {
	const mostLookedAt = 1000
	quoted := map[[2]string]bool{}
	quotes := func(test *source.File, name string) bool {
		key := [2]string{test.Path, name}
		if _, isKnown := quoted[key]; !isKnown {
			quoted[key] = strings.Contains(test.Content, `"`+name+`"`) || strings.Contains(test.Content, `"`+name+"/")
		}
		return quoted[key]
	}
	files := slices.DeleteFunc(slices.Clone(c.files[oldSide]), func(f git.TreeFile) bool {
		return !f.Regular() || f.Size > largest || !slices.ContainsFunc(tests, func(test *source.File) bool {
			below, isBelow := strings.CutPrefix("/"+f.Path, strings.TrimSuffix(path.Join("/", path.Dir(test.Path)), "/")+"/")
			dir, _, _ := strings.Cut(below, "/")
			return isBelow && source.LanguageOf(f.Path) != test.Language && (inFixtures().MatchString(f.Path) || quotes(test, dir))
		})
	})
	files = files[:min(len(files), mostLookedAt)]
	isNamed := map[string]bool{}
	for _, f := range files {
		isNamed[f.Path] = slices.ContainsFunc(tests, func(test *source.File) bool { return strings.Contains(test.Content, path.Base(f.Path)) })
	}
	slices.SortStableFunc(files, func(a, b git.TreeFile) int { return oneIf(isNamed[b.Path]) - oneIf(isNamed[a.Path]) })
	files = files[:min(len(files), most)]
	blobs, _ := c.read(files) // One that cannot be read is empty.
	for _, f := range files {
		all = append(all, fixture{f.Path, escapeRawBytes(blobs[f.ID])})
	}
	return all
}

// addFixtures takes the small files whole. Go's tests are not watched as they run, so it also takes the
// cases from their tables in larger ones: the texts in JSON, and the lines of the rest.
func (c *comparison) addFixtures(u *unit) {
	const mostWhole, mostTables, largestTable, mostCases, longestCase = 100, 30, 200_000, 200, 300
	l := u.literals
	if l.fixtures = c.fixturesOf(l.tests, mostWhole, longestText); u.language != source.Go {
		return
	}
	for _, f := range c.fixturesOf(l.tests, mostTables, largestTable) {
		cases := strings.Split(f.content, "\n")
		if path.Ext(f.path) == ".json" {
			cases = textsInJSON(f.content)
		}
		cases = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(cases))), func(s string) bool { return len(s) > longestCase })
		for i := 0; i < len(cases); i += 1 + len(cases)/mostCases {
			l.cases = append(l.cases, cases[i])
		}
	}
}

func textsInJSON(document string) (texts []string) {
	for decoder := json.NewDecoder(strings.NewReader(document)); ; {
		token, err := decoder.Token()
		if err != nil {
			return texts
		} else if s, isText := token.(string); isText {
			texts = append(texts, s)
		}
	}
}

// fixtureAt gives the one that a test means by a path, or else one of the same name.
func (g *generator) fixtureAt(file string) (_ fixture, found bool) {
	var namesakes []fixture
	name := path.Base(file)
	for _, f := range g.literals.fixtures {
		if !strings.HasSuffix(f.path, name) || path.Base(f.path) != name {
			continue
		} else if strings.HasSuffix("/"+file, "/"+f.path) {
			return f, true
		}
		namesakes = append(namesakes, f)
	}
	return pick(g.dice, namesakes), len(namesakes) > 0
}

// furnish has the program write each fixture that it names, and use that. Its content can then be varied.
func (g *generator) furnish() {
	if len(g.literals.fixtures) == 0 {
		return
	}
	written := g.program.files()
	write := step{Op: writeOp}
	for _, s := range g.program {
		for i, a := range s.Args {
			names := func(v value) bool {
				_, isWritten := written[v.Text]
				return (v.Kind == textKind || v.Kind == bytesKind) && !isWritten && len(v.Text) < 300 && (strings.Contains(v.Text, "/") || namesFile().MatchString(a.parameter.Name))
			}
			if isWrite(s) || !a.Value.contains(names) {
				continue
			}
			s.Args[i].Value = a.Value.rewritten(func(v value) value {
				if !names(v) {
					return v
				}
				if f, found := g.fixtureAt(v.Text); found {
					v.Text = path.Base(f.path)
					if content, isWritten := written[v.Text]; isWritten && content != f.content { // That is a namesake's.
						v.Text = strings.ReplaceAll(f.path, "/", "-")
					}
					if _, isWritten := written[v.Text]; !isWritten {
						written[v.Text], write.Args = f.content, append(write.Args, fileWith(v.Text, f.content))
					}
				}
				return v
			})
		}
	}
	if write.Args != nil {
		g.insertAt(0, func() { g.program = append(g.program, write) })
	}
}

func fileWith(name, content string) argument {
	return argument{textValue(content), name, &parameter{shape: &shape{Kind: textKind}}}
}

// files gives, by name, the content of those that a program writes.
func (p program) files() map[string]string {
	files := map[string]string{}
	for _, s := range p {
		for _, a := range either(isWrite(s), s.Args, nil) {
			files[a.Keyword] = a.Value.Text
		}
	}
	return files
}

// read gives what a test of Go's gets from a file. If it works out the name, any will do.
func (p *player) read(function string, file thing) thing {
	f, found := p.fixtureAt(file.value.Text)
	if !found {
		f = pick(p.dice, p.literals.fixtures)
	}
	if function == "ReadFile" {
		return textThing(f.content)
	}
	reader := p.named(&source.Sketch{Form: source.Member, Of: &source.Sketch{Text: "strings"}, Text: "NewReader"})
	return p.take(reader, thing{}, nil, []thing{textThing(f.content)})
}

// withFiles calls e on the sample files, with text of the project's own in them.
func (g *generator) withFiles(e *entry) program {
	g.begin(nil)
	g.entry, g.cursor = e, g.Int()
	content := g.freshText()
	for _, v := range pick(g.dice, e.calls) {
		if v.Kind == textKind && len(v.Text) > len(content) {
			content = v.Text
		}
	}
	if line, _, _ := strings.Cut(content, "\n"); g.chance(25) {
		content += "\n" + g.withWordChanged(line)
	}
	passed, files := map[*parameter]value{}, 0
	next := func() value {
		files++
		return textValue(sampleFiles[(files-1)%len(sampleFiles)])
	}
	for _, p := range e.Parameters {
		switch list := p.shape.listOption(); {
		case !namesFile().MatchString(p.Name):
			if p.shape.takesText() && !p.Optional && g.chance(50) { // It may name something in them.
				passed[p] = textValue(pick(g.dice, identifier().FindAllString(content, 20)))
			}
		case list != nil && list.elem.takesText():
			passed[p] = value{Kind: listKind, Type: list.Type, Items: []value{next(), next()}}
		case p.shape.takesText() || g.language != source.Go && !p.Rest && !strings.HasSuffix(p.Name, "_file"):
			passed[p] = next()
		}
	}
	write := step{Op: writeOp}
	// The second is like the first, so that they have keys or lines in common.
	for i, content := range []string{content, g.crossed(g.withWordChanged(content), g.freshText())}[:min(files, len(sampleFiles))] {
		write.Args = append(write.Args, fileWith(sampleFiles[i], content))
	}
	if g.program = (program{write}); files == 0 || !g.call(e, nil, passed, 0) {
		return nil
	}
	return g.observed()
}
