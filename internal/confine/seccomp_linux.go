package confine

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"syscall"
	"unsafe"
)

// numbers are a system call's on amd64 and on arm64, or none if that lacks it.
type numbers [2]int

const none = -1

// denied are the calls by which a process reaches past Landlock's file rules.
var denied = map[string]numbers{
	"chmod": {90, none}, "fchmod": {91, 52}, "fchmodat": {268, 53}, "fchmodat2": {452, 452},
	"chown": {92, none}, "fchown": {93, 55}, "lchown": {94, none}, "fchownat": {260, 54},
	"utime": {132, none}, "utimes": {235, none}, "futimesat": {261, none}, "utimensat": {280, 88},
	"setxattr": {188, 5}, "lsetxattr": {189, 6}, "fsetxattr": {190, 7}, "setxattrat": {463, 463}, "file_setattr": {469, 469},
	"removexattr": {197, 14}, "lremovexattr": {198, 15}, "fremovexattr": {199, 16}, "removexattrat": {466, 466},

	"socket": {41, 198}, "io_uring_setup": {425, 425},

	"kill": {62, 129}, "tkill": {200, 130}, "tgkill": {234, 131}, "rt_sigqueueinfo": {129, 138}, "rt_tgsigqueueinfo": {297, 240}, "pidfd_send_signal": {424, 424},
	"setpriority": {141, 140}, "ioprio_set": {251, 30}, "sched_setparam": {142, 118}, "sched_setscheduler": {144, 119}, "sched_setaffinity": {203, 122}, "sched_setattr": {314, 274},

	"shmget": {29, 194}, "shmat": {30, 196}, "shmctl": {31, 195}, "semget": {64, 190}, "semop": {65, 193}, "semtimedop": {220, 192}, "semctl": {66, 191},
	"msgget": {68, 186}, "msgsnd": {69, 189}, "msgrcv": {70, 188}, "msgctl": {71, 187}, "mq_open": {240, 180}, "mq_unlink": {241, 181},
	"add_key": {248, 217}, "request_key": {249, 218}, "keyctl": {250, 219}, "unshare": {272, 97},
}

// limited are the calls that one argument decides on.
var limited = []struct {
	call     numbers
	argument uint32
	mask     uint32
	// allowed says whether values are the only ones allowed, or the only ones denied.
	allowed bool
	values  []uint32
}{
	// socketpair: a pair of datagram sockets could still send to any path.
	{numbers{53, 199}, 1, 0xf, true, []uint32{syscall.SOCK_STREAM}},
	// prlimit64: on itself only.
	{numbers{302, 261}, 0, ^uint32(0), true, []uint32{0}},
	// ioctl: FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR work through a descriptor for
	// reading, and FIOSETOWN and SIOCSPGRP have the kernel send a signal.
	{numbers{16, 29}, 1, ^uint32(0), false, []uint32{0x40086602, 0x401c5820, 0x8901, 0x8902}},
	// fcntl: F_SETOWN and F_SETOWN_EX do so too.
	{numbers{72, 25}, 1, ^uint32(0), false, []uint32{8, 15}},
}

func filterSystemCalls() error {
	column := slices.Index([]string{"amd64", "arm64"}, runtime.GOARCH)
	if column < 0 {
		return errors.New("system calls can be filtered on amd64 and arm64 only")
	}
	program := filterFor(column)
	const setSeccomp, filterMode = 22, 2
	filter := syscall.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setSeccomp, filterMode, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}

func filterFor(column int) []syscall.SockFilter {
	const (
		callOffset, processorOffset, argumentsOffset = 0, 4, 16
		firstX32Call                                 = 0x40000000
	)
	load := func(offset uint32) syscall.SockFilter {
		return syscall.SockFilter{Code: syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS, K: offset}
	}
	skip := func(test uint16, value uint32, ifSo, ifNot int) syscall.SockFilter {
		return syscall.SockFilter{Code: syscall.BPF_JMP | test, K: value, Jt: uint8(ifSo), Jf: uint8(ifNot)}
	}
	permit := syscall.SockFilter{Code: syscall.BPF_RET, K: 0x7fff0000}
	refuse := syscall.SockFilter{Code: syscall.BPF_RET, K: 0x50000 | uint32(syscall.EPERM)}
	program := []syscall.SockFilter{
		load(processorOffset), skip(syscall.BPF_JEQ, []uint32{0xc000003e, 0xc00000b7}[column], 1, 0), refuse,
		load(callOffset), skip(syscall.BPF_JGE, firstX32Call, 0, 1), refuse,
	}
	for _, call := range denied {
		if call[column] != none {
			program = append(program, skip(syscall.BPF_JEQ, uint32(call[column]), 0, 1), refuse)
		}
	}
	for _, l := range limited {
		program = append(program, skip(syscall.BPF_JEQ, uint32(l.call[column]), 0, len(l.values)+4),
			load(argumentsOffset+8*l.argument), syscall.SockFilter{Code: syscall.BPF_ALU | syscall.BPF_AND, K: l.mask})
		for i, value := range l.values {
			program = append(program, skip(syscall.BPF_JEQ, value, len(l.values)-i, 0))
		}
		// A value that matches jumps to the second of these.
		if l.allowed {
			program = append(program, refuse, permit)
		} else {
			program = append(program, permit, refuse)
		}
	}
	return append(program, permit)
}
