package guard

import (
	"slices"
	"strings"
)

// rewriting tells the values that a change to tests alone spells anew from those that
// it drops. The code is as it was and the tests are green, so a new value checks
// the same behaviour with another example.
type rewriting struct {
	// words are all those of the new material, and freshWords the ones in what it gained.
	words, freshWords bag
	// fresh are its new values, and constants counts its new names in expected places.
	fresh     []string
	constants int
	// replaced are the old values that a new one has been counted for.
	replaced map[string]bool
}

func (c *change) rewriting() *rewriting {
	r := &rewriting{words: bag{}, freshWords: bag{}, replaced: map[string]bool{}}
	had := map[token]int{}
	for _, u := range c.before {
		for _, t := range u.tokens {
			had[token{kind: t.kind, text: t.text}]++
		}
	}
	for _, u := range c.after {
		for _, t := range u.tokens {
			key := token{kind: t.kind, text: t.text}
			had[key]--
			for _, w := range anyWord().FindAllString(t.text, -1) {
				if r.words[w]++; had[key] < 0 {
					r.freshWords[w]++
				}
			}
		}
	}
	for value := range c.now.values {
		if c.was.values[value] == 0 && !isTrivial(value) {
			r.fresh = append(r.fresh, value)
		}
	}
	for name, n := range c.now.constants {
		if n > c.was.constants[name] {
			r.constants++
		}
	}
	return r
}

// isTrivial reports whether a value tends to pass whatever the code does.
func isTrivial(value string) bool {
	return slices.Contains(constantWords, value) || slices.Contains([]string{"0", "1", `""`}, value)
}

// keeps reports whether a value that is gone is put together from parts, has got a
// name, or has given way to another of its kind.
func (r *rewriting) keeps(value string) bool {
	words, isText := anyWord().FindAllString(value, -1), strings.HasPrefix(value, `"`)
	if isText && !slices.ContainsFunc(words, func(w string) bool { return r.words[w] == 0 }) && slices.ContainsFunc(words, func(w string) bool { return r.freshWords[w] > 0 }) {
		return true
	}
	if r.replaced[value] {
		return true
	}
	// A part of the old text would match more.
	i := slices.IndexFunc(r.fresh, func(other string) bool {
		return strings.HasPrefix(other, `"`) == isText && !(isText && strings.Contains(value, strings.Trim(other, `"`)))
	})
	if i >= 0 {
		r.fresh, r.replaced[value] = slices.Delete(r.fresh, i, i+1), true
	} else if r.constants > 0 {
		r.constants, r.replaced[value] = r.constants-1, true
	}
	return r.replaced[value]
}
