package source

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var roleNames = map[Role]string{
	TextInput: "text", NumberInput: "number", FlagInput: "flag", Step: "step", Result: "result", Passed: "passed", Returned: "returned",
	PrivateMember: "private", Forbidden: "forbidden", Opened: "opened", Import: "import", Require: "require", Export: "export",
}

var markedTests = map[string]string{
	"bag.add(-1, 'a', true)":                        "number:-1 text:'a' flag:true result:bag.add(-1, 'a', true) step:bag.add(-1, 'a', true)",
	"assert.equal(bag.size, 3, 'why')":              "passed:bag.size result:assert.equal(bag.size, 3, 'why')",
	"t.throws(() => half('a'))":                     "returned:half('a') result:t.throws(() => half('a'))",
	"try { half('a') } catch {}":                    "result:half('a')",
	"x = { a: 1, 'b': 2e-3, c() {} }":               "number:1",
	"for (; it.has(); it.next()) {}":                "result:it.has() result:it.next()",
	"f(a).b = bag._all + this._own + bag.secret":    "private:._all private:.secret",
	"sinon.stub(a)":                                 "forbidden:sinon result:sinon.stub(a) step:sinon.stub(a)",
	"const b = await new Bag<string>(`${a}`, /1/)":  "result:await new Bag<string>(`${a}`, /1/)",
	"const n: 1 | 2 = require('./a').f(JSON.g())":   "require:require('./a') result:require('./a').f(JSON.g())",
	"import t, { a as b, type C } from 'tap'":       "import:import t, { a as b, type C } from 'tap'[{t } {b a}]",
	"import * as all from './a.json' with { b: 1 }": "import:import * as all from './a.json' with { b: 1 }[{all }]",
	"Math.random = _draw(bag['secret'])":            "forbidden:Math forbidden:_draw private:['secret'] result:_draw(bag['secret'])",
	"f().a ??= JSON.stringify(bag)":                 "opened:bag",
	"x = /a/i.test(y)":                              "",
	"export const a = b; export { a }":              "export:export export:export { a }",
}

func TestWhatARerunChangesInATestOfJavaScripts(t *testing.T) {
	for code, want := range markedTests {
		var got []string
		for _, m := range Read("a.test.ts", code).Marks([]string{"secret"}) {
			got = append(got, roleNames[m.Role]+":"+code[m.Start:m.End]+either(m.Role == Import, fmt.Sprint(m.Bindings), ""))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s:\n got %s\nwant %s", code, strings.Join(got, " "), want)
		}
	}
}

func TestMarksLieInsideTheirFileWhateverItHolds(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields("( ) [ ] { } . ?. , ; : => = a b.c 1 -1 'a' `a` new await return try catch for import export from require assert ._a < > as \n")
	for range 20000 {
		var code strings.Builder
		for range dice.IntN(14) {
			code.WriteString(pieces[dice.IntN(len(pieces))] + " ")
		}
		for _, m := range Read("a.test.ts", code.String()).Marks(nil) {
			if m.Start < 0 || m.End <= m.Start || m.End > code.Len() {
				t.Fatalf("%q has the mark %+v", &code, m)
			}
		}
	}
}
