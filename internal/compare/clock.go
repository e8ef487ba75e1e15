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

// These bound how much longer than its limit a search may take, and how long in all.
const mostStretch, longestStretch = 4, 36 * time.Second

func newClock(limit time.Duration) clock {
	return clock{limit: limit, started: time.Now(), ownBefore: ownTime()}
}

// extend leaves the search at least some more time, up to a limit in all.
func (c *clock) extend(more, most time.Duration) {
	c.limit = max(c.limit, min(time.Since(c.started)+more, most))
}

func (c *clock) latest() time.Time { return c.started.Add(c.stretched()) }

func (c *clock) stretched() time.Duration {
	return max(c.limit, min(mostStretch*c.limit, longestStretch))
}

func (c *clock) isUp() bool {
	return c.isUpAfter(time.Since(c.started), ownTime()-c.ownBefore)
}

func (c *clock) isUpAfter(elapsed, own time.Duration) bool {
	isStarved := c.drivers.waited > elapsed/4 && c.drivers.ran+own < c.limit*5/4
	return elapsed > c.stretched() || elapsed > c.limit && !isStarved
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
