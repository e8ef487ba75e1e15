package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/state"
)

// workplace is the project that a command is about.
type workplace struct {
	home state.Home
	// dir is the project's directory in this checkout.
	dir string
	// checkout is nil outside git, and notGit then says so.
	checkout *git.Checkout
	notGit   error
	// project is nil if it is not registered.
	project *state.Project
	// shared is the project's settings file.
	shared layer
}

// workplace finds the project around the starting directory: the nearest
// directory in the checkout that is registered or has settings, else its root. A
// linked worktree shares the registration of its main checkout. init makes a
// project of the very directory.
func (in *invocation) workplace() (*workplace, error) {
	if in.found != nil {
		return in.found, nil
	}
	home, err := state.DefaultHome(in.getenv)
	if err != nil {
		return nil, err
	}
	start, err := disk.Resolve(cmp.Or(in.repoRoot, in.path, "."))
	if err != nil {
		return nil, err
	}
	if !disk.IsDir(start) {
		return nil, badUsage("%s is not a directory; name the project's directory", start)
	}
	w := &workplace{home: home, dir: start}
	if w.checkout, w.notGit = git.Open(start, in.Env); w.notGit != nil && !errors.Is(w.notGit, git.ErrNoRepository) {
		return nil, w.notGit
	}
	for {
		if w.project, err = w.lookup(); err != nil {
			return nil, err
		}
		if w.project != nil || w.checkout == nil || in.command.name == "init" || disk.Exists(filepath.Join(w.dir, settingsFile)) ||
			w.dir == w.checkout.Root || w.dir == "/" {
			in.found = w
			return w, nil
		}
		w.dir = filepath.Dir(w.dir)
	}
}

func (w *workplace) lookup() (*state.Project, error) {
	project, err := w.home.Lookup(w.dir)
	if project != nil || err != nil || w.mainDir() == w.dir {
		return project, err
	}
	return w.home.Lookup(w.mainDir())
}

// mainDir is where dir is in the main checkout.
func (w *workplace) mainDir() string {
	if w.checkout == nil {
		return w.dir
	}
	relative, _ := disk.Within(w.checkout.Root, w.dir)
	return filepath.Join(w.checkout.MainRoot(), relative)
}

// register gives the project, which it first registers at dir if need be.
func (w *workplace) register(dir string) (*state.Project, error) {
	remote := ""
	if w.checkout != nil {
		remote = w.checkout.Remote()
	}
	return w.home.Register(dir, remote)
}

// store gives the project whose directory takes a run's patches and history.
func (w *workplace) store() (project *state.Project, err error) {
	if w.project == nil {
		if w.project, err = w.register(w.mainDir()); err != nil {
			return nil, err
		}
	}
	return w.project, nil
}

// inside gives the absolute form of a location that must be in the project.
func (w *workplace) inside(what, location string) (string, error) {
	path, err := disk.Resolve(disk.From(w.dir, location))
	if relative, inside := disk.Within(w.dir, path); err == nil && (!inside || relative == ".") {
		err = fmt.Errorf("%s %s is not inside the project %s; choose a place below it", what, path, w.dir)
	}
	return path, err
}

// inherited gives a location as the environment or the settings file has it,
// whatever the command line says.
func (in *invocation) inherited(w *workplace, name string) string {
	for _, l := range []layer{in.environment(), w.shared} {
		if from, set := l[name]; set {
			return from.values[0]
		}
	}
	return ""
}

// projectTaste gives the path of the project's own taste, or "".
func (in *invocation) projectTaste(w *workplace) (string, error) {
	switch named := in.inherited(w, "in-repo-taste"); {
	case named != "":
		return w.inside("the taste file", named)
	case w.project == nil:
		return "", nil
	case w.project.TastePath != "":
		return w.inside("the taste file", w.project.TastePath)
	}
	return w.project.Taste(), nil
}

// loadTaste gives the taste that prompts carry, and warns if it is stale.
func (in *invocation) loadTaste(w *workplace) (state.Taste, error) {
	own, err := in.projectTaste(w)
	if err != nil {
		return state.Taste{}, err
	}
	taste, err := state.LoadTaste(own, w.home.GlobalTaste())
	if err == nil && !taste.Current() {
		in.warnStale(taste.Path, w.home)
	}
	return taste, err
}

func (in *invocation) warnStale(path string, home state.Home) {
	if in.warnedStale {
		return
	}
	in.warnedStale = true
	in.warn("taste out of date (%s); run `%s`", path, upgradeCommand(path, home))
}

func upgradeCommand(tastePath string, home state.Home) string {
	if tastePath == home.GlobalTaste() {
		return program + " taste --upgrade --global"
	}
	return program + " taste --upgrade"
}
