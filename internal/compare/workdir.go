package compare

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// workDir is the one directory that generated calls can write to. It has a file and a
// directory for them to find.
type workDir struct {
	path string
	// files is what it was last given, or nil once that has changed, and pristine its listing then.
	files    map[string]string
	pristine string
	// hidesModes is for code that sets them, which it is only let believe that it does.
	hidesModes bool
}

// sampleFiles are the names for a program's own, and usualFiles what is there if it has none.
var sampleFiles, usualFiles = []string{"a.txt", "b.txt"}, map[string]string{"a.txt": "one\n\ntwo three\r\n4"}

const sampleDir = "d"

// sampleTime is when they were written, on both sides.
var sampleTime = time.Unix(1_600_000_000, 0)

var setsModes = text.Regexp(`(?i)chmod|shutil`)

func newWorkDir(parent string, hidesModes bool) (w workDir, err error) {
	w.hidesModes = hidesModes
	if w.path, err = os.MkdirTemp(parent, "work-"); err != nil {
		return w, err
	}
	err = w.furnish(usualFiles)
	return w, err
}

// furnish sees to it that the directory has just those.
func (w *workDir) furnish(files map[string]string) error {
	if w.files != nil && maps.Equal(w.files, files) {
		return nil
	}
	root, err := os.OpenRoot(w.path)
	if err != nil {
		return err
	}
	defer root.Close()
	entries, _ := os.ReadDir(w.path)
	for _, entry := range entries {
		disk.RemoveTree(filepath.Join(w.path, entry.Name()))
	}
	err = root.Mkdir(sampleDir, 0o700)
	for name, content := range files {
		err = cmp.Or(err, root.WriteFile(name, unescapeRawBytes(content), 0o600), root.Chtimes(name, sampleTime, sampleTime))
	}
	err = cmp.Or(err, root.Chtimes(sampleDir, sampleTime, sampleTime))
	w.files, w.pristine = files, w.listing()
	return err
}

// randomPart matches that of a temporary file's name, as Go and Python make them.
var randomPart = text.Regexp(`\d{6,}|\btmp\w{8}\b`)

// listing follows no link, since this process can read what the calls cannot.
func (w workDir) listing() string {
	const mostFiles, largest = 50, 64 << 10
	var files []string
	filepath.WalkDir(w.path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || len(files) >= mostFiles {
			return fs.SkipAll
		}
		file := strings.TrimPrefix(path, w.path)
		name := randomPart().ReplaceAllString(file, "…")
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() <= largest {
			name += fmt.Sprintf("%s %q", either(w.hidesModes, "", " "+info.Mode().String()), w.read(file[1:]))
		}
		files = append(files, strings.TrimPrefix(name, "/"))
		return nil
	})
	slices.Sort(files)
	return strings.Join(files[min(1, len(files)):], ", ")
}

func (w workDir) read(name string) []byte {
	root, err := os.OpenRoot(w.path)
	if err != nil {
		return nil
	}
	defer root.Close()
	content, _ := root.ReadFile(name)
	return content
}

// changes gives "" if the directory is as it was. Otherwise it gives what is there.
func (w *workDir) changes() string {
	now := w.listing()
	if now == w.pristine {
		return ""
	}
	w.files = nil
	return "the files " + text.Truncate(now, 2000)
}

func (w workDir) remove() { disk.RemoveTree(w.path) }
