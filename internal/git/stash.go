package git

import (
	"fmt"
	"slices"
)

func (c *Checkout) stash(in refs) ([]reflogEntry, error) {
	if in[stashRef] == "" {
		return nil, nil
	}
	return c.reflog(stashRef)
}

// repairStash drops the agent's entries and puts back those that it took.
func (s *Snapshot) repairStash(ch *Change, at refs) error {
	c := s.checkout
	now, err := c.stash(at)
	if err != nil {
		return err
	}
	for i, entry := range slices.Backward(now) {
		if !s.byAttempt(entry) {
			continue
		}
		if err := s.keep(ch, entry.ID, "the agent's stash entry"); err != nil {
			return err
		}
		if s.agentRan("stash", "pop") {
			ch.foul("the attempt popped a stash entry other than its own")
		}
		if err := s.unstashIgnored(entry.ID); err != nil {
			return err
		}
		if _, err := c.run("stash", "drop", "--quiet", fmt.Sprintf("stash@{%d}", i)); err != nil {
			return err
		}
	}
	for _, entry := range slices.Backward(s.Stash) {
		if byAnyAgent(entry.Email) || slices.ContainsFunc(now, func(e reflogEntry) bool { return e.ID == entry.ID }) {
			continue
		}
		if !s.agentRan("stash", "pop", "drop", "clear", "branch") && !s.agentRan("update-ref reflog", stashRef) {
			err = s.keep(ch, entry.ID, "a stash entry that was dropped meanwhile")
		} else {
			ch.foul("the attempt took your stash entry %q", entry.Message)
			ch.note("put %q back in the stash", entry.Message)
			_, err = c.run("stash", "store", "--quiet", "--message", entry.Message, entry.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
