package source

import (
	"slices"
	"strings"
	"unicode/utf8"

	"continuous-refactoring/internal/text"
)

var outsideASCII = text.Regexp(`[^\x00-\x3e\x40-\x7f]+`)

// DamagedLine finds a line that was only re-encoded, or gives 0. An edit may take a
// character away on purpose, but does not garble it.
func DamagedLine(old, now string) int {
	if strings.Contains(old, "\x00") || old == "" {
		return 0
	} else if strings.Contains(now, "\x00") && !IsOpaque(old) { // It is now UTF-16.
		return 1
	}
	skeleton := func(line string) string {
		return outsideASCII().ReplaceAllString(strings.TrimRight(strings.ToValidUTF8(line, "?"), "\r\n"), "")
	}
	was, stays := map[string]string{}, map[string]bool{}
	for line := range strings.Lines(now) {
		stays[line] = true
	}
	for line := range strings.Lines(old) {
		if !stays[line] {
			was[skeleton(line)] = line
		}
	}
	var newEnds []int
	for i, line := range slices.Collect(strings.Lines(now)) {
		before, known := was[skeleton(line)]
		switch a, b := strings.TrimRight(before, "\r\n"), strings.TrimRight(line, "\r\n"); {
		case !known:
		case a == b && strings.HasSuffix(before, "\r\n") != strings.HasSuffix(line, "\r\n"):
			newEnds = append(newEnds, i+1)
		case a != b && isGarbled(a, b):
			return i + 1
		}
	}
	if len(newEnds) > 0 && 2*len(newEnds) >= strings.Count(old, "\n") {
		return newEnds[0]
	}
	return 0
}

func isGarbled(was, is string) bool {
	hadOthers := utf8.RuneCountInString(was) < len(was)
	readAsLatin1 := hadOthers && utf8.RuneCountInString(is) == len(was) && len(is) > len(was)
	return !utf8.ValidString(was) || !utf8.ValidString(is) || readAsLatin1 || strings.HasPrefix(was, byteOrderMark) != strings.HasPrefix(is, byteOrderMark) ||
		strings.Count(is, "\ufffd") > strings.Count(was, "\ufffd") || hadOthers && strings.Count(is, "?") > strings.Count(was, "?")
}

var (
	placeholder = text.Regexp(`(?i)\b(rest|remainder) of (the |this |your )?(\w+ )?(file|code|function|method|class|module|implementation|logic|script)s?\b.*(\.\.\.|…|unchanged|same|here|omitted|as before|as is)|` +
		`(\.\.\.|…)\W*(the )?(rest|remainder|remaining|existing|other|previous|original|unchanged|same as)\b|` +
		`\b(rest|remaining \w+|existing code|everything else|other (functions|methods|code))( \w+)? (is |are |stays? |remains? )?(unchanged|the same|as before|omitted)|\bomitted for brevity|\bkeep (the )?existing code`)
	// vaguePlaceholder counts only where much is gone.
	vaguePlaceholder = text.Regexp(`(?i)\b(unchanged|as (before|above)|rest of|omitted|snip|truncated)\b|^\W*(\.\.\.|…)\W*$`)
	commentLine      = text.Regexp(`^\s*(//|#|/\*|\*|--|<!--|;|\{/\*|\.\.\.|…)`)
)

// PlaceholderLine finds a new comment such as "rest unchanged" in a file that loses lines,
// or gives 0. file is nil for an unknown language.
func PlaceholderLine(old, now string, file *File) int {
	was, is := strings.Count(old, "\n"), strings.Count(now, "\n")
	if is > was && old != "" {
		return 0
	}
	var comments []Comment
	if file != nil {
		comments = file.Comments
	}
	for i, line := range strings.Split(now, "\n") {
		if (file == nil || file.Language == Lines) && commentLine().MatchString(line) {
			comments = append(comments, Comment{Text: line, Line: i + 1})
		}
	}
	const longest, longestVague = 120, 45
	for _, c := range comments {
		isPlain := len(c.Text) <= longest && placeholder().MatchString(c.Text) && (old != "" || strings.Contains(c.Text, "..."))
		isVague := len(c.Text) <= longestVague && 3*is < 2*was && vaguePlaceholder().MatchString(c.Text)
		if (isPlain || isVague) && !strings.Contains(old, strings.TrimSpace(c.Text)) {
			return c.Line
		}
	}
	return 0
}

// LosesDocumentation reports whether most of it goes while most of the code stays. written is
// all that the change leaves in the files that it edits, since comments may move.
func LosesDocumentation(before, after *File, written string) bool {
	const least = 60
	measure := func(f *File, counts func(Comment) bool) (documentation int) {
		for _, c := range f.Comments {
			// Python's stands inside the function.
			isInside := slices.ContainsFunc(f.Functions, func(fn *Function) bool {
				return c.Line > fn.Line && len(fn.tokens) > 0 && c.Line <= fn.tokens[len(fn.tokens)-1].line
			})
			if (!isInside || strings.ContainsAny(c.Text[len(c.Text)-1:], `"'`)) && !isDirective(c.Text) && counts(c) {
				documentation += len(c.Text)
			}
		}
		return documentation
	}
	all := func(Comment) bool { return true }
	if was, is := measure(before, all), measure(after, all); was < least || 2*is*len(before.tokens) >= was*min(len(after.tokens), len(before.tokens)) {
		return false
	}
	return 2*len(after.tokens) > len(before.tokens) && measure(before, func(c Comment) bool { return !strings.Contains(written, c.Text) }) >= least
}
