package confine

import (
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"

	"continuous-refactoring/internal/disk"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// start has sandbox-exec run the child. Paths go in as parameters, so that none
// can be read as part of the profile.
func (r *Rules) start(cmd *exec.Cmd) error {
	profile := `(version 1) (allow default) (deny file-write*) (deny signal) (allow signal (target same-sandbox))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))`
	if r.Sealed {
		profile += `(deny network*) (deny mach-lookup) (deny file-read-data)
(allow file-read-data (literal "/") (subpath "/dev") (subpath "/bin") (subpath "/usr") (subpath "/System") (subpath "/private/var/db/dyld") (subpath "/opt/homebrew"))`
	} else {
		profile += `(allow file-write* (literal "/dev/ptmx") (regex #"^/dev/tty"))`
	}
	args := []string{sandboxExec}
	for i, path := range slices.Concat(r.Write, r.Read) {
		resolved, err := disk.Resolve(path)
		if err != nil {
			return err
		}
		rights := "file-read-data"
		if i < len(r.Write) {
			rights += " file-write*"
		}
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, resolved))
		profile += fmt.Sprintf("\n(allow %s (subpath (param \"P%d\")))", rights, i)
	}
	cmd.Args, cmd.Path = slices.Concat(args, []string{"-p", profile, cmd.Path}, cmd.Args[1:]), sandboxExec
	return cmd.Start()
}

func (r *Rules) proveNoSockets() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	said, err := r.shell(`/bin/bash -c ": </dev/tcp/127.0.0.1/$1" 2>/dev/null && echo connected; exit 0`, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	if err == nil && said != "" {
		err = errors.New("the kernel does not deny sockets")
	}
	return err
}

// StopsSignals reports whether a child that is not sealed is kept from signalling
// processes other than its own.
func StopsSignals() bool { return true }
