package compare

import (
	"go/ast"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file gives code the input that it takes from the environment.

const setArguments = "setCommandLine"

var readsVariables = text.Regexp(`\b(environ|getenv|process\.env)\b`)

func (e *entry) setsVariable() bool {
	return slices.Contains([]string{"os.Setenv", "zzdriver.environment:setenv", "process:setEnv"}, e.Name)
}

// environmentReads has a file of Go's tell its driver of the variables that it asks for. Their names are
// often put together, as from a prefix and a struct's tags.
func environmentReads(f *source.File) (wrappers []insertion) {
	if f.Language != source.Go || !strings.Contains(f.Content, `"os"`) {
		return nil
	}
	for _, file := range parseAll([]*source.File{f}) {
		ast.Inspect(file, func(node ast.Node) bool {
			if s, is := node.(*ast.SelectorExpr); is {
				start, end := int(s.Pos()-file.FileStart), int(s.End()-file.FileStart)
				if name := f.Content[start:end]; name == "os.Getenv" || name == "os.LookupEnv" {
					wrappers = append(wrappers, insertion{start, "zzdriver." + s.Sel.Name + "("}, insertion{end, ")"})
				}
			}
			return true
		})
	}
	return wrappers
}

// setVariables sets a few of those that step i has asked for, before it.
func (g *generator) setVariables(i int) bool {
	asked, at := g.program[i].asked, slices.IndexFunc(g.catalogue.setters, (*entry).setsVariable)
	if len(asked) == 0 || at < 0 {
		return false
	}
	e := g.catalogue.setters[at]
	g.insertAt(i, func() {
		// A name that is asked for next is often the one to fall back on.
		from := g.IntN(len(asked))
		for _, name := range asked[from:min(from+1+g.IntN(2), len(asked))] {
			g.entry, g.cursor = e, g.Int()
			content := either(g.chance(15), "", g.freshText())
			g.call(e, nil, map[*parameter]value{e.Parameters[0]: textValue(name), e.Parameters[1]: textValue(content)}, 1)
		}
	})
	return true
}
