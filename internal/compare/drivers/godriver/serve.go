//go:build go1.21

// Package godriver is built into the code under comparison, by the project's own toolchain.
// It describes what can be called, and then runs the programs that it reads.
package godriver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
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
		Paths, Hidden []string
		// Tree has the files that the tests read.
		Tree                                string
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
	Op, Name      string
	On            *value
	Args          []argument
	Times         int
	Counts, Lends bool
	// Test is the number of the one to rerun, and Dir where it is in the tree.
	Test struct {
		Number int
		Dir    string
	}
}

type argument struct {
	Value   value
	Keyword string
}

// rerun is nil unless the program has the project's tests in it.
var rerun func(s step) reply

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
	SetCommandLine()
	for i, s := range q.Steps {
		if s.Op == "rerun" {
			answer(rerun(s))
			continue
		}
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
