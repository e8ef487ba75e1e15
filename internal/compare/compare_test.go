package compare

import (
	"math/rand/v2"
	"strings"
	"testing"

	"continuous-refactoring/internal/source"
)

// sampleGenerator knows a class that takes lists and callbacks, and other objects of its own.
func sampleGenerator(seed uint64) *generator {
	c := &catalogue{methods: map[string][]*entry{}, makers: map[string][]*entry{}}
	taking := func(annotation string) []*parameter {
		return []*parameter{{shape: annotations{}.read(annotation)}, {Name: "x", Optional: true, Named: true, shape: annotations{}.read("Any")}}
	}
	c.makers["Bag"] = []*entry{{Op: newOp, Name: "m:Bag", Parameters: taking("list[int] | Callable"), Results: []string{"Bag"}}}
	c.methods["Bag"] = []*entry{
		{Op: callOp, Owner: "Bag", Name: "merge", Parameters: taking("Bag | dict[str, Bag]"), Results: []string{"Bag"}},
		{Op: callOp, Owner: "Bag", Name: "add", Parameters: taking("str | float")},
		{Op: callOp, Owner: "Bag", Name: "size"},
	}
	return &generator{dice: dice{rand.New(rand.NewPCG(seed, 0))}, language: source.Python, catalogue: c, literals: &literals{}}
}

func wantWellFormed(t *testing.T, p program) {
	t.Helper()
	for i, s := range p.rewritten(func(v value) value { return map[bool]value{false: v}[v.reenters()] }) {
		if s.contains(func(v value) bool {
			return v.Kind == refKind && v.Step >= i || v.Kind == objectKind || v.Kind == unknownKind
		}) {
			t.Fatalf("step %d uses what is not there yet: %s", i+1, witness(source.Python, p, "", ""))
		}
	}
}

func TestProgramsUseOnlyWhatEarlierStepsMade(t *testing.T) {
	for seed := range uint64(100) {
		g := sampleGenerator(seed)
		p := g.around(g.catalogue.methods["Bag"][0])
		for range 10 {
			wantWellFormed(t, p)
			p = g.varied(p)
		}
		for simpler := range simplerPrograms(p[:min(len(p), 5)]) {
			wantWellFormed(t, simpler)
		}
	}
}

func TestShrinkingFindsTheBoundary(t *testing.T) {
	call := func(name string, v value) step {
		return step{Op: callOp, Name: name, Args: []argument{{Value: v, parameter: &parameter{}}}}
	}
	p := program{call("Other", textValue("x")), call("Clamp", value{Kind: intKind, Text: "987654"})}
	p = shrink(p, func(candidate program) (program, bool) {
		return candidate, parseInteger(candidate[len(candidate)-1].Args[0].Value.Text).Int64() > 100
	})
	if got := witness(source.Go, p, "100", "101"); got != "`Clamp(101)` gave `100`, and now gives `101`" {
		t.Error(got)
	}
}

func TestWhatCountsAsADifference(t *testing.T) {
	small, large := program{{}}, program{{Args: []argument{{Value: value{Kind: intKind, Text: "1000000000"}}}}}
	guessed := program{{Args: []argument{{parameter: &parameter{guessed: true}}}}}
	for name, c := range map[string]struct {
		p        program
		old, now reply
		differs  bool
	}{
		"another result":           {small, reply{Saw: "1"}, reply{Saw: "2"}, true},
		"the old code crashes":     {small, reply{Saw: "panic", Misuse: true}, reply{Saw: "2"}, false},
		"the new code crashes":     {small, reply{Saw: "1"}, reply{Saw: "panic", Misuse: true}, true},
		"on a guessed type":        {guessed, reply{Saw: "1"}, reply{Saw: "panic", Misuse: true}, false},
		"the new code stalls":      {small, reply{Saw: "1"}, reply{died: true}, true},
		"on a very large argument": {large, reply{Saw: "1"}, reply{died: true}, false},
	} {
		if _, differs := parting(c.p, []reply{c.old}, []reply{c.now}); differs != c.differs {
			t.Errorf("%s: %t", name, differs)
		}
	}
}

func FuzzAnnotations(f *testing.F) {
	for _, seed := range []string{"Optional[list[str]]", "{ a: string; b?: number[] } | 'x'", "(a: T) => void", "dict[", "'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, annotation string) {
		for _, script := range []bool{false, true} {
			g := sampleGenerator(1)
			g.begin(nil)
			if s := (annotations{script: script}).read(annotation); !s.isEmpty() && g.fresh(s, 0).Kind == unionKind || strings.TrimSpace(annotation) == "" && !s.isEmpty() {
				t.Errorf("%q is misread", annotation)
			}
		}
	})
}
