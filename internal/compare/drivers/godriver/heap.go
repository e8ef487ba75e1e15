//go:build go1.21

package godriver

import (
	"os"
	"reflect"
	"syscall"
)

// From Go 1.26 the heap begins at random, so an address has fewer digits in some processes. That shows in
// whatever prints one and measures the text. Such a process starts anew, before any of the project's code runs.
func init() {
	const variable, mostTries, shortest = "COMPARE_DRIVER_STARTS", 10, 1 << 44
	tries := os.Getenv(variable)
	os.Unsetenv(variable)
	address := uint64(reflect.ValueOf(onHeap).Pointer())
	if isFixed := address>>32 == 0xc0 || address>>32 == 0x40; address < shortest && !isFixed && len(tries) < mostTries {
		syscall.Exec(os.Args[0], os.Args, append(os.Environ(), variable+"="+tries+"."))
	}
}

var onHeap = make(chan bool)
