//go:build go1.21

// Package godriver is built into the code under comparison, by the project's own toolchain.
// It describes what can be called, and then runs the programs that it reads.
package godriver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

type namedValue struct {
	op, name          string
	private, borrowed bool
	value             reflect.Value
}

var (
	named []namedValue
	setup struct {
		// Paths has that of the module.
		Paths, Hidden                       []string
		Direct, Plain, Described, RealClock bool
	}
	hidden = map[string]bool{}
)

// Function registers one of the package's.
func Function(name string, private bool, function any) {
	named = append(named, namedValue{"call", name, private, false, reflect.ValueOf(function)})
}

// Maker registers another package's function, for the arguments that it makes.
func Maker(name string, function any) {
	named = append(named, namedValue{"call", name, false, true, reflect.ValueOf(function)})
}

// standInPrefix begins the names of the makers that implement one of the package's interfaces.
const standInPrefix = "standInFor"

// standInMethods has, by maker, the method that each of its callbacks is for.
var standInMethods = map[string][]string{}

// StandIn registers such a maker.
func StandIn(name string, methods []string, maker any) {
	standInMethods[standInPrefix+name] = methods
	Maker(standInPrefix+name, maker)
}

// Value registers a variable by its address.
func Value(name string, private bool, pointer any) {
	named = append(named, namedValue{"get", name, private, false, reflect.ValueOf(pointer)})
}

// Setting registers a variable that callers may set, by its address.
func Setting(name string, pointer any) {
	named = append(named, namedValue{"set", name, false, false, reflect.ValueOf(pointer)})
}

// Constant gives a constant an address.
func Constant[T any](constant T) *T { return &constant }

// Type registers one by a nil pointer to it.
func Type(name string, private bool, pointer any) {
	named = append(named, namedValue{"type", name, private, false, reflect.ValueOf(pointer)})
}

// structs are those that a caller might declare.
var structs []namedValue

// Box registers one of them, by the tests' name for it or by none.
func Box(name string, zero any) {
	structs = append(structs, namedValue{name: name, value: reflect.ValueOf(zero)})
}

// callersTypes are those with which a caller might implement the package's interfaces.
var callersTypes []reflect.Type

// CallersType registers one of them by a nil pointer to it.
func CallersType(pointer any) { callersTypes = append(callersTypes, reflect.TypeOf(pointer).Elem()) }

// extensions stand for methods of a type that is not the project's. Each takes its receiver and two texts.
var extensions []namedValue

// byName has the values of named.
var byName = map[string]reflect.Value{}

var errExited = errors.New("os.Exit is called")

// Exit stands in for os.Exit in a search, since a new process costs as much as a hundred programs.
func Exit(real func(int)) func(int) {
	return func(code int) {
		if setup.Plain {
			real(code)
		}
		panic(errExited)
	}
}

// fatalWatcher does as much for log.Fatal, which writes before it exits.
type fatalWatcher struct{}

func (fatalWatcher) Write(line []byte) (int, error) {
	if !setup.Plain && bytes.Contains(debug.Stack(), []byte("\nlog.Fatal")) {
		panic(errExited)
	}
	return os.Stderr.Write(line)
}

type step struct {
	Op, Name string
	On       *value
	Args     []argument
	Times    int
	Lends    bool
}

type argument struct{ Value value }

type reply struct {
	Saw     string   `json:"saw"`
	Misuse  bool     `json:"misuse,omitempty"`
	Skipped bool     `json:"skipped,omitempty"`
	Failed  bool     `json:"failed,omitempty"`
	Erred   bool     `json:"erred,omitempty"`
	Hits    string   `json:"hits,omitempty"`
	Asked   []string `json:"asked,omitempty"`
	Inner   uint32   `json:"inner,omitempty"`
}

// The engine asks the kernel how long the first thread has run.
func init() { runtime.LockOSThread() }

// Serve never returns.
func Serve() {
	requests, out := json.NewDecoder(bufio.NewReader(os.Stdin)), os.Stdout
	answer := func(message any) {
		line, _ := json.Marshal(message)
		out.WriteString("\x01\x02" + string(line) + "\n")
	}
	os.Stdin, _ = os.Open(os.DevNull)
	log.SetFlags(0)
	if log.Writer() == os.Stderr {
		log.SetOutput(fatalWatcher{})
	}
	debug.SetMaxStack(64 << 20)
	debug.SetGCPercent(400)
	requests.Decode(&setup)
	for _, word := range setup.Hidden {
		hidden[word] = true
	}
	for _, n := range append(slices.Clip(named), extensions...) {
		byName[n.name] = n.value
	}
	if d := describe(); setup.Described {
		answer(description{Process: d.Process})
	} else {
		answer(d)
	}
	environment := os.Environ()
	serve := func(within surroundings) {
		for {
			var next program
			if requests.Decode(&next) != nil {
				os.Exit(0)
			}
			if !within(func() { next.run(environment, answer) }) {
				answer(reply{Saw: "waits for ever", Misuse: true, Failed: true})
			}
		}
	}
	if serveWithClock != nil && !setup.RealClock {
		serveWithClock(serve)
	}
	sleep = nil
	serve(func(work func()) bool { work(); return true })
}

// surroundings do some work, or find that it cannot end.
type surroundings func(work func()) (ended bool)

// These are nil unless the programs have a clock of their own.
var (
	serveWithClock func(serve func(surroundings))
	sleep          func(time.Duration)
	// settle lets the goroutines that a step has started or woken go as far as they can.
	settle func()
)

type program struct {
	Steps []step
	Quick bool
}

// run answers each step, and then takes back what it can.
func (q program) run(environment []string, answer func(any)) {
	r := &run{environment: environment, quick: q.Quick}
	hurry(q.Quick)
	for i, s := range q.Steps {
		result := r.take(s)
		if !result.Misuse {
			result.Saw += r.released() + r.heard()
		}
		if !result.Misuse && (!r.quick || i == len(q.Steps)-1) {
			result.Saw += r.effects()
		}
		if !result.Misuse && r.quick && i == len(q.Steps)-1 {
			result.Inner = r.inner()
		}
		result.Saw = shortened(result.Saw + r.calledBack())
		if answer(result); result.Misuse {
			break
		}
	}
	r.restore()
	if !slices.Equal(os.Environ(), environment) {
		setEnvironment(environment)
	}
}

// take takes one step.
func (r *run) take(s step) (result reply) {
	var call func() []reflect.Value
	r.results = append(r.results, nil)
	r.reentered.Store(false)
	if r.lent.IsValid() {
		r.lent.Clear()
		r.lent = reflect.Value{}
	}
	defer func() {
		problem := recover()
		if _, isRuntimes := problem.(runtime.Error); call == nil {
			result = reply{Skipped: true}
		} else if problem != nil {
			result = reply{Saw: "panic: " + fmt.Sprint(problem), Misuse: isRuntimes || problem == errExited || strings.HasPrefix(fmt.Sprint(problem), "reflect"), Failed: true, Erred: true}
		}
		var tooLong bool
		result.Asked = takeAsked()
		if result.Hits, tooLong = takeHits(); tooLong {
			result = reply{Skipped: true, Misuse: true}
		}
	}()
	call, args := r.prepare(s)
	for i, arg := range args {
		if s.Args[i].Value.Kind != "ref" && (!s.Lends || i < len(args)-1) {
			r.watch(arg, -1-i)
		}
	}
	takeHits()
	patience := 30000 * time.Hour // That is longer than any wait of a program's.
	if s.Op == "send" {
		patience = moment
	}
	given, ended := r.within(patience, func() []reflect.Value {
		for done := 1; done < s.Times; done++ {
			call()
		}
		return call()
	})
	if !ended {
		return reply{Saw: "blocks"}
	}
	var results []reflect.Value
	for _, v := range given {
		results = append(results, held(v))
	}
	seen := showAll(results)
	if result.Saw = strings.Join(seen, ", "); len(results) == 0 {
		return reply{Saw: "nothing"}
	}
	if first := results[0]; brings(first.Type()) && !first.IsNil() && !isSignal(first) {
		result.Saw += drained(first)
	}
	last := results[len(results)-1]
	result.Erred = last.Type() == errorType && !last.IsNil()
	if result.Failed = len(results) > 1 && result.Erred || seen[0] == "nil"; !result.Failed {
		r.results[len(r.results)-1] = results
		for i, v := range results {
			r.watch(v, i)
		}
	}
	return result
}

// prepare builds a step's arguments, and panics if it cannot be taken.
func (r *run) prepare(s step) (call func() []reflect.Value, args []reflect.Value) {
	var on reflect.Value
	if s.On != nil {
		on = r.results[s.On.Step][s.On.Result]
	}
	switch s.Op {
	case "write":
		return func() []reflect.Value { return nil }, nil
	case "wait":
		if sleep == nil {
			panic("the clock is real")
		}
		span := r.build(s.Args[0].Value, reflect.TypeOf(time.Second))
		return func() []reflect.Value { sleep(time.Duration(span.Int())); return nil }, nil
	case "send":
		if sleep == nil {
			panic("the clock is real")
		}
		item := r.build(s.Args[0].Value, on.Type().Elem())
		return func() []reflect.Value { on.Send(item); return nil }, nil
	case "let":
		v := s.Args[0].Value
		built := r.build(v, knownTypes[v.Type])
		return func() []reflect.Value { return []reflect.Value{built} }, nil
	case "get":
		variable := byName[s.Name].Elem()
		return func() []reflect.Value { return []reflect.Value{variable} }, nil
	case "item":
		item := on.Index(int(s.Name[0] - '0'))
		return func() []reflect.Value { return []reflect.Value{item} }, nil
	case "set":
		var f reflect.Value
		if s.On == nil {
			f = byName[s.Name].Elem()
		} else {
			f = reflect.Indirect(on).FieldByName(s.Name)
		}
		built, was := r.build(s.Args[0].Value, f.Type()), held(f)
		r.undo = append(r.undo, func() { f.Set(was) })
		return func() []reflect.Value { f.Set(built); return nil }, nil
	case "alter":
		return func() []reflect.Value { r.alter(on, 0); return nil }, nil
	case "append":
		if on.Kind() != reflect.Slice {
			panic("no slice")
		}
		return func() []reflect.Value { r.appendTo(on); return nil }, nil
	case "scramble":
		return func() []reflect.Value { r.alter(on, 4); return nil }, nil
	}
	function := callee(on, s.Name)
	t := function.Type()
	defer func() { r.method = "" }()
	for i, arg := range s.Args {
		if methods := standInMethods[s.Name]; methods != nil {
			r.method = methods[i]
		}
		if t.IsVariadic() && i >= t.NumIn()-1 {
			args = append(args, r.build(arg.Value, t.In(t.NumIn()-1).Elem()))
		} else {
			args = append(args, r.build(arg.Value, t.In(i)))
		}
	}
	if last := t.NumIn() - 1; s.Lends && t.IsVariadic() && len(args) > last {
		r.lent = reflect.Append(reflect.MakeSlice(t.In(last), 0, len(args)-last), args[last:]...)
		args = append(args[:last], r.lent)
		return func() []reflect.Value { return function.CallSlice(args) }, args
	}
	return func() []reflect.Value { return function.Call(args) }, args
}

type methodKey struct {
	of   reflect.Type
	name string
}

// methodIndexes spares each step the search by name, which costs more than most calls.
var methodIndexes = map[methodKey]int{}

func callee(on reflect.Value, name string) reflect.Value {
	switch {
	case !on.IsValid():
		return byName[name]
	case name == "":
		return on
	case strings.Contains(name, "."):
		return reflect.ValueOf(func(a, b string) { byName[name].Call([]reflect.Value{on, reflect.ValueOf(a), reflect.ValueOf(b)}) })
	case on.Kind() != reflect.Pointer && on.Kind() != reflect.Interface:
		on = on.Addr()
	}
	key := methodKey{on.Type(), name}
	if _, isKnown := methodIndexes[key]; !isKnown {
		method, found := on.Type().MethodByName(name)
		if !found {
			panic("no such method")
		}
		methodIndexes[key] = method.Index
	}
	return on.Method(methodIndexes[key])
}
