package compare

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
)

// leanings are the kinds of input that the edited lines give reason to try.
type leanings struct {
	// tokens are of the families that they may treat otherwise than before.
	tokens [][]string
	// encodings are those that the changed code names.
	encodings []encoding
	// toJSON is for texts that are documents of that.
	toJSON bool
	// toHoles is for JavaScript's arrays that have some, toCycles for data that has itself in it, and toDoubles for
	// data in which an item comes again.
	toHoles, toCycles, toDoubles bool
	// toNaN is for numbers that are not finite, toFractions for them in the place of whole ones,
	// toSubclasses for those, and toPrototypes for objects that inherit keys, or nothing at all.
	toNaN, toFractions, toSubclasses, toPrototypes bool
	// toNoNumber is for NaN where a whole number did, which the old code kept out by negating a comparison.
	// toInfinity is for that in such a place, where the new code takes it to mean none.
	toNoNumber, toInfinity bool
	// toParts is for names of which one begins or ends with another, and toHeights for points that have one.
	toParts, toHeights bool
	// toDigits is for any digits in a text, where a float came or went.
	toDigits bool
	// toArithmetic is for arbitrary numbers, where Python or JavaScript may round otherwise.
	toArithmetic bool
	// toInterleaving is for calls between the items of a generator.
	toInterleaving bool
	// toEmpty is for values that are there, and still count as false.
	toEmpty bool
	// toReentry is for callbacks that use the object that calls them. Few objects are meant for that.
	toReentry bool
	// toPromises is for those as values, and toThenables for what only looks like one.
	toPromises, toThenables bool
	// toReceivers is for callbacks that look at their `this`.
	toReceivers bool
	// toOrders is for callbacks that give numbers, where the edited lines ask one to compare.
	toOrders bool
	// toWaiting is for time that passes between calls.
	toWaiting bool
	// toMappings and toTuples are for Python's that stand where a dict or a list did.
	toMappings, toTuples bool
	// toOtherContainers is for a frozen set, where the old code only searched what the new code asks the type of.
	toOtherContainers bool
	// toDefaults is for a dict that makes what it lacks, where the edit asks for a key in another way.
	toDefaults bool
	// toDecimals is for those where a number of Python's did, which the edit may no longer make a float.
	toDecimals bool
	// toLongLists is for lists that a sort no longer takes by insertion, and with ties in them. It is also for
	// objects that hold their items out of order.
	toLongLists bool
	// toEnums is for their members where a text or a number of Python's did.
	toEnums bool
	// toBuiltIns is for JavaScript's objects that are not plain, such as a Date.
	toBuiltIns bool
	// toPlainBytes is for those that are no Buffer, where the old code knows of them.
	toPlainBytes bool
	// toWound is for Python's streams that do not stand at their start, where the old code moves them.
	toWound bool
	// toTimes is for a datetime where a date did, which is one to code that asks.
	toTimes bool
	// toZones is for those of Python's whose offset changes.
	toZones bool
	// toLookups is for Python's objects that have items and no more, which the old code asked for.
	toLookups bool
	// toThrowing is for callbacks that do, where the edited lines deal with errors.
	toThrowing bool
	// toIdentity is for Python's keys that are equal and not the same, where the edit asks which they are.
	toIdentity bool
	// toBytes is for those where a text of Python's did, if the old code only asked for its methods.
	toBytes bool
	// toCauses is for Python's errors that have another behind them.
	toCauses bool
	// caught are the errors that Python's changed code may catch.
	caught []string
	// toUnwritable is for Python's objects that no format has a form for, where the changed code opens a file.
	toUnwritable bool
	// toFailing is for its iterators that end in an error.
	toFailing bool
	// toInterfaces is for values in Go's `any` that have methods.
	toInterfaces bool
	// asserted are the types that Go's changed code looks for in an `any`.
	asserted []string
	// askedForNil are Go's types of which the old code expects a nil pointer: as a receiver, or in an interface.
	askedForNil []string
	// words are the names in those lines, such as that of an option.
	words map[string]bool
}

// family is texts that much code treats alike, and some does not.
type family struct {
	// cue matches code that tells them apart.
	cue    string
	tokens []string
}

var (
	spaces   = []string{" ", " ", "  ", "\t", "\n", "\r", "\v", "\f", "\x1c", "\x1f", "\u0085", "\u00a0", "\u2003", "\u2028", "\u3000", "\ufeff"}
	newlines = []string{"\n", "\n", "\r\n", "\r", "\n\n", "\f", "\u2028"}
	letters  = []string{"a", "b", "A", "z", "Z", "f", "F", "g", "é", "É", "ß", "İ", "ı", "ſ", "\u212a", "ǅ", "Σ", "ς", "º", "ⅰ", "ⓐ", "𐐀", "_"}
	numerals = []string{"0", "1", "9", "00", "-1", "+1", "-0", "1.5", "1.", ".5", "1e3", "1E3", "007", "08", "0b1", "0o7", "0X1F", "0x1f", "1_0", "1a", " 1", "٣", "²", "½", "１", "Infinity", "NaN", "256", "4294967296", pastUint64}
	extremes = strings.Fields(`Infinity -Infinity NaN inf nan 1e39 1e999 1e-999 1e21 9007199254740993 0x10 1.0 -0 ` + strings.Repeat("9", 310))
	widths   = strings.Fields(`128 256 32768 65536 2147483648 4294967296 9223372036854775808 10000000000000000000 ` + pastUint64)
	wide     = []string{"é", "\u00ff", "\u0100", "e\u0301", "日本", "😀", "𐐀", "\ufffd", "\ufeff", "\uffff", "\u0080", "\x7f", "\x00"}
	// clusters are what takes no column, one or two by the locale, or several runes for one sign.
	clusters = []string{"\u200b", "\u200d", "\u00ad", "\u0301", "\u2606", "\u00b1", "\uff76\uff9e", "\uff21", "\u1112\u1161\u11ab", "\u0915\u093f", "\u0e01\u0e33", "\u0600\u0661", "\u070f\u0710",
		"\u2764\ufe0f", "1\ufe0f\u20e3", "\U0001f1ef\U0001f1f5", "\U0001f44d\U0001f3fd", "\U0001f469\u200d\U0001f4bb", "\u05d0", "\ufb01", "日", "\t"}
	controls = []string{"\x1b[31m", "\x1b[0m", "\x1b[39m", "\x1b[1;4m", "\x1b[m", "\x1b[38;5;9m", "\x1b[2K", "\x1b", "\x1b[", "\u009b1m", "\x1b]8;;a\a", "\x1b]8;;\x1b\\", "\b"}
	marks    = strings.Fields(`. .. , ; : = - -- _ __ + * / // \ \\ | & ? # @ ~ ^ ! " ' "" ( ) [ ] [] { } {} < > ./ ../ ` + "`")
	escapes  = strings.Fields(`% %% %s %d %20 %2F %2f %zz + $ $$ $& $1 \1 \n {0} &amp;`)
	urls     = strings.Fields(`?a=% ?a=1;b=2 ?a=1&a=2 ?a ?a= ?=1 &a=%zz &b=1&a=2 ;a=1 #a # ? %2F /../ /./ // :80 :0 u:p@ @ [::1] HTTP:// a+b`)
	patterns = strings.Fields(`[a] [0] [!a] [^a] [a-z] [ ] * ** ? . .* ( (a) a|b ^ $ + {1} {a,b} \ \d`)
	keywords = strings.Fields(`true false null undefined None a.txt d __proto__ constructor toString hasOwnProperty length 0`)

	families = []family{
		{`(?i)trim|strip|space|fields|split\(\)|\\[st]|['"] ['"]`, spaces},
		{`(?i)lines?\b|\\[nrZz]|\$[/'"` + "`" + `]|match|scanner`, newlines},
		{`(?i)lower|upper|fold|title|capitalize|alpha|alnum|letter|a-z|\\[wb]|'[az]'|/i\b|ignorecase`, letters},
		{`(?i)digit|decimal|numer|atoi|parse(int|uint|float)|\b(number|int|float)\(|isnan|\\d|0-9|'[09]'`, numerals},
		{`(?i)nan|finite|\binf\b|isinf|(parse|is)_?(safe)?(float|integer)`, extremes},
		{`Parse(Uint|Int)\(|Atoi\(`, widths},
		{`(?i)rune|utf|byte|char|codepoint|ascii|encode|\b(ord|range|len|length)\b|\[\.\.\.|Array\.from`, wide},
		{`(?i)width|grapheme|cluster|segment|normali[sz]e|unicode|\\p\{`, clusters},
		{`(?i)ansi|x1b|u001b|\\033`, controls},
		{`(?i)split|cut|partition|index|find|prefix|suffix|(start|end)swith|join|path`, marks},
		{`(?i)replace|\bsub\(|printf|errorf|format|escape|quote|URI`, escapes},
		{`(?i)url|query|URI`, urls},
		{`(?i)fnmatch|glob|RegExp\(|\bre\.(compile|escape)|QuoteMeta|regexp\.(Must)?Compile|path\.Match`, patterns},
		{`hasOwn|\bin\b|\bMap\b|\{\}|create\(null|\w\[\w+\]`, keywords},
	}
)

func (u *unit) leanings() (l leanings) {
	for _, f := range families {
		// A line that only moved says less than a function that took the place of another.
		cue := regexp.MustCompile(f.cue)
		l.tokens = append(l.tokens, slices.Repeat([][]string{f.tokens}, oneIf(cue.MatchString(u.edits.code))+3*oneIf(cue.MatchString(u.edits.uneven)))...)
	}
	if chained := u.edits.chainedEscapes(); chained != nil {
		l.tokens = append(l.tokens, chained, chained, chained)
	}
	l.encodings = slices.DeleteFunc(slices.Clone(encodings), func(e encoding) bool { return !regexp.MustCompile(e.cue).MatchString(u.edits.before) })
	l.words = map[string]bool{}
	for _, word := range identifier().FindAllString(u.edits.code, -1) {
		l.words[word] = true
	}
	switch u.language {
	case source.Go:
		l.readGo(u)
	case source.Python:
		l.readPython(u)
	case source.JavaScript:
		l.readScript(u)
	}
	l.toCycles = u.language != source.Go && knowsOfCycles().MatchString(u.edits.before)
	l.toDoubles = l.toCycles || copiesDeeply().MatchString(u.edits.sides[oldSide]) && copiesDeeply().MatchString(u.edits.sides[newSide])
	l.toParts = asksForPart().MatchString(u.edits.uneven)
	l.toHeights = u.language != source.Go && slices.ContainsFunc(u.scope.change.Old, func(f *source.File) bool { return knowsOfMaps().MatchString(f.Content) })
	l.toJSON = strings.Contains(strings.ToLower(u.edits.before), "json") || slices.ContainsFunc(u.scope.files, func(f *source.File) bool { return strings.Contains(path.Base(f.Path), "json") })
	l.toLongLists = sorts().MatchString(u.edits.code)
	l.toOrders = asksToCompare().MatchString(u.edits.code)
	l.toWaiting = u.readsClock
	l.toThrowing = handlesErrors().MatchString(u.edits.code)
	l.toEmpty = asksForPresence().MatchString(u.edits.code)
	l.toReentry = expectsReentry().MatchString(u.edits.before) || slices.ContainsFunc(slices.Collect(maps.Keys(changedNames(u.scope.change))), visitsAll().MatchString)
	l.toNoNumber = u.language != source.Go && u.edits.drops(negatesComparison())
	l.toInfinity = strings.Contains(u.edits.uneven, "Infinity") && strings.Contains(startsAtInfinity().ReplaceAllString(u.edits.sides[newSide], ""), "Infinity")
	l.toNaN = l.toNoNumber || u.edits.drops(checksRange()) || knowsOfNaN().MatchString(startsAtInfinity().ReplaceAllString(u.edits.before, ""))
	if readsFloats().MatchString(u.edits.before) && negatesComparison().MatchString(u.edits.code) {
		l.tokens = append(l.tokens, []string{"NaN"}, extremes)
	}
	l.toDigits = roundsDigits().MatchString(u.edits.uneven)
	l.toArithmetic = u.language != source.Go && (divides().MatchString(u.edits.code) || rounds().MatchString(u.edits.code))
	l.toInterleaving = yields().MatchString(u.edits.before)
	l.toSubclasses = u.language != source.Go && asksForClass().MatchString(u.edits.code)
	return l
}

func (l *leanings) readGo(u *unit) {
	const mostTypes = 20
	for _, m := range assertion().FindAllStringSubmatch(u.edits.before, mostTypes) {
		if !strings.HasPrefix(m[2], "reflect.") {
			l.asserted = append(l.asserted, anyWord().ReplaceAllString(m[1]+m[2], "interface {}"))
		}
	}
	for _, m := range expectsNil().FindAllStringSubmatch(u.edits.before, mostTypes) {
		if m[3] != "" || m[1] == m[4] {
			l.askedForNil = append(l.askedForNil, m[2]+m[3])
		}
	}
	l.toInterfaces = asksForMethods().MatchString(u.edits.before)
}

func (l *leanings) readPython(u *unit) {
	isUneven := func(name string) bool { return slices.Contains(strings.Fields(u.edits.uneven), name) }
	for _, m := range containerTest().FindAllStringSubmatch(u.edits.code, -1) {
		l.toMappings = l.toMappings || isUneven(m[1])
		l.toTuples = l.toTuples || isUneven(m[2])
	}
	l.toOtherContainers = l.toTuples && !strings.Contains(u.edits.before, "list)") && onlySearches().MatchString(u.edits.sides[oldSide])
	l.toDecimals = u.edits.drops(makesFloat())
	l.toWound = strings.Contains(u.edits.before, ".seek(") || strings.Contains(u.edits.before, ".tell(")
	l.toTimes = asksForDate().MatchString(u.edits.before)
	l.toZones = knowsOfZones().MatchString(u.edits.before)
	l.toDefaults = isUneven("KeyError")
	l.toEnums = strings.Contains(u.edits.before, "Enum")
	l.toLookups = (isUneven("__getitem__") || isUneven("Mapping") || isUneven("Sequence")) &&
		slices.ContainsFunc(u.scope.change.Old, func(f *source.File) bool { return asksForItems().MatchString(f.Content) })
	l.toCauses = strings.Contains(u.edits.code, "__cause__") || strings.Contains(u.edits.code, "__context__")
	l.toBytes = u.edits.drops(goesByMethods()) && isUneven("isinstance(") && isUneven("str")
	l.toIdentity = asksForIdentity().MatchString(u.edits.code)
	l.toUnwritable = strings.Contains(u.edits.before, "open(")
	l.caught = u.edits.caught()
	l.toFailing = len(l.caught) > 0 || isUneven("list(")
}

func (l *leanings) readScript(u *unit) {
	l.toBuiltIns = asksForObject().MatchString(u.edits.code)
	l.toPlainBytes = takesPlainBytes().MatchString(u.edits.before)
	l.toReceivers = setsReceiver().MatchString(u.edits.code)
	l.toHoles = walksArrays().MatchString(u.edits.uneven)
	l.toPromises = awaits().MatchString(u.edits.before)
	l.toThenables = l.toPromises && takesThenables().MatchString(u.edits.before)
	l.toFractions = rounds().MatchString(u.edits.before)
	l.toPrototypes = asksForOwnKeys().MatchString(u.edits.code)
}

// names reports whether the edited lines have each word of a name, such as last-modified.
func (l leanings) names(name string) bool {
	return len(name) > 2 && !slices.ContainsFunc(identifier().FindAllString(name, -1), func(word string) bool { return !l.words[word] })
}

// familyOf gives the tokens that could stand in for a character.
func familyOf(r rune) []string {
	switch {
	case r == '\n' || r == '\r':
		return newlines
	case slices.Contains(spaces, string(r)):
		return spaces
	case r >= '0' && r <= '9':
		return numerals
	case isWordRune(r):
		return letters
	}
	return marks
}
