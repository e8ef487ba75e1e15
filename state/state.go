// Package state owns what is kept outside the repository: the registry of
// projects, taste, failure snapshots, saved patches and history.
package state

import (
	"errors"
	"io"
	"path/filepath"
)

// Store keeps what a run must not lose. An error from it stops the run, and the
// checkout is then left as it is. Its methods may be called side by side.
type Store interface {
	// SavePatch durably keeps a patch, and gives its absolute path. It never
	// replaces an earlier one of the same name.
	SavePatch(name string, write func(io.Writer) error) (path string, err error)
	// SaveFailure keeps a failure snapshot, and gives its absolute path.
	SaveFailure(Failure) (path string, err error)
	// Remember adds to the history.
	Remember(...Outcome) error
	// History gives what was remembered, oldest first.
	History() ([]Outcome, error)
}

// Home is the data directory.
type Home string

// DefaultHome gives the user's data directory.
func DefaultHome(getenv func(string) string) (Home, error) {
	base := getenv("XDG_DATA_HOME")
	if base == "" && getenv("HOME") == "" {
		return "", errors.New("there is nowhere to keep state; set HOME or XDG_DATA_HOME")
	} else if base == "" {
		base = filepath.Join(getenv("HOME"), ".local", "share")
	}
	dir, err := filepath.Abs(filepath.Join(base, "continuous-refactoring"))
	return Home(dir), err
}

func (h Home) path(elem ...string) string {
	return filepath.Join(append([]string{string(h)}, elem...)...)
}

// Project is a registered directory, and the Store for runs in it.
type Project struct {
	UUID string
	// Path is absolute, with symbolic links resolved.
	Path string
	// LiveMigrationsDir and TastePath are relative to Path, or empty.
	LiveMigrationsDir, TastePath string

	home Home
}

// Dir is the project's own directory inside the data directory.
func (p *Project) Dir() string { return p.home.path("projects", p.UUID) }
