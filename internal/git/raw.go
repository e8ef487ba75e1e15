package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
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
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestRaw {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if length == 2*sha1.Size {
		sum = sha1.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", info.Size())
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// rawStore keeps what files really held where a clean filter, or a rule on line ends, makes
// git store something else. Each is named by its path and its blob, so it outlives a crash.
type rawStore struct {
	checkout *Checkout
	// filtered are the snapshot's files that have a clean filter.
	filtered []TreeFile
}

func (r rawStore) dir() string { return r.checkout.Private("raw") }

func (r rawStore) place(file, blob string) string {
	return filepath.Join(r.dir(), fmt.Sprintf("%x", sha256.Sum256([]byte(file+"\x00"+blob))))
}

// ruledDirs gives those of dirs in which a rule could change a file on its way in.
func (r rawStore) ruledDirs(dirs map[string]bool, s settings) (ruled []string) {
	c := r.checkout
	if s.converts || disk.Exists(c.Path(".gitattributes")) || disk.Exists(filepath.Join(c.CommonDir, "info/attributes")) {
		return []string{"."}
	}
	for dir := range dirs {
		if disk.Exists(c.Path(dir + "/.gitattributes")) {
			ruled = append(ruled, dir)
		}
	}
	const mostPathspecs = 200
	if len(ruled) > mostPathspecs {
		return []string{"."}
	}
	return ruled
}

// noteAll keeps the files in a tree's dirs that have a filter, or another size than their blobs.
func (r *rawStore) noteAll(tree string, dirs []string) error {
	files, err := r.checkout.Objects.Files(tree, dirs...)
	if err != nil {
		return err
	}
	filtered, err := r.haveFilter(files)
	for _, f := range files {
		info, missing := os.Lstat(r.checkout.Path(f.Path))
		if err != nil || missing != nil || !f.Regular() || info.Size() == int64(f.Size) && !filtered[f.Path] {
			continue
		}
		if kept, missing := os.Lstat(r.place(f.Path, f.ID)); missing != nil || !kept.ModTime().After(disk.ChangeTime(info)) {
			_, err = r.note(f.Path, f.ID)
		}
		if filtered[f.Path] {
			r.filtered = append(r.filtered, f)
		}
	}
	return err
}

// haveFilter leaves out the filters that are known to lose nothing.
func (r rawStore) haveFilter(files []TreeFile) (map[string]bool, error) {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	out, err := r.checkout.git.do(command{stdin: pathList(paths), args: []string{"check-attr", "-z", "--stdin", "filter"}})
	filtered := map[string]bool{}
	for answer := range slices.Chunk(records(out), 3) {
		if !slices.Contains([]string{"unspecified", "unset", "lfs", "git-crypt"}, answer[len(answer)-1]) {
			filtered[answer[0]] = true
		}
	}
	return filtered, err
}

// undoHiddenEdits puts aside the edits that a filter hides from git, since no change holds them.
func (r rawStore) undoHiddenEdits(ch *Change) error {
	for _, f := range r.filtered {
		before, missing := os.ReadFile(r.place(f.Path, f.ID))
		now, ok := readRaw(r.checkout.Path(f.Path))
		if missing != nil || !ok || bytes.Equal(before, now) {
			continue
		}
		if blob, err := r.checkout.git.run("hash-object", "--", f.Path); err != nil || blob != f.ID {
			continue
		}
		if err := r.keep(ch, f.Path, now); err != nil {
			return err
		}
		if err := os.WriteFile(r.checkout.Path(f.Path), before, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (r rawStore) keep(ch *Change, file string, content []byte) error {
	kept, err := r.checkout.keepDir()
	if err != nil {
		return err
	}
	ch.note("kept %s, as it was before git's filter, in %s", file, kept)
	return os.WriteFile(filepath.Join(kept, filepath.Base(file)), content, 0o600)
}

// note keeps a file, unless git can bring it back whole. It gives what would be lost, if that
// is more than line ends.
func (r rawStore) note(file, blob string) (lost []byte, err error) {
	content, ok := readRaw(r.checkout.Path(file))
	blobs, err := r.checkout.Objects.Blobs([]string{blob}, largestRaw)
	stored := blobs[blob]
	if ok && err == nil && string(content) == stored {
		return nil, os.RemoveAll(r.place(file, blob))
	} else if !ok || err != nil || lfsPointer().MatchString(stored) || strings.HasPrefix(stored, "\x00GITCRYPT") {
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
		before, _ := os.ReadFile(r.place(file, blob))
		if id := blobID(r.checkout.Path(file), len(blob)); err != nil || blob == "" || id == "" || id == blob && before == nil {
			continue
		}
		// After a crash, the entry may be the only copy of what an edit has replaced.
		if now, _ := readRaw(r.checkout.Path(file)); before != nil && !bytes.Equal(before, now) {
			if err := r.keep(ch, file, before); err != nil {
				return err
			}
		}
		lost, err := r.note(file, blob)
		if err == nil && lost != nil && !bytes.Equal(before, lost) {
			err = r.keep(ch, file, lost)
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
	// Git also writes anew a file that was only touched.
	for _, f := range r.filtered {
		if blobID(r.checkout.Path(f.Path), len(f.ID)) == f.ID {
			edits = append(edits, Edit{Path: f.Path, New: f.Entry})
		}
	}
	for _, edit := range edits {
		if content, missing := os.ReadFile(r.place(edit.Path, edit.New.ID)); missing == nil && edit.New.Regular() {
			err, restored = errors.Join(err, os.WriteFile(r.checkout.Path(edit.Path), content, 0o666)), append(restored, edit.Path)
		}
	}
	return restored, err
}
