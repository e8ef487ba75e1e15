package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/state"
)

// Projects are registered by path, and a CI runner clones to a new one every night. So
// each says what it is a clone of, and clones of one repository share their memory.

const cloneFile, cloneVersion = "clone.json", 1

type clone struct {
	Version int `json:"version"`
	// Repository is the origin's address or, without one, the first commit.
	Repository string `json:"repository"`
	Subdir     string `json:"subdir"`
	Path       string `json:"path"`
}

func readClone(projectDir string) (c clone, ok bool) {
	source, err := disk.ReadText(filepath.Join(projectDir, cloneFile), 1<<20)
	return c, err == nil && disk.Decode(source, &c) == nil && c.Version == cloneVersion
}

var addressNoise = text.Regexp(`^\w+://|[^/@]*@|(\.git)?/*$`)

func (w *workplace) identify() clone {
	if w.project != nil {
		if known, ok := readClone(w.project.Dir()); ok {
			return known
		}
	}
	repository := strings.Replace(addressNoise().ReplaceAllString(w.checkout.Remote(), ""), ":", "/", 1)
	if repository == "" {
		repository = w.checkout.History.First()
	}
	return clone{cloneVersion, repository, w.checkout.Subdir(w.dir), cmp.Or(disk.Value(w.project).Path, w.dir)}
}

func (w *workplace) markClone() error {
	if path := filepath.Join(w.project.Dir(), cloneFile); w.checkout != nil && !disk.Exists(path) {
		if own := w.identify(); own.Repository != "" {
			return disk.WriteJSON(path, own)
		}
	}
	return nil
}

// clonesStore is a project's store, with the history of all clones of its repository.
// Project is nil, and only History works, if this clone has never run.
type clonesStore struct {
	*state.Project
	w *workplace
}

func (w *workplace) sharedStore() state.Store { return clonesStore{w.project, w} }

func (s clonesStore) History() (all []state.Outcome, err error) {
	if s.Project != nil {
		if all, err = s.Project.History(); err != nil {
			return nil, err
		}
	}
	others := s.w.otherClones()
	for _, other := range others {
		outcomes, err := other.History()
		if err != nil {
			return nil, err
		}
		all = append(all, outcomes...)
	}
	if len(others) > 0 {
		slices.SortStableFunc(all, func(a, b state.Outcome) int { return a.Time.Compare(b.Time) })
	}
	return all, nil
}

func (w *workplace) otherClones() (others []state.Project) {
	projects := filepath.Join(string(w.home), "projects")
	entries, _ := os.ReadDir(projects)
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.Name() == disk.Value(w.project).UUID })
	if len(entries) == 0 || w.checkout == nil {
		return nil
	}
	own, sibling := w.identify(), w.project
	for _, entry := range entries {
		other, ok := readClone(filepath.Join(projects, entry.Name()))
		if !ok || other.Repository != own.Repository || other.Subdir != own.Subdir {
			continue
		}
		if sibling == nil {
			sibling, _ = w.home.Lookup(other.Path)
		}
		if sibling != nil { // Any project of this home serves as the pattern.
			others = append(others, *sibling)
			others[len(others)-1].UUID = entry.Name()
		}
	}
	return others
}
