package compare

import (
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file finds the functions by which other packages of a module supply values of a package's
// interfaces, as encoders or drivers do. The package itself cannot import those.

var interfaceName = text.Regexp(`(?m)^type ([A-Z]\w*) interface\b`)

// suppliersFor gives nothing unless the changed code takes one of the package's interfaces.
func (c *comparison) suppliersFor(m goModule, dir string, own []*source.File, changed string) (all []addition) {
	const mostRead, most = 150, 8
	var wanted []string
	for _, f := range own {
		for _, declared := range interfaceName().FindAllStringSubmatch(f.Content, -1) {
			wanted = append(wanted, f.Package()+"."+declared[1])
		}
	}
	if !slices.ContainsFunc(wanted, func(name string) bool { return strings.Contains(changed, " "+path.Ext(name)[1:]) }) {
		return nil
	}
	for _, f := range c.sources(oldSide, mostRead, func(file string) bool {
		return path.Dir(path.Dir(file)) == dir && path.Dir(file) != dir && path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go") && !isSample().MatchString(file) && !c.isEdited(path.Dir(file))
	}) {
		if other, _ := c.moduleOf(path.Dir(f.Path)); other != m || !f.Built() || f.Package() == "main" || !strings.Contains(f.Content, strconv.Quote(m.importPath(dir))) {
			continue
		}
		for _, file := range parseAll([]*source.File{f}) {
			for _, d := range file.Decls {
				if fn, is := d.(*ast.FuncDecl); is && len(all) < most && supplies(fn, wanted) && !importsOthers(file, m) {
					alias := fmt.Sprint("zz", len(all))
					all = append(all, addition{imports: []string{importLine(alias, m.importPath(path.Dir(f.Path)))},
						registration: fmt.Sprintf("zzdriver.Maker(%q, %s.%s)", f.Package()+"."+fn.Name.Name, alias, fn.Name.Name)})
				}
			}
		}
	}
	return all
}

func supplies(fn *ast.FuncDecl, wanted []string) bool {
	return fn.Recv == nil && fn.Name.IsExported() && fn.Type.TypeParams == nil && fn.Type.Results.NumFields() > 0 && slices.Contains(wanted, types.ExprString(fn.Type.Results.List[0].Type))
}

// importsOthers reports whether a file needs another module, which may be large or missing.
func importsOthers(file *ast.File, m goModule) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		first, _, _ := strings.Cut(spec.Path.Value, "/")
		return strings.Contains(first, ".") && !strings.HasPrefix(spec.Path.Value, `"`+m.path)
	})
}
