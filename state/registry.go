package state

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"continuous-refactoring/internal/disk"
)

const (
	registryVersion = 1
	registryLimit   = 16 << 20
)

// registry is manifest.json, with the fields that this version does not know.
type registry struct {
	fields  disk.Fields
	raw     map[string]disk.Fields
	entries map[string]entry
}

type entry struct {
	UUID              string  `json:"uuid"`
	Path              string  `json:"path"`
	CreatedAt         string  `json:"created_at"`
	GitRemote         *string `json:"git_remote"`
	LiveMigrationsDir *string `json:"live_migrations_dir"`
	RepoTastePath     *string `json:"repo_taste_path"`
}

func (h Home) load() (*registry, error) {
	path := h.path("manifest.json")
	r := &registry{raw: map[string]disk.Fields{}, entries: map[string]entry{}}
	source, err := disk.ReadText(path, registryLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the project registry: %w", err)
	}
	var version struct{ Version int }
	json.Unmarshal([]byte(source), &version) // Damage is reported below.
	if err := disk.CheckVersion(path, version.Version, registryVersion); err != nil {
		return nil, err
	}
	if err := r.decode(source); err != nil {
		return nil, fmt.Errorf("the project registry %s is damaged (%w); mend it, or move it away and run `continuous-refactoring init` again", path, err)
	}
	return r, nil
}

func (r *registry) decode(source string) error {
	var raw struct{ Projects map[string]disk.Fields }
	var typed struct{ Projects map[string]entry }
	for _, into := range []any{&r.fields, &raw, &typed} {
		if err := disk.Decode(source, into); err != nil {
			return err
		}
	}
	if r.fields == nil {
		return errors.New("expected an object")
	}
	for key, e := range typed.Projects {
		if e.UUID != key || !filepath.IsLocal(key) || e.Path == "" || e.CreatedAt == "" {
			return fmt.Errorf("project %q needs a path, a created_at and a uuid equal to its key", key)
		}
	}
	maps.Copy(r.raw, raw.Projects)
	maps.Copy(r.entries, typed.Projects)
	return nil
}

// update changes the registry under its lock.
func (h Home) update(change func(*registry)) error {
	lock, err := disk.Lock(h.path("manifest.lock"))
	if err != nil {
		return fmt.Errorf("cannot write to the state directory: %w", err)
	}
	defer lock.Close()
	r, err := h.load()
	if err != nil {
		return err
	}
	change(r)
	for key, e := range r.entries {
		if r.raw[key], err = disk.Overlay(r.raw[key], e); err != nil {
			return err
		}
	}
	fields, err := disk.Overlay(r.fields, struct {
		Projects map[string]disk.Fields `json:"projects"`
		Version  int                    `json:"version"`
	}{r.raw, registryVersion})
	if err != nil {
		return err
	}
	return disk.WriteJSON(h.path("manifest.json"), fields)
}

func (r *registry) find(h Home, dir string) *Project {
	for _, key := range slices.Sorted(maps.Keys(r.entries)) {
		e := r.entries[key]
		if path, _ := disk.Resolve(e.Path); path != dir {
			continue
		}
		return &Project{UUID: key, Path: dir, LiveMigrationsDir: disk.Value(e.LiveMigrationsDir), TastePath: disk.Value(e.RepoTastePath), home: h}
	}
	return nil
}

// Lookup gives the project registered at exactly dir, or nil.
func (h Home) Lookup(dir string) (*Project, error) {
	dir, err := disk.Resolve(dir)
	if err != nil {
		return nil, err
	}
	r, err := h.load()
	if err != nil {
		return nil, err
	}
	return r.find(h, dir), nil
}

// Register gives the project at dir, and adds it if it is new. remote is the
// URL of its origin, or "".
func (h Home) Register(dir, remote string) (*Project, error) {
	dir, err := disk.Resolve(dir)
	if err != nil {
		return nil, err
	}
	project, err := h.Lookup(dir)
	if project != nil || err != nil {
		return project, err
	}
	err = h.update(func(r *registry) {
		if r.find(h, dir) == nil {
			id := newUUID()
			r.entries[id] = entry{UUID: id, Path: dir, CreatedAt: disk.Timestamp(time.Now()), GitRemote: disk.Nullable(remote)}
		}
		project = r.find(h, dir)
	})
	return project, err
}

// Save stores the project's LiveMigrationsDir and TastePath.
func (p *Project) Save() error {
	return p.home.update(func(r *registry) {
		if e, registered := r.entries[p.UUID]; registered {
			e.LiveMigrationsDir, e.RepoTastePath = disk.Nullable(p.LiveMigrationsDir), disk.Nullable(p.TastePath)
			r.entries[p.UUID] = e
		}
	})
}

// Upgrade rewrites the registry in the current form, if there is one.
//
// Deprecated: It is the `upgrade` command's; older files open without it.
func (h Home) Upgrade() error {
	if !disk.Exists(h.path("manifest.json")) {
		return nil
	}
	return h.update(func(*registry) {})
}

func newUUID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
