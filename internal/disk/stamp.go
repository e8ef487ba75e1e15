package disk

import (
	"io/fs"
	"syscall"
	"time"
)

// Stamp is what the file system says of a file, which any write to it alters. That of
// a missing file is the zero value.
type Stamp struct {
	inode                   uint64
	size, modified, changed int64
	mode                    uint32
}

// StampOf does not follow a link. It is called for every file of a large tree, so it
// spares what os.Lstat allocates.
func StampOf(path string) Stamp {
	var stat syscall.Stat_t
	if syscall.Lstat(path, &stat) != nil {
		return Stamp{}
	}
	modified, changed := timesOf(&stat)
	return Stamp{stat.Ino, stat.Size, modified.Nano(), changed.Nano(), uint32(stat.Mode)}
}

// IsDir reports whether it is that of a directory.
func (s Stamp) IsDir() bool { return s.mode&syscall.S_IFMT == syscall.S_IFDIR }

// ChangedSince reports whether the last write may have come at that time or later. The
// file system's clock moves in ticks, and a second write in one tick leaves no trace.
func (s Stamp) ChangedSince(then time.Time) bool {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 3 * time.Second // FAT counts in twos.
	}
	return s.changed > then.Add(-tick).UnixNano()
}

// ChangeTime is when a file was last written, moved or given another mode.
func ChangeTime(info fs.FileInfo) time.Time {
	_, changed := timesOf(info.Sys().(*syscall.Stat_t))
	return time.Unix(changed.Unix())
}
