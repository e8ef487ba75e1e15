package git

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
)

// controlFiles are the hooks and settings that steer git, by absolute path.
type controlFiles map[string]controlFile

type controlFile struct {
	Mode fs.FileMode `json:"mode"`
	// Content is the target for a symbolic link.
	Content []byte `json:"content"`
}

// globalSettings are the user's own settings files.
func (c *Checkout) globalSettings() []string {
	var paths []string
	for _, pair := range c.env {
		switch name, value, _ := strings.Cut(pair, "="); {
		case value == "":
		case name == "HOME":
			paths = append(paths, filepath.Join(value, ".gitconfig"), filepath.Join(value, ".config/git/config"))
		case name == "XDG_CONFIG_HOME":
			paths = append(paths, filepath.Join(value, "git/config"))
		}
	}
	for i, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			paths[i] = resolved
		}
	}
	return paths
}

func (c *Checkout) readControlFiles() (controlFiles, error) {
	paths := append(c.globalSettings(),
		filepath.Join(c.CommonDir, "config"), filepath.Join(c.GitDir, "config.worktree"),
		filepath.Join(c.CommonDir, "info/exclude"), filepath.Join(c.CommonDir, "info/attributes"),
		filepath.Join(c.GitDir, "info/sparse-checkout"))
	hooks, _ := os.ReadDir(c.HooksDir)
	for _, hook := range hooks {
		// No hook's name has a dot, which leaves out samples and helpers.
		if !strings.Contains(hook.Name(), ".") {
			paths = append(paths, filepath.Join(c.HooksDir, hook.Name()))
		}
	}
	files := controlFiles{}
	for _, path := range paths {
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		file := controlFile{Mode: info.Mode()}
		if target, err := os.Readlink(path); err == nil {
			file.Content = []byte(target)
		} else if !info.Mode().IsRegular() {
			continue
		} else if file.Content, err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		files[path] = file
	}
	return files, nil
}

// steering leaves out the settings that everyday work changes and that no gate
// depends on: a push with -u adds a branch section.
func (f controlFile) steering() []byte {
	var kept []byte
	everyday := false
	for line := range bytes.Lines(f.Content) {
		if section := string(bytes.TrimSpace(line)); strings.HasPrefix(section, "[") {
			everyday = strings.HasPrefix(section, `[branch "`) || strings.HasPrefix(section, `[remote "`) || strings.HasPrefix(section, `[submodule "`)
		}
		if !everyday {
			kept = append(kept, line...)
		}
	}
	return kept
}

// steers reports whether a file's change is one that the attempt must answer for.
func (s *Snapshot) steers(path string, before, after controlFile) bool {
	c := s.checkout
	_, inRepository := disk.Within(c.CommonDir, path)
	_, inGitDir := disk.Within(c.GitDir, path)
	switch {
	case before.Mode == after.Mode && bytes.Equal(before.Content, after.Content):
		return false
	case !inRepository && !inGitDir && filepath.Dir(path) != c.HooksDir:
		return s.agentRan("config", "--global") && s.agentWroteSettings()
	case c.isolated && path == filepath.Join(c.CommonDir, "config") && !s.agentWroteSettings():
		return false // The user is at work in the same repository.
	case before.Mode != after.Mode || !bytes.Equal(before.steering(), after.steering()):
		return true
	}
	lost := slices.ContainsFunc(lines(string(before.Content)), func(line string) bool { return !bytes.Contains(after.Content, []byte(line+"\n")) })
	return lost && s.agentWroteSettings()
}

// AcceptControlFiles takes hooks and settings as they now are for the user's
// own. A project's first test run may install its hooks.
func (s *Snapshot) AcceptControlFiles() (err error) {
	s.Control, err = s.checkout.readControlFiles()
	return err
}

func (s *Snapshot) restoreControlFiles(ch *Change) error {
	now, err := s.checkout.readControlFiles()
	if err != nil {
		return err
	}
	either := maps.Clone(now)
	maps.Copy(either, s.Control)
	for _, path := range slices.Sorted(maps.Keys(either)) {
		before, existed := s.Control[path]
		after, exists := now[path]
		if !s.steers(path, before, after) || s.usersOwn(path) {
			continue
		}
		ch.Control = append(ch.Control, path)
		if exists {
			kept, err := s.keepDir()
			if err == nil {
				err = after.write(filepath.Join(kept, filepath.Base(path)))
			}
			if err != nil {
				return err
			}
			ch.note("put back %s; the changed version is in %s", path, kept)
		}
		if existed {
			err = before.write(path)
		} else {
			err = os.Remove(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f controlFile) write(path string) error {
	if f.Mode&fs.ModeSymlink == 0 {
		return disk.WriteFile(path, f.Content, f.Mode.Perm())
	}
	return errors.Join(os.RemoveAll(path), os.Symlink(string(f.Content), path))
}
