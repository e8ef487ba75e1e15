package confine

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"
)

// start confines one thread of this process, starts the child from it, and lets
// the thread die. A launcher would have to be our own executable, which under
// loop.Run is the caller's program.
func (r *Rules) start(cmd *exec.Cmd) error { return r.onConfinedThread(cmd.Start) }

func (r *Rules) onConfinedThread(work func() error) error {
	ended := make(chan error)
	go func() {
		runtime.LockOSThread()
		// The main thread cannot die, so it is only held while another is found.
		if syscall.Gettid() == syscall.Getpid() {
			defer runtime.UnlockOSThread()
			ended <- r.onConfinedThread(work)
		} else if err := r.restrictThread(); err != nil {
			ended <- err
		} else {
			ended <- work()
		}
	}()
	return <-ended
}

func (r *Rules) restrictThread() error {
	const setNoNewPrivileges = 38
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, setNoNewPrivileges, 1, 0, 0, 0, 0); errno != 0 {
		return os.NewSyscallError("prctl", errno)
	}
	if err := r.landlock(); err != nil {
		return err
	}
	if r.Sealed {
		return cmp.Or(keepCapabilities(0), filterSystemCalls())
	}
	return keepCapabilities(everydayCapabilities)
}

// everydayCapabilities are those that builds and tests use as root, and that the
// file rules still bind: CHOWN to SETUID, NET_BIND_SERVICE and SETFCAP.
const everydayCapabilities = 1<<8 - 1 | 1<<10 | 1<<31

func keepCapabilities(kept uint32) error {
	const version3 = 0x20080522
	header := [2]uint32{version3, 0}
	var sets [2]struct{ effective, permitted, inheritable uint32 }
	_, _, errno := syscall.RawSyscall(syscall.SYS_CAPGET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&sets)), 0)
	if errno == 0 {
		clear(sets[1:])
		sets[0].effective, sets[0].permitted, sets[0].inheritable = sets[0].effective&kept, sets[0].permitted&kept, 0
		_, _, errno = syscall.RawSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&sets)), 0)
	}
	if errno != 0 {
		return os.NewSyscallError("capset", errno)
	}
	return nil
}

func (r *Rules) proveNoSockets() error {
	return r.onConfinedThread(func() error {
		fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_DGRAM|syscall.SOCK_CLOEXEC, 0)
		if err != nil {
			return nil
		}
		syscall.Close(fd)
		return errors.New("the kernel does not deny sockets")
	})
}

// StopsSignals reports whether a child that is not sealed is kept from signalling
// processes other than its own.
func StopsSignals() bool { return landlockVersion() >= versionWithScopes }
