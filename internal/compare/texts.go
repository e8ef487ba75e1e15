package compare

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

const longestText = 5000

func (g *generator) freshText() string {
	s, found := g.literal(false)
	switch {
	case len(g.literals.patterns) > 0 && g.chance(12):
		if s = g.matching(pick(g.dice, g.literals.patterns), nil); g.chance(20) { // Its flags are not known.
			s = strings.ToUpper(s)
		}
	case len(g.telling) > 0 && g.chance(10):
		s = pick(g.dice, g.telling)
	case len(g.heard) > 0 && g.chance(10):
		s = pick(g.dice, g.heard)
	case len(g.literals.fixtures) > 0 && g.chance(4):
		s = pick(g.dice, g.literals.fixtures).content
	case len(g.literals.cases) > 0 && g.chance(20):
		s = pick(g.dice, g.literals.cases)
	case !found || g.chance(20):
		s = g.token()
	case len(g.scalars) > 0 && g.chance(15):
		s = g.composed()
	}
	for g.chance(35) {
		s = g.mutatedText(s, nil)
	}
	return s
}

// keptAmong adds a text to some, in the place of any one once they are as many as most.
func (d dice) keptAmong(texts []string, s string, most int) []string {
	if len(texts) < most {
		return append(texts, s)
	}
	texts[d.IntN(most)] = s
	return texts
}

func (g *generator) token() string {
	switch n := g.IntN(100); {
	case len(g.structs) > 0 && g.chance(10):
		return g.fieldName()
	case len(g.literals.lexemes) > 0 && g.chance(15):
		return g.matching(pick(g.dice, g.literals.lexemes), nil)
	case len(g.literals.lost) > 0 && g.chance(12):
		return pick(g.dice, g.literals.lost)
	case n < 15 && len(g.literals.edited) > 0:
		return g.tokenOf(pick(g.dice, g.literals.edited))
	case n < 35 && len(g.literals.near) > 0:
		return g.tokenOf(pick(g.dice, g.literals.near))
	case n < 60 && len(g.leanings.tokens) > 0:
		return pick(g.dice, pick(g.dice, g.leanings.tokens))
	case n < 63:
		return ""
	case n < 66 && g.language == source.Go:
		return g.withRawByte("")
	case n < 73:
		return string(rune(' ' + g.IntN(95)))
	case n < 75:
		return string(g.runeOfAnyCategory())
	}
	return pick(g.dice, pick(g.dice, families).tokens)
}

// withRawByte puts one that is no UTF-8 between two words.
func (g *generator) withRawByte(s string) string {
	all := words(s)
	return strings.Join(slices.Insert(all, g.IntN(len(all)+1), string(rune(rawByte+pick(g.dice, []int{0x80, 0xa0, 0xc3, 0xff})))), "")
}

var categories = []*unicode.RangeTable{unicode.Lu, unicode.Ll, unicode.Lt, unicode.Lm, unicode.Lo, unicode.Mn, unicode.Mc, unicode.Me, unicode.Nd, unicode.Nl, unicode.No,
	unicode.Pc, unicode.Pd, unicode.Pi, unicode.Po, unicode.Sc, unicode.Sk, unicode.Sm, unicode.So, unicode.Zs, unicode.Cc, unicode.Cf}

func (g *generator) runeOfAnyCategory() rune {
	r := pick(g.dice, pick(g.dice, categories).R16)
	return rune(r.Lo) + rune(r.Stride)*g.Int32N(rune((r.Hi-r.Lo)/r.Stride)+1)
}

// tokenOf may take a literal for the end of a range of characters, and give one around it.
func (g *generator) tokenOf(l source.Literal) string {
	code := int64(-1)
	if r := []rune(l.Text); l.IsNumber && (strings.HasPrefix(l.Text, "0x") || g.chance(30)) {
		code = parseInteger(l.Text).Int64()
	} else if len(r) == 1 && isWordRune(r[0]) && g.chance(50) {
		code = int64(r[0])
	}
	if code < 8 || code > unicode.MaxRune {
		return l.Text
	}
	return string(rune(code + g.Int64N(3) - 1))
}

// composed puts a text together from those that the program has used, as "--" and a name make a flag.
func (g *generator) composed() (s string) {
	for range 2 + g.IntN(3) {
		if earlier := pick(g.dice, g.scalars); len(earlier.Text) < 20 && g.chance(40) {
			s += earlier.Text
		} else if near := pick(g.dice, g.literals.near).Text; len(near) < 4 {
			s += pick(g.dice, []string{near, near, g.token(), "-", ".", "/", "="})
		}
	}
	return s
}

// mutatedText changes s in one way. of has the texts that the tests passed in its place, or is nil.
func (g *generator) mutatedText(s string, of *shape) string {
	// One word is often the name of a mode, and the edit may name another.
	if len(g.literals.editedWords) > 0 && len(s) < 20 && g.chance(20) && plainName().MatchString(s) {
		return pick(g.dice, g.literals.editedWords)
	}
	if g.chance(10) {
		if other, found := g.withSibling(s); found {
			return other
		}
	}
	switch n := g.IntN(100); {
	case g.chance(35) && isDocument(s), g.leanings.toJSON && g.chance(5):
		s = g.withJSONItemChanged(s)
	case len(s) >= 8 && g.chance(15) && writtenDate().MatchString(s):
		s = g.withDateChanged(s)
	case len(s) > 2 && g.chance(5):
		s = g.withFieldRepeated(s)
	case g.chance(6) && bracketed().MatchString(s):
		s = g.withGroupInItself(s)
	case len(g.leanings.encodings) > 0 && g.chance(10):
		s = g.withEncodedEnd(s)
	case len(g.telling) > 0 && g.chance(10):
		s = g.withWordOfAnother(s)
	case n < 10 && len(g.literals.patterns) > 0:
		s = g.withGroupChanged(s)
	case n < 14 && len(g.scalars) > 1:
		s = g.withPieceOfAnother(s)
	case n < 30:
		s = g.withWordChanged(s)
	case n < 34:
		s = pick(g.dice, []string{strings.ToUpper(s), strings.ToLower(s), strings.ToUpper(s), strings.ToLower(s), fullWidth(s)})
	case n < 50:
		s = g.withSpanChanged(s)
	case n < 66:
		s = g.withEndChanged(s)
	case n < 76:
		s = g.crossed(s, g.otherText(of))
	case n < 80 && percentEscape().MatchString(s):
		s = g.withEscapeAdded(s)
	case n < 86:
		s = g.withNumberChanged(s)
	case n < 95 && strings.Contains(s, "\n"):
		s = g.withLineChanged(s)
	case n < 90:
		s = g.withWordChanged(s)
	default:
		s = pick(g.dice, []func() string{g.token, g.token, g.composed, g.freshText})()
	}
	return text.Truncate(s, longestText)
}

// fullWidth writes letters and digits as East Asian keyboards do. Code that normalises takes them for the same.
func fullWidth(s string) string {
	return strings.Map(func(r rune) rune { return either(r < unicode.MaxASCII && isWordRune(r), r+'Ａ'-'A', r) }, s)
}

var bracketed = text.Regexp(`\([^()]*\)|\[[^][]*\]|\{[^{}]*\}`)

// withGroupInItself puts a part in brackets in the place of one of its own words. Tests seldom nest as deep as a grammar lets them.
func (g *generator) withGroupInItself(s string) string {
	at := pick(g.dice, bracketed().FindAllStringIndex(s, 20))
	all := words(s[at[0]:at[1]])
	all[weighted(g.dice, all, func(word string) int { return oneIf(strings.ContainsFunc(word, isWordRune)) })] = s[at[0]:at[1]]
	return s[:at[0]] + strings.Join(all, "") + s[at[1]:]
}

// withPieceOfAnother makes s begin or be as a part of another text of the program, which the code may match it against.
func (g *generator) withPieceOfAnother(s string) string {
	other, own := words(pick(g.dice, g.scalars).Text), words(s)
	from := g.IntN(1 + g.IntN(len(other)))
	piece := other[from:min(len(other), from+1+g.IntN(7))]
	return strings.Join(slices.Concat(piece, either(g.chance(50), nil, own[g.IntN(len(own)):])), "")
}

func (g *generator) otherText(of *shape) string {
	if len(g.telling) > 0 && g.chance(30) {
		return pick(g.dice, g.telling)
	} else if of != nil && len(of.Samples) > 0 && g.chance(70) {
		return pick(g.dice, of.Samples).Text
	} else if len(g.literals.patterns) > 0 && g.chance(25) {
		return g.matching(pick(g.dice, g.literals.patterns), nil)
	}
	other, _ := g.literal(false)
	return other
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// words splits a text into its runs of letters and digits, and the single characters between them.
// A long run then gets no more attention than a colon does.
func words(s string) (all []string) {
	start, inWord := 0, false
	for i, r := range s {
		if i > 0 && !(inWord && isWordRune(r)) {
			all, start = append(all, s[start:i]), i
		}
		inWord = isWordRune(r)
	}
	return append(all, s[start:])
}

func (g *generator) withWordChanged(s string) string {
	all := words(s)
	i, j := g.IntN(len(all)), g.IntN(len(all))
	// One of each kind is as likely as one of the commonest.
	if distinct := slices.Compact(slices.Sorted(slices.Values(all))); g.chance(40) {
		word := pick(g.dice, distinct)
		for all[i] != word {
			i = (i + 1) % len(all)
		}
	}
	word, first := all[i], []rune(all[i] + " ")[0]
	switch g.IntN(14 + oneIf(!isWordRune(first))) {
	case 14:
		all[i] = withEscapedCopy(g.dice, word)
	case 0, 1:
		all[i] = g.token() + word
	case 2, 3:
		all[i] += g.token()
	case 4:
		all[i] = g.token()
	case 5:
		all[i] = pick(g.dice, familyOf(first))
	case 6:
		all[i] = ""
	case 7:
		all[i] += word
	case 8: // A separator comes again, where only one was expected.
		all[j] += word + pick(g.dice, []string{"", all[j]})
	case 9:
		all[j] = pick(g.dice, []string{word, strings.ToUpper(word)})
	case 10:
		all[i] = pick(g.dice, []string{strings.ToUpper(word), strings.ToLower(word), word + pick(g.dice, spaces), pick(g.dice, spaces) + word})
	case 11:
		all = slices.Insert(all, i, all[i:min(len(all), i+2+g.IntN(4))]...)
	case 12:
		all = slices.Delete(all, i, min(len(all), i+2+g.IntN(4)))
	case 13:
		return strings.ReplaceAll(s, word, pick(g.dice, familyOf(first)))
	}
	return strings.Join(all, "")
}

// withEscapedCopy has a quoted part begin or end with its own quote.
func withEscapedCopy(d dice, mark string) string {
	return pick(d, []string{`\` + mark + mark, mark + `\` + mark, `\\` + mark, `\` + mark})
}

func (g *generator) withSpanChanged(s string) string {
	r := []rune(s)
	i := g.IntN(len(r) + 1)
	j := min(len(r), i+1+g.IntN(1+g.IntN(6)))
	before, span, after := string(r[:i]), string(r[i:j]), string(r[j:])
	switch g.IntN(10) {
	case 0, 1, 2:
		return before + g.token() + span + after
	case 3:
		return before + g.token() + after
	case 4:
		return before + after
	case 5:
		return pick(g.dice, []string{before, before, span + after})
	case 6:
		return before + span + span + after
	case 7:
		return pick(g.dice, []string{strings.ToUpper(s), strings.ToLower(s), before + strings.ToUpper(span) + after})
	case 8: // The length stays, as a format of fixed width needs.
		if i < len(r) {
			r[i] = pick(g.dice, []rune{r[i] + 1, max(r[i]-1, 0), []rune(g.token() + "0")[0]})
		}
		return string(r)
	}
	// Lengths have boundaries too.
	if length, _ := strconv.Atoi(g.freshInteger(nil)); length > len(r) && length < longestText {
		if g.chance(30) && length*len(s) < longestText { // So have counts.
			return strings.Repeat(s, length)
		}
		return before + strings.Repeat(string([]rune(span + "a")[:1]), length-len(r)) + span + after
	}
	return s
}

func (g *generator) withEndChanged(s string) string {
	r, token := []rune(s), g.token()
	switch n := g.IntN(12); {
	case n < 4:
		return s + token
	case n < 7:
		return token + s
	case n == 7 || len(r) == 0:
		return token + s + token
	case n == 8:
		return s + pick(g.dice, []string{"\n", " ", string(r[len(r)-1:])})
	case n == 9:
		return pick(g.dice, []string{" ", string(r[:1])}) + s
	}
	return pick(g.dice, []string{string(r[1:]), string(r[:len(r)-1])})
}

// crossed makes one text of two, as a list of both or from a part of each.
func (g *generator) crossed(s, other string) string {
	if both, found := g.withFieldsJoined(s, other); found && g.chance(50) {
		return both
	}
	a, b := words(s), words(other)
	i, j := g.IntN(len(a)+1), g.IntN(len(b))
	switch g.IntN(5) {
	case 0:
		return strings.Join(slices.Concat(a[:i], b[j:]), "")
	case 1:
		return strings.Join(slices.Concat(a[:i], b[j:min(len(b), j+1+g.IntN(5))], a[i:]), "")
	case 2:
		other = pick(g.dice, []string{s, g.withWordChanged(s)})
	}
	separator := pick(g.dice, []string{"", " ", ",", "\n", g.token(), pick(g.dice, g.literals.separators), pick(g.dice, g.literals.separators)})
	return pick(g.dice, []string{s + separator + other, other + separator + s})
}

// withFieldsJoined takes two texts of as many fields, and makes a list of what they have in one of those.
func (g *generator) withFieldsJoined(s, other string) (_ string, found bool) {
	a, b := strings.Split(s, " "), strings.Split(other, " ")
	if len(a) != len(b) || len(a) < 2 || s == other {
		return "", false
	}
	i := g.IntN(len(a))
	for a[i] == b[i] {
		i = (i + 1) % len(a)
	}
	a[i] += pick(g.dice, []string{",", ",", pick(g.dice, g.literals.separators)}) + b[i]
	return strings.Join(a, " "), true
}

var percentEscape = text.Regexp(`%[0-9a-fA-F]{2}`)

// withEscapeAdded gets an odd character past a parser that only takes it encoded.
func (g *generator) withEscapeAdded(s string) string {
	at := pick(g.dice, percentEscape().FindAllStringIndex(s, 50))[g.IntN(2)]
	odd := pick(g.dice, []string{g.token(), pick(g.dice, wide), pick(g.dice, spaces), "\xff", "\xc3"})
	return s[:at] + strings.ReplaceAll(url.QueryEscape(odd), "+", "%20") + s[at:]
}

var digitRun = text.Regexp(`\d+`)

func (g *generator) withNumberChanged(s string) string {
	run := pick(g.dice, digitRun().FindAllStringIndex(s, 50))
	if run == nil {
		return g.withWordChanged(s)
	}
	n := s[run[0]:run[1]]
	return s[:run[0]] + pick(g.dice, []string{"0" + n, "-" + n, g.freshInteger(nil), g.mutatedInteger(n, nil), "0", n + ".5", n + "6789", g.digits(len(n)), g.digits(len(n)),
		strings.Repeat("0", len(n)), strings.Repeat("9", len(n)), g.digits(6), pastUint64, "12", n + "." + g.digits(9), g.nearHalf()}) + s[run[1]:]
}

// withOtherDigits gives a number in s a fraction by chance. Few of those are rounded wrongly, and no rule says which.
func (g *generator) withOtherDigits(s string) string {
	runs := digitRun().FindAllStringIndex(s, 50)
	run := runs[len(runs)-1-g.IntN(1+g.IntN(len(runs)))]
	whole := either(strings.HasSuffix(s[:run[0]], "."), "", s[run[0]:run[1]]+".")
	return s[:run[0]] + whole + g.digits(1+g.IntN(7)) + s[run[1]:]
}

func (g *generator) withLineChanged(s string) string {
	lines := strings.Split(s, "\n")
	i, j := g.IntN(len(lines)), g.IntN(len(lines))
	switch g.IntN(7) {
	case 0, 1: // A line's end is where comments and stray characters go.
		lines[i] += g.token() + pick(g.dice, []string{"", g.token()})
	case 2:
		lines[i] = g.token() + lines[i]
	case 3:
		lines = slices.Insert(lines, i, pick(g.dice, []string{lines[i], lines[j], "", g.token()}))
	case 4:
		lines = slices.Delete(lines, min(i, j), max(i, j))
	case 5:
		lines = lines[min(i, j) : max(i, j)+1]
	case 6:
		lines[i], lines[j] = lines[j], lines[i]
	}
	return strings.Join(lines, "\n")
}
