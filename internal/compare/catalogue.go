package compare

import (
	"maps"
	"slices"

	"continuous-refactoring/internal/source"
)

// catalogue is the entries that both sides have, and take the same calls.
type catalogue struct {
	unit   *unit
	direct bool
	// announced is what each side has told of, by key.
	announced [2]map[string]*entry
	entries   []*entry
	// setters are those that may set something for the whole package.
	setters []*entry
	// methods and makers are by type. byName has all but the methods, by their short names.
	methods, makers, byName map[string][]*entry
	shapes                  map[string]*shape
	// implementers are, by a Go interface, the types that can be written down.
	implementers map[string][]*shape
	// callersObjects are the types that a caller may pass in `any` for their methods.
	callersObjects []string
	// maps are those that the tests have passed.
	maps []*shape
	// askedAbout are the types that the changed code of Python or JavaScript tests any value for.
	askedAbout []*shape
	// inPlaceOfText are those that the edit may no longer copy or convert.
	inPlaceOfText []*shape
	// settled has the keys that are among the entries, or never will be.
	settled map[string]bool
}

func newCatalogue(u *unit, direct bool) *catalogue {
	return &catalogue{
		unit: u, direct: direct, askedAbout: u.edits.askedAbout(u.language), inPlaceOfText: u.edits.inPlaceOfText(),
		announced: [2]map[string]*entry{{}, {}}, settled: map[string]bool{},
		methods: map[string][]*entry{}, makers: map[string][]*entry{}, byName: map[string][]*entry{}, shapes: map[string]*shape{},
	}
}

// addShapes takes Go's types.
func (c *catalogue) addShapes(shapes map[string]*shape) {
	link(shapes)
	c.shapes, c.implementers = shapes, map[string][]*shape{}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		s := shapes[name]
		for _, of := range s.Kinds {
			c.implementers[of] = append(c.implementers[of], s)
		}
		if s.Callers {
			c.callersObjects = append(c.callersObjects, s.Object)
		}
	}
	if all := c.shapeNamed("zzAll"); all != nil {
		c.callersObjects = append(c.callersObjects, slices.Repeat([]string{all.Object}, len(c.callersObjects)+1)...)
	}
}

// add takes what the two sides have just told of.
func (c *catalogue) add(told [2][]*entry) {
	for side, entries := range told {
		for _, e := range entries {
			e.function = c.unit.probes[side].function(e)
			c.announced[side][e.key()] = e
		}
	}
	known := len(c.entries)
	for _, told := range slices.Concat(told[oldSide], told[newSide]) {
		old, now := c.announced[oldSide][told.key()], c.announced[newSide][told.key()]
		if old == nil || now == nil || c.settled[told.key()] {
			continue
		}
		if c.settled[told.key()] = true; old.Op != typeOp && !c.isConstant(old) && takesSameCalls(old, now) && (c.direct || !old.Private && !c.mayHaveNewTerms(old)) {
			c.admit(old)
		}
	}
	for _, e := range c.entries[known:] {
		if c.unit.language != source.Go && e.Op != leaveOp {
			c.infer(e)
		}
	}
}

// mayHaveNewTerms reports whether an entry is internal, and was changed with its callers. A method is not
// internal if the package's main module offers its class.
func (c *catalogue) mayHaveNewTerms(e *entry) bool {
	if !c.unit.scope.callersAreEdited(e) {
		return false
	}
	for _, maker := range c.announced[oldSide] {
		if maker.Op == newOp && slices.Contains(maker.Results, e.Owner) && maker.isOfMainModule() {
			return false
		}
	}
	return true
}

func (c *catalogue) admit(e *entry) {
	if c.unit.language == source.Go {
		var written []source.Parameter
		if e.function != nil {
			written, e.promisesPanic = e.function.Parameters(), tellsOfPanic(e.function)
		}
		for i, p := range e.Parameters {
			if p.shape = c.shapes[p.ShapeName]; len(written) == len(e.Parameters) {
				p.Name = written[i].Name
			}
			if p.shape.Orders && iterating().MatchString(e.Name) {
				plain := *p.shape
				plain.Orders, p.shape = false, &plain
			}
		}
	} else if e.Op == leaveOp {
		e.Parameters = []*parameter{ending(c.unit.edits.caught())}
	} else {
		e.learn(c.unit.calls[functionKey(e.function)], c.unit.annotations)
		c.maps = append(c.maps, e.maps()...)
	}
	e.weight, e.literals = c.unit.scope.weight(e), c.unit.literals.naming(e.shortName())
	e.affinity = c.unit.affinities.of(e)
	c.addSetter(e)
	if c.entries = append(c.entries, e); e.Owner != "" {
		c.methods[e.Owner] = append(c.methods[e.Owner], e)
	} else {
		name := e.shortName()
		if e.function != nil && (name == "" || name == "default") {
			name = nameOf(e.function)
		}
		c.byName[name] = append(c.byName[name], e)
	}
	for _, made := range slices.Concat(e.Results, e.Kinds, []string{e.record}) {
		c.addMaker(made, e)
	}
}

func (c *catalogue) addMaker(made string, e *entry) {
	if made != "" && !slices.Contains(c.makers[made], e) {
		c.makers[made] = append(c.makers[made], e)
	}
}

// shapeNamed gives that of one of a Go package's types, or nil.
func (c *catalogue) shapeNamed(name string) *shape {
	return c.shapes[c.unit.goPackage+"."+name]
}

func (c *catalogue) isHidden(name string) bool { return slices.Contains(c.unit.hidden, name) }

// resultOf gives which of a step's results is of a type, or -1.
func (c *catalogue) resultOf(s step, of string) int {
	if s.entry != nil && slices.Contains(s.entry.Kinds, of) || s.Op == letOp && s.makes != nil && slices.Contains(s.Args[0].parameter.shape.Kinds, of) {
		return 0
	}
	return slices.Index(s.makes, of)
}

// lostNames lists the public names that are gone, or take other arguments.
func (c *catalogue) lostNames() (lost []string) {
	for key, old := range c.announced[oldSide] {
		now := c.announced[newSide][key]
		switch {
		case old.Private || old.Borrowed:
		case now == nil && c.unit.scope.isEdited(old):
			lost = append(lost, old.String()+" is gone")
		case now != nil && (old.Signature != now.Signature || !takesSameCalls(old, now)):
			lost = append(lost, old.String()+" has another signature")
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}
