package compare

import (
	"encoding/json"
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
	// Probe is the number of the function behind it, or 0.
	Probe int `json:"probe"`
	// Private is for direct calls only. Borrowed marks what a module does not offer as its
	// own, and what only serves to make arguments.
	Private  bool `json:"private"`
	Borrowed bool `json:"borrowed"`

	function *source.Function
	// calls are the arguments that the tests passed, by parameter.
	calls []map[*parameter]value
	// literals are those of the tests that name it.
	literals []source.Literal
	// weight is how often to call it. The rest counts how that went.
	weight                int
	agreed, noisy, stalls int
}

type parameter struct {
	Name       string `json:"name"`
	ShapeName  string `json:"shape"`
	Annotation string `json:"annotation"`
	Default    *value `json:"default"`
	Optional   bool   `json:"optional"`
	// Rest takes any number of arguments, and Keywords any number by name.
	Rest     bool `json:"rest"`
	Keywords bool `json:"keywords"`
	// Named is passed by its name.
	Named bool `json:"named"`

	shape *shape
	// guessed says that nothing shows which type is meant.
	guessed bool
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
func (e *entry) learn(calls []json.RawMessage, a annotations) {
	if a.script && e.function != nil {
		e.Parameters = scriptParameters(e.function)
	}
	for _, p := range e.Parameters {
		p.shape = union()
	}
	for _, raw := range calls {
		var call value
		if json.Unmarshal(raw, &call) == nil && !call.contains(func(v value) bool { return v.Kind == mapKind && len(v.Keys) != len(v.Items) }) {
			e.learnCall(call)
		}
	}
	for _, p := range e.Parameters {
		for _, option := range a.read(p.Annotation).options {
			if p.Rest || p.Keywords {
				option = map[bool]*shape{true: {Kind: listKind, elem: union(option)}}[p.Rest && (!a.script || option.Kind != listKind) && option.Kind != anyKind]
			}
			if option != nil && option.Kind == recordKind && p.shape.widen(option) {
				continue
			}
			// What the tests pass says more than `any` does, or a name that may be an alias.
			if option != nil && (option.closed || p.shape.optionFor(value{Kind: option.Kind, Type: option.Type}) == nil) &&
				(p.shape.isEmpty() || option.Kind != objectKind && option.Kind != recordKind && !typeVar().MatchString(p.Annotation)) {
				p.shape.options = append(p.shape.options, option)
			}
		}
		if p.Default != nil {
			p.shape.learn(*p.Default)
		}
		if !p.Rest && !p.Keywords {
			p.widen(a.script)
		}
	}
}

// widen adds the types that a parameter is plainly meant for, though no test passed one.
func (p *parameter) widen(script bool) {
	s := p.shape
	isOpen := p.Annotation == "" || strings.Contains(p.Annotation, "Any") || typeVar().MatchString(p.Annotation)
	if isOpen && (standsIn().MatchString(p.Name) || isPayload().MatchString(p.Name) && len(s.options) > 1) {
		s.options = append(s.options, &shape{Kind: anyKind})
	}
	if slices.ContainsFunc(s.options, func(option *shape) bool { return option.Type == "callable" }) && !strings.Contains(strings.ToLower(p.Name), "cl") {
		s.options = append(s.options, &shape{Kind: funcKind})
	}
	if list := s.optionFor(value{Kind: listKind}); !script && list != nil && isIterable().MatchString(p.Name) && p.Annotation == "" {
		s.options = append(s.options, &shape{Kind: listKind, Type: "iterator", elem: list.elem})
	}
	if !script {
		s.addIterables()
	}
}

var (
	// standsIn matches what is given back, or started from, and never looked into.
	standsIn   = text.Regexp(`^(default|default_?[vV]alue|fallback|initial|fill_?[vV]alue|pad)$`)
	isPayload  = text.Regexp(`^(value|val|item|element)$`)
	isIterable = text.Regexp(`^(iterable|seq|it)$`)
)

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
		if e.Parameters[i].shape.learn(v); !v.contains(func(v value) bool { return v.Kind == unknownKind }) {
			passed[e.Parameters[i]] = v
		}
	}
	for _, p := range e.Parameters[min(len(call.Items), len(e.Parameters)):] {
		p.Optional = p.Optional || call.Kind == listKind
	}
	e.calls = append(e.calls, passed)
}

func scriptParameters(fn *source.Function) (all []*parameter) {
	for _, written := range fn.Parameters() {
		p := &parameter{Name: written.Name, Annotation: written.Type, Optional: written.Optional || written.Rest, Rest: written.Rest}
		switch d := written.Default; {
		case d == "true" || d == "false":
			p.Default = &value{Kind: boolKind, Text: d}
		case numberText().MatchString(d):
			p.Default = &value{Kind: intKind, Text: d}
		case len(d) > 1 && strings.ContainsAny(d[:1], `"'`) && !strings.Contains(d, `\`):
			p.Default = &value{Kind: textKind, Text: d[1 : len(d)-1]}
		}
		all = append(all, p)
	}
	return all
}

// uses are the ways of using a parameter, written as NAME, that tell its type.
var uses = []struct {
	pattern string
	shape   shape
}{
	{`\bNAME\.(split|strip|[lr]strip|lower|upper|startswith|endswith|splitlines|trim\w*|to(Lower|Upper)Case|startsWith|endsWith|charAt|charCodeAt|substring|replace(All)?)\(`, shape{Kind: textKind}},
	{`\bNAME *([<>]=?|[-/%]|//|\*\*) *-?\d|\d *([<>]=?|[-/]) *NAME\b[^.(\[]|\brange\(NAME\)`, shape{Kind: intKind}},
	{`\bsum\(NAME\)`, shape{Kind: listKind, elem: union(&shape{Kind: intKind})}},
}

// fillGaps finds a type for each parameter that the tests and annotations say nothing of: from
// one of the same name beside it, from how it is used, or by a guess.
func (e *entry) fillGaps(others []*entry) {
	for _, p := range slices.DeleteFunc(slices.Clone(e.Parameters), func(p *parameter) bool { return !p.shape.isEmpty() || p.Rest || p.Keywords }) {
		for _, other := range others {
			isKin := other.Owner == e.Owner && e.Owner != ""
			if i := slices.IndexFunc(other.Parameters, func(q *parameter) bool { return q.Name == p.Name && !q.shape.isEmpty() && !q.guessed }); i >= 0 && (isKin || p.shape.isEmpty()) {
				p.shape, p.guessed = other.Parameters[i].shape, !isKin
			}
		}
		for _, use := range uses {
			if fn := e.function; fn != nil && (p.guessed || p.shape.isEmpty()) && plainName().MatchString(p.Name) &&
				regexp.MustCompile(strings.ReplaceAll(use.pattern, "NAME", regexp.QuoteMeta(p.Name))).MatchString(fn.File.Content[fn.Body:fn.End]) {
				p.shape, p.guessed = union(&use.shape), false
			}
		}
		if p.shape.isEmpty() && !p.Optional {
			numbers := union(&shape{Kind: intKind})
			p.shape, p.guessed = union(&shape{Kind: intKind}, &shape{Kind: textKind}, &shape{Kind: listKind, elem: numbers}), true
		}
	}
}
