package compare

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/text"
)

// This file implements a Go package's interfaces as a caller would, with a callback for each method.

// hasLaws matches methods whose answers must fit one another, or move on. Code that is right may do
// anything with one that answers by a table.
var hasLaws = text.Regexp(`^(Less|Len|Swap|Compare|Cmp|Equal|Hash|Sum|Read|Write|Seek|Peek|Scan|Next|HasNext|Error)$`)

// standIn is what the registry needs for one: a line each at its top and in its init, and their imports.
type standIn struct {
	declaration, maker string
	imports            []string
}

func standInsFor(file *ast.File) (all []standIn) {
	for _, declaration := range file.Decls {
		group, _ := declaration.(*ast.GenDecl)
		for _, spec := range cmp.Or(group, &ast.GenDecl{}).Specs {
			if named, is := spec.(*ast.TypeSpec); is && named.TypeParams == nil {
				if methods := methodsToStandInFor(named); methods != nil {
					all = append(all, newStandIn(file, named.Name.Name, methods))
				}
			}
		}
	}
	return all
}

// methodsToStandInFor gives nil for a type that is no interface, or that a table cannot serve.
func methodsToStandInFor(named *ast.TypeSpec) []*ast.Field {
	const most = 20
	declared, is := named.Type.(*ast.InterfaceType)
	if !is || len(declared.Methods.List) > most || slices.ContainsFunc(declared.Methods.List, func(m *ast.Field) bool {
		return m.Names == nil || !m.Names[0].IsExported() || hasLaws().MatchString(m.Names[0].Name) ||
			slices.ContainsFunc(identifier().FindAllString(types.ExprString(m.Type), -1), func(word string) bool { return word == named.Name.Name || word == "chan" })
	}) {
		return nil
	}
	return declared.Methods.List
}

// newStandIn gives the type one public field, for code that works by reflection.
func newStandIn(file *ast.File, name string, methods []*ast.Field) (s standIn) {
	var fields, names, bodies []string
	for i, m := range methods {
		signature := m.Type.(*ast.FuncType)
		var parameters, args []string
		for j, of := range typesIn(signature.Params) {
			parameters = append(parameters, fmt.Sprintf("a%d %s", j, of))
			args = append(args, fmt.Sprintf("a%d%s", j, either(strings.HasPrefix(of, "..."), "...", "")))
		}
		results := typesIn(signature.Results)
		spelled := fmt.Sprintf("(%s) (%s)", strings.Join(parameters, ", "), strings.Join(results, ", "))
		fields, names = append(fields, fmt.Sprintf("m%d func%s", i, spelled)), append(names, fmt.Sprint("m", i))
		bodies = append(bodies, fmt.Sprintf("func (s *zz%s) %s%s { %ss.m%d(%s) }", name, m.Names[0].Name, spelled, either(results == nil, "", "return "), i, strings.Join(args, ", ")))
	}
	s.declaration = fmt.Sprintf("type zz%s struct { StandIn int; %s }; %s", name, strings.Join(fields, "; "), strings.Join(bodies, "; "))
	s.maker = fmt.Sprintf(`zzdriver.Maker("standInFor%s", func(%s) %[1]s { return &zz%[1]s{1, %[3]s} })`, name, strings.Join(fields, ", "), strings.Join(names, ", "))
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if alias := cmp.Or(spec.Name, &ast.Ident{Name: path.Base(importPath)}).Name; slices.Contains(packagePrefix().FindAllString(s.maker, -1), alias+".") {
			s.imports = append(s.imports, fmt.Sprintf("import %s %q", alias, importPath))
		}
	}
	return s
}

var packagePrefix = text.Regexp(`\w+\.`)

// typesIn has one for each parameter or result. list may be nil.
func typesIn(list *ast.FieldList) (all []string) {
	for _, f := range cmp.Or(list, &ast.FieldList{}).List {
		all = append(all, slices.Repeat([]string{types.ExprString(f.Type)}, max(len(f.Names), 1))...)
	}
	return all
}
