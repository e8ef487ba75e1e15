package attempt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
)

// Put gives a Produce that applies a patch from elsewhere.
func (w *Worker) Put(mail git.Mail, rationale string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) {
		tree, err := w.checkout.Apply(mail, w.snapshot.Base)
		var conflict *git.ConflictError
		if errors.As(err, &conflict) {
			return "", &Rejection{Role: "merge", Kind: KindConflict, Summary: "it conflicts with the branch in " + conflict.Path}
		} else if err != nil {
			return "", err
		}
		edits, err := w.checkout.Diff(w.snapshot.Base, tree)
		for _, edit := range edits {
			if edit.Old == (git.Entry{}) && disk.Exists(w.checkout.Path(edit.Path)) && !disk.IsDir(w.checkout.Path(edit.Path)) {
				return "", &Rejection{Role: "merge", Kind: KindOverwrite, Summary: "it would overwrite the ignored " + edit.Path}
			}
		}
		return rationale, errors.Join(err, w.snapshot.Restore(tree))
	}
}

// Touches gives the paths that a patch would change on the current tip.
func (w *Worker) Touches(mail git.Mail) (paths []string) {
	tip, _ := w.pipeline.tip() // Put reports what goes wrong here.
	tree, _ := w.checkout.Apply(mail, tip)
	edits, _ := w.checkout.Diff(tip, tree)
	for _, edit := range edits {
		paths = append(paths, edit.Path)
	}
	return paths
}

// export writes a commit under a name that sorts in the order of landing, and
// that no other run's can have.
func (p *Pipeline) export(from *git.Checkout, commit string) error {
	if p.ExportDir == "" {
		return nil
	}
	p.exported++
	path := filepath.Join(p.ExportDir, fmt.Sprintf("%s-%05d-%s.patch", p.RunID, p.exported, git.Short(commit)))
	if err := disk.Stream(path, 0o644, func(w io.Writer) error { return from.WriteMail(w, commit) }); err != nil {
		return fmt.Errorf("commit %s has landed, but cannot be exported: %w", git.Short(commit), err)
	}
	return nil
}
