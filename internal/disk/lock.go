package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// ErrLocked means that another holder has the lock.
var ErrLocked = errors.New("locked")

// Lock waits for the lock on path. The lock is the open file: closing it or
// dying releases it, so the file is never removed.
func Lock(path string) (*os.File, error) { return flock(path, syscall.LOCK_EX) }

// TryLock is Lock, but gives ErrLocked instead of waiting.
func TryLock(path string) (*os.File, error) { return flock(path, syscall.LOCK_EX|syscall.LOCK_NB) }

// Held reports whether someone has the lock on path. It creates nothing.
func Held(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == syscall.EWOULDBLOCK
}

func flock(path string, how int) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		switch err := syscall.Flock(int(f.Fd()), how); err {
		case nil:
			return f, nil
		case syscall.EINTR:
		case syscall.EWOULDBLOCK:
			f.Close()
			return nil, ErrLocked
		default:
			f.Close()
			return nil, &os.PathError{Op: "lock", Path: path, Err: err}
		}
	}
}
