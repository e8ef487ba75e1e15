package glob

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct{ glob, yes, no string }{
		{"*.py", ".a.py", "d/a.py"},
		{"**/*.py", "a.py", "a.PY"},
		{"src/**/x", "src/a/b/x", "src/ax"},
		{"a**z", "a/b/z", "b/z"},
		{"[ab]{c}?", "[ab]{c}é", "acx"},
		{"./é/*", "é/a", "é/a/b"},
	} {
		if set := Compile(c.glob); !set.Match(c.yes) || set.Match(c.no) {
			t.Errorf("%s should match %s and not %s", c.glob, c.yes, c.no)
		}
	}
}

func TestSingleStarsAgreeWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func(letters string) string {
		out := make([]byte, random.IntN(6))
		for i := range out {
			out[i] = letters[random.IntN(len(letters))]
		}
		return string(out)
	}
	for range 3000 {
		glob, name := word("ab/*?"), word("ab/")
		if want, _ := path.Match(glob, name); !strings.Contains(glob, "**") && Compile(glob).Match(name) != want {
			t.Fatalf("%q on %q: want %t", glob, name, want)
		}
	}
}

func FuzzAGlobMatchesItsOwnText(f *testing.F) {
	f.Add("a/**/(b|c)*\\\n.go")
	f.Add("\xff")
	f.Fuzz(func(t *testing.T, glob string) {
		if !Compile(glob).Match(strings.TrimPrefix(glob, "./")) && utf8.ValidString(glob) {
			t.Errorf("%q does not match itself", glob)
		}
	})
}
