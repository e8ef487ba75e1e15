package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// edits are the lines that only one side has. What they say tells where to look.
type edits struct {
	lines map[*source.File]map[int]bool
	// code is all of them, sides has each side's, and literals are those in them.
	code     string
	sides    [2]string
	literals []source.Literal
	// functions are those that have one, on either side.
	functions map[*source.Function]bool
	// uneven is the names and operators in those lines that the other side's have not.
	uneven string
	// before is the old code of the functions that changed.
	before string
}

func readEdits(change source.Change, language source.Language) *edits {
	e := &edits{lines: map[*source.File]map[int]bool{}, functions: map[*source.Function]bool{}}
	sides := [2][]*source.File{change.Old, change.New}
	surplus := map[string]int{}
	for side := range sides {
		sides[side] = slices.DeleteFunc(slices.Clone(sides[side]), func(f *source.File) bool { return f.Language != language })
		for _, f := range sides[side] {
			for line := range strings.Lines(f.Content) {
				surplus[strings.TrimSpace(line)] += 1 - 2*side
			}
		}
	}
	changed := changedNames(change)
	for side, files := range sides {
		for _, f := range files {
			e.read(f, changed, func(line string) bool { return surplus[line]*(1-2*side) > 0 && len(line) > 2 })
			for _, fn := range f.Functions {
				if side == oldSide && isAmong(fn, changed) {
					e.before += f.Content[fn.Start:fn.End] + "\n"
				}
			}
		}
		e.sides[side] = e.code[len(e.sides[oldSide]):]
	}
	e.uneven = unevenWords(e.sides)
	for _, f := range slices.Concat(sides[:]...) {
		e.addConstants(f, e.code)
		e.addConstants(f, e.uneven)
	}
	return e
}

// addConstants takes the literals of those that some code names, and that are no large tables.
func (e *edits) addConstants(f *source.File, code string) {
	const mostNames, mostInOne = 300, 8
	for _, name := range slices.Compact(slices.Sorted(slices.Values(identifier().FindAllString(code, mostNames)))) {
		if own := f.LiteralsOf([]string{name}); len(own) <= mostInOne {
			e.literals = append(e.literals, usable(own)...)
		}
	}
}

var wordOrOperator = text.Regexp(`\w+\(?|\\\w|\?\?|\|\|`)

func unevenWords(lines [2]string) string {
	var counts [2]map[string]int
	for side := range lines {
		counts[side] = map[string]int{}
		for _, word := range wordOrOperator().FindAllString(lines[side], -1) {
			counts[side][word]++
		}
	}
	var uneven []string
	for side := range counts {
		for word := range counts[side] {
			if counts[1-side][word] == 0 {
				uneven = append(uneven, word)
			}
		}
	}
	slices.Sort(uneven)
	return strings.Join(uneven, "\n")
}

// changedNames leaves out a wrapper if a function in it has changed, since it would stand for all of them.
func changedNames(change source.Change) map[string]bool {
	changed, around := map[string]bool{}, map[*source.Function]bool{}
	for _, part := range change.Parts {
		for _, fn := range part.Functions {
			around[fn.Named().Outer] = true
		}
	}
	for _, part := range change.Parts {
		for _, fn := range part.Functions {
			if !around[fn] {
				changed[nameOf(fn)] = true
			}
		}
	}
	return changed
}

// isAmong reports whether fn has one of some names, and is no part of a function that has.
func isAmong(fn *source.Function, names map[string]bool) bool {
	return fn == fn.Named() && names[nameOf(fn)]
}

func (e *edits) read(f *source.File, changed map[string]bool, isOneSided func(line string) bool) {
	const most = 20000
	e.lines[f] = map[int]bool{}
	offset := 0
	for i, line := range slices.Collect(strings.Lines(f.Content)) {
		offset += len(line)
		if !isOneSided(strings.TrimSpace(line)) || len(e.code) > most {
			continue
		}
		// A function may end before its last line does.
		lastCode := offset - len(line) + len(strings.TrimRight(line, " \t\r\n;,")) - 1
		// A line that is common may also stand in functions that did not change.
		if fn := cmp.Or(bodyAround(f, offset-1), bodyAround(f, lastCode)); fn == nil || fn.IsWrapper || changed[nameOf(fn)] {
			e.lines[f][i+1], e.functions[fn] = true, fn != nil
			e.code, e.literals = e.code+line, append(e.literals, usable(f.Literals(offset-len(line), offset))...)
		}
	}
}

// chainedEscapes gives texts in which one thing that the edit replaces runs into another, as in &amp;lt;.
// Those show the order of the replacing.
func (e *edits) chainedEscapes() (chained []string) {
	const most, longest = 12, 8
	var escapes []string
	for _, l := range e.literals {
		if !l.IsNumber && len(l.Text) > 1 && len(l.Text) <= longest && !plainName().MatchString(l.Text) && !slices.Contains(escapes, l.Text) && len(escapes) < most {
			escapes = append(escapes, l.Text)
		}
	}
	for _, first := range either(replaces().MatchString(e.code), escapes, nil) {
		for _, second := range escapes {
			chained = append(chained, first+string([]rune(second)[1:]))
		}
	}
	return chained
}

// wordsAround gives those of the changed functions, and of the functions in some files that they name.
func (e *edits) wordsAround(files []*source.File) []string {
	own := identifier().FindAllString(e.before, -1)
	words := slices.Clone(own)
	for _, f := range files {
		for _, fn := range f.Functions {
			if slices.Contains(own, fn.Name) {
				words = append(words, fn.Words()...)
			}
		}
	}
	return words
}

// caught gives the classes of error that Python's changed code has a clause for.
func (e *edits) caught() (classes []string) {
	for _, clause := range exceptClause().FindAllString(e.before+e.code, -1) {
		classes = append(classes, errorClass().FindAllString(clause, -1)...)
		if strings.Contains(clause, "BaseException") || clause == "except:" {
			classes = append(classes, "KeyboardInterrupt")
		}
	}
	// These are how an iterator ends, and no callback's errors.
	return slices.DeleteFunc(classes, func(class string) bool { return strings.HasSuffix(class, "Iteration") || class == "GeneratorExit" })
}

// drops reports whether the new lines have something less often than the old.
func (e *edits) drops(what *regexp.Regexp) bool {
	return len(what.FindAllString(e.sides[oldSide], -1)) > len(what.FindAllString(e.sides[newSide], -1))
}

// touches reports whether a branch is on an edited line, or leads to one.
func (e *edits) touches(p place) bool {
	return p.function != nil && (e.lines[p.function.File][p.line] || e.lines[p.function.File][p.line+1])
}

var (
	assertion         = text.Regexp(`\.\(\*?((?:\w+\.)?[A-Z]\w*)\)|case \*?((?:\w+\.)?[A-Z]\w*|(?:\[\]|map\[\w+\])+\w+)[:,]`)
	asksForMethods    = text.Regexp(`\.\(([\w.]+er|interface)\b|case ([\w.]+er|interface)\b|Implements\(`)
	containerTest     = text.Regexp(`isinstance\(.*\b(?:(dict|Mapping)|(list|Sequence))\b`)
	asksForItems      = text.Regexp(`hasattr\(\w+, *['"]__getitem__`)
	asksForIdentity   = text.Regexp(`\w is (not )?([a-mo-z]|n[^o])|\bid\(`)
	goesByMethods     = text.Regexp(`\b(AttributeError|hasattr)\b`)
	asksForDate       = text.Regexp(`isinstance\(.*\bdate\b`)
	knowsOfZones      = text.Regexp(`\b(tzinfo|utcoffset|astimezone|dst)\b`)
	asksForPart       = text.Regexp(`(?i)\b((starts|ends)with|Has(Pre|Suf)fix|includes|indexOf|contains|find|[lr]strip)\(`)
	knowsOfMaps       = text.Regexp(`(?i)\b(geo_?json|polylines?|lat|latitude)\b`)
	expectsNil        = text.Regexp(`(?:func \((\w+) \*(\w+)\).*\{|case \*(\w+):)(?:\s*//.*)*\s*if (\w+) == nil`)
	anyWord           = text.Regexp(`\bany\b`)
	onlySearches      = text.Regexp(`\b(if|return|and|or) \w+ (not )?in [a-z]`)
	exceptClause      = text.Regexp(`\bexcept\b[^:\n]*:`)
	handlesErrors     = text.Regexp(`\b(except|catch|finally|suppress)\b`)
	errorClass        = text.Regexp(`\b[A-Z][a-zA-Z]+\b`)
	walksArrays       = text.Regexp(`(?m)^((forEach|map|filter|some|every|reduce|flatMap|from|keys|entries)\(|for|of)$`)
	knowsOfCycles     = text.Regexp(`(?i)\b(seen|visited|refs|ancestors|parents|memo)\b|circ(ular|les)|cycl(es?|ic)\b|WeakSet|\bid\(`)
	takesPlainBytes   = text.Regexp(`Uint8Array|isView|\bb4a\b`)
	asksForObject     = text.Regexp(`['"]object['"]|is(Plain)?Object|\[object |structuredClone`)
	asksToCompare     = text.Regexp(`(?i)\b_?(cmp|compare|comparator)(_?fn)?\(`)
	sorts             = text.Regexp(`(?i)sort`)
	makesFloat        = text.Regexp(`\bfloat\(`)
	makesInexact      = text.Regexp(`\bfloat\(| / `)
	replaces          = text.Regexp(`(?i)replace|\bsub\(`)
	asksForClass      = text.Regexp(`\b(isinstance|type|__class__|cls|instanceof|constructor|super|new)\b`)
	asksForPresence   = text.Regexp(`\|\||\?\?|\bor\b|undefined|\b(null|None|nil)\b|, ok\b|\bif (not |\(!?)?[\w.]+[):]`)
	asksForOwnKeys    = text.Regexp(`hasOwn|\bin\b|Object\.(keys|entries|values|assign|getPrototypeOf)|\.constructor\b|instanceof Object|\bassign\(`)
	expectsReentry    = text.Regexp(`(?i)listener|handler|observer|subscri|walk|emit|dispatch|evict|hook|worker|notif|trigger|publish|dispose|unlock|\.slice\(\)|\[\.\.\.|\.copy\(\)|\[:\]|\bin (list|tuple)\(`)
	visitsAll         = text.Regexp(`^(?i:(for_?)?each|use|walk)$|^(for_?)?[eE]ach[A-Z_]`)
	rounds            = text.Regexp(`Math\.(floor|ceil|round|trunc)|is(Safe)?Integer|toFixed|parseInt|~~|\| ?0\b|>>> ?0\b|\b(round|floor|ceil|trunc|float)\(`)
	awaits            = text.Regexp(`\bawait\b|\.then\b|Promise`)
	takesThenables    = text.Regexp(`\bawait\b|\.then\b[^(]|instanceof Promise|is(Promise|Thenable)|Promise\.(resolve|all|race)\([^)]`)
	setsReceiver      = text.Regexp(`\.(apply|call|bind)\((this|self|that|ctx|context)\b|\.call\([a-mo-tv-z]\w*,|\{ ?[\w, ]+\} = (this|self|stream)\b`)
	negatesComparison = text.Regexp(`(!|\bnot )\([^\n{]*\w [<>]=? [\w-]|\bnot [\w.]+ [<>]`)
	checksRange       = text.Regexp(`\w <=? [\w.]+ <=? \w`)
	readsFloats       = text.Regexp(`\b(float|parseFloat|ParseFloat|Number)\(`)
	roundsDigits      = text.Regexp(`(?m)^(float|round|Round|parseFloat|ParseFloat|toFixed)\($`)
	divides           = text.Regexp(`[\w)\]] (//?|%) [\w(]|\* [\d.]*\d{2}|\bdivmod\(`)
	yields            = text.Regexp(`\byield\b|\b(chain|iter|islice)\(|\bnext(__)?\((self)?\) ?[:{]`)
	// startsAtInfinity matches how a search for the least begins, which says nothing of its input.
	startsAtInfinity = text.Regexp(`\w = -?(Infinity|math\.inf|float\(.-?inf.\))`)
	knowsOfNaN       = text.Regexp(`(?i)isnan|is_?finite|isinf|\b(nan|inf|infinity)\b`)
)
