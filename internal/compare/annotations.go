package compare

import (
	"maps"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// annotations reads the types of Python, TypeScript and JSDoc.
type annotations struct {
	// script says that maps are objects, and that all numbers are of one type.
	script bool
	// aliases are the project's own interfaces and types, by name.
	aliases map[string]string
}

var (
	aliasStart = text.Regexp(`(?m)^(?:export )?(?:interface (\w+)[^{]*|type (\w+)(?:<[^=]*>)? *=\s*)`)
	comment    = text.Regexp(`(?s)/\*.*?\*/|//[^\n]*`)
	// aliasEnd matches where the next statement begins.
	aliasEnd = text.Regexp(`\n[\w/@]`)
)

var (
	qualifier        = text.Regexp(`\b(?:[a-z_]\w*\.)+|<class '|'>|\breadonly `)
	forwardReference = text.Regexp(`ForwardRef\('([^']*)'\)`)
	generic          = text.Regexp(`(?s)^([\w$]+)\.?[\[<](.*)[\]>]$`)
	plainName        = text.Regexp(`^[A-Za-z_$][\w$]*$`)
	typeVar          = text.Regexp(`^[~+-]?_?[A-Z](?:T|\d|_co)?$|^~`)
	numberText       = text.Regexp(`^-?\d+$`)
	simpleKinds      = map[string]kind{
		"str": textKind, "string": textKind, "String": textKind, "AnyStr": textKind, "int": intKind, "number": intKind, "Number": intKind, "bool": boolKind, "boolean": boolKind, "Boolean": boolKind,
		"float": floatKind, "bytes": bytesKind, "Buffer": bytesKind, "Uint8Array": bytesKind, "None": nullKind, "NoneType": nullKind, "null": nullKind, "undefined": undefinedKind,
		"Callable": funcKind, "Function": funcKind, "function": funcKind, "Any": anyKind, "any": anyKind, "unknown": anyKind, "*": anyKind,
	}
)

// widen lets a union of samples take the fields of a declared type too.
func (s *shape) widen(declared *shape) bool {
	sampled := s.optionFor(value{Kind: mapKind})
	for _, f := range declared.Fields {
		if sampled != nil && sampled.field(f.Name) == nil {
			sampled.Fields = append(sampled.Fields, f)
		}
	}
	return sampled != nil
}

func findAliases(files []*source.File) map[string]string {
	aliases := map[string]string{}
	for _, f := range files {
		for _, m := range aliasStart().FindAllStringSubmatchIndex(f.Content, -1) {
			definition := aliasEnd().Split(f.Content[m[1]:], 2)[0]
			aliases[f.Content[max(m[2], m[4]):max(m[3], m[5])]] = strings.Trim(comment().ReplaceAllString(definition, ""), " \t\r\n;")
		}
	}
	return aliases
}

// read gives a union, which is empty if the text says nothing that can be used.
func (a annotations) read(annotation string) *shape {
	all := union()
	for _, part := range splitOutside(strings.TrimSpace(annotation), '|') {
		switch s := a.readOne(part); {
		case s == nil:
		case s.Kind == unionKind:
			all.options = append(all.options, s.options...)
		default:
			all.options = append(all.options, s)
		}
	}
	return all
}

func (a annotations) readOne(part string) *shape {
	if isQuoted := len(part) > 1 && strings.ContainsAny(part[:1], `"'`); isQuoted && a.script {
		return literal(textValue(part[1 : len(part)-1]))
	} else if isQuoted {
		return a.read(part[1 : len(part)-1])
	}
	part = qualifier().ReplaceAllString(forwardReference().ReplaceAllString(part, "$1"), "")
	if inner, is := strings.CutSuffix(part, "[]"); is && !strings.Contains(part, "=>") && !strings.HasPrefix(part, "{") {
		return a.list("", strings.Trim(inner, "()"))
	}
	language := either(a.script, source.JavaScript, source.Python)
	switch m := generic().FindStringSubmatch(part); {
	case m != nil:
		return a.readGeneric(m[1], splitOutside(m[2], ','))
	case strings.HasPrefix(part, "(") && strings.Contains(part, "=>"):
		return &shape{Kind: funcKind}
	case strings.HasPrefix(part, "{") && a.script:
		return a.readObject(part)
	case strings.HasPrefix(part, "[") && a.script:
		return a.row("", splitOutside(part[1:max(len(part)-1, 1)], ','))
	case a.aliases[part] != "":
		inner := annotations{a.script, maps.Clone(a.aliases)}
		delete(inner.aliases, part) // It may name itself.
		return inner.read(a.aliases[part])
	case streams[part] != nil && !a.script:
		return streamOf(streams[part])
	case part == "object" && !a.script:
		return &shape{Kind: anyKind}
	case part == "True" || part == "False":
		return literal(value{Kind: boolKind, Text: strings.ToLower(part)})
	case simpleKinds[part] != "":
		return &shape{Kind: simpleKinds[part]}
	case stockShape(language, part) != nil:
		return stockShape(language, part)
	case numberText().MatchString(part):
		return literal(value{Kind: intKind, Text: part})
	case part == "~AnyStr":
		return &shape{Kind: textKind}
	case typeVar().MatchString(part):
		return &shape{Kind: intKind}
	case part == "Object" || part == "Array": // These say nothing of what is in them.
	case plainName().MatchString(part) && strings.ToLower(part) != part:
		return &shape{Kind: objectKind, Type: part}
	}
	return nil
}

// streams are, by Python's names for an open file, the classes that can stand for one.
var streams = map[string][]string{"IO": {"StringIO", "BytesIO"}, "TextIO": {"StringIO"}, "TextIOBase": {"StringIO"}, "BinaryIO": {"BytesIO"}}

func streamOf(classes []string) *shape {
	all := union()
	for _, class := range classes {
		all.options = append(all.options, stockShape(source.Python, class))
	}
	return all
}

var awaitable = text.Regexp(`^[\w.]*(Awaitable|Coroutine)\b`)

func literal(v value) *shape { return &shape{Kind: v.Kind, Samples: []value{v}, closed: true} }

func (a annotations) list(flavour, elem string) *shape {
	if items := a.read(elem); !items.isEmpty() {
		return &shape{Kind: listKind, Type: flavour, elem: items}
	}
	return nil
}

// row gives nil unless all its places are of one type.
func (a annotations) row(flavour string, places []string) *shape {
	if len(slices.Compact(slices.Clone(places))) != 1 {
		return nil
	}
	s := a.list(flavour, places[0])
	if s != nil {
		s.Length = len(places)
	}
	return s
}

func (a annotations) readGeneric(written string, args []string) *shape {
	if len(args) == 0 {
		return nil
	}
	switch name := strings.ToLower(written); name {
	case "readonly", "nonnullable", "annotated", "final":
		return a.read(args[0])
	case "partial":
		s := a.read(args[0])
		for _, option := range s.options {
			for _, f := range option.Fields {
				f.required = false
			}
		}
		return s
	case "promise", "promiselike":
		return union(testedTypes(source.JavaScript, "promise")...)
	case "io", "supportswrite", "supportsread":
		return streamOf(either(strings.Contains(args[0], "AnyStr"), streams["IO"], streams[either(args[0] == "bytes", "BinaryIO", "TextIO")]))
	case "type": // It takes the class, and not one of its objects.
	case "optional":
		return a.read(args[0] + "|None")
	case "union":
		return a.read(strings.Join(args, "|"))
	case "literal":
		return annotations{script: true}.read(strings.Join(args, "|"))
	case "callable":
		return &shape{Kind: funcKind, Type: either(awaitable().MatchString(args[len(args)-1]), coroutine, "")}
	case "list", "sequence", "array", "readonlyarray", "arraylike", "collection":
		return a.list("", args[0])
	case "iterable":
		return union(a.list("", args[0]), a.list("iterator", args[0]))
	case "set", "frozenset", "iterator":
		return a.list(name, args[0])
	case "tuple":
		if len(args) == 2 && args[1] == "..." {
			return a.list(name, args[0])
		}
		return a.row(name, args)
	case "dict", "mapping", "mutablemapping", "record", "object", "map":
		if key, elem := a.read(args[0]), a.read(args[len(args)-1]); !key.isEmpty() && !elem.isEmpty() {
			return &shape{Kind: mapKind, Type: map[string]string{"map": "map"}[name], key: key, elem: elem}
		}
	default: // One of the project's own.
		return a.readOne(written)
	}
	return nil
}

// readObject gives the shape of { a: string; b?: number }.
func (a annotations) readObject(part string) *shape {
	s := &shape{Kind: recordKind}
	for _, member := range splitOutside(strings.NewReplacer(";", ",", "\n", ",").Replace(strings.Trim(part, "{}")), ',') {
		name, annotation, _ := strings.Cut(strings.TrimPrefix(member, "readonly "), ":")
		if inner := a.read(annotation); !inner.isEmpty() && plainName().MatchString(strings.TrimSuffix(name, "?")) {
			s.Fields = append(s.Fields, &field{Name: strings.TrimSuffix(name, "?"), shape: inner, required: !strings.HasSuffix(name, "?")})
		} else if !strings.HasSuffix(name, "?") {
			return nil
		}
	}
	return s
}

// splitOutside splits at each separator that is in no bracket.
func splitOutside(s string, separator rune) (parts []string) {
	depth, start := 0, 0
	for i, r := range s + string(separator) {
		switch {
		case strings.ContainsRune("([{<", r):
			depth++
		case strings.ContainsRune(")]}>", r) && !strings.HasSuffix(s[:i], "="):
			depth--
		case r == separator && depth == 0:
			if part := strings.TrimSpace(s[start:i]); part != "" {
				parts = append(parts, part)
			}
			start = i + 1
		}
	}
	return parts
}
