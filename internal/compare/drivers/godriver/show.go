//go:build go1.21

package godriver

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

const mostItems, deepest, lowestAddress = 200, 30, 1 << 16

var errorType = reflect.TypeOf((*error)(nil)).Elem()

// shower writes down what a caller can see of a value, as far as its budget goes.
type shower struct {
	budget int
	// around are the pointers that have led to the value in hand, and to which it may lead back.
	around []any
}

func show(v reflect.Value) string { return (&shower{budget: 2000}).show(v, 0) }

func showAll(values []reflect.Value) (all []string) {
	for _, v := range values {
		all = append(all, show(v))
	}
	return all
}

func (s *shower) show(v reflect.Value, depth int) string {
	if s.budget--; s.budget < 0 || depth > deepest {
		return "…"
	}
	switch v.Kind() {
	case reflect.Invalid:
		return "nil"
	case reflect.Interface, reflect.Pointer, reflect.Map, reflect.Slice, reflect.Func, reflect.Chan:
		if v.IsNil() {
			return "nil"
		}
	}
	if err, is := v.Interface().(error); is {
		return showError(err)
	}
	switch v.Kind() {
	case reflect.Interface:
		return s.showDynamic(v.Elem(), depth)
	case reflect.Pointer:
		return s.showPointed(v, depth)
	case reflect.Struct:
		return s.showStruct(v, depth)
	case reflect.Slice, reflect.Array, reflect.Map:
		return s.showItems(v, depth)
	case reflect.String:
		return strconv.Quote(v.String())
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		if isSignal(v) && v.Len() == 0 {
			if item, isOpen := v.TryRecv(); item.IsValid() && !isOpen {
				return "closed chan"
			}
		}
		return v.Kind().String()
	case reflect.Bool:
		return strconv.FormatBool(v.Bool())
	}
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.Kind() == reflect.Uintptr && v.Uint() >= lowestAddress:
		return "an address"
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	}
	return fmt.Sprintf("%g", v.Interface())
}

func (s *shower) showPointed(v reflect.Value, depth int) string {
	if slices.Contains(s.around, v.Interface()) {
		return "…"
	}
	s.around = append(s.around, v.Interface())
	defer func() { s.around = s.around[:len(s.around)-1] }()
	return s.show(v.Elem(), depth+1)
}

// publicName gives "" for a type that a caller cannot name, or that the change renames.
func publicName(t reflect.Type) string {
	inner := t
	if t.Kind() == reflect.Pointer {
		inner = t.Elem()
	}
	if name, _, _ := strings.Cut(inner.Name(), "["); inner.PkgPath() != "" && !slices.Contains(callersTypes, inner) && (!token.IsExported(name) || hidden[name] && isOurs(inner)) {
		return ""
	}
	return t.String()
}

func (s *shower) showDynamic(v reflect.Value, depth int) string {
	switch name := publicName(v.Type()); name {
	case "":
		return "<private>" + describeItself(v)
	case "string", "int", "bool":
		return s.show(v, depth)
	default:
		return name + "(" + s.show(v, depth+1) + ")"
	}
}

func describeItself(v reflect.Value) (text string) {
	defer func() { recover() }() // A value that is half made may have no words.
	if stringer, is := v.Interface().(fmt.Stringer); is && !hidden["own words"] {
		return "(" + strconv.Quote(stringer.String()) + ")"
	}
	return ""
}

func (s *shower) showStruct(v reflect.Value, depth int) string {
	t := v.Type()
	if moment, is := v.Interface().(time.Time); is {
		return moment.Format(time.RFC3339Nano + " MST")
	}
	if !v.CanAddr() {
		v = held(v)
	}
	var fields []string
	isOpaque := false
	for i := 0; i < t.NumField(); i++ {
		if f := t.Field(i); !isVisible(t, f) {
			isOpaque = true
		} else if !hidden[f.Name] && !v.Field(i).IsZero() {
			fields = append(fields, f.Name+": "+s.show(opened(v.Field(i)), depth+1))
		}
	}
	if bearer, is := v.Addr().Interface().(interface{ Context() context.Context }); is && t.PkgPath() == "net/http" && strings.Contains(fmt.Sprint(bearer.Context()), "WithValue") {
		fields = append(fields, "values in its context")
	}
	if isOpaque {
		return "{" + strings.Join(fields, ", ") + "}" + describeItself(v.Addr())
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func (s *shower) showItems(v reflect.Value, depth int) string {
	var items []string
	switch {
	case v.Kind() == reflect.Map:
		// Each has a budget of its own, since their order is by chance.
		each := s.budget / max(v.Len(), 1)
		for pair := v.MapRange(); pair.Next() && v.Len() <= 10*mostItems; {
			own := shower{each, s.around}
			items = append(items, show(pair.Key())+": "+own.show(pair.Value(), depth+1))
			s.budget -= each - max(own.budget, 0)
		}
		sort.Strings(items)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return "[]byte(" + shortened(strconv.Quote(string(v.Bytes()))) + ")"
	default:
		for i := 0; i < min(v.Len(), mostItems); i++ {
			items = append(items, s.show(v.Index(i), depth+1))
		}
	}
	if v.Len() > len(items) {
		items = append(items, fmt.Sprint("… ", v.Len(), " in all"))
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func shortened(text string) string {
	const most = 20000
	if len(text) > most {
		return fmt.Sprint(text[:most], "… ", len(text), " bytes")
	}
	return text
}

// showError gives its text, and what errors.Is and errors.As can find in it.
func showError(err error) (text string) {
	defer func() { recover() }() // A nil pointer in an interface has no text.
	text = "error"
	text += " " + strconv.Quote(err.Error())
	if _, formats := err.(fmt.Formatter); formats {
		for _, verb := range []string{"%+v", "%+s", "%s"} {
			// A stack trace is no behaviour.
			if long := fmt.Sprintf(verb, err); long != err.Error() && !strings.Contains(long, ".go:") {
				text += " or for " + verb + " " + strconv.Quote(long)
			}
		}
	}
	for inner, depth := err, 0; inner != nil && depth < deepest; inner, depth = errors.Unwrap(inner), depth+1 {
		if name := publicName(reflect.TypeOf(inner)); name != "" {
			text += relation(depth == 0, " of type ") + name
		}
	}
	for _, n := range named {
		if n.op != "get" || hidden[n.name] {
			continue
		}
		if known, is := n.value.Elem().Interface().(error); is && errors.Is(err, known) {
			text += relation(reflect.TypeOf(err).Comparable() && err == known, " that is ") + n.name
		}
	}
	return text
}

func relation(isDirect bool, direct string) string {
	if isDirect {
		return direct
	}
	return " wrapping "
}

// held gives a copy that has an address.
func held(v reflect.Value) reflect.Value {
	place := reflect.New(v.Type()).Elem()
	place.Set(v)
	return place
}
