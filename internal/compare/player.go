package compare

import (
	"slices"

	"continuous-refactoring/internal/source"
)

// player goes through a scene, and adds a step for each use of an entry. For what it cannot
// work out, such as an argument that the test computes, the generator makes something up.
type player struct {
	*generator
	// fuel and depth end a scene that is long, or calls itself.
	fuel, depth int
	// aliases are the scene's.
	aliases map[string]string
}

// thing is what some code stands for: a value, or code that is looked into only when needed.
// The zero thing is unknown.
type thing struct {
	value value
	// code is a collection, a function or a name that the tests do not define.
	code   *source.Sketch
	within *bindings
	// fields name the items of a Go struct that are given by position.
	fields []string
	// isModule marks one of the project's own.
	isModule bool
}

func (t thing) is(form source.Form) bool { return t.code != nil && t.code.Form == form }

// bindings are the variables of a stage or a function.
type bindings struct {
	outer *bindings
	// stage is nil for a function.
	stage  *stage
	things map[string]thing
}

// enter runs the hooks of a stage, after those around it.
func (p *player) enter(st *stage) *bindings {
	if st == nil {
		return nil
	}
	b := &bindings{outer: p.enter(st.outer), stage: st, things: map[string]thing{}}
	for _, hook := range st.hooks {
		p.invoke(hook, b, nil)
	}
	return b
}

func (p *player) lookUp(name string, b *bindings) (thing, bool) {
	for ; b != nil; b = b.outer {
		if t, has := b.things[name]; has {
			return t, true
		}
		if b.stage != nil && b.stage.definitions[name] != nil {
			b.things[name] = thing{} // It may be defined by itself.
			p.run(b.stage.definitions[name], b)
			return b.things[name], true
		}
	}
	return thing{}, false
}

// invoke gives what a function returns first.
func (p *player) invoke(fn *source.Sketch, outer *bindings, args []thing) (result thing) {
	const deepest = 6
	if p.depth++; p.depth > deepest {
		p.fuel -= 100
	}
	defer func() { p.depth-- }()
	b := &bindings{outer: outer, things: map[string]thing{}}
	for _, decorator := range fn.Keys {
		p.parametrize(decorator, b)
	}
	for i, name := range slices.DeleteFunc(slices.Clone(fn.Names), isSelf) {
		if _, isBound := b.things[name]; i < len(args) {
			b.things[name] = args[i]
		} else if !isBound {
			b.things[name] = p.fixture(name, outer)
		}
	}
	for _, statement := range fn.Items {
		if t := p.run(statement, b); statement.Form == source.Return && result.code == nil && result.value.Kind == "" {
			result = t
		}
	}
	return result
}

func isSelf(name string) bool { return name == "self" || name == "cls" || name == "this" }

// parametrize takes one row of pytest's decorator.
func (p *player) parametrize(decorator *source.Sketch, b *bindings) {
	if decorator.Form != source.Call || decorator.Of.Text != "parametrize" || len(decorator.Items) < 2 {
		return
	}
	var targets []*source.Sketch
	for _, names := range append([]*source.Sketch{decorator.Items[0]}, decorator.Items[0].Items...) {
		for _, name := range identifier().FindAllString(names.Text, -1) {
			targets, b.things[name] = append(targets, &source.Sketch{Form: source.Name, Text: name}), thing{}
		}
	}
	p.run(&source.Sketch{Form: source.Iteration, Keys: targets, Of: decorator.Items[1]}, b)
}

func (p *player) fixture(name string, b *bindings) thing {
	t, _ := p.lookUp(name, b)
	if p.language != source.Python || !t.is(source.Func) || len(t.code.Keys) == 0 {
		return thing{}
	}
	return p.invoke(t.code, t.within, nil)
}

// run takes a statement.
func (p *player) run(code *source.Sketch, b *bindings) thing {
	switch code.Form {
	case source.Func:
		b.things[code.Text] = p.decorated(code, b)
	case source.Class:
		b.things[code.Text] = p.declared(code, b)
	case source.Return:
		return p.evaluate(code.Of, b)
	case source.Assignment:
		p.assign(code.Keys, p.evaluate(code.Of, b), b)
	case source.Iteration:
		key, item := p.anyItem(p.evaluate(code.Of, b))
		if p.language == source.Go && len(code.Keys) == 2 {
			p.assign(code.Keys[:1], key, b)
			p.assign(code.Keys[1:], item, b)
		} else {
			p.assign(code.Keys, either(p.language == source.Go, key, item), b)
		}
	default:
		p.evaluate(code, b)
	}
	return thing{}
}

// decorated hands a function to those of its decorators that are the project's.
func (p *player) decorated(fn *source.Sketch, b *bindings) thing {
	t := thing{code: fn, within: b}
	for _, decorator := range slices.Backward(fn.Keys) {
		if wrapped := p.apply(p.callee(decorator, b), nil, []thing{t}); wrapped.value.Kind == refKind {
			t = wrapped
		}
	}
	return t
}

func (p *player) assign(targets []*source.Sketch, t thing, b *bindings) {
	for i, target := range targets {
		part := t
		switch {
		case len(targets) == 1:
		case t.is(source.Collection):
			part = p.item(t, i)
		case p.language == source.Go && t.value.Kind == refKind && i < len(p.program[t.value.Step].makes):
			part.value.Result = i
		case i > 0 || p.language != source.Go:
			part = thing{}
		}
		switch {
		case target.Form == source.Name:
			b.holding(target.Text).things[target.Text] = part
		case target.Form == source.Member && isSelf(target.Of.Text) && b.outer != nil:
			b.outer.holding(target.Text).things[target.Text] = part
		case target.Form == source.Member:
			on := p.evaluate(target.Of, b)
			p.take(p.attribute(on, setOp, target.Text), on, nil, []thing{part})
		case target.Form == source.Index && len(target.Items) == 1:
			on := p.evaluate(target.Of, b)
			p.take(p.member(on, callOp, "__setitem__"), on, nil, []thing{p.evaluate(target.Items[0], b), part})
		}
	}
}

func (b *bindings) has(name string) bool {
	if b == nil {
		return false
	}
	_, has := b.things[name]
	return has || b.stage != nil && b.stage.definitions[name] != nil || b.outer.has(name)
}

// holding gives where a variable is. A hook sets those that its stage has only declared.
func (b *bindings) holding(name string) *bindings {
	for outer := b; outer != nil; outer = outer.outer {
		if _, has := outer.things[name]; has || outer.stage != nil {
			return outer
		}
	}
	return b
}
