// Package migration owns what a migration stores: its manifest, phase documents
// and planning state, the findings on them, and when it may run. The layout is
// that of the Python tool (1.0.1), so both tools can work on one repository.
package migration

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// Store holds a project's live migrations.
type Store interface {
	// List gives every visible migration, by name, sound or not.
	List() ([]Migration, error)
	// Open gives one migration, which need not exist.
	Open(slug string) Migration
	// Publish replaces a migration with a workspace made by CopyTo, all at once.
	// If the workspace is unsound or the migration has changed since, the error
	// wraps ErrBlocked. operation names the caller in the lock.
	Publish(workspace Migration, operation string) error
}

// Live is the Store in a project's live migrations directory.
type Live struct {
	// Root is the project's directory, and Dir is relative to it.
	Root, Dir string
}

// Migration is one migration's directory, live or in a workspace.
type Migration struct {
	Slug string
	// Dir is absolute.
	Dir string
	// Manifest is nil if it cannot be loaded; Check then says why.
	Manifest *Manifest

	// home is where the live directory is from the project's root, which is how
	// planning state refers to its files.
	home        string
	manifestErr error
	// origin identifies the live content that a workspace was copied from.
	origin string
}

const (
	manifestFile = "manifest.json"
	planFile     = "plan.md"
	planningDir  = ".planning"
	stateFile    = planningDir + "/state.json"
	// fileLimit bounds each file of a migration.
	fileLimit = 4 << 20
)

func (l Live) path(elem ...string) string {
	return filepath.Join(append([]string{l.Root, l.Dir}, elem...)...)
}

func visible(entry fs.DirEntry) bool {
	return entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(entry.Name(), "__")
}

// List implements Store.
func (l Live) List() ([]Migration, error) {
	entries, err := os.ReadDir(l.path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []Migration
	for _, entry := range entries {
		if visible(entry) {
			all = append(all, l.Open(entry.Name()))
		}
	}
	return all, nil
}

// Open implements Store.
func (l Live) Open(slug string) Migration {
	return Migration{Slug: slug, Dir: l.path(slug), home: path.Join(l.Dir, slug)}.Reload()
}

// Reload gives the migration as it now is on disk.
func (m Migration) Reload() Migration {
	m.Manifest, m.manifestErr = loadManifest(m.path(manifestFile))
	return m
}

func (m Migration) path(name string) string { return filepath.Join(m.Dir, name) }

// Read gives the text of one of the migration's files.
func (m Migration) Read(name string) (string, error) { return disk.ReadText(m.path(name), fileLimit) }

// Save writes the manifest in place. Only a phase's own commit may do that to
// a live migration; any other change goes through Store.Publish.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m Migration) Save() error { return m.Manifest.save(m.path(manifestFile)) }

var notSlug = text.Regexp(`[^a-z0-9]+`)

// NewSlug names a migration for a goal.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func NewSlug(goal string, now time.Time) string {
	words := text.Truncate(strings.Trim(notSlug().ReplaceAllString(strings.ToLower(goal), "-"), "-"), 40)
	if words == "" {
		words = "migration"
	}
	return words + now.Format("-20060102T150405")
}
