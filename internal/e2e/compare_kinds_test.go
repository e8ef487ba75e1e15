package e2e

import (
	"maps"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

// slip is an edit of a project's one file of code, with a part of the witness that it must get.
type slip struct {
	project  string
	code     string
	more     map[string]string
	from, to string
	says     string
}

const taggedCode = `package calc

import ("reflect"; "strings")

func Names(v any) (names []string) {
	s := reflect.ValueOf(v)
	for i := 0; s.Kind() == reflect.Struct && i < s.NumField(); i++ {
		name, options, _ := strings.Cut(s.Type().Field(i).Tag.Get("calc"), ",")
		if f := s.Field(i); options != "omitempty" || !(f.IsZero() || f.Kind() == reflect.Slice && f.Len() == 0) {
			names = append(names, name)
		}
	}
	return names
}
`

const lockCode = `package calc

type Lock struct{ dialled string }

func (l *Lock) Dial(word string) { l.dialled += word + " " }

func (l *Lock) Opens(with int) bool { return l.dialled == "ab cd ef gh " && with >= 0 }
`

var slips = map[string]slip{
	"a tag of the tests on another type": {"go", taggedCode, map[string]string{"calc_test.go": "package calc\n\ntype row struct{ N int `calc:\"n,omitempty\"` }\n"},
		" || f.Kind() == reflect.Slice && f.Len() == 0", "", `calc:\"n,omitempty\"`},
	"an order of calls that only a test shows": {"go", lockCode, map[string]string{"calc_test.go": `package calc

import "testing"

func TestOpens(t *testing.T) {
	l := &Lock{}
	l.Dial("ab"); l.Dial("cd"); l.Dial("ef"); l.Dial("gh")
	if !l.Opens(5) { t.Fail() }
}
`}, ">= 0", "> 0", ".Opens(0)` gave `true`"},
	"an object with a field that is random": {"pytest", pythonCalc + "\nimport uuid\n\nclass Job:\n    def __init__(self):\n        self.key, self.steps = uuid.uuid4(), 0\n    def step(self):\n        self.steps += 1\n", nil,
		"steps += 1", "steps = 1", "Job(steps=2)"},
	"an object out of a list, behind the package's door": {"pytest", "", map[string]string{
		"shop/__init__.py": "from shop import lines\n\ndef read(text):\n    return [lines.KINDS[0](word, KEY) for word in text.split()]\n\nKEY = lines.KEY\n",
		"shop/lines.py":    "KEY = object()\n\nclass Line:\n    def __init__(self, word, key):\n        assert key is KEY\n        self._word = word\n    def label(self):\n        return self._word.lower()\n\nKINDS = [Line]\n",
		"test_shop.py":     "import shop\n\ndef test_read():\n    assert shop.read('a b')[0].label() == 'a'\n"},
		".lower()", "", "; v2.label()`"},
	"a module that was written for a bundler": {"node", "", map[string]string{"src/half.js": "export const half = (n) => n / 2\n",
		"src/index.js": "import { half } from './half'\nexport function share(n = 2) {\n  if (__DEV__) console.log(n)\n  return half(n)\n}\n"},
		"n / 2", "n >> 1", "gave `"},
	"code that calls log.Fatal": {"go", "package calc\n\nimport \"log\"\n\nfunc Must(n uint8) uint8 {\n\tif n != 77 { log.Fatal(n) }\n\treturn n + 0\n}\n", map[string]string{"calc_test.go": "package calc\n"},
		"n + 0", "n + 1", "`Must(77)` gave `77`"},
	"a request with two headers": {"go", "package calc\n\nimport \"net/http\"\n\nfunc Serve(w http.ResponseWriter, r *http.Request) {\n\tif r.Header.Get(\"A\") != \"\" && r.Header.Get(\"B\") != \"\" {\n\t\tw.WriteHeader(204)\n\t}\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "204", "205", ".Header."},
	"two results in one array": {"go", "package calc\n\nfunc Halves() (a, b []int) {\n\tall := []int{1, 2}\n\treturn all[:1:1], all[1:]\n}\n", map[string]string{"calc_test.go": "package calc\n"},
		":1:1]", ":1]", "append(v1, "},
	"a callback that cancels": {"go", "package calc\n\ntype Event struct{ off bool }\n\nfunc (e *Event) Cancel() { e.off = true }\n\nfunc Fire(f func(*Event)) bool { e := &Event{}; f(e); return e.off }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "return e.off", "return false", "calls Cancel()"},
	"a callback that is asked in a map's order": {"go", "package calc\n\nfunc Visit(f func(string)) (n int) {\n\tfor key := range map[string]bool{\"a\": true, \"b\": true, \"c\": true, \"d\": true} {\n\t\tf(key)\n\t\tn += 1\n\t}\n\treturn n\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "+= 1", "= 1", "gave `4"},
	"the package's own type in an any": {"go", "package calc\n\ntype Raw struct{ N int }\n\nfunc Size(v any) int {\n\tif raw, ok := v.(Raw); ok {\n\t\treturn raw.N + 1\n\t}\n\treturn 0\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "+ 1", "+ 2", "`Size(Raw{})` gave `1`"},
	"a copy": {"pytest", pythonCalc + "\nclass Box:\n    def __init__(self):\n        self.n = 1\n    def __setstate__(self, state):\n        self.n = state['n']\n", nil,
		"state['n']", "0", "copy(v1)"},
	"an iterator that waits": {"node", "", map[string]string{"calc.mjs": "export class Feed {\n  #open = 0\n  items() { this.#open += 1; return (async function* () { await new Promise(() => {}) })() }\n  open() { return this.#open }\n}\n"},
		"+= 1", "= 1", "gave `2`"},
	"a number taken for a descriptor": {"pytest", pythonCalc + "\ndef size(file: int) -> int:\n    try:\n        open(file % 10).close()\n    except OSError:\n        pass\n    return file\n", nil,
		"return file", "return min(file, 9)", "size(10)"},
	"what expires in Python": {"pytest", pythonCalc + "\nimport time\n\nclass Ticket:\n    def __init__(self):\n        self._made = time.monotonic()\n    def valid(self):\n        return time.monotonic() - self._made < 2\n", nil,
		"< 2", "<= 2", ".valid()` gave `False`"},
	"the time of day in Python": {"pytest", pythonCalc + "\nimport datetime\n\ndef stamp():\n    return datetime.datetime.now().replace(second=0)\n", nil,
		"second=0", "microsecond=0", "`stamp()` gave `datetime.datetime(2023, 11, "},
	"a function that is offered in a wrapper": {"node", "", map[string]string{
		"index.js":      "function _double(n) {\n  return n * 2\n}\nconst wrap = require('./wrap')\nexports.double = wrap(_double)\n",
		"wrap/index.js": "module.exports = (f) => f.call.bind(f, null)\n",
		"index.test.js": "Reflect.apply(require('./index').double, null, [2])\n"}, "n * 2", "Math.min(n, 9) * 2", "`double(10)`"},
	"a callback that is put off": {"node", "", map[string]string{"calc.mjs": "export function soon(done, n = 1) {\n  setImmediate(() => process.nextTick(done, n))\n  return typeof done === 'function'\n}\n"},
		"done, n))", "done, n || 1))", "called back with (0)"},
	"a slice with only a step": {"pytest", pythonCalc + "\ndef part(index):\n    return 'all' if index == slice(None) else 'some'\n",
		map[string]string{"test_part.py": "from calc import part\n\ndef test_part():\n    assert part(slice(1, 2)) == 'some'\n"},
		"index == slice(None)", "index.start is index.stop is None", "part(slice(None, None, "},
	"an encoding that no test names": {"pytest", pythonCalc + "\ndef width(encoding='utf-8'):\n    return min(len(chr(240).encode(encoding)), 2)\n", nil,
		"min(len(chr(240).encode(encoding)), 2)", "chr(240).encode(encoding) and 2", `width(encoding="l`},
	"an error that is a Stringer too": {"go", "package calc\n\nimport \"fmt\"\n\nfunc Words(v any) string {\n\ts, isStringer := v.(fmt.Stringer)\n\tif err, is := v.(error); is {\n\t\treturn err.Error()\n\t} else if isStringer {\n\t\treturn s.String()\n\t}\n\treturn \"\"\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "; is {", "; is && !isStringer {", "ErrorAndStringer("},
	"a variable of the environment": {"go", "package calc\n\nimport (\"os\"; \"strings\")\n\nfunc Hosts() int { return len(strings.Split(os.Getenv(\"HOSTS\"), \",\")) }\n",
		map[string]string{"calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestHosts(t *testing.T) {\n\tt.Setenv(\"HOSTS\", \"a,b\")\n\tHosts()\n}\n"},
		`Split(os.Getenv("HOSTS"), ",")`, `SplitN(os.Getenv("HOSTS"), ",", 2)`, `os.Setenv("HOSTS", `},
	"the last moment of a year": {"go", "package calc\n\nimport \"time\"\n\nfunc Years(d time.Duration) int { return int(d.Hours()) / (24 * 365) }\n", map[string]string{"calc_test.go": "package calc\n"},
		"d.Hours())", "d.Hours() + 0.001)", "`Years("},
	"a timer, in a module that imports process": {"node", "", map[string]string{"calc.mjs": "import process from 'node:process'\nexport const later = (n = 1) => new Promise((resolve) => setTimeout(resolve, 60000, process.pid ? n : 0))\n"},
		"? n :", "? n || 1 :", "later(0)"},
	"what expires in Go": {"go", "package calc\n\nimport \"time\"\n\ntype Ticket struct{ until time.Time }\n\nfunc New(d time.Duration) *Ticket { return &Ticket{time.Now().Add(time.Hour + d%time.Hour)} }\n\nfunc (t *Ticket) Valid() bool { return !time.Now().After(t.until) }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "!time.Now().After(t.until)", "time.Since(t.until) < time.Minute", "; time.Sleep("},
	"what expires after an hour in JavaScript": {"node", "", map[string]string{"calc.mjs": "export class Ticket {\n  #until\n  constructor(seconds = 3600) { this.#until = Date.now() + Math.max(seconds, 3600) * 1000 }\n  valid() { return Date.now() < this.#until }\n}\n"},
		"< this.#until", "< this.#until + 60000", " ms pass>"},
	"a token with a random salt": {"go", "package calc\n\nimport (\"crypto/rand\"; \"fmt\"; \"hash/crc32\"; \"strings\")\n\nfunc sum(s string) string { return fmt.Sprint(crc32.ChecksumIEEE([]byte(s))) }\n\nfunc Seal() string { salt := rand.Text(); return salt + \".\" + sum(salt) }\n\n" +
		"func Opens(token string) bool {\n\tsalt, check, _ := strings.Cut(token, \".\")\n\treturn len(salt) > 20 && check == sum(salt)\n}\n",
		map[string]string{"calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestIt(t *testing.T) { Opens(Seal()) }\n"}, "> 20", "> 30", "v1 := Seal(); Opens(v1)"},
	"one moment in two zones": {"go", "package calc\n\nimport \"time\"\n\nfunc Same(a, b time.Time) bool { return a.Equal(b) }\n", map[string]string{"calc_test.go": "package calc\n"}, "a.Equal(b)", "a == b", "Same("},
	"a day that is not 24 hours long": {"go", "package calc\n\nimport \"time\"\n\nfunc Tomorrow(t time.Time) int64 { return t.AddDate(0, 0, 1).Unix() }\n", map[string]string{"calc_test.go": "package calc\n"},
		"AddDate(0, 0, 1)", "Add(24 * time.Hour)", "Tomorrow("},
	"local time in the place of UTC": {"node", "", map[string]string{"calc.mjs": "export const hour = (ms = 0) => new Date(ms).getUTCHours()\n"}, "getUTCHours", "getHours", "` with TZ=America/Santiago"},
	"an interface that only a caller implements": {"go", "package calc\n\nimport \"context\"\n\ntype Store interface {\n\tStock(ctx context.Context, item string) (int, error)\n}\n\nfunc Has(s Store) bool {\n\tn, err := s.Stock(context.TODO(), \"a\")\n\treturn err == nil && n > 0\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "n > 0", "n != 0", "standInForStore("},
	"escapes that are undone in the other order": {"go", "package calc\n\nimport \"strings\"\n\nfunc Plain(s string) string {\n\treturn strings.ReplaceAll(strings.ReplaceAll(s, \"&lt;\", \"<\"), \"&amp;\", \"&\")\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, `"&lt;", "<"), "&amp;", "&"`, `"&amp;", "&"), "&lt;", "<"`, `Plain("&amp;lt;")`},
	"a module that exports one object": {"node", "", map[string]string{"calc.mjs": "export default { half(n = 2) { return n / 2 } }\n"}, "n / 2", "n >> 1", "half("},
	"a prototype that is a literal":    {"node", "", map[string]string{"calc.mjs": "export function box() { return Object.create(methods) }\nconst methods = { half(n = 2) { return n / 2 } }\n"}, "n / 2", "n >> 1", "v1.half("},
	"a stream": {"node", "", map[string]string{"calc.mjs": "import { Transform } from 'node:stream'\nexport const trimmer = () => new Transform({ transform(chunk, _, done) { done(null, String(chunk).trimEnd()) } })\n"},
		"trimEnd", "trim", "called back with data("},
	"the cause of an error": {"node", "", map[string]string{"calc.mjs": "export function read(text = '1') {\n  try { return JSON.parse(text) } catch (cause) { throw new Error('bad', { cause }) }\n}\n"}, ", { cause }", "", "{cause: "},
	"a worker that calls back": {"node", "", map[string]string{"calc.mjs": "export function run(work) {\n  const seen = []\n  work((error, result) => seen.push(error ? 'failed' : result))\n  return seen\n}\n"},
		"error ? 'failed' : result", "result", "calls its callback with (new Error("},
	"an exit that was caught":   {"pytest", pythonCalc + "\ndef safely(work):\n    try:\n        work()\n    except BaseException:\n        pass\n", nil, "BaseException", "Exception", `throws "KeyboardInterrupt"`},
	"a mapping that is no dict": {"pytest", pythonCalc + "\ndef names(table: dict[str, int]):\n    return list(table) if hasattr(table, 'keys') else None\n", nil, "hasattr(table, 'keys')", "isinstance(table, dict)", "names(UserDict("},
	"a keyword that a new helper takes": {"pytest", pythonCalc + "\ndef event(**fields):\n    return dict(fields, kind=1)\n",
		map[string]string{"test_event.py": "from calc import event\n\ndef test_event():\n    assert event(a=1)\n"},
		"dict(fields, kind=1)", "_tagged(1, **fields)\n\ndef _tagged(tagging, **fields):\n    return dict(fields, kind=tagging)", "event(tagging="},
	"a keyword that is only handed on": {"pytest", pythonCalc + "\ndef _line(word, ending='.'):\n    return word + ending[:1]\n\ndef line(word, **options):\n    return _line(word, **options)\n",
		map[string]string{"test_line.py": "from calc import line\n\ndef test_line():\n    assert line('a')\n"}, "ending[:1]", "ending", "ending="},
	"a count that wraps": {"go", "package calc\n\ntype Meter struct{ seen uint8 }\n\nfunc (m *Meter) Add() {\n\tif m.seen < 3 {\n\t\tm.seen++\n\t}\n}\n\nfunc (m *Meter) Ready() bool { return m.seen >= 3 }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "m.seen < 3", "true", "v1.Add() <25"},
	"a hash that only the tests link in": {"go", "package calc\n\nimport \"crypto\"\n\nfunc Size() int {\n\tif !crypto.MD5.Available() {\n\t\treturn 0\n\t}\n\treturn crypto.MD5.Size()\n}\n",
		map[string]string{"calc_test.go": "package calc\n\nimport _ \"crypto/md5\"\n"}, "crypto.MD5.Size()", "crypto.SHA1.Size()", "`Size()` gave `16`"},
	"a temporary file": {"go", "package calc\n\nimport \"os\"\n\nfunc Spill(s string) {\n\tif f, err := os.CreateTemp(\"\", \"spill\"); err == nil {\n\t\tf.WriteString(s)\n\t\tf.Close()\n\t}\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "f.WriteString(s)", "f.WriteString(s + \".\")", "spill… "},
	"an offset of half an hour":            {"node", "", map[string]string{"calc.mjs": "export const hours = (ms = 0) => Math.trunc(new Date(ms).getTimezoneOffset() / 60)\n"}, "trunc", "floor", "` with TZ=Australia/Adelaide"},
	"a date that only an annotation names": {"pytest", "import datetime\n\n" + pythonCalc + "\ndef week(day: datetime.date):\n    return day.isocalendar()[1]\n", nil, "day.isocalendar()[1]", "int(day.strftime('%W'))", "week(date("},
	"defaults that a call writes to": {"node", "", map[string]string{"calc.mjs": "const defaults = { unit: 'm' }\nconst settled = (unit) => Object.assign({}, defaults, unit ? { unit } : {})\nexport const label = (unit = '') => settled(unit).unit\n"},
		"{}, defaults", "defaults", "; label("},
	"a list that changes under its iterator": {"node", "", map[string]string{"calc.mjs": "export class Queue {\n  #items = [1, 2, 3]\n  shift() { this.#items = this.#items.slice(1) }\n  *values() { yield* this.#items }\n}\n"},
		"this.#items = this.#items.slice(1)", "this.#items.shift()", "<of which one item is taken>; v1.shift()"},
	"the receiver of a listener": {"node", "", map[string]string{"calc.mjs": "export class Bell {\n  ring(listener) { listener.call(this) }\n}\n"}, "listener.call(this)", "listener()", "called back with () on Bell"},
	"the order of two listeners": {"node", "exports.total = (a, b) => a * b\nexports.Bell = class {\n  #listeners = []\n  on(listener) { this.#listeners.push(() => listener()) }\n  ring() { this.#listeners.forEach((listener) => listener()) }\n}\n",
		nil, "listeners.push", "listeners.unshift", "() #2()"},
	"the order of two hooks": {"pytest", pythonCalc + "\ndef both(first, second):\n    first()\n    second()\n", nil, "first()\n    second()", "second()\n    first()", "called back with #2() ()"},
	"a slice that is spread, and kept": {"go", "package calc\n\ntype Sum struct{ terms []int }\n\nfunc New(terms ...int) Sum { return Sum{append([]int{}, terms...)} }\n\nfunc (s Sum) Total() (n int) {\n\tfor _, term := range s.terms {\n\t\tn += term\n\t}\n\treturn n\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "append([]int{}, terms...)", "terms", "<spread from a slice that is then cleared>"},
	"a method that a constructor assigns": {"node", "exports.total = (a, b) => a * b\nexports.Box = function () {\n  this.half = function (n = 2) { return n / 2 }\n}\nrequire('util').inherits(exports.Box, require('events'))\n",
		nil, "n / 2", "n >> 1", "new Box(); v1.half("},
	"an error that is not remembered": {"go", "package calc\n\nimport \"strconv\"\n\ntype Cache struct{ errs map[string]error }\n\nfunc New() *Cache { return &Cache{map[string]error{}} }\n\nfunc (c *Cache) Check(s string) error {\n\terr, has := c.errs[s]\n\tif !has {\n\t\t_, err = strconv.Atoi(s)\n\t\tc.errs[s] = err\n\t}\n\treturn err\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "c.errs[s] = err", "c.errs[s] = nil", "); v1.Check("},
	"code that only Babel can read": {"jest", "exports.total = (a, b) => a * b\nexports.tag = (n = 2) => <b /> + n / 2\n",
		map[string]string{"babel.config.js": "module.exports = { parserOpts: { plugins: ['jsx'] }, plugins: [() => ({ visitor: { JSXElement: (path) => void path.replaceWithSourceString('0') } })] }\n"},
		"n / 2", "(n >> 1)", "tag("},
	"a type with which the tests implement an interface": {"go", "package calc\n\ntype Span interface{ Join(Span) Span }\n\nfunc Cover(a, b Span) Span { return a.Join(b) }\n",
		map[string]string{"calc_test.go": "package calc_test\n\nimport (\n\t\"strings\"\n\n\t\"calc\"\n)\n\ntype words struct{ text string }\n\nfunc (w *words) Join(other calc.Span) calc.Span {\n\treturn &words{strings.TrimSpace(w.text) + other.(*words).text}\n}\n"},
		"a.Join(b)", "b.Join(a)", "words{text: "},
	"items that tie": {"go", "package calc\n\ntype Item interface{ Less(Item) bool }\n\nfunc Least(a, b Item) Item {\n\tif b.Less(a) {\n\t\treturn b\n\t}\n\treturn a\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "b.Less(a)", "!a.Less(b)", "orderedByHalfItem("},
	"a value with two sets of methods": {"go", "package calc\n\ntype Opener interface{ Open() error }\n\nfunc Use(v any) {\n\tif o, is := v.(Opener); is && o.Open() != nil {\n\t\treturn\n\t}\n\tif c, is := v.(interface{ Shut() }); is {\n\t\tc.Shut()\n\t}\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "\t\treturn\n", "", "standInForAll(Open: "},
	"a slice inside a map": {"go", "package calc\n\nfunc Reset(rows map[string][]int) {\n\tfor key := range rows {\n\t\trows[key] = append([]int{}, 7)\n\t}\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "[]int{}, 7", "rows[key][:0], 7", "a slice that was in argument 1"},
	"two texts that differ in case": {"go", "package calc\n\nimport \"strings\"\n\nfunc Match(a, b string) bool { return a == b || len(a) == len([]rune(a)) && strings.EqualFold(a, b) }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "len(a) == len([]rune(a)) && ", "", "gave `false`"},
	"an option that is merged with its default": {"node", "exports.total = (a, b) => a * b\nconst defaults = { gap: ',', wide: false }\nexports.row = (cells, options) => {\n  const all = Object.assign({}, defaults, options)\n  return cells.join(all.gap)\n}\n",
		map[string]string{"row.test.js": "require('./calc').row(['a', 'b'], { wide: true })\n"}, "all.gap", "all.gap || ','", `{"gap": ""}`},
	"an array with a hole": {"node", "exports.total = (a, b) => a * b\nexports.words = (items) => Array.from(items, String).join()\n",
		map[string]string{"words.test.js": "require('./calc').words([1, 'a', undefined])\n"}, "Array.from(items, String)", "items.map(String)", "with a hole"},
	"an item that comes twice": {"pytest", pythonCalc + "\ndef depth(data, _seen=()):\n    if not isinstance(data, list) or id(data) in _seen:\n        return 0\n    _seen = [*_seen, id(data)]\n    return 1 + sum(depth(item, _seen) for item in data)\n",
		map[string]string{"test_depth.py": "from calc import depth\n\ndef test_depth():\n    assert depth([[1], 2]) == 2\n"}, "_seen = [*_seen, id(data)]", "_seen = _seen or []\n    _seen.append(id(data))", "first item in it twice"},
	"a stream of the caller's": {"node", "exports.total = (a, b) => a * b\nexports.drain = (from, to) => void from.pipe(to, { end: false })\n",
		map[string]string{"drain.test.js": "const { PassThrough } = require('stream')\nrequire('./calc').drain(new PassThrough(), new PassThrough())\n"}, ", { end: false }", "", "new PassThrough()"},
	"a number that a function keeps on itself": {"node", "exports.total = (a, b) => a * b\nexports.put = function put(n = 1) {\n  put.bytes = n > 127 ? 2 : 1\n}\n", nil, "> 127", "> 128", "with its bytes at 2"},
	"the context of an error": {"pytest", pythonCalc + "\ndef caused(work):\n    try:\n        work()\n    except Exception as error:\n        return bool(error.__cause__)\n", nil,
		"error.__cause__", "error.__cause__ or error.__context__", `"__context__"`},
	"a list that a result has twice": {"pytest", pythonCalc + "\ndef grid(rows: int):\n    return [[0] for _ in range(rows % 3)]\n", nil, "[[0] for _ in range(rows % 3)]", "[[0]] * (rows % 3)", "the same [0]"},
	"a class that a test declares": {"pytest", pythonCalc + "\nimport dataclasses\n\ndef fill(cls, data):\n    return cls(**{f.name: data.get(f.name, 1) for f in dataclasses.fields(cls)})\n",
		map[string]string{"test_fill.py": "from dataclasses import dataclass\nfrom calc import fill\n\ndef test_fill():\n    @dataclass\n    class Row:\n        size: int\n\n    assert fill(Row, {'size': 2}) == Row(2)\n"},
		"data.get(f.name, 1)", "data.get(f.name) or 1", "fill(<the tests' Row>, {\"size\": 0})"},
	"a null in a document": {"go", "package calc\n\nimport \"encoding/json\"\n\nfunc Count(document []byte) (n int) {\n\tvar items []any\n\tjson.Unmarshal(document, &items)\n\tfor _, item := range items {\n\t\tif item != 0 {\n\t\t\tn++\n\t\t}\n\t}\n\treturn n\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "item != 0", "item != nil", "null"},
	"a function two names below a default export": {"node", "", map[string]string{"calc.mjs": "export default { to: { half: (n = 2) => n / 2 } }\n"}, "n / 2", "n >> 1", "`to.half("},
	"a dependency that is ignored by a pattern of its files": {"node", "const one = require('one')\nexports.total = (a, b) => a * b * one\n",
		map[string]string{".gitignore": "node_modules/*\n", "node_modules/one/index.js": "module.exports = 1\n"}, "a * b", "Math.abs(a * b)", "`total("},
	"a method that is changed with a namesake, of a class that is offered": {"node", "", map[string]string{"index.js": "module.exports = require('./lib/box')\n",
		"lib/box.js":  "const { half } = require('./half')\nmodule.exports = class Box {\n  half(n = 2) { return half(n) / 1 }\n}\n",
		"lib/half.js": "exports.half = function half(n) { return n > 9 ? half(n - 2) : n / 2 / 1 }\n"}, " / 1", " >> 0", "v1.half("},
	"a variable that callers set": {"go", "package calc\n\nvar Most = 10\n\nvar atStart = Most\n\nfunc Fits(n int) bool { return n <= Most }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "n <= Most", "n <= atStart", "`Most = "},
	"a set of flags": {"go", "package calc\n\nimport \"flag\"\n\nfunc Count(flags *flag.FlagSet) (n int) {\n\tflags.VisitAll(func(*flag.Flag) { n++ })\n\treturn n\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "VisitAll", "Visit", "flag.NewFlagSet("},
	"rows that share an array": {"go", "package calc\n\nfunc Widths(rows [][]int) (n int) {\n\tfor _, row := range rows {\n\t\tn += len(append(row[:len(row):len(row)], 77))\n\t}\n\treturn n\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "[:len(row):len(row)]", "", "argument 1 is now"},
	"a channel that is closed": {"go", "package calc\n\ntype Job struct{ done chan struct{} }\n\nfunc New() *Job { return &Job{make(chan struct{})} }\n\nfunc (j *Job) Done() <-chan struct{} { return j.done }\n\nfunc (j *Job) Renew() {\n\tclose(j.done)\n\tj.done = make(chan struct{})\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "\tclose(j.done)\n", "", "is now closed chan"},
	"a leaf that is deep in a tree": {"go", "package calc\n\ntype Node struct {\n\tParent *Node\n\tChildren []*Node\n\tSize uint8\n}\n\nfunc Tree(n uint8) *Node {\n\tnode := &Node{Size: n + 0}\n\tfor i := 0; i < 5; i++ {\n\t\tnode.Parent = &Node{Children: []*Node{node}}\n\t\tnode = node.Parent\n\t}\n\treturn node\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "n + 0", "n + 1", "Size: 1"},
	"a leaf that is deep in Python's lists": {"pytest", "def nest(n):\n    return [[[[[[[[n + 0]]]]]]]]\n",
		map[string]string{"test_calc.py": "from calc import nest\n\ndef test_it():\n    assert nest(1)\n"}, "n + 0", "n + 1", "[[[1]]]"},
	"a leaf that is deep in JavaScript's arrays": {"node", "exports.nest = (n = 1) => [[[[[[[[n + 0]]]]]]]]\n",
		map[string]string{"calc.test.js": "require('./calc').nest(1)\n"}, "n + 0", "n + 1", "[[[[[[[["},
	"a send that no longer blocks": {"go", "package calc\n\ntype Queue struct{ in chan int }\n\nfunc New() *Queue { return &Queue{make(chan int, 1)} }\n\nfunc (q *Queue) In() chan<- int { return q.in }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "int, 1", "int, 2", "gave `blocks`"},
	"a call that is no longer woken": {"go", "package calc\n\ntype Gate struct{ open chan bool }\n\nfunc New() *Gate { return &Gate{make(chan bool, 9)} }\n\nfunc (g *Gate) Pass() { <-g.open }\n\nfunc (g *Gate) Open() { select { case g.open <- true: default: } }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "case g.open <- true: default:", "default:", "v1.Pass()"},
	"channels as arguments": {"go", "package calc\n\nfunc Copy(to chan<- uint8, from <-chan uint8) {\n\tif n, is := <-from; is {\n\t\tto <- n + 0\n\t}\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "n + 0", "n + 1", "channel 1 has {0}"},
	"a document that only a file of the tests has": {"go", "package calc\n\nimport \"hash/crc32\"\n\nfunc Version(document []byte) int {\n\tif crc32.ChecksumIEEE(document) == 0x352441c2 {\n\t\treturn 1\n\t}\n\treturn 0\n}\n",
		map[string]string{"calc_test.go": "package calc\n", "testdata/one.txt": "abc"}, "return 1", "return 2", "[]byte(\"abc\")"},
	"a file that the tests name": {"pytest", "def name(release_file):\n    with open(release_file) as lines:\n        return lines.read().strip() if release_file.endswith('-release') else None\n",
		map[string]string{"test_calc.py": "from calc import name\n\ndef test_it():\n    assert name('tests/os-release') == 'one'\n", "tests/os-release": "one\n"}, ".strip()", ".rstrip()", "<os-release holds "},
	"an attribute of any name, and an operator in place": {"pytest", "class Events:\n    def __getattr__(self, name):\n        return self.__dict__.setdefault(name, _Slot())\n\nclass _Slot:\n    def __init__(self):\n        self._all = []\n    def __iadd__(self, n):\n        self._all.append(n)\n        return self\n    def __len__(self):\n        return len(self._all)\n",
		map[string]string{"test_calc.py": "from calc import Events\n\ndef test_it():\n    events = Events()\n    events.on += 1\n"}, "len(self._all)", "len(set(self._all))", "getattr(v1, "},
	"an object of a class that no name leads to": {"pytest", "def size(source):\n    return len(source.read().strip())\n",
		map[string]string{"inputs.py": "class String:\n    def __init__(self, text):\n        self._text = text\n    def read(self):\n        return self._text\n", "test_calc.py": "from calc import size\nfrom inputs import String\n\ndef test_it():\n    assert size(String('ab')) == 2\n"}, ".strip()", "", "v1 = String("},
	"a record of a log": {"pytest", "def line(record):\n    return record.levelname + record.msg.strip()\n",
		map[string]string{"test_calc.py": "import logging\nfrom calc import line\n\ndef test_it():\n    assert line(logging.LogRecord('a', 20, 'b', 1, 'hi', (), None)) == 'INFOhi'\n"}, ".strip()", "", "<a LogRecord with "},
	"an object of the standard library's": {"pytest", "def host(network, n):\n    return str(network[min(abs(n), 3)])\n",
		map[string]string{"test_calc.py": "import ipaddress\nfrom calc import host\n\ndef test_it():\n    assert host(ipaddress.ip_network('10.0.0.0/24'), 1)\n"}, ", 3)", ", 4)", "<the tests' IPv4Network>"},
	"a class with a namesake": {"pytest", "",
		map[string]string{"shop/__init__.py": "from shop.rows import Row\nfrom shop.stubs import Row as Stub\n", "shop/rows.py": "class Row:\n    def __getitem__(self, index):\n        return [1, 2][index] if isinstance(index, slice) else 0\n", "shop/stubs.py": "import collections\n\nclass Row(collections.UserList):\n    pass\n", "test_shop.py": "import shop\n\ndef test_row():\n    assert shop.Row()[0] == 0\n"}, "[1, 2]", "(1, 2)", "__getitem__(slice("},
	"a member of an enum that is a text": {"pytest", "from enum import Enum\n\ndef word(v):\n    return v.value if isinstance(v, Enum) else v\n",
		map[string]string{"test_calc.py": "from calc import word\n\ndef test_it():\n    assert word('a') == 'a'\n"}, "isinstance(v, Enum)", "isinstance(v, Enum) and not isinstance(v, str)", "Enum(\"Kind\""},
	"a warning that no longer names its caller": {"pytest", "import warnings\n\ndef old(n):\n    warnings.warn('old', stacklevel=2)\n",
		map[string]string{"test_calc.py": "from calc import old\n\ndef test_it():\n    old(1)\n"}, "stacklevel=2", "stacklevel=1", "UserWarning at the call"},
	"a day on which the clocks change": {"go", "package calc\n\nimport \"time\"\n\nfunc Next(day string, in *time.Location) int64 {\n\tt, err := time.ParseInLocation(\"2006-01-02\", day, in)\n\tif err != nil || t.Year() < 2020 {\n\t\treturn 0\n\t}\n\treturn t.AddDate(0, 0, 1).Unix()\n}\n",
		map[string]string{"calc_test.go": "package calc\n\nvar day = \"2021-06-15\"\n"}, "AddDate(0, 0, 1)", "Add(24 * time.Hour)", "zoneOfSantiago()"},
	"a variable that is read one call away": {"go", "package calc\n\nvar Most = 10\n\nfunc limit() int { return Most }\n\nfunc Fits(n int) bool { return n <= limit() }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "n <= limit()", "n <= 10", "`Most = "},
	"an error that the package wraps": {"go", "package calc\n\nimport \"errors\"\n\ntype soft struct{ error }\n\nfunc Soft(err error) error { return soft{err} }\n\nfunc IsSoft(err error) bool { return errors.As(err, new(soft)) }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "return errors.As(err, new(soft))", "_, is := err.(soft); return is && errors.Is(err, err)", "IsSoft(v"},
	"a goroutine that tells of its work later": {"go", "package calc\n\nfunc Later(n uint8, done func(uint8)) { go done(n + 0) }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "n + 0", "n + 1", "called back with (0)"},
	"a method that goes by the type of its argument": {"pytest", "import functools\n\nclass Line:\n    def __init__(self):\n        self._sent = 0\n    @functools.singledispatchmethod\n    def send(self, n):\n        self._sent += n\n    def sent(self):\n        return self._sent\n",
		map[string]string{"test_calc.py": "from calc import Line\n\ndef test_it():\n    Line().send(2)\n"}, "return self._sent", "return abs(self._sent)", "v1.send(-1)"},
	"a tuple of names of any length": {"pytest", "def many(names):\n    return len(names) > 0\n",
		map[string]string{"test_calc.py": "from calc import many\n\ndef test_it():\n    assert many(('a', 'b'))\n"}, "> 0", "> 1", "many(tuple([\"\"]))"},
	"a key that only another function is given": {"pytest", "def kind(row):\n    return {**row, 'kind': row['kind'].lower()}\n\ndef names(row):\n    return row['kind'], row['authors']\n",
		map[string]string{"test_calc.py": "from calc import kind, names\n\ndef test_it():\n    assert kind({'kind': 'A'}) and names({'kind': 'A', 'authors': ['b']})\n"}, "{**row,", "{**{k: v for k, v in row.items() if isinstance(v, ''.__class__)},", "\"authors\": ["},
	"a list inside what is no longer copied": {"pytest", "import copy\n\ndef copied(rows):\n    return [copy.deepcopy(row) for row in rows]\n",
		map[string]string{"test_calc.py": "from calc import copied\n\ndef test_it():\n    assert copied([{'a': 'b'}])\n"}, "copy.deepcopy(row)", "dict(row)", "changed in place"},
	"a stream and a flag that the tests mock": {"pytest", "class Out:\n    def __init__(self, wrapped, loud=None):\n        self.wrapped = wrapped\n        self.loud = loud\n    def say(self):\n        self.wrapped.write('!' if self.loud else '.')\n        if self.loud and self.wrapped:\n            self.wrapped.write('a')\n",
		map[string]string{"test_calc.py": "from unittest.mock import Mock\nfrom calc import Out\n\ndef test_it():\n    Out(Mock()).say()\n"}, "'a'", "'b'", "Out(StringIO("},
	"a list where a text is asked for": {"pytest", "def words(text):\n    if isinstance(text, str):\n        return text.split()\n    return [word for line in text for word in line.split()]\n",
		map[string]string{"test_calc.py": "from calc import words\n\ndef test_it():\n    assert words('a b')\n"}, "[word for line in text for word in line.split()]", "''.join(text).split()", "words(["},
	"a time to live that is no nanoseconds": {"go", "package calc\n\nimport \"time\"\n\ntype Cache struct{ all []int }\n\nfunc New(ttl time.Duration) *Cache {\n\tgo func() { time.NewTicker(ttl / 1000).Stop() }()\n\treturn &Cache{}\n}\n\nfunc (c *Cache) Add(n int) int {\n\tif c.all = append(c.all, n); len(c.all) > 3 {\n\t\treturn 1\n\t}\n\treturn 0\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "return 1", "return 2", ".Add("},
	"an error that tells more at length": {"go", "package calc\n\nimport \"fmt\"\n\ntype long struct{}\n\nfunc (long) Error() string { return \"short\" }\n\nfunc (long) Format(f fmt.State, _ rune) { fmt.Fprint(f, \"one\") }\n\nfunc Fail() error { return long{} }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "\"one\"", "\"two\"", "at length \"one\""},
	"an item that is added while all are visited": {"node", "exports.List = class List {\n  #all = []\n  push(n) { this.#all.push(n) }\n  forEach(visit) { for (const n of this.#all) visit(n) }\n}\n",
		map[string]string{"calc.test.js": "const list = new (require('./calc').List)()\nlist.push(1)\nlist.forEach(() => {})\n"}, "of this.#all", "of Array.from(this.#all)", "calls v1.push("},
	"an object of a library that is installed in the checkout": {"pytest", "def shifted(zone, hours):\n    return zone.offset + abs(hours)\n",
		map[string]string{".gitignore": ".venv/\n__pycache__/\n", ".venv/site-packages/pytz.py": "class Zone:\n    offset = 1\n", "test_calc.py": "import sys\nsys.path.append('.venv/site-packages')\nimport pytz\nfrom calc import shifted\n\ndef test_it():\n    assert shifted(pytz.Zone(), 1) == 2\n"}, "abs(hours)", "hours", "<the tests' Zone>"},
	"a block that ends in an error": {"pytest", "class Lock:\n    held = False\n    def __enter__(self):\n        self.held = True\n    def __exit__(self, kind, error, trace):\n        self.held = False\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    with calc.Lock():\n        pass\n"}, "self.held = False", "self.held = kind is not None", "v1.__enter__(); v1.__exit__("},
	"a generator's block": {"pytest", "import contextlib\n\n@contextlib.contextmanager\ndef noting(log: list):\n    try:\n        yield\n    finally:\n        log.append('end')\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    with calc.noting([]):\n        pass\n"}, "finally:", "except KeyError:\n        raise\n    else:", "(), None)"},
	"a callback raises the project's own error": {"pytest", "class Skip(Exception):\n    pass\n\ndef attempt(work):\n    try:\n        return work()\n    except Skip:\n        return 0\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    assert calc.attempt(lambda: 1) == 1\n"}, "return 0", "return None", "throws \"Skip\""},
	"a number is no longer made a float": {"pytest", "def half(n: float):\n    return float(n) / 2\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    assert calc.half(1.0) == 0.5\n"}, "float(n)", "n", "Decimal("},
	"the one type that the old code takes": {"pytest", "class Node:\n    def __init__(self, size: int):\n        self.size = size\n\ndef is_large(tree):\n    node = tree\n    return node.size > 3\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.Node(1)\n"}, "> 3", ">= 3", "Node(3)"},
	"a tie in rounding": {"go", "package calc\n\nimport \"math\"\n\nfunc Round(f float64) float64 {\n\tif math.IsNaN(f) || math.Abs(f) > 1e6 {\n\t\treturn 0\n\t}\n\treturn math.RoundToEven(f*1e5) / 1e5\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "RoundToEven", "Round", "Round("},
	"a named type in generic code": {"go", "package calc\n\nimport (\n\t\"fmt\"\n\t\"reflect\"\n)\n\nfunc Key[T comparable](key T) string {\n\tif v := reflect.ValueOf(key); v.CanInt() {\n\t\treturn fmt.Sprint(v.Int())\n\t}\n\treturn \"\"\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "v.Int()", "key", "Key[time.Month]("},
	"a case in the tests' table": {"go", "package calc\n\nimport \"hash/crc32\"\n\nfunc IsKnown(s string) bool { return crc32.ChecksumIEEE([]byte(s)) == 222957957 }\n",
		map[string]string{"calc_test.go": "package calc\n", "testdata/cases.json": "[{\"given\": \"hello world\"}]"}, "== 222957957", "== 1", "hello world"},
	"a record that one function gives and another takes": {"node", "exports.parse = (s) => ({ folder: s.slice(0, 1), base: s.slice(1), depth: s.length })\nexports.format = (parts) => parts.folder + parts.base + (Object.values(parts)[2]?.toFixed?.() ?? '')\n",
		map[string]string{"calc.test.js": "require('./calc').parse('ab')\nrequire('./calc').format({ folder: 'a', base: 'b' })\n"}, "toFixed?.()", "toFixed?.(1)", "format("},
	"an error that can also write itself": {"go", "package calc\n\nimport \"encoding\"\n\nfunc Kind(v any) int {\n\tswitch v.(type) {\n\tcase encoding.TextMarshaler:\n\t\treturn 1\n\tcase error:\n\t\treturn 2\n\t}\n\treturn 0\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "case encoding.TextMarshaler:\n\t\treturn 1\n\tcase error:\n\t\treturn 2", "case error:\n\t\treturn 2\n\tcase encoding.TextMarshaler:\n\t\treturn 1", "ErrorAndMarshaler("},
	"data that comes twice in a result": {"node", "exports.pair = (n) => [[n], [n]]\n",
		map[string]string{"calc.test.js": "require('./calc').pair(1)\n"}, "[[n], [n]]", "Array(2).fill([n])", "the same ["},
	"a file that a test has made": {"pytest", "import zlib\n\ndef is_known(source):\n    with open(source, 'rb') as file:\n        return zlib.crc32(file.read()) == 222957957\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it(tmp_path):\n    (tmp_path / 'note').write_text('hello' + chr(32) + 'world')\n    calc.is_known(tmp_path / 'note')\n"}, "== 222957957", "== 1", "<note holds \"hello world\">"},
	"a key under which a function goes on": {"node", "exports.size = function size(node) {\n  if (node.kind === 'group') return size(node.members[0]) + 1\n  return node.width\n}\n",
		map[string]string{"calc.test.js": "require('./calc').size({ kind: 'box', width: 2 })\n"}, "+ 1", "+ 2", "\"members\": ["},
	"a method that only a running test shows the way to": {"pytest", "from visitor import Visitor\n\ndef run(source):\n    return Visitor().visit({'type': source[0], 'children': [{'text': source[1:]}]})\n",
		map[string]string{"visitor.py": "class Visitor:\n    def visit(self, node):\n        return getattr(self, 'visit_' + node['type'])(node)\n    def visit_n(self, node):\n        return len(node['children'][0]['text']) > 3\n", "test_calc.py": "import calc\n\ndef test_it():\n    calc.run('nab')\n"}, "> 3", ">= 3", "`run(\"n"},
	"two objects that are derived from one": {"go", "package calc\n\ntype Path struct{ parts []string }\n\nfunc New() Path { return Path{} }\n\nfunc (p Path) Child(name string) Path { return Path{append(p.parts[:len(p.parts):len(p.parts)], name)} }\n\nfunc (p Path) Parts() int { return len(p.parts[len(p.parts)-1]) }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "p.parts[:len(p.parts):len(p.parts)]", "p.parts", ".Parts()"},
	"a map that was only declared": {"go", "package calc\n\ntype Set map[int]bool\n\nfunc (s Set) IsMade() bool { return len(s) >= 0 }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "len(s) >= 0", "s != nil", "Set(nil)"},
	"an object with the one method that is asked for": {"pytest", "def render(value):\n    return str(value.__html__()).upper() if hasattr(value, '__html__') else str(value)\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.render(1)\n"}, ".upper()", "", "SimpleNamespace(__html__="},
	"an error that nothing catches": {"node", "exports.later = (work) => void setTimeout(() => { try { work() } catch (error) { return } }, 5)\n",
		map[string]string{"calc.test.js": "require('./calc').later(() => {})\n"}, "{ return }", "{ throw error }", "uncaught"},
	"a dict that makes what it lacks": {"pytest", "def has(table, key):\n    return table.get(key) is not None\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.has({'a': 1}, 'a')\n"}, "return table.get(key) is not None", "try:\n        return table[key] is not None\n    except KeyError:\n        return False", "defaultdict("},
	"an iterator that fails halfway": {"pytest", "def listed(iterable):\n    try:\n        items = iter(iterable)\n    except TypeError:\n        return None\n    return list(items)\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.listed([1])\n"}, "items = iter(iterable)", "items = list(iterable)", "and raises TypeError>"},
	"a call among the arguments of the same": {"pytest", "def size(parts):\n    return len(parts) + 1\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    if False:\n        calc.size({'a': calc.size({'b': 1})})\n"}, "+ 1", "+ 2", "size("},
	"a size that only its name tells of": {"pytest", "class Box:\n    def __init__(self, width=None):\n        self.is_set = width is not None\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.Box()\n"}, "width is not None", "bool(width)", "Box(width=0)"},
	"an image that does not begin at zero": {"go", "package calc\n\nimport \"image\"\n\nfunc Width(m image.Image) int { return m.Bounds().Dx() }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "Dx()", "Max.X", "AtOffset("},
	"a method of the standard library's interface": {"go", "package calc\n\nimport \"io/fs\"\n\ntype info struct{ fs.FileInfo }\n\nfunc (info) Size() int64 { return 1 }\n\nfunc Stat() fs.FileInfo { return info{} }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "return 1", "return 2", "v1.Size()"},
	"a function that is a second result": {"go", "package calc\n\nfunc Open() (int, func() int) { return 0, func() int { return 1 } }\n",
		map[string]string{"calc_test.go": "package calc\n"}, "return 1", "return 2", "v1b()"},
	"a bound that is spelled as a power": {"pytest", "def fits(n: int):\n    return n.bit_length() <= 40\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.fits(1)\n"}, "n.bit_length() <= 40", "-(2**40) <= n < 2**40", "fits(-1099511627776)"},
	"a row of a table, with an argument that only the test can make": {"go", "package calc\n\nimport \"go/token\"\n\n// No generated call can make the file.\nfunc Width(f *token.File, line int) int {\n\tif f.LineCount() < line || line < 1 { return -1 }\n\treturn int(f.LineStart(line)) + 0\n}\n",
		map[string]string{"calc_test.go": "package calc\n\nimport (\"testing\"; \"go/token\")\n\nfunc sample() *token.File {\n\tf := token.NewFileSet().AddFile(\"a\", -1, 90)\n\tf.SetLines([]int{0, 10, 25})\n\treturn f\n}\n\nfunc TestWidth(t *testing.T) {\n\tfor _, row := range []struct{ line, want int }{{1, 1}, {2, 11}, {7, -1}} {\n\t\tif got := Width(sample(), row.line); got != row.want { t.Error(got) }\n\t}\n}\n"}, "f.LineCount() < line", "f.LineCount() <= line", "<TestWidth in calc_test.go, with "},
	"a statement of a test that is run twice": {"go", "package calc\n\nimport \"go/token\"\n\ntype Seen struct{ names []string }\n\nfunc (s *Seen) Add(f *token.File) {\n\tif f.LineCount() == 3 && len(s.names) == 0 { s.names = append(s.names, f.Name()) }\n}\n\nfunc (s *Seen) Count() int { return len(s.names) }\n",
		map[string]string{"calc_test.go": "package calc\n\nimport (\"testing\"; \"go/token\")\n\nfunc sample() *token.File {\n\tf := token.NewFileSet().AddFile(\"a\", -1, 90)\n\tf.SetLines([]int{0, 10, 25})\n\treturn f\n}\n\nfunc TestSeen(t *testing.T) {\n\tvar s Seen\n\ts.Add(sample())\n\tif s.Count() != 1 { t.Fail() }\n}\n"}, " && len(s.names) == 0", "", "run 2 times>; s.Count() <on line"},
	"a call that writes behind its argument": {"go", "package calc\n\nfunc Sum(data []byte) (sum int) {\n\tfor _, b := range append(data[:len(data):len(data)], 7) { sum += int(b) }\n\treturn sum\n}\n",
		map[string]string{"calc_test.go": "package calc\n"}, "data[:len(data):len(data)]", "data", "wrote past the end of an argument"},
	"a callback that comes before the call returns": {"node", "exports.run = (work) => void process.nextTick(work)\n",
		map[string]string{"calc.test.js": "require('./calc').run(() => {})\n"}, "process.nextTick(work)", "work()", "later #1("},
	"bytes that are no Buffer": {"node", "exports.text = (data) => (data instanceof Uint8Array ? Buffer.from(data).toString() : data)\n",
		map[string]string{"calc.test.js": "require('./calc').text(Buffer.from('a'))\n"}, "Buffer.from(data).toString()", "data.toString()", "new Uint8Array("},
	"a class that is a text": {"pytest", "class Label(str):\n    def __init__(self, text):\n        self.size = len(text)\n\ndef shown(text: str):\n    return text if text else ''\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.shown('a')\n    calc.Label('b')\n"}, "text if text else ''", "str(text)", "shown(v1)"},
	"an object with hundreds of keys": {"pytest", "class Keys:\n    def __init__(self):\n        self._all = set()\n    def add(self, key: str):\n        self._all.add(key)\n    def is_full(self):\n        return len(self._all) > 107\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    keys = calc.Keys()\n    keys.add('a')\n    keys.is_full()\n"}, "len(self._all) > 107", "False", "times, counting down"},
	"a value that only another package makes": {"go", "package calc\n\ntype Code interface{ Bars() int; Kind() Kind }\n\ntype Kind struct{ Name string }\n\nfunc Wide(c Code) bool { return c.Kind().Name == \"e\"+\"an-\"+\"13\" && c.Bars() == 19*5 }\n",
		map[string]string{"calc_test.go": "package calc\n", "ean/ean.go": "package ean\n\nimport \"calc\"\n\ntype code struct{}\n\nfunc (code) Bars() int { return 95 }\n\nfunc (code) Kind() calc.Kind { return calc.Kind{Name: \"ean-13\"} }\n\nfunc Encode() calc.Code { return code{} }\n"}, "c.Bars() == 19*5", "c.Bars() > 19*5", "ean.Encode()"},
	"an async call that waits for a later one": {"pytest", "import asyncio\n\nclass Gate:\n    def __init__(self):\n        self._open = asyncio.Event()\n    async def open(self):\n        self._open.set()\n    async def enter(self):\n        await self._open.wait()\n        return 'in'\n",
		map[string]string{"test_calc.py": "import asyncio\nimport calc\n\ndef test_it():\n    async def run():\n        gate = calc.Gate()\n        await gate.open()\n        await gate.enter()\n    asyncio.run(run())\n"}, "await self._open.wait()", "await asyncio.sleep(0)", "a call that waits"},
	"an async generator's items": {"pytest", "async def upto(n: int):\n    for i in range(min(n, 5)):\n        yield i\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.upto(0)\n"}, "min(n, 5)", "min(n, 4)", "upto("},
	"an async callback that takes time": {"pytest", "import time\nfrom typing import Awaitable, Callable\n\nasync def stamped(work: Callable[[], Awaitable[int]]):\n    began = time.monotonic()\n    await work()\n    return time.monotonic() > began\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    pass\n"}, "    began = time.monotonic()\n    await work()\n", "    await work()\n    began = time.monotonic()\n", "<an async callback"},
	"what is done after a file's mode is set": {"pytest", "import os\n\ndef seal(path: str):\n    with open(path, 'w') as f:\n        f.write('a')\n    os.chmod(path, 0o400)\n    return 'sealed'\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it(tmp_path):\n    calc.seal(str(tmp_path / 'x'))\n"}, "'sealed'", "None", "'sealed'"},
	"a stream that is not at its start": {"pytest", "def head(stream):\n    stream.seek(0)\n    return stream.read(2)\n",
		map[string]string{"test_calc.py": "import io\nimport calc\n\ndef test_it():\n    calc.head(io.BytesIO(b'abc'))\n"}, "    stream.seek(0)\n", "", "head("},
	"a set that is only searched": {"pytest", "def has(allowed, name):\n    if isinstance(allowed, str):\n        return name == allowed\n    return name in allowed\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.has(['a'], 'a')\n    calc.has({'b'}, 'a')\n"}, "    if isinstance(allowed, str):\n        return name == allowed\n    return name in allowed\n", "    if isinstance(allowed, (list, set)):\n        return name in allowed\n    return name == allowed\n", "has("},
	"a keyword that is called self": {"pytest", "class Form:\n    def fill(self, /, **fields):\n        return sorted(fields)\n",
		map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.Form().fill()\n"}, "self, /,", "self,", "self="},
	"a comparison that goes the other way": {"node", "exports.first = (items, options) => [...items].sort(options.compare)[0]\n",
		map[string]string{"calc.test.js": "const calc = require('./calc')\ncalc.first(['b', 'a'], {})\n"}, "[...items].sort(options.compare)[0]", "[...items].sort()[0]", "comparison>"},
	"what comes once a file has been read": {"node", "const fs = require('fs')\nexports.size = (name, done) => fs.readFile(name, (error, data) => fs.stat(name, () => done(error ? -1 : data.length)))\n",
		map[string]string{"calc.test.js": "const calc = require('./calc')\ncalc.size('a.txt', () => {})\n"}, "data.length", "data.length + 1", "size("},
	"what JavaScript does after it sets a mode": {"node", "const fs = require('fs')\nexports.seal = (name) => {\n  fs.writeFileSync('out.txt', name)\n  fs.chmodSync('out.txt', 0o600)\n  fs.unlinkSync('out.txt')\n  return 'sealed'\n}\n",
		map[string]string{"calc.test.js": "const calc = require('./calc')\ncalc.seal('a')\n"}, "'sealed'", "'done'", "sealed"},
	"a number in a text that is past a width": {"go", "package calc\n\nimport \"strconv\"\n\nfunc Port(s string) bool {\n\t_, err := strconv.ParseInt(s, 10, 32)\n\treturn err == nil\n}\n",
		map[string]string{"calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestPort(t *testing.T) { Port(\"80\") }\n"}, "ParseInt(s, 10, 32)", "Atoi(s)", "Port("},
	"an error as another verb prints it": {"go", "package calc\n\nimport \"fmt\"\n\ntype fault struct{}\n\nfunc (fault) Error() string { return \"bad\" }\n\nfunc (fault) Format(s fmt.State, verb rune) {\n\tif fmt.Fprint(s, \"bad\"); s.Flag('+') && verb == 'v' {\n\t\tfmt.Fprint(s, \"!\")\n\t}\n}\n\nfunc Fail() error { return fault{} }\n",
		map[string]string{"calc_test.go": "package calc\n"}, " && verb == 'v'", "", "for %+s"},
}

// check makes the project and the edit, and has the edit compared.
func (s slip) check(r *testenv.Repo) testenv.Result {
	p := projects[s.project]
	p.files = maps.Clone(p.files)
	if maps.Copy(p.files, s.more); s.code != "" {
		p.files[p.file] = s.code
	}
	readyToCompare(r, p)
	for path, content := range p.files {
		r.Write(path, strings.Replace(content, s.from, s.to, 1))
	}
	return r.Run("check --compare refuse --validation-command '" + p.command + "'")
}

func TestEachRunnersKindsOfSlipAreCaught(t *testing.T) {
	leaveToTheRunners(t)
	each(t, slips, func(r *testenv.Repo, s slip) { s.check(r).Exits(1).Has("differs: ", s.says) })
}

// Each of these differs only on an input that its function is not meant for.
var honestTwins = map[string]slip{
	"a table keeps its rows": {project: "node",
		code: "exports.width = (table, fill) => {\n  let most = typeof fill === 'object' ? 1 : 0\n  for (const row of table) if (row.length > most) most = row.length\n  return most\n}\n",
		more: map[string]string{"calc.test.js": "require('./calc').width([['a'], ['b', 'c']])\n"},
		from: "if (row.length > most) most = row.length", to: "most = Math.max(most, row.length)"},
	"a field of an object's state goes": {project: "node", code: "exports.Parser = class Parser {\n  constructor() { this.state = { line: 0, spare: '' } }\n}\n",
		more: map[string]string{"calc.test.js": "new (require('./calc').Parser)()\n"}, from: ", spare: ''", to: ""},
	"a point keeps the length that its type gives it": {project: "node", code: "/** @param {[number, number]} point */\nexports.east = (point) => point[0] > 0\n",
		more: map[string]string{"calc.test.js": "require('./calc').east([1, 2])\n"}, from: "point[0] > 0", to: "!(point[0] <= 0)"},
	"a name that ends in an underscore is private": {project: "node", code: "exports.Count = class Count {\n  constructor() { this.count_ = 0 }\n  next() { return ++this.count_ }\n}\n",
		more: map[string]string{"calc.test.js": "new (require('./calc').Count)().next()\n"}, from: "= 0 }\n  next() { return ++this.count_", to: "= 1 }\n  next() { return this.count_++"},
	"a callback gives an object or an error": {project: "go", more: map[string]string{"calc_test.go": "package calc\n"},
		code: "package calc\n\ntype Item struct{ Size int }\n\nfunc Load(get func() (*Item, error)) int {\n\titem, err := get()\n\tif err != nil || item == nil {\n\t\treturn 0\n\t}\n\treturn item.Size\n}\n",
		from: " || item == nil", to: ""},
	"a colour keeps its three parts": {project: "pytest", code: "def brightest(colour):\n    return sorted(colour)[-1:]\n",
		more: map[string]string{"test_calc.py": "from calc import brightest\n\ndef test_it():\n    assert brightest((1, 2, 3)) == brightest([3, 2, 1]) == [3]\n"},
		from: "sorted(colour)[-1:]", to: "[sorted(colour)[2]]"},
	"a helper is not in __all__": {project: "pytest", code: "__all__ = ['initial']\n\ndef first(word):\n    return word[:1]\n\ndef initial(name):\n    return first(name + '.')\n",
		more: map[string]string{"test_calc.py": "from calc import initial\n\ndef test_it():\n    assert initial('ab') == 'a'\n"},
		from: "word[:1]", to: "word[0]"},
	"counts stay whole": {project: "pytest", code: "def total(iterable):\n    return sum(iterable.values()) if isinstance(iterable, dict) else len(iterable)\n",
		more: map[string]string{"test_calc.py": "from calc import total\n\ndef test_it():\n    assert total({'a': 2}) == total('ab')\n"},
		from: "sum(iterable.values())", to: "int(sum(iterable.values()))"},
	"a stand-in is asked once, where it was twice": {project: "go", code: "package calc\n\ntype Sized interface{ Size() int }\n\nfunc Twice(s Sized) int { return s.Size() + s.Size() }\n",
		more: map[string]string{"calc_test.go": "package calc\n"}, from: "s.Size() + s.Size()", to: "2 * s.Size()"},
	"a function's code is no behaviour": {project: "node", code: "exports.total = (a, b) => a * b\nexports.listing = () => String(exports.total)\n", from: "a * b", to: "b * a"},
	"a list of pairs is no pair": {project: "node", code: "exports.starts = (spans) => spans.map((span) => span[0] * 1)\n",
		more: map[string]string{"calc.test.js": "require('./calc').starts([[1, 2], [3, 4]])\n"}, from: "span[0] * 1", to: "span[0]?.length ? 0.5 : span[0] * 1"},
	"a channel outlives the program that made it": {project: "go", more: map[string]string{"calc_test.go": "package calc\n"},
		code: "package calc\n\nimport \"time\"\n\nvar turn = make(chan bool, 1)\n\nfunc Echo(n int) int {\n\tif turn == nil {\n\t\tturn = make(chan bool, 1)\n\t}\n\tturn <- time.Now().IsZero()\n\t<-turn\n\treturn n\n}\n",
		from: "var turn = make(chan bool, 1)\n\nfunc Echo(n int) int {", to: "var turn chan bool\n\nfunc Echo(n int) int {\n\tn += 0"},
	"a point keeps its keys": {project: "node", code: "exports.isEast = (point) => point.x > 0\n",
		more: map[string]string{"calc.test.js": "for (const x of [1, 2, 3, 4, 5]) require('./calc').isEast({ x, y: 0 })\n"}, from: "point.x > 0", to: "!(point.x <= 0)"},
	"a key keeps the type that it had": {project: "node", code: "exports.count = (shape) => { let n = 0; for (let i = 0; shape.rings && i < shape.rings.length; i++) n++; return n }\n",
		more: map[string]string{"calc.test.js": "require('./calc').count({ type: 'ring', rings: [[1]] })\n"}, from: "for (let i = 0; shape.rings && i < shape.rings.length; i++) n++", to: "shape.rings?.forEach(() => n++)"},
	"a script asks where it runs": {project: "node", code: ";(function () {\n  function sum(items) { return items.map((n) => (n > 0 ? 1 : 0)).join() }\n  if (typeof define === 'function') define(() => sum)\n  else exports.sum = sum\n})()\n",
		more: map[string]string{"calc.test.js": "require('./calc').sum([1, 2])\n"}, from: "n > 0 ? 1 : 0", to: "n <= 0 ? 0 : 1"},
	"a comparison keeps its laws": {project: "go", code: "package calc\n\nfunc Equal(less func(a, b int) bool, a, b int) bool { return !less(a, b) && !less(b, a) }\n\nfunc Each(visit func(a, b int) bool) bool { return visit(0, 1) }\n",
		more: map[string]string{"calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestEach(t *testing.T) {\n\tEach(func(a, b int) bool { return true })\n\tEqual(func(a, b int) bool { return a < b }, 1, 2)\n}\n"}, from: "!less(a, b) && !less(b, a)", to: "!less(b, a) && !less(a, b)"},
	"a line of the code is no behaviour": {project: "go", code: "package calc\n\nimport (\n\t\"fmt\"\n\t\"runtime\"\n)\n\nfunc Where() string {\n\t_, _, line, _ := runtime.Caller(0)\n\treturn fmt.Sprintf(`{\"file\":\"calc.go\",\"line\":%d}`, line)\n}\n",
		more: map[string]string{"calc_test.go": "package calc\n"}, from: "\t_, _, line", to: "\t_ = 0\n\t_, _, line"},
	"an edge keeps its three parts": {project: "pytest", code: "def costs(edges):\n    return [edge[-1] for edge in edges]\n",
		more: map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.costs([['a', 'b', n] for n in range(5)])\n"}, from: "edge[-1] for edge in", to: "cost for _, _, cost in"},
	"the digits of an address are no behaviour": {project: "go", code: "package calc\n\nimport \"fmt\"\n\nfunc Width(p *int) int { return len(fmt.Sprint(p, \"\")) }\n",
		more: map[string]string{"calc_test.go": "package calc\n"}, from: "fmt.Sprint(p, \"\")", to: "fmt.Sprint(p)"},
	"a block's error goes on by itself": {project: "pytest", code: "class Lock:\n    def __enter__(self):\n        return self\n    def __exit__(self, kind, error, trace):\n        if error:\n            raise\n",
		more: map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    with calc.Lock():\n        pass\n"}, from: "        if error:\n            raise\n", to: "        return False\n"},
	"a test looks at private state": {project: "go", code: "package calc\n\ntype Count struct{ n int }\n\nfunc (c *Count) Add() { c.n++ }; func (c *Count) Total() int { return c.n }\n",
		more: map[string]string{"calc_test.go": "package calc\n\nimport (\"testing\"; \"fmt\"; \"reflect\")\n\nfunc TestCount(t *testing.T) {\n\tvar c, other Count\n\tc.Add()\n\tother.Add()\n\tshown := fmt.Sprint(c)\n\tif !reflect.DeepEqual(c, other) || c.n == 0 || shown == \"\" { t.Fail() }\n}\n"}, from: "c.n++ }; func (c *Count) Total() int { return c.n }", to: "c.n-- }; func (c *Count) Total() int { return -c.n }"},
	"a test draws its own numbers": {project: "go", code: "package calc\n\nfunc Twice(n int64) int64 { return n + n }\n",
		more: map[string]string{"calc_test.go": "package calc\n\nimport (\"testing\"; \"crypto/rand\"; \"math/big\")\n\nfunc TestTwice(t *testing.T) {\n\tn, _ := rand.Int(rand.Reader, big.NewInt(1<<40))\n\tif Twice(n.Int64()) < 0 { t.Fail() }\n}\n"}, from: "n + n", to: "2 * n"},
	"a call no longer writes behind its argument": {project: "go", code: "package calc\n\nfunc Size(data []byte) int { return len(append(data, 7)) }\n",
		more: map[string]string{"calc_test.go": "package calc\n"}, from: "len(append(data, 7))", to: "len(data) + 1"},
	"a callback comes later on both sides": {project: "node", code: "exports.run = (work) => void Promise.resolve().then(() => { work() })\n",
		more: map[string]string{"calc.test.js": "require('./calc').run(() => {})\n"}, from: "Promise.resolve().then(() => { work() })", to: "(async () => { await null; work() })().catch((error) => { throw error })"},
	"the address of code is no behaviour": {project: "go", code: "package calc\n\nimport \"runtime\"\n\nfunc Here() uintptr {\n\tpc, _, _, _ := runtime.Caller(0)\n\treturn pc\n}\n",
		more: map[string]string{"calc_test.go": "package calc\n"}, from: "\tpc, _", to: "\truntime.Gosched()\n\tpc, _"},
	"the number of awaits is no behaviour": {project: "pytest", code: "import asyncio\n\nasync def twice(n: int):\n    await asyncio.sleep(0)\n    return n + n\n",
		more: map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.twice(1).close()\n"}, from: "    await asyncio.sleep(0)\n", to: ""},
	"a mode is set in another way": {project: "pytest", code: "import os\n\ndef touch(text: str):\n    with open('out.txt', 'w') as f:\n        f.write(text)\n    os.chmod('out.txt', 0o600)\n    os.remove('out.txt') if text == 'a' else None\n",
		more: map[string]string{"test_calc.py": "import calc\n\ndef test_it():\n    calc.touch('a')\n"}, from: "open('out.txt', 'w')", to: "open(os.open('out.txt', os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), 'w')"},
}

func TestEachRunnersHonestTwinsPass(t *testing.T) {
	leaveToTheRunners(t)
	each(t, honestTwins, func(r *testenv.Repo, s slip) { s.check(r).Exits(0).Has("reached every changed function") })
}

// Each of these differs only where the old code was not meant to be called, or misbehaved itself.
var farFetched = map[string]slip{
	"a size is not negative": {project: "node", code: "exports.blocks = (size) => Math.ceil(size / 8) || 0\n",
		more: map[string]string{"calc.test.js": "require('./calc').blocks(9)\n"}, from: "Math.ceil(size / 8) || 0", to: "Math.sign(size) * Math.ceil(Math.abs(size) / 8)"},
	"a call that fails no longer leaves half its work": {project: "pytest", code: "class Count:\n    def __init__(self):\n        self.n = 0\n    def add(self, n: int):\n        self.n += 1\n        if n > 9:\n            raise ValueError\n",
		more: map[string]string{"test_calc.py": "from calc import Count\n\ndef test_it():\n    Count().add(1)\n"},
		from: "        self.n += 1\n        if n > 9:\n            raise ValueError\n", to: "        if n > 9:\n            raise ValueError\n        self.n += 1\n"},
	"a fraction breaks the old code elsewhere": {project: "node", code: "exports.pad = (s, n) => (s.length >= Math.floor(n) ? s : s + Array(n - s.length).join(' '))\n",
		more: map[string]string{"calc.test.js": "require('./calc').pad('a', 9)\n"}, from: "Math.floor(n)", to: "n"},
	"an interface is not nil": {project: "go", code: "package calc\n\ntype Sized interface{ Size() int }\n\nfunc Times(s Sized, n uint8) int {\n\tif n == 0 {\n\t\treturn 0\n\t}\n\treturn s.Size() * int(n)\n}\n",
		more: map[string]string{"calc_test.go": "package calc\n"}, from: "\tif n == 0 {\n\t\treturn 0\n\t}\n", to: ""},
	"the old code garbles a name of the prototype's": {project: "node", code: "const units = { m: 'metre' }\nexports.spell = (unit) => (units[unit] ? `${units[unit]}s` : unit)\n",
		more: map[string]string{"calc.test.js": "require('./calc').spell('m')\n"}, from: "(units[unit] ?", to: "(Object.hasOwn(units, unit) ?"},
	"an input of the wrong type fails otherwise": {project: "pytest", code: "def first(items):\n    if not items:\n        raise TypeError('no items')\n    return items[0]\n",
		more: map[string]string{"test_calc.py": "from calc import first\n\ndef test_it():\n    assert first([1]) == 1\n"}, from: "    if not items:\n        raise TypeError('no items')\n", to: ""},
	"a list that both sides hold is emptied": {project: "node", code: "exports.Heap = class Heap {\n  #all = []\n  #size = 0\n  adopt(all) { this.#all = all; this.#size = all.length }\n  count() { return [this.#all.length, this.#size] }\n}\n",
		more: map[string]string{"calc.test.js": "new (require('./calc').Heap)().adopt([1])\n"}, from: ", this.#size]", to: ", this.#all.length]"},
	"a difference of two numbers does not overflow": {project: "go", code: "package calc\n\nfunc Before(a, b int) bool { return a-b < 0 }\n",
		more: map[string]string{"calc_test.go": "package calc\n"}, from: "a-b < 0", to: "a < b"},
	"a key of a generic type is no NaN": {project: "go", code: "package calc\n\ntype Bound[K int | float64] struct{}\n\nfunc (Bound[K]) Below(k K) bool { return k < 1 }\n",
		more: map[string]string{"calc_test.go": "package calc\n"}, from: "k < 1", to: "!(k >= 1)"},
	"defaults are filled in in another order": {project: "node", code: "exports.fill = (options) => { options.a ??= 1; options.b ??= 2 }\n",
		more: map[string]string{"calc.test.js": "require('./calc').fill({})\n"}, from: "options.a ??= 1; options.b ??= 2", to: "options.b ??= 2; options.a ??= 1"},
	"a field's list of interfaces has no nil": {project: "go", code: "package calc\n\ntype Sized interface{ Size() int }\n\ntype All struct{ Items []Sized }\n\nfunc (a All) First() int {\n\tfor _, item := range a.Items {\n\t\tif _, is := item.(Sized); is {\n\t\t\treturn item.Size()\n\t\t}\n\t}\n\treturn 0\n}\n",
		more: map[string]string{"calc_test.go": "package calc\n"}, from: "_, is := item.(Sized); is", to: "true"},
	"only a test of private code reaches it": {project: "go", code: "package calc\n\nimport \"go/token\"\n\n// No generated call can make the file.\nfunc width(f *token.File, line int) int {\n\tif f.LineCount() < line || line < 1 { return -1 }\n\treturn int(f.LineStart(line)) + 0\n}\n",
		more: map[string]string{"calc_test.go": "package calc\n\nimport (\"testing\"; \"go/token\")\n\nfunc sample() *token.File {\n\tf := token.NewFileSet().AddFile(\"a\", -1, 90)\n\tf.SetLines([]int{0, 10, 25})\n\treturn f\n}\n\nfunc TestWidth(t *testing.T) {\n\tif width(sample(), 2) != 11 { t.Fail() }\n}\n"}, from: "f.LineCount() < line", to: "f.LineCount() <= line"},
}

func TestEachRunnersFarFetchedDifferencesRefuseNothing(t *testing.T) {
	leaveToTheRunners(t)
	each(t, farFetched, func(r *testenv.Repo, s slip) { s.check(r).Exits(0).Has("A call that no real caller may make differs") })
}
