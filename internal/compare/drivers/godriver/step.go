//go:build go1.21

package godriver

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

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
		for left := s.Times - 1; left > 0; left-- {
			earlier := call
			if s.Counts {
				earlier, _ = r.prepare(counted(s, left))
			}
			earlier()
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
	seen, spill := showAll(results), spilled(s, args, results)
	if result.Saw = strings.Join(seen, ", ") + spill; len(results) == 0 {
		return reply{Saw: "nothing" + spill}
	}
	if first := results[0]; brings(first.Type()) && !first.IsNil() && !isSignal(first) {
		result.Saw += drained(first)
	}
	last := results[len(results)-1]
	result.Erred = last.Type() == errorType && !last.IsNil()
	if result.Failed = len(results) > 1 && result.Erred || seen[0] == "nil" && s.Op != "let"; !result.Failed {
		r.results[len(r.results)-1] = results
		for i, v := range results {
			r.watch(v, i)
		}
	}
	return result
}

func counted(s step, count int) step {
	s.Args = slices.Clone(s.Args)
	for i := range s.Args {
		switch v := &s.Args[i].Value; v.Kind {
		case "int":
			n, _ := strconv.Atoi(v.Text)
			v.Text = strconv.Itoa(n + count)
		case "text", "bytes":
			v.Text += strconv.Itoa(count)
		}
	}
	return s
}

// prepare builds a step's arguments, and panics if it cannot be taken.
func (r *run) prepare(s step) (call func() []reflect.Value, args []reflect.Value) {
	var on reflect.Value
	if s.On != nil {
		on = r.results[s.On.Step][s.On.Result]
	}
	if sleep == nil && (s.Op == "wait" || s.Op == "send") {
		panic("the clock is real")
	}
	switch s.Op {
	case "write":
		return func() []reflect.Value { return nil }, nil
	case "wait":
		span := r.build(s.Args[0].Value, reflect.TypeOf(time.Second))
		return func() []reflect.Value { sleep(time.Duration(span.Int())); return nil }, nil
	case "send":
		item := r.build(s.Args[0].Value, on.Type().Elem())
		return func() []reflect.Value { on.Send(item); return nil }, nil
	case "let":
		v := s.Args[0].Value
		t := knownTypes[v.Type]
		if t == nil {
			t = reflect.PointerTo(knownTypes[strings.TrimPrefix(v.Type, "*")])
		}
		built := r.build(v, t)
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
