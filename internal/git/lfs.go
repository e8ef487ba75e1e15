package git

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

var (
	lfsPointer = text.Regexp(`^version https://git-lfs\S+\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n`)
	lfsInPatch = text.Regexp(`(?m)^\+oid sha256:([0-9a-f]{64})$`)
)

// ExportLFS writes beside a commit's patch, in dir, the content that its pointers stand for.
func (c *Checkout) ExportLFS(commit, dir string) error {
	const largestPointer = 1024
	edits, err := c.Objects.Diff(commit+"^", commit)
	for _, edit := range edits {
		blobs, _ := c.Objects.Blobs([]string{edit.New.ID}, largestPointer)
		if m := lfsPointer().FindStringSubmatch(blobs[edit.New.ID]); m != nil && err == nil {
			err = disk.Stream(filepath.Join(dir, m[1]+".lfs"), 0o644, func(w io.Writer) error {
				_, err := c.git.do(command{stdout: w, args: []string{"cat-file", "--filters", "--path=" + edit.Path, edit.New.ID}})
				return err
			})
		}
	}
	return err
}

// ImportLFS takes in the content that lies in dir for a patch's pointers.
func (c *Checkout) ImportLFS(m Mail, dir string) error {
	for _, match := range lfsInPatch().FindAllSubmatch(m.text(), -1) {
		id := string(match[1])
		source, err := os.Open(filepath.Join(dir, id+".lfs"))
		if err != nil {
			continue // The LFS server may have it.
		}
		c.Overlook(source.Name())
		err = disk.Stream(filepath.Join(c.CommonDir, "lfs/objects", id[:2], id[2:4], id), 0o644, func(w io.Writer) error {
			hash := sha256.New()
			if _, err := io.Copy(io.MultiWriter(w, hash), source); err != nil || fmt.Sprintf("%x", hash.Sum(nil)) == id {
				return err
			}
			return fmt.Errorf("%s is damaged; download it again", source.Name())
		})
		if err = errors.Join(err, source.Close()); err != nil {
			return err
		}
	}
	return nil
}
