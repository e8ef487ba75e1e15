package compare

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
)

// This file takes the types with which a Go package's tests implement its interfaces. They keep the
// laws of those, which no table of answers does.

// declaration is one at the top of a test file, as the package itself would have to spell it.
type declaration struct {
	code string
	// uses are the names in it, and imports the lines that it needs.
	uses, imports []string
	// isUsable says that it needs nothing but the package and the standard library.
	isUsable bool
}

// testDeclarations has, by name, a declaration and then its methods.
type testDeclarations map[string][]declaration

// testsTypes gives an addition for each type that a caller could have written, and that the package may ask for.
func testsTypes(own, tests []*source.File, importPath string) (all []addition) {
	const most = 40
	private, asked := map[string]bool{}, map[string]bool{}
	for _, file := range parseAll(own) {
		ast.Inspect(file, func(node ast.Node) bool {
			if declared, is := node.(*ast.InterfaceType); is {
				for _, m := range declared.Methods.List {
					asked[nameOfField(m)] = true
				}
			}
			return true
		})
		for _, d := range file.Decls {
			for _, name := range declaredNames(d) {
				private[name] = !token.IsExported(name)
			}
		}
	}
	declared, implements := testDeclarations{}, map[string]bool{}
	for _, f := range tests {
		for _, file := range parseAll([]*source.File{f}) {
			for _, d := range file.Decls {
				if fn, is := d.(*ast.FuncDecl); is && fn.Recv != nil && len(fn.Recv.List) > 0 && (asked[fn.Name.Name] || converting().MatchString(fn.Name.Name)) {
					implements[receiverName(fn)] = true
				}
				declared.add(d, file, f.Content, importPath)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(implements)) {
		if a, ok := declared.needed(name, private); ok && len(all) < most {
			a.registration = fmt.Sprintf("zzdriver.CallersType((*%s)(nil))", name)
			all = append(all, a)
		}
	}
	return all
}

func nameOfField(f *ast.Field) string {
	if f.Names == nil {
		return ""
	}
	return f.Names[0].Name
}

func receiverName(method *ast.FuncDecl) string {
	return identifier().FindString(types.ExprString(method.Recv.List[0].Type))
}

// declaredNames gives none for a method.
func declaredNames(d ast.Decl) (names []string) {
	switch d := d.(type) {
	case *ast.FuncDecl:
		return either(d.Recv == nil, []string{d.Name.Name}, nil)
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, s.Name.Name)
			case *ast.ValueSpec:
				for _, name := range s.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

func (all testDeclarations) add(d ast.Decl, file *ast.File, content, importPath string) {
	own := declaration{code: content[d.Pos()-1 : d.End()-1], isUsable: true}
	ast.Inspect(d, own.noteUses)
	for alias, imported := range importsBy(file, own.code) {
		if imported == importPath {
			own.code = regexp.MustCompile(`(^|[^\w.])`+regexp.QuoteMeta(alias)+`\.([A-Z])`).ReplaceAllString(own.code, "$1$2")
			continue
		}
		first, _, _ := strings.Cut(imported, "/")
		own.imports, own.isUsable = append(own.imports, importLine(alias, imported)), own.isUsable && first != "testing" && !strings.Contains(first, ".")
	}
	names := declaredNames(d)
	if fn, is := d.(*ast.FuncDecl); is && fn.Recv != nil && len(fn.Recv.List) > 0 {
		names = []string{receiverName(fn)}
	} else if group, is := d.(*ast.GenDecl); is && group.Tok == token.VAR && strings.Count(own.code, "\n") > 1 {
		own.isUsable = false // It would be worked out before any call, and may need the tests' files.
	}
	for _, name := range names {
		all[name] = append(all[name], own)
	}
}

// noteUses leaves out the names of fields and parameters, as far as syntax tells them.
func (d *declaration) noteUses(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.Ident:
		d.uses = append(d.uses, n.Name)
	case *ast.SelectorExpr:
		ast.Inspect(n.X, d.noteUses)
		return false
	case *ast.Field:
		ast.Inspect(n.Type, d.noteUses)
		return false
	case *ast.KeyValueExpr:
		ast.Inspect(n.Value, d.noteUses)
		return false
	}
	return true
}

// needed gathers a type and all that it leads to. It fails on what no caller could have written.
func (all testDeclarations) needed(name string, private map[string]bool) (a addition, ok bool) {
	const most = 60
	for names, i := []string{name}, 0; i < len(names); i++ {
		for _, d := range all[names[i]] {
			if !d.isUsable || len(names) > most || slices.ContainsFunc(d.uses, func(used string) bool { return private[used] }) {
				return a, false
			}
			a.declarations, a.imports = append(a.declarations, d.code), append(a.imports, d.imports...)
			for _, used := range d.uses {
				// The tests' own min must not take the place of the language's.
				if all[used] != nil && used != "_" && types.Universe.Lookup(used) == nil && !slices.Contains(names, used) {
					names = append(names, used)
				}
			}
		}
	}
	return a, true
}
