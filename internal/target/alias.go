package target

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"
)

// aliasesOf gives the names by which other files may mention this one.
func aliasesOf(file string) []string {
	base := path.Base(file)
	bare := strings.TrimSuffix(file, path.Ext(base))
	aliases := []string{file, base}
	if stem := path.Base(bare); len(stem) >= 3 && !slices.Contains([]string{"__init__", "index", "main", "test"}, stem) {
		aliases = append(aliases, stem)
	}
	if parts := strings.Split(bare, "/"); len(parts) > 1 && !strings.HasSuffix(bare, "/") {
		last := parts[len(parts)-2:]
		aliases = append(aliases, strings.Join(parts, "."), strings.Join(last, "/"), strings.Join(last, "."))
		if len(parts) > 2 && slices.Contains([]string{"src", "lib", "app", "tests", "test"}, parts[0]) {
			aliases = append(aliases, strings.Join(parts[1:], "."))
		}
	}
	return aliases
}

func inWord(b byte) bool { return b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' }

// standsIn reports whether alias is in content with no word character on either side.
func standsIn(content []byte, alias string) bool {
	for at := 0; ; at++ {
		next := bytes.Index(content[at:], []byte(alias))
		if next < 0 {
			return false
		}
		at += next
		if end := at + len(alias); (at == 0 || !inWord(content[at-1])) && (end == len(content) || !inWord(content[end])) {
			return true
		}
	}
}

// mentionsOf tells of many texts whether they name one file.
func mentionsOf(file string) func(content []byte) bool {
	stem, aliases := []byte(stemOf(file)), aliasesOf(file)
	return func(content []byte) bool {
		return bytes.Contains(content, stem) && slices.ContainsFunc(aliases, func(alias string) bool { return standsIn(content, alias) })
	}
}

// stemOf gives the part of a file's name that is in each of its aliases.
func stemOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func wordsIn(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r > 0x7f || !inWord(byte(r)) })
}

// mentionsIn tells of many files whether one text names them. It lacks a word of nearly each.
func mentionsIn(content []byte) func(file string) bool {
	words := map[string]bool{}
	for word := range wordsIn(string(content)) {
		words[word] = true
	}
	hasWordsOf := func(text string) bool {
		for word := range wordsIn(text) {
			if !words[word] {
				return false
			}
		}
		return true
	}
	searched := map[string]bool{}
	has := func(alias string) bool {
		if _, known := searched[alias]; !known && !words[alias] && hasWordsOf(alias) {
			searched[alias] = standsIn(content, alias)
		}
		return words[alias] || searched[alias]
	}
	return func(file string) bool { return hasWordsOf(stemOf(file)) && slices.ContainsFunc(aliasesOf(file), has) }
}
