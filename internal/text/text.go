// Package text owns the handling of text that the driver did not write: making
// it safe to show, and cutting it to size.
package text

import (
	"fmt"
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Regexp compiles expr on first use, which keeps start-up quick.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Normalize drops a byte order mark and turns CRLF into LF.
func Normalize(s string) string {
	return strings.ReplaceAll(strings.TrimPrefix(s, "\ufeff"), "\r\n", "\n")
}

var escapeSequence = Regexp(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])`)

// Printable removes escape sequences, control characters other than newline
// and tab, and the marks that reorder text. Invalid UTF-8 becomes U+FFFD.
func Printable(s string) string {
	if strings.Contains(s, "\x1b") {
		s = escapeSequence().ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s)
}

// Line is Printable with every run of white space reduced to one space.
func Line(s string) string {
	return strings.Join(strings.Fields(Printable(s)), " ")
}

// Truncate keeps the first n characters of s.
func Truncate(s string, n int) string {
	for i := range s {
		if n == 0 {
			return s[:i]
		}
		n--
	}
	return s
}

// Ellipsize is Truncate with the cut marked, within the same n characters.
func Ellipsize(s string, n int) string {
	if n < 1 || utf8.RuneCountInString(s) <= n {
		return Truncate(s, max(n, 0))
	}
	return Truncate(s, n-1) + "…"
}

// LastLines keeps the last n lines of s, without a final newline.
func LastLines(s string, n int) string {
	lines := strings.Split(strings.TrimRight(s, "\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}

// Indent puts prefix before each line of s.
func Indent(s, prefix string) string {
	return prefix + strings.ReplaceAll(s, "\n", "\n"+prefix)
}

// Fence wraps s in a Markdown code block that nothing in s can close.
func Fence(language, s string) string {
	longest, run := 2, 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimRight(s, "\n") + "\n" + fence
}

// Count gives "1 commit" or "2 commits".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Some joins the first n items, and says how many it left out.
func Some(items []string, n int, separator string) string {
	if len(items) <= n {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:n], separator), separator, len(items)-n)
}

var shellWord = Regexp(`^[\w@%+=:,./-]+$`)

// ShellQuote gives a command line that a POSIX shell splits back into words.
func ShellQuote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !shellWord().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// NumberedLines yields the lines that are not blank, trimmed, each with its number.
func NumberedLines(source string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(source) {
			number++
			// Files that were joined with cat have a byte order mark on later lines too.
			if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line != "" && !yield(number, line) {
				return
			}
		}
	}
}
