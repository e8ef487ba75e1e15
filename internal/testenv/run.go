package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Stubbed are the flags for the stub of codex and the repository's check.sh.
const Stubbed = "--with codex --model stub --validation-command 'sh check.sh' "

// patience only keeps a broken test from hanging; no test measures with it.
const patience = 2 * time.Minute

// Result is a finished command. Its Text is stdout, then stderr.
type Result struct {
	Text
	Stdout, Stderr Text
	Code           int
}

// Exits checks the exit code.
func (r Result) Exits(want int) Result {
	r.T.Helper()
	if r.Code != want {
		r.fail("exited with %d, want %d", r.Code, want)
	}
	return r
}

// Artifacts is the run's directory.
func (r Result) Artifacts() string { return r.Find(`run artifacts: (.*)`) }

// Run runs the program with arguments as a shell would split them.
func (r *Repo) Run(arguments string) Result {
	r.T.Helper()
	return r.Start(arguments).Wait()
}

// Once is run-once with the Stubbed flags, and then more.
func (r *Repo) Once(flags string) Result {
	r.T.Helper()
	return r.Run("run-once " + Stubbed + flags)
}

// Many is run with the Stubbed flags, and then more.
func (r *Repo) Many(flags string) Result {
	r.T.Helper()
	return r.Run("run " + Stubbed + flags)
}

// Running is the program in the background.
type Running struct {
	repo           *Repo
	arguments      string
	cmd            *exec.Cmd
	stdout, stderr string
}

// Start starts the program without waiting for it.
func (r *Repo) Start(arguments string) *Running {
	r.T.Helper()
	dir, err := os.MkdirTemp(r.Scratch, "output-")
	if err != nil {
		r.T.Fatal(err)
	}
	p := &Running{repo: r, arguments: arguments, stdout: filepath.Join(dir, "out"), stderr: filepath.Join(dir, "err")}
	p.cmd = exec.Command("sh", "-c", `exec >"$1" 2>"$2"; exec "$0" `+arguments, r.binary, p.stdout, p.stderr)
	p.cmd.Dir, p.cmd.Env = r.Dir, r.Env
	if err := p.cmd.Start(); err != nil {
		r.T.Fatal(err)
	}
	r.T.Cleanup(func() {
		if p.cmd.ProcessState == nil {
			p.Signal(syscall.SIGTERM)
			p.cmd.Wait()
		}
	})
	return p
}

// PID is the program's process id.
func (p *Running) PID() int { return p.cmd.Process.Pid }

// Signal signals the program alone.
func (p *Running) Signal(signal syscall.Signal) *Running {
	p.cmd.Process.Signal(signal)
	return p
}

// AwaitOutput waits until the program has printed part.
func (p *Running) AwaitOutput(part string) *Running {
	p.repo.T.Helper()
	p.repo.Until("the output has "+part, func() bool { return strings.Contains(p.repo.Read(p.stdout)+p.repo.Read(p.stderr), part) })
	return p
}

// Wait waits for the program's end.
func (p *Running) Wait() Result {
	t := p.repo.T
	t.Helper()
	defer time.AfterFunc(patience, func() { p.Signal(syscall.SIGQUIT) }).Stop()
	p.cmd.Wait()
	stdout, stderr := p.repo.Read(p.stdout), p.repo.Read(p.stderr)
	what := "$ continuous-refactoring " + p.arguments + "\n"
	result := Result{
		Text: Text{t, what, stdout + stderr}, Stdout: Text{t, what + "stdout", stdout}, Stderr: Text{t, what + "stderr", stderr},
		Code: p.cmd.ProcessState.ExitCode(),
	}
	result.Stderr.Lacks("\ngoroutine ", "DATA RACE")
	return result
}

// WaitMeasured is Wait, and gives the most memory that the program held, or 0
// without /proc. Its rusage will not do: that starts from the test's own.
func (p *Running) WaitMeasured() (result Result, peakMiB float64) {
	for {
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(p.PID()) + "/status")
		_, rest, alive := strings.Cut(string(status), "VmHWM:")
		if !alive {
			return p.Wait(), peakMiB
		}
		kib, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
		peakMiB = kib / 1024
		time.Sleep(5 * time.Millisecond)
	}
}

// Until waits for a condition.
func (r *Repo) Until(what string, holds func() bool) {
	r.T.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.T.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Await waits until a script has called `reach name`.
func (r *Repo) Await(name string) {
	r.T.Helper()
	r.Until("the script reaches "+name, func() bool { return len(r.Glob(filepath.Join(r.Scratch, name))) > 0 })
}

// Release lets a script go on from `await name`.
func (r *Repo) Release(name string) { r.Write(filepath.Join(r.Scratch, name), "") }

// WantDead checks that the processes whose ids scripts added to $STUB/pids
// have all ended.
func (r *Repo) WantDead() {
	r.T.Helper()
	pids := strings.Fields(r.Read(filepath.Join(r.Scratch, "pids")))
	if len(pids) == 0 {
		r.T.Fatal("no script recorded a process")
	}
	for _, pid := range pids {
		state, _ := exec.Command("ps", "-o", "state=", "-p", pid).Output()
		if id, _ := strconv.Atoi(pid); id > 1 && strings.Trim(string(state), "Z \n+sl<N") != "" {
			syscall.Kill(id, syscall.SIGKILL)
			r.T.Errorf("process %s survived", pid)
		}
	}
}
