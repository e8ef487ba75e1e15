package git

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	stashRef    = "refs/stash"
	undoMessage = "undo an attempt"
)

// refKeeper knows the refs as they were before an attempt.
type refKeeper struct {
	checkout *Checkout
	agent    *agentTrace
	files    *workingFiles
	crash    crash

	// branch is "" on a detached HEAD.
	branch string
	// base is the commit that a change applies to. It follows the user's commits.
	base    Commit
	refs    refs
	stash   []reflogEntry
	stamped string
}

func (k *refKeeper) note() (err error) {
	k.stamped = k.stamp()
	if k.refs, err = k.checkout.refs.read(); err != nil {
		return err
	}
	k.stash, err = k.checkout.refs.stash(k.refs)
	return err
}

func (k *refKeeper) setBase(commit string) (err error) {
	k.base.ID = commit
	k.base.Tree, err = k.checkout.Objects.TreeOf(commit)
	return err
}

// advance takes the driver's own commit as the base.
func (k *refKeeper) advance(made Commit) {
	if k.base = made; k.branch != "" {
		k.refs[k.branch] = made.ID
	}
}

// stamp changes whenever a ref other than the run's branch does. It spares a
// run of git for the usual attempt, which moves none.
func (k *refKeeper) stamp() string {
	c := k.checkout
	var stamp strings.Builder
	for _, name := range []string{"packed-refs", "logs/" + stashRef} {
		if info, err := os.Stat(filepath.Join(c.CommonDir, name)); err == nil {
			fmt.Fprintln(&stamp, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, root := range []string{"refs/heads", "refs/tags", stashRef, "reftable/tables.list"} {
		filepath.WalkDir(filepath.Join(c.CommonDir, root), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && path != filepath.Join(c.CommonDir, k.branch) {
				content, _ := os.ReadFile(path)
				fmt.Fprintln(&stamp, path, string(content))
			}
			return nil
		})
	}
	return stamp.String()
}

// repair undoes the attempt's ref moves and moves the base past the user's.
func (k *refKeeper) repair(ch *Change, at status) error {
	c := k.checkout
	// A reset can take a user's commit away and leave the branch as it was.
	quiet := !k.agent.ran("reset branch checkout switch update-ref rebase fetch push")
	if quiet && at.branch == k.branch && at.head == k.base.ID && k.stamp() == k.stamped {
		return nil
	}
	now, err := c.refs.read()
	if err != nil {
		return err
	}
	if err := k.repairStash(ch, now); err != nil {
		return err
	}
	if err := k.checkAncestry(ch, at.head); err != nil {
		return err
	}
	if err := k.repairHead(ch, at); err != nil {
		return err
	}
	either := maps.Clone(now)
	maps.Copy(either, k.refs)
	for _, ref := range slices.Sorted(maps.Keys(either)) {
		if ref != stashRef && (now[ref] != k.refs[ref] || ref == k.branch) {
			if err := k.repairRef(ch, ref, k.refs[ref], now[ref]); err != nil {
				return err
			}
		}
	}
	head, err := c.Head()
	if err == nil {
		err = k.setBase(head)
	}
	if err != nil {
		return err
	}
	return k.note()
}

// checkAncestry marks as misuse a change whose files stem from other history than the
// base and the agent's own commits.
func (k *refKeeper) checkAncestry(ch *Change, head string) error {
	c := k.checkout
	if head == k.base.ID || head == "" {
		return nil
	}
	moves, _ := c.refs.reflog("HEAD")
	if !slices.ContainsFunc(moves, k.agent.moved) && !k.agent.ran("commit reset merge") {
		return nil
	}
	trusted := []string{k.base.ID}
	for _, move := range moves {
		if move.ID == k.base.ID && !k.agent.moved(move) {
			break
		}
		if !k.agent.moved(move) {
			trusted = append(trusted, move.ID)
		}
	}
	if !c.History.IsAncestor(k.base.ID, head) {
		ch.misused("the attempt rewrote or left the history that it started from")
		return nil
	}
	out, err := c.git.run(slices.Concat([]string{"log", "--format=%H %ce", head, "--not"}, trusted, []string{"--"})...)
	for _, line := range lines(out) {
		id, email, _ := strings.Cut(line, " ")
		own := func(e reflogEntry) bool { return e.ID == id && strings.HasPrefix(e.Message, k.agent.mark.judged("")) }
		if email != k.agent.mark.email() && !slices.ContainsFunc(moves, own) {
			ch.misused("the attempt brought in commit %s, which it did not make", Short(id))
		}
	}
	return err
}

func (k *refKeeper) repairHead(ch *Change, at status) error {
	c := k.checkout
	if at.branch == k.branch {
		if k.branch == "" {
			return k.repairRef(ch, "HEAD", k.base.ID, at.head)
		}
		return nil
	}
	if k.userSwitched(at) {
		ch.Switched, k.branch = true, at.branch
		ch.misused("another branch was checked out during the attempt")
		return nil
	}
	if at.branch == "" {
		if err := k.keepUnlessCaptured(ch, at.head, "the detached HEAD"); err != nil {
			return err
		}
	}
	if k.branch == "" {
		_, err := c.git.run("update-ref", "--no-deref", "-m", undoMessage, "HEAD", k.base.ID)
		return err
	}
	_, err := c.git.run("symbolic-ref", "-m", "back to the user's branch", "HEAD", k.branch)
	return err
}

func (k *refKeeper) userSwitched(at status) bool {
	moves, _ := k.checkout.refs.reflog("HEAD")
	// The mark replaces this message in the agent's own checkouts.
	if i := slices.IndexFunc(moves, func(e reflogEntry) bool { return strings.HasPrefix(e.Message, "checkout:") }); i >= 0 && !k.agent.moved(moves[i]) {
		if strings.HasSuffix(moves[i].Message, " to "+strings.TrimPrefix(at.branch, "refs/heads/")) {
			return true
		}
	}
	return !slices.ContainsFunc(moves, k.agent.moved) && !k.agent.ran("checkout switch symbolic-ref")
}

// keepUnlessCaptured skips a commit whose content the change or the base holds.
func (k *refKeeper) keepUnlessCaptured(ch *Change, id, what string) error {
	if tree, _ := k.checkout.Objects.Resolve(id + "^{tree}"); tree == k.files.tree && k.checkout.History.IsAncestor(k.base.ID, id) || id == k.base.ID {
		return nil
	}
	return k.checkout.keep(ch, id, what)
}

func (k *refKeeper) repairRef(ch *Change, ref, before, now string) error {
	c := k.checkout
	name := shortName(ref)
	if now == "" {
		if ref != k.branch && !k.agent.ran("branch tag update-ref", ref, name, "--stdin") {
			return k.checkout.keep(ch, before, "the deleted "+name)
		}
		ch.note("put back %s, which the agent deleted", name)
		return c.refs.move(ref, before, "", "put back after an attempt")
	}
	want, err := k.withoutAttempt(ref, name, before, now)
	if err != nil || want == now {
		return err
	}
	if worktrees, _ := c.git.run("worktree", "list", "--porcelain"); want == "" && slices.Contains(lines(worktrees), "branch "+ref) {
		ch.note("left the agent's branch %s, which another worktree has checked out", name)
		return nil
	}
	if err := k.keepUnlessCaptured(ch, now, "the attempt's "+name); err != nil {
		return err
	}
	if err := k.checkout.clearLocks(k.branch, k.crash, lockPatience); err != nil {
		return err
	}
	return c.refs.move(ref, want, now, undoMessage)
}

// withoutAttempt gives where ref would be had only the user moved it.
func (k *refKeeper) withoutAttempt(ref, name, before, now string) (string, error) {
	c := k.checkout
	moves, _ := c.refs.reflog(ref)
	if undo := slices.IndexFunc(moves, func(e reflogEntry) bool { return e.Message == undoMessage }); undo >= 0 {
		moves = moves[:undo+1] // An earlier Capture dealt with the rest.
	}
	slices.Reverse(moves)
	first := slices.IndexFunc(moves, k.agent.moved)
	if first < 0 {
		// Tags keep no reflog, and the user may have switched off the branches'.
		email, _ := c.git.run("log", "--max-count=1", "--format=%ce", now, "--")
		if email == k.agent.mark.email() && len(moves) == 0 {
			return k.replayUsers(ref, before, before, now)
		}
		if len(moves) == 0 && k.agent.ran("branch tag update-ref checkout switch", ref, name) {
			return before, nil
		}
		return now, nil
	}
	want := before
	// A renamed or copied branch brings the other's reflog along.
	if first > 0 && (before != "" || !strings.HasPrefix(moves[first].Message, "Branch: ")) {
		want = moves[first-1].ID
	}
	for i := first + 1; i < len(moves); i++ {
		if !k.agent.moved(moves[i]) {
			var err error
			if want, err = k.replayUsers(ref, want, moves[i-1].ID, moves[i].ID); err != nil {
				return "", err
			}
		}
	}
	return want, nil
}

// replayUsers puts the commits in from..to that the agent did not make on onto.
func (k *refKeeper) replayUsers(ref, onto, from, to string) (string, error) {
	c := k.checkout
	if onto == "" {
		onto = k.base.ID
	}
	if from == "" {
		from = onto
	}
	out, err := c.git.run("log", "--reverse", "--first-parent", "--format=%H %ce", to, "--not", from, onto, "--")
	if err != nil {
		return "", err
	}
	for _, line := range lines(out) {
		if id, email, _ := strings.Cut(line, " "); email != k.agent.mark.email() {
			if onto, err = c.History.replay(id, onto); err != nil {
				return "", fmt.Errorf("your commit %s on %s builds on the agent's unvalidated commit, so both were left in place; drop the agent's with `git rebase -i %s`: %w", Short(id), ref, Short(k.base.ID), err)
			}
		}
	}
	return onto, nil
}
