package git

import (
	"bufio"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// throwaway is the .git of a private checkout. It lets programs use git as usual,
// on the user's history. Its settings, hooks and filters are theirs to bend, so the
// driver only ever reads it as files.
type throwaway struct {
	users    *Checkout
	root     string
	settings settings
	// packedRefs are the user's refs when the checkout was made.
	packedRefs string
	// index is the one that renew wrote. It is nil if nothing in .git is to be saved.
	index fs.FileInfo
}

const globalSettingsFile = "global-config"

func newThrowaway(users *Checkout, root string) (t *throwaway, err error) {
	t = &throwaway{users: users, root: root}
	t.settings, err = users.readSettings()
	if err == nil {
		t.packedRefs, err = users.git.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	}
	return t, err
}

func (t *throwaway) path(name string) string { return filepath.Join(t.root, ".git", name) }

// renew makes it anew, detached at commit and with a copy of index.
func (t *throwaway) renew(commit, index string) error {
	if err := t.clear(); err != nil {
		return err
	}
	users := t.users
	files := map[string]string{
		"HEAD": commit, "config": t.config(), "packed-refs": t.packedRefs, "objects/info/alternates": filepath.Join(users.CommonDir, "objects"),
		globalSettingsFile: includes(globalSettings(users.git.env)...),
	}
	copied := []string{"shallow", "info/exclude", "info/attributes", "info/sparse-checkout"}
	keys, _ := fs.Glob(os.DirFS(users.GitDir), "git-crypt/keys/*")
	for _, name := range append(copied, keys...) {
		for _, dir := range []string{users.CommonDir, users.GitDir} {
			if content, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				files[name] = string(content)
			}
		}
	}
	err := errors.Join(os.MkdirAll(t.path("refs"), 0o700), os.Mkdir(t.path("hooks"), 0o700), copyIndex(index, t.path("index")))
	for name, content := range files {
		if content != "" && !slices.Contains(keys, name) && !strings.HasSuffix(content, "\n") {
			content += "\n"
		}
		err = errors.Join(err, os.MkdirAll(filepath.Dir(t.path(name)), 0o700), os.WriteFile(t.path(name), []byte(content), 0o600))
	}
	t.index, _ = os.Stat(t.path("index"))
	return err
}

// clear spares what a set-up command may have fetched.
func (t *throwaway) clear() error {
	if !t.isDir() {
		return os.RemoveAll(t.path(""))
	}
	entries, err := os.ReadDir(t.path(""))
	for _, entry := range entries {
		if entry.Name() != "modules" && entry.Name() != "lfs" {
			err = errors.Join(err, disk.RemoveTree(t.path(entry.Name())))
		}
	}
	return err
}

// isDir is false for a link too, which could lead to the user's own.
func (t *throwaway) isDir() bool {
	info, err := os.Lstat(t.path(""))
	return err == nil && info.IsDir()
}

// config has the user's settings, and then those that tie it to this place.
func (t *throwaway) config() string {
	config := "[core]\nrepositoryformatversion = 0\n"
	if format := t.settings.objectFormat; format != "" {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = " + quoted(format) + "\n"
	}
	config += includes(filepath.Join(t.users.CommonDir, "config"), filepath.Join(t.users.GitDir, "config.worktree"))
	config += "[gc]\nauto = 0\n[maintenance]\nauto = false\n[core]\nbare = false\nfsmonitor =\nhooksPath = " + quoted(t.path("hooks")) + "\n"
	// A setting that depends on the repository's place would not reach this one.
	if t.settings.name != "" && t.settings.email != "" {
		config += "[user]\nname = " + quoted(t.settings.name) + "\nemail = " + quoted(t.settings.email) + "\n"
	}
	return config
}

func includes(paths ...string) string {
	config := "[include]\n"
	for _, path := range paths {
		config += "path = " + quoted(path) + "\n"
	}
	return config
}

func quoted(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}

// linkHooks is for hooks that look for their helpers in the git directory.
func (t *throwaway) linkHooks() error {
	return cmp.Or(os.Remove(t.path("hooks")), os.Symlink(filepath.Join(t.users.CommonDir, "hooks"), t.path("hooks")))
}

// read gives "" for anything but a plain file of a sane size.
func (t *throwaway) read(name string) string {
	if info, err := os.Lstat(t.path(name)); err != nil || !info.Mode().IsRegular() || info.Size() > 64<<20 {
		return ""
	}
	content, _ := os.ReadFile(t.path(name))
	return string(content)
}

var (
	refLine    = text.Regexp(`(?m)^([0-9a-f]{40,64}) (refs/\S+)$`)
	reflogLine = text.Regexp(`(?m)^[0-9a-f]{40,64} ([0-9a-f]{40,64}) `)
	objectID   = text.Regexp(`^[0-9a-f]{40,64}$`)
)

// refs gives those that are not as renew wrote them.
func (t *throwaway) refs() refs {
	found := refs{}
	if packed := t.read("packed-refs"); strings.TrimSpace(packed) != t.packedRefs {
		for _, match := range refLine().FindAllStringSubmatch(packed, -1) {
			found[match[2]] = match[1]
		}
	}
	filepath.WalkDir(t.path("refs"), func(path string, _ fs.DirEntry, _ error) error {
		name, _ := disk.Within(t.path(""), path)
		if id := strings.TrimSpace(t.read(name)); objectID().MatchString(id) {
			found[name] = id
		}
		return nil
	})
	return found
}

// head gives the commit that is checked out, or "".
func (t *throwaway) head() string {
	head := strings.TrimSpace(t.read("HEAD"))
	if ref, symbolic := strings.CutPrefix(head, "ref: "); symbolic {
		if head = t.refs()[ref]; head == "" {
			before, _, _ := strings.Cut(t.packedRefs+"\n", " "+ref+"\n")
			head = before[strings.LastIndex(before, "\n")+1:]
		}
	}
	return objectID().FindString(head)
}

// withObjects gives the driver's git, able to read the throwaway's objects too.
func (t *throwaway) withObjects() runner {
	git := t.users.git
	git.env = append(t.users.Env(), "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(t.path("objects")))
	return git
}

// fetch copies a commit, and what it needs, into the user's repository. Unpacking
// names each object by its content, so none can be forged.
func (t *throwaway) fetch(id, base string) error {
	return t.withObjects().stream(command{stdin: strings.NewReader(id + "\n^" + base + "\n"), args: []string{"pack-objects", "--quiet", "--revs", "--stdout"}},
		func(pack *bufio.Reader) error {
			_, err := t.users.git.do(command{stdin: pack, args: []string{"unpack-objects", "-q"}})
			return err
		})
}
