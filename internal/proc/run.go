// Package proc owns child processes: it starts each in a session of its own,
// and sees that neither it nor its descendants outlive the call.
package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"continuous-refactoring/internal/confine"
)

// drainLimit bounds the wait for output that a process we cannot end holds open.
const drainLimit = 1500 * time.Millisecond

// Command is one batch child. Nil streams are the null device.
type Command struct {
	Args           []string
	Dir            string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Pipes, if not nil, are the child's input and all its output, in place of those.
	Pipes *[2]*os.File
	// KeepStrays spares what the child leaves running when it exits by itself.
	KeepStrays bool
	// Childless promises that it starts no other program.
	Childless bool
	// Abrupt has it killed when ctx ends, with no time to clean up.
	Abrupt bool
}

// ExitError reports a child that ended with a status other than 0.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

// Run runs c to its end, then ends its descendants. If ctx ends first, all of
// them are stopped and the error is the context's cause.
func Run(ctx context.Context, c Command) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	family := familyOf(ctx)
	marker := family.variable() + "=" + rand.Text()
	if family.lifeline != nil && c.KeepStrays && !c.Childless {
		// A shell holds the lifeline while the child runs, since a stray would hold it for good.
		c.Args = append([]string{"/bin/sh", "-c", `"$@" 3>&-; exit`, "sh"}, c.Args...)
	}
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = c.Env
	cmd.Env = append(slices.Clip(Adjusted(ctx, cmd.Environ())), marker)
	if c.Dir != "" {
		cmd.Env = append(cmd.Env, "PWD="+c.Dir)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if family.lifeline != nil {
		cmd.ExtraFiles = []*os.File{family.lifeline}
	}
	var streams pipes
	defer streams.drain()
	err := streams.connect(cmd, c)
	if err == nil {
		err = confine.From(ctx).Start(cmd)
	}
	streams.closeChildEnds()
	if err != nil {
		return err
	}

	tree := kin{marker: marker, session: cmd.Process.Pid, since: startOf(cmd.Process.Pid)}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err = <-exited:
		if !c.KeepStrays {
			tree.end()
		}
		return exitStatus(err)
	case <-ctx.Done():
		if c.Abrupt {
			cmd.Process.Kill()
		}
		tree.end()
		cmd.Process.Kill()
		<-exited
		return context.Cause(ctx)
	}
}

func exitStatus(err error) error {
	var exit *exec.ExitError
	if !errors.As(err, &exit) {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return &ExitError{Code: 128 + int(status.Signal())}
	}
	return &ExitError{Code: exit.ExitCode()}
}

// pipes stands in for the copying that exec.Cmd does, because Cmd.Wait would
// not report the exit until every descendant had let go of the output.
type pipes struct {
	ours, theirs []*os.File
	copying      sync.WaitGroup
}

func (p *pipes) connect(cmd *exec.Cmd, c Command) (err error) {
	if c.Pipes != nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr, p.theirs = c.Pipes[0], c.Pipes[1], c.Pipes[1], c.Pipes[:]
		return nil
	}
	if c.Stdin != nil {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		cmd.Stdin, p.theirs, p.ours = r, append(p.theirs, r), append(p.ours, w)
		p.copying.Go(func() {
			io.Copy(w, c.Stdin) // A child is free not to read its input.
			w.Close()
		})
	}
	if cmd.Stdout, err = p.into(c.Stdout); err != nil {
		return err
	}
	cmd.Stderr, err = p.into(c.Stderr)
	return err
}

func (p *pipes) into(sink io.Writer) (io.Writer, error) {
	if sink == nil {
		return nil, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.theirs, p.ours = append(p.theirs, w), append(p.ours, r)
	p.copying.Go(func() {
		if _, err := io.Copy(sink, r); err != nil {
			io.Copy(io.Discard, r) // A failed sink must not block the child.
		}
	})
	return w, nil
}

func (p *pipes) closeChildEnds() {
	for _, f := range p.theirs {
		f.Close()
	}
}

func (p *pipes) drain() {
	for _, f := range p.ours {
		f.SetDeadline(time.Now().Add(drainLimit))
	}
	p.copying.Wait()
	for _, f := range p.ours {
		f.Close()
	}
}

// Sleep waits for d, or until ctx ends and then gives its cause.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
