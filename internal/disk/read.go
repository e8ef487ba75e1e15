package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"continuous-refactoring/internal/text"
)

// ReadText reads a UTF-8 file that a person may have saved, without its byte
// order mark or carriage returns. It refuses one over limit bytes.
func ReadText(path string, limit int) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	switch {
	case err != nil:
		return "", err
	case len(data) > limit:
		return "", overLimit(path, limit)
	case !utf8.Valid(data):
		return "", fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", path)
	}
	return text.Normalize(string(data)), nil
}

// OpenLarge opens a file that is to be read more than once, and refuses one over limit
// bytes. Only a pipe is held in memory.
func OpenLarge(path string, limit int) (io.ReadSeekCloser, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > int64(limit) {
		return nil, overLimit(path, limit)
	} else if err != nil || info.Mode().IsRegular() {
		return os.Open(path)
	}
	content, err := ReadText(path, limit)
	return heldText{strings.NewReader(content)}, err
}

type heldText struct{ *strings.Reader }

func (heldText) Close() error { return nil }

func overLimit(path string, limit int) error {
	return fmt.Errorf("%s is over the limit of %s; make it smaller", path, Size(limit))
}

// Size spells a limit the way the manual does.
func Size(bytes int) string {
	if bytes >= 1<<20 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d KiB", bytes>>10)
}

// Exists reports whether anything, even a dangling link, is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsDir reports whether path leads to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Untouched reports whether two looks saw the same file, with no write between them.
func Untouched(before, now fs.FileInfo) bool {
	return os.SameFile(now, before) && now.ModTime().Equal(before.ModTime())
}

// Resolve makes path absolute and follows the symbolic links in as much of it
// as exists.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	parent, err := Resolve(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	if target, err := os.Readlink(path); err == nil {
		return Resolve(From(parent, target))
	}
	return filepath.Join(parent, filepath.Base(path)), nil
}

// From gives path as seen from dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Within gives path relative to root, and whether it is root or lies below it.
func Within(root, path string) (string, bool) {
	relative, err := filepath.Rel(root, path)
	return relative, err == nil && relative != ".." && !strings.HasPrefix(relative, "../")
}

// MayWrite reports whether dir could be made and written to, without trying.
func MayWrite(dir string) bool {
	for !Exists(dir) && dir != "/" {
		dir = filepath.Dir(dir)
	}
	const writeAndSearch = 0x3
	return IsDir(dir) && syscall.Access(dir, writeAndSearch) == nil
}
