package confine

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"syscall"
	"unsafe"
)

// These numbers are the same on every processor that Go and Landlock share,
// except MIPS.
const (
	sysCreateRuleset = 444
	sysAddRule       = 445
	sysRestrictSelf  = 446
)

// The versions of Landlock's interface that brought each limit.
const (
	versionWithRefer    = 2
	versionWithTruncate = 3
	versionWithScopes   = 6
)

const (
	execute = 1 << iota
	writeFile
	readFile
	readDir
	removeDir
	removeFile
	makeChar
	makeDir
	makeRegular
	makeSocket
	makeFIFO
	makeBlock
	makeSymlink
	refer
	truncate

	reading = execute | readFile | readDir
	writing = writeFile | removeDir | removeFile | makeDir | makeRegular | makeSocket | makeFIFO | makeSymlink | refer | truncate
	// ofFiles are the rights that a rule for a single file may have.
	ofFiles     = execute | writeFile | readFile | truncate
	signalScope = 1 << 1
)

var (
	harmlessDevices = []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"}
	// Agents run commands on terminals, and Python's locks live in /dev/shm.
	everydayDevices = []string{"/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm"}
	systemLibraries = []string{"/bin", "/lib", "/lib32", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/local/lib", "/usr/share", "/etc/ld.so.cache", "/etc/ssl/openssl.cnf", "/nix/store"}
)

func landlockVersion() int {
	const askVersion = 1
	version, _, errno := syscall.RawSyscall(sysCreateRuleset, 0, 0, askVersion)
	if errno != 0 {
		return 0
	}
	return int(version)
}

func (r *Rules) landlock() error {
	version := landlockVersion()
	ruleset := struct{ files, network, scopes uint64 }{files: writing | makeChar | makeBlock}
	switch {
	case version == 0:
		return errors.New("this kernel offers no Landlock, which needs Linux 5.13 with `landlock` among its security modules, and a container that lets its system calls through")
	case r.Sealed && version < versionWithTruncate:
		return errors.New("this kernel's Landlock cannot keep files from being truncated, which needs Linux 6.2")
	case version < versionWithRefer:
		ruleset.files &^= refer | truncate
	case version < versionWithTruncate:
		ruleset.files &^= truncate
	case version >= versionWithScopes:
		ruleset.scopes = signalScope
	}
	writable, readable := slices.Concat(r.Write, harmlessDevices, everydayDevices), []string(nil)
	if r.Sealed {
		ruleset.files |= reading
		writable, readable = slices.Concat(r.Write, harmlessDevices), slices.Concat(r.Read, systemLibraries)
	}
	fd, _, errno := syscall.RawSyscall(sysCreateRuleset, uintptr(unsafe.Pointer(&ruleset)), unsafe.Sizeof(ruleset), 0)
	if errno != 0 {
		return os.NewSyscallError("landlock_create_ruleset", errno)
	}
	defer syscall.Close(int(fd))
	if err := cmp.Or(allow(fd, writable, ruleset.files&(reading|writing)), allow(fd, readable, reading)); err != nil {
		return err
	}
	if _, _, errno := syscall.RawSyscall(sysRestrictSelf, fd, 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}

func allow(ruleset uintptr, paths []string, rights uint64) error {
	const openPathOnly, beneathPath = 0x200000, 1
	for _, path := range paths {
		fd, err := syscall.Open(path, openPathOnly|syscall.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		rule := struct {
			rights uint64
			fd     int32
		}{rights, int32(fd)}
		if info := (syscall.Stat_t{}); syscall.Fstat(fd, &info) == nil && info.Mode&syscall.S_IFMT != syscall.S_IFDIR {
			rule.rights &= ofFiles
		}
		_, _, errno := syscall.RawSyscall6(sysAddRule, ruleset, beneathPath, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		if syscall.Close(fd); errno != 0 {
			return &os.PathError{Op: "landlock_add_rule", Path: path, Err: errno}
		}
	}
	return nil
}
