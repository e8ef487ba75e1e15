package compare

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// clock times a search. On a busy machine it goes on until the search has had the processor time
// of an idle one, so that both find the same.
type clock struct {
	limit   time.Duration
	started time.Time
	// ownBefore is this process's time at the start, and drivers what those have had since.
	ownBefore time.Duration
	drivers   share
}

// share is how long a process ran, and how long it waited for a processor.
type share struct{ ran, waited time.Duration }

// mostStretch bounds how much longer than its limit a search may take.
const mostStretch = 4

func newClock(limit time.Duration) clock {
	return clock{limit: limit, started: time.Now(), ownBefore: ownTime()}
}

func (c *clock) latest() time.Time { return c.started.Add(mostStretch * c.limit) }

func (c *clock) isUp() bool {
	return c.isUpAfter(time.Since(c.started), ownTime()-c.ownBefore)
}

func (c *clock) isUpAfter(elapsed, own time.Duration) bool {
	isStarved := c.drivers.waited > elapsed/4 && c.drivers.ran+own < c.limit*5/4
	return elapsed > mostStretch*c.limit || elapsed > c.limit && !isStarved
}

// add takes a driver's share before some work, and after it.
func (c *clock) add(before, after share) {
	c.drivers.ran += max(after.ran-before.ran, 0)
	c.drivers.waited += max(after.waited-before.waited, 0)
}

func ownTime() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// shareOf gives that of a process's first thread, or none if the kernel does not say.
func shareOf(process int) (s share) {
	counts, _ := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", process))
	fmt.Sscan(string(counts), &s.ran, &s.waited)
	return s
}
