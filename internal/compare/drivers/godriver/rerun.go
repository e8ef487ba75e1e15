//go:build go1.21

package godriver

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// This file is built in with the project's tests, which are rewritten to call it.

var (
	tests  = map[int]func(*T){}
	setUps []func()
)

// Test registers one.
func Test(number int, test func(*T)) { tests[number] = test }

// SetUp registers what the tests' init functions do.
func SetUp(work func()) { setUps = append(setUps, work) }

// taken is the rerun in hand.
var taken struct {
	sync.Mutex
	// inputs has the values that differ from the test's own, by their keywords, and asked those that it has read.
	inputs map[string]value
	asked  map[string]bool
	looks  []look
	// erred says that the last call gave an error, or nil.
	erred bool
	// ending is "" unless it has panicked.
	ending string
	// verdicts counts those that it has gone on after, and dirs its temporary ones.
	verdicts, dirs int
}

type look struct {
	spot int
	saw  string
}

const mostLooks, mostVerdicts = 300, 100

func locked(work func()) {
	taken.Lock()
	defer taken.Unlock()
	work()
}

func init() {
	rerun = func(s step) (result reply) {
		if work, err := os.Getwd(); err == nil && setup.Tree != "" && os.Chdir(filepath.Join(setup.Tree, s.Test.Dir)) == nil {
			defer os.Chdir(work)
		}
		start(nil)
		setUpOnce()
		start(s.Args)
		takeHits()
		new(T).Run("", tests[s.Test.Number])
		if sleep != nil {
			settle()
		}
		hits, tooLong := takeHits()
		if tooLong {
			return reply{Skipped: true, Misuse: true}
		}
		locked(func() { result = account(hits) })
		return result
	}
}

var setUpOnce = sync.OnceFunc(func() {
	testing.Init()
	flag.CommandLine.Parse([]string{"-test.short"})
	for _, work := range setUps {
		work := work
		new(T).Run("", func(*T) { work() })
	}
})

func start(args []argument) {
	locked(func() {
		taken.inputs, taken.asked, taken.looks, taken.erred, taken.ending, taken.verdicts, taken.dirs = map[string]value{}, map[string]bool{}, nil, false, "", 0, 0
		for _, a := range args {
			taken.inputs[a.Keyword] = a.Value
		}
	})
}

// account has a line for each look, and one for the end. Goroutines may come to their spots in any order.
func account(hits string) reply {
	var saw strings.Builder
	slices.SortStableFunc(taken.looks, func(a, b look) int { return a.spot - b.spot })
	for _, l := range taken.looks {
		fmt.Fprintln(&saw, l.spot, l.saw)
	}
	result := reply{Saw: saw.String() + "-1 " + taken.ending, Hits: hits, Erred: taken.ending != ""}
	if taken.ending == "" {
		result.Saw += "no panic"
	}
	for keyword := range taken.asked {
		result.Asked = append(result.Asked, keyword)
	}
	return result
}

func given(keyword string) (v value, isGiven bool) {
	taken.Lock()
	defer taken.Unlock()
	v, isGiven = taken.inputs[keyword]
	taken.asked[keyword] = true
	return v, isGiven
}

// Input gives a constant of a test's, or the value in its place.
//
//go:noinline
func Input[C any](number int, constant C) C {
	if v, isGiven := given(strconv.Itoa(number)); isGiven {
		new(run).fill(reflect.ValueOf(&constant).Elem(), v)
	}
	return constant
}

// HasRow reports whether a table is to have one.
func HasRow(table, row int) bool { return Input(table, row) == row }

// ReadFile stands in for os.ReadFile, and makes the content an input.
func ReadFile(real func(string) ([]byte, error)) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		if v, isGiven := given("file " + name); isGiven {
			return rawBytes(v.Text), nil
		}
		return real(name)
	}
}

// Mute stands in for a function that prints.
func Mute[F any](print F) F {
	t := reflect.TypeOf(print)
	return reflect.MakeFunc(t, func([]reflect.Value) (results []reflect.Value) {
		for i := 0; i < t.NumOut(); i++ {
			results = append(results, reflect.Zero(t.Out(i)))
		}
		return results
	}).Interface().(F)
}

// Look notes what some pointers lead to.
func Look(spot int, pointers ...any) {
	isFull := false
	if locked(func() { isFull = len(taken.looks) >= mostLooks || taken.ending != "" }); isFull {
		return
	}
	var seen []string
	for _, pointer := range pointers {
		seen = append(seen, shortened(show(reflect.ValueOf(pointer).Elem())))
	}
	locked(func() {
		taken.looks = append(taken.looks, look{spot, strings.ReplaceAll(strings.Join(seen, ", "), "\n", " ")})
	})
}

func lookAtResults(spot int, pointers ...any) {
	first, last := reflect.ValueOf(pointers[0]).Elem(), reflect.ValueOf(pointers[len(pointers)-1]).Elem()
	locked(func() {
		taken.erred = last.Type() == errorType && !last.IsNil() || first.Kind() == reflect.Pointer && first.IsNil()
	})
	Look(spot, pointers...)
}

// These hold a call's results until At hands them on.
type (
	one[A any]    struct{ a A }
	two[A, B any] struct {
		a A
		b B
	}
	three[A, B, C any] struct {
		a A
		b B
		c C
	}
)

func One[A any](a A) one[A]                           { return one[A]{a} }
func Two[A, B any](a A, b B) two[A, B]                { return two[A, B]{a, b} }
func Three[A, B, C any](a A, b B, c C) three[A, B, C] { return three[A, B, C]{a, b, c} }

//go:noinline
func (r one[A]) At(spot int) A {
	lookAtResults(spot, &r.a)
	return r.a
}

//go:noinline
func (r two[A, B]) At(spot int) (A, B) {
	lookAtResults(spot, &r.a, &r.b)
	return r.a, r.b
}

//go:noinline
func (r three[A, B, C]) At(spot int) (A, B, C) {
	lookAtResults(spot, &r.a, &r.b, &r.c)
	return r.a, r.b, r.c
}
