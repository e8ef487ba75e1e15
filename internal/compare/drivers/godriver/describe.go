//go:build go1.21

package godriver

import (
	"go/token"
	"os"
	"reflect"
	"slices"
	"strings"
)

type entry struct {
	Op         string      `json:"op"`
	Name       string      `json:"name"`
	Owner      string      `json:"owner"`
	Parameters []parameter `json:"parameters"`
	Signature  string      `json:"signature"`
	Results    []string    `json:"results"`
	Kinds      []string    `json:"kinds"`
	Types      []string    `json:"types"`
	Private    bool        `json:"private"`
	Borrowed   bool        `json:"borrowed"`

	// first is the type of its first result, or nil.
	first reflect.Type
}

type parameter struct {
	Name     string `json:"name"`
	Shape    string `json:"shape"`
	Rest     bool   `json:"rest"`
	Optional bool   `json:"optional"`
}

type shape struct {
	Kind     string   `json:"kind"`
	Type     string   `json:"type"`
	Bits     int      `json:"bits"`
	Unsigned bool     `json:"unsigned"`
	Length   int      `json:"length"`
	Nullable bool     `json:"nullable"`
	Object   string   `json:"object"`
	Opaque   bool     `json:"opaque"`
	Orders   bool     `json:"orders"`
	Echoes   bool     `json:"echoes"`
	Uses     []string `json:"uses"`
	Boxes    []string `json:"boxes"`
	Declared string   `json:"declared"`
	Kinds    []string `json:"kinds"`
	Callers  bool     `json:"callers"`
	Samples  []value  `json:"samples"`
	Elem     string   `json:"elem"`
	Key      string   `json:"key"`
	Fields   []field  `json:"fields"`
	Results  []string `json:"results"`
}

type field struct {
	Name  string `json:"name"`
	Shape string `json:"shape"`
}

// description is all that can be called, and the types that it takes and gives.
type description struct {
	Entries []*entry          `json:"entries"`
	Shapes  map[string]*shape `json:"shapes"`
	Process int               `json:"process"`

	// owners are the types whose methods are among the entries.
	owners map[string]bool
}

// knownTypes has those of the shapes, by name.
var knownTypes = map[string]reflect.Type{}

func describe() *description {
	d := &description{Shapes: map[string]*shape{}, Process: os.Getpid(), owners: map[string]bool{}}
	for _, n := range named {
		switch t := n.value.Type(); {
		case n.private && !setup.Direct:
		case n.op == "type":
			d.shape(t.Elem(), 0)
			d.addMembers(t, n.private)
			d.Entries = append(d.Entries, &entry{Op: "type", Name: n.name, Private: n.private})
		case n.op == "get":
			d.add(&entry{Op: n.op, Name: n.name, Private: n.private, Borrowed: n.borrowed}, reflect.FuncOf(nil, []reflect.Type{t.Elem()}, false), 0)
		case n.op == "set":
			if k := t.Elem().Kind(); k <= reflect.Float64 || k == reflect.String {
				d.add(&entry{Op: n.op, Name: n.name}, reflect.FuncOf([]reflect.Type{t.Elem()}, nil, false), 0)
			}
		default:
			if d.add(&entry{Op: n.op, Name: n.name, Private: n.private, Borrowed: n.borrowed}, t, 0); strings.HasPrefix(n.name, standInPrefix) {
				d.shape(t.Out(0), 0) // The code may look for it in an `any`.
			}
		}
	}
	for _, n := range extensions {
		d.add(&entry{Op: "call", Name: n.name, Owner: objectName(n.value.Type().In(0)), Borrowed: true}, n.value.Type(), 1)
	}
	for _, t := range callersTypes {
		d.Shapes[d.shape(t, 0)].Callers = true
	}
	for name, t := range knownTypes {
		d.relate(d.Shapes[name], t)
	}
	return d
}

// relate finds the constants of a type, and the results and the types that implement it.
func (d *description) relate(s *shape, t reflect.Type) {
	for _, n := range named {
		if n.op == "get" && n.value.Type().Elem() == t && t.PkgPath() != "" {
			s.Samples = append(s.Samples, value{Kind: "name", Text: n.name})
		}
	}
	if t.Kind() != reflect.Interface || t.NumMethod() == 0 {
		return
	}
	for _, e := range d.Entries {
		if e.first != nil && e.first != t && e.first.Implements(t) {
			e.Kinds = append(e.Kinds, objectName(t))
		}
	}
	for name, other := range knownTypes {
		if s := d.Shapes[name]; isOurs(other) && !s.Opaque && (s.Callers || token.IsExported(other.Name())) && reflect.PointerTo(other).Implements(t) {
			s.Kinds = append(s.Kinds, objectName(t))
		}
	}
}

// objectName is the same for a named type and a pointer to it, and "" for a type that no
// call is needed to make.
func objectName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.PkgPath() == "" && t.Kind() != reflect.Func && (t.Kind() != reflect.Interface || t.NumMethod() == 0) {
		return ""
	}
	return t.String()
}

// addItems lets a program use the objects in a list that it was given. It names the list's type,
// or gives "" if they are none.
func (d *description) addItems(t reflect.Type, private bool) string {
	if t.Kind() != reflect.Slice || objectName(t.Elem()) == "" || reflect.PointerTo(t.Elem()).NumMethod()+t.Elem().NumMethod() == 0 {
		return ""
	}
	if d.addMembers(t.Elem(), private); !d.owners[objectName(t.Elem())] {
		return ""
	}
	if !d.owners[t.String()] {
		d.owners[t.String()] = true
		for _, index := range []string{"0", "1"} {
			d.add(&entry{Op: "item", Name: index, Owner: t.String(), Private: private, Borrowed: true}, reflect.FuncOf(nil, []reflect.Type{t.Elem()}, false), 0)
		}
	}
	return t.String()
}

// addSending does as much for a channel that takes items.
func (d *description) addSending(t reflect.Type, private bool) string {
	if !takes(t) {
		return ""
	}
	if !d.owners[t.String()] {
		d.owners[t.String()] = true
		d.add(&entry{Op: "send", Owner: t.String(), Private: private, Borrowed: true}, reflect.FuncOf([]reflect.Type{t.Elem()}, nil, false), 0)
	}
	return t.String()
}

func isOurs(t reflect.Type) bool {
	return t.PkgPath() == "main" || strings.HasPrefix(t.PkgPath(), setup.Paths[0])
}

// add describes a function, less its first skipped parameters.
func (d *description) add(e *entry, t reflect.Type, skipped int) {
	d.Entries = append(d.Entries, e)
	for i := skipped; i < t.NumIn(); i++ {
		rest := t.IsVariadic() && i == t.NumIn()-1
		e.Parameters = append(e.Parameters, parameter{Shape: d.shape(t.In(i), 0), Rest: rest, Optional: rest})
		if methods := standInMethods[e.Name]; methods != nil {
			e.Parameters[i].Name = methods[i]
		}
		e.Signature += t.In(i).String() + ","
	}
	for i := 0; i < t.NumOut(); i++ {
		name := objectName(t.Out(i))
		e.Types = append(e.Types, t.Out(i).String())
		if e.Signature += " " + t.Out(i).String(); i == 0 {
			e.first = t.Out(i)
		}
		if t.Out(i) == errorType && (i > 0 || !e.Borrowed && e.Op != "get" && !makesError(e, t)) {
			name = ""
			if i == 0 {
				e.first = nil
			}
		}
		if name == "" && !e.Borrowed {
			name = d.addItems(t.Out(i), e.Private) + d.addSending(t.Out(i), e.Private)
		}
		if e.Results = append(e.Results, name); !e.Borrowed || name == "flag.FlagSet" {
			d.addMembers(t.Out(i), e.Private)
		}
	}
	e.Signature += "."
}

// makesError reports whether the error that a function gives is its work, and not its failure.
func makesError(e *entry, t reflect.Type) bool {
	return e.Owner == "" && t.NumOut() == 1 && (strings.Contains(e.Name, "Err") || t.NumIn() > 0 && t.In(0) == errorType)
}

// addMembers describes what can be done with a value of a type.
func (d *description) addMembers(t reflect.Type, private bool) {
	owner := objectName(t)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if owner == "" || d.owners[owner] || t == errorType || slices.Contains(callersTypes, t) || !isOurs(t) && !isTool(t) && t.Kind() != reflect.Func && (t.Kind() != reflect.Interface || t.NumMethod() > 8) {
		return
	}
	d.owners[owner] = true
	methods, skipped := reflect.PointerTo(t), 1
	if t.Kind() == reflect.Interface {
		methods, skipped = t, 0
	}
	for i := 0; i < methods.NumMethod(); i++ {
		if m := methods.Method(i); m.IsExported() && !locking[m.Name] {
			d.add(&entry{Op: "call", Name: m.Name, Owner: owner, Private: private}, m.Type, skipped)
		}
	}
	if t.Kind() == reflect.Func {
		d.add(&entry{Op: "call", Owner: owner, Private: private}, t, 0)
	}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.IsExported() {
			d.add(&entry{Op: "set", Name: f.Name, Owner: owner, Private: private}, reflect.FuncOf([]reflect.Type{f.Type}, nil, false), 0)
		}
	}
}

// isTool reports whether a caller uses a type of the standard library's together with the code's own.
func isTool(t reflect.Type) bool { return t.PkgPath() == "bufio" || t.String() == "flag.FlagSet" }

// locking are the methods that an embedded mutex brings.
var locking = map[string]bool{"Lock": true, "Unlock": true, "RLock": true, "RUnlock": true, "TryLock": true, "TryRLock": true, "RLocker": true}

func (d *description) shape(t reflect.Type, depth int) string {
	name := t.String()
	if d.Shapes[name] != nil {
		return name
	}
	s := &shape{Type: name, Object: objectName(t)}
	d.Shapes[name], knownTypes[name] = s, t
	for i := 0; i < 2 && t.Kind() == reflect.Pointer; i++ {
		s.Nullable, t = true, t.Elem()
		d.shape(t, depth)
	}
	switch k := t.Kind(); {
	case k == reflect.Bool:
		s.Kind = "bool"
	case k >= reflect.Int && k <= reflect.Uintptr:
		s.Kind, s.Bits, s.Unsigned = "int", t.Bits(), k >= reflect.Uint
	case k == reflect.Float32 || k == reflect.Float64:
		s.Kind = "float"
	case k == reflect.String:
		s.Kind = "text"
	case k == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		s.Kind, s.Nullable = "bytes", true
	case k == reflect.Slice:
		s.Kind, s.Nullable, s.Elem = "list", true, d.shape(t.Elem(), depth+1)
	case k == reflect.Chan:
		s.Kind, s.Elem = "list", d.shape(t.Elem(), depth+1)
	case k == reflect.Array && t.Len() <= 64:
		s.Kind, s.Length, s.Elem = "list", t.Len(), d.shape(t.Elem(), depth+1)
	case k == reflect.Map:
		s.Kind, s.Nullable, s.Key, s.Elem = "map", true, d.shape(t.Key(), depth+1), d.shape(t.Elem(), depth+1)
	case k == reflect.Struct:
		d.structShape(s, t, depth)
	case k == reflect.Func:
		d.funcShape(s, t, depth)
	case k == reflect.Interface && t.NumMethod() == 0:
		s.Kind = "any"
		for _, sample := range boxed {
			s.Boxes = append(s.Boxes, d.shape(reflect.TypeOf(sample), depth+1))
		}
		s.Boxes = append(s.Boxes, d.shape(errorType, depth+1))
		for _, own := range structs {
			for _, t := range []reflect.Type{own.value.Type(), reflect.PointerTo(own.value.Type()), reflect.PointerTo(reflect.SliceOf(own.value.Type()))} {
				box := d.shape(t, 0)
				s.Boxes, d.Shapes[box].Declared = append(s.Boxes, box), own.name
			}
		}
	case k == reflect.Interface:
		s.Kind, s.Opaque, s.Nullable = "object", true, true
	default:
		s.Kind, s.Nullable = "null", true
	}
	return name
}

// structShape takes a struct with private fields for one that only its own package can make.
func (d *description) structShape(s *shape, t reflect.Type, depth int) {
	const deepest = 6
	s.Kind = "record"
	for i := 0; i < t.NumField(); i++ {
		if f := t.Field(i); !isVisible(t, f) {
			s.Opaque = s.Object != ""
		} else if depth < deepest && !hidden[f.Name] {
			s.Fields = append(s.Fields, field{f.Name, d.shape(f.Type, depth+1)})
		}
	}
}

func isVisible(t reflect.Type, f reflect.StructField) bool {
	return token.IsExported(f.Name) || f.Name != "_" && (setup.Direct && isOurs(t) || slices.Contains(callersTypes, t))
}

func (d *description) funcShape(s *shape, t reflect.Type, depth int) {
	s.Kind = "func"
	s.Orders = t.NumIn() == 2 && t.In(0) == t.In(1) && t.NumOut() == 1 && (t.Out(0).Kind() == reflect.Bool || t.Out(0).Kind() == reflect.Int)
	s.Echoes = t.NumIn() > 0 && t.NumOut() > 0 && t.In(0) == t.Out(0)
	// An option can only be made by the package that it is for.
	s.Opaque = t.PkgPath() != "" && t.NumIn() == 1 && t.In(0).Kind() == reflect.Pointer && t.NumOut() < 2
	if t.PkgPath() == "" {
		s.Object = ""
	}
	if last := t.NumIn() - 1; last >= 0 && t.In(last).Kind() == reflect.Pointer && isOurs(t.In(last).Elem()) {
		for i := 0; i < t.In(last).NumMethod(); i++ {
			if m := t.In(last).Method(i); !locking[m.Name] && (m.Type.NumIn() == 1 || m.Type.NumIn() == 2 && m.Type.IsVariadic()) {
				s.Uses = append(s.Uses, m.Name)
			}
		}
	}
	for i := 0; i < t.NumOut(); i++ {
		s.Results = append(s.Results, d.shape(t.Out(i), depth+1))
	}
}
