package source

import (
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"slices"
	"strings"
)

// Branches are the places at which code chooses its way, as offsets.
type Branches struct {
	// Blocks are where those of conditions, cases and loops begin.
	Blocks []int
	// Conditions are the starts and ends of expressions that are only true or false.
	Conditions [][2]int
	// Operands are the values in JavaScript that an operator may skip.
	Operands []Operand
	// Exits are the starts and ends of Go's os.Exit.
	Exits [][2]int
}

// Operand begins at Offset, after one of &&, ||, ?? and ?.
type Operand struct {
	Offset   int
	Operator string
}

// Branches reads Go or JavaScript.
func (f *File) Branches() Branches {
	if f.Language == Go {
		return f.goBranches()
	}
	return f.scriptBranches()
}

func (f *File) goBranches() (b Branches) {
	parsed, err := parser.ParseFile(gotoken.NewFileSet(), f.Path, f.Content, parser.SkipObjectResolution)
	if err != nil {
		return b
	}
	// A position counts from 1, so that of a brace is the offset after it.
	ast.Inspect(parsed, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.GenDecl:
			return n.Tok != gotoken.CONST
		case *ast.IfStmt:
			b.Conditions = append(b.Conditions, [2]int{int(n.Cond.Pos()) - 1, int(n.Cond.End()) - 1})
		case *ast.BinaryExpr:
			if n.Op == gotoken.LAND || n.Op == gotoken.LOR {
				b.Conditions = append(b.Conditions, [2]int{int(n.X.Pos()) - 1, int(n.X.End()) - 1}, [2]int{int(n.Y.Pos()) - 1, int(n.Y.End()) - 1})
			}
		case *ast.SelectorExpr:
			if start, end := int(n.Pos())-1, int(n.End())-1; f.Content[start:end] == "os.Exit" {
				b.Exits = append(b.Exits, [2]int{start, end})
			}
		case *ast.ForStmt:
			b.Blocks = append(b.Blocks, int(n.Body.Lbrace))
		case *ast.RangeStmt:
			b.Blocks = append(b.Blocks, int(n.Body.Lbrace))
		case *ast.CaseClause:
			b.Blocks = append(b.Blocks, int(n.Colon))
		}
		return true
	})
	return b
}

func (f *File) scriptBranches() (b Branches) {
	r := f.braceReader()
	// In JSX an operator may be text.
	hasMarkup := slices.ContainsFunc(r.tokens, func(t token) bool {
		return t.kind == symbol && (strings.HasPrefix(f.Content[t.offset:], "</") || strings.HasPrefix(f.Content[t.offset:], "/>"))
	})
	for i, t := range r.tokens {
		switch {
		case r.isType(i):
		case t.is("{") && r.at(i-1).is(")") && r.at(r.partner[i-1]-1).is("if", "for", "while") && !r.at(r.partner[i-1]-2).is("."),
			t.is(":") && r.at(i-2).is("case") && !r.at(i+1).is("case"):
			b.Blocks = append(b.Blocks, t.end())
		case hasMarkup:
		case t.is("if") && r.at(i+1).is("(") && !r.at(i-1).is(".", "?.") && r.partner[i+1] > i+2:
			b.Conditions = append(b.Conditions, [2]int{r.at(i + 1).end(), r.at(r.partner[i+1]).offset})
		case t.is("&&", "||", "??"), t.is("?") && r.at(i-1).end() < t.offset && !r.at(i+1).is(":"):
			b.Operands = append(b.Operands, Operand{t.end(), t.text})
		}
	}
	return b
}
