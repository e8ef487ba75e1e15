package proc

import (
	"os"
	"syscall"
	"time"
)

// grace is how long processes have between SIGTERM and SIGKILL.
const grace = 3 * time.Second

// process is one live entry of the system's process table.
type process struct {
	pid, parent, session int
	// marked says that its environment holds the marker that was searched for.
	marked bool
}

// kin identifies the processes that stem from a child of ours. The agent CLIs
// start each command in a new session, and orphans lose their parent, so the
// inherited environment is the surest sign.
type kin struct {
	marker  string
	session int
	// since is the tick at which the child began, or 0. Older processes need no look.
	since uint64
}

// find lists the live kin. Those in known count even if they were orphaned
// since.
func (k kin) find(known map[int]bool) map[int]bool {
	found, children := map[int]bool{}, map[int][]int{}
	var queue []int
	for _, p := range processes(k.marker, k.since) {
		children[p.parent] = append(children[p.parent], p.pid)
		if p.marked || known[p.pid] || k.session > 1 && p.session == k.session {
			queue = append(queue, p.pid)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if pid := queue[0]; !found[pid] && pid != os.Getpid() {
			found[pid] = true
			queue = append(queue, children[pid]...)
		}
	}
	return found
}

// end stops all kin, and says how many there were.
func (k kin) end() int {
	alive := k.find(nil)
	count := len(alive)
	signalEach(alive, syscall.SIGTERM)
	start := time.Now()
	for pause := time.Millisecond; len(alive) > 0 && time.Since(start) < grace+time.Second; pause = min(2*pause, 50*time.Millisecond) {
		time.Sleep(pause)
		if alive = k.find(alive); time.Since(start) >= grace {
			signalEach(alive, syscall.SIGKILL)
		}
	}
	return count
}

// signalEach signals single processes only: kill reads an id below 1 as a group.
func signalEach(pids map[int]bool, signal syscall.Signal) {
	for pid := range pids {
		if pid > 1 {
			syscall.Kill(pid, signal)
		}
	}
}

// Alive reports whether a process with that id exists.
func Alive(pid int) bool {
	return pid > 0 && pid <= 1<<22 && syscall.Kill(pid, 0) != syscall.ESRCH
}
