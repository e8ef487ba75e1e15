package disk

import "syscall"

func timesOf(stat *syscall.Stat_t) (modified, changed syscall.Timespec) {
	return stat.Mtimespec, stat.Ctimespec
}
