package compare

import (
	"math/rand/v2"
	"regexp"
	"slices"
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
			wantWellFormed(t, g.merged(p, g.around(g.catalogue.methods["Bag"][0])))
			p = g.varied(p)
		}
		for simpler := range simplerPrograms(p[:min(len(p), 5)]) {
			wantWellFormed(t, simpler)
		}
	}
}

func TestAnObjectFromTheStartOfAProgramBringsNoLaterStepAlong(t *testing.T) {
	callback := value{Kind: funcKind, Text: fromTable, Keys: []value{{Kind: refKind, Step: 9}, textValue("size")}}
	for seed := range uint64(50) {
		g := sceneGenerator(source.Python)
		g.dice = sampleGenerator(seed).dice
		bag := g.catalogue.makers["Bag"][0]
		g.made = map[string][]program{"Bag": {{{Op: newOp, entry: bag, makes: bag.Results, Args: []argument{{Value: callback, parameter: bag.Parameters[0]}}}}}}
		g.begin(nil)
		if g.object("Bag", 0); g.program.contains(func(v value) bool { return v.Kind == refKind && v.Step >= len(g.program) }) {
			t.Fatal(witness(source.Python, g.program, "", ""))
		}
	}
}

func TestATwinIsOfTheTypeThatItStandsInFor(t *testing.T) {
	table := value{Kind: listKind, Items: []value{{Kind: listKind, Items: []value{textValue("a")}}}}
	options := value{Kind: mapKind, Keys: []value{textValue("k")}, Items: []value{textValue("a")}}
	for seed := range uint64(50) {
		g := sampleGenerator(seed)
		let := func(v value) step { return step{Op: letOp, Args: []argument{{Value: v, parameter: &parameter{}}}} }
		ref := func(i int) argument { return argument{Value: value{Kind: refKind, Step: i}, parameter: &parameter{}} }
		g.begin(program{let(table), let(options), {Op: callOp, entry: &entry{}, Args: []argument{ref(0), ref(1)}}})
		g.twin(2)
		if args := g.program[len(g.program)-1].Args; args[0].Value.Step != 0 && args[1].Value.Step == 1 && g.program[2].Args[0].Value.Kind == mapKind {
			t.Fatalf("the options took the place of the table: %s", witness(source.Python, g.program, "", ""))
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

func TestAShrunkInfinityCanStillBeWritten(t *testing.T) {
	p := program{{Op: callOp, Name: "Format", Args: []argument{{Value: value{Kind: floatKind, Text: "-Infinity"}, parameter: &parameter{}}}}}
	p = shrink(p, func(candidate program) (program, bool) {
		return candidate, strings.Contains(candidate[0].Args[0].Value.Text, "Inf")
	})
	if got := witness(source.Go, p, "a", "b"); got != "`Format(math.Inf(-1))` gave `a`, and now gives `b`" {
		t.Error(got)
	}
}

func TestAWitnessIsCodeThatMeansWhatWasRun(t *testing.T) {
	one := value{Kind: intKind, Text: "1", Type: "time.Duration"}
	typed := program{{Op: letOp, Args: []argument{{Value: one}}}, {Op: callOp, Name: "Wait", Args: []argument{{Value: value{Kind: refKind}}}}}
	if got := witness(source.Go, typed, "1"+calledBackWith, "2"); got != "`v1 := time.Duration(1); Wait(v1)` gave `1, and called back`, and now gives `2`" {
		t.Error(got)
	}
	keywords := program{{Op: callOp, Name: "key", Args: []argument{{Value: one, Keyword: "x"}, {Value: one, Keyword: "0"}}}}
	if got := witness(source.Python, keywords, "a", "b"); !strings.HasPrefix(got, "`key(x=1, **{\"0\": 1})`") {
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
		"another result":              {small, reply{Saw: "1"}, reply{Saw: "2"}, true},
		"an error in the same words":  {small, reply{Saw: "raises E(k)", Wording: "(k)"}, reply{Saw: "raises E", Wording: "(k)"}, false},
		"in other words":              {small, reply{Saw: "raises E(k)", Wording: "(k)"}, reply{Saw: "raises E", Wording: "(j)"}, true},
		"the old code crashes":        {small, reply{Saw: "panic", Misuse: true}, reply{Saw: "2"}, false},
		"the new code crashes":        {small, reply{Saw: "1"}, reply{Saw: "panic", Misuse: true}, true},
		"on a guessed type":           {guessed, reply{Saw: "1"}, reply{Saw: "panic", Misuse: true}, false},
		"the new code stalls":         {small, reply{Saw: "1"}, reply{died: true}, true},
		"or runs out of memory on it": {large, reply{Saw: "1"}, reply{Saw: "raises MemoryError", Misuse: true}, false},
		"on a very large argument":    {large, reply{Saw: "1"}, reply{died: true}, false},
	} {
		if _, differs := parting(c.p, []reply{c.old}, []reply{c.now}); differs != c.differs {
			t.Errorf("%s: %t", name, differs)
		}
	}
}

const sampleTest = `import pytest
@pytest.mark.parametrize("x, y", [(1, "a"), (2.5, {"k": Bag([1])})])
def test_bag(x, y):
    bag = Bag(lambda item: item + 1)
    for word in "a b".split():
        bag.add(f"{word}-{x}")
    other, n = bag.merge(Bag([x])), bag.size()
`

func sceneGenerator(language source.Language) *generator {
	g := sampleGenerator(1)
	g.language, g.catalogue.unit = language, &unit{probes: [2]*probes{newProbes(nil), newProbes(nil)}, edits: &edits{}}
	g.catalogue.byName, g.catalogue.entries = g.catalogue.makers, slices.Concat(g.catalogue.makers["Bag"], g.catalogue.methods["Bag"])
	return g
}

func TestASceneGivesTheCallsOfItsTest(t *testing.T) {
	scenes := readScenes([]*source.File{source.Read("test_bag.py", sampleTest)}, &Scope{})
	got := witness(source.Python, sceneGenerator(source.Python).enact(scenes[0])[0], "", "")
	if !regexp.MustCompile("^`v1 = Bag\\(lambda item: item \\+ 1\\); v1.add\\(\"[ab]-(1|2.5)\"\\); v3 = Bag\\(\\[(1|2.5)\\]\\); (v4 = )?v1.merge\\(v3\\); v1.size\\(\\)").MatchString(got) {
		t.Error(got)
	}
}

func FuzzScenes(f *testing.F) {
	for _, seed := range []string{sampleTest, "```js\nb = new Bag([1])\n```\n```\n>>> b.add(2)\n```\n", "let b; beforeEach(() => { b = new Bag([1]) }); it('a', () => { b.add(`${b}`); b.x = [b][0] })",
		"package p\nfunc TestA(t *testing.T) { for _, c := range []struct{ a int }{{1}} { b, _ := Bag(c.a); b.add(c) } }"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, code string) {
		for _, path := range []string{"a_test.go", "test_a.py", "a.test.ts"} {
			file := source.Read(path, code)
			if file.Language == source.JavaScript {
				new(foundTests).rewritten(file, nil)
			}
			g := sceneGenerator(file.Language)
			examples := scenesOfExamples(slices.Concat(examplesInManual(code, file.Language), examplesInCode(file)), file.Language, &Scope{})
			for _, s := range append(readScenes([]*source.File{file}, &Scope{}), examples...) {
				for _, p := range g.enact(s) {
					wantWellFormed(t, p)
					g.donor = p
					wantWellFormed(t, g.poked(g.cut(g.varied(p))))
					wantWellFormed(t, g.withArbitraryNumber(p))
					wantWellFormed(t, g.pokedOften(p))
				}
			}
		}
	})
}

func TestGarbageInATextIsTheOldCodesUnlessItWasPassed(t *testing.T) {
	passing := func(values ...value) (p program) {
		for _, v := range values {
			p = append(p, step{Args: []argument{{Value: v}}})
		}
		return p
	}
	missing, callback := value{Kind: undefinedKind}, value{Kind: funcKind}
	const old, now = `"a\"undefined"`, `"a\""`
	if !isGarbled(passing(missing, callback), old, now) {
		t.Error("what a callback failed to give counts as passed")
	}
	if isGarbled(passing(missing), old, now) {
		t.Error("what was passed counts as garbage")
	}
}

func TestNoiseIsPutDownToTheFieldThatItIsIn(t *testing.T) {
	for old, want := range map[string]string{
		"Job(name='a', token='#')":            "token",
		"Job(ids={1: Tag(x=1), #: 2}, n=1)":   "ids",
		"{Inner: {Made: #}, N: 1}":            "Made",
		"Job(inner=Tag(x=[1, 2]), at=[0, #])": "at",
		"[Job(n=1), #]":                       "",
		"Job(n=1) '#'":                        "",
	} {
		if got := fieldAround(strings.Replace(old, "#", "12", 1), strings.Replace(old, "#", "13", 1)); got != want {
			t.Errorf("%s: %q", old, got)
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

func TestAShapeAmongItsOwnItemsHasAnEnd(t *testing.T) {
	nested := union()
	nested.options = []*shape{{Kind: listKind, elem: nested}}
	if nested.hasRecords(0) {
		t.Error("a list of such lists was taken for a record")
	}
	if nested.options = append(nested.options, &shape{Kind: listKind, Length: 2}); !nested.hasRecords(0) {
		t.Error("a pair among them was not")
	}
}

func TestATestsTemporaryPathLeadsIntoTheCallsOwnDirectory(t *testing.T) {
	content := "x"
	for _, c := range []struct {
		path string
		file *string
		want string
	}{
		{"/tmp/pytest-of-me/pytest-3/test_a0/out.txt", nil, "out.txt"},
		{"/tmp/pytest-of-me/pytest-3/test_a0", nil, sampleDir},
		{"/tmp/tmpab_12cde.ini", &content, "0/file.ini"},
		{"/var/tmp/cache-Ab3dEf/a/b.json", nil, "b.json"},
		{"/tmp/foo/bar", nil, "/tmp/foo/bar"},
		{"/home/tmpab_12cde", &content, "/home/tmpab_12cde"},
	} {
		if got := (&literals{}).atHome(value{Kind: textKind, Text: c.path, File: c.file}); got.Text != c.want || got.File != nil {
			t.Errorf("%s gives %+v, want %s", c.path, got, c.want)
		}
	}
}

func TestPaddingBesideAnAddressIsNoBehaviour(t *testing.T) {
	d := &driver{scratch: "/scratch"}
	short, long := d.withoutAccidents(`"0xc000012345|\nab          |"`), d.withoutAccidents(`"0x2c000012345|\nab           |"`)
	if short != long {
		t.Errorf("one table is seen as %s and as %s", short, long)
	}
	if plain := `"ab   |"`; d.withoutAccidents(plain) != plain {
		t.Errorf("%s lost its padding", plain)
	}
}

func TestAnEditToAFunctionsLastLineIsThatFunctions(t *testing.T) {
	for path, code := range map[string]string{"a.py": "def f(n):\n    return n + 1\n", "a.js": "const f = (n) => n + 1;\n", "a.go": "package a\n\nfunc f(n int) int { return n + 1 }\n"} {
		now := strings.Replace(code, "+ 1", "+ 2", 1)
		change := source.Compare([]source.Edit{{Path: path, Old: &code, New: &now}}, emptyProject{})
		if e := readEdits(change, source.LanguageOf(path)); !e.functions[change.Old[0].Functions[0]] || !e.functions[change.New[0].Functions[0]] {
			t.Errorf("in %s, f is not taken for edited", path)
		}
	}
}

type emptyProject struct{}

func (emptyProject) Containing(string) []*source.File { return nil }
