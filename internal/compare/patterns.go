package compare

import (
	"regexp/syntax"
	"strings"
	"unicode"

	"continuous-refactoring/internal/text"
)

var (
	looksLikePattern = text.Regexp(`\\[dswDSW.]|\[.+\][*+?{]|\[\^|\(\?|^\^.|\(.+\|.+\)`)
	// foreignSyntax matches what Python and JavaScript have, and Go has not.
	foreignSyntax = text.Regexp(`\(\?<?[=!][^()]*\)|\\[1-9Z]|\(\?[aux]+\)`)
	unicodeEscape = text.Regexp(`\\u([0-9a-fA-F]{4})`)
)

// readPattern gives nil unless a literal seems to be a regular expression.
func readPattern(literal string) *syntax.Regexp {
	if !looksLikePattern().MatchString(literal) {
		return nil
	}
	pattern, _ := syntax.Parse(unicodeEscape().ReplaceAllString(foreignSyntax().ReplaceAllString(literal, ""), `\x{$1}`), syntax.Perl)
	return pattern
}

// matching gives a text that a pattern matches, or very nearly.
func (g *generator) matching(pattern *syntax.Regexp) string {
	var out strings.Builder
	var write func(*syntax.Regexp)
	write = func(p *syntax.Regexp) {
		times := 1
		switch p.Op {
		case syntax.OpLiteral:
			out.WriteString(either(p.Flags&syntax.FoldCase != 0 && g.chance(70), strings.ToLower(string(p.Rune)), string(p.Rune)))
		case syntax.OpCharClass:
			out.WriteRune(g.runeOf(p.Rune))
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			out.WriteString(pick(g.dice, []string{"a", g.token()}))
		case syntax.OpAlternate:
			write(pick(g.dice, p.Sub))
			return
		case syntax.OpQuest:
			times = g.IntN(2)
		case syntax.OpStar:
			times = g.IntN(3)
		case syntax.OpPlus:
			times = 1 + g.IntN(3)
		case syntax.OpRepeat:
			times = pick(g.dice, []int{p.Min, p.Min, p.Min + 1, max(p.Min, p.Max), max(p.Min, p.Max)})
		}
		for ; times > 0 && out.Len() < longestText/10; times-- {
			for _, inner := range p.Sub {
				write(inner)
			}
		}
	}
	write(pattern)
	return out.String()
}

// runeOf takes a class as pairs of bounds, and favours those.
func (g *generator) runeOf(class []rune) rune {
	if len(class) == 0 {
		return 'a'
	}
	i := 2 * g.IntN(len(class)/2)
	low, high := class[i], class[i+1]
	if class[len(class)-1] == unicode.MaxRune { // It only says what may not come.
		return []rune(pick(g.dice, []string{"a", "b", "1", g.token() + "a"}))[0]
	}
	return pick(g.dice, []rune{low, high, low + g.Int32N(high-low+1), low + g.Int32N(high-low+1)})
}
