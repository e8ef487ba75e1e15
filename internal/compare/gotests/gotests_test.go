package gotests

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"continuous-refactoring/internal/source"
)

const driver = "continuous-refactoring/internal/compare/drivers/godriver"

const code = `package calc

type Mode uint8

type Bag struct { Items []int; size int }

func New(items ...int) *Bag { return &Bag{Items: items} }
func (b *Bag) Add(n int, m Mode) {}
func (b *Bag) Find(name string) (int, error) { return 0, nil }
func (b *Bag) Each(visit func(int) bool) {}
func half(n float64) float64 { return n / 2 }
`

// In these, %s is where another goes.
var statements = []string{
	`b.Add(1<<3, 2); %s`,
	`if n, err := b.Find("a" + "b"); err != nil || n != 4 { %s } else { t.Log(n) }`,
	`for _, row := range []struct{ in string; n int }{{"a", 1}, {"b", -2}, {in: "c"}} { t.Log(b.Find(row.in)); %s }`,
	`for name, n := range map[string]int{"a": 1, "b": 2, "c": 3} { t.Run(name, func(t *testing.T) { b.Add(n, 0); %s }) }`,
	`for n := range b.Each { b.Add(n, 1); %s }`,
	`b.Each(func(n int) bool { %s; return n > limit })`,
	`switch len(b.Items) { case 1, limit: %s; default: defer b.Add(3, 0) }`,
	`{ var few [limit]int; const c = 2.5; few[1] = int(c * 2); b = New(few[:2]...); %s }`,
	`go fmt.Println(New(shared...)); check(t, b); %s`,
	`if b.size != 0 { t.Fatal("size") }; %s`,
}

const around = `package calc

import ("fmt"; "testing")

const limit = 3

var shared = []int{1, 2}

func check(t *testing.T, b *Bag) { fmt.Print(b) }

func TestBag(t *testing.T) {
	b := New()
	b.Add(0, 0)
	%s
}

func TestHalf(t *testing.T) { half(1) }

func TestGone(t *testing.T) { Gone() }
`

func exports(t *testing.T) map[string]string {
	listed, err := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}}\n{{.Export}}", "fmt", "testing", driver).Output()
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for lines := strings.Split(string(listed), "\n"); len(lines) > 1; lines = lines[2:] {
		files[lines[0]] = lines[1]
	}
	return files
}

func TestRewrittenTestsCompile(t *testing.T) {
	files := exports(t)
	for seed := range uint64(40) {
		dice, body := rand.New(rand.NewPCG(seed, 0)), "t.Log()"
		for range 4 {
			body = fmt.Sprintf(statements[dice.IntN(len(statements))], body)
		}
		s := &Suite{Module: "calc", Driver: driver, Version: "go1.23", Exports: files, WithPrivate: seed%2 == 0, Nearness: func(string) int { return 0 }}
		written := s.Add(Package{"calc", []*source.File{{Path: "calc.go", Content: code}}, []*source.File{{Path: "calc_test.go", Content: fmt.Sprintf(around, body)}}})

		if got, want := fmt.Sprint(names(s)), either(s.WithPrivate, "[TestBag private TestHalf]", "[TestBag]"); got != want || len(s.Inputs) < 3 {
			t.Fatalf("took %s with %d inputs, want %s, for\n%s", got, len(s.Inputs), want, body)
		}
		var parsed []*ast.File
		for _, content := range append(written, code) {
			f, err := parser.ParseFile(s.fileSet, "", content, 0)
			if parsed = append(parsed, f); err != nil {
				t.Fatalf("%v in\n%s", err, content)
			}
		}
		if _, err := (&types.Config{Importer: s.importer}).Check("calc", s.fileSet, parsed, nil); err != nil {
			t.Fatalf("%v in\n%s", err, written[0])
		}
	}
}

func names(s *Suite) (all []string) {
	for _, test := range s.Tests {
		all = append(all, either(test.IsPrivate, "private ", "")+test.Name)
	}
	return all
}
