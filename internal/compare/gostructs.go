package compare

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file gives a package that works by reflection the structs that its callers would declare:
// those of its tests, and new ones that put the tests' tags on other types.

// structSpeller writes the tests' types without their names, so that they need nothing of the tests.
type structSpeller struct {
	declared map[string]ast.Expr
	// embedded has the aliases that the type in hand needs, as declarations.
	embedded []string
	// types and tags are those of all the fields so far.
	types, tags map[string]bool
}

var commonFieldTypes = []string{"string", "int", "bool", "float64", "uint8", "[]string", "[]int", "[2]int", "[]*string", "*string", "*int", "**int", "any", "[]any",
	"map[string]string", "zztime.Time", "*zztime.Time", "zztime.Duration", "struct{ A string }", "*struct{ A int }",
	"[]*struct{ A int }", "map[string]struct{ A int }", "map[string][]*struct{ A int }"}

// callersStructs gives lines for the registry, which need time as zztime.
func callersStructs(tests []*source.File) (lines []string) {
	const mostFromTests, mixed = 150, 100
	s := &structSpeller{declared: map[string]ast.Expr{}, types: map[string]bool{}, tags: map[string]bool{}}
	names := map[ast.Expr]string{}
	var structs []*ast.StructType
	for _, file := range parseAll(tests) {
		ast.Inspect(file, func(node ast.Node) bool {
			switch n := node.(type) {
			case *ast.TypeSpec:
				s.declared[n.Name.Name], names[n.Type] = n.Type, n.Name.Name
			case *ast.StructType:
				structs = append(structs, n)
			}
			return true
		})
	}
	for _, st := range structs {
		for _, variant := range withShadows(st, s.declared) {
			s.embedded = nil
			spelled := s.spell(variant, 0)
			line := fmt.Sprintf("{ %szzdriver.Box(%q, %s{}) }", strings.Join(s.embedded, ""), names[st], spelled)
			if spelled != "struct{}" && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	d := dice{rand.New(rand.NewPCG(1, 2))}
	d.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	lines = lines[:min(len(lines), mostFromTests)]
	fieldTypes, tags := slices.Sorted(maps.Keys(s.types)), slices.Sorted(maps.Keys(s.tags))
	for range mixed * min(len(lines), 1) {
		var fields []string
		for i := range 1 + d.IntN(4) {
			of := pick(d, either(len(fieldTypes) > 0 && d.chance(40), fieldTypes, commonFieldTypes))
			fields = append(fields, fmt.Sprintf("%c %s %q", 'A'+i, of, mixedTag(d, tags)))
		}
		lines = append(lines, fmt.Sprintf(`zzdriver.Box("", struct{%s}{})`, strings.Join(fields, "; ")))
	}
	return lines
}

// withShadows gives a struct, and if it embeds another, then also with a field of that one's before it
// and after it. Which of two fields of one name counts is a rule that tests seldom try both ways.
func withShadows(st *ast.StructType, declared map[string]ast.Expr) []*ast.StructType {
	for _, f := range st.Fields.List {
		inner, isStruct := declared[strings.TrimPrefix(types.ExprString(f.Type), "*")].(*ast.StructType)
		if f.Names == nil && isStruct && len(inner.Fields.List) > 0 {
			of := func(fields ...*ast.Field) *ast.StructType {
				return &ast.StructType{Fields: &ast.FieldList{List: fields}}
			}
			return []*ast.StructType{st, of(inner.Fields.List[0], f), of(f, inner.Fields.List[0])}
		}
	}
	return []*ast.StructType{st}
}

// mixedTag may add the options of a second tag to the first, or its other keys, or leave its last key empty.
func mixedTag(d dice, tags []string) string {
	tag, other := pick(d, tags), pick(d, tags)
	key, _, _ := strings.Cut(other, ":")
	switch _, options, has := strings.Cut(other, ","); {
	case d.chance(25) && digitRun().MatchString(tag):
		return digitRun().ReplaceAllString(tag, pick(d, []string{"0", "300", "70000"}))
	case d.chance(12) && strings.HasSuffix(tag, `"`):
		return tag[:len(tag)-1] + pick(d, []string{" ", ",", "=", "=x", ", x"}) + `"`
	case d.chance(8) && strings.Count(tag, `"`) > 2:
		return tag[:strings.LastIndex(tag, `:"`)+2] + `"`
	case d.chance(55):
	case !strings.Contains(tag, key+":"):
		return tag + " " + other
	case has && strings.HasSuffix(tag, `"`):
		return tag[:len(tag)-1] + "," + options
	}
	return tag
}

// spell gives "" for a type that cannot be written without the tests or their imports.
func (s *structSpeller) spell(t ast.Expr, depth int) string {
	const deepest = 6
	around := func(prefix string, inner ast.Expr) string {
		spelled := s.spell(inner, depth+1)
		return either(spelled == "", "", prefix+spelled)
	}
	if depth > deepest {
		return ""
	}
	switch t := t.(type) {
	case *ast.Ident:
		if declared := s.declared[t.Name]; declared != nil {
			return around("", declared)
		}
		return either(t.IsExported() || types.Universe.Lookup(t.Name) != nil, t.Name, "")
	case *ast.SelectorExpr:
		return either(types.ExprString(t.X) == "time", "zztime."+t.Sel.Name, "")
	case *ast.StarExpr:
		return around("*", t.X)
	case *ast.ArrayType:
		if length, is := t.Len.(*ast.BasicLit); is {
			return around("["+length.Value+"]", t.Elt)
		}
		return around("[]", t.Elt)
	case *ast.MapType:
		key := s.spell(t.Key, depth+1)
		return either(key == "", "", around("map["+key+"]", t.Value))
	case *ast.InterfaceType:
		return "any"
	case *ast.StructType:
		return s.spellStruct(t, depth)
	}
	return ""
}

// spellStruct leaves out the private fields, which is all that a table of cases has.
func (s *structSpeller) spellStruct(t *ast.StructType, depth int) string {
	const longest = 1500
	var fields []string
	for _, f := range t.Fields.List {
		of, tag := s.spell(f.Type, depth+1), ""
		if f.Tag != nil {
			tag, _ = strconv.Unquote(f.Tag.Value)
			s.tags[tag] = true
		}
		if of == "" || len(of) > longest {
			continue
		}
		if name := strings.TrimPrefix(types.ExprString(f.Type), "*"); f.Names == nil && s.declared[name] != nil && ast.IsExported(name) {
			if alias := "type " + name + " = "; !strings.Contains(strings.Join(s.embedded, ""), alias) {
				s.embedded = append(s.embedded, alias+s.spell(s.declared[name], depth+1)+"; ")
			}
			fields = append(fields, fmt.Sprintf("%s %q", types.ExprString(f.Type), tag))
		}
		for _, name := range f.Names {
			if name.IsExported() {
				fields = append(fields, fmt.Sprintf("%s %s %q", name.Name, of, tag))
				s.types[either(s.embedded == nil, of, "string")] = true
			}
		}
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

// isCallersStruct tells those from the other types that are passed in `any`.
func isCallersStruct(name string) bool {
	return strings.HasPrefix(strings.TrimLeft(name, "*[]"), "struct {")
}

// fieldOrTag matches the name of a field in the name of a type, or that which a tag gives it.
var fieldOrTag = text.Regexp(`[{;] ([A-Z]\w*)|:\\"([\w.-]+)`)

// fieldName gives what a decoder may fill a field of one of the program's structs from, or "".
func (g *generator) fieldName() string {
	if m := pick(g.dice, fieldOrTag().FindAllStringSubmatch(pick(g.dice, g.structs), -1)); m != nil {
		return m[1] + m[2]
	}
	return ""
}

// boxed makes a value of one of the types that are worth passing in `any`, or of one that the program
// has made. A caller's struct is mostly an argument, and seldom an item.
func (g *generator) boxed(s *shape, depth int) (v value, found bool) {
	own := slices.IndexFunc(s.options, func(option *shape) bool { return isCallersStruct(option.Type) })
	switch made := g.IntN(max(len(g.program), 1)); {
	case g.language == source.Go && depth == 0 && made < len(g.program) && len(g.program[made].makes) > 0 && g.program[made].makes[0] != "" && g.chance(12):
		return value{Kind: objectKind, Type: g.program[made].makes[0]}, true
	case depth == 0 && len(g.catalogue.callersObjects) > 0 && g.chance(either(g.leanings.toInterfaces, 40, 8)):
		return value{Kind: objectKind, Type: pick(g.dice, g.catalogue.callersObjects)}, true
	case len(g.leanings.asserted) > 0 && depth < deepest && g.chance(25):
		name := pick(g.dice, g.leanings.asserted)
		asserted := cmp.Or(g.catalogue.shapes[name], g.catalogue.shapeNamed(name))
		if asserted == nil {
			return v, false
		}
		v = g.fresh(asserted, depth+1)
	case own >= 0 && g.chance(either(depth == 0, 70, 5)):
		declared := pick(g.dice, s.options[own:])
		v = g.built(either(isList(declared) && g.chance(50), pick(g.dice, s.options[own:]), declared), depth)
		g.structs = append(g.structs, v.Type)
	case len(s.options) > 0 && depth < deepest && g.chance(40):
		v = g.fresh(pick(g.dice, either(own < 0, s.options, s.options[:max(own, 0)])), depth+1)
	default:
		return v, false
	}
	v.boxed = true
	return v, true
}

// structFor gives the caller's struct that a test's composite seems to be of, or nil. One without
// items is there to be filled, so it is passed by its address.
func (p *player) structFor(t thing, s *shape) *shape {
	return pick(p.dice, slices.DeleteFunc(slices.Clone(s.options), func(option *shape) bool {
		if isList(option) {
			return t.code.Text != "[" || t.code.Of == nil || option.Declared != t.code.Of.Text
		}
		isNamed := option.Declared != "" && option.Declared == t.code.Text
		isAlike := len(t.fields) > 0 && slices.EqualFunc(option.Fields, t.fields, func(f *field, name string) bool { return f.Name == name })
		return !isCallersStruct(option.Type) || !isNamed && !isAlike || len(t.code.Items) == 0 && !option.Nullable
	}))
}
