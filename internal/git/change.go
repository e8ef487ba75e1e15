package git

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"continuous-refactoring/internal/disk"
)

// Change is everything that happened to a checkout since its snapshot, as a
// value.
type Change struct {
	// Base is the commit that the change applies to, and Tree the result.
	Base, Tree string
	// Misuse says why the change cannot count as the agent's work, if it cannot.
	Misuse string
	// Control lists the hooks and git settings that were changed and put back.
	Control []string
	// Notes tell what was undone, and where it is kept.
	Notes []string
	// Switched says that the user checked out another branch.
	Switched bool

	baseTree string
	objects  *Objects
	// root is the directory of the checkout, which places a submodule's change.
	root       string
	submodules []Change
}

// Empty reports whether there is nothing to commit or to save.
func (ch Change) Empty() bool { return ch.Tree == ch.baseTree && len(ch.submodules) == 0 }

// BaseTree is the tree that it starts from.
func (ch Change) BaseTree() string { return ch.baseTree }

// Since gives the part of the change that came after earlier.
func (ch Change) Since(earlier Change) Change {
	ch.baseTree = earlier.Tree
	ch.submodules = slices.DeleteFunc(slices.Clone(ch.submodules), func(sub Change) bool {
		return slices.ContainsFunc(earlier.submodules, func(e Change) bool { return e.Tree == sub.Tree })
	})
	return ch
}

func (ch *Change) misused(format string, args ...any) {
	if ch.Misuse == "" {
		ch.Misuse = fmt.Sprintf(format, args...)
	}
}

func (ch *Change) note(format string, args ...any) {
	ch.Notes = append(ch.Notes, fmt.Sprintf(format, args...))
}

// WritePatch writes the change in the form that `git apply` takes.
func (ch Change) WritePatch(w io.Writer) error { return ch.writePatch(w, ch.root) }

func (ch Change) writePatch(w io.Writer, top string) error {
	prefix := ""
	if relative, _ := disk.Within(top, ch.root); relative != "." {
		prefix = relative + "/"
	}
	err := ch.objects.writeDiff(w, prefix, ch.baseTree, ch.Tree)
	for _, sub := range ch.submodules {
		err = errors.Join(err, sub.writePatch(w, top))
	}
	return err
}

// WithTree gives the change with another result.
func (ch Change) WithTree(tree string) Change {
	ch.Tree = tree
	return ch
}

// Onto gives the change as it applies to another commit. A conflict is
// *ConflictError.
func (ch Change) Onto(commit string) (Change, error) {
	if commit == ch.Base {
		return ch, nil
	}
	baseTree, err := ch.objects.TreeOf(commit)
	if err != nil {
		return ch, err
	}
	tree, err := ch.objects.Merge(ch.baseTree, baseTree, ch.Tree)
	if err != nil {
		return ch, err
	}
	ch.Base, ch.baseTree, ch.Tree = commit, baseTree, tree
	return ch, nil
}

// Between gives the change from a commit to a tree. It is empty if either is
// gone, as after a power cut.
func (o *Objects) Between(commit, tree string) (Change, error) {
	ids, err := o.read(0, commit, commit+"^{tree}", tree+"^{tree}")
	if err != nil || ids[0].id == "" || ids[2].id == "" {
		return Change{}, err
	}
	return Change{Base: ids[0].id, baseTree: ids[1].id, Tree: ids[2].id, objects: o, root: o.git.dir}, nil
}

// WriteDiff writes the patch from one tree or commit to another.
func (o *Objects) WriteDiff(w io.Writer, from, to string) error { return o.writeDiff(w, "", from, to) }

func (o *Objects) writeDiff(w io.Writer, prefix, from, to string) error {
	_, err := o.git.do(command{stdout: w, args: []string{
		"diff-tree", "-r", "--patch", "--binary", "--full-index", "--no-ext-diff", "--no-textconv", "--no-renames", "--unified=3",
		"--src-prefix=a/" + prefix, "--dst-prefix=b/" + prefix, from, to,
	}})
	return err
}

// Edits lists the paths that the change touches.
func (ch Change) Edits() ([]Edit, error) {
	if ch.Tree == ch.baseTree {
		return nil, nil
	}
	return ch.objects.Diff(ch.baseTree, ch.Tree)
}

// With gives the change with further edits in it.
func (ch Change) With(edits []Edit) (Change, error) {
	tree, err := ch.objects.Graft(ch.Tree, edits)
	return ch.WithTree(tree), err
}
