package git

import "slices"

// Restore makes the files and the index those of tree. It removes only what the
// last Capture saw, so save that first.
func (s *Snapshot) Restore(tree string) error {
	if err := s.Show(tree); err != nil || s.staging.holds(tree) {
		return err
	}
	if err := s.checkout.clearLocks(s.refs.branch, s.crash, lockPatience); err != nil {
		return err
	}
	return s.staging.install(s.files)
}

// Show is Restore for the files alone. A change that is still being judged stays
// unstaged, so that a commit by the user does not carry it along.
func (s *Snapshot) Show(tree string) error {
	for _, sub := range s.submodules {
		if err := sub.Restore(sub.Base().Tree); err != nil {
			return err
		}
	}
	if tree == s.files.tree {
		return nil
	}
	s.checkout.last = nil // Its layout may not be that of tree.
	shown, err := s.graftEdits(tree, s.files.tree, true)
	if err != nil {
		return err
	}
	return s.files.checkOut(tree, shown)
}

// Leftovers gives the part of ch that Restore would remove: all but the edits
// that can be told to be the user's.
func (s *Snapshot) Leftovers(ch Change) (Change, error) {
	tree, err := s.graftEdits(ch.baseTree, ch.Tree, false)
	return ch.WithTree(tree), err
}

// graftEdits gives from with those edits up to to that are the user's, or else
// with all the others.
func (s *Snapshot) graftEdits(from, to string, users bool) (string, error) {
	if !s.crash.happened() && len(s.uncommitted) == 0 {
		if users {
			return from, nil
		}
		return to, nil
	}
	edits, err := s.checkout.Objects.Diff(from, to)
	if err != nil {
		return "", err
	}
	return s.checkout.Objects.Graft(from, slices.DeleteFunc(edits, func(e Edit) bool {
		return users != (s.uncommitted[e.Path] || s.crash.precedes(s.checkout.Path(e.Path)))
	}))
}
