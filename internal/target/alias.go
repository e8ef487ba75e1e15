package target

import (
	"math/bits"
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

type aliasID int32

// aliasIndex finds the aliases of all files in one pass over a text.
type aliasIndex struct {
	ids map[uint64]aliasID
	// prefixes has a bit for each alias up to each end of a word in it, so that
	// nearly every word of a text is dismissed with one look.
	prefixes []uint64
	shift    int
	starts   [256]bool
}

var isWord = func() (table [256]bool) {
	for b := range table {
		table[b] = b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
	}
	return table
}()

// The offset and prime of FNV-1a.
const hashStart, hashPrime = 14695981039346656037, 1099511628211

func newAliasIndex(files int) *aliasIndex {
	size := bits.Len(uint(files+1000) * 128)
	return &aliasIndex{ids: map[uint64]aliasID{}, prefixes: make([]uint64, 1<<size/64), shift: 64 - size}
}

func (x *aliasIndex) bit(hash uint64) (word int, mask uint64) {
	n := (hash * 0x9e3779b97f4a7c15) >> x.shift
	return int(n / 64), 1 << (n % 64)
}

func (x *aliasIndex) add(aliases []string) []aliasID {
	var ids []aliasID
	for _, alias := range aliases {
		hash := uint64(hashStart)
		for i := range len(alias) {
			if hash = (hash ^ uint64(alias[i])) * hashPrime; i+1 == len(alias) || !isWord[alias[i+1]] {
				word, mask := x.bit(hash)
				x.prefixes[word] |= mask
			}
		}
		if _, known := x.ids[hash]; !known {
			x.ids[hash] = aliasID(len(x.ids))
		}
		x.starts[alias[0]], ids = true, append(ids, x.ids[hash])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// find gives the aliases that stand in content with no word character on
// either side.
func (x *aliasIndex) find(content []byte) []aliasID {
	var ids []aliasID
	var seen [1024]uint64 // Most words come again, and need no second look-up.
	for start := 0; start < len(content); start++ {
		if !x.starts[content[start]] || start > 0 && isWord[content[start-1]] {
			continue
		}
		hash, firstEnd := uint64(hashStart), 0
		for i := start; i < len(content); i++ {
			if hash = (hash ^ uint64(content[i])) * hashPrime; i+1 < len(content) && isWord[content[i+1]] {
				continue
			}
			if firstEnd == 0 {
				firstEnd = i
			}
			if word, mask := x.bit(hash); x.prefixes[word]&mask == 0 {
				break
			}
			if slot := &seen[hash>>32%uint64(len(seen))]; *slot != hash {
				*slot = hash
				if id, ok := x.ids[hash]; ok {
					ids = append(ids, id)
				}
			}
		}
		if isWord[content[start]] {
			start = max(start, firstEnd)
		}
	}
	slices.Sort(ids)
	return slices.Clone(slices.Compact(ids))
}

func (f *file) mentionsAny(aliases []aliasID) bool {
	return slices.ContainsFunc(aliases, func(id aliasID) bool {
		_, found := slices.BinarySearch(f.mentions, id)
		return found
	})
}
