package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/proc"
)

// ErrBaseMoved means that the user committed just before the driver did.
var ErrBaseMoved = errors.New("the branch moved during the commit")

// Commit is one, and its tree.
type Commit struct{ ID, Tree string }

// Draft is a commit that is yet to be made.
type Draft struct {
	Tree, Message string
	// Author holds git's variables for another author than the user.
	Author []string
}

// commitAsUser runs `git commit` with the hooks in hooksDir. A refusal is
// *proc.ExitError, explained in the output.
func commitAsUser(ctx context.Context, git runner, hooksDir string, draft Draft, stdout, stderr io.Writer, options ...string) error {
	return proc.Run(ctx, proc.Command{
		Args: append([]string{
			"git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.fsmonitor=", "-c", "core.logAllRefUpdates=true",
			"-c", "i18n.commitEncoding=UTF-8", "-c", "core.hooksPath=" + hooksDir, "commit", "--quiet", "--cleanup=whitespace", "--file=-",
		}, options...),
		Dir: git.dir, Env: slices.Concat(git.env, draft.Author), Stdin: strings.NewReader(draft.Message), Stdout: stdout, Stderr: stderr, KeepStrays: true,
	})
}

// Commit commits a draft as the user would: with their identity, hooks and
// signing. If a hook changed the tree, the next Capture undoes the commit.
func (s *Snapshot) Commit(ctx context.Context, draft Draft, stdout, stderr io.Writer) (Commit, error) {
	c, base := s.checkout, s.Base().ID
	if err := s.Restore(draft.Tree); err != nil {
		return Commit{}, err
	}
	var err error
	if s.control.hasHooks() || s.settings.hooksInConfig || s.settings.signs {
		marked := runner{dir: c.Root, env: append(c.Env(), "GIT_REFLOG_ACTION="+s.agent.mark.judged(draft.Tree))}
		err = commitAsUser(ctx, marked, c.HooksDir, draft, stdout, stderr)
	} else if err = s.commitPlainly(ctx, draft); err != nil {
		fmt.Fprintln(stderr, err)
	}
	// The commit exists even if a hook that runs after it failed or was stopped.
	head, headErr := c.Objects.read(0, "HEAD", "HEAD^{tree}", "HEAD^")
	made, parent := Commit{ID: head[0].id, Tree: head[1].id}, head[2].id
	asDrafted := made.Tree == draft.Tree && parent == base
	if !asDrafted || s.control.hasHooks() {
		s.files.seen = time.Time{}
	} else if !s.files.seen.IsZero() {
		s.files.seen = time.Now()
		s.staging.look() // The commit refreshed it.
	}
	switch {
	case headErr != nil:
		return Commit{}, headErr
	case asDrafted:
		s.refs.advance(made)
		return made, nil
	case made.ID == base:
		return Commit{}, cmp.Or(err, ErrBaseMoved)
	}
	ours, findErr := s.refs.commitAmongOthers(draft.Tree)
	switch {
	case !errors.Is(findErr, ErrBaseMoved):
		return ours, findErr
	case err != nil:
		return Commit{}, err
	case parent == base:
		return made, nil
	}
	return Commit{}, findErr
}

// commitPlainly spares the look at every file that `git commit` takes.
func (s *Snapshot) commitPlainly(ctx context.Context, draft Draft) error {
	c, base := s.checkout, s.Base().ID
	made, err := c.History.write(ctx, draft, false, base)
	if err != nil {
		return err
	}
	subject, _, _ := strings.Cut(draft.Message, "\n")
	_, err = c.git.run("-c", "core.logAllRefUpdates=true", "update-ref", "-m", s.agent.mark.judged(draft.Tree)+": "+subject, "HEAD", made.ID, base)
	if err == nil {
		return nil
	}
	if head, _ := c.Objects.Resolve("HEAD"); head != base {
		return ErrBaseMoved
	}
	return err
}

// commitAmongOthers sorts out a commit that others came just before or after.
func (k *refKeeper) commitAmongOthers(tree string) (Commit, error) {
	c := k.checkout
	moves, err := c.refs.reflog("HEAD")
	if err != nil {
		return Commit{}, err
	}
	for i, move := range moves {
		if !strings.HasPrefix(move.Message, k.agent.mark.judged(tree)) || move.tree != tree {
			continue
		}
		parent, err := c.Objects.Resolve(move.ID + "^")
		if err != nil {
			return Commit{}, err
		}
		if parent == k.base.ID {
			k.advance(Commit{move.ID, tree})
			return k.base, nil
		}
		if i == 0 {
			// On a parent that it was not judged on, the tree would revert that parent.
			_, err := c.git.run("update-ref", "-m", undoMessage, "HEAD", parent, move.ID)
			return Commit{}, errors.Join(ErrBaseMoved, err)
		}
	}
	return Commit{}, ErrBaseMoved
}

// Adopt puts on the branch a commit that a hook changed, now that its tree has
// passed the gate too.
func (s *Snapshot) Adopt(made Commit) error {
	_, err := s.checkout.git.run("update-ref", "-m", s.agent.mark.judged(made.Tree), "HEAD", made.ID, s.Base().ID)
	if err == nil {
		s.refs.advance(made)
	}
	return err
}

// Read gives what a commit was made from, and its parents.
func (h History) Read(commit string) (draft Draft, parents []string, err error) {
	out, err := h.git.run("log", "--max-count=1", "--format=%T%x00%P%x00%an%x00%ae%x00%aI%x00%B", commit, "--")
	if err != nil {
		return Draft{}, nil, err
	}
	fields := strings.SplitN(out, "\x00", 6)
	author := []string{"GIT_AUTHOR_NAME=" + fields[2], "GIT_AUTHOR_EMAIL=" + fields[3], "GIT_AUTHOR_DATE=" + fields[4]}
	return Draft{Tree: fields[0], Message: fields[5], Author: author}, strings.Fields(fields[1]), nil
}

// Write makes a commit that no hook sees and no ref holds, signed if the user's
// commits are.
func (h History) Write(ctx context.Context, draft Draft, parents ...string) (Commit, error) {
	return h.write(ctx, draft, h.signs(), parents...)
}

// Provisional makes a commit that is only there to be built on, and never lands.
func (h History) Provisional(tree, parent string) (string, error) {
	return h.git.do(command{env: driverIdentity, args: []string{"commit-tree", "--no-gpg-sign", "-p", parent, "-m", "waiting in the merge queue", tree}})
}

func (h History) signs() bool {
	signs, _ := h.git.run("config", "--bool", "commit.gpgSign")
	return signs == "true"
}

func (h History) write(ctx context.Context, draft Draft, signed bool, parents ...string) (Commit, error) {
	args := []string{"commit-tree", draft.Tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	if signed {
		args = append(args, "--gpg-sign")
	}
	id, err := h.git.doUntil(ctx, command{args: args, env: draft.Author, stdin: strings.NewReader(draft.Message)})
	return Commit{id, draft.Tree}, err
}

// replay makes a copy of commit on top of onto, with its author and message.
func (h History) replay(commit, onto string) (string, error) {
	draft, parents, err := h.Read(commit)
	if err != nil || len(parents) == 0 || parents[0] == onto {
		return commit, err
	}
	if draft.Tree, err = h.objects.Merge(parents[0], onto, commit); err != nil {
		return "", err
	}
	made, err := h.Write(context.Background(), draft, append([]string{onto}, parents[1:]...)...)
	return made.ID, err
}
