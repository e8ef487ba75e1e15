package compare

import (
	"slices"
)

// shape is the values that fit in one place: a Go type, an annotation, or what the
// tests passed there.
type shape struct {
	Kind kind   `json:"kind"`
	Type string `json:"type"`
	// Bits is 0 for a number of any size, and Length for a list of any length.
	Bits     int  `json:"bits"`
	Unsigned bool `json:"unsigned"`
	Length   int  `json:"length"`
	Nullable bool `json:"nullable"`
	// Object names the type, if a call can make one. Opaque says that nothing else can.
	Object string `json:"object"`
	Opaque bool   `json:"opaque"`
	// Boxes names the types that are worth passing in Go's `any`.
	Boxes []string `json:"boxes"`
	// Declared is the tests' name for one of those.
	Declared string `json:"declared"`
	// Kinds are the interfaces that it implements. Callers says that it is not the package's own.
	Kinds   []string `json:"kinds"`
	Callers bool     `json:"callers"`
	// Echoes says that a callback can give its first argument back, and Orders that it compares two values.
	Echoes bool `json:"echoes"`
	Orders bool `json:"orders"`
	// Uses are the methods that a callback can call on its last argument, without passing anything.
	Uses    []string `json:"uses"`
	Samples []value  `json:"samples"`
	// Go's driver names the shapes inside, which link then finds.
	ElemName    string   `json:"elem"`
	KeyName     string   `json:"key"`
	Fields      []*field `json:"fields"`
	ResultNames []string `json:"results"`

	elem, key        *shape
	options, results []*shape
	// keysRead are those of a map that the code asks for, whatever is under them.
	keysRead []string
	// closed says that nothing but the samples fits.
	closed bool
	// hasWorked says that a call did to which a test passed one.
	hasWorked bool
}

type field struct {
	Name      string `json:"name"`
	ShapeName string `json:"shape"`
	shape     *shape
	required  bool
}

func link(shapes map[string]*shape) {
	for _, s := range shapes {
		s.elem, s.key = shapes[s.ElemName], shapes[s.KeyName]
		for _, f := range s.Fields {
			f.shape = shapes[f.ShapeName]
		}
		for _, name := range s.Boxes {
			s.options = append(s.options, shapes[name])
		}
		for _, name := range s.ResultNames {
			s.results = append(s.results, shapes[name])
		}
	}
}

func union(options ...*shape) *shape {
	return &shape{Kind: unionKind, options: slices.DeleteFunc(options, func(s *shape) bool { return s == nil })}
}

func (s *shape) isNone() bool { return s.Kind == nullKind || s.Kind == undefinedKind }

func (s *shape) isEmpty() bool { return s == nil || s.Kind == unionKind && len(s.options) == 0 }

// isUnknown reports whether a union takes nothing but what stands for none.
func (s *shape) isUnknown() bool {
	return !slices.ContainsFunc(s.options, func(option *shape) bool { return !option.isNone() })
}

// optionFor gives the part of a shape that v belongs to, or nil.
func (s *shape) optionFor(v value) *shape {
	if s == nil || s.Kind == anyKind && v.Type == "" {
		return nil
	} else if s.Kind != unionKind && s.Kind != anyKind {
		return s
	}
	if v.isRecast() {
		v.Type = ""
	} else if v.Type == namedTuple {
		v.Type = "tuple"
	} else if v.Type == failing {
		v.Type = "iterator"
	}
	for _, option := range s.options {
		if option.Kind == v.Kind && option.Type == v.Type && (v.Kind != madeKind || option.Samples[0].Text == v.Text) {
			return option
		}
	}
	return nil
}

// hasLike reports whether a union has an option for the same type as other.
func (s *shape) hasLike(other *shape) bool {
	if other.Kind == madeKind {
		return s.optionFor(other.Samples[0]) != nil
	}
	return s.optionFor(value{Kind: other.Kind, Type: other.Type}) != nil
}

func (s *shape) mayLoseItems() bool {
	return s == nil || s.Length == 0 && !slices.ContainsFunc(s.Fields, func(f *field) bool { return f.required })
}

func (s *shape) takesAnything() bool {
	return s != nil && (s.Kind == anyKind || slices.ContainsFunc(s.options, (*shape).takesAnything))
}

func (s *shape) takesText() bool {
	option := s.optionFor(textValue(""))
	return option != nil && option.Kind == textKind
}

// listOption gives nil unless s is a list, or a union with one.
func (s *shape) listOption() *shape {
	if option := s.optionFor(value{Kind: listKind}); option != nil && option.Kind == listKind {
		return option
	}
	return nil
}

func (s *shape) field(name string) *field {
	if s == nil {
		return nil
	}
	if i := slices.IndexFunc(s.Fields, func(f *field) bool { return f.Name == name }); i >= 0 {
		return s.Fields[i]
	}
	return nil
}

// itemsFor gives what fits among a function's further arguments, or under one further keyword. It may be nil.
func (s *shape) itemsFor(keyword string) *shape {
	if keyword != "" {
		if f := s.optionFor(value{Kind: mapKind}).field(keyword); f != nil {
			return f.shape
		}
		return nil
	}
	for _, v := range []value{{Kind: listKind}, {Kind: listKind, Type: "tuple"}} {
		if list := s.optionFor(v); list != nil {
			return list.elem
		}
	}
	return nil
}

// allow adds an option to a union, unless it has one of that kind and type.
func (s *shape) allow(option *shape) {
	if s != nil && s.Kind == unionKind && !slices.ContainsFunc(s.options, func(known *shape) bool { return known.Kind == option.Kind && known.Type == option.Type }) {
		s.options = append(s.options, option)
	}
}

const mostKnownFields = 60

// learn widens a union to a value that a test passed.
func (s *shape) learn(v value) {
	const mostSamples = 300
	if s == nil || s.Kind != unionKind || v.contains(isUnknown) {
		return
	}
	option := s.optionFor(v)
	if option == nil {
		option = &shape{Kind: v.Kind, Type: v.Type}
		s.options = append(s.options, option)
	}
	if len(option.Samples) < mostSamples && !(v.isScalar() && slices.ContainsFunc(option.Samples, func(other value) bool { return other.Text == v.Text })) {
		option.Samples = append(option.Samples, v)
	}
	if v.Kind != listKind && v.Kind != mapKind {
		return
	}
	if option.elem == nil {
		option.elem, option.key = union(), union()
	}
	for i, item := range v.Items {
		if option.elem.learn(item); v.Kind == listKind {
			continue
		}
		option.key.learn(v.Keys[i])
		if name := v.Keys[i].Text; v.Keys[i].Kind == textKind && option.field(name) == nil && len(option.Fields) < mostKnownFields {
			option.Fields = append(option.Fields, &field{Name: name, shape: union()})
		}
		if f := option.field(v.Keys[i].Text); f != nil {
			f.shape.learn(item)
		}
	}
}
