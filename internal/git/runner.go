package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
)

// runner runs git in one directory.
type runner struct {
	dir string
	env []string
	// rules, if not nil, confine it.
	rules *confine.Rules
	// seesHooks leaves core.hooksPath as it is, so that it can be asked for.
	seesHooks bool
	// family, if it holds one, takes in the commands that write files, so that the next run can
	// tell their work from the user's if this one is killed.
	family *atomic.Pointer[proc.Family]
}

// commandLimit bounds git's own commands, which a filter or a dead network
// mount can hang.
const commandLimit = 15 * time.Minute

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

// neutral overrides the settings that could hide a change, alter output, or
// leave a process behind.
var neutral = []string{
	"-c", "core.fsmonitor=", "-c", "core.ignoreStat=false", "-c", "core.trustctime=true",
	"-c", "core.checkStat=default", "-c", "core.untrackedCache=false", "-c", "core.splitIndex=false",
	"-c", "core.quotePath=false", "-c", "core.safecrlf=false", "-c", "color.ui=false",
	"-c", "submodule.recurse=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
	"-c", "log.showSignature=false", "-c", "i18n.logOutputEncoding=UTF-8", "-c", "diff.orderFile=/dev/null",
	"-c", "i18n.commitEncoding=UTF-8",
	"--literal-pathspecs", "--no-replace-objects", "--no-optional-locks",
}

var writesFiles = []string{"read-tree", "merge", "checkout-index", "update-ref"}

// JoinFamily has a run's family watch the git commands that write files. nil ends that.
func (c *Checkout) JoinFamily(family *proc.Family) { c.git.family.Store(family) }

// command is one run of git that no hook sees and no signal cuts short.
type command struct {
	args   []string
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
func (r runner) run(args ...string) (string, error) { return r.do(command{args: args}) }

func (r runner) do(cmd command) (string, error) { return r.doUntil(context.Background(), cmd) }

func (r runner) doUntil(ctx context.Context, cmd command) (string, error) {
	var stdout bytes.Buffer
	stderr := text.Tail{Limit: 4096}
	if cmd.stdout == nil {
		cmd.stdout = &stdout
	}
	env := slices.Concat(r.env, []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0"}, cmd.env)
	args := append([]string{"git"}, neutral...)
	if !r.seesHooks {
		args = append(args, "-c", "core.hooksPath=/dev/null")
		// A new git also takes hooks from its settings.
		for _, event := range []string{"post-checkout", "post-merge", "post-index-change", "reference-transaction"} {
			args = append(args, "-c", "hook."+event+".enabled=false")
		}
	}
	// Only the end of ctx counts here, not how it would confine or surround a command.
	limited, cancel := context.WithTimeout(confine.With(context.Background(), r.rules), commandLimit)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	if r.family != nil && slices.Contains(writesFiles, subcommand(cmd.args)) {
		limited = r.family.Load().Watch(limited)
	}
	sink := &checkedWriter{to: cmd.stdout}
	err := proc.Run(limited, proc.Command{
		Args: append(args, cmd.args...), Dir: r.dir, Env: env,
		Stdin: cmd.stdin, Stdout: sink, Stderr: &stderr, KeepStrays: true, Childless: subcommand(cmd.args) == "update-ref",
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

// stream hands read the output of cmd as it comes.
func (r runner) stream(cmd command, read func(*bufio.Reader) error) error {
	out, w := io.Pipe()
	cmd.stdout = w
	ended := make(chan error, 1)
	go func() {
		_, err := r.do(cmd)
		w.Close()
		ended <- err
	}()
	readErr := read(bufio.NewReaderSize(out, 64<<10))
	io.Copy(io.Discard, out)
	if err := <-ended; err != nil {
		return err
	}
	return readErr
}
