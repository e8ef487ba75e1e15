package git

import (
	"cmp"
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
	lfsExport  = text.Regexp(`^([0-9a-f]{64})\.lfs$`)
)

// ExportLFS writes beside a commit's patch, in dir, the content that its pointers stand for.
func (c *Checkout) ExportLFS(commit, dir string) error {
	const largestPointer = 1024
	edits, err := c.Objects.Diff(commit+"^", commit)
	for _, edit := range edits {
		blobs, _ := c.Objects.Blobs([]string{edit.New.ID}, largestPointer)
		if m := lfsPointer().FindStringSubmatch(blobs[edit.New.ID]); m != nil && err == nil {
			err = disk.Stream(filepath.Join(dir, m[1]+".lfs"), 0o644, func(w io.Writer) error {
				hash := sha256.New()
				_, err := c.git.do(command{stdout: io.MultiWriter(w, hash), env: []string{"GIT_LFS_SKIP_SMUDGE=0"}, args: []string{"cat-file", "--filters", "--path=" + edit.Path, edit.New.ID}})
				if err == nil && fmt.Sprintf("%x", hash.Sum(nil)) != m[1] {
					return fmt.Errorf("git-lfs does not give the content of %s; run `git lfs install` without --skip-smudge", edit.Path)
				}
				return err
			})
		}
	}
	return err
}

// ImportLFS takes in the content that ExportLFS left in dir. The LFS server may have the rest.
func (c *Checkout) ImportLFS(dir string) error {
	entries, _ := os.ReadDir(dir)
	var storage string
	for _, entry := range entries {
		match := lfsExport().FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		if storage == "" {
			set, _ := c.git.run("config", "lfs.storage")
			storage = disk.From(c.CommonDir, cmp.Or(set, "lfs"))
		}
		id := match[1]
		source, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		c.Overlook(source.Name())
		err = disk.Stream(filepath.Join(storage, "objects", id[:2], id[2:4], id), 0o644, func(w io.Writer) error {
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
