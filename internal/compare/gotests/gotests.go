// Package gotests rewrites a project's Go tests, so that a driver can run them with other constants in
// them, and tell what they get from the code. Their own verdicts then count for nothing.
package gotests

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// Suite is the tests that have been rewritten so far. A driver knows tests, inputs and spots by their indexes.
type Suite struct {
	// Module is the project's import path, and Driver that of the package which the tests are to call.
	Module, Driver string
	// Version is that of the language, such as go1.21.
	Version string
	// Exports has, by import path, the compiler's file that describes a package.
	Exports map[string]string
	// WithPrivate takes the tests too that no caller could have written.
	WithPrivate bool
	// Nearness says how surely a name leads to the change.
	Nearness func(name string) int

	Tests  []Test
	Inputs []Input
	Spots  []Spot

	fileSet  *token.FileSet
	importer types.Importer
	// keptInputs counts those in the tests that were taken. Each costs the compiler time.
	keptInputs int
}

// Test is a function that can be run.
type Test struct {
	Name, Path string
	IsPrivate  bool
	// Tables are those of its inputs that choose a row.
	Tables []int
}

// Place is some code of a test.
type Place struct {
	Path string
	Line int
	Code string
}

// Input is a constant, a table of which one row may be taken, or a statement that may be left out or repeated.
type Input struct {
	Place
	// Value and Type are nil unless it is a constant.
	Value constant.Value
	Type  types.Type
	// Rows has the line of each in a table.
	Rows []int
}

// Spot is where a test gets a call's results, or has a variable.
type Spot struct {
	Place
	IsCall bool
}

// Package is the tests of one name in one directory, and the code of that name beside them.
type Package struct {
	ImportPath  string
	Code, Tests []*source.File
}

// Imports gives those that Exports needs for a package.
func (p Package) Imports() (paths []string) {
	for _, f := range slices.Concat(p.Code, p.Tests) {
		if file, err := parser.ParseFile(token.NewFileSet(), f.Path, f.Content, parser.ImportsOnly); err == nil {
			for _, spec := range file.Imports {
				paths = append(paths, strings.Trim(spec.Path.Value, "\"`"))
			}
		}
	}
	return paths
}

const mostTests, mostInputs = 100, 2000

var isTestName = text.Regexp(`^(Test|Example)`)

// Add takes the tests that are nearest to the change, and gives files of their package that have them.
func (s *Suite) Add(p Package) (files []string) {
	c := s.check(p)
	var setUp, registrations []string
	isSetUpPrivate := false
	for _, d := range c.declarations {
		if needs, ok := c.usable(d); ok && d.isInit() {
			setUp = append(setUp, c.keep(needs)...)
			setUp, isSetUpPrivate = append(setUp, d.newName()+"()"), isSetUpPrivate || slices.ContainsFunc(needs, isPrivate)
			for _, needed := range needs {
				needed.isSetUp = true
			}
		}
	}
	for _, d := range c.tests() {
		needs, ok := c.usable(d)
		if !ok || len(s.Tests) >= mostTests || s.keptInputs >= mostInputs {
			continue
		}
		fn := d.node.(*ast.FuncDecl)
		test := Test{Name: fn.Name.Name, Path: d.file.Path, IsPrivate: isSetUpPrivate || slices.ContainsFunc(needs, isPrivate)}
		for _, needed := range needs {
			test.Tables = append(test.Tables, needed.tables...)
		}
		run := append(c.keep(needs), fn.Name.Name+"("+strings.Repeat("t", fn.Type.Params.NumFields())+")")
		registrations = append(registrations, fmt.Sprintf("zzdriver.Test(%d, func(t *zzdriver.T) { %s })", len(s.Tests), strings.Join(run, "; ")))
		s.Tests = append(s.Tests, test)
	}
	if registrations == nil {
		return nil
	}
	for _, f := range c.files {
		files = append(files, c.written(f))
	}
	return append(files, fmt.Sprintf("%s\nfunc init() {\nzzdriver.SetUp(func() { %s })\n%s\n}\n", c.head(), strings.Join(setUp, "; "), strings.Join(registrations, "\n")))
}

// checked is a package whose types are known.
type checked struct {
	*Suite
	own          *types.Package
	info         *types.Info
	files        []*file
	declarations []*declaration
	// declaring has them by what they declare, and a type's methods by that type.
	declaring map[types.Object][]*declaration
	// variableOf has the one that a value is assigned to.
	variableOf map[ast.Expr]types.Object
	// looped and loopedVariables are what a loop goes through, with a verdict for each item.
	looped          map[ast.Expr]bool
	loopedVariables map[types.Object]bool
	// opaque are the variables that may tell of private state.
	opaque map[types.Object]bool
}

// file is one with tests.
type file struct {
	*source.File
	syntax *ast.File
}

func (s *Suite) check(p Package) *checked {
	if s.fileSet == nil {
		s.fileSet = token.NewFileSet()
		s.importer = importer.ForCompiler(s.fileSet, "gc", func(path string) (io.ReadCloser, error) { return os.Open(s.Exports[path]) })
	}
	c := &checked{Suite: s, declaring: map[types.Object][]*declaration{}, variableOf: map[ast.Expr]types.Object{},
		looped: map[ast.Expr]bool{}, loopedVariables: map[types.Object]bool{}, opaque: map[types.Object]bool{}}
	c.info = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	var all []*ast.File
	for i, f := range slices.Concat(p.Code, p.Tests) {
		syntax, err := parser.ParseFile(s.fileSet, f.Path, f.Content, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		if all = append(all, syntax); i >= len(p.Code) {
			c.files = append(c.files, &file{f, syntax})
		}
	}
	// What does not fit the new code is left out, and the rest serves.
	var faults []token.Pos
	config := types.Config{Importer: s.importer, FakeImportC: true, Error: func(err error) { faults = append(faults, err.(types.Error).Pos) }}
	c.own, _ = config.Check(p.ImportPath, s.fileSet, all, c.info)
	for _, f := range c.files {
		c.declare(f, faults)
		c.survey(f.syntax)
	}
	return c
}

// tests gives the nearest first.
func (c *checked) tests() []*declaration {
	nearness := map[*declaration]int{}
	tests := slices.DeleteFunc(slices.Clone(c.declarations), func(d *declaration) bool {
		fn, is := d.node.(*ast.FuncDecl)
		return !is || fn.Recv != nil || fn.Type.TypeParams != nil || !isTestName().MatchString(fn.Name.Name) ||
			fn.Type.Params.NumFields() > 1 || fn.Type.Params.NumFields() == 1 && !isRealT(c.info.TypeOf(fn.Type.Params.List[0].Type))
	})
	for _, test := range tests {
		isCounted := map[types.Object]bool{}
		for _, d := range c.needs(test) {
			for _, used := range d.uses {
				if !isCounted[used] && !c.isOfTests(used) {
					nearness[test], isCounted[used] = nearness[test]+c.Nearness(used.Name()), true
				}
			}
		}
	}
	slices.SortStableFunc(tests, func(a, b *declaration) int { return nearness[b] - nearness[a] })
	return tests
}

// usable gives all that a declaration needs, rewritten.
func (c *checked) usable(root *declaration) (needs []*declaration, ok bool) {
	if needs = c.needs(root); slices.ContainsFunc(needs, func(d *declaration) bool { return d.isBroken }) {
		return nil, false
	}
	for _, d := range needs {
		c.rewrite(d)
	}
	return needs, !slices.ContainsFunc(needs, func(d *declaration) bool { return d.isBroken || d.isPrivate && !c.WithPrivate })
}

// keep has some declarations written, and gives the calls that set their variables anew.
func (c *checked) keep(needs []*declaration) (calls []string) {
	for _, d := range needs {
		if !d.isKept {
			d.isKept, c.keptInputs = true, c.keptInputs+d.inputs
		}
		if _, isVariable := d.node.(*ast.ValueSpec); isVariable && !d.isSetUp {
			calls = append(calls, d.newName()+"()")
		}
	}
	return calls
}

func (c *checked) head() string {
	return fmt.Sprintf("//go:build %s\n\npackage %s\n\nimport zzdriver %q\n", c.Version, c.own.Name(), c.Driver)
}

// written gives a file's kept declarations, with just the imports that those use.
func (c *checked) written(f *file) string {
	var code strings.Builder
	imports := map[string]bool{}
	for _, spec := range f.syntax.Imports {
		if spec.Name != nil && spec.Name.Name == "_" {
			imports["import _ "+spec.Path.Value+"\n"] = true
		}
	}
	for _, d := range c.declarations {
		if d.file == f && d.isKept {
			code.WriteString(d.code + "\n")
			maps.Copy(imports, d.imports)
		}
	}
	return c.head() + strings.Join(slices.Sorted(maps.Keys(imports)), "") + "var _ zzdriver.T\n" + code.String()
}
