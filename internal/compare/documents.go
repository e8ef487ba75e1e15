package compare

import (
	"encoding/json"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// This file varies a text that is a document in JSON.

var (
	jsonItem = text.Regexp(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*|true|false|null|\[\]|\{\}`)
	// jsonItems have one of each type, and those that a reader may keep otherwise than they are spelled.
	jsonItems = strings.Fields(`null null true false 0 -0 1 1.0 1.5 1e2 10000000000000000 9007199254740993 "" "a" "1" "\u00e9" "\ud83d\ude00" "\/\n" [] {} [null] [1,"a"] {"a":null} {"a":1,"a":2}`)
)

// isDocument reports whether a text is a list or a map in JSON.
func isDocument(s string) bool {
	s = strings.TrimSpace(s)
	return (strings.HasPrefix(s, "[") || strings.HasPrefix(s, "{")) && json.Valid([]byte(s))
}

// withJSONItemChanged keeps a document well formed, which a change to its characters seldom does. It
// makes one of a text that is none.
func (g *generator) withJSONItemChanged(s string) string {
	const most = 60
	item := pick(g.dice, jsonItems)
	if strings.Contains(s, `":`) && g.chance(10) {
		return strings.Replace(s, `":`, `\u00e9":`, 1)
	}
	values := slices.DeleteFunc(jsonItem().FindAllStringIndex(s, most), func(at []int) bool { return strings.HasPrefix(s[at[1]:], ":") })
	at := pick(g.dice, values)
	if at == nil || !json.Valid([]byte(s)) {
		return pick(g.dice, []string{item, "[" + item + "]", `{"a":` + item + "}"})
	}
	return s[:at[0]] + either(g.chance(75), item, "["+s[at[0]:at[1]]+","+item+"]") + s[at[1]:]
}
