package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync"
	"syscall"
)

// server is a git that answers requests on its stdin. Starting git costs more
// than most questions do, so a run keeps its servers until it ends.
type server struct {
	git  runner
	args []string

	mu   sync.Mutex
	warm bool
	cmd  *exec.Cmd
	in   io.WriteCloser
	out  *bufio.Reader
}

// keep says whether the process is to outlive a request.
func (s *server) keep(warm bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.warm = warm; !warm {
		s.stop()
	}
}

func (s *server) stop() {
	if s.cmd != nil {
		s.in.Close()
		io.Copy(io.Discard, s.out)
		s.cmd.Wait()
		s.cmd = nil
	}
}

func (s *server) serve(talk func() error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cmd == nil {
		cmd := exec.Command("git", slices.Concat(neutral, s.args)...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = s.git.dir, append(slices.Clip(s.git.env), "LC_ALL=C", "GIT_FLUSH=1"), &syscall.SysProcAttr{Setsid: true}
		in, inErr := cmd.StdinPipe()
		out, outErr := cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
			return err
		}
		s.cmd, s.in, s.out = cmd, in, bufio.NewReaderSize(out, 64<<10)
	}
	if err = talk(); err != nil || !s.warm {
		s.stop()
	}
	if err != nil {
		return fmt.Errorf("git %s: %w", s.args[0], err)
	}
	return nil
}
