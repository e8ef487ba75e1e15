package compare

import (
	"slices"
	"strconv"
	"unicode/utf8"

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
	// copiedKind is an object of a well-known library of Python's, which a test passed. Its Text is a pickle.
	copiedKind kind = "copied"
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
	// byOrder compares its arguments, and the other way round if it has an item. How often it is asked is no behaviour.
	byOrder = "order"
	throws  = "throw"
	// makesNew gives a new object of the class that is its item.
	makesNew = "new"
	// later is withArgument behind a promise.
	later = "async"
	// slowly is fromTable behind a promise that takes the time of a few steps.
	slowly = "slow"
	// continues calls the last function that it is passed with its Items, and continuesLater does so
	// after the time of a step or two.
	continues, continuesLater = "continue", "continue later"
	// lengthens adds an item, once, to the list that it is handed after its item.
	lengthens = "lengthen"
	// asWritten is a function of the tests, whose code is its one item.
	asWritten = "code"
)

// The types that a plain value can be recast to.
const (
	// subclass is one of Python's own type that adds nothing.
	subclass   = "subclass"
	namedTuple = "namedtuple"
	// member is that of an enum which is also a text or a number.
	member = "member"
	// A lookup has only `__getitem__` and `__setitem__`.
	lookup = "Lookup"
	// In JavaScript, a bare object has no prototype, and an inheriting one has its last key from there.
	bare, inheriting = "bare", "inheriting"
	// A failing iterator of Python's ends in the error that its Text names.
	failing = "failing"
	// A sparse array has a hole before its last item.
	sparse = "sparse"
	// A frozen set of Python's stands where a list did that is only searched.
	frozen = "frozenset"
	// A wound stream of Python's stands at its end.
	wound = "wound"
	// plainBytes are no Buffer.
	plainBytes = "Uint8Array"
	// A doubling list or map has its first item a second time, and a cyclic one has itself.
	doubling, cyclic = "doubling", "cyclic"
)

// coroutine is the type of a callback of Python's that is declared async.
const coroutine = "async"

// restored is the type of a value of madeKind that is given its attributes, without a call of its class.
const restored = "restored"

func (v value) isRecast() bool {
	return slices.Contains([]string{subclass, member, bare, inheriting, sparse, doubling, cyclic, wound}, v.Type) || v.Kind == bytesKind && v.Type == plainBytes
}

// JSON holds no broken text, so a rune for private use stands in: rawByte plus a byte that is no UTF-8.
const rawByte = 0xf700

func isRawByte(r rune) bool { return r&^0x7f == rawByte+0x80 }

// allRaw spells each byte outside ASCII as such a rune.
func allRaw(s string) (raw string) {
	for _, r := range s {
		for _, b := range []byte(either(isRawByte(r), string([]byte{byte(r)}), string(r))) {
			raw += string(rune(b) + either[rune](b < utf8.RuneSelf, 0, rawByte))
		}
	}
	return raw
}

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
	// Length has the driver repeat a text or a list until it is so long. A number with one is meant to be as large.
	Length int `json:"length,omitempty"`
	// Bound has a callback tell of its `this`, which counts only where a caller can choose that.
	Bound bool `json:"bound,omitempty"`
	// File is the content of the temporary one that a text named when a test passed it. No driver gets that.
	File *string `json:"file,omitempty"`

	// boxed says that it is passed in Go's `any`, so that a witness must name its type.
	boxed bool
	// isPayload says that it stands where the tests have another type, which the code may only carry.
	isPayload bool
	// isHeight marks the third number of a point, which the tests give only two.
	isHeight bool
}

func textValue(s string) value { return value{Kind: textKind, Text: s} }

func (v value) isScalar() bool {
	return slices.Contains([]kind{boolKind, intKind, floatKind, textKind}, v.Kind)
}

func (v value) isNone() bool { return v.Kind == nullKind || v.Kind == undefinedKind }

func (v value) reenters() bool { return v.Kind == funcKind && len(v.Keys) > 0 }

func (v value) isWritten() bool { return v.Kind == funcKind && v.Text == asWritten }

func (v value) hasKey(name string) bool {
	return slices.ContainsFunc(v.Keys, func(key value) bool { return key.Text == name })
}

func (v value) isContainer() bool {
	return v.Kind == mapKind || v.Kind == bytesKind || v.Kind == listKind && v.Type != "iterator" && v.Type != failing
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
	return v.isLarge() && v.Length == 0 || v.Kind == textKind && len(v.Text) < 100 && (manyDigits().MatchString(v.Text) || exponent().MatchString(v.Text))
}

// size is about the length of v as code.
func (v value) size() int {
	size := 2 + either(v.Kind == copiedKind, 30, len(v.Text))
	for i, item := range v.Items {
		if size += item.size(); i < len(v.Keys) {
			size += v.Keys[i].size()
		}
	}
	return size
}
