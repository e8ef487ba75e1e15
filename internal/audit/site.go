package audit

import (
	"cmp"
	"context"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/isolate"
)

// scratchSite is a private checkout, made when something first has to run.
type scratchSite struct {
	options isolate.Options
	room    *isolate.Room
}

func (s *scratchSite) Visit(tree string, work func(git.Place) error) (_ []git.Edit, err error) {
	if s.room == nil {
		if s.room, err = isolate.Open(s.options); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(s.room.Begin(s.options.Commit), s.room.Show(tree)); err != nil {
		return nil, err
	}
	place, err := s.room.Lend()
	if err != nil {
		return nil, err
	}
	workErr := work(place)
	s.room.Discard()
	now, err := s.room.Capture()
	if err := cmp.Or(workErr, err); err != nil {
		return nil, err
	}
	return now.Since(now.WithTree(tree)).Edits()
}

func (s *scratchSite) Enter(ctx context.Context, readOnly bool, also ...string) context.Context {
	return s.room.Enter(ctx, readOnly, also...)
}
