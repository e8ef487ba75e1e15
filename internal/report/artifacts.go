package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/state"
)

// artifactsKept is how long a run's logs stay in the temporary directory.
const artifactsKept = 14 * 24 * time.Hour

// ownMark is in every run directory that may be pruned. The Python tool's
// directories lack it, and are left alone.
const ownMark = ".prunable"

// NewArtifacts makes a private directory for a run under temp, and removes the
// directories of old runs. Patches are kept elsewhere, and never removed.
func NewArtifacts(temp, runID string) (string, error) {
	parent := filepath.Join(temp, "continuous-refactoring")
	if !ownDir(parent) {
		if parent = fmt.Sprintf("%s-%d", parent, os.Getuid()); !ownDir(parent) {
			return "", fmt.Errorf("cannot keep the run's logs in %s; set TMPDIR to a directory that you can write to", parent)
		}
	}
	old, _ := os.ReadDir(parent)
	for _, entry := range old {
		dir := filepath.Join(parent, entry.Name())
		if info, err := os.Stat(filepath.Join(dir, "run.log")); err == nil && time.Since(info.ModTime()) > artifactsKept && disk.Exists(filepath.Join(dir, ownMark)) {
			os.RemoveAll(dir)
		}
	}
	dir := filepath.Join(parent, runID)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, ownMark), nil, 0o600)
}

// ownDir makes dir if need be, and reports whether it belongs to this user.
func ownDir(dir string) bool {
	os.MkdirAll(dir, 0o700)
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// ChosenArtifacts makes a directory for a run under one that the user chose. It
// ignores itself, so it is no change if that is inside a checkout.
func ChosenArtifacts(parent, runID string) (string, error) {
	dir, err := disk.Resolve(filepath.Join(parent, runID))
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(dir), 0o755), os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600))
	}
	if err != nil {
		return "", fmt.Errorf("cannot write to the artifacts directory: %w", err)
	}
	return dir, nil
}

// CopyingStore keeps snapshots and patches in a run's artifacts as well, and
// names those copies, since a CI job's state directory does not outlast it.
type CopyingStore struct {
	state.Store
	Artifacts string
}

// SavePatch implements state.Store.
func (s CopyingStore) SavePatch(name string, write func(io.Writer) error) (string, error) {
	return s.copy(s.Store.SavePatch(name, write))
}

// SaveFailure implements state.Store.
func (s CopyingStore) SaveFailure(f state.Failure) (string, error) {
	return s.copy(s.Store.SaveFailure(f))
}

func (s CopyingStore) copy(path string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	copied := filepath.Join(s.Artifacts, "failures", filepath.Base(path))
	return copied, disk.CopyFile(path, copied)
}
