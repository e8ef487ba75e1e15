package proc

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

func startOf(int) uint64 { return 0 }

func processes(marker string, _ uint64) []process {
	// -E appends each process's environment to its command.
	listing, _ := exec.Command("/bin/ps", "-axEww", "-o", "pid=,ppid=,state=,command=").Output()
	var table []process
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		if len(fields) < 4 || strings.HasPrefix(fields[2], "Z") {
			continue
		}
		pid, err := strconv.Atoi(fields[0])
		if err != nil {
			continue
		}
		p := process{pid: pid, marked: strings.Contains(line, marker)}
		p.parent, _ = strconv.Atoi(fields[1])
		p.session, _ = syscall.Getsid(pid)
		table = append(table, p)
	}
	return table
}
