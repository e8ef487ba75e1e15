package gotests

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// This file lets the driver choose a test's constants, and the rows of its tables.

const mostInputsInOne, mostRows = 600, 60

func (r *rewriter) addInput(in Input) int {
	r.Inputs, r.inputs = append(r.Inputs, in), r.inputs+1
	return len(r.Inputs) - 1
}

// constant reports whether e is one, and then rewrites it.
func (r *rewriter) constant(e ast.Expr) bool {
	of := r.info.Types[e]
	if of.Value == nil {
		return false
	}
	basic, _ := of.Type.Underlying().(*types.Basic)
	t, isInput := "", basic != nil && basic.Info()&(types.IsUntyped|types.IsComplex) == 0 && r.inputs < mostInputsInOne
	if isInput {
		t, isInput = r.spelled(of.Type)
	}
	if isInput {
		r.put(e.Pos(), "zzdriver.Input[%s](%d, ", t, r.addInput(Input{Place: r.placeOf(e), Value: of.Value, Type: of.Type}))
	}
	r.node(e, context{isFixed: true, isQuiet: true})
	r.put(e.End(), "%s", either(isInput, ")", ""))
	return true
}

// spelled gives a type as any file of the package can write it, and imports what that needs. It
// fails on one that another package keeps to itself.
func (r *rewriter) spelled(t types.Type) (code string, ok bool) {
	if t == nil {
		return "", false
	}
	imports, ok := map[string]bool{}, true
	code = types.TypeString(t, func(p *types.Package) string {
		if p == r.own {
			return ""
		}
		alias := "zz_" + notInName().ReplaceAllString(p.Path(), "_")
		imports[fmt.Sprintf("import %s %q\n", alias, p.Path())] = true
		ok = ok && (strings.HasPrefix(p.Path(), r.Module) || !slices.Contains(strings.Split(p.Path(), "/"), "internal"))
		return alias
	})
	if strings.Contains(code, "zz_testing.") {
		code = realT().ReplaceAllString(code, "zzdriver.T")
		imports["var _ zz_testing.TB\n"] = true
	}
	if ok = ok && !foreignPrivate().MatchString(code) && !strings.Contains(code, "invalid type"); ok {
		maps.Copy(r.imports, imports)
	}
	return code, ok
}

var notInName, foreignPrivate, realT = text.Regexp(`\W`), text.Regexp(`\bzz_\w+\.[^A-Z]`), text.Regexp(`\bzz_testing\.T\b`)

func (r *rewriter) composite(literal *ast.CompositeLit, in context) {
	t := pointedTo(r.info.TypeOf(literal))
	if r.isTable(literal) && !in.isFixed {
		if code, ok := r.spelled(t); ok {
			r.table(literal, code, in)
			return
		}
	}
	if literal.Type != nil {
		r.node(literal.Type, in)
	}
	fields, isStruct := t.Underlying().(*types.Struct)
	for i, item := range literal.Elts {
		if pair, hasKey := item.(*ast.KeyValueExpr); hasKey {
			r.node(pair.Key, either(isMap(t), in, context{isFixed: true, isVerdict: in.isVerdict}))
			item = pair.Value
		} else if isStruct && r.isHidden(fields.Field(i)) {
			r.isPrivate = r.isPrivate || !in.isVerdict
		}
		r.node(item, in)
	}
}

// table puts one together from the rows that the driver wants, which are one or all. Of a long table, only
// some rows can be had alone.
func (r *rewriter) table(literal *ast.CompositeLit, t string, in context) {
	opening, closing := "zzrows = append(zzrows, zztable{", "}...)"
	if isMap(r.info.TypeOf(literal)) {
		opening, closing = "for zzkey, zzrow := range (zztable{", "}) { zzrows[zzkey] = zzrow }"
	}
	table, stride := r.addInput(Input{Place: r.placeOf(literal)}), 1+len(literal.Elts)/mostRows
	r.tables = append(r.tables, table)
	r.put(literal.Pos(), "func() %s { type zztable = %[1]s; zzrows := zztable{}\n", t)
	for rows := range slices.Chunk(literal.Elts, stride) {
		r.done = rows[0].Pos()
		r.put(r.done, "if zzdriver.HasRow(%d, %d) { %s", table, len(r.Inputs[table].Rows), opening)
		r.Inputs[table].Rows = append(r.Inputs[table].Rows, r.placeOf(rows[0]).Line)
		r.node(rows[0], in)
		if r.put(rows[0].End(), "%s }\n", closing); len(rows) > 1 {
			r.done = rows[1].Pos()
			r.put(r.done, "if zzdriver.HasRow(%d, -1) { %s", table, opening)
			for _, row := range rows[1:] {
				r.node(row, context{isFixed: true, isQuiet: true})
			}
			r.put(rows[len(rows)-1].End(), "%s }\n", closing)
		}
	}
	r.done = literal.End()
	r.put(r.done, "return zzrows }()")
}
