package attempt

import (
	"errors"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/glob"
)

// noteLitter learns what validation leaves behind in a project that does not
// ignore it. An agent that runs the tests leaves the same.
func (w *Worker) noteLitter() error {
	left, err := w.capture()
	if err != nil || left.Empty() {
		return err
	}
	edits, err := w.checkout.Diff(left.Base, left.Tree)
	for _, edit := range edits {
		if edit.Old != (git.Entry{}) {
			continue
		}
		top := edit.Path
		for dir := path.Dir(top); dir != "."; dir = path.Dir(dir) {
			if tracked, _ := w.checkout.Resolve(left.Base + ":" + dir); tracked == "" {
				top = dir
			}
		}
		// A cache such as __pycache__ appears wherever there is code.
		if name := path.Base(top); top != edit.Path && strings.ContainsAny(name[:1], "._") {
			top = "**/" + name
		}
		if !slices.Contains(w.pipeline.litter, top) {
			w.pipeline.litter = append(w.pipeline.litter, top)
		}
	}
	return err
}

// dropLitter takes such files out of the change, and puts them aside.
func (l *landing) dropLitter() error {
	if len(l.pipeline.litter) == 0 {
		return nil
	}
	edits, err := l.checkout.Diff(l.change.Base, l.change.Tree)
	litter := glob.Compile(l.pipeline.litter...)
	var back []git.Edit
	for _, edit := range edits {
		if edit.Old == (git.Entry{}) && litter.Covers(edit.Path) {
			back = append(back, edit.Reversed())
		}
	}
	if err != nil || len(back) == 0 {
		return err
	}
	tree, err := l.checkout.Graft(l.change.Tree, back)
	if err != nil {
		return err
	}
	*l.change = l.change.WithTree(tree)
	if err := l.realign(); !errors.Is(err, errAgain) {
		return err
	}
	return nil
}
