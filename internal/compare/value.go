package compare

import (
	"slices"
	"strconv"

	"continuous-refactoring/internal/text"
)

// kind is what a value is, in any of the languages.
type kind string

const (
	nullKind      kind = "null"
	undefinedKind kind = "undefined"
	boolKind      kind = "bool"
	intKind       kind = "int"
	floatKind     kind = "float"
	textKind      kind = "text"
	bytesKind     kind = "bytes"
	listKind      kind = "list"
	mapKind       kind = "map"
	// recordKind is a Go struct, whose keys are the names of fields.
	recordKind kind = "record"
	// nameKind is a constant, a class or a function that the driver looks up, and
	// madeKind is what such a one gives when it is called with Items.
	nameKind kind = "name"
	madeKind kind = "made"
	// funcKind is a callback. Its Text says how it answers, and Items with what. If it has
	// Keys, it first calls a method: they are the object, the name and the arguments, or just the
	// name of one of its last argument's.
	funcKind kind = "func"
	// objectKind stands for an object of a type, or else of the base class in its Text, until a
	// step has made one. refKind is then that step's result.
	objectKind kind = "object"
	refKind    kind = "ref"
	// unknownKind is something that a test passed, and that cannot be made again.
	unknownKind kind = "unknown"
	// unionKind and anyKind are for shapes only.
	unionKind kind = "union"
	anyKind   kind = "any"
)

// The ways in which a callback answers.
const (
	// fromTable picks among its Items by its arguments.
	fromTable = "table"
	// withArgument gives its first argument back.
	withArgument = "same"
	// byOrder compares its arguments. How often it is asked is no behaviour.
	byOrder = "order"
	throws  = "throw"
	// later is withArgument behind a promise.
	later = "async"
	// slowly is fromTable behind a promise that takes the time of a few steps.
	slowly = "slow"
	// continues calls the last function that it is passed with its Items, and continuesLater does so
	// after the time of a step or two.
	continues, continuesLater = "continue", "continue later"
	// asWritten is a function of the tests, whose code is its one item.
	asWritten = "code"
)

// The types that a plain value can be recast to.
const (
	// subclass is one of Python's own type that adds nothing.
	subclass   = "subclass"
	namedTuple = "namedtuple"
	// A lookup has only `__getitem__`.
	lookup = "Lookup"
	// In JavaScript, a bare object has no prototype, and an inheriting one has its last key from there.
	bare, inheriting = "bare", "inheriting"
	// A sparse array has a hole before its last item.
	sparse = "sparse"
	// A doubling list or map has its first item a second time, and a cyclic one has itself.
	doubling, cyclic = "doubling", "cyclic"
)

func (v value) isRecast() bool {
	return slices.Contains([]string{subclass, bare, inheriting, sparse, doubling, cyclic}, v.Type)
}

// JSON holds no broken text, so runes for private use stand in: rawByte plus a byte that
// is no UTF-8, and loneSurrogate for half a pair.
const (
	rawByte       = 0xf700
	loneSurrogate = "\uf800"
)

// value is an argument, as a driver builds it.
type value struct {
	Kind kind   `json:"kind"`
	Text string `json:"text,omitempty"`
	// Type tells, say, a tuple from a list. For Go it is the whole type.
	Type   string  `json:"type,omitempty"`
	Keys   []value `json:"keys,omitempty"`
	Items  []value `json:"items,omitempty"`
	Step   int     `json:"step,omitempty"`
	Result int     `json:"result,omitempty"`
	// Bound has a callback tell of its `this`, which counts only where a caller can choose that.
	Bound bool `json:"bound,omitempty"`

	// boxed says that it is passed in Go's `any`, so that a witness must name its type.
	boxed bool
}

func textValue(s string) value { return value{Kind: textKind, Text: s} }

func (v value) isScalar() bool {
	return slices.Contains([]kind{boolKind, intKind, floatKind, textKind}, v.Kind)
}

func (v value) reenters() bool { return v.Kind == funcKind && len(v.Keys) > 0 }

func (v value) isWritten() bool { return v.Kind == funcKind && v.Text == asWritten }

func (v value) isContainer() bool {
	return v.Kind == mapKind || v.Kind == bytesKind || v.Kind == listKind && v.Type != "iterator"
}

// rewritten gives a copy in which change has been applied to every value, innermost first.
func (v value) rewritten(change func(value) value) value {
	if v.Kind == funcKind && (v.Text == asWritten || v.Text == throws) && v.Keys == nil {
		return change(v)
	}
	keys := v.Keys
	v.Keys, v.Items = slices.Clone(v.Keys), slices.Clone(v.Items)
	for _, values := range [][]value{v.Keys, v.Items} {
		for i := range values {
			values[i] = values[i].rewritten(change)
		}
	}
	if at := min(len(keys), 2) - 1; v.reenters() && v.Keys[at].Kind == textKind {
		v.Keys[at] = keys[at] // The name of a method is no data.
	}
	return change(v)
}

// withLeaves is rewritten for the data alone. It leaves keys, callbacks and what is made by a call as they are.
func (v value) withLeaves(change func(value) value) value {
	if v.Kind != listKind && v.Kind != mapKind && v.Kind != recordKind {
		return change(v)
	}
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = item.withLeaves(change)
	}
	return v
}

func (v value) contains(is func(value) bool) bool {
	inner := func(other value) bool { return other.contains(is) }
	return is(v) || len(v.Items) > 0 && !v.isWritten() && slices.ContainsFunc(v.Items, inner) || len(v.Keys) > 0 && slices.ContainsFunc(v.Keys, inner)
}

// withFewObjects shortens a list of them. Objects that hold many others, some twice over, can take
// very long to go through.
func (v value) withFewObjects(depth int) value {
	if most := max(8>>depth, 1); v.Kind == listKind && len(v.Items) > most && v.Items[0].Kind == objectKind {
		v.Items = v.Items[:most]
	}
	return v
}

// tameLimit is the largest number that is unlikely to be a size or a count that takes too long.
const tameLimit = 5000

func (v value) isLarge() bool {
	if v.Kind != intKind && v.Kind != floatKind {
		return false
	}
	n, _ := strconv.ParseFloat(v.Text, 64)
	return n > tameLimit || n < -tameLimit
}

var manyDigits, exponent = text.Regexp(`\d{5}`), text.Regexp(`(\d[eE][+-]?)\d+`)

// mayBeSlow reports whether v is a large number, or a text with one in it.
func (v value) mayBeSlow() bool {
	return v.isLarge() || v.Kind == textKind && len(v.Text) < 100 && (manyDigits().MatchString(v.Text) || exponent().MatchString(v.Text))
}

// size is about the length of v as code.
func (v value) size() int {
	size := 2 + len(v.Text)
	for i, item := range v.Items {
		if size += item.size(); i < len(v.Keys) {
			size += v.Keys[i].size()
		}
	}
	return size
}

// operation is what a step does.
type operation string

const (
	callOp operation = "call"
	newOp  operation = "new"
	getOp  operation = "get"
	setOp  operation = "set"
	// itemOp takes an object out of a list. Its name is the index.
	itemOp operation = "item"
	// copyOp hands an object to the function of Python's copy that it names.
	copyOp operation = "copy"
	// typeOp is no step. Its entry only shows that the name is there.
	typeOp operation = "type"
	// letOp gives a value a name, and alterOp changes a container that has one.
	letOp   operation = "let"
	alterOp operation = "alter"
	// scrambleOp changes all the containers inside it too.
	scrambleOp operation = "scramble"
	// appendOp adds to a slice of Go's, and drops the result.
	appendOp operation = "append"
	// resumeOp takes the rest of an iterator that a step paused.
	resumeOp operation = "resume"
	// waitOp lets time pass, in the unit of the language's own sleep.
	waitOp operation = "wait"
	// writeOp gives the sample files their content. The engine does that before the program starts.
	writeOp operation = "write"
)

// step is one statement of a program.
type step struct {
	Op   operation `json:"op"`
	Name string    `json:"name,omitempty"`
	// On is the receiver, or nil.
	On   *value     `json:"on,omitempty"`
	Args []argument `json:"args,omitempty"`
	// Pauses takes only the first item of an iterator. Derived uses a subclass that adds nothing.
	Pauses  bool `json:"pauses,omitempty"`
	Derived bool `json:"derived,omitempty"`
	// Times has the call made so often in all, if it is above 1. Only the last result is seen.
	Times int `json:"times,omitempty"`
	// Lends passes the last arguments to Go as a slice, which is cleared after the step.
	Lends bool `json:"lends,omitempty"`
	// Fills has a scramble put an item in what is empty. In an argument, that would be of a type that
	// the call is not meant for.
	Fills bool `json:"fills,omitempty"`

	entry *entry
	// makes are the types of its results, as far as they are known.
	makes []string
	// asked are the variables of the environment that it read when it last ran.
	asked []string
	// wrote is the kind of its first result when it last ran, if that was a text or bytes.
	wrote kind
	// isUnsteady marks one on which the old code did not agree with itself. Only whether it fails is compared.
	isUnsteady bool
	// isQuestion marks a call that was added only to look at an object.
	isQuestion bool
	// isTests marks the first step of a program that is as a test has it.
	isTests bool
	// scene is the test that a program's first step comes from, or nil.
	scene *scene
}

type argument struct {
	Value value `json:"value"`
	// Keyword is "" for one that is passed by position.
	Keyword string `json:"keyword,omitempty"`

	parameter *parameter
}

// program is a few calls that are made on each side.
type program []step

func (p program) clone() program {
	p = slices.Clone(p)
	for i := range p {
		p[i].Args = slices.Clone(p[i].Args)
	}
	return p
}

func (p program) asTested() program {
	if len(p) > 0 {
		p[0].isTests = true
	}
	return p
}

// rewritten gives a copy in which change has been applied to every value.
func (p program) rewritten(change func(value) value) program {
	p = p.clone()
	for i := range p {
		if p[i].On != nil {
			on := change(*p[i].On)
			p[i].On = &on
		}
		for j := range p[i].Args {
			p[i].Args[j].Value = p[i].Args[j].Value.rewritten(change)
		}
	}
	return p
}

func (p program) size() (size int) {
	for _, s := range p {
		size += s.size()
	}
	return size
}

func (s step) size() int {
	size := 10 + s.Times/4
	for _, a := range s.Args {
		size += a.Value.size()
	}
	return size
}

func (s step) contains(is func(value) bool) bool {
	return s.On != nil && is(*s.On) || slices.ContainsFunc(s.Args, func(a argument) bool { return a.Value.contains(is) })
}

func (p program) contains(is func(value) bool) bool {
	return slices.ContainsFunc(p, func(s step) bool { return s.contains(is) })
}

// gives names the Go type of one of its results, or is "".
func (s step) gives(result int) string {
	if s.entry == nil || result >= len(s.entry.Types) {
		return ""
	}
	return s.entry.Types[result]
}

func isRef(v value) bool { return v.Kind == refKind }

func refTo(step int) func(value) bool {
	return func(v value) bool { return v.Kind == refKind && v.Step == step }
}

// shifted moves the references to steps from the given one on.
func (p program) shifted(from, by int) program {
	return p.rewritten(func(v value) value {
		if v.Kind == refKind && v.Step >= from {
			v.Step += by
		}
		return v
	})
}

// without drops a step, and those that need it.
func (p program) without(i int) program {
	for j := len(p) - 1; j > i; j-- {
		if j < len(p) && p[j].contains(refTo(i)) {
			p = p.without(j)
		}
	}
	return slices.Delete(p.shifted(i+1, -1), i, i+1)
}

// withoutQuestions drops those at the end.
func (p program) withoutQuestions() program {
	for len(p) > 1 && p[len(p)-1].isQuestion {
		p = p[:len(p)-1]
	}
	return p
}

// keeping gives some of the steps, which must not need the others.
func (p program) keeping(keeps func(i int) bool) (kept program) {
	places := make([]int, len(p))
	for i, s := range p {
		if places[i] = len(kept); keeps(i) {
			kept = append(kept, s)
		}
	}
	return kept.rewritten(func(v value) value {
		if v.Kind == refKind && v.Step < len(p) { // A callback may refer to a step that was cut off.
			v.Step = places[v.Step]
		}
		return v
	})
}

// unsteadySteps has a bit for each.
func (p program) unsteadySteps() (bits uint64) {
	for i, s := range p {
		bits |= uint64(oneIf(s.isUnsteady)) << i
	}
	return bits
}

// isGuess reports whether any argument is of a type that nothing shows to be meant.
func (p program) isGuess() bool {
	return slices.ContainsFunc(p, func(s step) bool {
		return slices.ContainsFunc(s.Args, func(a argument) bool { return a.parameter != nil && a.parameter.guessed })
	})
}

// hasCallback reports whether a callback's answer, whose type is a guess, may be to blame.
func (p program) hasCallback() bool {
	return p.contains(func(v value) bool { return v.Kind == funcKind && v.Type == "" })
}

func either[T any](condition bool, ifSo, otherwise T) T {
	if condition {
		return ifSo
	}
	return otherwise
}
