package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// scene is one of the project's tests. It shows in which order calls make sense, which chance
// would seldom find for an object with many methods. It is never run here.
type scene struct {
	test  *source.Sketch
	stage *stage
	// call is the one that is handed the test, or nil.
	call *source.Sketch
	// trace stands for all three if the test was seen to run.
	trace trace
	// aliases is nil unless it is an example, and then has the modules that those import under other names.
	aliases map[string]string
	// nearness is how much of what it calls seems to reach the change, and reaches says that it has.
	nearness int
	reaches  bool
}

// stage is a file, a class or a group of tests.
type stage struct {
	outer *stage
	// definitions are the functions, classes and assignments in it, by the names that they give.
	definitions map[string]*source.Sketch
	// hooks are run before each test.
	hooks []*source.Sketch
	// imports are those of a file of Python's.
	imports []string
}

var (
	isTestName  = text.Regexp(`^([tT]est|Example|Fuzz)`)
	takesTest   = text.Regexp(`^(it|test|specify|should|Run|Convey|It)$`)
	takesGroup  = text.Regexp(`^(describe|context|suite|Describe|Context)$`)
	isHookName  = text.Regexp(`^([bB]efore(Each|All)?|set_?[uU]p(Class|_method|_class|_function|Test)?)$`)
	takesEachOf = text.Regexp(`^(forEach|map)$`)
)

// readScenes gives first those that seem nearest to the change.
func readScenes(tests []*source.File, scope *Scope) (scenes []*scene) {
	// One file often has the helpers of the others.
	shared := newStage(nil)
	for _, f := range tests {
		file := newStage(shared)
		if f.Language == source.Python {
			file.imports = pythonImport().FindAllString(f.Content, -1)
			shared.imports = append(shared.imports, slices.DeleteFunc(slices.Clone(file.imports), func(line string) bool { return slices.Contains(shared.imports, line) })...)
		}
		scenes = append(scenes, file.read(f.Sketch())...)
		for name, definition := range file.definitions {
			shared.definitions[name] = definition
		}
	}
	for _, s := range scenes {
		s.nearness = nearnessOf(s.test, scope)
	}
	slices.SortStableFunc(scenes, nearerFirst)
	return scenes
}

func nearerFirst(a, b *scene) int { return b.nearness - a.nearness }

func nearnessOf(code *source.Sketch, scope *Scope) (nearness int) {
	if code == nil {
		return 0
	} else if code.Form == source.Name || code.Form == source.Member {
		nearness = scope.nearness(code.Text)
	}
	for _, item := range code.Items {
		nearness = max(nearness, nearnessOf(item, scope))
	}
	return max(nearness, nearnessOf(code.Of, scope))
}

func newStage(outer *stage) *stage {
	return &stage{outer: outer, definitions: map[string]*source.Sketch{}}
}

// read takes in the stage's statements. Any that are no definition and no test are a scene
// together, since some tests are plain scripts.
func (st *stage) read(statements []*source.Sketch) (scenes []*scene) {
	script := &source.Sketch{Form: source.Func}
	for _, code := range statements {
		switch body := callbackOf(code); {
		case code.Form == source.Class:
			st.definitions[code.Text] = code
			scenes = append(scenes, newStage(st).read(st.withInherited(code, 3))...)
		case code.Form == source.Func && isHookName().MatchString(code.Text):
			st.hooks = append(st.hooks, code)
		case code.Form == source.Func && isTestName().MatchString(code.Text):
			st.definitions[code.Text], scenes = code, append(scenes, &scene{test: code, stage: st})
		case code.Form == source.Func:
			st.definitions[code.Text] = code
		case code.Form == source.Assignment || code.Form == source.Iteration:
			st.define(code)
		case body == nil:
			if code.Form == source.Call {
				script.Items = append(script.Items, code)
			}
		case isCallOf(code, isHookName().MatchString):
			st.hooks = append(st.hooks, body)
		case isCallOf(code, takesEachOf().MatchString) && len(body.Names) > 0:
			inner := newStage(st)
			inner.define(&source.Sketch{Form: source.Iteration, Keys: []*source.Sketch{{Form: source.Name, Text: body.Names[0]}}, Of: code.Of.Of})
			scenes = append(scenes, inner.read(body.Items)...)
		case isCallOf(code, takesGroup().MatchString):
			scenes = append(scenes, newStage(st).read(body.Items)...)
		default:
			scenes = append(scenes, &scene{test: body, stage: st, call: code})
		}
	}
	if len(script.Items) > 0 {
		scenes = append(scenes, &scene{test: script, stage: st})
	}
	return scenes
}

// withInherited gives the statements of a class, after those of its bases among the tests.
func (st *stage) withInherited(class *source.Sketch, levels int) (statements []*source.Sketch) {
	for _, name := range either(levels > 0, class.Keys, nil) {
		for s := st; s != nil; s = s.outer {
			if base := s.definitions[name.Text]; base != nil && base != class && base.Form == source.Class {
				statements = append(statements, st.withInherited(base, levels-1)...)
				break
			}
		}
	}
	return append(statements, class.Items...)
}

func (st *stage) define(assignment *source.Sketch) {
	for _, target := range assignment.Keys {
		if target.Form == source.Name {
			st.definitions[target.Text] = assignment
		}
	}
}

// callbackOf gives the last function that a call is passed, or nil.
func callbackOf(code *source.Sketch) *source.Sketch {
	for _, arg := range slices.Backward(code.Items) {
		if code.Form == source.Call && arg.Form == source.Func {
			return arg
		}
	}
	return nil
}

// isCallOf looks at each name in the callee, as in test.only and t.test.
func isCallOf(call *source.Sketch, is func(name string) bool) bool {
	for callee := call.Of; callee != nil; callee = callee.Of {
		if is(callee.Text) {
			return true
		}
	}
	return false
}

// enact gives the calls of a scene, as programs that have nothing to do with one another.
func (g *generator) enact(s *scene) (programs []program) {
	g.begin(nil)
	g.focus = nil
	p := &player{generator: g, fuel: 3000, aliases: s.aliases}
	// A helper of the tests' own may set things up before it runs one.
	if b := p.enter(s.stage); s.trace != nil {
		g.retrace(s.trace)
	} else if s.call != nil && s.call.Of.Form == source.Name && p.evaluate(s.call.Of, b).is(source.Func) {
		p.evaluate(s.call, b)
	} else {
		p.invoke(s.test, b, nil)
	}
	for _, part := range g.program.parts() {
		g.begin(g.shortened(part))
		if slices.ContainsFunc(g.program, func(s step) bool { return s.entry != nil && !s.entry.Borrowed }) {
			programs = append(programs, g.observed())
		}
	}
	for _, p := range programs {
		p[0].scene = s
	}
	return programs
}

// parts splits a program by the objects that its steps share. What sets something for the whole
// package is in each.
func (p program) parts() (parts []program) {
	group := make([]int, len(p))
	root := func(i int) int {
		for group[i] != i {
			i = group[i]
		}
		return i
	}
	for i, s := range p {
		group[i] = i
		s.contains(func(v value) bool {
			if v.Kind == refKind && v.Step < i {
				group[root(v.Step)] = i
			}
			return false
		})
	}
	isSetting := func(i int) bool {
		return p[i].Op == waitOp || p[i].Op == writeOp || root(i) == i && p[i].entry != nil && p[i].entry.mayConfigure() && !p[i].contains(isRef)
	}
	for last := range p {
		if root(last) == last {
			parts = append(parts, p[:last+1].keeping(func(i int) bool { return root(i) == last || isSetting(i) }))
		}
	}
	return parts
}

// shortened leaves steps out at random until a program is short enough to vary.
func (g *generator) shortened(p program) program {
	if len(p) <= longestProgram {
		return p
	}
	end := len(p) - g.IntN(1+g.IntN(len(p)-longestProgram))
	kept, count := make([]bool, end), 0
	for i := end - 1; i >= 0; i-- {
		if kept[i] = kept[i] || count < longestProgram && (i >= end-4 || g.IntN(i+1) < longestProgram-count); kept[i] {
			count++
			p[i].contains(func(v value) bool {
				if v.Kind == refKind {
					kept[v.Step] = true
				}
				return false
			})
		}
	}
	return p[:end].keeping(func(i int) bool { return kept[i] })
}

// isLocal reports whether a module's path is one of the project's.
func isLocal(path string) bool {
	return strings.HasPrefix(path, ".") || strings.HasPrefix(path, "#") || strings.HasPrefix(path, "@/")
}
