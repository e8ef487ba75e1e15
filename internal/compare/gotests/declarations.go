package gotests

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// declaration is a function, a type, a group of constants or some variables at the top of a test file.
type declaration struct {
	node ast.Node
	file *file
	// uses are the objects that it names.
	uses []types.Object
	// isBroken says that it would not compile. isSetUp says that an init function needs it.
	isBroken, isSetUp, isKept bool

	// The rest comes of rewriting it.
	code string
	// imports are the lines that it needs at the head of its file.
	imports map[string]bool
	inputs  int
	tables  []int
	// isPrivate says that it does what no caller can.
	isPrivate bool
}

func isPrivate(d *declaration) bool { return d.isPrivate }

func (d *declaration) isInit() bool {
	fn, is := d.node.(*ast.FuncDecl)
	return is && fn.Recv == nil && fn.Name.Name == "init"
}

// newName is that of the function which does what Go would have done for it at the start.
func (d *declaration) newName() string { return fmt.Sprint("zzstart", d.node.Pos()) }

func within(pos token.Pos, node ast.Node) bool { return node.Pos() <= pos && pos < node.End() }

func (c *checked) declare(f *file, faults []token.Pos) {
	for _, top := range f.syntax.Decls {
		nodes := []ast.Node{top}
		if group, is := top.(*ast.GenDecl); is && group.Tok != token.CONST {
			nodes = nil
			for _, spec := range group.Specs {
				nodes = append(nodes, spec)
			}
		}
		for _, node := range nodes {
			d := &declaration{node: node, file: f, isBroken: slices.ContainsFunc(faults, func(pos token.Pos) bool { return within(pos, node) })}
			c.declarations = append(c.declarations, d)
			for inner := range ast.Preorder(node) {
				if name, is := inner.(*ast.Ident); is {
					c.note(d, name)
				}
			}
		}
	}
}

func (c *checked) note(d *declaration, name *ast.Ident) {
	if used := c.info.Uses[name]; used != nil {
		d.uses = append(d.uses, used)
	}
	switch defined := c.info.Defs[name]; {
	case defined == nil:
	case defined.Parent() == c.own.Scope():
		c.declaring[defined] = append(c.declaring[defined], d)
	case isMethodName(d, name):
		if named, is := pointedTo(defined.(*types.Func).Signature().Recv().Type()).(*types.Named); is {
			c.declaring[named.Obj()] = append(c.declaring[named.Obj()], d)
		}
		c.declaring[defined] = append(c.declaring[defined], d)
	}
}

func isMethodName(d *declaration, name *ast.Ident) bool {
	fn, is := d.node.(*ast.FuncDecl)
	return is && fn.Name == name && fn.Recv.NumFields() == 1 && !d.isBroken
}

// needs gives a declaration after all that it leads to, which is an order in which variables can be set.
func (c *checked) needs(root *declaration) (all []*declaration) {
	isVisited := map[*declaration]bool{}
	var visit func(d *declaration)
	visit = func(d *declaration) {
		if isVisited[d] {
			return
		}
		isVisited[d] = true
		for _, used := range d.uses {
			for _, other := range c.declaring[used] {
				visit(other)
			}
		}
		all = append(all, d)
	}
	visit(root)
	return all
}

func (c *checked) isOfTests(object types.Object) bool {
	return slices.ContainsFunc(c.files, func(f *file) bool { return within(object.Pos(), f.syntax) })
}

func pointedTo(t types.Type) types.Type {
	if pointer, is := t.(*types.Pointer); is {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

// isTesting reports whether a type is one of that package's with one of some names, or a pointer to it.
func isTesting(t types.Type, names ...string) bool {
	named, is := pointedTo(t).(*types.Named)
	return is && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "testing" && slices.Contains(names, named.Obj().Name())
}

func isRealT(t types.Type) bool { return isTesting(t, "T") }

func isT(t types.Type) bool { return isTesting(t, "T", "TB") }

// takes reports whether a type is that of a function with some parameter.
func takes(t types.Type, is func(types.Type) bool) bool {
	signature, isFunction := t.(*types.Signature)
	return isFunction && slices.ContainsFunc(slices.Collect(signature.Params().Variables()), func(p *types.Var) bool { return is(p.Type()) })
}
