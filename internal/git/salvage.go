package git

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
)

// salvage keeps the work that is only in the throwaway, and notices a change whose
// files stem from other history than the base.
func (p *Private) salvage(ch *Change) error {
	t := p.throwaway
	if t.index == nil || !t.isDir() {
		return nil
	}
	for _, o := range operations {
		if slices.ContainsFunc(o.files, func(f string) bool { return disk.Exists(t.path(f)) }) {
			ch.misused("the attempt left a %s unfinished", o.name)
		}
	}
	what, head := map[string]string{}, t.head()
	for name, id := range t.refs() {
		what[id] = "the attempt's " + shortName(name)
	}
	for _, entry := range reflogLine().FindAllStringSubmatch(t.read("logs/"+stashRef), -1) {
		what[entry[1]] = "the agent's stash entry"
	}
	if head != "" && head != p.base.ID && what[head] == "" {
		what[head] = "the detached HEAD"
	}
	for _, id := range slices.Sorted(maps.Keys(what)) {
		if err := p.keepUnlessKnown(ch, id, what[id]); err != nil {
			return err
		}
	}
	if head != p.base.ID {
		p.checkAncestry(ch, head)
	}
	return p.keepStaged(ch)
}

// keepUnlessKnown skips what the user has already, or the change holds.
func (p *Private) keepUnlessKnown(ch *Change, id, what string) error {
	if known, err := p.users.Objects.Resolve(id); known != "" || err != nil {
		return err
	}
	if err := p.throwaway.fetch(id, p.base.ID); err != nil {
		ch.note("cannot keep %s, which is damaged: %v", what, err)
		return nil
	}
	if tree, err := p.users.Objects.Resolve(id + "^{tree}"); tree == p.files.tree || err != nil {
		return err
	}
	return p.users.keep(ch, id, what)
}

func (p *Private) checkAncestry(ch *Change, head string) {
	if head == "" || !p.users.History.IsAncestor(p.base.ID, head) {
		ch.misused("the attempt rewrote or left the history that it started from")
		return
	}
	out, _ := p.users.git.run("log", "--format=%H %ce", head, "--not", p.base.ID, "--")
	for _, line := range lines(out) {
		if id, email, _ := strings.Cut(line, " "); email != p.options.Mark.email() {
			ch.misused("the attempt brought in commit %s, which it did not make", Short(id))
		}
	}
}

// keepStaged saves a version that exists only in the throwaway's index.
func (p *Private) keepStaged(ch *Change) error {
	t := p.throwaway
	if now, err := os.Lstat(t.path("index")); err != nil || !now.Mode().IsRegular() || disk.Untouched(t.index, now) {
		return nil
	}
	commit, err := withScratchIndex(t.withObjects(), func(index Index) (string, error) {
		if err := copyIndex(t.path("index"), index.file); err != nil {
			return "", err
		}
		return index.stagedOnly(cmp.Or(t.head(), p.base.ID), p.files)
	})
	if err != nil || commit == "" || t.fetch(commit, p.base.ID) != nil {
		return nil // A damaged index holds no work.
	}
	return p.users.keep(ch, commit, "what was staged but not in the files")
}
