package migration

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"continuous-refactoring/internal/disk"
)

// CopyTo makes a workspace in dir: a copy that can be changed freely and then
// published. The copy of a migration that does not exist is empty.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m Migration) CopyTo(dir string) (workspace Migration, err error) {
	workspace = m
	workspace.Dir = filepath.Join(dir, m.Slug)
	if workspace.origin, err = fingerprint(m.Dir); err == nil {
		err = copyTree(m.Dir, workspace.Dir)
	}
	return workspace.Reload(), err
}

// Edited reports whether a workspace's files differ from those it was copied from.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m Migration) Edited() bool {
	now, err := fingerprint(m.Dir)
	return err != nil || now != m.origin
}

// ResetPlanning makes the workspace's .planning directory that of live again.
// It is the driver's own, so what an agent wrote there does not count.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m Migration) ResetPlanning(live Migration) error {
	if err := os.RemoveAll(m.path(planningDir)); err != nil || !disk.Exists(live.path(planningDir)) {
		return err
	}
	return copyTree(live.path(planningDir), m.path(planningDir))
}

// walk visits what is under dir, and refuses links and special files.
func walk(dir string, visit func(relative string, info fs.FileInfo) error) error {
	if !disk.Exists(dir) {
		return nil
	}
	return filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if !info.IsDir() && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is a link or a special file, which a migration cannot hold", path)
		}
		relative, _ := disk.Within(dir, path)
		return visit(relative, info)
	})
}

func copyTree(from, to string) error {
	return errors.Join(os.MkdirAll(to, 0o755), walk(from, func(relative string, info fs.FileInfo) error {
		if info.IsDir() {
			return os.MkdirAll(filepath.Join(to, relative), 0o755)
		}
		return disk.CopyFile(filepath.Join(from, relative), filepath.Join(to, relative))
	}))
}

// fingerprint changes when any file under dir does. It leaves out modes and
// directories, which git does not carry from one checkout to the next.
func fingerprint(dir string) (string, error) {
	hash := sha256.New()
	err := walk(dir, func(relative string, info fs.FileInfo) error {
		if info.IsDir() {
			return nil
		}
		f, err := os.Open(filepath.Join(dir, relative))
		if err != nil {
			return err
		}
		defer f.Close()
		fmt.Fprintf(hash, "%q %d\n", relative, info.Size())
		_, err = io.Copy(hash, f)
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
