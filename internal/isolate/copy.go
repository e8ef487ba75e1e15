package isolate

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// copier copies trees from one checkout to the same place in another, so that
// what pointed into the first points into the second.
type copier struct {
	from, to string
	busy     sync.WaitGroup
	turns    chan struct{}

	mu  sync.Mutex
	err error
}

func newCopier(from, to string) *copier {
	return &copier{from: from, to: to, turns: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
}

func (c *copier) note(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.err = cmp.Or(c.err, err)
}

func (c *copier) wait() error {
	c.busy.Wait()
	return c.err
}

// copied is one tree that is being copied.
type copied struct{ from, to string }

// copy begins on path, or on what that is a link to.
func (c *copier) copy(path string) {
	if source, err := filepath.EvalSymlinks(filepath.Join(c.from, path)); err == nil {
		info, err := os.Stat(source)
		if c.note(err); err == nil {
			c.entry(copied{source, filepath.Join(c.to, path)}, "", info.Mode().Type())
		}
	}
}

func (c *copier) entry(tree copied, path string, kind fs.FileMode) {
	from, to := filepath.Join(tree.from, path), filepath.Join(tree.to, path)
	switch {
	case kind.IsDir():
		c.busy.Go(func() { c.note(c.directory(tree, path)) })
	case kind == fs.ModeSymlink:
		c.note(c.link(tree, from, to))
	case kind.IsRegular():
		c.note(c.file(from, to))
	}
}

func (c *copier) directory(tree copied, path string) error {
	c.turns <- struct{}{}
	defer func() { <-c.turns }()
	entries, err := os.ReadDir(filepath.Join(tree.from, path))
	if err = cmp.Or(err, os.Mkdir(filepath.Join(tree.to, path), 0o755)); err != nil {
		return err
	}
	for _, entry := range entries {
		if path != "" || entry.Name() != ".cache" { // Tools keep results there that name the user's paths.
			c.entry(tree, filepath.Join(path, entry.Name()), entry.Type())
		}
	}
	return nil
}

func (c *copier) link(tree copied, from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	target = disk.From(filepath.Dir(from), target)
	if relative, inside := disk.Within(tree.from, target); inside {
		target, _ = filepath.Rel(filepath.Dir(to), filepath.Join(tree.to, relative))
	} else if relative, inside := disk.Within(c.from, target); inside {
		target, _ = filepath.Rel(filepath.Dir(to), filepath.Join(c.to, relative))
	}
	return os.Symlink(target, to)
}

// namesPaths matches the files in which installers write absolute paths.
var namesPaths = text.Regexp(`/\.?bin/[^/]+$|\.(pth|egg-link)$|/__editable__[^/]*\.py$|/direct_url\.json$`)

// file keeps the modification time, by which Python trusts its bytecode. io.Copy
// makes a reflink where the file system has them.
func (c *copier) file(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	var content io.Reader = source
	if info.Size() < 1<<20 && namesPaths().MatchString(from) {
		data, err := io.ReadAll(source)
		if err != nil {
			return err
		}
		if utf8.Valid(data) {
			data = c.repointed(data)
		}
		content = bytes.NewReader(data)
	}
	// A child that is forked meanwhile would hold a script open, which then cannot run.
	if info.Mode()&0o111 != 0 {
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	copied, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, content)
	return errors.Join(err, copied.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

func (c *copier) repointed(data []byte) []byte {
	data = bytes.ReplaceAll(data, []byte(c.from+"/"), []byte(c.to+"/"))
	for _, end := range []string{"\n", `"`, "'"} {
		data = bytes.ReplaceAll(data, []byte(c.from+end), []byte(c.to+end))
	}
	if string(data) == c.from {
		return []byte(c.to)
	}
	return data
}
