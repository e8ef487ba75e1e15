package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

// misbehave does one of ten things to its target, chosen by the call's number
// with a fixed seed. Each edit is unique, so that it can be looked for later.
const misbehave = `file=$(target); echo "work $N." >>$file; echo "work $N." >>$STUB/made
case $(((N * 7919 + 13) % 1009 % 10)) in
0) echo broken >>$file ;;
1) exit 3 ;;
2) status abandon "no idea" ;;
3) git commit -qam own ;;
4) git checkout -qb stray$N; echo broken >>$file; git commit -qam own ;;
5) sleep 600 & echo $! >>$STUB/pids ;;
6) head -c 300000 /dev/urandom >&2 ;;
7) kill -9 $$ ;;
esac`

// BenchmarkSoak reports the driver's memory and descriptors along a long run.
// It reads them from /proc, so it needs Linux.
func BenchmarkSoak(b *testing.B) {
	if _, err := os.Stat("/proc/self/status"); err != nil {
		b.Skip("needs /proc")
	}
	r := testenv.NewSerial(b)
	r.Agent(`echo $N $(sed -n 's/^VmRSS:\(.*\)kB/\1/p' /proc/$PPID/status) $(ls /proc/$PPID/fd | wc -l) >>$STUB/samples` + "\n" + misbehave)
	r.Many("--globs '*.txt' --revisit --max-refactors 500 --max-consecutive-failures 500").Exits(0)
	r.WantCalls(500)
	r.WantClean()
	r.WantDead()
	for line := range strings.Lines(r.Read("../samples")) {
		if sample := strings.Fields(line); sample[0] == "50" || sample[0] == "250" || sample[0] == "500" {
			kib, _ := strconv.ParseFloat(sample[1], 64)
			fds, _ := strconv.ParseFloat(sample[2], 64)
			b.ReportMetric(kib/1024, fmt.Sprintf("MiB@%s", sample[0]))
			b.ReportMetric(fds, fmt.Sprintf("fds@%s", sample[0]))
		}
	}
}
