package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

var extend = flag.Bool("extend", false, "add new entries to the listings in testdata/surface")

// pin compares entries with a listing. What is listed is released, so -extend
// only ever adds to it.
func pin(t *testing.T, name string, entries []string) {
	path := testenv.Testdata("surface", name)
	data, _ := os.ReadFile(path)
	listed := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	for _, entry := range listed {
		if !slices.Contains(entries, entry) {
			t.Errorf("this was released, and is now gone or changed: %s", entry)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(listed, entries))))
	if *extend {
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, entry := range all {
		if !slices.Contains(listed, entry) {
			t.Errorf("this is new; if it is to be kept for good, run this test with -extend: %s", entry)
		}
	}
}

func TestSurfaceOfTheGoPackages(t *testing.T) {
	t.Parallel()
	var entries []string
	for _, name := range []string{"agent", "loop", "migration", "planning", "prompt", "state"} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Root(), name, "*.go"))
		for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for _, entry := range exported(file) {
				entries = append(entries, name+": "+entry)
			}
		}
	}
	pin(t, "api.txt", entries)
}

func exported(file *ast.File) (entries []string) {
	ast.FileExports(file)
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil {
				entries = append(entries, "func "+n.Name.Name+signature(n.Type))
			} else if receiver := types.ExprString(n.Recv.List[0].Type); ast.IsExported(strings.TrimPrefix(receiver, "*")) {
				entries = append(entries, "method ("+receiver+") "+n.Name.Name+signature(n.Type))
			}
			return false
		case *ast.ValueSpec:
			value := ""
			if literal, ok := n.Values[0].(*ast.BasicLit); ok {
				value = " " + types.ExprString(n.Type) + " = " + literal.Value
			}
			entries = append(entries, "value "+n.Names[0].Name+value)
		case *ast.TypeSpec:
			entries = append(entries, members(n)...)
		}
		return true
	})
	return entries
}

// aliased gives the type that an alias of an internal one stands for.
func aliased(name *ast.SelectorExpr) (body ast.Expr) {
	pkg := types.ExprString(name.X)
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(testenv.Root(), "internal", pkg, pkg+".go"), nil, 0)
	if err != nil {
		panic(err)
	}
	ast.Inspect(file, func(node ast.Node) bool {
		if spec, is := node.(*ast.TypeSpec); is && spec.Name.Name == name.Sel.Name {
			body = spec.Type
		}
		return true
	})
	return body
}

func members(spec *ast.TypeSpec) (entries []string) {
	if other, is := spec.Type.(*ast.SelectorExpr); is && spec.Assign.IsValid() {
		spec.Type = aliased(other)
	}
	name := "type " + spec.Name.Name
	switch body := spec.Type.(type) {
	case *ast.StructType:
		for _, field := range body.Fields.List {
			for _, fieldName := range field.Names {
				entries = append(entries, fmt.Sprint(name, " struct, ", fieldName, " ", types.ExprString(field.Type)))
			}
			if field.Names == nil {
				entries = append(entries, name+" struct, embeds "+types.ExprString(field.Type))
			}
		}
		return append(entries, name+" struct")
	case *ast.InterfaceType: // One entry, since a further method breaks callers too.
		var methods []string
		for _, method := range body.Methods.List {
			methods = append(methods, method.Names[0].Name+signature(method.Type.(*ast.FuncType)))
		}
		return []string{name + " interface { " + strings.Join(methods, "; ") + " }"}
	}
	return []string{name + " " + types.ExprString(spec.Type)}
}

// signature leaves out the names of parameters, which no caller depends on.
func signature(f *ast.FuncType) string {
	list := func(fields *ast.FieldList) string {
		var parts []string
		for i := 0; fields != nil && i < len(fields.List); i++ {
			parts = append(parts, slices.Repeat([]string{types.ExprString(fields.List[i].Type)}, max(len(fields.List[i].Names), 1))...)
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	return list(f.Params) + " " + list(f.Results)
}

func TestSurfaceOfTheCommandLine(t *testing.T) {
	r := testenv.New(t)
	var entries []string
	flagLine := regexp.MustCompile(`(?m)^  (--\S+(?: \S+)?)`)
	for _, row := range regexp.MustCompile(`(?m)^  (\S+(?: \S+)?)  `).FindAllStringSubmatch(r.Run("help").Find(`(?s)Commands:\n(.*?)\n\n`), -1) {
		page := r.Run(row[1] + " --help").Exits(0)
		usage := strings.TrimSuffix(page.Find(`Usage: \S+ (.*)`), " [flags]")
		// An operand that is optional can still be given.
		entries = append(entries, usage, strings.NewReplacer("[", "", "]", "").Replace(usage))
		for _, flag := range flagLine.FindAllStringSubmatch(page.S, -1) {
			entries = append(entries, row[1]+" "+flag[1])
		}
	}
	pin(t, "commands.txt", entries)
}

func TestSurfaceOfJSON(t *testing.T) {
	r := testenv.New(t)
	var entries []string
	note := func(name string, output testenv.Text) {
		var document any
		output.JSON(&document)
		entries = append(entries, fieldsOf(name+" ", document)...)
	}
	stage(r, "broken", "no-plan")
	slug := stage(r, "migrations", "needs-high-effort")
	r.Agent(`if [ $N = 1 ]; then echo broken; else echo two; fi >>a.txt`)
	run := r.Many("--with claude --json --no-migrations --paths a.txt --max-refactors 2")
	note("run", run.Stdout)
	note("summary.json", r.File(run.Artifacts()+"/summary.json"))
	for line := range strings.Lines(r.Read(run.Artifacts() + "/events.jsonl")) {
		var header struct{ Event string }
		json.Unmarshal([]byte(line), &header)
		note("events.jsonl "+header.Event, testenv.Text{T: t, What: "an event", S: line})
	}
	r.Sh("echo true >check.sh")
	for name, arguments := range map[string]string{
		"run --dry-run": "run-once --dry-run " + testenv.Stubbed, "doctor": "doctor " + testenv.Stubbed, "targets": "targets", "check": "check --protect check.sh",
		"migration list": "migration list", "migration show": "migration show " + slug, "migration doctor": "migration doctor --all",
	} {
		note(name, r.Run(arguments+" --json").Stdout)
	}
	pin(t, "json.txt", entries)
}

// fieldsOf gives the path and the type of each field.
func fieldsOf(path string, value any) (entries []string) {
	switch v := value.(type) {
	case map[string]any:
		for key, field := range v {
			entries = append(entries, fieldsOf(path+"."+key, field)...)
		}
	case []any:
		for _, item := range v {
			entries = append(entries, fieldsOf(path+"[]", item)...)
		}
	case nil:
		return []string{path + " null"}
	default:
		return []string{path + " " + strings.Replace(fmt.Sprintf("%T", v), "float64", "number", 1)}
	}
	return entries
}
