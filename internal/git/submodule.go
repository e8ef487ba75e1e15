package git

import (
	"errors"
	"fmt"
	"path"

	"continuous-refactoring/internal/disk"
)

func (s *Snapshot) takeSubmodules() error {
	for _, dir := range s.staging.layout.submodules {
		if !disk.Exists(s.checkout.Path(path.Join(dir, ".git"))) {
			continue
		}
		checkout, err := Open(s.checkout.Path(dir), s.checkout.git.env)
		if err != nil {
			return err
		}
		sub := newSnapshot(checkout, s.agent, s.crash)
		if err := sub.take(); err != nil {
			return fmt.Errorf("submodule %s: %w", dir, err)
		}
		s.submodules = append(s.submodules, sub)
	}
	return nil
}

func (s *Snapshot) captureSubmodules(ch *Change) error {
	for _, sub := range s.submodules {
		dir, _ := disk.Within(s.checkout.Root, sub.checkout.Root)
		if !disk.Exists(sub.checkout.Path(".git")) {
			ch.misused("the attempt removed the submodule %s", dir)
			if err := reattach(sub.checkout); err != nil {
				return fmt.Errorf("put back submodule %s: %w", dir, err)
			}
		}
		inner, err := sub.Capture()
		if err != nil {
			return fmt.Errorf("submodule %s: %w", dir, err)
		}
		ch.addSubmodule(dir, inner)
	}
	return nil
}

func (ch *Change) addSubmodule(dir string, inner Change) {
	for _, note := range inner.Notes {
		ch.note("in submodule %s: %s", dir, note)
	}
	ch.Control = append(ch.Control, inner.Control...)
	if !inner.Empty() {
		ch.submodules = append(ch.submodules, inner)
	}
	if !inner.Empty() || inner.Misuse != "" {
		ch.misused("the attempt changed the submodule %s, which a commit here cannot hold", dir)
	}
}

// reattach links a submodule's directory to its repository again.
func reattach(sub *Checkout) error {
	if !disk.IsDir(sub.GitDir) {
		return errors.New("its repository is gone; run `git submodule update --init`")
	}
	return disk.WriteFile(sub.Path(".git"), []byte("gitdir: "+sub.GitDir+"\n"), 0o644)
}
