//go:build go1.21

package godriver

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// T stands in for testing.T. With other inputs a test's expectations are wrong, so it goes on after them.
type T struct {
	testing.TB
	name     string
	cleanups []func()
}

// Run runs a test to its end, even one that asks to be parallel. After a panic it runs no other.
func (t *T) Run(name string, test func(*T)) bool {
	inner, done, hasEnded := &T{name: filepath.Join(t.name, name)}, make(chan bool), false
	if locked(func() { hasEnded = taken.ending != "" }); hasEnded {
		return false
	}
	go func() {
		defer close(done)
		defer notePanic()
		defer inner.cleanUp()
		defer notePanic()
		test(inner)
	}()
	<-done
	return true
}

func notePanic() {
	if problem := recover(); problem != nil {
		ending := fmt.Sprintf("panic: %q", fmt.Sprint(problem))
		if _, isRuntimes := problem.(runtime.Error); isRuntimes || problem == errExited {
			ending = fmt.Sprint("crash: ", problem)
		}
		locked(func() {
			if taken.ending == "" {
				taken.ending = ending
			}
		})
	}
}

func (t *T) cleanUp() {
	for _, cleanup := range t.cleanups {
		defer cleanup()
	}
}

// Fail ends the test if it has nothing to go on with, or seems to go round for ever.
func (t *T) Fail() {
	ends := false
	locked(func() {
		taken.verdicts++
		ends = taken.erred || taken.verdicts > mostVerdicts
	})
	if ends {
		runtime.Goexit()
	}
}

// Verdict stands in for a library's assertion.
func Verdict(expectsSuccess bool, _ ...any) {
	if expectsSuccess {
		new(T).Fail()
	}
}

func (t *T) FailNow()              { t.Fail() }
func (t *T) Error(...any)          { t.Fail() }
func (t *T) Errorf(string, ...any) { t.Fail() }
func (t *T) Fatal(...any)          { t.Fail() }
func (t *T) Fatalf(string, ...any) { t.Fail() }
func (t *T) SkipNow()              { runtime.Goexit() }
func (t *T) Skip(...any)           { t.SkipNow() }
func (t *T) Skipf(string, ...any)  { t.SkipNow() }
func (t *T) Failed() bool          { return false }
func (t *T) Skipped() bool         { return false }
func (t *T) Name() string          { return t.name }
func (t *T) Output() io.Writer     { return io.Discard }
func (t *T) Log(...any)            {}
func (t *T) Logf(string, ...any)   {}
func (t *T) Helper()               {}
func (t *T) Parallel()             {}

func (t *T) Deadline() (time.Time, bool) { return time.Time{}, false }

func (t *T) Cleanup(cleanup func()) { locked(func() { t.cleanups = append(t.cleanups, cleanup) }) }

// Setenv leaves it to the end of the program to take that back.
func (t *T) Setenv(name, content string) { os.Setenv(name, content) }

func (t *T) Chdir(dir string) {
	before, _ := os.Getwd()
	t.Cleanup(func() { os.Chdir(before) })
	os.Chdir(dir)
}

func (t *T) Context() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	return ctx
}

// TempDir has the same name on both sides.
func (t *T) TempDir() (dir string) {
	locked(func() {
		taken.dirs++
		dir = filepath.Join(workDir, fmt.Sprint("temp", taken.dirs))
	})
	t.Cleanup(func() { os.RemoveAll(dir) })
	os.Mkdir(dir, 0o700)
	return dir
}

var workDir = os.TempDir()
