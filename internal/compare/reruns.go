package compare

import (
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/source"
)

// This file chooses the reruns to try.

// opening runs each test as it is, and then with each row of its tables alone.
func (r *rehearsal) opening(d dice) (programs []program) {
	const most, mostRows = 1200, 100
	for _, t := range r.tests {
		programs = append(programs, t.rerun().asTested())
	}
	for row := 0; row < mostRows && len(programs) < most; row++ {
		for _, t := range r.tests {
			var args []argument
			for _, table := range t.tables {
				args = append(args, table.with(countOf(either(row < len(table.rows), row, d.IntN(len(table.rows))))))
			}
			if slices.ContainsFunc(t.tables, func(table *input) bool { return row < len(table.rows) }) {
				programs = append(programs, t.rerun(args...).asTested())
			}
		}
	}
	return programs
}

// nextRerun varies one that has reached the change. It may give nil.
func (s *search) nextRerun() program {
	r := s.unit.rehearsal
	p, other := pick(s.dice, r.reaching), pick(s.dice, r.reaching)
	if p == nil {
		return nil
	} else if w := s.corpus.chooseWay(s.dice); w != nil && s.chance(60) {
		p = w.choose(s.dice)
	} else if other[0].took < p[0].took {
		p = other
	}
	s.begin(p)
	st := &s.program[0]
	inputs := r.readBy(*st)
	if len(inputs) == 0 || !s.isWorthCalling(st.entry) {
		return nil
	}
	for _, in := range inputs {
		s.scalars = append(s.scalars, st.valueOf(in))
	}
	st.isTests, st.changed, s.entry = false, nil, st.entry
	for more := true; more; more = s.chance(35) {
		s.changeInput(st, inputs)
	}
	return s.program
}

// readBy gives the inputs that a step read when it last ran, but for its tables.
func (r *rehearsal) readBy(st step) (inputs []*input) {
	for _, keyword := range st.asked {
		name, isFile := strings.CutPrefix(keyword, "file ")
		if _, isKnown := r.inputs[keyword]; isFile && !isKnown {
			r.inputs[keyword] = r.fileInput(st.Test, name)
		}
		if in := r.inputs[keyword]; in != nil && in.role != ofTable {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

func (st step) valueOf(in *input) value {
	if i := slices.IndexFunc(st.Args, func(a argument) bool { return a.Keyword == in.keyword }); i >= 0 {
		return st.Args[i].Value
	}
	return in.own
}

// changeInput favours one that has made a difference to the code, as an expected result never does.
func (g *generator) changeInput(st *step, inputs []*input) {
	in := inputs[weighted(g.dice, inputs, func(in *input) int {
		return g.interestOf(in.with(in.own)) * (1 + (2*mostEffect+in.effect)/(2+in.tries))
	})]
	was := st.valueOf(in)
	now, other := was, st.valueOf(pick(g.dice, inputs))
	switch g.parameter, g.cursor = in.parameter, g.Int(); {
	case in.role == ofStatement:
		now = countOf(pick(g.dice, []int{0, 0, 2, 2, 5}))
	case other.Kind == was.Kind && other.Type == was.Type && g.chance(20):
		now = other
	case was.Kind == textKind && g.chance(15):
		now.Text = pick(g.dice, g.textsNear(was.Text))
	case g.chance(50):
		now = g.pokedValue(was, in.parameter.shape, 0)
	default:
		now = g.mutated(was, in.parameter.shape, 0)
	}
	// Keys that met still do, if all are changed alike.
	isTogether := in.role == ofConstant && was.Kind != boolKind && g.chance(40)
	for _, each := range inputs {
		if v := st.valueOf(each); each == in || isTogether && each.role == ofConstant && v.Kind == was.Kind && v.Type == was.Type && v.Text == was.Text {
			st.Args = append(slices.DeleteFunc(st.Args, func(a argument) bool { return a.Keyword == each.keyword }), each.with(now))
			st.changed = append(st.changed, each)
		}
	}
}

// A change of an input may have no effect, one on what the calls give, or one on the way through the changed code.
const someEffect, mostEffect = 8, 30

// learnRerun takes one on which the sides agreed, and the old code's reply.
func (s *search) learnRerun(p program, old reply, reaches bool) {
	st, r := &p[0], s.unit.rehearsal
	var way, results uint32
	for _, hit := range old.Hits {
		if sum := crc32.ChecksumIEEE(strconv.AppendInt(nil, int64(hit), 10)); s.unit.edits.functions[s.unit.probes[oldSide].placeOf(hit).function] {
			way += sum
		} else {
			results += sum
		}
	}
	for _, l := range looksIn(old.Saw) {
		if l.spot >= 0 && r.spots[l.spot].isCall {
			results = crc32.Update(results, crc32.IEEETable, []byte(l.saw))
		}
	}
	for _, in := range st.changed {
		// One that only makes the test end early leads nowhere.
		if in.tries++; !old.Erred {
			in.effect += max(mostEffect*oneIf(way != st.way), someEffect*oneIf(results != st.results)) / len(st.changed)
		}
	}
	st.way, st.results, st.took = way, results, old.took
	if slices.Sort(st.asked); reaches && st.isTests {
		r.reaching = append(r.reaching, p)
		s.noteWorkedOut(old.Saw)
	}
}

// noteWorkedOut takes the account of a test. What that puts together as it runs is among no literals.
func (s *search) noteWorkedOut(account string) {
	const kept, longest = 60, 400
	for _, l := range looksIn(account) {
		held := escapeRawBytes(unquotedStart(l.saw))
		if l.spot >= 0 && !s.unit.rehearsal.spots[l.spot].isCall && len(held) >= 3 && len(held) <= longest && !slices.Contains(s.workedOut, held) &&
			!slices.ContainsFunc(s.literals.tests, func(f *source.File) bool { return strings.Contains(f.Content, held) }) {
			s.workedOut = s.keptAmong(s.workedOut, held, kept)
		}
	}
}
