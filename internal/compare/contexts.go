package compare

import "slices"

// This file writes Python's `with` blocks. The start of one is a call like any other. Its end is a step
// of its own, which a driver takes only after that start.

const enterMethod = "__enter__"

// ending gives the parameter of such a step: the class of the error that ends the block, or "".
func ending(caught []string) *parameter {
	errors := &shape{Kind: textKind, closed: true}
	for _, name := range slices.Concat([]string{"", "", "ValueError", "KeyboardInterrupt"}, caught) {
		errors.Samples = append(errors.Samples, textValue(name))
	}
	return &parameter{Name: "error", shape: errors}
}

// isInside reports whether a program has begun a block with an object, and not ended it.
func (p program) isInside(object value) (is bool) {
	for _, s := range p {
		if s.On != nil && s.On.Step == object.Step {
			is = s.Name == enterMethod || is && s.Op != leaveOp
		}
	}
	return is
}

// enter begins a block with an object unless one is open, and may use the object in it.
func (g *generator) enter(object value, owner string) {
	e := g.method(owner, func(e *entry) int { return oneIf(e.Name == enterMethod) })
	if e != nil && !g.program.isInside(object) && g.call(e, &object, nil, deepest) && g.chance(50) {
		g.use(object, owner)
	}
}

// leaveAll mostly ends the blocks that are open, innermost first. It also has one for what is of no other use.
func (g *generator) leaveAll() {
	for _, object := range slices.Backward(g.objects()) {
		owner := g.typeOf(object)
		isUnused := owner == anyContext && !g.program.contains(refTo(object.Step))
		if (isUnused || g.program.isInside(object)) && g.chance(80) {
			if e := g.method(owner, func(e *entry) int { return oneIf(e.Op == leaveOp) }); e != nil {
				g.call(e, &object, nil, deepest)
			}
		}
	}
}

// anyContext is the driver's name for the type of what a function under @contextmanager gives.
const anyContext = "a context"
