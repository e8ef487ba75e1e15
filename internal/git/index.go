package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
)

// layout is what one reading of the index tells about a checkout.
type layout struct {
	// Assumed and Skipped are present files that the user has told git not to
	// look at. The private index drops those marks and the real one keeps them.
	Assumed    []string `json:"assume_unchanged,omitempty"`
	Skipped    []string `json:"skip_worktree,omitempty"`
	submodules []string
	dirs       map[string]bool
}

func (c *Checkout) readLayout(index string) (layout, error) {
	out, err := c.do(command{index: index, args: []string{"ls-files", "-z", "-v", "--stage"}})
	l := layout{dirs: map[string]bool{}}
	for _, record := range records(out) {
		meta, file, _ := strings.Cut(record, "\t")
		if strings.HasPrefix(meta[2:], submoduleMode) {
			l.submodules = append(l.submodules, file)
		}
		if meta[0] >= 'a' {
			l.Assumed = append(l.Assumed, file)
		}
		if (meta[0] == 'S' || meta[0] == 's') && disk.Exists(c.Path(file)) {
			l.Skipped = append(l.Skipped, file)
		}
		l.addDirs([]string{file})
	}
	return l, err
}

func (l layout) addDirs(files []string) {
	for _, file := range files {
		for dir := path.Dir(file); dir != "." && !l.dirs[dir]; dir = path.Dir(dir) {
			l.dirs[dir] = true
		}
	}
}

func (l layout) hidesFiles() bool { return len(l.Assumed)+len(l.Skipped) > 0 }

// mark sets (prefix "--") or clears (prefix "--no-") the marks in index.
func (c *Checkout) mark(index string, l layout, prefix string) error {
	for flag, paths := range map[string][]string{"assume-unchanged": l.Assumed, "skip-worktree": l.Skipped} {
		paths = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return prefix == "--" && !disk.Exists(c.Path(p)) })
		if len(paths) == 0 {
			continue
		}
		if _, err := c.do(command{index: index, stdin: pathList(paths), args: []string{"update-index", prefix + flag, "-z", "--stdin"}}); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkout) realIndex() string { return filepath.Join(c.GitDir, "index") }

// copyIndex replaces to the way git would, through its lock file. It keeps the
// modification time, by which git knows which entries it cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(to)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	lock, err := os.OpenFile(to+".lock", os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("another git process holds %s.lock; let it finish, or remove that file if none is running", to)
	} else if err != nil {
		return err
	}
	_, err = lock.Write(data)
	if err = errors.Join(err, lock.Close(), os.Chtimes(lock.Name(), info.ModTime(), info.ModTime())); err != nil {
		os.Remove(lock.Name())
		return err
	}
	return os.Rename(lock.Name(), to)
}

// stage brings paths in index up to date with the working tree, and gives the
// tree that it then holds.
func (c *Checkout) stage(index string, paths []string) (string, error) {
	if len(paths) > 0 {
		if _, err := c.do(command{index: index, stdin: pathList(paths), args: []string{"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}}); err != nil {
			return "", err
		}
	}
	return c.do(command{index: index, args: []string{"write-tree"}})
}

// unstage drops paths from index, whatever is at them on disk.
func (c *Checkout) unstage(index string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := c.do(command{index: index, stdin: pathList(paths), args: []string{"update-index", "--force-remove", "-z", "--stdin"}})
	return err
}
