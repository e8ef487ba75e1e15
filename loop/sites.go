package loop

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/audit"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/text"
)

// sites is a run's account of what its finder prints.
type sites struct {
	*session
	before int

	mu  sync.Mutex
	now goal.Sites
	// stuck has the files on which an action made no progress.
	stuck map[string]setback
}

// setback holds until the file's number of sites changes.
type setback struct {
	count int
	why   string
}

func newSites(s *session, found goal.Sites) *sites {
	return &sites{session: s, before: found.Count(), now: found, stuck: map[string]setback{}}
}

// countSites gives nil if the run has no finder.
func countSites(ctx context.Context, s *session, w *attempt.Worker) (*sites, error) {
	if s.terms.Finder == nil {
		return nil, nil
	}
	found, err := w.Sites(ctx)
	if err != nil {
		return nil, err
	}
	all := newSites(s, found)
	s.Events.Emit(event.Infof(event.SitesCounted, all.count(), "%s in %s", text.Count(all.before, "site"), text.Count(len(found.ByFile), "file")))
	if found.Unplaced > 0 {
		s.Events.Emit(event.Infof(event.Notice, nil, "%s in files that git does not track will not count", text.Count(found.Unplaced, "site")))
	}
	return all, nil
}

// previewSites runs the finder on the checkout as it is.
func previewSites(ctx context.Context, s *session) (*sites, error) {
	if s.terms.Finder == nil {
		return nil, nil
	}
	found, err := audit.Sites(ctx, s.checkout, audit.Settings{Terms: s.terms, Setup: s.WorktreeSetup, Timeout: s.ValidationTimeout})
	return newSites(s, found), err
}

func (all *sites) count() event.Sites {
	return event.Sites{Before: all.before, After: all.now.Count(), Left: []event.SitesLeft{}}
}

// open gives the sites of a file that are still worth a try.
func (all *sites) open(file string) []string {
	all.mu.Lock()
	defer all.mu.Unlock()
	if found := all.now.ByFile[file]; len(found) != all.stuck[file].count {
		return found
	}
	return nil
}

// advanced takes the sites that the gate counted for what is now the branch's tip.
func (all *sites) advanced() {
	all.mu.Lock()
	defer all.mu.Unlock()
	tree, _ := all.checkout.Objects.TreeOf("HEAD") // If a person has committed since, the next landing tells.
	if found, known := all.terms.Finder.Known(tree); known {
		all.now = found
		all.Events.Emit(event.Infof(event.SitesCounted, all.count(), "%d → %s", all.before, text.Count(found.Count(), "site")))
	}
}

// tried notes how an action on a file that had some sites ended.
func (all *sites) tried(file string, had int, landed attempt.Outcome) {
	if landed.Commit != "" {
		all.advanced()
		return
	}
	why := "the agent changed nothing"
	if landed.Rejection != nil {
		why = landed.Rejection.Summary
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.stuck[file] = setback{had, why}
}

// report tells what is left, and why. whyNot is the reason for a file that was not tried.
func (all *sites) report(whyNot func(file string, sites []string) string) {
	const shownFiles, shownSites = 20, 3
	all.mu.Lock()
	defer all.mu.Unlock()
	count := all.count()

	for _, file := range slices.Sorted(maps.Keys(all.now.ByFile)) {
		found, why := all.now.ByFile[file], ""
		if setback := all.stuck[file]; setback.count == len(found) {
			why = setback.why
		}
		why = cmp.Or(why, whyNot(file, found), "the run ended before its turn")
		count.Left = append(count.Left, event.SitesLeft{Path: file, Sites: found, Why: why})
		if len(count.Left) <= shownFiles {
			all.Events.Emit(event.Infof(event.Notice, nil, "left in %s: %s (%s)", file, why, text.Some(found, shownSites, "; ")))
		}
	}
	if count.After == 0 {
		all.Events.Emit(event.Infof(event.SitesCounted, count, "no site is left, of %d", all.before))
		return
	}
	all.Events.Emit(event.Warnf(event.SitesCounted, count, "%d of %s left, in %s", count.After, text.Count(all.before, "site"), text.Count(len(count.Left), "file")))
}
