//go:build go1.25

package godriver

import (
	"testing"
	"testing/synctest"
	"time"
)

// This file is built in only for a package that reads the clock, or works with goroutines. Each program then runs in a bubble,
// whose time passes only while all in it wait.
func init() {
	sleep, settle = time.Sleep, synctest.Wait
	serveWithClock = func(serve func(surroundings)) {
		// Only a test may make a bubble.
		testing.Main(func(string, string) (bool, error) { return true, nil }, []testing.InternalTest{{Name: "calls", F: func(t *testing.T) {
			serve(func(work func()) bool { return inBubble(t, work) })
		}}}, nil, nil)
	}
}

// inBubble does not wait for the goroutines that the work leaves behind.
func inBubble(t *testing.T, work func()) (ended bool) {
	outcome := make(chan bool, 2)
	go func() {
		defer func() {
			recover() // A bubble panics once all in it wait for ever.
			outcome <- false
		}()
		synctest.Test(t, func(*testing.T) {
			time.Sleep(time.Until(time.Unix(1_700_000_000, 250_123_456)))
			work()
			outcome <- true
		})
	}()
	return <-outcome
}
