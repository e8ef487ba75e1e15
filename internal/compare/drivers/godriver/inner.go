//go:build go1.21

package godriver

import (
	"math"
	"reflect"
	"slices"
	"strings"
)

// digest sums up values with their private fields. Its budget bounds the work.
type digest struct {
	sum     uint32
	budget  int
	visited map[uintptr]bool
}

// inner gives a digest of the program's objects.
func (r *run) inner() uint32 {
	d := digest{budget: 600, visited: map[uintptr]bool{}}
	for _, w := range r.watched {
		if w.place >= 0 && w.value.Kind() != reflect.Slice {
			d.add(w.value)
		}
	}
	return d.sum
}

func (d *digest) mix(n uint64) { d.sum = (d.sum ^ uint32(n) ^ uint32(n>>32)) * 16777619 }

func (d *digest) add(v reflect.Value) {
	if d.budget--; d.budget < 0 {
		return
	}
	switch k := v.Kind(); {
	case k == reflect.Bool && v.Bool():
		d.mix(1)
	case v.CanInt():
		d.mix(uint64(v.Int()))
	case v.CanUint() && k != reflect.Uintptr:
		d.mix(v.Uint())
	case v.CanFloat():
		d.mix(math.Float64bits(v.Float()))
	case k == reflect.String:
		for _, r := range v.String() {
			d.mix(uint64(r))
		}
	case k == reflect.Pointer && !d.visited[v.Pointer()]:
		d.visited[v.Pointer()] = true
		d.add(v.Elem())
	case k == reflect.Interface:
		d.add(v.Elem())
	case k == reflect.Slice || k == reflect.Array:
		for i := 0; i < v.Len() && d.budget > 0; i++ {
			d.add(v.Index(i))
		}
	case k == reflect.Map:
		d.addMap(v)
	case k == reflect.Struct:
		for _, i := range stateOf(v.Type()) {
			d.add(v.Field(i))
		}
	}
	d.mix(2)
}

// addMap goes by the digests of the keys, since a map's own order is by chance.
func (d *digest) addMap(v reflect.Value) {
	type pair struct {
		key  uint32
		item reflect.Value
	}
	var pairs []pair
	for next := v.MapRange(); v.Len() <= d.budget && next.Next(); {
		key := digest{budget: 20, visited: map[uintptr]bool{}}
		key.add(next.Key())
		pairs = append(pairs, pair{key.sum, next.Value()})
	}
	slices.SortFunc(pairs, func(a, b pair) int { return int(int64(a.key) - int64(b.key)) })
	for _, p := range pairs {
		d.mix(uint64(p.key))
		d.add(p.item)
	}
}

var stateFields = map[reflect.Type][]int{}

// stateOf gives the fields that both sides have. Other packages' types hold locks and times, but
// for the containers.
func stateOf(t reflect.Type) []int {
	fields, isKnown := stateFields[t]
	if isKnown {
		return fields
	}
	holdsState := isOurs(t) || t.PkgPath() == "" || t.PkgPath() == "bytes" || strings.HasPrefix(t.PkgPath(), "container/")
	for i := 0; holdsState && i < t.NumField(); i++ {
		if !hidden[t.Field(i).Name] {
			fields = append(fields, i)
		}
	}
	stateFields[t] = fields
	return fields
}
