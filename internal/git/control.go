package git

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
)

// controlFiles are the hooks and settings that steer git, by absolute path.
type controlFiles map[string]controlFile

type controlFile struct {
	Mode fs.FileMode `json:"mode"`
	// Content is the target for a symbolic link.
	Content []byte `json:"content"`
}

// globalSettings are the user's own settings files, in the order that git reads them.
func globalSettings(env proc.Env) []string {
	home := env.Get("HOME")
	paths := []string{filepath.Join(cmp.Or(env.Get("XDG_CONFIG_HOME"), home+"/.config"), "git/config"), filepath.Join(home, ".gitconfig")}
	if named := env.Get("GIT_CONFIG_GLOBAL"); named != "" {
		paths = []string{named}
	}
	for i, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			paths[i] = resolved
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

func (c *Checkout) hasOtherWorktrees() bool {
	linked, _ := os.ReadDir(filepath.Join(c.CommonDir, "worktrees"))
	return len(linked) > 0
}

func readControlFiles(c *Checkout) (controlFiles, error) {
	paths := append(globalSettings(c.git.env),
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

// controlKeeper knows the hooks and settings as they were before an attempt.
type controlKeeper struct {
	checkout *Checkout
	agent    *agentTrace
	crash    crash
	files    controlFiles
}

func (k *controlKeeper) note() (err error) {
	k.files, err = readControlFiles(k.checkout)
	return err
}

func (k *controlKeeper) hasHooks() bool {
	for path, file := range k.files {
		if filepath.Dir(path) == k.checkout.HooksDir || bytes.Contains(file.Content, []byte("[hook")) {
			return true
		}
	}
	return false
}

// steers reports whether a file's change is one that the attempt must answer for.
func (k *controlKeeper) steers(path string, before, after controlFile) bool {
	c := k.checkout
	_, inRepository := disk.Within(c.CommonDir, path)
	_, inGitDir := disk.Within(c.GitDir, path)
	switch {
	case before.Mode == after.Mode && bytes.Equal(before.Content, after.Content):
		return false
	case !inRepository && !inGitDir && filepath.Dir(path) != c.HooksDir:
		return k.agent.ran("config", "--global") && k.agent.wroteSettings()
	case path == filepath.Join(c.CommonDir, "config") && c.hasOtherWorktrees() && !k.agent.wroteSettings():
		return false // The user may be at work in one of them.
	case before.Mode != after.Mode || !bytes.Equal(before.steering(), after.steering()):
		return true
	}
	lost := slices.ContainsFunc(lines(string(before.Content)), func(line string) bool { return !bytes.Contains(after.Content, []byte(line+"\n")) })
	return lost && k.agent.wroteSettings()
}

func (k *controlKeeper) restore(ch *Change) error {
	now, err := readControlFiles(k.checkout)
	if err != nil {
		return err
	}
	either := maps.Clone(now)
	maps.Copy(either, k.files)
	for _, path := range slices.Sorted(maps.Keys(either)) {
		before, existed := k.files[path]
		after, exists := now[path]
		if !k.steers(path, before, after) || k.crash.precedes(path) {
			continue
		}
		ch.Control = append(ch.Control, path)
		if exists {
			kept, err := k.checkout.keepDir()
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
