package git

import (
	"bytes"
	"os"
	"path/filepath"

	"continuous-refactoring/internal/scratch"
)

// ConflictError reports two changes that cannot both be kept.
type ConflictError struct{ Path string }

func (e *ConflictError) Error() string { return "conflicting edits to " + e.Path }

// Merge gives ours with the change from base to theirs applied. It touches no
// working tree, and a conflict is *ConflictError.
func (o *Objects) Merge(base, ours, theirs string) (string, error) {
	ourEdits, err := o.Diff(base, ours)
	if err != nil {
		return "", err
	}
	theirEdits, err := o.Diff(base, theirs)
	if err != nil {
		return "", err
	}
	changed, dirs := map[string]Entry{}, map[string]bool{}
	for _, edit := range ourEdits {
		changed[edit.Path] = edit.New
		for dir := filepath.Dir(edit.Path); dir != "." && edit.New != (Entry{}); dir = filepath.Dir(dir) {
			dirs[dir] = true
		}
	}
	var merged []Edit
	for _, edit := range theirEdits {
		clash := dirs[edit.Path]
		for dir := filepath.Dir(edit.Path); dir != "."; dir = filepath.Dir(dir) {
			clash = clash || changed[dir] != Entry{}
		}
		if clash && edit.New != (Entry{}) {
			return "", &ConflictError{edit.Path}
		}
		if our, both := changed[edit.Path]; both && our != edit.New {
			if edit.New, err = o.mergeFile(edit, our); err != nil {
				return "", err
			}
		}
		merged = append(merged, edit)
	}
	return o.Graft(ours, merged)
}

func (o *Objects) mergeFile(theirs Edit, ours Entry) (Entry, error) {
	if theirs.Old == ours {
		return theirs.New, nil
	}
	if !ours.Regular() || !theirs.Old.Regular() || !theirs.New.Regular() {
		return Entry{}, &ConflictError{theirs.Path}
	}
	dir, err := scratch.New()
	if err != nil {
		return Entry{}, err
	}
	defer dir.Remove()
	args := []string{"merge-file", "--quiet"}
	for _, version := range []struct{ name, id string }{{"ours", ours.ID}, {"base", theirs.Old.ID}, {"theirs", theirs.New.ID}} {
		var content bytes.Buffer
		if _, err := o.git.do(command{stdout: &content, args: []string{"cat-file", "blob", version.id}}); err != nil {
			return Entry{}, err
		}
		args = append(args, dir.Join(version.name))
		if err := os.WriteFile(args[len(args)-1], content.Bytes(), 0o600); err != nil {
			return Entry{}, err
		}
	}
	if _, err := o.git.run(args...); err != nil {
		return Entry{}, &ConflictError{theirs.Path}
	}
	if theirs.New.Mode != theirs.Old.Mode {
		ours.Mode = theirs.New.Mode
	}
	ours.ID, err = o.git.run("hash-object", "-w", "--no-filters", dir.Join("ours"))
	return ours, err
}
