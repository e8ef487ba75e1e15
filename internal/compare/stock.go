package compare

import (
	"slices"
	"strconv"

	"continuous-refactoring/internal/source"
)

// This file knows the classes of Python's and JavaScript's own that a test or an annotation may name.

var scriptError = madeOfTexts("Error", "a")

// stock has a value of each, by the name of its class.
var stock = map[source.Language]map[string]value{
	source.JavaScript: {
		"Date": madeOfNumbers("Date", 1577880000000), "RegExp": madeOfTexts("RegExp", "a", "g"), "Error": scriptError, "TypeError": madeOfTexts("TypeError", "a"),
		"URL": madeOfTexts("URL", "https://a.example/b?c=d"), "URLSearchParams": madeOfTexts("URLSearchParams", "a=1&b=2"),
	},
	source.Python: {
		"datetime": madeOfNumbers("datetime:datetime", 2020, 1, 31, 12, 30, 0, 0), "date": madeOfNumbers("datetime:date", 2020, 1, 31), "timedelta": madeOfNumbers("datetime:timedelta", 1, 90, 0),
		"Decimal": madeOfTexts("decimal:Decimal", "1.50"), "Fraction": madeOfNumbers("fractions:Fraction", 1, 3), "slice": madeOfNumbers(pythonSlice, 0, 2, 1),
		"UUID": madeOfTexts("uuid:UUID", "12345678-1234-4678-9234-567812345678"), "Pattern": madeOfTexts("re:compile", "a+"), "StringIO": madeOfTexts("_io:StringIO", ""), "BytesIO": {Kind: madeKind, Text: "_io:BytesIO", Items: []value{{Kind: bytesKind}}}, "complex": madeOfNumbers("builtins:complex", 1, 2),
	},
}

func madeOfNumbers(class string, numbers ...int) value {
	v := value{Kind: madeKind, Text: class}
	for _, n := range numbers {
		v.Items = append(v.Items, value{Kind: intKind, Text: strconv.Itoa(n)})
	}
	return v
}

func madeOfTexts(class string, texts ...string) value {
	v := value{Kind: madeKind, Text: class}
	for _, s := range texts {
		v.Items = append(v.Items, textValue(s))
	}
	return v
}

// stockShape gives nil for any other class.
func stockShape(language source.Language, class string) *shape {
	sample, has := stock[language][class]
	return either(has, &shape{Kind: madeKind, Samples: []value{sample}}, nil)
}

// constructed gives what a test makes of plain values with one of these classes.
func (p *player) constructed(call *source.Sketch, args []thing) (_ thing, isKnown bool) {
	class, has := stock[p.language][call.Of.Text]
	if slices.ContainsFunc(args, func(arg thing) bool { return !arg.value.isScalar() && arg.value.Kind != bytesKind }) {
		return thing{}, false
	} else if of := call.Of.Of; of != nil && of.Text == "Buffer" && call.Of.Text == "from" && len(args) == 1 {
		return thing{value: value{Kind: bytesKind, Text: args[0].value.Text}}, true
	}
	v := value{Kind: madeKind, Text: class.Text}
	for i, arg := range args {
		if v.Items = append(v.Items, arg.value); p.language == source.Python && i < len(call.Keys) && call.Keys[i] != nil {
			v.Keys = append(append(v.Keys, slices.Repeat([]value{textValue("")}, i-len(v.Keys))...), textValue(call.Keys[i].Text))
		}
	}
	return thing{value: v}, has
}
