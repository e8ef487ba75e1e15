package attempt

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/text"
)

const (
	// judgedFileLimit is the size above which a file is compared but not read.
	judgedFileLimit = 2 << 20
	judgedFiles     = 20000
)

// trees is the guard's view of a project before and after a change.
type trees struct {
	checkout      *git.Checkout
	before, after string
	// err keeps the first failure to read, since a verdict without it is void.
	err error
}

func (t *trees) Before(path string) (string, bool) {
	if !filepath.IsLocal(path) { // git would die of it.
		return "", false
	}
	blobs, err := t.checkout.Blobs([]string{t.before + ":" + path}, judgedFileLimit)
	content, ok := blobs[t.before+":"+path]
	t.err = cmp.Or(t.err, err)
	return content, ok
}

func (t *trees) Search(word string) (files []guard.File) {
	const mostFiles = 200
	paths, err := t.checkout.Search(t.after, word)
	t.err = cmp.Or(t.err, err)
	for _, path := range paths[:min(len(paths), mostFiles)] {
		blobs, err := t.checkout.Blobs([]string{t.after + ":" + path}, judgedFileLimit)
		content := blobs[t.after+":"+path]
		files, t.err = append(files, guard.File{Path: path, New: &content}), cmp.Or(t.err, err)
	}
	return files
}

func (t *trees) side(entry git.Entry) *string {
	if entry == (git.Entry{}) {
		return nil
	}
	blobs, err := t.checkout.Blobs([]string{entry.ID}, judgedFileLimit)
	content, read := blobs[entry.ID]
	if t.err = cmp.Or(t.err, err); !read {
		content = entry.ID
	}
	return &content
}

// fromTop gives rules, whose paths are from the project's directory, with paths
// from the top of the checkout.
func fromTop(rules guard.Rules, subdir string) guard.Rules {
	if subdir == "" {
		return rules
	}
	rules.Command = "cd " + subdir + " && " + rules.Command
	for _, globs := range []*[]string{&rules.Protect, &rules.Unprotect, &rules.Tests, &rules.Approved} {
		*globs = slices.Clone(*globs)
		for _, glob := range *globs {
			*globs = append(*globs, subdir+glob)
		}
	}
	return rules
}

// Protector tells which of a project's files the gate protects at a commit.
func Protector(c *git.Checkout, subdir, commit string, rules guard.Rules) func(path string) bool {
	gate := guard.New(fromTop(rules, subdir), &trees{checkout: c, before: commit})
	return func(path string) bool { return gate.Protects(subdir + path) }
}

// ruling is the guard's verdict on the edits from one tree to another.
type ruling struct {
	guard.Verdict
	gate  *guard.Gate
	trees *trees
	edits []git.Edit
}

func rule(c *git.Checkout, before, after string, edits []git.Edit, rules guard.Rules) (ruling, error) {
	r := ruling{trees: &trees{checkout: c, before: before, after: after}, edits: edits}
	if len(edits) > judgedFiles {
		r.Findings = []guard.Finding{{Path: edits[0].Path, Line: 1, Rule: guard.RuleSize,
			Message: fmt.Sprintf("the change has %s, over the limit of %d; is a build directory missing from .gitignore?", text.Count(len(edits), "file"), judgedFiles)}}
		return r, nil
	}
	files := make([]guard.File, len(edits))
	for i, edit := range edits {
		files[i] = guard.File{Path: edit.Path, Old: r.trees.side(edit.Old), New: r.trees.side(edit.New), Lines: edit.Insertions + edit.Deletions}
	}
	r.gate = guard.New(rules, r.trees)
	r.Verdict = r.gate.Judge(files)
	return r, r.trees.err
}

// withOldTests gives the new code with the old test material, as a tree.
func (r ruling) withOldTests() (string, error) {
	byPath := map[string]git.Edit{}
	for _, edit := range r.edits {
		byPath[edit.Path] = edit
	}
	var back []git.Edit
	for _, restored := range r.OldMaterial {
		edit := byPath[restored.Path].Reversed()
		if restored.Content != nil {
			var err error
			if edit.New, err = r.trees.checkout.Store(*restored.Content); err != nil {
				return "", err
			}
		}
		back = append(back, edit)
	}
	tree, err := r.trees.checkout.TreeOf(r.trees.after)
	if err != nil {
		return "", err
	}
	return r.trees.checkout.Graft(tree, back)
}
