package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file gives a value of Python's or JavaScript's another type that its place may take.

// zonePlaces counts the arguments of Python's times, of which the last is the zone.
var zonePlaces = map[string]int{"datetime:datetime": 8, "datetime:time": 5}

// pythonZone gives a fixed offset or, to code that knows of zones, one that changes. London's is zero in winter.
func (g *generator) pythonZone() value {
	if g.leanings.toZones && g.chance(60) {
		return madeOfTexts(namedZone, pick(g.dice, []string{"Europe/London", "America/Santiago"}))
	}
	return value{Kind: madeKind, Text: "datetime:timezone", Items: []value{madeOfNumbers("datetime:timedelta", 0, pick(g.dice, []int{0, 3600, -12600}))}}
}

const namedZone = "zoneinfo:ZoneInfo"

// pythonSlice has None or a number in each of its places.
const pythonSlice = "builtins:slice"

// isMeasure matches the names of numbers that nothing says must be whole, as a count or an index must.
var isMeasure = text.Regexp(`^(weight|amount|price|cost|score|priority|ratio|rate|factor|scale|angle|radius|distance|percent\w*|alpha|lat|lon|lng|(min|max)?[xyzXYZ]\d?)$`)

// recast gives the same content in another type that fits, or v.
func (g *generator) recast(v value, whole *shape) value {
	if g.language == source.Go || whole == nil {
		return v
	}
	switch other := pick(g.dice, whole.options); {
	case v.Kind == madeKind && v.Text == "datetime:date" && len(v.Items) == 3 && len(v.Keys) == 0 && g.leanings.toTimes:
		v.Text, v.Items = "datetime:datetime", append(slices.Clip(v.Items), countOf(12))
	case v.Kind == madeKind && len(v.Items) > 2 && len(v.Items) <= zonePlaces[v.Text] && len(v.Keys) == 0:
		v.Items = append(slices.Concat(v.Items, slices.Repeat([]value{countOf(0)}, zonePlaces[v.Text]))[:zonePlaces[v.Text]-1], g.pythonZone())
	case v.Kind == madeKind && v.Text == pythonSlice && len(v.Items) == 3:
		v.Items = slices.Clone(v.Items)
		v.Items[g.IntN(3)] = pick(g.dice, []value{{Kind: nullKind}, {Kind: intKind, Text: strconv.Itoa(g.IntN(5) - 2)}})
	case other != nil && other.Kind == v.Kind && v.Kind != madeKind && v.Kind != intKind && other.Type != v.Type:
		v.Type = other.Type
	case v.Kind == bytesKind && other != nil && other.Kind == textKind:
		v.Kind, v.Text = textKind, strings.Map(func(r rune) rune { return either(r&^0xff == rawByte, r-rawByte, r) }, v.Text)
	case v.Kind == listKind && v.Type != "iterator" && v.Type != failing && g.leanings.toOtherContainers && g.chance(50):
		v.Type = frozen
	case v.Type == "tuple" && g.leanings.toSubclasses:
		v.Type = namedTuple
	case v.Type == "iterator" && g.leanings.toFailing:
		v.Type, v.Text = failing, cmp.Or(pick(g.dice, g.leanings.caught), "OSError")
	case v.Type != "":
	case v.Kind == madeKind && strings.HasPrefix(v.Text, "_io:") && g.leanings.toWound:
		v.Type = wound
	case v.Kind == textKind && g.leanings.toBytes && g.chance(50):
		v.Kind = bytesKind
	case v.Kind == bytesKind && g.leanings.toPlainBytes:
		v.Type = plainBytes
	case v.Kind == mapKind && g.leanings.toDefaults && g.chance(60):
		v.Type = "defaultdict"
	case (v.Kind == listKind || v.Kind == mapKind) && g.leanings.toDoubles && whole.optionFor(v) != nil && g.chance(60):
		if len(v.Items) > 0 && v.Items[0].isContainer() && g.chance(60) {
			v.Type = doubling
		} else if g.leanings.toCycles && whole.optionFor(v).elem.takes(v) {
			v.Type = cyclic
		}
	case v.Kind == mapKind && g.leanings.toLookups && g.chance(50):
		v.Type = lookup
	case v.Kind == mapKind && g.leanings.toMappings && g.chance(70):
		v.Type = "UserDict"
	case v.Kind == listKind && g.leanings.toTuples && g.chance(70):
		v.Type = "tuple"
	case v.Kind == intKind && g.leanings.toNoNumber && (g.language == source.JavaScript || whole.takes(value{Kind: floatKind})) && g.chance(50):
		v.Kind, v.Text = floatKind, "NaN"
	case isNumber(v) && g.leanings.toInfinity && g.chance(50):
		v.Kind, v.Text = floatKind, pick(g.dice, []string{"Infinity", "-Infinity"})
	case v.Kind == intKind && g.language == source.Python && whole.takes(value{Kind: floatKind}) && g.chance(50): // It stays equal.
		v.Kind = floatKind
	case g.leanings.toDecimals && (v.Kind == floatKind || v.Kind == intKind && whole.takes(value{Kind: floatKind})):
		return madeOfTexts("decimal:Decimal", v.Text)
	case g.leanings.toEnums && (v.Kind == textKind || v.Kind == intKind) && g.chance(50):
		v.Type = member
	case g.language == source.Python && g.leanings.toSubclasses && slices.Contains([]kind{textKind, bytesKind, intKind, floatKind, listKind, mapKind}, v.Kind):
		v.Type = subclass
	case v.Kind == listKind && g.leanings.toHoles && cmp.Or(whole.listOption(), &shape{elem: whole}).elem.takes(value{Kind: undefinedKind}):
		v.Type = sparse
	case v.Kind == mapKind && g.leanings.toPrototypes:
		v.Type = pick(g.dice, []string{bare, inheriting})
	case v.Kind == intKind && (g.leanings.toFractions || g.language == source.JavaScript && g.parameter != nil && isMeasure().MatchString(g.parameter.Name)):
		v.Kind, v.Text = floatKind, g.mutatedFloat(v.Text, nil)
	}
	return v
}
