package audit

import (
	"path/filepath"

	"continuous-refactoring/internal/git"
)

// scratchSite is a borrowed repository, made when something first has to run.
type scratchSite struct {
	main *git.Checkout
	dir  string
	// base is the commit that trees are shown on.
	base     string
	checkout *git.Checkout
}

func (s *scratchSite) Visit(tree string, work func(git.Place) error) (_ []git.Edit, err error) {
	if s.checkout == nil {
		if s.checkout, err = s.main.Borrow(filepath.Join(s.dir, "checkout", filepath.Base(s.main.Root))); err != nil {
			return nil, err
		}
	}
	if err := s.checkout.Show(s.main, s.base, tree); err != nil {
		return nil, err
	}
	return nil, work(git.Place{Root: s.checkout.Root})
}
