package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file reads from the changed code which types the items of any data may be of.

var testedName = text.Regexp(`(typeof |isinstance\(|isArray\()[\w$.\[\]]+|[\w$.\[\]]+( instanceof | [=!]==? (?:null|undefined)| is (?:not )?None)`)

var askedMethod = text.Regexp(`hasattr\([\w.]+, *['"](\w+)['"]\)|typeof [\w$.]+\.(\w+) *===? *['"]function`)

// ducks gives objects that have one of the methods which the changed code asks for and calls, and no more.
func (e *edits) ducks(language source.Language) (all []*shape) {
	const most = 6
	for _, m := range askedMethod().FindAllStringSubmatch(e.before, most) {
		name := m[1] + m[2]
		if !strings.Contains(e.before, "."+name+"(") || name == "then" {
			continue
		}
		duck := value{Kind: madeKind, Text: "types:SimpleNamespace", Keys: []value{textValue(name)}, Items: []value{{Kind: funcKind, Text: fromTable, Items: []value{textValue("<a>")}}}}
		if language == source.JavaScript {
			duck.Kind, duck.Text = mapKind, ""
		}
		all = append(all, &shape{Kind: duck.Kind, Samples: []value{duck}})
	}
	return all
}

// asksForHost matches how a script finds out where it runs.
var asksForHost = text.Regexp(`^typeof (define|module|exports|require|window|self|global|globalThis|process|document)\b`)

var copiesDeeply, makesText = text.Regexp(`deepcopy|structuredClone|[cC]loneDeep`), text.Regexp(`\b(str|String)\(\w+\)`)

// inPlaceOfText gives the types that an edit may no longer copy or convert.
func (e *edits) inPlaceOfText() (all []*shape) {
	if copiesDeeply().MatchString(e.code) {
		all = append(all, &shape{Kind: listKind, elem: union(&shape{Kind: textKind})})
	}
	if e.drops(makesText()) {
		all = append(all, &shape{Kind: intKind})
	}
	return all
}

// namesEachType reports whether the old code has a case for each type that it is meant for, and none for the rest.
func (e *edits) namesEachType() bool {
	return strings.Contains(e.before, "switch (typeof ") && !strings.Contains(e.before, "default:")
}

// askedAbout gives the types that the changed functions of Python or JavaScript test any value for.
func (e *edits) askedAbout(language source.Language) []*shape {
	if language == source.Go {
		return nil
	}
	var u usage
	for _, m := range testedName().FindAllStringSubmatchIndex(e.before, 100) {
		if asksForHost().MatchString(e.before[m[0]:m[1]]) {
			continue
		} else if m[2] >= 0 {
			rest, _, _ := strings.Cut(e.before[m[1]:], "\n")
			u += usage(e.before[m[2]:m[3]] + "§" + rest + "\n")
		} else if language == source.JavaScript {
			u += usage("§" + e.before[m[4]:m[5]] + "\n")
		}
	}
	return slices.Concat(u.handled(language), e.ducks(language), e.unequalToThemselves(language))
}

var inequality = text.Regexp(`\b(\w+) !==? (\w+)\b`)

// unequalToThemselves gives the kinds of NaN, if that is how the changed code asks for any.
func (e *edits) unequalToThemselves(language source.Language) []*shape {
	if !slices.ContainsFunc(inequality().FindAllStringSubmatch(e.before, -1), func(m []string) bool { return m[1] == m[2] }) {
		return nil
	}
	all := []*shape{literal(value{Kind: floatKind, Text: "NaN"}), literal(madeOfTexts("decimal:Decimal", "NaN"))}
	return all[:1+oneIf(language == source.Python)]
}
