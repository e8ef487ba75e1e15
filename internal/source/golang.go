package source

import (
	"go/ast"
	"go/build"
	"go/parser"
	gotoken "go/token"
	"io"
	"path"
	"slices"
	"sort"
	"strings"
)

// readGo finds the functions, and gives a way to split the other tokens.
func (f *File) readGo() func([]token) []*statement {
	parsed, _ := parser.ParseFile(gotoken.NewFileSet(), f.Path, f.Content, parser.SkipObjectResolution) // What parsed is still there.
	f.importsC = slices.ContainsFunc(parsed.Imports, func(s *ast.ImportSpec) bool { return s.Path.Value == `"C"` })
	offset := func(p gotoken.Pos) int { return min(max(int(p)-1, 0), len(f.Content)) }
	var declared []*statement
	var ends []int
	grouping := map[int]bool{}
	ast.Inspect(parsed, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if n.Body != nil {
				f.Functions = append(f.Functions, &Function{Name: n.Name.Name, Owner: receiver(n), Start: offset(n.Pos()), Body: offset(n.Body.Lbrace + 1), End: offset(n.End())})
			}
		case *ast.FuncLit:
			f.Functions = append(f.Functions, &Function{Start: offset(n.Pos()), Body: offset(n.Body.Lbrace + 1), End: offset(n.End())})
		}
		return true
	})
	for _, declaration := range parsed.Decls {
		if group, is := declaration.(*ast.GenDecl); is {
			grouping[offset(group.TokPos)], grouping[offset(group.Lparen)], grouping[offset(group.Rparen)] = true, true, true
			for _, s := range declarations(group) {
				declared, ends = append(declared, &s.statement), append(ends, offset(s.end))
			}
		}
	}
	return func(tokens []token) []*statement {
		rest := &statement{}
		for _, t := range tokens {
			switch i := sort.SearchInts(ends, t.offset+1); {
			case grouping[t.offset] && t.offset > 0: // Grouping is no change.
			case t.kind == obeyed, t.offset < offset(parsed.Name.End()), i == len(ends):
				rest.tokens = append(rest.tokens, t)
			default:
				declared[i].tokens = append(declared[i].tokens, t)
			}
		}
		return append(declared, rest)
	}
}

type goDeclaration struct {
	statement
	end gotoken.Pos
}

// declarations keeps constants that count with iota together, since each one's
// value depends on those before it.
func declarations(group *ast.GenDecl) (all []*goDeclaration) {
	for _, spec := range group.Specs {
		d := &goDeclaration{end: spec.End()}
		switch s := spec.(type) {
		case *ast.ImportSpec:
			// The compiler notices the loss of any import but a blank one.
			if d.imports = true; s.Name == nil {
				d.names = []string{path.Base(strings.Trim(s.Path.Value, `"`))}
			} else if s.Name.Name != "_" {
				d.names = []string{s.Name.Name}
			}
		case *ast.TypeSpec:
			d.names = []string{s.Name.Name}
		case *ast.ValueSpec:
			if group.Tok == gotoken.CONST && len(s.Values) == 0 && len(all) > 0 {
				d, all = all[len(all)-1], all[:len(all)-1]
			}
			d.end = spec.End()
			for _, name := range s.Names {
				d.names = append(d.names, name.Name)
			}
		}
		all = append(all, d)
	}
	return all
}

func receiver(fn *ast.FuncDecl) (name string) {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		ast.Inspect(fn.Recv.List[0].Type, func(node ast.Node) bool {
			if id, is := node.(*ast.Ident); is && name == "" {
				name = id.Name
			}
			return name == ""
		})
	}
	return name
}

// Built reports whether this platform builds a Go file with no further tags.
func (f *File) Built() bool {
	context := build.Default
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(f.Content)), nil }
	built, _ := context.MatchFile(path.Split(f.Path))
	return built
}

// Package is the name of a Go file's.
func (f *File) Package() string {
	clause := f.Content[:f.AfterPackageClause()]
	return clause[strings.LastIndexAny(clause, " \t")+1:]
}

// AfterPackageClause is the offset at which an import may be added to a Go file.
func (f *File) AfterPackageClause() int {
	for i, t := range f.tokens {
		if t.is("package") && i+1 < len(f.tokens) {
			return f.tokens[i+1].end()
		}
	}
	return 0
}
