//go:build go1.21

package godriver

import "reflect"

// alter clears a slice or a map as a caller may, and those inside it down to some depth.
func (r *run) alter(v reflect.Value, depth int) {
	switch k := v.Kind(); {
	case k == reflect.Interface:
		r.alter(v.Elem(), depth)
	case k == reflect.Pointer && depth > 0:
		r.alter(v.Elem(), depth-1)
	case k == reflect.Struct && depth > 0:
		for i := 0; i < v.NumField(); i++ {
			if v.Type().Field(i).IsExported() {
				r.alter(v.Field(i), depth-1)
			}
		}
	case k == reflect.Slice:
		kept := reflect.AppendSlice(reflect.Zero(v.Type()), v)
		for i := 0; i < v.Len() && depth > 0; i++ {
			r.alter(v.Index(i), depth-1)
		}
		v = held(v)
		r.undo = append(r.undo, func() { reflect.Copy(v, kept) })
		v.Clear()
	case k == reflect.Map:
		v = held(v)
		for _, key := range v.MapKeys() {
			key, item := key, v.MapIndex(key)
			if r.undo = append(r.undo, func() { v.SetMapIndex(key, item) }); depth > 0 {
				r.alter(item, depth-1)
			}
		}
		v.Clear()
	}
}

// appendTo shows whether the room at a slice's end is in use by something else.
func (r *run) appendTo(v reflect.Value) {
	if v.Len() < v.Cap() {
		r.alter(v.Slice(v.Len(), v.Len()+1), 0)
	}
}

// restore takes back what was altered or set, which may be a table or a default that later programs need.
func (r *run) restore() {
	for i := len(r.undo) - 1; i >= 0; i-- {
		r.undo[i]()
	}
}
