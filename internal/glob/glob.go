// Package glob owns the one glob dialect that every flag uses.
package glob

import (
	"regexp"
	"slices"
	"strings"
)

// Set matches a path if any of its globs does. The zero value matches nothing.
type Set struct {
	pattern *regexp.Regexp
	// A path must hold one of pieces, and matches if it has one of endings. Both spare
	// a large tree most runs of the pattern.
	pieces, endings []string
}

// Compile reads globs that match a whole slash-separated path. "*" and "?" stay
// within a segment, "**/" at the start of a segment is any number of
// directories, any other "**" is anything, and the rest is literal.
func Compile(globs ...string) Set {
	if len(globs) == 0 {
		return Set{}
	}
	var s Set
	alternatives := make([]string, len(globs))
	for i, glob := range globs {
		glob = strings.ToValidUTF8(strings.TrimPrefix(glob, "./"), "?")
		alternatives[i] = translate(glob)
		literals := strings.FieldsFunc(glob, func(r rune) bool { return strings.ContainsRune("*?/\ufffd", r) })
		s.pieces = append(s.pieces, slices.MaxFunc(append(literals, ""), func(a, b string) int { return len(a) - len(b) }))
		if ending, is := strings.CutPrefix(glob, "**/*"); is && ending == s.pieces[i] {
			s.endings = append(s.endings, ending)
		}
	}
	s.pattern = regexp.MustCompile(`(?s)^(?:` + strings.Join(alternatives, "|") + `)$`)
	return s
}

func (s Set) mayMatch(path string) bool {
	return slices.ContainsFunc(s.pieces, func(piece string) bool { return strings.Contains(path, piece) })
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
func (s Set) Match(path string) bool {
	return slices.ContainsFunc(s.endings, func(ending string) bool { return strings.HasSuffix(path, ending) }) || s.mayMatch(path) && s.pattern.MatchString(path)
}

// Covers reports whether a glob matches path or one of its directories, with
// or without a final slash.
func (s Set) Covers(path string) bool {
	if !s.mayMatch(path) {
		return false
	}
	for i := range len(path) {
		if path[i] == '/' && (s.Match(path[:i]) || s.Match(path[:i+1])) {
			return true
		}
	}
	return s.Match(path)
}
