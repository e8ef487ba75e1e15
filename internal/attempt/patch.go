package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/message"
	"continuous-refactoring/internal/queue"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/migration"
)

// Patch is a change that was made elsewhere. It keeps its message and author, but
// not what that message claims was checked.
type Patch struct {
	Mail git.Mail
	// Subject is for a patch that has none.
	Subject string
	// Place is what Reserve gave.
	Place *queue.Place
}

func (pa Patch) make(_ context.Context, a *attempt, _ call.Ask) (proposal, error) {
	checkout, base := a.worker.pipeline.Checkout, a.snapshot.Base().ID
	tree, err := checkout.Mailbox.Apply(pa.Mail, base)
	var conflict *git.ConflictError
	if errors.As(err, &conflict) {
		return proposal{}, &reject.Reason{Stage: reject.Merge, Kind: reject.Conflict, Summary: "it conflicts with the branch in " + conflict.Path}
	} else if err != nil {
		return proposal{}, err
	}
	edits, err := a.editsTo(tree)
	if err != nil {
		return proposal{}, err
	}
	written := message.Parse(cmp.Or(pa.Mail.Subject, pa.Subject) + "\n\n" + pa.Mail.Body)
	p := propose(gate.Refactoring, "patch", written.Subject, a.worker.Remarks.Clean(cmp.Or(written.Reason(), "Landed from a patch.")))
	p.place, p.ifEmpty = pa.Place, event.Nothing{Kind: event.AlreadyApplied, Summary: "it is already applied"}
	if p.About.Description, p.author = pa.Mail.Subject, pa.Mail.Author; p.author != nil {
		p.message = written
	}
	terms := a.worker.pipeline.Terms
	recognizeMigration(&p.Candidate, edits, migration.Live{Root: a.worker.Dir(), Dir: terms.MigrationsDir}, terms.Subdir)
	return p, a.snapshot.Restore(tree)
}

// editsTo gives those from the base to tree, unless they would cost the user a file.
func (a *attempt) editsTo(tree string) ([]git.Edit, error) {
	edits, err := a.worker.pipeline.Checkout.Objects.Diff(a.snapshot.Base().ID, tree)
	for _, edit := range edits {
		if path := filepath.Join(a.worker.root, edit.Path); edit.Old == (git.Entry{}) && disk.Exists(path) && !disk.IsDir(path) {
			return nil, &reject.Reason{Stage: reject.Merge, Kind: reject.Overwrite, Summary: "it would overwrite the ignored " + edit.Path}
		}
	}
	return edits, err
}

// recognizeMigration tells whether a patch is a record or a phase, since the first
// shard also exports its work on migrations.
func recognizeMigration(c *gate.Candidate, edits []git.Edit, live migration.Live, subdir string) {
	top := subdir + live.Dir + "/"
	i := slices.IndexFunc(edits, func(e git.Edit) bool { return strings.HasPrefix(e.Path, top) })
	if live.Dir == "" || i < 0 {
		return
	}
	slug, _, _ := strings.Cut(strings.TrimPrefix(edits[i].Path, top), "/")
	onlyRecords := !slices.ContainsFunc(edits, func(e git.Edit) bool {
		// A run never records an approval, so no patch may.
		return !strings.HasPrefix(e.Path, top+slug+"/") || path.Base(e.Path) == "gate-changes.json"
	})
	if m := live.Open(slug); onlyRecords {
		c.Kind, c.Migration = gate.Record, path.Join(live.Dir, slug)
	} else if m.Manifest != nil && m.NextPhase() != nil {
		c.Kind, c.Migration, c.PhaseFile, c.Approved = gate.Phase, path.Join(live.Dir, slug), m.NextPhase().File, m.ApprovedGateChanges(*m.NextPhase())
	}
}

// export writes a commit under a name that sorts in the order of landing, and
// that no other run's can have.
func (p *Pipeline) export(commit string) error {
	if p.ExportDir == "" {
		return nil
	}
	p.exported++
	path := filepath.Join(p.ExportDir, fmt.Sprintf("%s-%05d-%s.patch", p.RunID, p.exported, git.Short(commit)))
	err := p.Checkout.ExportLFS(commit, p.ExportDir)
	if err == nil {
		err = disk.Stream(path, 0o644, func(w io.Writer) error { return p.Checkout.Mailbox.Write(w, commit) })
	}
	if err != nil {
		return fmt.Errorf("commit %s has landed, but cannot be exported: %w", git.Short(commit), err)
	}
	return nil
}
