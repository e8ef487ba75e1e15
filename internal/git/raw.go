package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
)

// largestRaw is the size above which a file is left to git's filters.
const largestRaw = 64 << 20

func readRaw(path string) ([]byte, bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestRaw {
		return nil, false
	}
	content, err := os.ReadFile(path)
	return content, err == nil
}

// blobID gives the id, of the given length, that a file would have with no filter, or "".
func blobID(path string, length int) string {
	content, ok := readRaw(path)
	if !ok {
		return ""
	}
	object := append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...)
	if length == 2*sha1.Size {
		return fmt.Sprintf("%x", sha1.Sum(object))
	}
	return fmt.Sprintf("%x", sha256.Sum256(object))
}

// rawStore keeps what files really held where a clean filter, or a rule on line ends, makes
// git store something else. Each is named by its path and its blob, so it outlives a crash.
type rawStore struct {
	checkout *Checkout
}

func (r rawStore) dir() string { return r.checkout.Private("raw") }

func (r rawStore) place(file, blob string) string {
	return filepath.Join(r.dir(), fmt.Sprintf("%x", sha256.Sum256([]byte(file+"\x00"+blob))))
}

// converts reports whether git has any rule that could change a file on its way in.
func (r rawStore) converts(dirs map[string]bool) bool {
	c := r.checkout
	if disk.Exists(c.Path(".gitattributes")) || disk.Exists(filepath.Join(c.CommonDir, "info/attributes")) {
		return true
	}
	for dir := range dirs {
		if disk.Exists(c.Path(dir + "/.gitattributes")) {
			return true
		}
	}
	return slices.ContainsFunc(append(globalSettings(c.git.env), filepath.Join(c.CommonDir, "config")), func(path string) bool {
		settings, _ := os.ReadFile(path)
		return bytes.Contains(bytes.ToLower(settings), []byte("autocrlf")) || bytes.Contains(settings, []byte("[filter")) && disk.Exists(filepath.Join(filepath.Dir(globalSettings(c.git.env)[0]), "attributes"))
	})
}

// noteAll keeps the files of a tree whose size is not that of their blobs.
func (r rawStore) noteAll(tree string) error {
	files, err := r.checkout.Objects.Files(tree)
	for _, f := range files {
		if info, missing := os.Lstat(r.checkout.Path(f.Path)); missing == nil && f.Regular() && info.Size() != int64(f.Size) && err == nil {
			if kept, missing := os.Lstat(r.place(f.Path, f.ID)); missing != nil || !kept.ModTime().After(info.ModTime()) {
				_, err = r.note(f.Path, f.ID)
			}
		}
	}
	return err
}

// note keeps a file, unless git can bring it back whole. It gives what would be lost, if that
// is more than line ends.
func (r rawStore) note(file, blob string) (lost []byte, err error) {
	content, ok := readRaw(r.checkout.Path(file))
	blobs, err := r.checkout.Objects.Blobs([]string{blob}, largestRaw)
	stored := blobs[blob]
	if !ok || err != nil || string(content) == stored || lfsPointer().MatchString(stored) || strings.HasPrefix(stored, "\x00GITCRYPT") {
		return nil, err
	}
	if strings.ReplaceAll(string(content), "\r\n", "\n") != stored {
		lost = content
	}
	return lost, errors.Join(os.MkdirAll(r.dir(), 0o700), os.WriteFile(r.place(file, blob), content, 0o600))
}

// noteCaptured keeps the agent's own files. No patch can hold what a filter strips.
func (r rawStore) noteCaptured(ch *Change, tree string, paths []string) error {
	for _, file := range paths {
		blob, err := r.checkout.Objects.Resolve(tree + ":" + file)
		if id := blobID(r.checkout.Path(file), len(blob)); err != nil || blob == "" || id == "" || id == blob {
			continue
		}
		before, _ := os.ReadFile(r.place(file, blob))
		lost, err := r.note(file, blob)
		if err == nil && lost != nil && !bytes.Equal(before, lost) {
			var kept string
			if kept, err = r.checkout.keepDir(); err == nil {
				err = os.WriteFile(filepath.Join(kept, filepath.Base(file)), lost, 0o600)
				ch.note("kept %s, as it was before git's filter, in %s", file, kept)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// restore writes back the real content of the files that git has just checked out.
func (r rawStore) restore(from, to string) (restored []string, err error) {
	if !disk.IsDir(r.dir()) {
		return nil, nil
	}
	edits, err := r.checkout.Objects.Diff(from, to)
	for _, edit := range edits {
		if content, missing := os.ReadFile(r.place(edit.Path, edit.New.ID)); missing == nil && edit.New.Regular() {
			err, restored = errors.Join(err, os.WriteFile(r.checkout.Path(edit.Path), content, 0o666)), append(restored, edit.Path)
		}
	}
	return restored, err
}
