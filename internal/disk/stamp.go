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

// MayHideWrite reports whether a write at now could leave the stamp as it is, because
// the file system's clock has not moved on.
func (s Stamp) MayHideWrite(now time.Time) bool {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 3 * time.Second // FAT counts in twos.
	}
	return s.changed > now.Add(-tick).UnixNano()
}

// ChangeTime is when a file was last written, moved or given another mode.
func ChangeTime(info fs.FileInfo) time.Time {
	_, changed := timesOf(info.Sys().(*syscall.Stat_t))
	return time.Unix(changed.Unix())
}
