//go:build go1.21

package godriver

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

type value struct {
	Kind   string  `json:"kind"`
	Text   string  `json:"text"`
	Type   string  `json:"type,omitempty"`
	Keys   []value `json:"keys,omitempty"`
	Items  []value `json:"items,omitempty"`
	Step   int     `json:"step,omitempty"`
	Result int     `json:"result,omitempty"`
}

// run is one program under way.
type run struct {
	// lent is the slice that the last step spread over its variadic parameter, if it did.
	lent          reflect.Value
	madeCallbacks atomic.Int32
	// results are those of each step, or nil for one that failed.
	results [][]reflect.Value
	watched []*watched
	quick   bool
	mutex   sync.Mutex
	// callbacks tells of the calls that the step in hand made to them.
	callbacks []string
	reentered atomic.Bool
	undo      []func()
	// method is that of a stand-in which the callback in hand is for, or "".
	method string
	// outlets are the channels that the code was passed to send to.
	outlets []reflect.Value
	blocked []blocked
	// environment is the process's, as it last looked.
	environment []string
}

var naturalTypes = map[string]any{"bool": false, "int": 0, "float": 0.0, "text": "", "bytes": []byte{}, "list": []any{}, "map": map[string]any{}}

// build panics if v cannot be of type t.
func (r *run) build(v value, t reflect.Type) reflect.Value {
	out := reflect.New(t).Elem()
	switch {
	case v.Kind == "null":
	case v.Kind == "ref":
		out.Set(fitted(r.results[v.Step][v.Result], t))
	case v.Kind == "name":
		out.Set(fitted(byName[v.Text].Elem(), t))
	case t.Kind() == reflect.Pointer:
		out.Set(r.build(v, t.Elem()).Addr())
	case t.Kind() == reflect.Interface && knownTypes[v.Type] != nil:
		out.Set(r.build(v, knownTypes[v.Type]))
	case t.Kind() == reflect.Interface:
		out.Set(r.build(v, reflect.TypeOf(naturalTypes[v.Kind])))
	case t.Kind() == reflect.Chan:
		out.Set(r.channel(t, v.Items))
	case v.Kind == "func":
		out.Set(reflect.MakeFunc(t, r.callback(v, t)))
	default:
		r.fill(out, v)
	}
	return out
}

// fitted takes or follows a pointer where that makes v fit.
func fitted(v reflect.Value, t reflect.Type) reflect.Value {
	switch {
	case t.Kind() == reflect.Interface && slices.Contains(callersTypes, v.Type()) && reflect.PointerTo(v.Type()).NumMethod() > v.NumMethod():
		return v.Addr()
	case v.Type().AssignableTo(t):
		return v
	case v.Kind() == reflect.Pointer:
		return v.Elem()
	}
	return v.Addr()
}

func (r *run) fill(out reflect.Value, v value) {
	switch t := out.Type(); {
	case v.Kind == "bool":
		out.SetBool(v.Text == "true")
	case out.CanInt():
		n, _ := strconv.ParseInt(v.Text, 10, t.Bits())
		out.SetInt(n)
	case out.CanUint():
		n, _ := strconv.ParseUint(v.Text, 10, t.Bits())
		out.SetUint(n)
	case out.CanFloat():
		f, _ := strconv.ParseFloat(v.Text, 64)
		out.SetFloat(f)
	case v.Kind == "text":
		out.SetString(string(rawBytes(v.Text)))
	case v.Kind == "bytes":
		raw := rawBytes(v.Text)
		out.SetBytes(append(make([]byte, 0, len(raw)+int(crc32.ChecksumIEEE(raw)%2)*16), raw...))
	case v.Kind == "list":
		if t.Kind() == reflect.Slice {
			// Spare room shows an append that writes into the caller's array.
			out.Set(reflect.MakeSlice(t, len(v.Items), len(v.Items)+len(v.Items)%2*4))
		}
		for i, item := range v.Items {
			out.Index(i).Set(r.build(item, t.Elem()))
		}
		if t.Elem().Kind() == reflect.Slice && len(v.Items)%2 == 0 {
			cutFromOne(out)
		}
	case v.Kind == "map":
		out.Set(reflect.MakeMap(t))
		for i, item := range v.Items {
			out.SetMapIndex(r.build(v.Keys[i], t.Key()), r.build(item, t.Elem()))
		}
	default:
		for i, item := range v.Items {
			f := opened(out.FieldByName(v.Keys[i].Text))
			f.Set(r.build(item, f.Type()))
		}
	}
}

// cutFromOne lays rows side by side in one array, as a caller who slices has them.
func cutFromOne(rows reflect.Value) {
	whole, start := reflect.Zero(rows.Type().Elem()), 0
	for i := 0; i < rows.Len(); i++ {
		whole = reflect.AppendSlice(whole, rows.Index(i))
	}
	for i := 0; i < rows.Len(); i++ {
		if row := rows.Index(i); row.Len() > 0 {
			row.Set(whole.Slice3(start, start+row.Len(), whole.Len()))
			start += row.Len()
		}
	}
}

// opened gives access to a field that may be private.
func opened(f reflect.Value) reflect.Value {
	return reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem()
}

// rawBytes undoes the stand-ins for bytes that are no UTF-8.
func rawBytes(text string) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range text {
		if r >= 0xf780 && r <= 0xf7ff {
			out = append(out, byte(r))
		} else {
			out = append(out, string(r)...)
		}
	}
	return out[:len(out):len(out)]
}

func (r *run) callback(v value, t reflect.Type) func([]reflect.Value) []reflect.Value {
	var table []reflect.Value
	for i, item := range v.Items {
		table = append(table, r.build(item, t.Out(i%t.NumOut())))
	}
	// How often a method is asked something is no behaviour.
	label := r.method
	onlyAnswers := label != "" && t.NumOut() > 0 && (t.Out(0) != errorType || label == "Unwrap" || label == "Cause" || label == "Err")
	if number := r.madeCallbacks.Add(1); number > 1 && label == "" {
		label = fmt.Sprint("#", number)
	}
	return func(args []reflect.Value) []reflect.Value {
		if v.Text == "order" {
			order := compare(args[0], args[1])
			if t.Out(0).Kind() == reflect.Bool {
				return []reflect.Value{reflect.ValueOf(order < 0).Convert(t.Out(0))}
			}
			return []reflect.Value{reflect.ValueOf(order).Convert(t.Out(0))}
		}
		told := strings.Join(showAll(args), ", ")
		if !onlyAnswers {
			r.tell(label + "(" + told + ")")
			r.callFromInside(v.Keys, args)
		}
		if t.NumOut() == 0 {
			return nil
		}
		row := int(crc32.ChecksumIEEE([]byte(told))>>4) % (len(table) / t.NumOut())
		results := append([]reflect.Value{}, table[row*t.NumOut():(row+1)*t.NumOut()]...)
		if v.Text == "same" {
			results[0] = args[0]
		}
		return results
	}
}

func (r *run) tell(what string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.callbacks) < mostItems {
		r.callbacks = append(r.callbacks, what)
	}
}

// callFromInside has a callback call a method of its last argument's, one of another object's, or none.
func (r *run) callFromInside(call []value, args []reflect.Value) {
	if len(call) == 1 && !args[len(args)-1].IsNil() && !r.reentered.Swap(true) {
		r.tell("[which got " + strings.Join(showAll(callee(args[len(args)-1], call[0].Text).Call(nil)), ", ") + "]")
	} else if len(call) > 1 {
		r.reenter(call)
	}
}

// reenter calls a method from inside a callback, once in each step.
func (r *run) reenter(call []value) {
	if on := call[0]; on.Step >= len(r.results) || r.results[on.Step] == nil || r.reentered.Swap(true) {
		return
	}
	s := step{Op: "call", On: &call[0], Name: call[1].Text}
	for _, arg := range call[2:] {
		s.Args = append(s.Args, argument{Value: arg})
	}
	take, _ := r.prepare(s)
	r.tell("[which got " + strings.Join(showAll(take()), ", ") + "]")
}

// compare is coarse, so that values which differ may tie, and stability shows.
func compare(a, b reflect.Value) int {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int()/2, b.Int()/2)
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	}
	return cmp.Compare(len(show(a)), len(show(b)))
}
