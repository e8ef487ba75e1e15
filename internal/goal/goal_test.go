package goal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func tracked(file string) bool {
	return slices.Contains([]string{"a.go", "src/b c.py", "é:x.js"}, file)
}

func TestWhatRealFindersPrint(t *testing.T) {
	for name, c := range map[string]struct {
		Output
		want string
	}{
		"git grep":       {Output{"a.go:3:\tioutil.ReadAll(r)\n", "", 0}, "map[a.go:[line 3: ioutil.ReadAll(r)]]"},
		"none":           {Output{"", "", 1}, "map[]"},
		"none by xargs":  {Output{"", "", 123}, "map[]"},
		"no line":        {Output{"./a.go:old\r\n./a.go:old\r\n", "", 0}, "map[a.go:[old old]]"},
		"colour":         {Output{"\x1b[35ma.go\x1b[m:\x1b[32m3\x1b[m:x\n", "", 0}, "map[a.go:[line 3: x]]"},
		"quoted":         {Output{`"\303\251:x.js":2:x`, "", 0}, "map[é:x.js:[line 2: x]]"},
		"bare":           {Output{"src/b c.py\x00a.go\x00", "", 0}, "map[a.go:[the whole file] src/b c.py:[the whole file]]"},
		"go vet":         {Output{"", "# m\n./a.go:3:2: self-assignment\n# [m]\n./a.go:3:2: self-assignment\n", 1}, "map[a.go:[line 3: self-assignment]]"},
		"ruff":           {Output{"SIM102 Use one `if`\n --> src/b c.py:2:5\n  |\n2 |     if a:\nFound 1 error.\n", "", 1}, "map[src/b c.py:[line 2: SIM102 Use one `if`]]"},
		"ruff, clean":    {Output{"All checks passed!\n", "", 0}, "map[]"},
		"ESLint":         {Output{"\n/repo/é:x.js\n  1:1  error  No var  no-var\n  2:1  error  No var  no-var\n\n✖ 2 problems\n", "", 1}, "map[é:x.js:[line 1: error No var no-var line 2: error No var no-var]]"},
		"mypy":           {Output{"src/b c.py:1: error: Untyped\nsrc/b c.py:1: note: Use None\nFound 1 error\n", "", 1}, "map[src/b c.py:[line 1: error: Untyped]]"},
		"missing":        {Output{"", "sh: ruff: not found\n", 127}, "it exited with 127"},
		"missing, piped": {Output{"", "sh: 1: ruff: not found\n", 0}, "it crashed"},
		"half done":      {Output{"a.go:1: x\n", "Traceback (most recent call last):\n", 1}, "it crashed"},
		"not built":      {Output{"a.go:1:1: undefined: x (compile)\n", "", 1}, "it crashed"},
		"complaint":      {Output{"", "no such module\n", 1}, "it exited with 1"},
		"JSON":           {Output{`[{"filePath":"a.go"}]`, "", 0}, "it exited with 0"},
		"no module":      {Output{"", "/bin/sh: No module named flake9\n", 1}, "it exited with 1"},
		"unreadable":     {Output{"/repo/é:x.js\n  3:1  error  Parsing error: Unexpected token\n", "", 1}, "it crashed"},
		"go vet's JSON":  {Output{"{\n\t\"m\": {}\n}\n", "", 0}, "it exited with 0"},
		"counts":         {Output{"a.go:0\n", "", 1}, "map[]"},
		"headings":       {Output{"a.go\n3:x\n4:y\n", "", 0}, "map[a.go:[line 3: x line 4: y]]"},
		"elsewhere":      {Output{"b.py:1: x\n", "", 0}, "it names b.py"},
	} {
		sites, err := Read(c.Output, "/repo", tracked)
		got := fmt.Sprint(sites.ByFile)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestEveryPrintedSiteCountsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 500 {
		var out strings.Builder
		want := random.IntN(8) + 1
		for line := range want {
			fmt.Fprint(&out, pick("", "./", "/repo/"), pick("a.go", "src/b c.py", "é:x.js"), ":", line+1, pick(":", ":7:"), pick("", " a.go:1: x", "\t\"", " --> y"), pick("\n", "\r\n", "\n\n", "\n--\n"))
		}
		if sites, err := Read(Output{Stdout: out.String(), Exit: random.IntN(2)}, "/repo", tracked); err != nil || sites.Count() != want {
			t.Fatalf("%q gave %v, %v", out.String(), sites, err)
		}
	}
}

func TestADoneCheckAsPeopleWriteIt(t *testing.T) {
	for section, want := range map[string]string{
		"## Done Check\n```sh\n! grep -q a b\n```\n## Next\n`no`":     "! grep -q a b",
		"\ufeff##  done check: \r\n\r\nRun `test -f a`, for `b`.\r\n": "test -f a",
		"## Done Check\ntest -f a\n":                                  "test -f a",
		"## Done Check\n- `one`\n- `two`\n":                           "one && two",
		"## Done Check\n```\n## why\n$ ! one\ntwo || three\n```":      "! one && { two || three\n}",
		"## Done Check\n```\nif one\nthen two\nfi\n```":               "if one\nthen two\nfi",
		"## Done Check\nNone: `grep` cannot tell.":                    "",
		"## Done Check\nNo command can tell.":                         "",
		"```\n## Done Check\n`quoted`\n```":                           "",
	} {
		if got := DoneCheck(section); got != want {
			t.Errorf("%q: got %q, want %q", section, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a.go\n  1:1 x\n --> a.go:2:1\n\"a.go\":3:")
	f.Fuzz(func(t *testing.T, output string) {
		sites, _ := Read(Output{Stdout: output}, "/repo", tracked)
		for file, found := range sites.ByFile {
			if !tracked(file) || len(found) == 0 || strings.Contains(strings.Join(found, ""), "\n") {
				t.Errorf("%q has %q", file, found)
			}
		}
	})
}
