package text

import (
	"strings"
	"unicode"
)

// Width is how many columns s takes in a terminal.
func Width(s string) (columns int) {
	for _, r := range s {
		if columns++; r >= 0x1f300 || r >= 0x3000 && r <= 0x303f || r >= 0xff01 && r <= 0xff60 || unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana) {
			columns++
		}
	}
	return columns
}

// Shorten fits s into so many columns. It cuts after a word if it can, and marks the cut.
func Shorten(s string, columns int) string {
	if Width(s) <= columns {
		return s
	}
	head := s[:fitting(s, columns-1)]
	if i := strings.LastIndexByte(s[:len(head)+1], ' '); i > len(head)/2 {
		head = strings.TrimRight(s[:i], ",;:")
	}
	return head + "…"
}

// fitting gives the length in bytes of the start of s that fits into so many columns.
func fitting(s string, columns int) int {
	for i, r := range s {
		if columns -= Width(string(r)); columns < 0 {
			return i
		}
	}
	return len(s)
}

// Wrap breaks one line at its spaces, into lines of so many columns. A span in backticks
// stays whole if it is no wider than most, and so does a word. A wider word is split, with a
// backslash at each cut.
func Wrap(line string, columns, most int) (lines []string) {
	current := ""
	for _, piece := range unbreakable(line, most) {
		switch {
		case current == "":
			current = piece
		case Width(current)+1+Width(piece) <= columns:
			current += " " + piece
		default:
			lines, current = append(lines, current), piece
		}
		for Width(current) > most {
			cut := fitting(current, most-1)
			lines, current = append(lines, current[:cut]+`\`), current[cut:]
		}
	}
	return append(lines, current)
}

var (
	wordOrSpan = Regexp("(?:`[^`]*`|[^ ])+(?: {2,}(?:`[^`]*`|[^ ])+)*")
	plainWord  = Regexp(`[^ ]+(?: {2,}[^ ]+)*`)
)

// unbreakable splits at single spaces only, so that joining the lines gives line again.
func unbreakable(line string, most int) (pieces []string) {
	for _, piece := range wordOrSpan().FindAllString(line, -1) {
		if Width(piece) <= most {
			pieces = append(pieces, piece)
		} else {
			pieces = append(pieces, plainWord().FindAllString(piece, -1)...)
		}
	}
	return pieces
}
