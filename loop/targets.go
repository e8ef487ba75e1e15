package loop

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/prompt"
)

// targets is a run's work on files: which there are, and what became of them.
type targets struct {
	*session
	queue  *target.Queue
	memory *target.Memory
	// sites is nil without a finder.
	sites     *sites
	selection target.Selection
}

func openTargets(s *session, found *sites) (_ *targets, err error) {
	all := &targets{session: s, queue: &target.Queue{}, sites: found}
	if s.OnlyMigrations {
		return all, nil
	}
	t := &s.Targeting
	for t.Seed == 0 {
		t.Seed = uint64(rand.Uint32())
	}
	head, err := s.checkout.Head()
	if err != nil {
		return nil, err
	}
	if all.memory, err = target.Recall(s.Store, s.Taste, s.Instructions, t.Scope); err != nil {
		return nil, err
	}
	all.selection = target.Selection{
		ListFile: t.TargetsFile, SARIFFile: t.SARIFFile, Globs: t.Globs, Extensions: t.Extensions, Paths: t.Paths,
		Exclude: t.Exclude, Protected: s.terms.Protector(s.checkout.Objects, head), Memory: all.memory, Revisit: t.Revisit, Endless: s.Limits.Actions == 0,
		Order: target.Order(t.Order), Seed: t.Seed, Shard: t.Shard, Shards: t.Shards,
		Warn: func(problem string) { s.Events.Emit(event.Warnf(event.InputWarning, nil, "%s", problem)) },
	}
	if found != nil {
		all.selection.Open = found.open
	}
	if all.queue, err = s.repository.Open(all.selection); err == nil && all.queue.Unmatched != "" {
		s.Events.Emit(event.Warnf(event.Notice, nil, "nothing to do: %s", all.queue.Unmatched))
	} else if err == nil {
		all.notePassedOver()
		all.listPassedOver()
	}
	if err == nil && s.checkout.History.Shallow() {
		s.Events.Emit(event.Concernf("this clone is shallow, so the run forgets what was refactored, what was reverted and why, and what waits on " +
			"branches that were not fetched, and it ranks files by complexity alone. Run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or check out with fetch-depth: 0"))
	}
	return all, err
}

func (all *targets) notePassedOver() {
	if all.sites != nil {
		return // Its own account says why.
	}
	for _, why := range slices.Sorted(maps.Keys(all.queue.PassedOver)) {
		names := all.queue.PassedOver[why]
		note := fmt.Sprintf("passed over %s %s (--revisit takes them again)", text.Count(len(names), "file"), why)
		if len(all.queue.Pending()) == 0 {
			note = "nothing is left to do: " + note
		}
		all.Events.Emit(event.Infof(event.Notice, nil, "%s", note))
	}
}

// listPassedOver tells scripts, file by file, what the first round left out.
func (all *targets) listPassedOver() {
	const mostListed = 1000
	for _, why := range slices.Sorted(maps.Keys(all.queue.PassedOver)) {
		names := all.queue.PassedOver[why]
		for _, name := range names[:min(len(names), mostListed)] {
			all.Events.Emit(event.Infof(event.PassedOver, event.Nothing{Call: event.Call{Target: name}, Kind: event.NotTaken, Summary: "a file " + why}, ""))
		}
	}
}

func (all *targets) reportSites() {
	if all.sites != nil {
		all.sites.report(func(file string, sites []string) string { return all.repository.WhyNot(all.selection, file, sites) })
	}
}

func (all *targets) about(t target.Target) prompt.Target {
	return prompt.Target{Description: t.Description, Files: t.Files, Scope: cmp.Or(t.Scope, all.Targeting.Scope)}
}

func (all *targets) effortFor(t target.Target) event.Effort {
	return all.effort(t.Effort, "target-override", "target effort override")
}

// refactorPrompt gives the prompt of a first try, for the files as they are in dir.
func (all *targets) refactorPrompt(t target.Target, dir string) (prompt.Refactor, error) {
	const mostFindings = 100
	var leads []string
	past, err := all.repository.PastOf(t)
	if all.sites == nil && err == nil {
		leads, err = all.repository.Leads(t, dir)
	}
	return prompt.Refactor{
		Finder: all.Targeting.Find,
		Target: all.about(t), Taste: all.Taste, Gate: all.gatePrompt(nil), Try: 1, Instructions: all.Instructions, RetryInstructions: all.RetryInstructions,
		Findings: t.Findings[:min(len(t.Findings), mostFindings)], Leads: leads, Outcomes: append(past.Commits, all.memory.Outcomes(t)...), Lessons: past.Lessons,
	}, err
}

func (all *targets) routingPrompt(t target.Target) (prompt.Classify, error) {
	candidates, err := all.repository.Widen(t)
	return prompt.Classify{Target: all.about(t), Taste: all.Taste, Candidates: candidates}, err
}

func (all *targets) remember(t target.Target, landed attempt.Outcome) error {
	result, summary := target.Landed, landed.Rationale
	switch r := landed.Rejection; {
	case r.AgentSaid(prompt.Abandon):
		result, summary = target.Abandoned, r.Summary
	case r != nil && summary != "":
		result, summary = target.Rejected, fmt.Sprintf("%q: %s", summary, r.Summary)
	case r != nil:
		result, summary = target.Rejected, r.Summary
	case landed.Nothing == event.ClaimedEdit:
		all.memory.PassOver(t, all.Now())
		return nil
	case landed.Commit == "":
		result = target.Unchanged
	}
	return all.memory.Remember(t, result, text.Ellipsize(summary, 500), all.Now())
}
