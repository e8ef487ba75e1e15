package testenv

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Repo is a scratch git repository with a home, state and stub agent of its own.
// It starts with a.txt, b.txt and check.sh, which is red if either says "broken".
type Repo struct {
	T testing.TB
	// Dir is where commands run.
	Dir string
	// Scratch is the directory around the repository, and $STUB to scripts.
	Scratch string
	Env     []string

	binary string
}

// New makes a Repo. A test that has one runs in parallel.
func New(t *testing.T) *Repo {
	t.Parallel()
	return NewSerial(t)
}

// NewSerial is New for benchmarks, and for a test's second repository.
func NewSerial(t testing.TB) *Repo {
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Repo{T: t, Dir: filepath.Join(scratch, "repo"), Scratch: scratch, binary: Binary()}
	r.Env = []string{
		"PATH=" + strings.TrimPrefix(binDir+":"+os.Getenv("PATH"), ":"), "HOME=" + scratch + "/home", "TMPDIR=" + scratch + "/tmp", "STUB=" + scratch,
		"TRANSCRIPTS=" + Testdata("transcripts"), "TESTDATA=" + Testdata(), "GIT_CONFIG_NOSYSTEM=1", "TZ=UTC", "GORACE=atexit_sleep_ms=0",
	}
	r.Write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n")
	r.Write("a.txt", "one\n")
	r.Write("b.txt", "one\n")
	r.Write("check.sh", "if grep -s broken a.txt b.txt; then echo 'FAIL: a file is broken'; exit 1; fi\n")
	r.Agent("echo two >>a.txt")
	r.Sh("mkdir ../tmp ../calls && git init -q --template= && mkdir .git/hooks .git/info && git add -A && git commit -qm start")
	return r
}

// WithoutRaceDetector is for tests that measure memory, and for long series of
// runs that have one worker: the detector makes each several times dearer.
func (r *Repo) WithoutRaceDetector() *Repo {
	r.binary = filepath.Join(plainDir(), "continuous-refactoring")
	r.Env = append(r.Env, "PATH="+plainDir()+":"+binDir+":"+os.Getenv("PATH"))
	return r
}

// In gives the same world with another working directory.
func (r *Repo) In(dir string) *Repo {
	other := *r
	other.Dir, other.Env = r.Path(dir), slices.Clone(r.Env)
	return &other
}

// Path resolves a path from the working directory.
func (r *Repo) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Dir, path)
}

// State gives a path in the data directory.
func (r *Repo) State(path string) string {
	return filepath.Join(r.Scratch, "home/.local/share/continuous-refactoring", path)
}

// Write creates a file and its directories.
func (r *Repo) Write(path, content string) {
	r.T.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(r.Path(path)), 0o755), os.WriteFile(r.Path(path), []byte(content), 0o644)); err != nil {
		r.T.Fatal(err)
	}
}

// Read gives a file's content, or "" if there is no such file.
func (r *Repo) Read(path string) string {
	r.T.Helper()
	data, err := os.ReadFile(r.Path(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.T.Fatal(err)
	}
	return string(data)
}

// Glob lists the paths that match.
func (r *Repo) Glob(pattern string) []string {
	matches, _ := filepath.Glob(r.Path(pattern))
	return matches
}

// Sh runs a script that must succeed, and gives its trimmed output.
func (r *Repo) Sh(script string) string {
	r.T.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.T.Fatalf("$ %s\n%s%v", script, out, err)
	}
	return strings.TrimSpace(string(out))
}

// Commit runs a script, and commits all that is in the working tree.
func (r *Repo) Commit(script string) {
	r.T.Helper()
	r.Sh(script + "\ngit add -A && git commit -qm setup")
}

// Hook installs a git hook.
func (r *Repo) Hook(name, script string) {
	r.Write("../hook", "#!/bin/sh\n"+script+"\n")
	r.Sh("cp ../hook .git/hooks/" + name + " && chmod +x .git/hooks/" + name)
}

// Agent sets what the stubs do; stubs/stub.sh has the words a script may use.
func (r *Repo) Agent(script string) { r.Write(filepath.Join(r.Scratch, "agent.sh"), script+"\n") }

// Calls is how often an agent was called.
func (r *Repo) Calls() int { return len(r.Glob(filepath.Join(r.Scratch, "calls/*"))) }

// Call gives the "prompt", "args" or "env" of the nth call, counted from 1.
func (r *Repo) Call(n int, what string) Text {
	return r.File(filepath.Join(r.Scratch, "calls", strconv.Itoa(n), what))
}

// Roles gives the role of each call, in order.
func (r *Repo) Roles() Text {
	var roles []string
	for n := 1; n <= r.Calls(); n++ {
		roles = append(roles, r.Call(n, "env").Find(`CONTINUOUS_REFACTORING_ROLE=(.*)`))
	}
	return Text{r.T, "the roles called", strings.Join(roles, " ")}
}

// File gives a file's content for checking.
func (r *Repo) File(path string) Text { return Text{r.T, path, r.Read(path)} }

// Out gives a script's output for checking.
func (r *Repo) Out(script string) Text {
	r.T.Helper()
	return Text{r.T, "$ " + script, r.Sh(script)}
}

// Subjects gives the subjects of the branch's commits, newest first.
func (r *Repo) Subjects() Text { return r.Out("git log --format=%s") }

// LastBody gives the body of the latest commit, without its wrapping.
func (r *Repo) LastBody() Text {
	body := r.Out("git log -1 --format=%b")
	body.S = strings.Join(strings.Fields(body.S), " ")
	return body
}

// Patches gives all saved patches together.
func (r *Repo) Patches() Text {
	var all strings.Builder
	for _, path := range r.Glob(r.State("projects/*/failures/*.patch")) {
		all.WriteString(r.Read(path))
	}
	return Text{r.T, "the saved patches", all.String()}
}

// WantCalls checks how often an agent was called.
func (r *Repo) WantCalls(want int) {
	r.T.Helper()
	if got := r.Calls(); got != want {
		r.T.Fatalf("the agent was called %d times, want %d", got, want)
	}
}

// WantClean checks that the checkout is on main with nothing uncommitted.
func (r *Repo) WantClean() {
	r.T.Helper()
	r.Out("git status --porcelain --branch -uall --ignore-submodules=none").Is("## main")
}
