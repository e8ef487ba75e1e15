package compare

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file has JavaScript's tests rerun. Each file becomes one function, which its driver calls anew for
// each rerun, so that its tables and plain scripts are varied too.

// scriptRehearsal gives u with drivers that load some tests, which it writes beside their originals.
func (c *comparison) scriptRehearsal(u *unit, tests []*source.File) (*unit, error) {
	rehearsed, private := *u, c.Scope.declaredPrivate()
	rehearsed.marked = &foundTests{}
	for _, f := range tests {
		name, code := path.Join(path.Dir(f.Path), "zzrerun."+path.Base(f.Path)), rehearsed.marked.rewritten(f, private)
		for side := range rehearsed.launches {
			s := &rehearsed.launches[side].setup
			s.Tree, s.Tests = filepath.Join(s.Root, c.Subdir), append(s.Tests, module{Path: name, Name: f.Path})
			if err := writeInside(s.Root, name, code); err != nil {
				return nil, fmt.Errorf("cannot copy the tests: %w", err)
			}
		}
	}
	return &rehearsed, nil
}

func writeInside(dir, name, content string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.WriteFile(name, []byte(content), 0o600)
}

var (
	isRunner = text.Regexp(`^(node:test|tape|tap|ava|brittle|vitest|uvu|mocha|@jest/globals|bun:test)$`)
	isJudge  = text.Regexp(`^((node:|power-|uvu/)?assert(/strict)?|chai(-[a-z-]+|/.*)?|should|expect(\.js)?|unexpected|must)$`)
)

// standInFor gives the code that takes a module's place, or "".
func standInFor(module string) string {
	if isRunner().MatchString(module) {
		return "__runner.test"
	}
	return either(isJudge().MatchString(module), "__runner.assert", "")
}

// rewritten notes the inputs and spots of a file as it goes.
func (found *foundTests) rewritten(f *source.File, hidden []string) string {
	// Of two at one offset, an end comes before a start, an outer start before an inner, and an inner end before an outer.
	type edit struct {
		from, to, order int
		code            string
	}
	var edits []edit
	var imports, standIns strings.Builder
	for i, m := range f.Marks(hidden) {
		code := f.Content[m.Start:m.End]
		replace := func(with string) { edits = append(edits, edit{m.Start, m.End, 0, with}) }
		wrap := func(before, after string) {
			edits = append(edits, edit{m.Start, m.Start, -i - 1, before}, edit{m.End, m.End, i - 1<<30, after})
		}
		switch standIn := standInFor(m.Text); m.Role {
		case source.TextInput, source.NumberInput, source.FlagInput:
			wrap(fmt.Sprintf(" __input(%d, ", len(found.Inputs)), ")")
			found.Inputs = append(found.Inputs, foundInput{m.Line, code, constantOf(m, code)})
		case source.Step:
			wrap(fmt.Sprintf("for (let __turns = __input(%d, 1); __turns > 0; __turns--) ", len(found.Inputs)), "")
			found.Inputs = append(found.Inputs, foundInput{Line: m.Line})
		case source.Result, source.Passed, source.Returned:
			wrap(fmt.Sprintf(" %s(%d, ", either(m.Role == source.Returned, "__judge", "__look"), len(found.Spots)), ")")
			found.Spots = append(found.Spots, foundSpot{m.Line, text.Truncate(code, 200), m.Role != source.Passed})
		case source.PrivateMember:
			replace(either(code[0] == '?', "?.", "") + "[__stop()]")
		case source.Opened:
			wrap(" __open(", ")")
		case source.Forbidden:
			replace("__stop()")
		case source.Require:
			replace(cmp.Or(standIn, code))
		case source.Export:
			replace(";")
		case source.Import:
			if replace(";"); standIn == "" {
				imports.WriteString(code + ";\n")
				continue
			}
			for _, b := range m.Bindings {
				fmt.Fprintf(&standIns, "const %s = %s[%q];", b.Local, standIn, cmp.Or(b.Exported, "default"))
			}
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(a.from-b.from, a.order-b.order) })
	var body strings.Builder
	done := len(scriptHead().FindString(f.Content))
	for _, e := range edits {
		body.WriteString(f.Content[done:max(done, e.from)] + e.code)
		done = max(done, e.to)
	}
	return fmt.Sprintf("%s__offer((console) => {%s return async function () {\n%s%s\n}})\n", &imports, &standIns, &body, f.Content[done:])
}

// scriptHead matches what only a file may begin with.
var scriptHead = text.Regexp(`^\x{feff}?(#!.*)?`)

func constantOf(m source.Mark, code string) *value {
	v := textValue(escapeRawBytes(m.Text))
	if m.Role == source.NumberInput {
		v = numberValue(strings.Join(strings.Fields(code), ""))
	} else if m.Role == source.FlagInput {
		v = value{Kind: boolKind, Text: code}
	}
	return &v
}
