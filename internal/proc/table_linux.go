package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// processes lists the live processes, except the kernel's own.
func processes(marker string) []process {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	var table []process
	var buffer [256]byte
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		stat := readStart("/proc/"+name+"/stat", buffer[:])
		// After the command's name come state, parent, group and session.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 4 || fields[0] == "Z" || fields[0] == "X" {
			continue
		}
		p := process{pid: pid}
		p.parent, _ = strconv.Atoi(fields[1])
		p.session, _ = strconv.Atoi(fields[3])
		if p.session == 0 && p.parent == kernelThreads {
			continue
		}
		environment, _ := os.ReadFile("/proc/" + name + "/environ")
		p.marked = bytes.Contains(environment, []byte(marker))
		table = append(table, p)
	}
	return table
}

// kernelThreads is the parent of all the kernel's threads.
const kernelThreads = 2

// readStart takes three system calls where os.ReadFile takes eight, which adds
// up over a whole process table after every child.
func readStart(path string, buffer []byte) []byte {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	n, _ := syscall.Read(fd, buffer)
	return buffer[:max(n, 0)]
}
