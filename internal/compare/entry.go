package compare

import (
	"regexp"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// entry is something that a caller can use: a function, a constructor, a method, a field
// or a constant.
type entry struct {
	Op operation `json:"op"`
	// Name is what the driver knows it by, with its module before a colon. Owner is the
	// type of the receiver, or "".
	Name       string       `json:"name"`
	Owner      string       `json:"owner"`
	Parameters []*parameter `json:"parameters"`
	// Signature is equal for two entries that are called alike.
	Signature string `json:"signature"`
	// Results are the types of what it gives. Kinds are further types that the first is of.
	Results []string `json:"results"`
	Kinds   []string `json:"kinds"`
	// Types are Go's own names for the results.
	Types []string `json:"types"`
	// Probe is the number of the function behind it, or 0.
	Probe int `json:"probe"`
	// Private is for direct calls only. Borrowed marks what a module does not offer as its
	// own, and what only serves to make arguments.
	Private  bool `json:"private"`
	Borrowed bool `json:"borrowed"`
	// OfClass marks a method that is called on its class, and Bound one that JavaScript has bound to its object.
	OfClass bool `json:"ofClass"`
	Bound   bool `json:"bound"`
	// Setting marks one for all callers: a variable of a Python module's, or a key in an object of JavaScript's.
	Setting bool `json:"setting"`

	function *source.Function
	// calls are the arguments that the tests passed, by parameter.
	calls []map[*parameter]value
	// record is the type that JavaScript declares for its result, or "".
	record string
	// literals are those of the tests that name it.
	literals []source.Literal
	// weight is how near it is to the change by calls, and affinity by the state that they share.
	weight, affinity int
	// promisesPanic says that its documentation tells of one, which a caller may then rely on.
	promisesPanic bool
	// steers says that it sets something of the package's that the change reads.
	steers bool
	// These count how calling it went.
	agreed, noisy, stalls, givenUp, leftFiles int
	// fanned is how many calls of a fan there has lately been time for.
	fanned int
	// These say what it has been seen to give.
	iterates, flows, givesContainers bool
}

type parameter struct {
	Name       string `json:"name"`
	ShapeName  string `json:"shape"`
	Annotation string `json:"annotation"`
	// Documented is the type that a docstring gives. It counts only where nothing else tells.
	Documented string `json:"documented"`
	Default    *value `json:"default"`
	Optional   bool   `json:"optional"`
	// Rest takes any number of arguments, and Keywords any number by name.
	Rest     bool `json:"rest"`
	Keywords bool `json:"keywords"`
	// Named is passed by its name.
	Named bool `json:"named"`

	shape *shape
	// guessed says that nothing shows which type is meant, and tookUnknown that a test passed what cannot be made.
	guessed, tookUnknown bool
	// isOffset says that it is a place in another argument.
	isOffset bool
	// tallies has the guesses that the old code may yet decide between.
	tallies map[guess]*tally
	trials  trials
}

// alone gives the parameter for one of its arguments.
func (p *parameter) alone(keyword string) *parameter {
	if !p.Rest && !p.Keywords {
		return p
	}
	return &parameter{Name: p.Name, shape: p.shape.itemsFor(keyword), guessed: p.guessed}
}

// isLike reports whether two parameters seem to be for the same thing, such as a key.
func (p *parameter) isLike(other *parameter) bool {
	return p == other || p.Name == other.Name && p.ShapeName == other.ShapeName && !p.Rest && !other.Rest && !p.Keywords && !other.Keywords
}

// isOfFunction reports whether it calls a function that another has given.
func (e *entry) isOfFunction() bool {
	return e.Owner != "" && (e.Name == "" || e.Name == "__call__" || strings.HasPrefix(e.Owner, "function "))
}

// wraps reports whether a module makes the entry out of a function with much the same name, as in
// `read = promisify(_read)`. Its callers then pass what that function takes.
func (e *entry) wraps(fn *source.Function) bool {
	name := e.shortName()
	if fn.File.Language != source.JavaScript || e.Op != callOp || e.Owner != "" || name == "" || !strings.Contains(strings.ToLower(fn.Name), strings.ToLower(name)) {
		return false
	}
	return regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\s*[:=]\s*[\w$.]+\(` + regexp.QuoteMeta(fn.Name) + `\)`).MatchString(fn.File.Content)
}

// mayMake gives the types of its results, as far as they are known before it is called.
func (e *entry) mayMake() []string {
	return either(e.Results == nil && e.record != "", []string{e.record}, e.Results)
}

func (e *entry) key() string { return e.Owner + " " + string(e.Op) + " " + e.Name }

// shortName is the last word of its name.
func (e *entry) shortName() string {
	name, _, _ := strings.Cut(e.Name[strings.LastIndex(e.Name, ":")+1:], "[")
	return name[strings.LastIndex(name, ".")+1:]
}

func (e *entry) String() string {
	name, _, _ := strings.Cut(e.Name[strings.LastIndex(e.Name, ":")+1:], "[")
	owner, _, _ := strings.Cut(e.Owner, "[")
	return strings.TrimPrefix(owner[strings.LastIndex(owner, ".")+1:]+"."+name, ".")
}

// takesSameCalls reports whether every call of old is one of now.
func takesSameCalls(old, now *entry) bool {
	if old.Signature != now.Signature && !strings.HasPrefix(now.Signature, old.Signature+"?") {
		return false
	}
	if old.function == nil || now.function == nil {
		return true
	}
	was, is := old.function.Parameters(), now.function.Parameters()
	for i, p := range was {
		moved := slices.IndexFunc(is, func(other source.Parameter) bool { return other.Name == p.Name })
		isPattern := func(p source.Parameter) bool { return strings.HasPrefix(p.Name, "{") }
		if moved >= 0 && moved != i && p.Name != "_" && old.function.File.Language != source.Python && (old.function.File.Language != source.Go || len(was) == len(is)) ||
			old.function.File.Language == source.JavaScript && len(is) < len(was) && len(is) > 0 && isPattern(is[len(is)-1]) && !isPattern(was[len(is)-1]) {
			return false
		}
	}
	return true
}

// learn settles what an entry of Python or JavaScript takes.
func (e *entry) learn(calls []value, a annotations) {
	if a.script && e.function != nil {
		e.Parameters, e.record = writtenParameters(e.function), recordNamed(e.function.Result())
	}
	for _, p := range e.Parameters {
		p.shape = union()
	}
	for _, call := range calls {
		e.learnCall(call)
	}
	for _, p := range e.Parameters {
		if !p.Rest && !isIterable().MatchString(p.Name) && !strings.Contains(p.Annotation, "...") {
			p.shape.findRecords()
		}
		for _, option := range a.read(p.Annotation).options {
			if p.Rest || p.Keywords {
				option = either(p.Rest && (!a.script || option.Kind != listKind) && option.Kind != anyKind, &shape{Kind: listKind, elem: union(option)}, nil)
			}
			if option != nil {
				p.shape.markRecords(option)
			}
			if option != nil && option.Kind == recordKind && p.shape.widen(option) {
				continue
			}
			// What the tests pass says more than `any` does, or a name that may be an alias.
			if option != nil && (option.closed || !p.shape.hasLike(option)) &&
				(p.shape.isEmpty() || option.Kind != objectKind && option.Kind != recordKind && !typeVar().MatchString(p.Annotation)) {
				p.shape.options = append(p.shape.options, option)
			}
		}
		if p.Default != nil {
			p.shape.learn(*p.Default)
		}
	}
}

// learnCall takes a call's arguments: by name from Python, and by position from JavaScript.
func (e *entry) learnCall(call value) {
	passed := map[*parameter]value{}
	for i, v := range call.Items {
		if call.Kind == mapKind {
			i = slices.IndexFunc(e.Parameters, func(p *parameter) bool { return p.Name == call.Keys[i].Text })
		} else if i == len(e.Parameters) && (i == 0 || !e.Parameters[i-1].Rest) {
			e.Parameters = append(e.Parameters, &parameter{Optional: true, shape: union()})
		}
		if i < 0 || i >= len(e.Parameters) {
			continue
		}
		if call.Kind == listKind && e.Parameters[i].Rest {
			v = value{Kind: listKind, Items: call.Items[i:]}
		}
		if e.Parameters[i].shape.learn(v); !v.contains(isUnknown) {
			passed[e.Parameters[i]] = v
		} else {
			e.Parameters[i].tookUnknown = true
		}
	}
	for _, p := range e.Parameters[min(len(call.Items), len(e.Parameters)):] {
		p.Optional = p.Optional || call.Kind == listKind
	}
	e.calls = append(e.calls, passed)
}

func writtenParameters(fn *source.Function) (all []*parameter) {
	for _, written := range fn.Parameters() {
		p := &parameter{Name: written.Name, Annotation: written.Type, Optional: written.Optional || written.Rest, Rest: written.Rest, Default: literalValue(written.Default)}
		all = append(all, p)
	}
	return all
}

var promise = text.Regexp(`(?i)panics? if[^.]*\b(empty|none|out of (range|bounds))\b`)

// tellsOfPanic reads the comment above a function of Go's, for a panic on an item that is not there.
func tellsOfPanic(fn *source.Function) bool {
	above := fn.File.Content[:fn.Start]
	return promise().MatchString(above[max(strings.LastIndex(above, "\n\n"), strings.LastIndex(above, "}\n"), 0):])
}
