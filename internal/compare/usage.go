package compare

import (
	"regexp"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// usage is the lines of code that use one value, each with the value written as §.
type usage string

// usageOf follows a parameter into the functions that it is handed to.
func usageOf(fn *source.Function, name string, functions []*source.Function, depth int) usage {
	if fn == nil || !plainName().MatchString(name) {
		return ""
	}
	u := usageIn(fn.File.Content[fn.Body:fn.End], name)
	for _, call := range passing().FindAllStringSubmatch(string(u), 6*depth) {
		i := slices.IndexFunc(functions, func(callee *source.Function) bool { return callee != nil && callee != fn && nameOf(callee) == call[1] })
		if i < 0 {
			continue
		}
		parameters := slices.DeleteFunc(functions[i].Parameters(), func(p source.Parameter) bool { return p.Name == "self" || p.Name == "cls" })
		if at := strings.Count(call[2], ","); at < len(parameters) {
			u += usageOf(functions[i], parameters[at].Name, functions, depth-1)
		}
	}
	return u
}

var (
	passing = text.Regexp(`([\w$]+)\(((?:[^(),]*,)*) *§ *[,)]`)
	nameUse = text.Regexp(`\.?[\w$]+`)
)

// usageIn takes a variable's name, or a dot and that of a field.
func usageIn(code, name string) usage {
	var out strings.Builder
	for line := range strings.Lines(code) {
		if !strings.Contains(line, name) {
			continue
		}
		marked := nameUse().ReplaceAllStringFunc(line, func(word string) string { return either(word == name, "§", word) })
		if strings.Contains(marked, "§") {
			out.WriteString(holder().ReplaceAllString(marked, "§") + "\n")
		}
	}
	return usage(out.String())
}

var holder = text.Regexp(`[\w$.]+\??§`)

func (u usage) has(pattern func() *regexp.Regexp) bool { return pattern().MatchString(string(u)) }

func (u usage) calls(method string) bool { return strings.Contains(string(u), "§."+method+"(") }

// namesIndex matches what may count from the end.
var namesIndex, subscript = text.Regexp(`(?i)index|idx|key|^[ikn]$`), text.Regexp(`(\w+)(?:\[§|\.(?:index|find|indexOf)\([^()]*, §\))`)

// indexes reports whether the value is used for a place in a variable.
func (u usage) indexes(variable string) bool {
	return slices.ContainsFunc(subscript().FindAllStringSubmatch(string(u), -1), func(m []string) bool { return m[1] == variable })
}

// needs are the ways of using a value that tell its type.
var needs = []struct {
	pattern func() *regexp.Regexp
	kind    kind
}{
	{text.Regexp(`§\.(split|strip|[lr]strip|lower|upper|startswith|endswith|splitlines|trim\w*|to(Lower|Upper)Case|startsWith|endsWith|charAt|charCodeAt|substring|replace(All)?)\(|§ *(\|\||\?\?|or|[=!]==?) *['"]`), textKind},
	{text.Regexp(`§ *([<>]=?|[-/%]|//|\*\*|\|\||\?\?|or) *-?\d|\d *([<>]=?|[-/]) *§[^.(\[]|\brange\(§\)|(\.length|\)) *[<>]=? *§[^.(\[]`), intKind},
	{text.Regexp(`§ *[*%]= *\w|Math\.\w+\(§[,)]|§ \* [a-z]\w*\b[^.(\[]`), floatKind},
	{text.Regexp(`\bsum\(§\)|§\.(push|append)\(`), listKind},
	{text.Regexp(`§(\.call|\.apply)?\(|\.(sort|map|filter|forEach)\(§\)`), funcKind},
	{text.Regexp(`§ *[=!]==? *(true|false)\b|!!§[^.(\[]|§ is (True|False)`), boolKind},
}

// needed gives nil if nothing tells the type.
func (u usage) needed() *shape {
	for _, need := range needs {
		if u.has(need.pattern) {
			return &shape{Kind: need.kind, elem: union(&shape{Kind: intKind})}
		}
	}
	return nil
}

var (
	typeTest    = text.Regexp(`typeof \(?§\)? *[=!]==? *['"](\w+)|isinstance\(§, *\(?([\w., |]+)|§ instanceof (\w+)|\bis([A-Z]\w+)\(§\)|\b(callable)\(§\)`)
	nullTest    = text.Regexp(`§ *[=!]==? *null|null *[=!]==? *§|§ *\?[?.]|§ is (not )?None`)
	missingTest = text.Regexp(`§ *[=!]= *null|§ *[=!]==? *(undefined|void)|§ *\?[?.]`)
	truthTest   = text.Regexp(`(!|\bnot )§[^.(\[]|§ *(\|\||&&|\? |or |and |else )|\bif \(?§[):]`)
	typeGuard   = text.Regexp(`typeof \(?§\)? *!==?|not isinstance\(§`)
	toText      = text.Regexp(`\b(String|str)\(§\)|§\.toString\(\)|(''|"") *\+ *§[^.(\[]|§ *\+ *(''|"")`)
	toNumber    = text.Regexp(`\b(Number|parseInt|parseFloat|int|float)\(§[,)]|[(,=:?[] *\+§[^.(\[]`)
	toBytes     = text.Regexp(`(new Buffer|Buffer\.from)\(([^(),]*\|\| *)?§[^.(\[]`)
	goesThrough = text.Regexp(`\bfor [\w, ]+ in §[^.(\[]`)
	usesStream  = text.Regexp(`§\.(write|writelines|read|readline|readlines)\(`)
	// standsAlone matches a value that is given back, or is the first of some alternatives.
	standsAlone = text.Regexp(`(return|=) §( *;?\n| or | \|\| | if )`)
	fieldRead   = text.Regexp(`§\??\.([a-zA-Z]\w*)\b[^(]`)
)

func (u usage) isOnlyKept() bool { return u.has(keeping) && strings.Count(string(u), "§") == 1 }

// takesForGranted reports whether the code uses a value, and never asks whether there is one.
func (u usage) takesForGranted() bool {
	return strings.Contains(string(u), "§") && !u.has(truthTest) && !u.has(nullTest) && !u.has(missingTest) && !u.has(typeTest)
}

func (u usage) isOnlyFlag() bool {
	return u.has(truthTest) && !u.has(looksInside) && !u.has(passing) && !u.has(standsAlone)
}

// handled gives the types that the code asks about or converts, and so is meant for.
func (u usage) handled(language source.Language) (all []*shape) {
	for _, m := range typeTest().FindAllStringSubmatch(string(u), -1) {
		for _, name := range plainWords().FindAllString(strings.Join(m[1:], " "), -1) {
			all = append(all, testedTypes(language, strings.ToLower(name))...)
		}
	}
	if u.has(nullTest) {
		all = append(all, &shape{Kind: nullKind})
	}
	if u.has(missingTest) {
		all = append(all, &shape{Kind: undefinedKind})
	}
	if u.has(toText) || u.has(toNumber) {
		all = append(all, &shape{Kind: intKind}, &shape{Kind: floatKind})
	}
	if u.has(toBytes) {
		all = append(all, &shape{Kind: bytesKind})
	}
	if u.has(toNumber) {
		all = append(all, &shape{Kind: textKind, Samples: []value{textValue("1"), textValue("0"), textValue("1.5")}})
	}
	return all
}

var plainWords = text.Regexp(`\w+`)

func testedTypes(language source.Language, name string) []*shape {
	anything, texts := union(&shape{Kind: anyKind}), union(&shape{Kind: textKind})
	inScript := func(options ...*shape) []*shape { return either(language == source.JavaScript, options, nil) }
	switch strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(name, "_types"), "_type"), "_") {
	case "string", "str", "text", "basestring":
		return []*shape{{Kind: textKind}}
	case "number":
		return slices.Concat(testedTypes(language, "float"), either(language == source.Python, testedTypes(language, "fraction"), nil))
	case "numeric", "finite", "nan", "integer", "float", "real":
		return []*shape{{Kind: intKind}, {Kind: floatKind}}
	case "int":
		return []*shape{{Kind: intKind}, {Kind: boolKind}}
	case "boolean", "bool":
		return []*shape{{Kind: boolKind}}
	case "bigint":
		return []*shape{{Kind: intKind, Type: name}}
	case "symbol":
		return inScript(literal(madeOfTexts("Symbol.for", "a")))
	case "undefined":
		return []*shape{{Kind: undefinedKind}}
	case "function", "callable":
		return []*shape{{Kind: funcKind}}
	case "bytes", "buffer", "uint8array":
		return []*shape{{Kind: bytesKind}}
	case "array", "list":
		return []*shape{{Kind: listKind, elem: anything}}
	case "set", "abstractset":
		return []*shape{{Kind: listKind, Type: "set", elem: anything}}
	case "tuple", "frozenset":
		return []*shape{{Kind: listKind, Type: name, elem: anything}}
	case "object":
		return inScript(&shape{Kind: nullKind}, &shape{Kind: mapKind, key: texts, elem: anything})
	case "dict", "mapping":
		return []*shape{{Kind: mapKind, key: texts, elem: anything}}
	case "map":
		return inScript(&shape{Kind: mapKind, Type: name, key: texts, elem: anything})
	case "promise", "thenable":
		return inScript(&shape{Kind: madeKind, Samples: []value{madeOfNumbers(resolved, 1)}})
	}
	for class := range stock[language] {
		if strings.EqualFold(class, name) {
			return []*shape{stockShape(language, class)}
		}
	}
	return nil
}
