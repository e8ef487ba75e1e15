//go:build go1.21

package godriver

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
)

// watched is a result or an argument that a later call may change, and how it last looked.
type watched struct {
	value reflect.Value
	seen  string
	// place counts results from 0 up, and arguments from -1 down.
	step, place int
	// isPart marks a slice that was inside that, and that a caller may still hold.
	isPart bool
}

func (r *run) watch(v reflect.Value, place int) {
	if k := v.Kind(); k <= reflect.Complex128 || k == reflect.String || k == reflect.Func {
		return
	}
	all := []reflect.Value{v}
	if place < 0 {
		all = append(all, slicesIn(v)...)
	}
	for i, v := range all {
		w := &watched{value: v, step: len(r.results) - 1, place: place, isPart: i > 0}
		if r.watched = append(r.watched, w); !r.quick {
			w.seen = show(v)
		}
	}
}

// slicesIn gives the first few of a map's, or of a struct's that is passed by its address.
func slicesIn(v reflect.Value) (inner []reflect.Value) {
	const most = 4
	switch {
	case v.Kind() == reflect.Map && v.Type().Elem().Kind() == reflect.Slice && v.Len() <= most:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(show(a), show(b)) })
		for _, key := range keys {
			inner = append(inner, v.MapIndex(key))
		}
	case v.Kind() == reflect.Pointer && v.Elem().Kind() == reflect.Struct:
		for i, s := 0, v.Elem(); i < s.NumField() && len(inner) < most; i++ {
			if f := s.Field(i); f.Kind() == reflect.Slice && f.Len() > 0 && s.Type().Field(i).IsExported() && !hidden[s.Type().Field(i).Name] {
				inner = append(inner, held(f))
			}
		}
	}
	return inner
}

func (w *watched) name(step int) string {
	switch {
	case w.isPart:
		return "a slice that was in " + (&watched{step: w.step, place: w.place}).name(step)
	case w.place >= 0:
		return fmt.Sprint("v", w.step+1, strings.Repeat("b", w.place))
	case w.step == step:
		return fmt.Sprint("argument ", -w.place)
	}
	return fmt.Sprint("argument ", -w.place, " of call ", w.step+1)
}

// effects tells what has changed that a caller holds.
func (r *run) effects() (told string) {
	for _, w := range r.watched {
		if now := show(w.value); now != w.seen {
			told, w.seen = told+", and "+w.name(len(r.results)-1)+" is now "+now, now
		}
	}
	if now := os.Environ(); !slices.Equal(now, r.environment) {
		told, r.environment = told+fmt.Sprintf(", and the environment now has %q", changedVariables(r.environment, now)), now
	}
	return told
}

// spilled tells whether a call has written to the spare room of a slice that it was passed. One that gives
// such a slice back may be meant to append.
func spilled(s step, args, results []reflect.Value) string {
	for i, arg := range args {
		if s.Args[i].Value.Kind == "ref" || arg.Kind() != reflect.Slice || slices.ContainsFunc(results, func(v reflect.Value) bool { return v.Type() == arg.Type() }) {
			continue
		}
		if spare := arg.Slice(0, arg.Cap()); arg.Cap() > arg.Len() && !spare.Index(arg.Len()).IsZero() {
			return ", and wrote past the end of an argument"
		}
	}
	return ""
}

// calledBack tells of the calls to callbacks since it was last asked.
func (r *run) calledBack() (told string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.callbacks) == 0 {
		return ""
	}
	if hidden["callback order"] {
		slices.Sort(r.callbacks)
	}
	if !hidden["callback arguments"] {
		told = strings.Join(r.callbacks, " ")
	}
	r.callbacks = nil
	return ", and called back with " + told
}
