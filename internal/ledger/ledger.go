// Package ledger owns what the repository itself remembers of the driver's work: which
// commits are its own, which of those a person took back and why, and which wait on other
// branches. Any clone can read it.
package ledger

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/message"
	"continuous-refactoring/internal/text"
)

const (
	// Depth bounds the one pass over history.
	Depth = 2000
	// Bulk is the most files that a commit can touch and still say something about each.
	Bulk = 50
)

// Entry is a commit of the driver's, or a squash of such.
type Entry struct {
	ID, Subject, Reason string
	// Authored survives a rebase.
	Authored time.Time
	// Targets are from the top of the tree. Without the trailer, they are the files that it edits.
	Targets []string
	Edits   []git.Edit
	// Squash says that it quotes our messages, and is none of them itself.
	Squash bool
	// Revert is nil unless it was taken back.
	Revert *Revert
	// Branch is where it waits, or "" if it has landed.
	Branch string
	// words is the whole message on one line.
	words string
}

// Account says what was done and why. A subject that is no sentence only names the target.
func (e *Entry) Account() string {
	_, what, _ := strings.Cut(e.Subject, ": ")
	first, _ := utf8.DecodeRuneInString(what)
	if what = strings.TrimRight(what, ".…"); unicode.IsLower(first) || !strings.Contains(what, " ") || strings.Contains(e.Reason, what) {
		return e.Reason
	}
	return what + ". " + e.Reason
}

// Revert is a commit that took one of ours back.
type Revert struct {
	ID string
	// Reason is the person's, or "".
	Reason string
}

// Ledger is the driver's part in one branch. The zero value is empty.
type Ledger struct {
	// Entries are newest first.
	Entries []*Entry
	// named has the reverts so far by the first digits of what they name, and
	// restored by the content that they put back.
	named    map[string]*Revert
	restored map[version]*Revert
	// versions is every content that a commit gave a file.
	versions map[version]bool
}

type version struct{ path, blob string }

const shortestID = 7

// Read gives the ledger of rev.
func Read(history git.History, rev string) (*Ledger, error) {
	l := &Ledger{}
	return l, history.Walk([]string{rev}, Depth, Bulk, func(past git.Past) { l.Add(past) })
}

// Add takes the next older commit. It gives its entry if it is ours, and says whether it is a revert.
func (l *Ledger) Add(past git.Past) (own *Entry, isRevert bool) {
	if l.versions == nil {
		l.named, l.restored, l.versions = map[string]*Revert{}, map[version]*Revert{}, map[version]bool{}
	}
	written, undone := message.Parse(past.Message), l.revertOf(past)
	for _, edit := range past.Edits {
		l.versions[version{edit.Path, edit.New.ID}] = true
	}
	if written.Ours() {
		own = newEntry(past, written)
		own.Revert, l.Entries = undone, append(l.Entries, own)
		return own, false
	}
	if isRevert = written.IsRevert(); isRevert && undone == nil {
		revert := &Revert{past.ID, written.RevertReason()}
		for _, id := range written.Reverts() {
			l.named[id[:shortestID]] = revert
		}
		for _, edit := range past.Edits {
			l.restored[version{edit.Path, edit.New.ID}] = revert
		}
	}
	return nil, isRevert
}

// RevertOf gives the revert that names a commit, which need not be ours, or nil.
func (l *Ledger) RevertOf(id string) *Revert { return l.named[id[:shortestID]] }

// revertOf also goes by content, since a revert may name a merge, or an id that a rebase has changed.
func (l *Ledger) revertOf(past git.Past) (revert *Revert) {
	if revert = l.RevertOf(past.ID); revert == nil && len(past.Edits) > 0 {
		revert = l.restored[version{past.Edits[0].Path, past.Edits[0].Old.ID}]
		if slices.ContainsFunc(past.Edits, func(e git.Edit) bool { return l.restored[version{e.Path, e.Old.ID}] != revert }) {
			return nil
		}
	}
	// One revert takes back one change of each file, though the same may have been made before.
	for _, edit := range past.Edits {
		if v := (version{edit.Path, edit.Old.ID}); revert != nil && l.restored[v] == revert {
			delete(l.restored, v)
		}
	}
	return revert
}

func newEntry(past git.Past, written message.Message) *Entry {
	e := &Entry{
		ID: past.ID, Subject: text.Line(written.Subject), Reason: written.Reason(), Authored: past.Time,
		Targets: written.Targets(), Edits: past.Edits, words: text.Line(past.Message),
		Squash: written.IsSquash(),
	}
	if len(e.Targets) == 0 {
		e.Targets = e.Files()
	}
	return e
}

// Files gives those that it edits.
func (e *Entry) Files() (paths []string) {
	for _, edit := range e.Edits {
		paths = append(paths, edit.Path)
	}
	return paths
}

// Quotes reports whether its message has that subject and that reason in it.
func (e *Entry) Quotes(subject, reason string) bool {
	return strings.Contains(e.words, text.Line(subject)) && strings.Contains(e.words, text.Line(reason))
}

// Concerns reports whether it was asked for path, which may be a directory, or edits it.
func (e *Entry) Concerns(path string) bool { return covers(path, e.Targets) || covers(path, e.Files()) }

func covers(path string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return file == path || strings.HasPrefix(file, path+"/") })
}

// Lessons tells of at most n reverts, the latest first: all that edit one of paths, then
// those of the rest that have a reason.
func (l *Ledger) Lessons(n int, paths ...string) (own, others []string) {
	for _, e := range l.Entries {
		if e.Revert == nil {
			continue
		}
		files := e.Files()
		if len(files) == 0 {
			files = e.Targets
		}
		lesson := text.Some(files, 3, ", ") + `: "` + text.Ellipsize(e.Account(), 300) + `" was reverted`
		if e.Revert.Reason != "" {
			lesson += ", because: " + text.Ellipsize(e.Revert.Reason, 1000)
		}
		if slices.ContainsFunc(paths, func(path string) bool { return covers(path, files) }) {
			own = append(own, lesson)
		} else if e.Revert.Reason != "" {
			others = append(others, lesson)
		}
	}
	return own[:min(len(own), n)], others[:min(len(others), n)]
}
