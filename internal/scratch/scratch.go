// Package scratch owns temporary directories. Each is locked while its owner
// lives, so that a later command can sweep up those of a killed one.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"continuous-refactoring/internal/disk"
)

// The name is short, since a socket's whole path must fit in about 100 bytes.
const prefix = "cr-scratch-"

// Dir is one, readable only by its owner.
type Dir struct {
	Path string
	lock *os.File
}

// New makes one in the temporary directory.
func New() (*Dir, error) {
	for {
		path, err := os.MkdirTemp("", prefix)
		if err != nil {
			return nil, err
		}
		d, err := hold(path)
		// Otherwise a sweep has come between the making and the locking.
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.EWOULDBLOCK) {
			return d, err
		}
	}
}

func hold(path string) (*Dir, error) {
	lock, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		lock.Close()
		return nil, err
	}
	return &Dir{path, lock}, nil
}

// Join gives a path in the directory.
func (d *Dir) Join(elem ...string) string { return filepath.Join(append([]string{d.Path}, elem...)...) }

// Remove deletes the directory. What it cannot delete is left to a sweep.
func (d *Dir) Remove() {
	disk.RemoveTree(d.Path)
	d.lock.Close()
}

// Sweep removes this user's directories whose owners are gone.
func Sweep() {
	names, _ := fs.Glob(os.DirFS(os.TempDir()), prefix+"*")
	for _, name := range names {
		path := filepath.Join(os.TempDir(), name)
		if info, err := os.Lstat(path); err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() {
			if d, err := hold(path); err == nil {
				d.Remove()
			}
		}
	}
}
