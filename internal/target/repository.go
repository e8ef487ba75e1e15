package target

import (
	"cmp"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"continuous-refactoring/internal/git"
)

// Repository is what a run knows about the project's tracked files and their
// history. It measures each version of a file at most once.
type Repository struct {
	checkout *git.Checkout
	// subdir is the project's place in the checkout: "", or a path with a final slash.
	subdir        string
	migrationsDir string
	now           func() time.Time

	mu        sync.Mutex
	files     []*file
	named     map[string]*file
	past      *history
	refreshed time.Time
}

// NewRepository reads nothing until it is asked something.
func NewRepository(checkout *git.Checkout, subdir, migrationsDir string, now func() time.Time) *Repository {
	return &Repository{checkout: checkout, subdir: subdir, migrationsDir: migrationsDir, now: now}
}

// staleAfter spares the runs of an instant agent a listing for every action.
const staleAfter = 2 * time.Second

// current gives the history, with the files brought up to date.
func (r *Repository) current() (*history, error) {
	var past *history
	var historyErr error
	var reading sync.WaitGroup
	reading.Go(func() { past, historyErr = r.history() })
	var err error
	if time.Since(r.refreshed) > staleAfter {
		err = r.refresh()
		r.refreshed = time.Now()
	}
	reading.Wait()
	return past, cmp.Or(err, historyErr)
}

// refresh follows the index, and reads the files that are new or changed.
func (r *Repository) refresh() error {
	tracked, err := r.checkout.Index.Files(r.subdir)
	if err != nil {
		return err
	}
	known := r.named
	r.files, r.named = make([]*file, len(tracked)), make(map[string]*file, len(tracked))
	var unread []*file
	for i, t := range tracked {
		f := known[t.Path]
		if f == nil || f.ID != t.ID {
			f = &file{File: t}
			unread = append(unread, f)
		}
		r.files[i], r.named[t.Path] = f, f
	}
	if err := r.leaveOutByName(unread); err != nil {
		return err
	}
	r.readAll(unread)
	return nil
}

func (r *Repository) leaveOutByName(files []*file) error {
	ruled := map[string]bool{".": r.subdir != ""}
	for _, f := range r.files {
		if path.Base(f.Path) == ".gitattributes" {
			ruled[path.Dir(f.Path)] = true
		}
	}
	var paths []string
	for _, f := range files {
		f.leftOut = notHandwritten(f.Path) || r.migrationsDir != "" && strings.HasPrefix(f.Path, r.migrationsDir+"/")
		if !f.leftOut && isBelow(ruled, f.Path) {
			paths = append(paths, f.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	marked, err := r.checkout.Index.Attributed(r.subdir, paths, "linguist-generated", "linguist-vendored")
	for _, f := range files {
		f.leftOut = f.leftOut || marked[f.Path]
	}
	return err
}

func isBelow(dirs map[string]bool, file string) bool {
	for i := range len(file) {
		if file[i] == '/' && dirs[file[:i]] {
			return true
		}
	}
	return dirs["."]
}

func (r *Repository) readAll(files []*file) {
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8, len(files)) {
		readers.Go(func() {
			buffer, windows := make([]byte, largestSource+1), make([]window, 0, 4096)
			for i := next.Add(1) - 1; i < int64(len(files)); i = next.Add(1) - 1 {
				if f := files[i]; !f.leftOut {
					f.read(r.checkout.Path(r.subdir+f.Path), buffer, windows)
				}
			}
		})
	}
	readers.Wait()
}
