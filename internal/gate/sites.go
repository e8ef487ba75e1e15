package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/text"
)

// silencingCheck keeps the count of sites honest.
var silencingCheck = check{
	of: []Kind{Refactoring},
	examine: func(_ context.Context, c Candidate, l Lab, f *Facts) error {
		if c.Finder == nil {
			return nil
		}
		project := &projectView{trees: l, before: c.Base, after: c.Tree}
		var files []guard.File
		for _, edit := range c.Edits {
			files = append(files, guard.File{Path: edit.Path, Old: project.side(edit.Old), New: project.side(edit.New)})
		}
		f.silenced = guard.New(c.rules(nil), project).Silencing(c.fromTop(c.Finder.Command), files)
		return project.err
	},
	conclude: func(_ Candidate, f *Facts, v *Verdict) { v.find(f.silenced, "") },
}

// sitesCheck lets a change land only if fewer sites are left, and others' only if no more are.
var sitesCheck = check{of: []Kind{Refactoring, Audit}, examine: examineSites, conclude: concludeSites}

type sitesFacts struct {
	before, after goal.Sites
	// broken is set if the finder fails on the change, though not on its base.
	broken *lab.FinderError
}

func examineSites(ctx context.Context, c Candidate, l Lab, f *Facts) (err error) {
	if c.Finder == nil {
		return nil
	}
	f.sites = &sitesFacts{}
	baseTree, err := l.TreeOf(c.Base)
	if err != nil {
		return err
	}
	if f.sites.before, err = l.Find(ctx, c.Finder, baseTree); err != nil {
		return err
	}
	if f.sites.after, err = l.Find(ctx, c.Finder, c.Tree); c.Kind != Audit && errors.As(err, &f.sites.broken) {
		return nil
	}
	return err
}

func concludeSites(c Candidate, f *Facts, v *Verdict) {
	s := f.sites
	if s == nil {
		return
	}
	before, after := s.before.Count(), s.after.Count()
	switch {
	case s.broken != nil:
		v.refuse(&reject.Reason{Stage: reject.Gate, Kind: reject.Refused, Summary: s.broken.Summary(), Output: s.broken.Output})
	case c.Kind == Audit && after > before:
		v.find(s.added(c.Subdir), "")
	case c.Kind == Audit:
	case after >= before:
		var left []string
		for _, edit := range c.Edits {
			for _, site := range s.after.ByFile[strings.TrimPrefix(edit.Path, c.Subdir)] {
				left = append(left, text.Line(edit.Path)+": "+site)
			}
		}
		v.find([]guard.Finding{{Path: c.Edits[0].Path, Line: 1, Rule: "sites", Message: fmt.Sprintf("the number of sites must fall, and went from %d to %d", before, after)}}, text.Some(left, 30, "\n"))
	default:
		v.find(s.movedOutOfSight(c), "")
		v.Evidence.Sites = &evidence.Sites{Command: c.Finder.Command, Before: before, After: after}
	}
}

// added gives the sites whose text is new to their file.
func (s *sitesFacts) added(subdir string) (found []guard.Finding) {
	for _, file := range slices.Sorted(maps.Keys(s.after.ByFile)) {
		had := map[string]int{}
		for _, site := range s.before.ByFile[file] {
			_, what := goal.Place(site)
			had[what]++
		}
		for _, site := range s.after.ByFile[file] {
			line, what := goal.Place(site)
			if had[what]--; had[what] < 0 {
				found = append(found, guard.Finding{Path: subdir + file, Line: line, Rule: "sites", Message: strings.TrimSuffix("a new site: "+what, ": ")})
			}
		}
	}
	return found
}

// movedOutOfSight finds the files that lost their sites by going, unchanged, where the finder does not look.
func (s *sitesFacts) movedOutOfSight(c Candidate) (found []guard.Finding) {
	gone := map[string]bool{}
	for _, e := range c.Edits {
		// A bare path may be a site for its name alone.
		if sites := s.before.ByFile[strings.TrimPrefix(e.Path, c.Subdir)]; e.New == (git.Entry{}) && len(sites) > 0 && strings.HasPrefix(sites[0], "line ") {
			gone[e.Old.ID] = true
		}
	}
	for _, e := range c.Edits {
		if e.Old == (git.Entry{}) && gone[e.New.ID] && len(s.after.ByFile[strings.TrimPrefix(e.Path, c.Subdir)]) == 0 {
			found = append(found, guard.Finding{Path: e.Path, Line: 1, Rule: guard.RuleSilenced, Message: "its sites are only moved to where the finder does not look"})
		}
	}
	return found
}
