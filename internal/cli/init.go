package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/migration"
	"continuous-refactoring/state"
)

func initProject(in *invocation) error {
	w, err := in.workplace()
	if err == nil && (in.typed("with") || in.typed("model") || in.typed("agent-command")) {
		err = in.checkAgentFlags()
	}
	if err != nil {
		return err
	}
	tastePath, err := in.location(w, "in-repo-taste", in.inRepoTaste, false)
	if err != nil {
		return err
	}
	liveDir, err := in.location(w, "live-migrations-dir", in.liveMigrationsDir, true)
	if err != nil {
		return err
	}
	if w.project, err = w.register(w.dir); err != nil {
		return err
	}
	if tastePath, err = in.placeTaste(w, tastePath); err != nil {
		return err
	}
	if liveDir != "" {
		if err := in.placeMigrations(w, liveDir); err != nil {
			return err
		}
	}
	in.say(in.Stdout, "Project registered: %s\nData directory: %s\nTaste file: %s", w.project.UUID, w.project.Dir(), tastePath)
	if liveDir != "" {
		in.say(in.Stdout, "Live migrations dir: %s", liveDir)
	}
	in.loadTaste(w) // Only for its warning.
	return in.shareSettings(w)
}

// location checks a flag that names a place in the project. It gives "" if the
// flag is not on the command line.
func (in *invocation) location(w *workplace, flag, location string, wantDir bool) (string, error) {
	if !in.typed(flag) {
		return "", nil
	}
	path, err := w.inside("--"+flag, location)
	if err != nil {
		return "", &exitError{2, err}
	}
	switch {
	case !disk.Exists(path) || disk.IsDir(path) == wantDir:
		return path, nil
	case wantDir:
		return "", badUsage("--%s: %s is a file; name a directory", flag, path)
	}
	return "", badUsage("--%s: %s is a directory; name a file", flag, path)
}

// placeTaste moves the project's taste to a new path, if one is given. It sees
// that the taste exists, and gives its path.
func (in *invocation) placeTaste(w *workplace, to string) (string, error) {
	from, err := in.projectTaste(w)
	if to == "" && err != nil {
		return "", err
	} else if to == "" {
		return from, ensureTaste(from)
	}
	// A stored path that leads outside the project is not ours to move.
	if err == nil && from != to && disk.Exists(from) {
		if err := in.moveTaste(from, to); err != nil {
			return "", err
		}
	}
	w.project.TastePath, _ = disk.Within(w.dir, to)
	return to, errors.Join(ensureTaste(to), w.project.Save())
}

func (in *invocation) moveTaste(from, to string) error {
	if disk.Exists(to) {
		if !in.force {
			return fmt.Errorf("%s already exists, and so does %s; remove the one you do not want, or use --force", to, from)
		}
		if own, err := state.LoadTaste(from); err == nil && !own.Customised() {
			in.warn("kept %s, since the project's own taste was only the default", to)
			return os.Remove(from)
		}
		if err := in.backUp(to); err != nil {
			return err
		}
	}
	if err := disk.CopyFile(from, to); err != nil {
		return err
	}
	return os.Remove(from)
}

// backUp copies a file to FILE.bak, and replaces no earlier backup.
func (in *invocation) backUp(path string) error {
	backup := disk.FreeName(path + ".bak")
	if err := disk.CopyFile(path, backup); err != nil {
		return err
	}
	in.say(in.Stderr, "Kept a copy of %s as %s", path, backup)
	return nil
}

func ensureTaste(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	builtIn, _ := state.LoadTaste()
	return disk.WriteFile(path, []byte(builtIn.Text), 0o644)
}

func (in *invocation) placeMigrations(w *workplace, to string) error {
	if stored := cmp.Or(in.inherited(w, "live-migrations-dir"), w.project.LiveMigrationsDir); stored != "" {
		if from, err := w.inside("the live migrations dir", stored); err == nil && from != to && disk.IsDir(from) {
			if err := in.moveMigrations(w, from, to); err != nil {
				return err
			}
		}
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	w.project.LiveMigrationsDir, _ = disk.Within(w.dir, to)
	return w.project.Save()
}

func (in *invocation) moveMigrations(w *workplace, from, to string) error {
	_, below := disk.Within(from, to)
	_, above := disk.Within(to, from)
	if below || above {
		return fmt.Errorf("cannot move %s to %s, since one contains the other; choose a separate directory", from, to)
	}
	backup := ""
	if entries, _ := os.ReadDir(to); len(entries) > 0 {
		if !in.force {
			return fmt.Errorf("%s is not empty; choose another directory, or use --force", to)
		}
		backup = disk.FreeName(to + ".bak")
		if err := os.Rename(to, backup); err != nil {
			return err
		}
	}
	os.Remove(to) // An empty directory may be in the way.
	if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.Rename(from, to)); err != nil {
		if backup != "" {
			err = errors.Join(err, os.Rename(backup, to))
		}
		return err
	}
	if backup != "" {
		in.say(in.Stderr, "Kept what was in %s as %s", to, backup)
	}
	oldDir, _ := disk.Within(w.dir, from)
	newDir, _ := disk.Within(w.dir, to)
	return migration.Live{Root: w.dir, Dir: newDir}.Rehome(oldDir)
}

func upgrade(in *invocation) error {
	home, err := state.DefaultHome(in.getenv)
	if err != nil {
		return err
	}
	if err := home.Upgrade(); err != nil {
		return err
	}
	if global, err := state.LoadTaste(home.GlobalTaste()); err == nil && !global.Current() {
		in.warnStale(global.Path, home)
	}
	return nil
}
