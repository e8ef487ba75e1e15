// Package prompt owns what agents are told and how their answers are read. Each
// prompt is a struct whose String method gives its text, and the parser of its
// answer stands beside it.
//
// Deprecated: Only the driver needs this package, and its wording changes
// between releases. loop.DryRun gives a run's first prompt.
package prompt

import (
	"embed"
	"strings"
	"sync"
	"text/template"

	"continuous-refactoring/internal/text"
)

//go:embed templates/*.md
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"fence": text.Fence, "line": text.Line, "trim": strings.TrimSpace, "join": strings.Join, "path": listedPath,
	}).ParseFS(files, "templates/*.md"))
})

// listedPath keeps a file's name on its one line of a list.
func listedPath(path string) string { return strings.ReplaceAll(path, "\n", `\n`) }

func render(name string, data any) string {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name+".md", data); err != nil {
		panic(err) // The templates are fixed, and a test renders each.
	}
	return strings.ToValidUTF8(strings.TrimSpace(out.String()), "\ufffd") + "\n"
}

// Target is the work that a prompt is about.
type Target struct {
	Description string
	Files       []string
	// Scope is the user's instruction for this work.
	Scope string
}

// Gate is what an edit will be held to.
type Gate struct {
	// Validation is the command that must pass.
	Validation string
	// TestEdits is "forbid", "allow", or anything else for the usual rules.
	TestEdits string
	// Protected are further paths that are off limits, and Allowed the exceptions.
	Protected, Allowed []string
	MaxDiffLines       int
	MinCoverage        float64
	// MinEvidence is "", "tested" or "compared".
	MinEvidence string
	// Compared says that the old code and the new are called side by side.
	Compared bool
}

// Retry is why the previous try at the same work did not land.
type Retry struct {
	Role, Summary, Focus string
	// Output is the end of what the failing step printed.
	Output string
}
