package source

import "slices"

// This file knows the functions that stand for a module or a class in JavaScript: one that is called at
// once to keep its names to itself, or a factory whose closures are its methods.

// findWrappers marks the functions that are mostly made up of several named ones.
func (f *File) findWrappers() {
	const fewest = 3
	counts, lengths := map[*Function]int{}, map[*Function]int{}
	for _, fn := range f.Functions {
		if fn.Name != "" {
			counts[fn.Outer], lengths[fn.Outer] = counts[fn.Outer]+1, lengths[fn.Outer]+fn.End-fn.Start
		}
	}
	for _, fn := range f.Functions {
		if fn.IsWrapper = fn.Owner == "" && counts[fn] >= fewest && 3*lengths[fn] > fn.End-fn.Start; fn.IsWrapper {
			body := slices.DeleteFunc(slices.Clone(fn.tokens), func(t token) bool { return t.kind >= layout || t.offset < fn.Body || t.end() >= fn.End })
			f.wrapped = append(f.wrapped, braceStatements(body)...)
		}
	}
}

// Named is Top, but for one that has a name in a wrapper, by which other code gets at it.
func (fn *Function) Named() *Function {
	for fn.Outer != nil && !(fn.Outer.IsWrapper && fn.Name != "") {
		fn = fn.Outer
	}
	return fn
}

// AfterDirectives gives the offset at which code may be added to a body of JavaScript's, and leave it strict.
func (fn *Function) AfterDirectives() int {
	at := fn.Body
	if i := slices.IndexFunc(fn.tokens, func(t token) bool { return t.offset >= fn.Body }); i >= 0 && fn.File.Language == JavaScript && fn.tokens[i].kind == quoted &&
		unquote(JavaScript, fn.tokens[i].text) == "use strict" {
		at = fn.tokens[i].end()
	}
	return at
}
