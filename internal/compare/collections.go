package compare

import (
	"cmp"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

var (
	takesIterable = text.Regexp(`\bItera(ble|tor)\b`)
	// copiesItems matches code that makes a list of its own from whatever it is given.
	copiesItems   = text.Regexp(`(?m)(=|return) (list|tuple)\(§\)$|(=|return) (Array\.from\(§\)|\[\.\.\.§\]);?$`)
	asksForAnySet = text.Regexp(`isinstance\(§, .*\b(Abstract)?Set\b`)
	takesSequence = text.Regexp(`\b(Sequence|Collection)\b|^(sequence|items|values)$`)
)

// allowCollections lets a place in Python that is not only for lists or dicts take their kin.
func allowCollections(p *parameter, s *shape, u usage) {
	if s.optionFor(value{Kind: madeKind, Text: "builtins:range"}) != nil {
		s.allow(&shape{Kind: listKind, elem: union(&shape{Kind: intKind})})
	}
	if s.takesText() && s.listOption() == nil && u.has(copiesItems) && u.calls("splitlines") {
		s.allow(&shape{Kind: listKind, elem: union(&shape{Kind: textKind})})
	}
	lists := slices.DeleteFunc(slices.Clone(s.options), func(option *shape) bool { return option.Kind != listKind })
	if i := slices.IndexFunc(lists, func(list *shape) bool { return !list.elem.isEmpty() }); i >= 0 {
		elem, hint := lists[i].elem, cmp.Or(p.Annotation, p.Name)
		isAnyIterable := takesIterable().MatchString(hint) || isIterable().MatchString(hint) || s.optionFor(value{Kind: listKind, Type: "iterator"}) != nil
		if p.Annotation == "" && u.has(copiesItems) {
			s.allow(&shape{Kind: listKind, Type: "iterator", elem: elem})
			s.allow(&shape{Kind: listKind, Type: "tuple", elem: elem})
		}
		if isAnyIterable {
			s.allow(&shape{Kind: listKind, Type: "iterator", elem: elem})
			s.allow(&shape{Kind: mapKind, key: elem, elem: elem})
		}
		for _, flavour := range []string{"", "tuple", "deque", "sequence"} {
			if isAnyIterable || takesSequence().MatchString(hint) || len(lists) > 1 && p.Annotation == "" && s.optionFor(textValue("")) != nil {
				s.allow(&shape{Kind: listKind, Type: flavour, elem: elem})
			}
		}
		for _, list := range lists {
			list.elem = either(list.elem.isEmpty(), elem, list.elem)
		}
	}
	if set := s.optionFor(value{Kind: listKind, Type: "set"}); set != nil && u.has(asksForAnySet) {
		s.allow(&shape{Kind: listKind, Type: "keys", elem: set.elem})
	}
	if dict := s.optionFor(value{Kind: mapKind}); dict != nil && strings.Contains(strings.ToLower(p.Annotation+p.Name), "mapping") {
		for _, flavour := range []string{"OrderedDict", "UserDict"} {
			s.allow(&shape{Kind: mapKind, Type: flavour, key: dict.key, elem: dict.elem})
		}
	}
}

var takesArrayLike = text.Regexp(`\b(ArrayLike|TypedArray|ArrayBufferView)\b`)

// allowScriptCollections is the same for JavaScript's arrays.
func allowScriptCollections(p *parameter, s *shape, u usage) {
	if takesArrayLike().MatchString(p.Annotation) && (s.optionFor(value{Kind: bytesKind}) != nil || strings.Contains(p.Annotation, "<number>")) {
		s.allow(&shape{Kind: listKind, Type: "Uint16Array", elem: union(&shape{Kind: intKind, Bits: 8, Unsigned: true})})
	}
	if list := s.listOption(); list != nil && (takesIterable().MatchString(p.Annotation) || p.Annotation == "" && (u.has(copiesItems) || p.Name == "iterable")) {
		s.allow(&shape{Kind: listKind, Type: "iterator", elem: list.elem})
		s.allow(&shape{Kind: listKind, Type: "set", elem: list.elem})
	}
}
