package compare

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// registry is a file that joins a package, and hands the driver its functions, values and
// types. Each of its parts may be dropped.
type registry struct {
	name  string
	parts []string
}

// drop takes out the parts in which some lines are.
func (r registry) drop(lines []int) {
	first := 1
	for i, part := range r.parts {
		next := first + 1 + strings.Count(part, "\n")
		if slices.ContainsFunc(lines, func(line int) bool { return first <= line && line < next }) {
			r.parts[i] = ""
		}
		first = next
	}
}

// addition is what a registry needs for something that the package does not have.
type addition struct {
	imports, declarations []string
	// registration is a statement, or "".
	registration string
}

// importsBy gives, by their aliases, those of a file that some of its code uses.
func importsBy(file *ast.File, code string) map[string]string {
	used, prefixes := map[string]string{}, packagePrefix().FindAllString(code, -1)
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if alias := cmp.Or(spec.Name, &ast.Ident{Name: path.Base(majorVersion().ReplaceAllString(importPath, ""))}).Name; slices.Contains(prefixes, alias+".") {
			used[alias] = importPath
		}
	}
	return used
}

var packagePrefix, majorVersion = text.Regexp(`\w+\.`), text.Regexp(`[/.]v\d+$`)

func importLine(alias, importPath string) string {
	return fmt.Sprintf("import %s %q", alias, importPath)
}

// makers are, by import path, the ways to make the types of the standard library that
// functions most often take. The driver itself has those for io, time and errors.
var makers = map[string][]string{
	"math/big": {"NewInt", "NewRat"}, "net/url": {"Parse"}, "regexp": {"Compile"}, "net": {"ParseIP", "ParseCIDR"}, "net/netip": {"ParseAddr", "ParsePrefix"},
	"net/http": {"NewRequest"}, "bufio": {"NewReader", "NewScanner", "NewWriter"}, "reflect": {"ValueOf", "TypeOf"}, "os": {"Open"},
	"log/slog": {"String", "Int", "Any", "Group", "Time", "AnyValue"},
}

var (
	isMaker          = text.Regexp(`^(New|Parse|Must|Make|From|Default)`)
	readsEnvironment = text.Regexp(`\bos\.(Getenv|LookupEnv|Environ|ExpandEnv)\b`)
)

func parseAll(files []*source.File) (parsed []*ast.File) {
	for _, f := range files {
		if file, err := parser.ParseFile(token.NewFileSet(), f.Path, f.Content, parser.SkipObjectResolution); err == nil {
			parsed = append(parsed, file)
		}
	}
	return parsed
}

func (c *comparison) newRegistry(side int, m goModule, files []*source.File, additions []addition, edited []string) (r registry) {
	body := []string{"var _ zztime.Time"}
	imported := map[string]bool{}
	for _, file := range parseAll(files) {
		r.name = file.Name.Name
		for _, spec := range file.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			imported[importPath] = true
		}
		for _, declaration := range file.Decls {
			body = append(body, c.register(declaration, r.name == "main", edited)...)
		}
	}
	var imports, declarations []string
	for _, a := range additions {
		body, imports, declarations = append(body, a.registration), append(imports, a.imports...), append(declarations, a.declarations...)
	}
	// The constraint raises the version of the language, for an old module.
	r.parts = []string{"//go:build go1.21", "", "package " + r.name, fmt.Sprintf("import zzdriver %q", m.path+"/"+driverDir), `import zztime "time"`}
	for i, importPath := range slices.Sorted(maps.Keys(imported)) {
		names, qualifier := makers[importPath], path.Base(importPath)
		if dir, isOurs := strings.CutPrefix(importPath+"/", m.path+"/"); isOurs {
			theirs := parseAll(c.packageFiles(side, path.Join(m.dir, dir)))
			if names = makersIn(theirs); names != nil {
				qualifier = theirs[0].Name.Name
			}
		} else if importPath == "os" && slices.ContainsFunc(files, func(f *source.File) bool { return readsEnvironment().MatchString(f.Content) }) {
			names = append(slices.Clip(names), "Setenv")
		}
		if importPath == "flag" { // Any other way of handling errors would end the process.
			body = append(body, `zzdriver.Maker("flag.NewFlagSet", func(name string) *zzflag.FlagSet { return zzflag.NewFlagSet(name, zzflag.ContinueOnError) })`)
			imports = append(imports, importLine("zzflag", importPath))
		}
		for _, name := range names {
			body = append(body, fmt.Sprintf("zzdriver.Maker(%q, zz%d.%s)", qualifier+"."+name, i, name))
		}
		if len(names) > 0 {
			r.parts = append(r.parts, fmt.Sprintf("import zz%d %q", i, importPath))
		}
	}
	if slices.ContainsFunc(files, func(f *source.File) bool { return strings.Contains(f.Content, "os.Args") }) {
		body = append(body, fmt.Sprintf("zzdriver.Maker(%q, zzdriver.SetCommandLine)", setArguments))
	}
	if r.name == "main" {
		body = append(body, "zzdriver.Serve()")
	}
	slices.Sort(imports)
	slices.Sort(declarations)
	r.parts = slices.Concat(r.parts, slices.Compact(imports), slices.Compact(declarations), []string{"func init() {", "_ = zzdriver.Hit"}, body, []string{"}"})
	return r
}

// bareRegistry hands the driver nothing.
func bareRegistry(name string, m goModule) registry {
	start := either(name == "main", "zzdriver.Serve()", "_ = zzdriver.Hit")
	return registry{name, []string{"package " + name, importLine("zzdriver", m.path+"/"+driverDir), "func init() { " + start + " }"}}
}

// linkedByTests gives imports of the hashes and image formats that the tests import. Code finds
// those by name, and only if the program has them.
func linkedByTests(tests []*source.File) (a addition) {
	for _, file := range parseAll(tests) {
		for _, spec := range file.Imports {
			if registersItself().MatchString(spec.Path.Value) {
				a.imports = append(a.imports, "import _ "+spec.Path.Value)
			}
		}
	}
	return a
}

var registersItself = text.Regexp(`^"(crypto/(md5|sha\d+)|image/(gif|jpeg|png))"$`)

func makersIn(files []*ast.File) (names []string) {
	for _, file := range files {
		for _, declaration := range file.Decls {
			if fn, is := declaration.(*ast.FuncDecl); is && fn.Recv == nil && fn.Type.TypeParams == nil && isMaker().MatchString(fn.Name.Name) {
				names = append(names, fn.Name.Name)
			}
		}
	}
	return names
}

// register leaves out private names, but for the functions and types around the change.
// Nothing in a main package is public. edited are the words around the change.
func (c *comparison) register(declaration ast.Decl, isMain bool, edited []string) (lines []string) {
	add := func(function, name string, parameters *ast.FieldList, format string) {
		for _, instance := range instances(parameters, slices.ContainsFunc(edited, looksAtTypes().MatchString)) {
			lines = append(lines, fmt.Sprintf("zzdriver.%s(%q, %t, "+format+")", function, name+strings.ReplaceAll(instance, "zztime.", "time."), isMain || !ast.IsExported(name), name+instance))
		}
	}
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		name := d.Name.Name
		_, isNear := c.Scope.distance[name]
		switch isPublic := ast.IsExported(name) && !isMain; {
		case name == "init" || name == "main" || name == "_" || !isPublic && !isNear && !strings.HasPrefix(strings.ToLower(name), "new"):
		case d.Recv == nil:
			add("Function", name, d.Type.TypeParams, "%s")
		case !ast.IsExported(name) && len(d.Recv.List) > 0: // Reflection finds the other methods.
			receiver := types.ExprString(d.Recv.List[0].Type)
			lines = append(lines, fmt.Sprintf("zzdriver.Function(%q, true, (%s).%s)", strings.TrimPrefix(receiver, "*")+"."+name, receiver, name))
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				if _, isInterface := s.Type.(*ast.InterfaceType); !isInterface && s.Name.Name != "_" {
					add("Type", s.Name.Name, s.TypeParams, "(*%s)(nil)")
				}
			case *ast.ValueSpec:
				for _, name := range s.Names {
					if ast.IsExported(name.Name) {
						add("Value", name.Name, nil, either(d.Tok == token.VAR, "&%s", "zzdriver.Constant(%s)"))
					}
					if d.Tok == token.VAR && ast.IsExported(name.Name) && !isMain && slices.Contains(edited, name.Name) {
						lines = append(lines, fmt.Sprintf("zzdriver.Setting(%q, &%[1]s)", name.Name))
					}
				}
			}
		}
	}
	return lines
}

var identifier, looksAtTypes = text.Regexp(`\w+`), text.Regexp(`^(reflect|Sprint|any)$`)

// instances gives type arguments to try, such as [int] and [string], or just "".
// With asksForType, one is a named type that has methods.
func instances(parameters *ast.FieldList, asksForType bool) (all []string) {
	if parameters == nil {
		return []string{""}
	}
	for _, basic := range []string{"int", "string", "float64", "uint8", either(asksForType, "zztime.Month", "int")} {
		chosen := map[string]string{}
		var names []string
		for _, parameter := range parameters.List {
			for _, name := range parameter.Names {
				names, chosen[name.Name] = append(names, name.Name), coreType(parameter.Type, basic)
			}
		}
		var args []string
		for _, name := range names {
			arg := chosen[name]
			for range 2 { // One parameter may be made of others, as in S ~[]E.
				arg = identifier().ReplaceAllStringFunc(arg, func(word string) string { return cmp.Or(chosen[word], word) })
			}
			args = append(args, arg)
		}
		if instance := "[" + strings.Join(args, ", ") + "]"; !slices.Contains(all, instance) {
			all = append(all, instance)
		}
	}
	return all
}

// coreType gives the type that a constraint spells out, or else basic.
func coreType(constraint ast.Expr, basic string) string {
	switch e := constraint.(type) {
	case *ast.UnaryExpr:
		return types.ExprString(e.X)
	case *ast.ArrayType, *ast.MapType, *ast.StarExpr, *ast.FuncType:
		return types.ExprString(e)
	case *ast.BinaryExpr:
		if terms := strings.Split(strings.ReplaceAll(types.ExprString(e), "~", ""), " | "); !slices.Contains(terms, basic) && !strings.Contains(terms[0], ".") {
			return terms[0]
		}
	case *ast.InterfaceType:
		if len(e.Methods.List) == 1 && e.Methods.List[0].Names == nil {
			return coreType(e.Methods.List[0].Type, basic)
		}
	}
	return basic
}
