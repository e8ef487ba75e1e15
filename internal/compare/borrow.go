package compare

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
)

// This file varies a text by other texts that mean something to the code. Tests try features one at
// a time, and slips hide where two meet.

// noteTelling keeps the texts of a program that first took a way through the change.
func (g *generator) noteTelling(p program) {
	const kept, longest = 200, 400
	p.contains(func(v value) bool {
		if (v.Kind == textKind || v.Kind == bytesKind) && len(v.Text) >= 3 && len(v.Text) <= longest && !slices.Contains(g.telling, v.Text) {
			g.telling = g.keptAmong(g.telling, v.Text, kept)
		}
		return false
	})
}

// withWordOfAnother puts a word of a telling text where s has one of its family.
func (g *generator) withWordOfAnother(s string) string {
	all, others := words(s), words(pick(g.dice, g.telling))
	i := g.IntN(len(all))
	family := func(word string) string { return familyOf([]rune(word + " ")[0])[0] }
	others = slices.DeleteFunc(others, func(word string) bool { return word == all[i] || family(word) != family(all[i]) })
	if len(others) == 0 {
		return g.withWordChanged(s)
	}
	all[i] = pick(g.dice, others)
	return strings.Join(all, "")
}

// encoding is one that code may undo before it looks at a text.
type encoding struct {
	cue    string
	encode func([]byte) string
	decode func(string) ([]byte, error)
}

var (
	inBase64  = encoding{`(?i)base64|b64|atob|BasicAuth`, base64.StdEncoding.EncodeToString, base64.StdEncoding.DecodeString}
	inHex     = encoding{`(?i)hex\.Decode|unhexlify|fromhex|['"]hex['"]`, hex.EncodeToString, hex.DecodeString}
	encodings = []encoding{inBase64, inHex}
)

// withEncodedEnd changes what the last field of s stands for, or makes it stand for something.
func (g *generator) withEncodedEnd(s string) string {
	const shortest = 4
	e, at := pick(g.dice, g.leanings.encodings), strings.LastIndexAny(s, " ,.-")+1
	plain, err := e.decode(s[at:])
	if err == nil && len(plain) >= shortest {
		return s[:at] + e.encode([]byte(g.withWordChanged(escapeRawBytes(string(plain)))))
	}
	pair := pick(g.dice, g.scalars).Text + pick(g.dice, g.literals.separators) + pick(g.dice, g.scalars).Text
	return s[:at] + e.encode([]byte(pick(g.dice, []string{pair, pair, s[at:], g.token()})))
}

// siblingsIn gives, for each short word that some code spells out, the words around it. Those of one table
// or one switch are mostly meant for the same place.
func siblingsIn(files []*source.File) map[string][]string {
	const reach, longest, most = 6, 30, 40
	siblings := map[string][]string{}
	for _, f := range files {
		names := slices.DeleteFunc(usable(f.Literals(0, len(f.Content))), func(l source.Literal) bool {
			return l.IsNumber || len(l.Text) > longest || !strings.ContainsFunc(l.Text, isWordRune) || strings.ContainsAny(l.Text, "%\n")
		})
		for i, name := range names {
			key := strings.ToLower(name.Text)
			for _, other := range names[max(i-reach, 0):min(i+reach+1, len(names))] {
				if other.Text != name.Text && len(siblings[key]) < most {
					siblings[key] = append(siblings[key], other.Text)
				}
			}
		}
	}
	return siblings
}

// withSibling puts one in the place of a word of s, or of a few in a row, and reports whether any has one.
func (g *generator) withSibling(s string) (_ string, found bool) {
	const mostWords, mostLooked = 3, 60
	all := words(s)
	start := g.IntN(len(all))
	for n := range min(len(all), mostLooked) {
		i := (start + n) % len(all)
		for j := min(i+mostWords, len(all)); j > i; j-- {
			if siblings := g.literals.siblings[strings.ToLower(strings.Join(all[i:j], ""))]; siblings != nil {
				return strings.Join(slices.Replace(all, i, j, pick(g.dice, siblings)), ""), true
			}
		}
	}
	return s, false
}

// withFieldRepeated has a part between two marks come again, mostly a little changed, as a key may with another value.
func (g *generator) withFieldRepeated(s string) string {
	all := words(s)
	mark := pick(g.dice, slices.DeleteFunc(slices.Clone(all), func(word string) bool { return strings.ContainsFunc(word, isWordRune) }))
	from := g.IntN(len(all))
	for from > 0 && all[from-1] != mark {
		from--
	}
	to := min(from+1+g.IntN(5), len(all))
	if next := slices.Index(all[from:], mark); next >= 0 && g.chance(70) {
		to = from + next
	}
	again := strings.Join(all[from:to], "")
	if other, found := g.withSibling(again); found && g.chance(60) {
		again = other
	} else if g.chance(60) {
		again = g.withWordOfAnother(again)
	}
	return strings.Join(slices.Insert(all, to, cmp.Or(mark, pick(g.dice, g.literals.separators)), again), "")
}
