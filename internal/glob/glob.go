// Package glob owns the one glob dialect that every flag uses.
package glob

import (
	"regexp"
	"strings"
)

// Set matches a path if any of its globs does. The zero value matches nothing.
type Set struct{ pattern *regexp.Regexp }

// Compile reads globs that match a whole slash-separated path. "*" and "?" stay
// within a segment, "**/" at the start of a segment is any number of
// directories, any other "**" is anything, and the rest is literal.
func Compile(globs ...string) Set {
	if len(globs) == 0 {
		return Set{}
	}
	alternatives := make([]string, len(globs))
	for i, glob := range globs {
		alternatives[i] = translate(strings.ToValidUTF8(strings.TrimPrefix(glob, "./"), "?"))
	}
	return Set{regexp.MustCompile(`(?s)^(?:` + strings.Join(alternatives, "|") + `)$`)}
}

func translate(glob string) string {
	var expr strings.Builder
	for i := 0; i < len(glob); i++ {
		switch rest := glob[i:]; {
		case strings.HasPrefix(rest, "**/") && (i == 0 || glob[i-1] == '/'):
			expr.WriteString(`(?:.*/)?`)
			i += 2
		case strings.HasPrefix(rest, "**"):
			expr.WriteString(`.*`)
			i++
		case rest[0] == '*':
			expr.WriteString(`[^/]*`)
		case rest[0] == '?':
			expr.WriteString(`[^/]`)
		default:
			expr.WriteString(regexp.QuoteMeta(rest[:1]))
		}
	}
	return expr.String()
}

// Match reports whether a glob matches path.
func (s Set) Match(path string) bool { return s.pattern != nil && s.pattern.MatchString(path) }

// Covers reports whether a glob matches path or one of its directories, with
// or without a final slash.
func (s Set) Covers(path string) bool {
	if s.pattern == nil {
		return false
	}
	for i := range len(path) {
		if path[i] == '/' && (s.Match(path[:i]) || s.Match(path[:i+1])) {
			return true
		}
	}
	return s.Match(path)
}
