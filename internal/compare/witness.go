package compare

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// witness says how the sides differ on a program, in code that a person can paste.
func witness(language source.Language, p program, old, now string) string {
	w := writer{language}
	if p[0].Test != nil {
		return inWords(w.rerun(p[0], old, now))
	}
	return inWords(w.program(p, old+now), old, now)
}

// program takes the accounts of it, which may name its results.
func (w writer) program(p program, accounts string) string {
	var statements []string
	for i, s := range p {
		statement := w.step(s)
		if results := w.results(p, i); results != "" && (p.contains(refTo(i)) || strings.Contains(accounts, results+" is now")) {
			statement = fmt.Sprintf(map[source.Language]string{source.Go: "%s := %s", source.Python: "%s = %s", source.JavaScript: "const %s = %s"}[w.language], results, statement)
		}
		if statements = append(statements, statement); s.Pauses {
			statements[len(statements)-1] += " <of which one item is taken>"
		} else if s.Defers {
			statements[len(statements)-1] += " <of which nothing is taken yet>"
		} else if s.Lends {
			statements[len(statements)-1] += " <spread from a slice that is then cleared>"
		}
		if s.Times > 1 {
			statements[len(statements)-1] += fmt.Sprintf(either(s.Counts, " <%d times, counting down: %d is added to its numbers and texts at first>", " <%[1]d times>"), s.Times, s.Times-1)
		}
	}
	return strings.Join(statements, "; ")
}

func inWords(code, old, now string) string {
	old, now = whereTheyPart(unseenArguments().ReplaceAllString(old, "$1$2"), unseenArguments().ReplaceAllString(now, "$1$2"))
	return text.Line(fmt.Sprintf("`%s` gave `%s`, and now gives `%s`", text.Ellipsize(code, 600), old, now))
}

// within names the types of a Go package as its own code does, since that is how its functions are called.
func (p program) within(goPackage string) program {
	if goPackage == "" {
		return p
	}
	qualifier := regexp.MustCompile(`(^|[^\w."])` + regexp.QuoteMeta(goPackage) + `\.`)
	return p.rewritten(func(v value) value {
		v.Type = qualifier.ReplaceAllString(v.Type, "$1")
		return v
	})
}

var unseenArguments = text.Regexp(`(, and called back) with (,|$)`)

// whereTheyPart cuts two long texts down to around their first difference.
func whereTheyPart(a, b string) (string, string) {
	const before, most = 40, 160
	x, y, same := []rune(a), []rune(b), 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if same > before && max(len(x), len(y)) > most {
		a, b = "…"+string(x[same-before:]), "…"+string(y[same-before:])
	}
	// A message folds runs of spaces.
	return text.Ellipsize(strings.ReplaceAll(a, "  ", ` \x20`), most), text.Ellipsize(strings.ReplaceAll(b, "  ", ` \x20`), most)
}

type writer struct{ language source.Language }

func variable(step, result int) string {
	return "v" + strconv.Itoa(step+1) + strings.Repeat("b", result)
}

func (w writer) results(p program, i int) string {
	names := []string{variable(i, 0)}
	for result := 1; result < len(p[i].makes) && w.language == source.Go; result++ {
		isUsed := p.contains(func(v value) bool { return refTo(i)(v) && v.Result == result })
		names = append(names, either(isUsed, variable(i, result), "_"))
	}
	return strings.Join(names, ", ")
}

func (w writer) step(s step) string {
	var args []string
	for _, a := range s.Args {
		if !strings.HasPrefix(s.Name, "standInFor") {
			args = append(args, w.argument(a))
		} else if method := w.argument(a); !givesNothing().MatchString(method) {
			args = append(args, a.parameter.Name+": "+method)
		}
	}
	callee := w.name(s.Name)
	if isDefault := strings.HasSuffix(s.Name, ":") || strings.HasSuffix(s.Name, ":default"); isDefault && s.entry.function != nil && nameOf(s.entry.function) != "exports" {
		callee = cmp.Or(nameOf(s.entry.function), callee)
	}
	if s.On != nil {
		callee = strings.TrimSuffix(w.value(*s.On)+"."+s.Name, ".")
	}
	if s.Derived {
		class, method, _ := strings.Cut(callee, ".")
		callee = strings.TrimSuffix(w.subclassOf(class)+"."+method, ".")
	}
	if s.Name == getattr {
		callee, args = "getattr", slices.Insert(args, 0, w.value(*s.On))
	}
	switch s.Op {
	case scrambleOp:
		return "<" + callee + " and all in it is changed in place>"
	case appendOp:
		return "_ = append(" + callee + ", <a zero>)"
	case sendOp:
		return callee + " <- " + args[0]
	case resumeOp:
		return fmt.Sprintf(map[source.Language]string{source.Python: "list(%s)", source.JavaScript: "[...%s]"}[w.language], callee)
	case waitOp:
		if s.Busy {
			return "<" + args[0] + " ms pass, with no turn for timers>"
		}
		return fmt.Sprintf(map[source.Language]string{source.Go: "time.Sleep(%s)", source.Python: "time.sleep(%s)", source.JavaScript: "<%s ms pass>"}[w.language], args[0])
	case writeOp:
		for i, a := range s.Args {
			args[i] = a.Keyword + " holds " + w.value(a.Value)
		}
		return "<" + strings.Join(args, ", and ") + ">"
	case letOp:
		// Go would take a bare constant for an int or a string.
		if v := s.Args[0].Value; w.language == source.Go && (v.isScalar() || v.isNone()) && !v.boxed && !slices.Contains([]string{"", "int", "string", "bool", "float64"}, v.Type) {
			return either(v.Type[0] == '*', "("+v.Type+")", v.Type) + "(" + args[0] + ")"
		}
		return args[0]
	case leaveOp:
		if class := s.Args[0].Value.Text; class != "" {
			return fmt.Sprintf("%s(%s, %[2]s(), None)", callee, class)
		}
		return callee + "(None, None, None)"
	case copyOp:
		return "copy." + s.Name + "(" + w.value(*s.On) + ")"
	case itemOp:
		return fmt.Sprintf(either(w.language == source.JavaScript, "%s.at(%s)", "%s[%s]"), w.value(*s.On), s.Name)
	case getOp:
		return callee
	case setOp:
		return callee + " = " + args[0]
	case alterOp:
		return fmt.Sprintf(map[source.Language]string{source.Go: "clear(%s)", source.Python: "%s.clear()", source.JavaScript: "empty(%s)"}[w.language], callee)
	case newOp:
		callee = either(w.language == source.JavaScript, "new ", "") + callee
	}
	return callee + "(" + strings.Join(args, ", ") + ")"
}

var givesNothing = text.Regexp(`^<a callback that gives (nil|nothing)>$`)

func (w writer) argument(a argument) string {
	switch {
	case a.Keyword == "":
		return w.value(a.Value)
	case plainName().MatchString(a.Keyword):
		return a.Keyword + "=" + w.value(a.Value)
	}
	return "**{" + w.quoted(a.Keyword) + ": " + w.value(a.Value) + "}"
}

func (w writer) subclassOf(class string) string {
	return fmt.Sprintf(map[source.Language]string{source.Python: `type("Sub", (%s,), {})`, source.JavaScript: "(class Sub extends %s {})"}[w.language], class)
}

// name drops the module, unless that is all the name there is.
func (w writer) name(name string) string {
	module, short, found := strings.Cut(name, ":")
	switch {
	case declaredClass(name) != "":
		return "<the tests' " + declaredClass(name) + ">"
	case !found:
		return name
	case short == "" || short == "default":
		return strings.TrimSuffix(path.Base(module), path.Ext(module))
	}
	return short
}

func (w writer) value(v value) string {
	if plain := v; v.Type == subclass {
		plain.Type = ""
		return w.subclassOf(map[kind]string{textKind: "str", bytesKind: "bytes", intKind: "int", floatKind: "float", listKind: "list", mapKind: "dict"}[v.Kind]) + "(" + w.value(plain) + ")"
	} else if v.Length > 0 && v.Kind != intKind {
		plain.Length = 0
		return fmt.Sprintf("<%s, repeated to a length of %d>", w.value(plain), v.Length)
	} else if v.Type == member {
		return fmt.Sprintf(`Enum("Kind", {"ONE": %s}, type=%s).ONE`, w.scalar(v), either(v.Kind == textKind, "str", "int"))
	} else if v.boxed && v.isScalar() {
		return v.Type + "(" + w.scalar(v) + ")"
	}
	if v.isWritten() {
		return either(strings.HasPrefix(v.Items[0].Text, "def "), "<"+v.Items[0].Text+">", v.Items[0].Text)
	}
	var items []string
	for i, item := range v.Items {
		if items = append(items, w.value(item)); i >= len(v.Keys) || v.Kind == funcKind {
			continue
		}
		switch key := w.value(v.Keys[i]); {
		case v.Kind == madeKind:
			items[i] = strings.TrimPrefix(v.Keys[i].Text+"="+items[i], "=")
		case v.Kind == recordKind:
			items[i] = v.Keys[i].Text + ": " + items[i]
		case v.Type == "map":
			items[i] = "[" + key + ", " + items[i] + "]"
		default:
			items[i] = key + ": " + items[i]
		}
	}
	list := strings.Join(items, ", ")
	switch v.Kind {
	case refKind:
		return variable(v.Step, v.Result)
	case copiedKind:
		return "<the tests' " + v.Type + ">"
	case nameKind:
		return w.name(v.Text)
	case madeKind:
		if v.Type == restored {
			return "<a " + w.name(v.Text) + " with " + list + ">"
		} else if v.Type == wound {
			return "<" + w.name(v.Text) + "(" + list + "), read to its end>"
		} else if v.Text == thenable {
			return "{then: (...args) => " + resolved + "(" + list + ").then(...args)}"
		}
		return either(w.language == source.JavaScript && !strings.Contains(v.Text, "."), "new ", "") + w.name(v.Text) + "(" + list + ")"
	case funcKind:
		return w.callback(v, items)
	case listKind, mapKind, recordKind:
		return w.container(v, list)
	}
	return w.scalar(v)
}

func (w writer) callback(v value, items []string) string {
	list, answer := strings.Join(items, ", "), "one of "+strings.Join(items, ", ")
	if same := slices.Compact(items); len(same) < 2 {
		answer = cmp.Or(strings.Join(same, ""), "nothing")
	}
	if v.Text == byOrder {
		return either(w.language == source.Go, "<a comparison by n/2, or by length>", either(list == "", "<a comparison>", "<a reversed comparison>"))
	}
	does := map[string]string{
		fromTable: "gives " + answer, withArgument: "gives its argument", makesNew: "gives a new " + list, throws: "throws " + either(w.language == source.JavaScript, "an Error", list),
		lengthens: "once adds its first argument to the list that it is handed",
		later:     "gives a promise of its argument", slowly: "gives a slow promise of " + answer,
		continues: "calls its callback with (" + list + ")", continuesLater: "calls its callback with (" + list + ") after 15 ms",
	}[v.Text]
	if len(v.Keys) == 1 {
		does = "calls " + v.Keys[0].Text + "() on its last argument, and " + does
	} else if v.reenters() {
		again := step{Op: callOp, On: &v.Keys[0], Name: v.Keys[1].Text}
		for _, arg := range v.Keys[2:] {
			again.Args = append(again.Args, argument{Value: arg})
		}
		does = "calls " + w.step(again) + ", and " + does
	}
	return either(v.Type == coroutine, "<an async callback that ", "<a callback that ") + does + ">"
}

func (w writer) container(v value, list string) string {
	switch {
	case w.language == source.Go && v.Type == "":
		return map[kind]string{listKind: "[]any", mapKind: "map[string]any"}[v.Kind] + "{" + list + "}"
	case w.language == source.Go && strings.HasPrefix(v.Type, "<-chan"):
		return "<a closed channel with {" + list + "} in it>"
	case w.language == source.Go && strings.HasPrefix(v.Type, "chan"):
		return "<a channel with room" + either(strings.HasPrefix(v.Type, "chan<-") || list == "", ">", ", and {"+list+"} in it>")
	case w.language == source.Go && strings.HasPrefix(v.Type, "**"):
		return "<a pointer to &" + v.Type[2:] + "{" + list + "}>"
	case w.language == source.Go:
		return strings.Replace(v.Type, "*", either(v.Type[0] == '*', "&", "*"), 1) + "{" + list + "}"
	case v.Type == "" && v.Kind == listKind:
		return "[" + list + "]"
	case v.Type == "":
		return "{" + list + "}"
	case v.Type == bare:
		return "{__proto__: null, " + list + "}"
	case v.Type == inheriting:
		return "<{" + list + "}, with the last key inherited>"
	case v.Type == sparse:
		return "<[" + list + "], with a hole before the last item>"
	case v.Type == doubling || v.Type == cyclic:
		return "<" + w.container(value{Kind: v.Kind}, list) + either(v.Type == cyclic, ", with itself in it>", ", with its first item in it twice>")
	case v.Type == namedTuple:
		return "<a named tuple of " + list + ">"
	case v.Type == failing:
		return "<an iterator that gives [" + list + "], and raises " + v.Text + ">"
	case v.Type == "keys":
		return "dict.fromkeys([" + list + "]).keys()"
	case v.Type == "sequence":
		return "<a Sequence of [" + list + "] that is no list>"
	case w.language == source.Python && v.Kind == mapKind:
		return strings.Replace(v.Type+"(", "defaultdict(", "defaultdict(int, ", 1) + "{" + list + "})"
	case w.language == source.Python:
		return strings.Replace(v.Type, "iterator", "iter", 1) + "([" + list + "])"
	case v.Type == "iterator":
		return "[" + list + "].values()"
	}
	return "new " + strings.ToUpper(v.Type[:1]) + v.Type[1:] + "([" + list + "])"
}

func (w writer) scalar(v value) string {
	column := slices.Index(languages, w.language)
	switch {
	case v.Kind == nullKind:
		return []string{"nil", "None", "null"}[column]
	case v.Kind == undefinedKind:
		return "undefined"
	case v.Kind == boolKind && w.language == source.Python:
		return strings.ToUpper(v.Text[:1]) + v.Text[1:]
	case v.Kind == textKind:
		return w.quoted(v.Text)
	case v.Kind == bytesKind && v.Type == plainBytes:
		return "new Uint8Array(" + w.scalar(value{Kind: bytesKind, Text: v.Text}) + ")"
	case v.Kind == bytesKind && w.language != source.Go && strings.ContainsFunc(v.Text, isRawByte):
		return fmt.Sprintf(either(w.language == source.Python, "b%s", `Buffer.from(%s, "latin1")`), w.quoted(allRaw(v.Text)))
	case v.Kind == bytesKind:
		return fmt.Sprintf([]string{"[]byte(%s)", "%s.encode()", "Buffer.from(%s)"}[column], w.quoted(v.Text))
	case v.Kind == floatKind && strings.ContainsAny(v.Text, "Nn"): // Python may spell these as nan and inf.
		goForm := map[string]string{"NaN": "math.NaN()", "Infinity": "math.Inf(1)", "-Infinity": "math.Inf(-1)"}[v.Text]
		return []string{goForm, `float("` + v.Text + `")`, v.Text}[column]
	case v.Kind == floatKind && !strings.ContainsAny(v.Text, ".e") && w.language != source.JavaScript:
		return v.Text + ".0"
	case v.Type == "bigint":
		return v.Text + "n"
	}
	return v.Text
}

var (
	rawByteEscape = text.Regexp(`\\uf7([89a-f][0-9a-f])`)
	longEscape    = text.Regexp(`\\U000(\w{5})`)
)

// quoted escapes all but ASCII, and runs of spaces, which a message would fold.
func (w writer) quoted(s string) string {
	s = strings.NewReplacer("  ", ` \x20`, "`", `\x60`, `\a`, `\x07`, `\\`, `\\`).Replace(strconv.QuoteToASCII(s))
	if s = rawByteEscape().ReplaceAllString(s, `\x$1`); w.language == source.JavaScript {
		return longEscape().ReplaceAllString(s, `\u{$1}`)
	}
	return s
}
