//go:build go1.21

package godriver

import (
	"fmt"
	"reflect"
	"strings"
	"time"
)

// moment is how long a channel is given to take or bring an item.
const moment = 20 * time.Millisecond

// isSignal reports whether v is a channel that is only there to be waited on.
func isSignal(v reflect.Value) bool { return brings(v.Type()) && v.Type().Elem().Size() == 0 }

func brings(t reflect.Type) bool { return t.Kind() == reflect.Chan && t.ChanDir()&reflect.RecvDir != 0 }

func takes(t reflect.Type) bool { return t.Kind() == reflect.Chan && t.ChanDir()&reflect.SendDir != 0 }

// drained shows what a channel brings at once.
func drained(channel reflect.Value) string {
	var items []string
	for len(items) < mostItems {
		chosen, item, open := reflect.Select([]reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: channel}, {Dir: reflect.SelectRecv, Chan: reflect.ValueOf(time.After(moment))}})
		if chosen == 1 {
			break
		} else if !open {
			items = append(items, "and is closed")
			break
		}
		items = append(items, show(item))
	}
	return " with {" + strings.Join(items, ", ") + "}"
}

// channel makes an argument. One that the code can only receive from has the items and is closed. Any
// other has room to spare, and is emptied after each step.
func (r *run) channel(t reflect.Type, items []value) reflect.Value {
	const room = 8
	made := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, t.Elem()), len(items)+room)
	for i := 0; i < len(items) && brings(t); i++ {
		made.Send(r.build(items[i], t.Elem()))
	}
	if takes(t) {
		r.outlets = append(r.outlets, made)
	} else {
		made.Close()
	}
	return made
}

// heard empties the channels that the code was passed to send to, and tells what was in them.
func (r *run) heard() (told string) {
	for i, outlet := range r.outlets {
		var items []string
		for outlet.Len() > 0 && len(items) < mostItems {
			if item, isThere := outlet.TryRecv(); isThere {
				items = append(items, show(item))
			}
		}
		if items != nil {
			told += fmt.Sprintf(", and channel %d has {%s}", i+1, strings.Join(items, ", "))
		}
	}
	return told
}

// blocked is a step that goes on by itself, as if its caller had started it with `go`.
type blocked struct {
	step    int
	outcome chan outcome
}

type outcome struct {
	results []reflect.Value
	problem any
}

// within makes a call, and leaves it behind if it has not ended after some time on the programs' own clock.
func (r *run) within(patience time.Duration, call func() []reflect.Value) (_ []reflect.Value, ended bool) {
	if sleep == nil {
		return call(), true
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			o.problem = recover()
			done <- o
		}()
		o.results = call()
	}()
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case o := <-done:
		settle()
		if o.problem != nil {
			panic(o.problem)
		}
		return o.results, true
	case <-timer.C:
		r.blocked = append(r.blocked, blocked{len(r.results), done})
		return nil, false
	}
}

// released tells of the steps that were blocked, and have ended since.
func (r *run) released() (told string) {
	for _, b := range r.blocked {
		select {
		case o := <-b.outcome:
			if told += fmt.Sprintf(", and call %d ends", b.step); o.problem != nil {
				told += " in a panic"
			} else if len(o.results) > 0 {
				told += " with " + strings.Join(showAll(o.results), ", ")
			}
		default:
		}
	}
	return told
}
