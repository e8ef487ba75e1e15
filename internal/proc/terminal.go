package proc

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"continuous-refactoring/internal/confine"
)

// Terminal is the streams of a child that talks to a person.
type Terminal struct {
	Stdin, Stdout, Stderr *os.File
	// ResetAfterStop is written to the terminal if the child had to be stopped.
	ResetAfterStop string
}

// Run runs a child in the foreground, and then puts the terminal's modes back.
// If ctx ends first, the child is stopped and the error is the context's cause.
func (t Terminal) Run(ctx context.Context, args []string, dir string, env []string) error {
	tree := kin{marker: familyOf(ctx).variable() + "=" + rand.Text()}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, slices.Concat(Adjusted(ctx, env), []string{tree.marker, "PWD=" + dir})
	cmd.Stdin, cmd.Stdout, cmd.Stderr = t.Stdin, t.Stdout, t.Stderr

	tty := firstTerminal(t.Stdin, t.Stdout, t.Stderr)
	var modes syscall.Termios
	restore := uintptr(setModes)
	if tty != nil && ioctl(tty, getModes, unsafe.Pointer(&modes)) {
		defer func() { ioctl(tty, restore, unsafe.Pointer(&modes)) }()
	}
	if err := confine.From(ctx).Start(cmd); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err := <-exited:
		tree.end()
		return exitStatus(err)
	case <-ctx.Done():
	}
	stopGently(cmd.Process, exited)
	signalEach(tree.find(nil), syscall.SIGKILL)
	if screen := firstTerminal(t.Stdout, t.Stderr, t.Stdin); t.ResetAfterStop != "" && screen != nil {
		screen.WriteString(t.ResetAfterStop)
		restore = setModesAndDropInput
	}
	return context.Cause(ctx)
}

func stopGently(child *os.Process, exited <-chan error) {
	for _, step := range []struct {
		signal syscall.Signal
		wait   time.Duration
	}{{syscall.SIGINT, time.Second}, {syscall.SIGTERM, 2 * time.Second}} {
		child.Signal(step.signal)
		select {
		case <-exited:
			return
		case <-time.After(step.wait):
		}
	}
	child.Kill()
	<-exited
}

// IsTerminal reports whether f is one.
func IsTerminal(f *os.File) bool {
	var modes syscall.Termios
	return f != nil && ioctl(f, getModes, unsafe.Pointer(&modes))
}

func firstTerminal(files ...*os.File) *os.File {
	if i := slices.IndexFunc(files, IsTerminal); i >= 0 {
		return files[i]
	}
	return nil
}

func ioctl(f *os.File, request uintptr, arg unsafe.Pointer) bool {
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, f.Fd(), request, uintptr(arg))
	return errno == 0
}

// WindowSize gives that of the terminal f, or the classic one if it has none.
func WindowSize(f *os.File) (columns, rows int) {
	var size struct{ rows, columns, _, _ uint16 }
	if !ioctl(f, syscall.TIOCGWINSZ, unsafe.Pointer(&size)) || size.columns == 0 {
		return 80, 24
	}
	return int(size.columns), int(size.rows)
}
