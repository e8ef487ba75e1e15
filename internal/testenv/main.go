// Package testenv builds what end-to-end tests run in: the binary, stubs of the
// agent CLIs, and scratch repositories.
package testenv

import (
	_ "embed"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
)

//go:embed stubs/stub.sh
var stub []byte

// binDir holds the binary and the stubs.
var binDir string

// Root is the root of the module's source.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Testdata gives a path under the top-level testdata directory.
func Testdata(elem ...string) string {
	return filepath.Join(append([]string{Root(), "testdata"}, elem...)...)
}

// Binary is the path of the program under test.
func Binary() string { return filepath.Join(binDir, "continuous-refactoring") }

// plainDir holds the program without the race detector.
func plainDir() string {
	if race() {
		return filepath.Join(binDir, "plain")
	}
	return binDir
}

// Main builds the binary, with the race detector if the tests have it, and runs
// the tests. The stubs are written first: running a file that a parallel test
// is writing fails with ETXTBSY.
//
// With -short, none of that happens: only the packages' own tests run then.
func Main(m *testing.M) {
	if flag.Parse(); testing.Short() {
		return
	}
	var err error
	if binDir, err = os.MkdirTemp("", "continuous-refactoring-test-"); err == nil {
		defer os.RemoveAll(binDir)
		err = install()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

func install() error {
	for _, name := range []string{"codex", "claude", "opencode"} {
		if err := os.WriteFile(filepath.Join(binDir, name), stub, 0o755); err != nil {
			return err
		}
	}
	if err := build(Binary(), race()); err != nil || !race() {
		return err
	}
	return build(filepath.Join(plainDir(), "continuous-refactoring"), false)
}

func build(path string, withRace bool) error {
	cmd := exec.Command("go", "build", "-buildvcs=false", fmt.Sprintf("-race=%t", withRace), "-o", path, ".")
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// race reports whether the tests, and so the binary, have the race detector.
func race() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
