package gotests

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// rewriter copies a declaration, and puts the driver's calls in.
type rewriter struct {
	*checked
	*declaration
	out strings.Builder
	// done is how far it has copied.
	done token.Pos
}

// context is what the code around a node means for it.
type context struct {
	// isFixed keeps constants as they are, and isQuiet keeps the driver from looking.
	isFixed, isQuiet bool
	// isVerdict says that a value only decides whether the test passes.
	isVerdict bool
}

func (c *checked) rewrite(d *declaration) {
	if d.imports != nil {
		return
	}
	d.imports = map[string]bool{}
	r := &rewriter{checked: c, declaration: d, done: d.node.Pos()}
	switch n := d.node.(type) {
	case *ast.ValueSpec:
		r.variables(n)
	case *ast.TypeSpec:
		r.put(n.Pos(), "type ")
		r.children(n, context{isFixed: true})
	case *ast.FuncDecl:
		if d.isInit() {
			r.replace(n.Name, d.newName())
		}
		// The project calls a stand-in's methods as often as it likes.
		r.children(n, context{isQuiet: n.Recv != nil && !takes(c.info.TypeOf(n.Name), isT) || isComparison(c.info.TypeOf(n.Name))})
	default:
		r.children(n, context{isFixed: true})
	}
	r.put(d.node.End(), "")
	d.code = r.out.String()
}

func (r *rewriter) between(from, to token.Pos) string {
	start := r.file.syntax.FileStart
	return r.file.Content[from-start : to-start]
}

// put copies the code up to a position, and then adds to it.
func (r *rewriter) put(at token.Pos, format string, args ...any) {
	r.out.WriteString(r.between(r.done, at))
	fmt.Fprintf(&r.out, format, args...)
	r.done = at
}

func (r *rewriter) replace(node ast.Node, code string) {
	r.put(node.Pos(), "%s", code)
	r.done = node.End()
}

func (r *rewriter) placeOf(node ast.Node) Place {
	return Place{r.file.Path, r.fileSet.PositionFor(node.Pos(), false).Line, r.between(node.Pos(), node.End())}
}

// variables declares some without their values, which a function of their own then gives them for each run.
func (r *rewriter) variables(spec *ast.ValueSpec) {
	var names, clearing []string
	for _, name := range spec.Names {
		t, ok := r.spelled(r.info.TypeOf(name))
		r.put(spec.Pos(), "var %s %s\n", name.Name, t)
		names, clearing, r.isBroken = append(names, name.Name), append(clearing, "*new("+t+")"), r.isBroken || !ok
	}
	r.put(spec.Pos(), "func %s() { %s = ", r.newName(), strings.Join(names, ", "))
	if len(spec.Values) == 0 {
		r.replace(spec, strings.Join(clearing, ", ")+" }")
		return
	}
	r.done = spec.Values[0].Pos()
	for _, value := range spec.Values {
		r.node(value, context{})
	}
	r.put(spec.End(), " }")
}

func (r *rewriter) children(parent ast.Node, in context) {
	ast.Inspect(parent, func(node ast.Node) bool {
		if node != parent && node != nil {
			r.node(node, in)
		}
		return node == parent
	})
}

func (r *rewriter) node(node ast.Node, in context) {
	if e, is := node.(ast.Expr); is && !in.isFixed && r.constant(e) {
		return
	}
	fixed, verdict := in, in
	fixed.isFixed, verdict.isVerdict = true, true
	switch n := node.(type) {
	case *ast.Ident:
		r.name(n, in)
	case *ast.SelectorExpr:
		r.selector(n, in)
	case *ast.CallExpr:
		r.call(n, in)
	case *ast.CompositeLit:
		r.composite(n, in)
	case *ast.FuncLit:
		r.function(n, in)
	case *ast.BlockStmt:
		r.statements(n.List, in)
	case *ast.CaseClause:
		for _, e := range n.List {
			r.node(e, fixed)
		}
		r.statements(n.Body, in)
	case *ast.IfStmt:
		for _, part := range []ast.Node{n.Init, n.Cond, n.Body, n.Else} {
			if part != nil {
				r.node(part, either(part == n.Cond, verdict, in))
			}
		}
	case *ast.ExprStmt:
		if call, is := n.X.(*ast.CallExpr); !is || !r.assertion(call, in) {
			r.children(n, in)
		}
	case *ast.RangeStmt:
		r.loop(n, in)
	case *ast.GoStmt:
		r.children(n.Call, in)
	case *ast.DeferStmt:
		r.children(n.Call, in)
	case *ast.GenDecl:
		r.children(n, either(n.Tok == token.VAR, in, fixed))
	case *ast.BinaryExpr:
		r.children(n, either(n.Op == token.EQL || n.Op == token.NEQ, fixed, in))
	case *ast.ArrayType, *ast.IndexExpr, *ast.SliceExpr:
		r.children(n, either(r.isKeyed(n), in, fixed))
	default:
		r.children(n, in)
	}
}

func (r *rewriter) isKeyed(node ast.Node) bool {
	index, is := node.(*ast.IndexExpr)
	return is && isMap(r.info.TypeOf(index.X))
}

func isMap(t types.Type) bool {
	if t == nil {
		return false
	}
	_, is := t.Underlying().(*types.Map)
	return is
}

// name notes what one needs.
func (r *rewriter) name(name *ast.Ident, in context) {
	switch object := r.info.Uses[name].(type) {
	case nil:
	case *types.PkgName:
		r.imports[fmt.Sprintf("import %s %q\n", object.Name(), object.Imported().Path())] = true
		r.isBroken = r.isBroken || !object.Imported().Complete()
	default:
		if p := object.Pkg(); p != nil && p != r.own && object.Parent() == p.Scope() && r.between(name.Pos()-1, name.Pos()) != "." {
			r.imports[fmt.Sprintf("import . %q\n", p.Path())] = true
		}
		// Another package would not take the driver's T.
		r.isBroken = r.isBroken || takes(object.Type(), isRealT) && !r.isOfTests(object) && object.Pkg().Path() != "testing"
		_, isVariable := object.(*types.Var)
		r.isPrivate = r.isPrivate || r.isHidden(object) && !(isVariable && in.isVerdict)
	}
}

// standIns has the driver's function that wraps one of the standard library's. What a test prints may be private.
var standIns = map[string]string{
	"os.ReadFile": "ReadFile", "io/ioutil.ReadFile": "ReadFile",
	"fmt.Print": "Mute", "fmt.Printf": "Mute", "fmt.Println": "Mute", "log.Print": "Mute", "log.Printf": "Mute", "log.Println": "Mute",
}

func (r *rewriter) selector(s *ast.SelectorExpr, in context) {
	fn, isFunction := r.info.Uses[s.Sel].(*types.Func)
	switch {
	case r.info.Types[s].IsType() && isRealT(r.info.TypeOf(s)):
		r.replace(s, "zzdriver.T")
	case isFunction && standIns[fn.FullName()] != "":
		r.put(s.Pos(), "zzdriver.%s(", standIns[fn.FullName()])
		r.children(s, in)
		r.put(s.End(), ")")
	default:
		r.children(s, in)
	}
}

func (r *rewriter) call(call *ast.CallExpr, in context) {
	to := r.calleeOf(call)
	switch fn := r.objectOf(call.Fun); {
	case to == toProject || to == toHelper || fn != nil && fn.Name() == "Setenv":
		in.isFixed, in.isVerdict = in.isFixed && in.isQuiet, false
	case to == toVerdict:
		in.isFixed, in.isVerdict = true, true
	}
	results := 1
	if tuple, is := r.info.TypeOf(call).(*types.Tuple); is {
		results = tuple.Len()
	}
	passers := []string{"One", "Two", "Three"}
	if to != toProject && (to != toReader || r.mentionsHidden(call)) || in.isQuiet || results == 0 || results > len(passers) {
		r.children(call, in)
		return
	}
	r.put(call.Pos(), "zzdriver.%s(", passers[results-1])
	r.children(call, in)
	r.put(call.End(), ").At(%d)", r.addSpot(call, true))
}

// assertion reports whether a call is one of a library's, and then puts the driver's in its place. Those that
// fail would take most of the time, and their library most of the build's.
func (r *rewriter) assertion(call *ast.CallExpr, in context) bool {
	callee, isSelector := call.Fun.(*ast.SelectorExpr)
	if !isSelector || r.calleeOf(call) != toVerdict || isT(r.info.TypeOf(callee.X)) || call.Ellipsis.IsValid() || len(call.Args) == 0 {
		return false
	}
	holder, isName := callee.X.(*ast.Ident)
	if !isName || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return !isPlainArgument(r.info.TypeOf(arg)) }) {
		return false
	}
	_, isVariable := r.info.Uses[holder].(*types.Var)
	r.put(call.Pos(), "zzdriver.Verdict(%t, %s", expectsSuccess().MatchString(callee.Sel.Name), either(isVariable, holder.Name+", ", ""))
	r.done, in.isFixed, in.isVerdict = call.Lparen+1, true, true
	for _, arg := range call.Args {
		r.node(arg, in)
	}
	return true
}

var expectsSuccess = text.Regexp(`(?i)^(no_?err|nil|notnil|ok|must)`)

// isPlainArgument is false for a function, which the assertion may have to call, and for several results.
func isPlainArgument(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Signature, *types.Tuple:
		return false
	}
	return true
}

// loop has the driver look at what a channel or an iterator brings.
func (r *rewriter) loop(loop *ast.RangeStmt, in context) {
	var looks string
	for _, e := range []ast.Expr{loop.Key, loop.Value} {
		switch r.info.TypeOf(loop.X).Underlying().(type) {
		case *types.Chan, *types.Signature:
			if e != nil && !in.isQuiet {
				looks += r.looks(e, nil)
			}
		}
	}
	r.node(loop.X, in)
	r.put(loop.Body.Lbrace+1, "%s", looks)
	r.node(loop.Body, in)
}

func (r *rewriter) mentionsHidden(code ast.Node) bool {
	for node := range ast.Preorder(code) {
		if name, is := node.(*ast.Ident); is && r.info.Uses[name] != nil && (r.isHidden(r.info.Uses[name]) || r.opaque[r.info.Uses[name]]) {
			return true
		}
	}
	return false
}

func (r *rewriter) addSpot(node ast.Node, isCall bool) int {
	r.Spots = append(r.Spots, Spot{r.placeOf(node), isCall})
	return len(r.Spots) - 1
}

// function has the driver look at what a callback is passed.
func (r *rewriter) function(fn *ast.FuncLit, in context) {
	in = context{isFixed: in.isFixed && in.isQuiet, isQuiet: in.isQuiet || isComparison(r.info.TypeOf(fn))}
	r.node(fn.Type, in)
	if !in.isQuiet {
		r.put(fn.Body.Lbrace+1, "%s", r.looks(fn.Type.Params, nil))
	}
	r.node(fn.Body, in)
}

// statements has the driver look at the variables that a call may have changed, or that a verdict is about.
func (r *rewriter) statements(list []ast.Stmt, in context) {
	for _, statement := range list {
		var before, after string
		switch s := statement.(type) {
		case *ast.IfStmt:
			if before = r.looks(s.Cond, s); s.Init != nil && s.Else == nil {
				after = r.looks(s.Init, s)
			}
		case *ast.AssignStmt:
			if r.calls(s, toProject, toReader) {
				after = r.looks(s, nil)
			}
		case *ast.ExprStmt:
			call, isCall := s.X.(*ast.CallExpr)
			if !isCall || r.calleeOf(call) == toLanguage {
				break
			}
			if after = r.looks(s, nil); r.calleeOf(call) == toProject && !in.isQuiet {
				before, after = fmt.Sprintf("for zzn := zzdriver.Input(%d, 1); zzn > 0; zzn-- { ", r.addInput(Input{Place: r.placeOf(s)})), " }; "+after
			}
		}
		r.put(statement.Pos(), "%s", either(in.isQuiet, "", before))
		r.node(statement, in)
		r.put(statement.End(), "%s", either(in.isQuiet || after == "", "", "; "+strings.TrimSuffix(after, "; ")))
	}
}

// looks gives statements that show the driver the variables in some code, but for those that a node declares. That may be nil.
func (r *rewriter) looks(code, declaring ast.Node) (statements string) {
	var names []string
	ast.Inspect(code, func(node ast.Node) bool {
		if name, is := node.(*ast.Ident); is && name.Name != "_" && !slices.Contains(names, name.Name) && r.isWorthALook(r.info.ObjectOf(name)) &&
			(declaring == nil || !within(r.info.ObjectOf(name).Pos(), declaring)) {
			names, statements = append(names, name.Name), statements+fmt.Sprintf("zzdriver.Look(%d, &%s); ", r.addSpot(name, false), name.Name)
		}
		switch node.(type) {
		case *ast.FuncLit, *ast.FuncType, *ast.InterfaceType:
			return false
		}
		return true
	})
	return statements
}

func (r *rewriter) isWorthALook(object types.Object) bool {
	v, is := object.(*types.Var)
	if !is || v.IsField() || !r.isOfTests(v) || r.opaque[v] || r.loopedVariables[v] || isT(v.Type()) {
		return false
	}
	switch v.Type().Underlying().(type) {
	case *types.Signature, *types.Chan:
		return false
	}
	return true
}

func either[T any](condition bool, ifSo, otherwise T) T {
	if condition {
		return ifSo
	}
	return otherwise
}
