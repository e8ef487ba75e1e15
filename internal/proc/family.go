package proc

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Family is all the children of one run. It lets a later run find those that
// survived a crash, and learn when the last of them was gone.
type Family struct {
	ID       string
	lifeline *os.File
	witness  *exec.Cmd
}

const familyIDLength = 26

// StartFamily begins a family. If this process dies, the file at ended is
// created once every child that was running has ended too.
func StartFamily(ended string) (*Family, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// The read ends when the last holder of the pipe's other end is gone.
	witness := exec.Command("/bin/sh", "-c", `read -r _; : >"$0"`, ended)
	witness.Stdin, witness.Dir = r, "/"
	witness.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := witness.Start(); err != nil {
		w.Close()
		return nil, err
	}
	return &Family{ID: rand.Text()[:familyIDLength], lifeline: w, witness: witness}, nil
}

// Close ends the watch without making that file.
func (f *Family) Close() {
	f.witness.Process.Kill()
	f.witness.Wait()
	f.lifeline.Close()
}

type familyKey struct{}

// Adopt gives a context whose commands belong to f.
func (f *Family) Adopt(ctx context.Context) context.Context {
	return context.WithValue(ctx, familyKey{}, f)
}

// Watch is Adopt for commands that EndFamily must let finish. f may be nil.
func (f *Family) Watch(ctx context.Context) context.Context {
	if f == nil {
		return ctx
	}
	return (&Family{lifeline: f.lifeline}).Adopt(ctx)
}

func familyOf(ctx context.Context) *Family {
	if f, ok := ctx.Value(familyKey{}).(*Family); ok && f != nil {
		return f
	}
	return &Family{}
}

// variable has the id in its name, so that a run inside a run keeps both marks.
func (f *Family) variable() string { return "CONTINUOUS_REFACTORING_CHILD_" + f.ID }

// EndFamily stops the surviving members of a dead run's family, and says how
// many there were.
func EndFamily(id string) int {
	if len(id) != familyIDLength {
		return 0
	}
	count := kin{marker: (&Family{ID: id}).variable() + "="}.end()
	if count > 0 {
		time.Sleep(50 * time.Millisecond) // The witness makes its file now.
	}
	return count
}
