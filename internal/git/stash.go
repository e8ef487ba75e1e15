package git

import (
	"fmt"
	"slices"
)

// repairStash drops the agent's entries and puts back those that it took.
func (k *refKeeper) repairStash(ch *Change, at refs) error {
	c := k.checkout
	now, err := c.refs.stash(at)
	if err != nil {
		return err
	}
	for i, entry := range slices.Backward(now) {
		if !k.agent.moved(entry) {
			continue
		}
		if err := k.checkout.keep(ch, entry.ID, "the agent's stash entry"); err != nil {
			return err
		}
		if k.agent.ran("stash", "pop") {
			ch.misused("the attempt popped a stash entry other than its own")
		}
		if err := k.files.unstashIgnored(entry.ID); err != nil {
			return err
		}
		if _, err := c.git.run("stash", "drop", "--quiet", fmt.Sprintf("stash@{%d}", i)); err != nil {
			return err
		}
	}
	for _, entry := range slices.Backward(k.stash) {
		if byAnyAgent(entry.Email) || slices.ContainsFunc(now, func(e reflogEntry) bool { return e.ID == entry.ID }) {
			continue
		}
		if !k.agent.ran("stash", "pop", "drop", "clear", "branch") && !k.agent.ran("update-ref reflog", stashRef) {
			err = k.checkout.keep(ch, entry.ID, "a stash entry that was dropped meanwhile")
		} else {
			ch.misused("the attempt took your stash entry %q", entry.Message)
			ch.note("put %q back in the stash", entry.Message)
			_, err = c.git.run("stash", "store", "--quiet", "--message", entry.Message, entry.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
