package compare

import "slices"

// This file has one call made with many values for one argument. Most of what a program costs is its way to the
// driver and back, and a fan takes that only once. It finds no new ways, and its differences are only leads.

// fan has the last call of a program made again with each of some values, for as long as a moment lasts.
type fan struct {
	Argument int     `json:"argument"`
	Values   []value `json:"values"`
}

const narrowestFan, widestFan = 12, 250

// pokedOften gives nil unless the last call of a program can be fanned out.
func (g *generator) pokedOften(p program) program {
	g.begin(p)
	s := p[len(p)-1]
	if g.donor = nil; len(s.Args) == 0 || s.entry == nil {
		return nil
	}
	at := weighted(g.dice, s.Args, g.interestOf)
	a := s.Args[at]
	g.entry, g.parameter = s.entry, a.parameter
	isWide := a.Value.Kind == textKind || a.Value.isContainer() || a.Value.Kind == recordKind
	return either(isWide && g.fanOut(at, func() value { return g.pokedValue(a.Value, a.parameter.alone(a.Keyword).shape, 0) }), g.program, nil)
}

// fanOut gives the last step a fan for one of its arguments, if its calls are quick enough for that to pay.
func (g *generator) fanOut(argument int, next func() value) bool {
	const largest = 200
	s := &g.program[len(g.program)-1]
	e := s.entry
	if s.Op != callOp && s.Op != newOp || s.Times > 0 || s.size() > largest || e.stalls+e.leftFiles+e.noisy > 0 || e.fanned > 0 && e.fanned < narrowestFan && g.chance(90) {
		return false
	}
	f := &fan{Argument: argument}
	for range min(narrowestFan+e.fanned*3/2, widestFan) {
		if v := next(); !v.contains(func(v value) bool {
			return v.Kind == objectKind || v.Kind == unknownKind || v.Kind == intKind && len(v.Text) > 8
		}) {
			f.Values = append(f.Values, v)
		}
	}
	s.Fan = either(len(f.Values) > 0, f, nil)
	return s.Fan != nil
}

// judgeFan has the first calls on which the sides differ made as programs of their own.
func (s *search) judgeFan(p program, old, now []reply) {
	const mostLeads = 2
	last, leads := len(p)-1, 0
	if len(old) <= last || len(now) <= last || old[last].died || now[last].died {
		p[last].entry.fanned = 1
		return
	}
	made := min(len(old[last].Fan), len(now[last].Fan))
	p[last].entry.fanned = (p[last].entry.fanned + made + 1) / 2
	for i, saw := range old[last].Fan[:made] {
		if saw != "" && leads < mostLeads && saw != now[last].Fan[i] && s.drivers[oldSide].withoutAccidents(saw) != s.drivers[newSide].withoutAccidents(now[last].Fan[i]) {
			alone := p.clone()
			alone[last].Args[p[last].Fan.Argument].Value, alone[last].Fan = p[last].Fan.Values[i], nil
			s.waiting, leads = slices.Insert(s.waiting, 0, alone), leads+1
		}
	}
}
