package report

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"continuous-refactoring/internal/disk"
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
