package guard

import (
	"slices"

	"continuous-refactoring/internal/text"
)

// names is what a change does to the definitions in code.
type names struct {
	// before and after map each definition in the changed files to its tokens.
	before, after map[string][]token
	// gone, fresh and edited are the definitions that it removes, adds and alters.
	gone, fresh, edited map[string]bool
	// touched are all of those, and the ones whose tokens only changed places.
	touched map[string]bool
	// inPaths are the words in the names of files that it adds or removes, and
	// removedFiles the latter alone.
	inPaths, removedFiles map[string]bool
	// oldWords and newWords are all the words of the changed code.
	oldWords, newWords map[string]bool
	// deleted caches change.deleted.
	deleted map[string]bool
	// newcomers are the words and values of each fresh definition.
	newcomers map[string][]token
}

func newNames() names {
	type set = map[string]bool
	return names{
		before: map[string][]token{}, after: map[string][]token{}, newcomers: map[string][]token{},
		gone: set{}, fresh: set{}, edited: set{}, touched: set{}, deleted: set{},
		inPaths: set{}, removedFiles: set{}, oldWords: set{}, newWords: set{},
	}
}

func (n names) notePath(f File) {
	n.inPaths[stem(f.Path)], n.removedFiles[stem(f.Path)] = true, f.New == nil
}

func (n names) noteCode(l *language, before, after lexed) {
	for _, side := range []struct {
		source      lexed
		definitions map[string][]token
		words       map[string]bool
	}{{before, n.before, n.oldWords}, {after, n.after, n.newWords}} {
		tokens := side.source.tokens
		for _, t := range tokens {
			side.words[t.text] = side.words[t.text] || t.kind == word
		}
		for _, found := range side.source.starts(l.definition) {
			found = side.source.extend(found)
			for len(tokens) > 0 && tokens[0].offset < found.start {
				tokens = tokens[1:]
			}
			for _, t := range tokens {
				if t.offset >= found.end {
					break
				}
				side.definitions[found.name] = append(side.definitions[found.name], t)
			}
		}
	}
}

func (n names) settle() {
	for name, old := range n.before {
		now, stays := n.after[name]
		n.gone[name], n.edited[name] = !stays, stays && len(old) != len(now) || stays && len(beyond(old, now)) > 0
		n.touched[name] = !slices.EqualFunc(old, now, func(a, b token) bool { return a.text == b.text })
	}
	for name := range n.after {
		if n.fresh[name] = n.before[name] == nil; n.fresh[name] {
			n.newcomers[name], n.touched[name] = wordsAndValues(n.after[name]), true
		}
	}
	// A class is edited whenever one of its methods goes.
	for name, body := range n.before {
		for _, t := range body {
			n.edited[name] = n.edited[name] && !n.gone[t.text]
		}
	}
}

func (t token) label() string { return t.text }

// renamed reports whether a new definition is much like one that is gone.
func (n names) renamed(name string) bool {
	old := wordsAndValues(n.before[name])
	has := bagOf(old)
	for _, now := range n.newcomers {
		// The sizes and a rough count rule most out, which spares a bag for each pair.
		needed, atMost := 6*max(len(old), len(now)), 0
		if 10*min(len(old), len(now)) < needed {
			continue
		}
		for _, t := range now {
			atMost += min(has[t.text], 1)
		}
		if 10*atMost >= needed && 10*(len(old)-len(beyond(old, now))) >= needed {
			return true
		}
	}
	return false
}

func wordsAndValues(tokens []token) (kept []token) {
	for _, t := range tokens {
		if t.kind != symbol {
			kept = append(kept, t)
		}
	}
	return kept
}

var anyWord = text.Regexp(`\w+`)

// alike makes the names that the change renames equal in a string.
func (n names) alike(s string) string {
	if len(n.gone)+len(n.inPaths) == 0 {
		return s
	}
	return anyWord().ReplaceAllStringFunc(s, func(w string) string {
		if n.gone[w] || n.fresh[w] || n.inPaths[w] {
			return "…"
		}
		return w
	})
}
