package git

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/disk"
)

// Private is a checkout for one worker. The driver follows its files with the
// user's git directory and an index of its own, so their settings and filters
// apply. What programs find in .git is a throwaway that nothing else uses.
type Private struct {
	Root string

	users      *Checkout
	options    PrivateOptions
	files      *workingFiles
	throwaway  *throwaway
	base       Commit
	submodules []*Private
	// lent says that something has run since the last capture.
	lent bool
}

// PrivateOptions place one.
type PrivateOptions struct {
	// Root takes the files, and Own what the driver keeps beside them.
	Root, Own string
	Mark      Mark
	// Rules, if not nil, also confine the driver's git where it reads the files, since
	// a filter may be a script among them. Temp is then its temporary directory.
	Rules *confine.Rules
	Temp  string
}

// NewPrivate makes one at a commit.
func (c *Checkout) NewPrivate(o PrivateOptions, commit string) (*Private, error) {
	p, err := c.openPrivate(o)
	if err != nil {
		return nil, err
	}
	if err := p.MoveTo(commit); err != nil {
		return nil, err
	}
	return p, p.Show(p.base.Tree)
}

func (c *Checkout) openPrivate(o PrivateOptions) (*Private, error) {
	if err := errors.Join(os.MkdirAll(o.Root, 0o755), os.MkdirAll(o.Own, 0o700)); err != nil {
		return nil, err
	}
	git := runner{dir: o.Root, env: append(c.Env(), "GIT_DIR="+c.GitDir, "GIT_WORK_TREE="+o.Root)}
	index := Index{git, filepath.Join(o.Own, "index", "index"), pathSet{}}
	if err := os.MkdirAll(filepath.Dir(index.file), 0o700); err != nil {
		return nil, err
	}
	if o.Rules != nil {
		index.git.env = append(git.env, "TMPDIR="+o.Temp)
		index.git.rules = o.Rules.Allowing(o.Root, filepath.Dir(index.file), filepath.Join(c.CommonDir, "objects"), filepath.Join(c.CommonDir, "lfs"))
	}
	p := &Private{Root: o.Root, users: c, options: o, files: &workingFiles{index: index, keepDir: c.keepDir, dirs: map[string]bool{}}}
	var err error
	p.throwaway, err = newThrowaway(c, o.Root)
	return p, err
}

// Base is the commit that a change applies to.
func (p *Private) Base() Commit { return p.base }

// MoveTo makes commit the base, and leaves the files as they are.
func (p *Private) MoveTo(commit string) (err error) {
	p.base.ID = commit
	p.base.Tree, err = p.users.Objects.TreeOf(commit)
	return err
}

// Overlook makes paths count as ignored, like all that git ignores there now.
func (p *Private) Overlook(paths []string) error {
	for _, path := range paths {
		p.files.index.overlooked[path] = true
	}
	_, err := p.OverlookUntracked()
	return err
}

// OverlookUntracked overlooks all that is untracked now, and gives the tracked
// files that have changed.
func (p *Private) OverlookUntracked() (changed []string, err error) {
	now, err := p.files.index.status("all")
	for _, path := range now.untracked {
		p.files.index.overlooked[filepath.Clean(path)] = true
	}
	p.files.ignoredNow, p.lent = now.ignored, false
	return now.modified, err
}

// Begin readies the checkout for an attempt on commit.
func (p *Private) Begin(commit string) error {
	if err := p.MoveTo(commit); err != nil {
		return err
	}
	p.each(func(one *Private) { one.files.noteIgnored(one.files.ignoredNow) })
	return p.Show(p.base.Tree)
}

func (p *Private) each(visit func(*Private)) {
	visit(p)
	for _, sub := range p.submodules {
		sub.each(visit)
	}
}

// Lend gives the place to run a program in, with a fresh .git whose index holds
// the files as they are.
func (p *Private) Lend() (place Place, err error) {
	p.each(func(one *Private) {
		if !one.lent && err == nil {
			err = one.throwaway.renew(one.base.ID, one.files.index.file)
		}
		one.lent, one.files.seen = true, time.Time{}
	})
	return Place{Root: p.Root, AgentEnv: []string{"GIT_COMMITTER_EMAIL=" + p.options.Mark.email(), "GIT_CONFIG_GLOBAL=" + p.throwaway.path(globalSettingsFile)}}, err
}

// Discard says that nothing in .git is work that the next Capture must save.
func (p *Private) Discard() { p.each(func(one *Private) { one.throwaway.index = nil }) }

// Settled reports whether the files are known to be those of the base.
func (p *Private) Settled() bool {
	return !p.lent && p.files.tree == p.base.Tree && !p.files.seen.IsZero()
}

// Capture reads the files as one change, and saves what work is only in .git.
func (p *Private) Capture() (Change, error) {
	ch := Change{Base: p.base.ID, baseTree: p.base.Tree, objects: p.users.Objects, root: p.Root}
	if info, err := os.Lstat(p.Root); err != nil || !info.IsDir() {
		ch.misused("the attempt removed its checkout")
		if err := cmp.Or(os.RemoveAll(p.Root), os.MkdirAll(p.Root, 0o755)); err != nil {
			return ch, err
		}
	}
	if _, err := p.files.capture(&ch, p.base.ID); err != nil {
		return ch, err
	}
	if ch.Tree = p.files.tree; p.lent {
		if err := p.salvage(&ch); err != nil {
			return ch, err
		}
	}
	p.lent = false
	return ch, p.captureSubmodules(&ch)
}

// Show makes the files those of tree. It removes only what the last Capture saw.
func (p *Private) Show(tree string) error {
	if tree != p.files.tree {
		known := !p.lent && (p.files.tree == "" || !p.files.seen.IsZero())
		if err := p.checkOut(tree); err != nil {
			return err
		}
		if known {
			p.files.seen = time.Now()
		}
	}
	return p.showSubmodules()
}

func (p *Private) checkOut(tree string) error {
	if p.files.tree != "" {
		edits, err := p.users.Objects.Diff(p.files.tree, tree)
		for _, edit := range edits {
			addDirs(p.files.dirs, []string{edit.Path})
		}
		if err != nil || !slices.ContainsFunc(edits, func(e Edit) bool { return e.Old.Mode == submoduleMode || e.New.Mode == submoduleMode }) {
			return cmp.Or(err, p.files.checkOut(tree, tree))
		}
	}
	if err := p.files.checkOut(tree, tree); err != nil {
		return err
	}
	l, err := p.files.index.readLayout()
	p.files.dirs = l.dirs
	return cmp.Or(err, p.findSubmodules(l.submodules))
}

// Restore is Show, since no index here is the user's.
func (p *Private) Restore(tree string) error { return p.Show(tree) }

// Leftovers gives all of ch, since nothing here is the user's.
func (p *Private) Leftovers(ch Change) (Change, error) { return ch, nil }

// AcceptControlFiles has nothing to do, since hooks and settings are thrown away.
func (p *Private) AcceptControlFiles() error { return nil }

// Commit makes a commit that no ref holds yet. The user's hooks run on a
// throwaway, under ctx; signing does not, since it needs their keys.
func (p *Private) Commit(ctx context.Context, draft Draft, stdout, stderr io.Writer) (Commit, error) {
	if err := p.Show(draft.Tree); err != nil {
		return Commit{}, err
	}
	if p.throwaway.settings.hooksInConfig || p.users.hasCommitHooks() {
		var err error
		if draft, err = p.runHooks(ctx, draft, stdout, stderr); err != nil {
			return Commit{}, err
		}
	}
	return p.users.History.write(ctx, draft, p.throwaway.settings.signs, p.base.ID)
}

// runHooks gives the draft as the hooks leave it.
func (p *Private) runHooks(ctx context.Context, draft Draft, stdout, stderr io.Writer) (Draft, error) {
	if _, err := p.Lend(); err != nil {
		return draft, err
	}
	if err := p.throwaway.linkHooks(); err != nil {
		return draft, err
	}
	// The hooks' commit, and what they stash, are no work to be saved.
	defer p.Discard()
	if err := commitAsUser(ctx, runner{dir: p.Root, env: p.users.Env()}, p.users.HooksDir, draft, stdout, stderr, "--no-gpg-sign"); err != nil {
		return draft, err
	}
	head := p.throwaway.head()
	if err := p.throwaway.fetch(head, p.base.ID); err != nil {
		return draft, err
	}
	hooked, parents, err := p.users.History.Read(head)
	if !slices.Equal(parents, []string{p.base.ID}) { // A hook committed again.
		hooked.Message, hooked.Author = draft.Message, draft.Author
	}
	return hooked, err
}

func (c *Checkout) hasCommitHooks() bool {
	return slices.ContainsFunc([]string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"}, func(name string) bool {
		return disk.Exists(filepath.Join(c.HooksDir, name))
	})
}

// ChecksMessages reports whether a hook may refuse a commit for its message.
func (c *Checkout) ChecksMessages() bool { return disk.Exists(filepath.Join(c.HooksDir, "commit-msg")) }

// Adopt has nothing to do, since no branch is here.
func (p *Private) Adopt(Commit) error { return nil }
