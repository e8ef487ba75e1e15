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
	"continuous-refactoring/internal/scratch"
)

// Index is a list of files with their versions, beside a working tree: the
// checkout's real one, or one of the driver's that an agent's git never touches.
type Index struct {
	git        runner
	file       string
	overlooked pathSet
}

func (x Index) run(args ...string) (string, error) { return x.do(command{args: args}) }

func (x Index) do(cmd command) (string, error) {
	cmd.env = append(cmd.env, "GIT_INDEX_FILE="+x.file)
	return x.git.do(cmd)
}

func (x Index) path(file string) string { return filepath.Join(x.git.dir, file) }

// storedAt gives another index for the same working tree.
func (x Index) storedAt(file string) Index {
	x.file = file
	return x
}

// load makes the index hold tree, and leaves the files alone.
func (x Index) load(tree string) error {
	_, err := x.run("read-tree", "--reset", tree)
	return err
}

// withScratchIndex lends an index that starts out empty.
func withScratchIndex(git runner, use func(Index) (string, error)) (string, error) {
	dir, err := scratch.New()
	if err != nil {
		return "", err
	}
	defer dir.Remove()
	return use(Index{git: git, file: dir.Join("index")})
}

// layout is what one reading of the index tells about a checkout.
type layout struct {
	// Assumed and Skipped are present files that the user has told git not to
	// look at. The private index drops those marks and the real one keeps them.
	Assumed    []string `json:"assume_unchanged,omitempty"`
	Skipped    []string `json:"skip_worktree,omitempty"`
	submodules []string
	dirs       map[string]bool
}

func (x Index) readLayout() (layout, error) {
	out, err := x.do(command{args: []string{"ls-files", "-z", "-v", "--stage"}})
	l := layout{dirs: map[string]bool{}}
	for _, record := range records(out) {
		meta, file, _ := strings.Cut(record, "\t")
		if strings.HasPrefix(meta[2:], submoduleMode) {
			l.submodules = append(l.submodules, file)
		}
		if meta[0] >= 'a' {
			l.Assumed = append(l.Assumed, file)
		}
		if (meta[0] == 'S' || meta[0] == 's') && disk.Exists(x.path(file)) {
			l.Skipped = append(l.Skipped, file)
		}
		addDirs(l.dirs, []string{file})
	}
	return l, err
}

func addDirs(dirs map[string]bool, files []string) {
	for _, file := range files {
		for dir := path.Dir(file); dir != "." && !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
}

func (l layout) hidesFiles() bool { return len(l.Assumed)+len(l.Skipped) > 0 }

// mark sets (prefix "--") or clears (prefix "--no-") the marks in index.
func (x Index) mark(l layout, prefix string) error {
	for flag, paths := range map[string][]string{"assume-unchanged": l.Assumed, "skip-worktree": l.Skipped} {
		paths = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return prefix == "--" && !disk.Exists(x.path(p)) })
		if len(paths) == 0 {
			continue
		}
		if _, err := x.do(command{stdin: pathList(paths), args: []string{"update-index", prefix + flag, "-z", "--stdin"}}); err != nil {
			return err
		}
	}
	return nil
}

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
func (x Index) stage(paths []string) (string, error) {
	if err := x.update(paths); err != nil {
		return "", err
	}
	return x.run("write-tree")
}

func (x Index) update(paths []string) (err error) {
	if len(paths) > 0 {
		_, err = x.do(command{stdin: pathList(paths), args: []string{"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}})
	}
	return err
}

// unstage drops paths from index, whatever is at them on disk.
func (x Index) unstage(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := x.do(command{stdin: pathList(paths), args: []string{"update-index", "--force-remove", "-z", "--stdin"}})
	return err
}

// copyUnmarked makes the index a copy of from in which git looks at every file.
func (x Index) copyUnmarked(from Index) (layout, error) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(x.file), 0o700), os.RemoveAll(x.file+".lock")); err != nil {
		return layout{}, err
	}
	if err := copyIndex(from.file, x.file); err != nil {
		return layout{}, err
	}
	l, err := x.readLayout()
	if err != nil {
		return l, err
	}
	return l, x.mark(l, "--no-")
}

// WriteIndex makes file an index that holds tree.
func (o *Objects) WriteIndex(tree, file string) error {
	_, err := Index{git: o.git, file: file}.run("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "read-tree", tree)
	return err
}
