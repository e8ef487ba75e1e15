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

// processes lists the live processes that began at the tick since or later, except the
// kernel's own.
func processes(marker string, since uint64) []process {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	var table []process
	starts.forgetIfStale()
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || starts.precedes(pid, since) {
			continue
		}
		p, began, live := readStat(name)
		if !live {
			continue
		}
		if p.session == 0 && p.parent == kernelThreads {
			starts.note(pid, 0)
			continue
		}
		if starts.note(pid, began); began < since {
			continue
		}
		environment, _ := os.ReadFile("/proc/" + name + "/environ")
		p.pid, p.marked = pid, bytes.Contains(environment, []byte(marker))
		table = append(table, p)
	}
	return table
}

// starts has the tick at which each process began. It is known for only a second, in which
// no id comes round again.
var starts startTicks

type startTicks struct {
	mu    sync.Mutex
	began map[int]uint64
	since time.Time
}

func (s *startTicks) forgetIfStale() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.since) > time.Second {
		s.began, s.since = map[int]uint64{}, time.Now()
	}
}

func (s *startTicks) note(pid int, tick uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.began[pid] = tick
}

func (s *startTicks) precedes(pid int, tick uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	began, known := s.began[pid]
	return known && began < tick
}

// startOf gives the tick at which a child began, even if it has ended since.
func startOf(pid int) uint64 {
	_, began, _ := readStat(strconv.Itoa(pid))
	return began
}

// readStat gives a process's place in the tree, and the tick at which it began.
func readStat(name string) (p process, began uint64, live bool) {
	const state, parent, session, start = 0, 1, 3, 19 // after the command's name
	var buffer [512]byte
	stat := readStart("/proc/"+name+"/stat", buffer[:])
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= start {
		return p, 0, false
	}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.session, _ = strconv.Atoi(fields[session])
	began, _ = strconv.ParseUint(fields[start], 10, 64)
	return p, began, fields[state] != "Z" && fields[state] != "X"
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
