package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/prompt"
)

// Isolated gives a worker, numbered from 1, with a worktree outside the user's
// checkout. Its changes reach their branch through the merge queue.
func (p *Pipeline) Isolated(number int) (*Worker, error) {
	// git does not expect two worktrees to be added at once.
	p.queue.Lock()
	defer p.queue.Unlock()
	tip, err := p.tip()
	if err != nil {
		return nil, err
	}
	checkout, err := p.Checkout.AddWorktree(filepath.Join(p.worktrees, strconv.Itoa(number), filepath.Base(p.Checkout.Root)), tip, p.branch)
	if err != nil {
		return nil, fmt.Errorf("cannot make a worktree: %w", err)
	}
	checkout.KeepWarm()
	p.lastSoundTip = cmp.Or(p.lastSoundTip, tip)
	p.opened = append(p.opened, checkout)
	return &Worker{pipeline: p, number: number, checkout: checkout}, nil
}

func (w *Worker) isolated() bool { return w.number > 0 }

// tip is the commit that the user's branch is at.
func (p *Pipeline) tip() (string, error) {
	tip, err := p.Checkout.Resolve(cmp.Or(p.branch, "HEAD"))
	if err == nil && tip == "" {
		err = fmt.Errorf("the branch %s is gone", p.branch)
	}
	return tip, err
}

// Sync brings an isolated worker's files to the tip of the user's branch.
func (w *Worker) Sync() error {
	if !w.isolated() {
		return nil
	}
	tip, err := w.pipeline.tip()
	if err != nil {
		return err
	}
	return w.checkout.Follow(w.pipeline.Checkout, tip)
}

// soundTip waits while the branch holds a commit that another worker's agent put
// there. That worker takes it off again when its agent ends.
func (p *Pipeline) soundTip(ctx context.Context) (string, error) {
	for deadline := time.Now().Add(cmp.Or(p.Timeout, time.Hour)); ; {
		tip, err := p.tip()
		if err != nil || tip == p.lastSoundTip {
			return tip, err
		}
		switch unjudged, err := p.Checkout.HoldsAgentsCommit(p.lastSoundTip, tip); {
		case err != nil:
			return "", err
		case !unjudged:
			p.lastSoundTip = tip
			return tip, nil
		case time.Now().After(deadline):
			return "", fmt.Errorf("%s holds a commit of an agent that has not passed the gate; drop it with `git rebase -i %s`", p.branch, git.Short(p.lastSoundTip))
		}
		if err := proc.Sleep(ctx, 100*time.Millisecond); err != nil {
			return "", err
		}
	}
}

// followTip puts an isolated worker's change on the current tip. Only the
// holder of the queue may call it.
func (l *landing) followTip(ctx context.Context) error {
	tip, err := l.pipeline.soundTip(ctx)
	if err != nil || tip == l.snapshot.Base && tip == l.change.Base {
		return err
	}
	if err := l.moveOnto(tip); err != nil {
		return err
	}
	return l.snapshot.Rebase(l.pipeline.Checkout, tip, l.change.Tree)
}

// deliver advances the user's branch to an isolated worker's commit.
func (l *landing) deliver(commit string) error {
	edits, err := l.checkout.Diff(l.change.Base, commit)
	if err != nil {
		return err
	}
	var paths []string
	for _, edit := range edits {
		paths = append(paths, edit.Path)
	}
	err = l.pipeline.Checkout.Advance(l.pipeline.branch, l.change.Base, commit, paths)
	var overwrite *git.OverwriteError
	switch {
	case err == nil:
		l.pipeline.lastSoundTip = commit
	case errors.Is(err, git.ErrBaseMoved):
		return errAgain
	case errors.As(err, &overwrite):
		return &Rejection{Role: "merge", Decision: prompt.Abandon, Kind: KindOverwrite, Summary: "the change would overwrite your work: " + overwrite.Detail}
	}
	return err
}
