package compare

import (
	"slices"
	"strconv"
)

// This file grows the maps whose values name their keys, as a tree or a graph is often given. An item that is
// added by chance names nothing, and so only makes the call fail.

// isGraph reports whether a map has one of its own keys for a value, or in a list there.
func (v value) isGraph() bool {
	namesKey := func(item value) bool { return item.Kind == textKind && item.Text != "" && v.hasKey(item.Text) }
	return v.Kind == mapKind && len(v.Keys) > 1 && slices.ContainsFunc(v.Items, func(item value) bool {
		return namesKey(item) || item.Kind == listKind && slices.ContainsFunc(item.Items, namesKey)
	})
}

// grown adds a few keys to a graph, each of which leads to one that is there.
func (g *generator) grown(v value) value {
	for range 1 + g.IntN(4) {
		model, to := pick(g.dice, v.Items), pick(g.dice, v.Keys)
		if to.Kind != textKind {
			continue
		} else if model.Kind == listKind {
			model.Items = slices.CompactFunc([]value{to, pick(g.dice, v.Keys)}, func(a, b value) bool { return a.Text == b.Text })
		} else if model.Kind == textKind {
			model = to
		} else {
			continue
		}
		v.Keys, v.Items = append(slices.Clip(v.Keys), textValue("n"+strconv.Itoa(len(v.Keys)))), append(slices.Clip(v.Items), model)
	}
	return v
}
