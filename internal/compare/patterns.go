package compare

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

var (
	looksLikePattern = text.Regexp(`\\[dswDSW.]|\[.+\][*+?{]|\[\^|\(\?|^\^.|\(.+\|.+\)`)
	// foreignSyntax matches what Python and JavaScript have, and Go has not.
	foreignSyntax = text.Regexp(`\(\?<?[=!][^()]*\)|\\[1-9Z]|\(\?[aux]+\)`)
	unicodeEscape = text.Regexp(`\\u([0-9a-fA-F]{4})`)
)

// pattern is a regular expression of the project's.
type pattern struct {
	tree *syntax.Regexp
	// finder finds it anywhere in a text. It is nil if there is no group to vary.
	finder *regexp.Regexp
}

// readPattern gives nil unless a literal seems to be one.
func readPattern(literal string) *pattern {
	if !looksLikePattern().MatchString(literal) {
		return nil
	}
	plain := unicodeEscape().ReplaceAllString(foreignSyntax().ReplaceAllString(literal, ""), `\x{$1}`)
	tree, err := syntax.Parse(plain, syntax.Perl)
	if err != nil {
		return nil
	}
	p := &pattern{tree: tree}
	if tree.MaxCap() > 0 {
		p.finder, _ = regexp.Compile(strings.TrimPrefix(plain, "^"))
	}
	return p
}

// lexemesIn gives the patterns of those files that have many.
func lexemesIn(files []*source.File) (all []*pattern) {
	const fewest, most = 10, 200
	for _, f := range files {
		var own []*pattern
		for _, literal := range f.Literals(0, len(f.Content)) {
			if len(own) < most && len(literal.Text) < most && strings.ContainsAny(literal.Text, `\[(`) && !strings.Contains(literal.Text, " ") {
				if p := readPattern(literal.Text); p != nil {
					own = append(own, p)
				}
			}
		}
		all = append(all, either(len(own) >= fewest, own, nil)...)
	}
	return all
}

// withGroupChanged writes a group or two anew, where a pattern matches s. The others stay, so the
// parts of a format meet in ways that no test has.
func (g *generator) withGroupChanged(s string) string {
	const tries, longest = 4, 300
	for range tries {
		p := pick(g.dice, g.literals.patterns)
		if p.finder == nil || len(s) > longest {
			continue
		}
		at := pick(g.dice, p.finder.FindAllStringSubmatchIndex(s, 4))
		if at == nil {
			continue
		}
		kept := map[int]string{}
		for group := 1; group < len(at)/2; group++ {
			kept[group] = s[max(at[2*group], 0):max(at[2*group+1], 0)]
		}
		for range 1 + g.IntN(2) {
			delete(kept, 1+g.IntN(p.tree.MaxCap()))
		}
		return s[:at[0]] + g.matching(p, kept) + s[at[1]:]
	}
	return g.withWordChanged(s)
}

// groupsIn gives the numbers of those in a part of a pattern.
func groupsIn(p *syntax.Regexp) (groups []int) {
	if p.Op == syntax.OpCapture {
		groups = append(groups, p.Cap)
	}
	for _, inner := range p.Sub {
		groups = append(groups, groupsIn(inner)...)
	}
	return groups
}

// matching gives a text that a pattern matches, or very nearly. kept has the texts of some groups.
func (g *generator) matching(whole *pattern, kept map[int]string) string {
	var out strings.Builder
	hasText := func(p *syntax.Regexp) bool {
		return kept != nil && slices.ContainsFunc(groupsIn(p), func(group int) bool { return kept[group] != "" })
	}
	isOpen := func(p *syntax.Regexp) bool {
		return slices.ContainsFunc(groupsIn(p), func(group int) bool { _, isKept := kept[group]; return !isKept })
	}
	var write func(*syntax.Regexp)
	write = func(p *syntax.Regexp) {
		if kept != nil && p.MaxCap() > 0 && !isOpen(p) && (p.Op == syntax.OpCapture || p.Op == syntax.OpQuest && !hasText(p)) {
			out.WriteString(kept[p.Cap])
			return
		}
		times := 1
		switch p.Op {
		case syntax.OpLiteral:
			out.WriteString(either(p.Flags&syntax.FoldCase != 0 && g.chance(70), strings.ToLower(string(p.Rune)), string(p.Rune)))
		case syntax.OpCharClass:
			out.WriteRune(g.runeOf(p.Rune))
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			out.WriteString(pick(g.dice, []string{"a", g.token()}))
		case syntax.OpAlternate:
			write(p.Sub[weighted(g.dice, p.Sub, func(way *syntax.Regexp) int { return 1 + 20*oneIf(hasText(way)) })])
			return
		case syntax.OpQuest:
			times = oneIf(hasText(p) || g.chance(50))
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
	write(whole.tree)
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
		return []rune(pick(g.dice, []string{"a", "1", "0", g.token() + "a", g.token() + "a"}))[0]
	}
	return pick(g.dice, []rune{low, high, low + g.Int32N(high-low+1), low + g.Int32N(high-low+1)})
}
