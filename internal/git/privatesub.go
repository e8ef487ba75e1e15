package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"continuous-refactoring/internal/disk"
)

// findSubmodules gives each that the user has checked out a private checkout too,
// which needs no network. The others stay empty.
func (p *Private) findSubmodules(dirs []string) error {
	known := p.submodules
	p.submodules = nil
	for _, dir := range dirs {
		root := filepath.Join(p.Root, dir)
		if i := slices.IndexFunc(known, func(sub *Private) bool { return sub.Root == root }); i >= 0 {
			p.submodules = append(p.submodules, known[i])
		} else if disk.Exists(p.users.Path(dir + "/.git")) {
			sub, err := p.openSubmodule(dir)
			if err != nil {
				return fmt.Errorf("submodule %s: %w", dir, err)
			}
			p.submodules = append(p.submodules, sub)
		}
	}
	for _, sub := range known {
		if !slices.Contains(p.submodules, sub) {
			disk.RemoveTree(filepath.Join(sub.Root, ".git"))
			if err := sub.files.checkOut("", "--empty"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Private) openSubmodule(dir string) (*Private, error) {
	users, err := Open(p.users.Path(dir), p.users.git.env)
	if err != nil {
		return nil, err
	}
	o := p.options
	o.Root, o.Own = filepath.Join(o.Root, dir), filepath.Join(o.Own, "modules", dir)
	return users.openPrivate(o)
}

// followGitlink makes a submodule's base the commit that the tree in place names.
func (p *Private) followGitlink(sub *Private) error {
	dir, _ := disk.Within(p.Root, sub.Root)
	commit, err := p.users.git.run("rev-parse", p.files.tree+":"+dir)
	if err == nil && commit != sub.base.ID {
		err = sub.MoveTo(commit)
	}
	if err != nil {
		return fmt.Errorf("submodule %s: %w", dir, err)
	}
	return nil
}

func (p *Private) showSubmodules() error {
	for _, sub := range p.submodules {
		if err := cmp.Or(p.followGitlink(sub), makeRealDir(sub.Root, p.Root)); err != nil {
			return err
		}
		if err := sub.Show(sub.base.Tree); err != nil {
			return err
		}
	}
	return nil
}

// makeRealDir makes dir, below root, in the place of any link on the way to it.
func makeRealDir(dir, root string) error {
	if dir == root {
		return nil
	}
	if err := makeRealDir(filepath.Dir(dir), root); err != nil {
		return err
	}
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		return nil
	}
	return cmp.Or(os.RemoveAll(dir), os.Mkdir(dir, 0o755))
}

func (p *Private) captureSubmodules(ch *Change) error {
	for _, sub := range p.submodules {
		dir, _ := disk.Within(p.Root, sub.Root)
		// What a link in its place leads to is not ours to read or to restore.
		if real, err := disk.Resolve(sub.Root); err != nil || real != sub.Root {
			ch.addSubmodule(dir, Change{Misuse: "it is replaced"})
			sub.each(func(one *Private) { one.files.tree, one.lent = "", false })
			p.files.seen = time.Time{}
			continue
		}
		inner, err := sub.Capture()
		if err != nil {
			return fmt.Errorf("submodule %s: %w", dir, err)
		}
		if ch.addSubmodule(dir, inner); !inner.Empty() {
			p.files.seen = time.Time{}
		}
	}
	return nil
}
