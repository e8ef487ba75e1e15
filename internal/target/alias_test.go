package target

import (
	"io/fs"
	"regexp"
	"slices"
	"testing"
	"unicode/utf8"
)

func FuzzMentions(f *testing.F) {
	const content = "import app.cart # carts, x.envrc (a-b) 日本語 main parse_trees"
	for _, file := range []string{"src/app/cart.py", ".envrc", "lib/a-b.js", "日本語.go", "x/main.go", "parse_tree.go", "art.go"} {
		f.Add(file, content)
	}
	f.Fuzz(func(t *testing.T, file, content string) {
		if !fs.ValidPath(file) || !utf8.ValidString(content) || file == "." {
			t.Skip()
		}
		want := slices.ContainsFunc(aliasesOf(file), func(alias string) bool {
			return regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(alias) + `($|\W)`).MatchString(content)
		})
		if one, many := mentionsOf(file)([]byte(content)), mentionsIn([]byte(content))(file); one != want || many != want {
			t.Errorf("got %v and %v", one, many)
		}
	})
}
