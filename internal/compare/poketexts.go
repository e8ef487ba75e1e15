package compare

import (
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// This file changes one thing in a text, towards what the edited lines tell apart.

func (g *generator) pokedText(s string) string {
	if g.chance(35) && isDocument(s) {
		return g.withJSONItemChanged(s)
	} else if g.leanings.toDigits && g.chance(25) && digitRun().MatchString(s) {
		return g.withOtherDigits(s)
	} else if g.chance(20) && characterCode().MatchString(s) {
		return g.withCodeOfMark(s)
	} else if len(g.literals.patterns) > 0 && g.chance(15) {
		return g.withGroupChanged(s)
	} else if len(g.telling) > 0 && g.chance(12) {
		return pick(g.dice, []string{g.withWordOfAnother(s), g.withWordOfAnother(s), pick(g.dice, g.telling)})
	} else if len(g.keys) > 0 && g.chance(10) {
		return g.withOtherKey(s)
	} else if len(g.literals.limits) > 0 && g.chance(5) {
		return g.withLongRun(s)
	} else if g.chance(8) && bracketed().MatchString(s) {
		return g.withGroupInItself(s)
	} else if len(g.keys) > 0 && len(g.literals.separators) > 0 && g.chance(8) { // A path may go on past a leaf.
		return either(g.chance(50), s, pick(g.dice, g.keys)) + pick(g.dice, g.literals.separators) + pick(g.dice, []string{pick(g.dice, g.keys), "0", "length"})
	} else if g.chance(8) {
		return g.withFieldRepeated(s)
	} else if g.chance(12) {
		if other, found := g.withSibling(s); found {
			return other
		}
	}
	all := words(s)
	i := g.IntN(len(all))
	if other := g.IntN(len(all)); !strings.ContainsFunc(all[i], isWordRune) && g.chance(50) {
		i = other
	}
	token := g.token()
	switch n := g.IntN(100); {
	case n < 50 && len(g.leanings.tokens) > 0:
		token = pick(g.dice, pick(g.dice, g.leanings.tokens))
	case n < 65 && len(g.literals.edited) > 0:
		token = g.tokenOf(pick(g.dice, g.literals.edited))
	case n < 80:
		token = pick(g.dice, familyOf([]rune(all[i] + " ")[0]))
	case n < 92 && len(g.literals.separators) > 0:
		token = pick(g.dice, g.literals.separators)
	}
	switch g.IntN(10) {
	case 0, 1, 2, 3:
		all[i] = token
	case 4, 5:
		all[i] = token + all[i]
	case 6, 7:
		all[i] += token
	case 8:
		return pick(g.dice, []string{token + s, s + token})
	default:
		return g.withNumberChanged(s)
	}
	return strings.Join(all, "")
}

// withLongRun makes a word of s as long as a limit of the code's, or just longer.
func (g *generator) withLongRun(s string) string {
	all := words(s)
	letter := []rune(pick(g.dice, []string{"a", "1", "é", g.token() + "a"}))[0]
	all[weighted(g.dice, all, func(word string) int { return oneIf(strings.ContainsFunc(word, isWordRune)) })] = strings.Repeat(string(letter), pick(g.dice, g.literals.limits)+g.IntN(2))
	return strings.Join(all, "")
}

// withOtherKey has s name another key of the program's maps, if it names one.
func (g *generator) withOtherKey(s string) string {
	all := words(s)
	if i := weighted(g.dice, all, func(word string) int { return oneIf(slices.Contains(g.keys, word)) }); slices.Contains(g.keys, all[i]) {
		all[i] = pick(g.dice, g.keys)
		return strings.Join(all, "")
	}
	return g.withWordChanged(s)
}

var characterCode = text.Regexp(`(?:\\x|\\u00|%|&#x)([[:xdigit:]]{2})`)

// withCodeOfMark has an escape in s stand for a character that may itself need one.
func (g *generator) withCodeOfMark(s string) string {
	at := pick(g.dice, characterCode().FindAllStringSubmatchIndex(s, 20))
	return fmt.Sprintf("%s%02X%s", s[:at[2]], pick(g.dice, slices.Concat(marks, escapes, spaces[:6]))[0], s[at[3]:])
}
