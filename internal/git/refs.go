package git

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	stashRef    = "refs/stash"
	undoMessage = "undo an attempt"
)

// refs maps the full names of branches, tags and the stash to object ids.
type refs map[string]string

func (c *Checkout) readRefs() (refs, error) {
	out, err := c.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", stashRef)
	found := refs{}
	for _, line := range lines(out) {
		id, name, _ := strings.Cut(line, " ")
		found[name] = id
	}
	return found, err
}

// reflogEntry is one move of a ref.
type reflogEntry struct {
	ID      string `json:"id"`
	Email   string `json:"email"`
	Message string `json:"message"`
	tree    string
}

// reflog lists the recent moves of ref, newest first.
func (c *Checkout) reflog(ref string) ([]reflogEntry, error) {
	out, err := c.run("log", "--walk-reflogs", "--max-count=1000", "--format=%H %T <%ge> %gs", ref, "--")
	var entries []reflogEntry
	for _, line := range lines(out) {
		ids, rest, _ := strings.Cut(line, " <")
		var e reflogEntry
		e.ID, e.tree, _ = strings.Cut(ids, " ")
		e.Email, e.Message, _ = strings.Cut(rest, "> ")
		entries = append(entries, e)
	}
	return entries, err
}

// byAttempt reports whether the move is the attempt's and did not pass the gate.
func (s *Snapshot) byAttempt(e reflogEntry) bool {
	if strings.HasPrefix(e.Message, s.Mark.judged(e.tree)) {
		return false
	}
	return e.Email == s.Mark.email() || strings.HasPrefix(e.Message, s.Mark.action())
}

func (s *Snapshot) noteRefs() (err error) {
	s.refStamp = s.stampRefs()
	if s.Refs, err = s.checkout.readRefs(); err != nil {
		return err
	}
	s.Stash, err = s.checkout.stash(s.Refs)
	return err
}

// moveRef sets ref to id, or deletes it for "", if it still is at expected.
func (c *Checkout) moveRef(ref, id, expected, why string) error {
	args := []string{"update-ref", "--no-deref", "-m", why, ref, id, expected}
	if id == "" {
		args = []string{"update-ref", "--no-deref", "-d", ref, expected}
	}
	_, err := c.run(args...)
	return err
}

// keep gives an object a ref, so that nothing that is undone is lost.
func (s *Snapshot) keep(ch *Change, id, what string) error {
	ref := "refs/continuous-refactoring/saved/" + Short(id)
	if _, err := s.checkout.run("update-ref", ref, id); err != nil {
		return err
	}
	ch.note("kept %s as %s", what, ref)
	return nil
}

// repairRefs undoes the attempt's ref moves and moves the base past the user's.
func (s *Snapshot) repairRefs(ch *Change, at status) error {
	c := s.checkout
	if c.isolated && s.agentRan("stash", "pop", "apply") {
		ch.foul("the attempt took from the stash, which all worktrees share, so the change may hold someone else's edits")
	}
	// A reset can take a user's commit away and leave the branch as it was.
	quiet := !s.agentRan("reset branch checkout switch update-ref rebase fetch push")
	if quiet && at.branch == s.Branch && at.head == s.Base && s.stampRefs() == s.refStamp {
		return nil
	}
	now, err := c.readRefs()
	if err != nil {
		return err
	}
	if err := s.repairStash(ch, now); err != nil {
		return err
	}
	if err := s.checkAncestry(ch, at.head); err != nil {
		return err
	}
	if err := s.repairHead(ch, at); err != nil {
		return err
	}
	either := maps.Clone(now)
	maps.Copy(either, s.Refs)
	for _, ref := range slices.Sorted(maps.Keys(either)) {
		if ref != stashRef && (now[ref] != s.Refs[ref] || ref == s.Branch) {
			if err := s.repairRef(ch, ref, s.Refs[ref], now[ref]); err != nil {
				return err
			}
		}
	}
	head, err := c.Head()
	if err == nil {
		err = s.setBase(head)
	}
	if err != nil {
		return err
	}
	return s.noteRefs()
}

// checkAncestry fouls a change whose files stem from other history than the
// base and the agent's own commits.
func (s *Snapshot) checkAncestry(ch *Change, head string) error {
	c := s.checkout
	if head == s.Base || head == "" {
		return nil
	}
	moves, _ := c.reflog("HEAD")
	if !slices.ContainsFunc(moves, s.byAttempt) && !s.agentRan("commit reset merge") {
		return nil
	}
	trusted := []string{s.Base}
	for _, move := range moves {
		if move.ID == s.Base && !s.byAttempt(move) {
			break
		}
		if !s.byAttempt(move) {
			trusted = append(trusted, move.ID)
		}
	}
	if !c.IsAncestor(s.Base, head) {
		ch.foul("the attempt rewrote or left the history that it started from")
		return nil
	}
	out, err := c.run(slices.Concat([]string{"log", "--format=%H %ce", head, "--not"}, trusted, []string{"--"})...)
	for _, line := range lines(out) {
		id, email, _ := strings.Cut(line, " ")
		own := func(e reflogEntry) bool { return e.ID == id && strings.HasPrefix(e.Message, s.Mark.judged("")) }
		if email != s.Mark.email() && !slices.ContainsFunc(moves, own) {
			ch.foul("the attempt brought in commit %s, which it did not make", Short(id))
		}
	}
	return err
}

func (s *Snapshot) repairHead(ch *Change, at status) error {
	c := s.checkout
	if at.branch == s.Branch {
		if s.Branch == "" {
			return s.repairRef(ch, "HEAD", s.Base, at.head)
		}
		return nil
	}
	if s.userSwitched(at) {
		ch.Switched, s.Branch = true, at.branch
		ch.foul("another branch was checked out during the attempt")
		return nil
	}
	if at.branch == "" {
		if err := s.keepUnlessCaptured(ch, at.head, "the detached HEAD"); err != nil {
			return err
		}
	}
	if s.Branch == "" {
		_, err := c.run("update-ref", "--no-deref", "-m", undoMessage, "HEAD", s.Base)
		return err
	}
	_, err := c.run("symbolic-ref", "-m", "back to the user's branch", "HEAD", s.Branch)
	return err
}

func (s *Snapshot) userSwitched(at status) bool {
	moves, _ := s.checkout.reflog("HEAD")
	// The mark replaces this message in the agent's own checkouts.
	if i := slices.IndexFunc(moves, func(e reflogEntry) bool { return strings.HasPrefix(e.Message, "checkout:") }); i >= 0 && !s.byAttempt(moves[i]) {
		if strings.HasSuffix(moves[i].Message, " to "+strings.TrimPrefix(at.branch, "refs/heads/")) {
			return true
		}
	}
	return !slices.ContainsFunc(moves, s.byAttempt) && !s.agentRan("checkout switch symbolic-ref")
}

// keepUnlessCaptured skips a commit whose content the change or the base holds.
func (s *Snapshot) keepUnlessCaptured(ch *Change, id, what string) error {
	if tree, _ := s.checkout.Resolve(id + "^{tree}"); tree == s.tree && s.checkout.IsAncestor(s.Base, id) || id == s.Base {
		return nil
	}
	return s.keep(ch, id, what)
}

func (s *Snapshot) repairRef(ch *Change, ref, before, now string) error {
	c := s.checkout
	name := strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/tags/")
	if now == "" {
		if ref != s.Branch && !s.agentRan("branch tag update-ref", ref, name, "--stdin") {
			return s.keep(ch, before, "the deleted "+name)
		}
		ch.note("put back %s, which the agent deleted", name)
		return c.moveRef(ref, before, "", "put back after an attempt")
	}
	want, err := s.withoutAttempt(ref, name, before, now)
	if err != nil || want == now {
		return err
	}
	if worktrees, _ := c.run("worktree", "list", "--porcelain"); want == "" && slices.Contains(lines(worktrees), "branch "+ref) {
		ch.note("left the agent's branch %s, which another worktree has checked out", name)
		return nil
	}
	if err := s.keepUnlessCaptured(ch, now, "the attempt's "+name); err != nil {
		return err
	}
	if err := s.clearLocks(lockPatience); err != nil {
		return err
	}
	return c.moveRef(ref, want, now, undoMessage)
}

// withoutAttempt gives where ref would be had only the user moved it.
func (s *Snapshot) withoutAttempt(ref, name, before, now string) (string, error) {
	c := s.checkout
	moves, _ := c.reflog(ref)
	if undo := slices.IndexFunc(moves, func(e reflogEntry) bool { return e.Message == undoMessage }); undo >= 0 {
		moves = moves[:undo+1] // An earlier Capture dealt with the rest.
	}
	slices.Reverse(moves)
	first := slices.IndexFunc(moves, s.byAttempt)
	if first < 0 {
		// Tags keep no reflog, and the user may have switched off the branches'.
		email, _ := c.run("log", "--max-count=1", "--format=%ce", now, "--")
		if email == s.Mark.email() && len(moves) == 0 {
			return s.replayUsers(ref, before, before, now)
		}
		if len(moves) == 0 && s.agentRan("branch tag update-ref checkout switch", ref, name) {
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
		if !s.byAttempt(moves[i]) {
			var err error
			if want, err = s.replayUsers(ref, want, moves[i-1].ID, moves[i].ID); err != nil {
				return "", err
			}
		}
	}
	return want, nil
}

// replayUsers puts the commits in from..to that the agent did not make on onto.
func (s *Snapshot) replayUsers(ref, onto, from, to string) (string, error) {
	c := s.checkout
	if onto == "" {
		onto = s.Base
	}
	if from == "" {
		from = onto
	}
	out, err := c.run("log", "--reverse", "--first-parent", "--format=%H %ce", to, "--not", from, onto, "--")
	if err != nil {
		return "", err
	}
	for _, line := range lines(out) {
		if id, email, _ := strings.Cut(line, " "); email != s.Mark.email() {
			if onto, err = c.replay(id, onto); err != nil {
				return "", fmt.Errorf("your commit %s on %s builds on the agent's unvalidated commit, so both were left in place; drop the agent's with `git rebase -i %s`: %w", Short(id), ref, Short(s.Base), err)
			}
		}
	}
	return onto, nil
}
