package testenv

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// Terminal is a shell script that runs on a pseudo-terminal.
type Terminal struct {
	repo   *Repo
	cmd    *exec.Cmd
	master *os.File
	screen strings.Builder
	copied chan struct{}
}

// OnTerminal starts script with a pseudo-terminal as its controlling terminal.
func (r *Repo) OnTerminal(script string) *Terminal {
	r.T.Helper()
	master, slave, err := openPTY()
	if err != nil {
		r.T.Fatal(err)
	}
	defer slave.Close()
	t := &Terminal{repo: r, master: master, cmd: exec.Command("sh", "-c", script), copied: make(chan struct{})}
	t.cmd.Dir, t.cmd.Env = r.Dir, append([]string{"TERM=xterm"}, r.Env...)
	t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr = slave, slave, slave
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := t.cmd.Start(); err != nil {
		r.T.Fatal(err)
	}
	go func() {
		defer close(t.copied)
		io.Copy(&t.screen, master) // It ends in an error when the last writer is gone.
	}()
	return t
}

// Type sends keys.
func (t *Terminal) Type(keys string) *Terminal {
	t.master.WriteString(keys)
	return t
}

// Wait gives all that was written to the terminal.
func (t *Terminal) Wait() Text {
	t.cmd.Wait()
	<-t.copied
	t.master.Close()
	return Text{t.repo.T, "the terminal", strings.ReplaceAll(t.screen.String(), "\r\n", "\n")}
}
