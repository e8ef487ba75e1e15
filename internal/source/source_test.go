package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestFunctionsAreFoundWithTheirLines(t *testing.T) {
	for path, c := range map[string][2]string{
		"a.go": {"package a\n\nfunc (l *List[T]) Len() int {\n\treturn func() int { return 1 }()\n}\n\nvar f = func() {}\n", "List.Len:3 a function in List.Len:4 a function:7"},
		"a.py": {"class A:\n    @cached(\n        1)\n    async def f(self, x: dict = {1: 2}):\n        '''def no(): pass'''\n        def g(): return 1\n\ndef h(): pass\n", "A.f:2 f.g:6 h:8"},
		"a.js": {"const re = /[/'{]/\nfunction* a(x) { if (x) { return `${`}`}` } }\nconst b = async x => x ? f(1) : 2\nclass C extends mix(D) {\n  static get d() { return xs.map((y) => ({y})) }\n}\nexports.e = function () {}\n",
			"a:2 b:3 C.d:5 a function in C.d:5 e:7"},
		"a.ts": {"type F = (a: number) => string\ninterface I {\n  m(): void\n  n: (a: A) => Promise<B>\n}\nexport function f<T extends {a: 1}>(g: (x: T) => void): {b: T} {\n  return 1\n}\nconst h = <T>(x: T): T[] => [x]\n", "f:6 h:9"},
		"b.ts": {"const all: Record<string, (d: D) => string> = {}\nconst by = (k: K) => (v: V): number | null => {\n  return 1\n}\n", "by:2 a function in by:2"},
		"c.ts": {"const make: (n: N) => a.B<C, D> = (n) => new E<F, G>(n)!\nfunction f(g: (x: X) => Y<Z, W>): { h: () => void } {}\nconst k = () => g as any\ntype T<U> = U extends V ? () => A : B\nclass P {\n  m() {}\n  catch(c: C) {}\n}\n",
			"make:1 f:2 k:3 P.m:6 P.catch:7"},
		"a.jsx": {"const a = c ? f(x) : y => z\nfunction v() {\n  return (<p>Total: {all.map((n) => n)} as {g(() => 1)}</p>)\n}\n", "a function:1 v:2 a function in v:3 a function in v:3"},
		"b.jsx": {"f(<B {...p} on={() => 1}>{x}</B>)\nconst o = { a: (a, b) => a < b, c: (a) => g(a), d: (a, b) => a > (b + 1) }\nclass U {\n  m() {}\n  as(unit) { return satisfies(unit, (x) => x) }\n}\n",
			"a function:1 a:2 c:2 d:2 U.m:4 U.as:5 a function in U.as:5"},
		"A.java": {"class A {\n  @Override\n  public int f(int x) throws E {\n    synchronized (x) { return 1; }\n  }\n}\n", "A.f:3"},
		"a.rs":   {"impl<'a> A<'a> {\n    pub fn f<T>(&'a self) -> Option<u8> {\n        match g(1) { _ => '}' }\n    }\n}\n", "f:2"},
	} {
		var got []string
		for _, fn := range Read(path, c[0]).Functions {
			got = append(got, fmt.Sprintf("%s:%d", fn, fn.Line))
		}
		if strings.Join(got, " ") != c[1] {
			t.Errorf("%s: got %q, want %s", path, got, c[1])
		}
	}
}

type tree map[string]string

func (t tree) Containing(word string) (files []*File) {
	for _, path := range slices.Sorted(maps.Keys(t)) {
		if f := Read(path, t[path]); f != nil && strings.Contains(t[path], word) {
			files = append(files, f)
		}
	}
	return files
}

func TestWhatAChangeNeedsToHaveRun(t *testing.T) {
	const goFile = "package a\n\nimport \"os\"\n\nconst limit = 1\n\nfunc f() int { return g(limit, 2) }\n\nfunc dead() { os.Exit(1) }\n"
	const pyFile = "import os, sys\n\ndef f(x):\n    if x:\n        g()\n    h((1,))\n\ndef g():\n    return os.sep\n"
	const jsFile = "const a = 1\nfunction f() {\n  return a\n}\nregister(f)\n"
	for _, c := range []struct{ path, old, from, to, want string }{
		{"a.go", goFile, "{ return g(limit, 2) }", "{\n\t// Why.\n\treturn g(\n\t\tlimit, 2,\n\t)\n}", "cosmetic"},
		{"a.go", goFile, "\n", "\r\n", "cosmetic"},
		{"a.go", goFile, "func f", "//go:noinline\nfunc f", "f (a.go:8)"},
		{"a.go", "package a\n\nimport (\n\t// #define N 1\n\t\"C\"\n)\n", "N 1", "N 2", "a.go (code outside functions)"},
		{"a.go", "package a\n\n// One of those that import \"C\".\nvar n = 1\n", "One", "Two", "cosmetic"},
		{"a.go", goFile, "limit = 1", "limit = 2", "any use of limit (a.go:5)"},
		{"a.go", goFile, "func dead() { os.Exit(1) }\n", "", ""},
		{"a.go", goFile, "func f() int { return g(limit, 2) }\n", "", "b_plan9.go (it still refers to f, which is gone)"},
		{"a.py", pyFile, "def g():\n", "def g():\n    \"\"\"Why.\"\"\"\n", "cosmetic"},
		{"a.py", pyFile, "    ", "  ", "cosmetic"},
		{"a.py", pyFile, "    h(", "        h(", "f (a.py:3)"},
		{"a.py", pyFile, "(1,)", "(1)", "f (a.py:3)"},
		{"a.py", pyFile, "os.sep", "os.sep  # type: ignore", "g (a.py:8)"},
		{"a.py", pyFile, "os, sys", "os", ""},
		{"a.py", pyFile, "os, sys", "sys", "a.py (it still refers to os, which is gone)"},
		{"a.py", "@t.overload\ndef f(x: int): ...\ndef f(x): return x\n", "f(x", "f(y", "f (a.py:3)"},
		{"a.js", "var a = 1\nvar b = g(a, 2)\nfunction f() { return b }\n", "\nvar b", ", b", "any use of a (a.js:1)"},
		{"a.js", "var a = require('a')\nvar b = require('b')\nb()\n", "\nvar b", ", b", "a.js (code outside functions)"},
		{"a.py", "from copy import copy\ndef f(d): return d.copy()\n", "from copy import copy", "", ""},
		{"a.py", "A = 1\nB = 2\ndef f(): return A + B\n", "A = 1\nB = 2", "A, B = 1, 2", "any use of A (a.py:1)"},
		{"a.js", "function sort() {}\nexports.f = (all) => all.sort()\n", "function sort() {}", "", ""},
		{"a.js", "function sort() {}\nexports.f = (all) => sort(all.sort())\n", "function sort() {}", "", "a.js (it still refers to sort, which is gone)"},
		{"a.js", "function sort() {}\nconst all = { sort }\nexports.f = () => all.sort()\n", "function sort() {}\nconst all = { sort }", "const all = {}", "any use of all (a.js:1) a.js (it still refers to sort, which is gone)"},
		{"a.ts", "const a = new Map<K, b>()\nconst b = 1\nf(b)\n", "const b = 1", "", "a.ts (it still refers to b, which is gone)"},
		{"a.js", jsFile, "return a", "return\n  a", "f (a.js:2)"},
		{"a.js", jsFile, "register(f)\n", "", "a.js (code outside functions)"},
		{"a.js", jsFile, "const a", "/* The first. */ const a", "cosmetic"},
		{"a.go", "package a\n\nconst K = (1 + 2) * 3\n", "(1 + 2)", "1 + 2", "a.go (code outside functions)"},
		{"a.go", goFile, `"os"`, `"x/os"`, "any use of os (a.go:3)"},
		{"a.go", "package a\n\ntype T int\n\nfunc (T) String() string { return \"\" }\n", "func (T) String() string { return \"\" }", "", "a.go (what ran T.String, which is gone)"},
		{"a.py", "key = lambda x: x[0], 1\n", "[0]", "[1]", "a function (a.py:1)"},
		{"a.py", "if __name__ == '__main__':\n    main()\n", "main()", "other()", "a.py (what it does as a program)"},
		{"a.py", "\x00GITCRYPT one", "one", "two", "a.py"},
		{"a.js", "on('a', () => 1)\non('b', () => 2)\n", "1)\non('b', () => 2", "2)\non('b', () => 1", "a function (a.js:1) a function (a.js:2)"},
		{"a.jsx", "const a = <a>https://one</a>\n", "one", "two", "a.jsx (code outside functions)"},
		{"a.md", "one", "one", "two", "cosmetic"},
		{"a.json", "1", "1", "2", "a.json"},
		{"a.sh", "# one\ncat <<E\n# one\nE\n", "# one\ncat", "# two\ncat", "cosmetic"},
		{"a.sh", "cat <<E\n# one\nE\n", "one", "two", "a.sh (code outside functions)"},
	} {
		now := strings.ReplaceAll(c.old, c.from, c.to)
		change := Compare([]Edit{{c.path, &c.old, &now}}, tree{c.path: now, "b_plan9.go": "package a\n\nvar _ = f\n"})
		got := strings.Trim(fmt.Sprint(change.Parts), "[]")
		if change.Cosmetic {
			got += "cosmetic"
		}
		if got != c.want {
			t.Errorf("%s, %q to %q: got %q, want %q", c.path, c.from, c.to, got, c.want)
		}
	}
}

// Whatever a file holds, its functions lie within it, and an edit to it can be read.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{"func f() { (", "def f(:\n\tx\n  @", "a => ) => `${", "f(): => {", "package a\nfunc f() {}\nconst (a = iota\nb)", "=> => x", "type A<B = (c: D) => E> = F ? G : H", "const a: (b?: C) => d.E[] = (f): G<H, I> => j as K"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, path := range []string{"a.go", "a.py", "a.ts", "a.rs", "a.c", "a.sh"} {
			file, other := Read(path, content), content[len(content)/2:]
			file.Sketch()
			file.Branches()
			for _, fn := range file.Functions {
				file.Position(fn.Body)
				file.Position(fn.End)
				if fn.Start < 0 || fn.End > len(content) || fn.File != file {
					t.Errorf("%s: %+v", path, fn)
				}
			}
			if Compare([]Edit{{path, &content, &other}}, tree{}); !IsOpaque(content) && !Compare([]Edit{{path, &content, &content}}, tree{}).Cosmetic {
				t.Errorf("%s differs from itself", path)
			}
		}
	})
}

func TestAFunctionInAWrapperGoesByItsOwnName(t *testing.T) {
	f := Read("a.js", "(function () {\n'use strict'\nvar MOST = 63\nfunction a() { return [].map(() => MOST) }\nfunction b() {}\nthis.c = function () {}\n})()\nfunction d() { function e() {} }\n")
	var names []string
	for _, fn := range f.Functions {
		names = append(names, fn.Named().Name)
	}
	if got, want := strings.Join(names, ","), ",a,a,b,c,d,d"; got != want {
		t.Errorf("they go by %q, want %q", got, want)
	}
	if got := f.LiteralsOf([]string{"MOST"}); len(got) != 1 || got[0].Text != "63" {
		t.Errorf("MOST has the literals %v, want 63", got)
	}
	if before := f.Content[:f.Functions[0].AfterDirectives()]; !strings.HasSuffix(before, "'use strict'") {
		t.Errorf("code would be added after %q", before)
	}
}

func TestAResultsTypeIsReadFromTypeScriptOrJSDoc(t *testing.T) {
	for code, want := range map[string]string{
		"function f(a: { b: string }): Node | undefined {}": "Node | undefined",
		"const f = (a: number): Node => g(a)":               "Node",
		"/** @returns {Node} the top */\nfunction f(a) {}":  "Node",
		"function f(a: (b: string) => Node) {}":             "",
	} {
		if got := Read("a.ts", code).Functions[0].Result(); got != want {
			t.Errorf("%s gives %q, want %q", code, got, want)
		}
	}
}
