package compare

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// This file implements a Go package's interfaces as a caller would, with a callback for each method.

var (
	// hasLaws matches methods whose answers must fit one another, or move on. Code that is right may do
	// anything with one that answers by a table.
	hasLaws = text.Regexp(`^(Less|Len|Swap|Compare|Cmp|Equal|Hash|Sum|Read|Write|Seek|Peek|Scan|Next|HasNext|Error)$`)
	// converting matches those by which the standard library has a type write or read itself.
	converting = text.Regexp(`^((Unm|M)arshal(Text|JSON|Binary)|Unwrap)$`)
)

// written is an interface, and the file that spells it.
type written struct {
	file    *ast.File
	methods []*ast.Field
}

// standInsFor gives one for each of a package's interfaces that can have one, and one for all
// that its code asks any value for.
func standInsFor(files []*ast.File) (all []addition) {
	named := map[string]written{}
	for _, file := range files {
		for _, declaration := range file.Decls {
			group, _ := declaration.(*ast.GenDecl)
			for _, spec := range cmp.Or(group, &ast.GenDecl{}).Specs {
				if s, is := spec.(*ast.TypeSpec); is && s.TypeParams == nil {
					if declared, is := s.Type.(*ast.InterfaceType); is {
						named[s.Name.Name] = written{file, declared.Methods.List}
					}
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if ranked, ok := rankedStandIn(name, named[name].methods); ok {
			all = append(all, ranked)
		} else if named[name].answersByTable(name) {
			all = append(all, newStandIn(name, name, named[name]))
		}
	}
	if asked := assertedInterfaces(files, named); len(asked) > 1 {
		all = append(all, newStandIn("All", "*zzAll", asked...))
	}
	return all
}

// answersByTable takes the interface's own name, if it has one.
func (w written) answersByTable(name string) bool {
	const most = 20
	return len(w.methods) > 0 && len(w.methods) <= most && !slices.ContainsFunc(w.methods, func(m *ast.Field) bool {
		return !ast.IsExported(nameOfField(m)) || hasLaws().MatchString(nameOfField(m)) ||
			slices.ContainsFunc(identifier().FindAllString(types.ExprString(m.Type), -1), func(word string) bool { return word == name || word == "chan" })
	})
}

// assertedInterfaces gives those that the code looks for in a value.
func assertedInterfaces(files []*ast.File, named map[string]written) (asked []written) {
	for _, file := range files {
		ast.Inspect(file, func(node ast.Node) bool {
			var asserted []ast.Expr
			switch n := node.(type) {
			case *ast.TypeAssertExpr:
				asserted = either(n.Type == nil, nil, []ast.Expr{n.Type})
			case *ast.CaseClause:
				asserted = n.List
			}
			for _, t := range asserted {
				name := types.ExprString(t)
				w := named[name]
				if spelled, is := t.(*ast.InterfaceType); is {
					w = written{file, spelled.Methods.List}
				}
				if w.answersByTable(name) && !slices.ContainsFunc(asked, func(known written) bool { return known.methods[0] == w.methods[0] }) {
					asked = append(asked, w)
				}
			}
			return true
		})
	}
	return asked
}

// newStandIn gives the type one public field, for code that works by reflection. Of two methods of
// one name it has the first.
func newStandIn(name, result string, interfaces ...written) (a addition) {
	const most = 24
	var fields, names, taken []string
	for _, w := range interfaces {
		for _, m := range w.methods {
			if i := len(taken); !slices.Contains(taken, nameOfField(m)) && i < most {
				signature, body := standInMethod(m.Type.(*ast.FuncType), fmt.Sprint("s.m", i))
				fields, names, taken = append(fields, fmt.Sprintf("m%d func%s", i, signature)), append(names, fmt.Sprint("m", i)), append(taken, nameOfField(m))
				a.declarations = append(a.declarations, fmt.Sprintf("func (s *zz%s) %s%s { %s }", name, nameOfField(m), signature, body))
				for alias, imported := range importsBy(w.file, signature) {
					a.imports = append(a.imports, importLine(alias, imported))
				}
			}
		}
	}
	if slices.Contains(taken, "Unwrap") {
		a.declarations = append(a.declarations, fmt.Sprintf(`func (s *zz%s) Error() string { return "stand-in" }`, name))
	}
	a.declarations = append(a.declarations, fmt.Sprintf("type zz%s struct { StandIn int; %s }", name, strings.Join(fields, "; ")))
	a.registration = fmt.Sprintf(`zzdriver.StandIn(%q, %#v, func(%s) %s { return &zz%[1]s{1, %[5]s} })`, name, taken, strings.Join(fields, ", "), result, strings.Join(names, ", "))
	return a
}

func standInMethod(t *ast.FuncType, callback string) (signature, body string) {
	var parameters, args []string
	for i, of := range typesIn(t.Params) {
		parameters = append(parameters, fmt.Sprintf("a%d %s", i, of))
		args = append(args, fmt.Sprintf("a%d%s", i, either(strings.HasPrefix(of, "..."), "...", "")))
	}
	results := typesIn(t.Results)
	return fmt.Sprintf("(%s) (%s)", strings.Join(parameters, ", "), strings.Join(results, ", ")), fmt.Sprintf("%s%s(%s)", either(results == nil, "", "return "), callback, strings.Join(args, ", "))
}

// byRank has what each method of an ordering gives for two ranks.
var byRank = map[string]string{"Less": "a < b", "Before": "a < b", "Equal": "a == b", "Equals": "a == b", "Compare": "a - b", "Cmp": "a - b"}

// rankedStandIn is for an interface that only orders. Its items may tie and still differ, which the tests' seldom do.
func rankedStandIn(name string, methods []*ast.Field) (a addition, ok bool) {
	ranked := "orderedByHalf" + name
	for _, m := range methods {
		t, isMethod := m.Type.(*ast.FuncType)
		if !isMethod || byRank[nameOfField(m)] == "" || len(typesIn(t.Params)) != 1 {
			return a, false
		}
		signature, _ := standInMethod(t, "")
		a.declarations = append(a.declarations, fmt.Sprintf("func (r %s) %s%s { a, b := int(r/2), int(a0.(%[1]s)/2); return %[4]s }", ranked, nameOfField(m), signature, byRank[nameOfField(m)]))
	}
	a.declarations, a.registration = append(a.declarations, "type "+ranked+" uint8"), fmt.Sprintf("zzdriver.CallersType((*%s)(nil))", ranked)
	return a, len(methods) > 0
}

// typesIn has one for each parameter or result. list may be nil.
func typesIn(list *ast.FieldList) (all []string) {
	for _, f := range cmp.Or(list, &ast.FieldList{}).List {
		all = append(all, slices.Repeat([]string{types.ExprString(f.Type)}, max(len(f.Names), 1))...)
	}
	return all
}
