// Package git is the only package that runs git. It owns checkouts, the
// snapshot taken before an attempt, and the way back to it.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
)

// commandLimit bounds git's own commands, which a filter or a dead network
// mount can hang.
const commandLimit = 15 * time.Minute

// Checkout is a working tree and its git directory.
type Checkout struct {
	Root string
	// GitDir is this checkout's own; CommonDir is shared with linked worktrees.
	GitDir, CommonDir string
	// HooksDir is where git looks for hooks.
	HooksDir string

	env []string
	// overlooked are the untracked paths that count as ignored.
	overlooked map[string]bool
	// isolated marks a worker's worktree, and follows is the branch that it lands on.
	isolated bool
	follows  string

	warm            bool
	objects, differ server
	// last is the latest snapshot, which the next may build on.
	last *Snapshot
}

// ErrNoRepository means that a directory is in no working tree.
var ErrNoRepository = errors.New("not in a git repository")

// Open finds the checkout that holds dir.
func Open(dir string, env []string) (*Checkout, error) {
	if !disk.IsDir(dir) {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	c := &Checkout{Root: dir, env: CleanEnv(env)}
	out, err := c.run("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--git-path", "hooks")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on PATH; install git 2.30 or later")
	}
	var failed *commandError
	if errors.As(err, &failed) && (strings.Contains(failed.stderr, "not a git repository") || strings.Contains(failed.stderr, "must be run in a work tree")) {
		return nil, fmt.Errorf("%s is %w; change to your project, or run `git init` and commit", dir, ErrNoRepository)
	}
	if err != nil {
		return nil, err
	}
	paths := strings.Split(out, "\n")
	if len(paths) != 4 {
		return nil, fmt.Errorf("git cannot name the repository at %q; move it to a path without a newline", dir)
	}
	c.Root, c.GitDir, c.CommonDir, c.HooksDir = paths[0], paths[1], disk.From(dir, paths[2]), disk.From(dir, paths[3])
	return c, nil
}

// CleanEnv drops the variables that would point git at another repository or
// change what it prints. A hook that starts us has several of them set.
func CleanEnv(env []string) []string {
	if env == nil {
		env = os.Environ()
	}
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		switch name, _, _ := strings.Cut(pair, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
			"GIT_OBJECT_DIRECTORY", "GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS", "GIT_REFLOG_ACTION",
			"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS":
			return true
		}
		return false
	})
}

// Env is the environment that children of this checkout start from.
func (c *Checkout) Env() []string { return slices.Clip(c.env) }

// Private is the driver's own directory inside the git directory.
func (c *Checkout) Private(elem ...string) string {
	return filepath.Join(append([]string{c.GitDir, "continuous-refactoring"}, elem...)...)
}

// Path gives the place on disk of a path in the checkout.
func (c *Checkout) Path(path string) string { return filepath.Join(c.Root, path) }

// Subdir gives dir's place in the checkout: "", or a path with a final slash.
func (c *Checkout) Subdir(dir string) string {
	if relative, _ := disk.Within(c.Root, dir); relative != "." {
		return relative + "/"
	}
	return ""
}

// Overlook makes path, if it is inside the checkout, count as ignored.
func (c *Checkout) Overlook(path string) {
	if relative, inside := disk.Within(c.Root, path); inside && relative != "." {
		if c.overlooked == nil {
			c.overlooked = map[string]bool{}
		}
		c.overlooked[relative] = true
	}
}

// OverlookUntracked overlooks all that is untracked now, and gives the tracked
// files that have changed.
func (c *Checkout) OverlookUntracked() (changed []string, err error) {
	now, err := c.status("", "all")
	for _, path := range now.untracked {
		c.Overlook(c.Path(path))
	}
	return slices.Concat(now.staged, now.modified), err
}

func (c *Checkout) overlooks(path string) bool {
	for path = filepath.Clean(path); len(c.overlooked) > 0 && path != "."; path = filepath.Dir(path) {
		if c.overlooked[path] {
			return true
		}
	}
	return false
}

// MainRoot is the root of the checkout that this one is linked to, or its own.
func (c *Checkout) MainRoot() string {
	if c.GitDir != c.CommonDir && filepath.Base(c.CommonDir) == ".git" {
		return filepath.Dir(c.CommonDir)
	}
	return c.Root
}

// neutral overrides the settings that could hide a change, alter output, or
// leave a process behind.
var neutral = []string{
	"-c", "core.fsmonitor=", "-c", "core.ignoreStat=false", "-c", "core.trustctime=true",
	"-c", "core.checkStat=default", "-c", "core.untrackedCache=false", "-c", "core.splitIndex=false",
	"-c", "core.quotePath=false", "-c", "core.safecrlf=false", "-c", "color.ui=false",
	"-c", "submodule.recurse=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
	"-c", "log.showSignature=false", "-c", "i18n.logOutputEncoding=UTF-8", "-c", "diff.orderFile=/dev/null",
	"--literal-pathspecs", "--no-replace-objects", "--no-optional-locks",
}

// command is one run of git that no hook sees and no signal cuts short.
type command struct {
	args   []string
	index  string
	env    []string
	stdin  io.Reader
	stdout io.Writer
}

type commandError struct {
	name, stderr string
	cause        error
}

func (e *commandError) Unwrap() error { return e.cause }
func (e *commandError) Error() string {
	if e.stderr == "" {
		return fmt.Sprintf("git %s: %v", e.name, e.cause)
	}
	return fmt.Sprintf("git %s: %s", e.name, text.Printable(e.stderr))
}

func subcommand(args []string) string {
	return args[slices.IndexFunc(args, func(arg string) bool { return arg[0] != '-' && !strings.Contains(arg, "=") })]
}

func exitCode(err error) int {
	var exit *proc.ExitError
	if errors.As(err, &exit) {
		return exit.Code
	}
	return -1
}

// run gives git's output without the final newline.
func (c *Checkout) run(args ...string) (string, error) { return c.do(command{args: args}) }

func (c *Checkout) do(cmd command) (string, error) {
	var stdout bytes.Buffer
	stderr := text.Tail{Limit: 4096}
	if cmd.stdout == nil {
		cmd.stdout = &stdout
	}
	env := slices.Concat(c.env, []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0"}, cmd.env)
	if cmd.index != "" {
		env = append(env, "GIT_INDEX_FILE="+cmd.index)
	}
	args := append([]string{"git"}, neutral...)
	if c.HooksDir != "" { // Open has to learn it first.
		args = append(args, "-c", "core.hooksPath=/dev/null")
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	defer cancel()
	sink := &checkedWriter{to: cmd.stdout}
	err := proc.Run(ctx, proc.Command{
		Args: append(args, cmd.args...), Dir: c.Root, Env: env,
		Stdin: cmd.stdin, Stdout: sink, Stderr: &stderr, KeepStrays: true,
	})
	out := strings.TrimSuffix(stdout.String(), "\n")
	if err != nil {
		return out, &commandError{name: subcommand(cmd.args), stderr: strings.TrimSpace(stderr.String()), cause: err}
	}
	return out, sink.err
}

// checkedWriter remembers a failed write, which must not pass for a saved patch.
type checkedWriter struct {
	to  io.Writer
	err error
}

func (w *checkedWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.to.Write(p)
	}
	return n, w.err
}

func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

func lines(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })
}

func pathList(paths []string) io.Reader {
	return strings.NewReader(strings.Join(paths, "\x00") + "\x00")
}

// Short abbreviates an object id for a message.
func Short(id string) string { return text.Truncate(id, 12) }
