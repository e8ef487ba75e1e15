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
	"continuous-refactoring/internal/reject"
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
	checkout, err := p.Checkout.AddWorktree(filepath.Join(p.tenure.record.Worktrees, strconv.Itoa(number), filepath.Base(p.Checkout.Root)), tip, p.tenure.record.Branch)
	if err != nil {
		return nil, fmt.Errorf("cannot make a worktree: %w", err)
	}
	p.lastSoundTip = cmp.Or(p.lastSoundTip, tip)
	p.releases = append(p.releases, checkout.Objects.KeepWarm())
	return p.newWorker(number, checkout), nil
}

func (w *Worker) isolated() bool { return w.number > 0 }

// tip is the commit that the user's branch is at.
func (p *Pipeline) tip() (string, error) {
	tip, err := p.Checkout.Objects.Resolve(cmp.Or(p.tenure.record.Branch, "HEAD"))
	if err == nil && tip == "" {
		err = fmt.Errorf("the branch %s is gone", p.tenure.record.Branch)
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
		switch unjudged, err := p.Checkout.History.HoldsAgentsCommit(p.lastSoundTip, tip); {
		case err != nil:
			return "", err
		case !unjudged:
			p.lastSoundTip = tip
			return tip, nil
		case time.Now().After(deadline):
			return "", fmt.Errorf("%s holds a commit of an agent that has not passed the gate; drop it with `git rebase -i %s`", p.tenure.record.Branch, git.Short(p.lastSoundTip))
		}
		if err := proc.Sleep(ctx, 100*time.Millisecond); err != nil {
			return "", err
		}
	}
}

// followTip puts an isolated worker's change on the current tip. Only the
// holder of the queue may call it.
func (l *landing) followTip(ctx context.Context) error {
	tip, err := l.worker.pipeline.soundTip(ctx)
	if err != nil || tip == l.snapshot.Base().ID && tip == l.held.Base {
		return err
	}
	if l.held, err = onto(l.held, tip); err != nil {
		return err
	}
	return l.snapshot.Rebase(l.worker.pipeline.Checkout, tip, l.held.Tree)
}

// deliver advances the user's branch to an isolated worker's commit.
func (l *landing) deliver(commit string) error {
	err := l.worker.pipeline.Checkout.Advance(l.worker.pipeline.tenure.record.Branch, l.held.Base, commit)
	var overwrite *git.OverwriteError
	switch {
	case err == nil:
		l.worker.pipeline.lastSoundTip = commit
	case errors.Is(err, git.ErrBaseMoved):
		return errJudgeAgain
	case errors.As(err, &overwrite):
		return &reject.Reason{Stage: reject.Merge, Decision: prompt.Abandon, Kind: reject.Overwrite, Summary: "the change would overwrite your work: " + overwrite.Error()}
	}
	return err
}
