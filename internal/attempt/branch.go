package attempt

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"continuous-refactoring/internal/git"
)

// branch is the user's, which isolated workers follow and land on.
type branch struct {
	checkout *git.Checkout
	// name is "" for a detached HEAD.
	name string
	// mark is on the commits of the run's isolated agents.
	mark git.Mark

	mu sync.Mutex
	// start is the first tip, and sound are those known to hold no agent's commit.
	start string
	sound map[string]bool
}

// tip gives the commit that it is at. It is an error if an agent has left its own
// checkout and committed in the user's, since nothing there is ours to undo.
func (b *branch) tip() (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	tip, err := b.checkout.Objects.Resolve(cmp.Or(b.name, "HEAD"))
	head, headErr := b.checkout.Objects.Resolve("HEAD")
	if err = cmp.Or(err, headErr); err != nil {
		return "", err
	} else if tip == "" {
		return "", fmt.Errorf("the branch %s is gone", b.name)
	}
	if b.start == "" {
		b.start, b.sound = tip, map[string]bool{tip: true, "": true}
	}
	if b.sound[tip] && b.sound[head] {
		return tip, nil
	}
	switch stray, err := b.checkout.History.Marked(b.mark, b.start, tip, cmp.Or(head, tip)); {
	case err != nil:
		return "", err
	case stray != "":
		return "", fmt.Errorf("an agent left its checkout and made commit %s in %s, which has not passed the gate; read it, and drop it with `git rebase -i %[1]s^`. --sandbox prevents this", git.Short(stray), b.checkout.Root)
	}
	b.sound[tip], b.sound[head] = true, true
	return tip, nil
}

func (b *branch) advance(ctx context.Context, from, to string) error {
	b.mu.Lock()
	b.sound[to] = b.sound[from]
	b.mu.Unlock()
	return b.checkout.Advance(ctx, b.name, from, to)
}
