// Command gotest stands in for `go test`. It runs that with -json, notes how each
// test fared, and prints what would have been printed. The project's toolchain
// builds it, so it keeps to Go 1.18.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

type plan struct {
	Root, Records, Overlay string
	Fresh, Forgive         bool
	Probes                 int
	Files                  []struct{ Path string }
}

// command is a command line of `go test`, by its parts.
type command struct {
	program, dir    string
	flags, packages []string
	// tail is what goes to the test binary unread.
	tail []string
	// set has the flags that are on, those of GOFLAGS included.
	set     map[string]bool
	goFlags string
	fate    fate
}

var switches = strings.Fields(`a n x v c i h help race msan asan cover work trimpath modcacherw linkshared buildvcs json short failfast benchmem fullpath artifacts`)

func parse(program string, args []string) *command {
	c := &command{program: program, set: map[string]bool{}}
	if args[0] == "-C" {
		c.dir, args = args[1], args[2:]
	}
	for args = args[1:]; len(args) > 0 && c.tail == nil; args = args[1:] {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimLeft(args[0], "-"), "test."), "=")
		if !hasValue && args[0] != name && !contains(switches, name) && len(args) > 1 && !strings.HasPrefix(args[1], "-") && name != "args" && name != "" {
			value, args[1] = args[1], args[0]+"="+args[1]
			args = args[1:]
		}
		switch {
		case !strings.HasPrefix(args[0], "-"):
			c.packages = append(c.packages, args[0])
		case name == "args" || name == "":
			c.tail = args
		case name == "C":
			c.dir = value
		default:
			c.flags, c.set[name] = append(c.flags, args[0]), value != "false"
		}
	}
	c.goFlags = strings.TrimSpace(c.output("env", "GOFLAGS"))
	for _, flag := range strings.Fields(c.goFlags) {
		name, value, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if _, given := c.set[name]; !given {
			c.set[name] = value != "false"
		}
	}
	return c
}

func contains(list []string, item string) bool {
	for _, other := range list {
		if other == item {
			return true
		}
	}
	return false
}

func (c *command) goCommand(args ...string) *exec.Cmd {
	cmd := exec.Command(c.program, args...)
	cmd.Dir = c.dir
	return cmd
}

func (c *command) output(args ...string) string {
	out, _ := c.goCommand(args...).Output()
	return string(out)
}

func main() {
	program, args := os.Args[1], os.Args[2:]
	var p plan
	encoded, err := os.ReadFile(os.Getenv("CONTINUOUS_REFACTORING_PLAN"))
	c := parse(program, append([]string{}, args...))
	runsNoTests := c.set["c"] || c.set["n"] || c.set["h"] || c.set["help"] || c.set["list"] || c.set["fuzz"]
	if err != nil || json.Unmarshal(encoded, &p) != nil || runsNoTests || os.Getenv("CONTINUOUS_REFACTORING_IN_TESTS") != "" {
		syscall.Exec(program, append([]string{program}, args...), os.Environ())
		os.Exit(127)
	}
	os.Setenv("CONTINUOUS_REFACTORING_IN_TESTS", "1")
	tested, err := c.list(p, withJSON(args, p.Fresh))
	var exit *exec.ExitError
	if errors.As(err, &exit) && exit.ExitCode() == 1 && p.Forgive && !c.set["failfast"] && c.fate.onlyTestsFailed() {
		if err = nil; c.set["skip"] {
			return
		}
		// What only a failing test reaches is not tested.
		c.flags = append(c.flags, "-skip=^("+strings.Join(c.fate.failedTests, "|")+")$")
	}
	switch {
	case errors.As(err, &exit) && exit.ExitCode() > 0:
		os.Exit(exit.ExitCode())
	case err != nil:
		os.Stderr.WriteString(err.Error() + "\n")
		os.Exit(1)
	case p.Overlay != "" && !c.set["overlay"]:
		c.reach(p, tested)
	}
}

// withJSON changes nothing else, so that a flag that parse misread does no harm.
func withJSON(args []string, fresh bool) []string {
	at, added := 1, []string{"-json"}
	if len(args) > 2 && (args[0] == "-C" || args[1] == "-C") {
		at = 3
	} else if len(args) > 1 && strings.HasPrefix(args[1], "-C=") {
		at = 2
	}
	if fresh {
		added = append(added, "-count=1")
	}
	return append(append(args[:at:at], added...), args[at:]...)
}

type test struct {
	Language string `json:"language"`
	File     string `json:"file"`
	Name     string `json:"name"`
	Case     string `json:"case"`
}

type record struct {
	Test   test   `json:"test"`
	Status string `json:"status"`
}

var statuses = map[string]string{"pass": "passed", "fail": "failed", "skip": "skipped"}

// list runs the tests, and gives the import path of each directory that has any.
func (c *command) list(p plan, args []string) (tested map[string]string, err error) {
	cmd := exec.Command(c.program, args...)
	cmd.Stdin, cmd.Stderr = os.Stdin, os.Stderr
	stream, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	var records bytes.Buffer
	screen := renderer{out: os.Stdout, verbose: c.set["v"], local: len(c.packages) == 0 || c.set["bench"], held: map[string][]event{}}
	dirOf, lines := c.directories(), bufio.NewReader(stream)
	tested = map[string]string{}
	for {
		line, err := lines.ReadBytes('\n')
		var e event
		if json.Unmarshal(line, &e) != nil || c.set["json"] {
			os.Stdout.Write(line)
		} else {
			screen.show(e)
		}
		c.fate.follow(e, line)
		if status := statuses[e.Action]; status != "" && e.Test != "" && !strings.HasPrefix(e.Test, "Benchmark") {
			name, subtest, _ := strings.Cut(e.Test, "/")
			tested[dirOf(e.Package)] = e.Package
			json.NewEncoder(&records).Encode(record{test{"Go", dirOf(e.Package), name, subtest}, status})
		}
		if err != nil {
			break
		}
	}
	screen.flush()
	if file, err := os.OpenFile(p.Records, os.O_WRONLY|os.O_APPEND, 0); err == nil {
		io.Copy(file, &records)
		file.Close()
	}
	return tested, cmd.Wait()
}

// directories gives a way to find a package's by its import path.
func (c *command) directories() func(string) string {
	modules := map[string]string{}
	modules["command-line-arguments"], _ = filepath.Abs(c.dir)
	for _, line := range strings.Split(c.output("list", "-m", "-f", "{{.Path}} {{.Dir}}"), "\n") {
		if module, dir, _ := strings.Cut(line, " "); dir != "" {
			modules[module] = dir
		}
	}
	return func(importPath string) string {
		for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
			if dir, known := modules[module]; known {
				return dir + importPath[len(module):]
			}
		}
		return importPath
	}
}

// reach runs the tests again on the probed files: first those beside the change,
// which mostly suffice. Its result and its output count for nothing.
func (c *command) reach(p plan, tested map[string]string) {
	var near []string
	for _, file := range p.Files {
		if pkg := tested[filepath.Dir(filepath.Join(p.Root, file.Path))]; pkg != "" && pkg != "command-line-arguments" && !contains(near, pkg) {
			near = append(near, pkg)
		}
	}
	if len(near) > 0 && len(near) < len(tested) {
		if c.again(p, near); reached(p) >= p.Probes {
			return
		}
	}
	c.again(p, c.packages)
}

func (c *command) again(p plan, packages []string) {
	// With -json, the packages that the change does not reach come out of the cache.
	args := append(append([]string{"test", "-json"}, packages...), withoutReports(c.flags)...)
	cmd := c.goCommand(append(args, c.tail...)...)
	// A program that a test builds gets the probes too.
	cmd.Env = append(os.Environ(), "GOFLAGS="+strings.Join(append(withoutReports(strings.Fields(c.goFlags)), `"-overlay=`+p.Overlay+`"`), " "))
	cmd.Run()
}

// withoutReports keeps the second run from writing over the first one's.
func withoutReports(flags []string) (kept []string) {
	for _, flag := range flags {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if !strings.HasPrefix(name, "cover") && !strings.HasSuffix(name, "profile") && !contains([]string{"trace", "o", "bench", "json"}, name) {
			kept = append(kept, flag)
		}
	}
	return kept
}

func reached(p plan) int {
	seen := map[string]bool{}
	records, _ := os.ReadFile(p.Records)
	for _, line := range strings.Split(string(records), "\n") {
		if strings.HasPrefix(line, `{"ran"`) {
			seen[line] = true
		}
	}
	return len(seen)
}
