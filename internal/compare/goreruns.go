package compare

import (
	"cmp"
	"context"
	"fmt"
	"go/constant"
	"go/types"
	"go/version"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/compare/gotests"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file builds a Go package's tests into drivers of their own, since what they do at the start must not touch the others.

// testPackage is one with the place for its rewritten files.
type testPackage struct {
	gotests.Package
	dir string
}

// goRehearsal gives u with the tests for its entries, or nil if none can be rerun. With isUnreached, it
// takes the private ones too, and those of other packages.
func (c *comparison) goRehearsal(ctx context.Context, u *unit, builds [2]*goBuild, isUnreached bool) (*unit, error) {
	m, dir := builds[oldSide].module, builds[oldSide].dir
	packages := c.testPackages(m, dir, u.literals.tests, isUnreached)
	if len(packages) == 0 {
		return nil, nil
	}
	suite := &gotests.Suite{Module: m.path, Driver: m.path + "/" + driverDir, Version: m.version, WithPrivate: isUnreached, Nearness: c.Scope.nearnessOfType(), Exports: c.exportsFor(ctx, m, packages)}
	written, linked := map[string]string{}, []addition(nil)
	for _, p := range packages {
		for i, content := range suite.Add(p.Package) {
			if written[path.Join(p.dir, fmt.Sprintf("zz_tests%d.go", i))] = content; i == 0 && p.dir != dir {
				linked = append(linked, addition{imports: []string{importLine("_", m.importPath(p.dir))}})
			}
		}
	}
	if len(suite.Tests) == 0 {
		return nil, nil
	}
	tree, all := "", strings.Join(slices.Collect(maps.Values(written)), "")
	if readsFiles().MatchString(all) {
		tree, _ = c.export(oldSide, "tests-"+filepath.Base(filepath.Dir(builds[oldSide].scratch)), nil) // Without it, those tests only end sooner.
	}
	rehearsed := *u
	rehearsed.rehearsal = newGoRehearsal(suite, tree)
	var errs [2]error
	onBothSides(func(side int) {
		b := builds[side]
		b.hasClock = b.hasClock || readsClock().MatchString(all) || isConcurrent().MatchString(all)
		for _, file := range slices.Sorted(maps.Keys(written)) {
			b.put(file, written[file])
		}
		b.putDriver("rerun.go", "verdicts.go", either(b.hasClock, "clock.go", ""))
		rehearsed.launches[side], errs[side] = b.build(ctx, bareRegistry(u.goPackage, m), linked, "reruns")
		if l := &rehearsed.launches[side]; tree != "" {
			l.reads, l.setup.Tree = append(l.reads, tree), tree
		}
	})
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, fmt.Errorf("the tests of %s cannot be built for it: %w", m.importPath(dir), err)
	}
	return &rehearsed, nil
}

var readsFiles = text.Regexp(`"(os|io/ioutil|path/filepath)"|testdata`)

// testPackages groups the tests beside a package, and perhaps those of a few that import it.
func (c *comparison) testPackages(m goModule, dir string, near []*source.File, withOthers bool) (packages []testPackage) {
	const mostRead, mostOthers = 400, 2
	tests := slices.DeleteFunc(slices.Clone(near), func(f *source.File) bool { return path.Dir(f.Path) != dir })
	if withOthers {
		others := c.sources(oldSide, mostRead, func(file string) bool { return strings.HasSuffix(file, "_test.go") && path.Dir(file) != dir })
		nearness := map[string]int{}
		for _, f := range others {
			if own, _ := c.moduleOf(path.Dir(f.Path)); own == m && f.Package() != "main" {
				nearness[path.Dir(f.Path)] += c.Scope.nearnessOfCalls(f.Content) + oneIf(strings.Contains(f.Content, strconv.Quote(m.importPath(dir))))
			}
		}
		dirs := slices.SortedFunc(maps.Keys(nearness), func(a, b string) int { return cmp.Or(nearness[b]-nearness[a], strings.Compare(a, b)) })
		dirs = dirs[:min(len(dirs), mostOthers)]
		tests = append(tests, slices.DeleteFunc(others, func(f *source.File) bool {
			return !slices.Contains(dirs, path.Dir(f.Path)) || nearness[path.Dir(f.Path)] == 0
		})...)
	}
	for _, f := range slices.DeleteFunc(tests, func(f *source.File) bool { return !f.Built() || !strings.HasSuffix(f.Path, "_test.go") }) {
		p := testPackage{dir: path.Dir(f.Path)}
		if strings.HasSuffix(f.Package(), "_test") {
			p.dir = path.Join(p.dir, driverDir+"tests")
		}
		i := slices.IndexFunc(packages, func(known testPackage) bool { return known.dir == p.dir })
		if i < 0 {
			p.ImportPath, p.Code = m.importPath(p.dir), c.packageFiles(newSide, p.dir)
			i, packages = len(packages), append(packages, p)
		}
		packages[i].Tests = append(packages[i].Tests, f)
	}
	return packages
}

// exportsFor asks the toolchain where it has described what some packages import. One that it cannot is left out.
func (c *comparison) exportsFor(ctx context.Context, m goModule, packages []testPackage) map[string]string {
	var imports []string
	for _, p := range packages {
		imports = append(imports, p.Imports()...)
	}
	imports = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(imports))), func(name string) bool { return !isImportPath().MatchString(name) })
	listed, _ := c.tool(ctx, filepath.Join(c.Root, m.dir), slices.Concat([]string{c.Env.Find("go"), "list", "-e", "-export", "-buildvcs=false", "-f", "{{.ImportPath}} {{.Export}}"}, imports)...)
	exports := map[string]string{}
	for line := range strings.SplitSeq(listed, "\n") {
		name, file, _ := strings.Cut(line, " ")
		exports[name] = file
	}
	return exports
}

// isImportPath matches no flag, and no pattern for many packages.
var isImportPath = text.Regexp(`^\w[\w~+-]*([./][\w~+-]+)*$`)

var goLine = text.Regexp(`(?m)^go\s+(\d+\.\d+)`)

// languageOf gives the version that a manifest asks for, or the oldest that the driver can have.
func languageOf(manifest []byte) string {
	const oldest = "go1.21"
	if m := goLine().FindSubmatch(manifest); m != nil && version.Compare("go"+string(m[1]), oldest) > 0 {
		return "go" + string(m[1])
	}
	return oldest
}

func newGoRehearsal(suite *gotests.Suite, tree string) *rehearsal {
	r := &rehearsal{inputs: map[string]*input{}, fileInput: func(t *test, name string) *input { return fileIn(tree, path.Join(t.Dir, name), name) }}
	shapes := map[string]*shape{}
	for i, found := range suite.Inputs {
		if in := r.addInput(i, excerpt{found.Line, found.Code}); found.Value != nil {
			s := shapes[found.Type.String()]
			if s == nil {
				s = shapeOfBasic(found.Type)
				shapes[found.Type.String()] = s
			}
			in.role, in.own, in.parameter.shape = ofConstant, valueOfConstant(found.Value, s), s
			s.Samples = append(s.Samples, in.own)
		} else if found.Rows != nil {
			in.role, in.rows = ofTable, found.Rows
		}
	}
	for _, found := range suite.Spots {
		r.spots = append(r.spots, spot{excerpt{found.Line, found.Code}, found.IsCall})
	}
	for _, found := range suite.Tests {
		t := &test{Dir: path.Dir(found.Path), path: found.Path, isPrivate: found.IsPrivate}
		for _, table := range found.Tables {
			t.tables = append(t.tables, r.inputs[strconv.Itoa(table)])
		}
		r.add(t, found.Name)
	}
	return r
}

// shapeOfBasic has the constants of a named type for its samples.
func shapeOfBasic(t types.Type) *shape {
	basic := t.Underlying().(*types.Basic)
	s := &shape{Kind: floatKind, Type: types.TypeString(t, (*types.Package).Name)}
	switch info := basic.Info(); {
	case info&types.IsBoolean != 0:
		s.Kind = boolKind
	case info&types.IsString != 0:
		s.Kind = textKind
	case info&types.IsInteger != 0:
		s.Kind, s.Bits, s.Unsigned = intKind, 8*int(types.SizesFor("gc", "amd64").Sizeof(basic)), info&types.IsUnsigned != 0
	}
	if named, is := t.(*types.Named); is && named.Obj().Pkg() != nil {
		scope := named.Obj().Pkg().Scope()
		for _, name := range scope.Names() {
			if other, is := scope.Lookup(name).(*types.Const); is && other.Exported() && other.Type() == t {
				s.Samples = append(s.Samples, valueOfConstant(other.Val(), s))
			}
		}
	}
	return s
}

func valueOfConstant(c constant.Value, s *shape) value {
	v := value{Kind: s.Kind, Type: s.Type, Text: c.ExactString()}
	switch s.Kind {
	case textKind:
		v.Text = escapeRawBytes(constant.StringVal(c))
	case floatKind:
		f, _ := constant.Float64Val(c)
		v.Text = floatText(f, -1)
	}
	return v
}

// fileIn gives nil unless a tree has such a file, and that is short.
func fileIn(tree, file, name string) *input {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return nil
	}
	defer root.Close()
	content, err := root.ReadFile(file)
	if err != nil || len(content) > longestText {
		return nil
	}
	return &input{excerpt: excerpt{code: file}, role: ofFile, keyword: "file " + name, own: textValue(escapeRawBytes(string(content))),
		parameter: &parameter{Optional: true, shape: &shape{Kind: textKind}}}
}
