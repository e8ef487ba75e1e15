package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// processes lists the live processes, except the kernel's own. With young, it leaves out
// those that began before this one.
func processes(marker string, young bool) []process {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	var table []process
	elders.forgetIfStale()
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || young && elders.has(pid) {
			continue
		}
		p, began, live := readStat(name)
		if live && began < ownStart() || p.session == 0 && p.parent == kernelThreads {
			elders.add(pid)
		}
		if !live || young && began < ownStart() || p.session == 0 && p.parent == kernelThreads {
			continue
		}
		environment, _ := os.ReadFile("/proc/" + name + "/environ")
		p.pid, p.marked = pid, bytes.Contains(environment, []byte(marker))
		table = append(table, p)
	}
	return table
}

// elders are the processes that cannot be ours. They are known for only a second, in which
// no id comes round again.
var elders pidSet

type pidSet struct {
	mu    sync.Mutex
	pids  map[int]bool
	since time.Time
}

func (s *pidSet) forgetIfStale() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.since) > time.Second {
		s.pids, s.since = map[int]bool{}, time.Now()
	}
}

func (s *pidSet) add(pid int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pids[pid] = true
}

func (s *pidSet) has(pid int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pids[pid]
}

var ownStart = sync.OnceValue(func() uint64 {
	_, began, _ := readStat("self")
	return began
})

// readStat gives a process's place in the tree, and the tick at which it began.
func readStat(name string) (p process, began uint64, live bool) {
	const state, parent, session, start = 0, 1, 3, 19 // after the command's name
	var buffer [512]byte
	stat := readStart("/proc/"+name+"/stat", buffer[:])
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= start || fields[state] == "Z" || fields[state] == "X" {
		return p, 0, false
	}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.session, _ = strconv.Atoi(fields[session])
	began, _ = strconv.ParseUint(fields[start], 10, 64)
	return p, began, true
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
