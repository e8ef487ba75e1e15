package compare

import (
	"slices"

	"continuous-refactoring/internal/source"
)

// This file replays the calls by which Python's tests were seen to get to the change. Those need no name
// to lead there, and have the objects and the data together that only a running test has.

// trace is some calls that a test made, of which the last ran a changed function.
type trace []tracedCall

type tracedCall struct {
	// Number is what later calls know its result by. On is that of its receiver, or 0, and Of that one's class.
	Number int    `json:"number"`
	On     int    `json:"on"`
	Of     string `json:"of"`
	Path   string `json:"path"`
	Name   string `json:"name"`
	Line   int    `json:"line"`
	// Arguments has them by name. An object among them has the number of its maker for its step, or 0.
	Arguments value `json:"arguments"`

	function *source.Function
}

// Changed gives those among some functions, of either tree, that are in the change.
func (s *Scope) Changed(functions []*source.Function) (changed []*source.Function) {
	for _, fn := range functions {
		if slices.ContainsFunc(s.change.Parts, func(p source.Part) bool {
			return slices.ContainsFunc(p.Functions, func(other *source.Function) bool {
				return other.File.Path == fn.File.Path && other.String() == fn.String()
			})
		}) {
			changed = append(changed, fn)
		}
	}
	return changed
}

// readTraces widens the scope to the functions in them.
func (c *comparison) readTraces() {
	const mostFiles = 8
	files, known := map[string]*source.File{}, len(c.Scope.files)
	for _, fn := range c.Recorded {
		files[fn.File.Path] = fn.File
	}
	for _, raw := range c.Tests.Traces {
		var all, usable trace
		if !c.decode(raw, &all) {
			continue
		}
		for _, call := range all {
			if _, isRead := files[call.Path]; !isRead && len(c.Scope.files) < known+mostFiles {
				files[call.Path] = c.Scope.project.At(call.Path)
			}
			if call.function = call.functionIn(files[call.Path]); call.function != nil && !call.Arguments.contains(isBroken) {
				c.Scope.include(call.function.File)
				usable = append(usable, call)
			}
		}
		if len(usable) > 0 {
			c.traces = append(c.traces, usable)
			if name := nameOf(usable[len(usable)-1].function); c.Scope.nearness(name) == 0 {
				c.Scope.distance[name] = 1
			}
		}
	}
}

// functionIn takes a file that may be nil, and gives nil if that has no such function.
func (call tracedCall) functionIn(f *source.File) *source.Function {
	if !canCall(f) {
		return nil
	} else if i := slices.IndexFunc(f.Functions, func(fn *source.Function) bool { return fn.Name == call.Name && fn.Line == call.Line }); i >= 0 {
		return f.Functions[i]
	}
	return nil
}

// addTraces makes a scene of each, before those that are only read.
func (u *unit) addTraces(traces []trace) {
	var scenes []*scene
	isLearned := map[[2]int]bool{}
	for _, t := range traces {
		for i, call := range t {
			t[i].Arguments = call.Arguments.rewritten(u.literals.atHome)
			if key, id := functionKey(call.function), [2]int{call.Number, call.Line}; !isLearned[id] {
				u.calls[key], isLearned[id] = append(u.calls[key], t[i].Arguments), true
			}
		}
		scenes = append(scenes, &scene{trace: t, reaches: true})
	}
	u.scenes = append(scenes, u.scenes...)
}

// retrace leaves out the calls that no caller can make.
func (g *generator) retrace(t trace) {
	results := map[int]value{}
	for _, call := range t {
		e := g.catalogue.entryFor(call)
		if e == nil || e.stalls > 0 {
			continue
		}
		passed := map[*parameter]value{}
		for i, key := range call.Arguments.Keys {
			v := call.Arguments.Items[i].rewritten(func(v value) value {
				made, isMade := results[v.Step]
				return either(v.Kind == objectKind && isMade, made, v)
			})
			if at := slices.IndexFunc(e.Parameters, func(p *parameter) bool { return p.Name == key.Text }); at >= 0 && !v.contains(isUnknown) {
				passed[e.Parameters[at]] = v
			}
		}
		if on, isMade := results[call.On]; g.call(e, either(isMade && e.Owner != "", &on, nil), passed, 1) {
			results[call.Number] = value{Kind: refKind, Step: len(g.program) - 1}
		}
	}
}

// entryFor prefers that of the receiver's own class to one that only has the same function. It may give nil.
func (c *catalogue) entryFor(call tracedCall) (found *entry) {
	key := functionKey(call.function)
	for _, e := range c.entries {
		if e.function == nil || e.function.Name != call.Name || e.Op == copyOp || functionKey(e.function) != key {
			continue
		} else if e.Owner == call.Of || e.Op == newOp && e.Results[0] == call.Of {
			return e
		} else if found == nil {
			found = e
		}
	}
	return found
}
