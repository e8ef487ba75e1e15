package gotests

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// This file tells what a test's calls, loops and variables are for.

// callee is what a call goes to.
type callee int

const (
	// toLanguage is a conversion or a built-in function.
	toLanguage callee = iota
	toProject
	// toHelper is a function of the tests.
	toHelper
	// toVerdict takes the T, as an assertion does.
	toVerdict
	// toReader is another package's, and reads what the project has made as any caller may.
	toReader
	// toOther may pry, as reflect and fmt do.
	toOther
)

var (
	// hasReaders matches the packages with such functions. Any other of the standard library may have methods, unless it pries.
	hasReaders = text.Regexp(`^(io|io/ioutil|errors|os|encoding/\w+)$`)
	asserts    = text.Regexp(`^testing$|/(assert|require|is|quicktest)$`)
	pries      = text.Regexp(`^(reflect|runtime|testing|sync|math/rand|log$)|^[^/]*\.`)
)

func (c *checked) calleeOf(call *ast.CallExpr) callee {
	if of := c.info.Types[call.Fun]; of.IsType() || of.IsBuiltin() {
		return toLanguage
	}
	fn, isNamed := c.objectOf(call.Fun).(*types.Func)
	_, isLiteral := call.Fun.(*ast.FuncLit)
	isHandedT := slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isT(c.info.TypeOf(arg)) })
	switch {
	case isLiteral || isNamed && c.isOfTests(fn) || !isNamed && isHandedT:
		return toHelper
	case !isNamed: // It may be a function that the project has given.
		return toProject
	case fn.Pkg() == nil: // That is the method of error.
		return toReader
	case isHandedT || asserts().MatchString(fn.Pkg().Path()) && (fn.Pkg().Path() == "testing" || !strings.HasPrefix(fn.Pkg().Path()+"/", c.Module+"/")):
		return toVerdict
	case strings.HasPrefix(fn.Pkg().Path()+"/", c.Module+"/"):
		return toProject
	case hasReaders().MatchString(fn.Pkg().Path()) || fn.Signature().Recv() != nil && !pries().MatchString(fn.Pkg().Path()):
		return toReader
	}
	return toOther
}

// objectOf gives what a name stands for, or nil for any other expression.
func (c *checked) objectOf(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return c.info.ObjectOf(e)
	case *ast.SelectorExpr:
		return c.info.Uses[e.Sel]
	case *ast.IndexExpr:
		if fn, is := c.objectOf(e.X).(*types.Func); is {
			return fn
		}
	case *ast.IndexListExpr:
		return c.objectOf(e.X)
	}
	return nil
}

// calls reports whether some code has a call of some kind, outside its function literals.
func (c *checked) calls(code ast.Node, kinds ...callee) (found bool) {
	ast.Inspect(code, func(node ast.Node) bool {
		call, isCall := node.(*ast.CallExpr)
		_, isLiteral := node.(*ast.FuncLit)
		found = found || isCall && slices.Contains(kinds, c.calleeOf(call))
		return !isLiteral && !found
	})
	return found
}

// survey finds a file's tables and its opaque variables.
func (c *checked) survey(f *ast.File) {
	for node := range ast.Preorder(f) {
		switch n := node.(type) {
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				c.assigned(c.objectOf(target), n.Rhs[min(i, len(n.Rhs)-1)])
			}
		case *ast.ValueSpec:
			for i := 0; i < len(n.Names) && len(n.Values) > 0; i++ {
				c.assigned(c.info.Defs[n.Names[i]], n.Values[min(i, len(n.Values)-1)])
			}
		case *ast.RangeStmt:
			if c.judgesEachTurn(n) {
				c.looped[n.X], c.loopedVariables[c.objectOf(n.X)] = true, true
			}
		}
	}
}

func (c *checked) assigned(variable types.Object, value ast.Expr) {
	if variable == nil {
		return
	}
	c.variableOf[value] = variable
	t := variable.Type().Underlying()
	if list, is := t.(*types.Slice); is {
		t = list.Elem().Underlying()
	}
	if _, isPlain := t.(*types.Basic); isPlain && c.calls(value, toOther, toVerdict) {
		c.opaque[variable] = true
	}
}

// judgesEachTurn tells the loop of a table from one that only fills an object.
func (c *checked) judgesEachTurn(loop *ast.RangeStmt) bool {
	for node := range ast.Preorder(loop.Body) {
		if name, is := node.(*ast.Ident); is && isT(c.info.TypeOf(name)) {
			return true
		}
	}
	return false
}

func (c *checked) isTable(literal *ast.CompositeLit) bool {
	const fewestRows = 3
	if variable := c.variableOf[literal]; len(literal.Elts) < fewestRows || !c.looped[literal] && (variable == nil || !c.loopedVariables[variable]) {
		return false
	}
	switch c.info.TypeOf(literal).Underlying().(type) {
	case *types.Slice:
		return !slices.ContainsFunc(literal.Elts, func(row ast.Expr) bool { _, hasKey := row.(*ast.KeyValueExpr); return hasKey })
	case *types.Map:
		return true
	}
	return false
}

// isHidden reports whether only the project's own code can use an object. A caller could write down a constant.
func (c *checked) isHidden(object types.Object) bool {
	_, isConstant := object.(*types.Const)
	return object.Pkg() == c.own && !c.isOfTests(object) && (!object.Exported() || c.own.Name() == "main") && !isConstant
}

// isComparison reports whether a function orders two values. How often that is asked is no behaviour.
func isComparison(t types.Type) bool {
	s, is := t.(*types.Signature)
	return is && s.Params().Len() == 2 && s.Results().Len() == 1 && types.Identical(s.Params().At(0).Type(), s.Params().At(1).Type())
}
