package gate

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/compare"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/reject"
)

// files is a tree, by path.
type files map[string]string

// fakeLab keeps trees in memory, and asks a function what validation does. A blob's
// id is its content.
type fakeLab struct {
	trees    map[string]files
	validate func(lab.Experiment, files) lab.Result
	answer   string
	outcome  compare.Outcome
	// asked lists the purposes of the experiments, and "review".
	asked []string
}

// change gives a candidate that writes edits over base; "" deletes.
func change(base, edits files) (Candidate, *fakeLab) {
	l := &fakeLab{trees: map[string]files{"base": base}, validate: func(lab.Experiment, files) lab.Result { return lab.Result{} }}
	c := Candidate{Terms: Terms{Command: "sh check.sh"}, Base: "base"}
	entry := func(content string) (e git.Entry) {
		if content != "" {
			e, _ = l.Store(content)
		}
		return e
	}
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		c.Edits = append(c.Edits, git.Edit{Path: path, Old: entry(base[path]), New: entry(edits[path])})
	}
	c.Tree, _ = l.Graft("base", c.Edits)
	return c, l
}

func judge(t *testing.T, c Candidate, l *fakeLab) Verdict {
	t.Helper()
	v, err := Judge(t.Context(), c, l)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

var red = lab.Result{Failure: &reject.Reason{Stage: reject.Validation, Kind: reject.Red, Summary: "red"}}

func (l *fakeLab) Validate(_ context.Context, e lab.Experiment) (lab.Result, error) {
	l.asked = append(l.asked, string(e.Purpose))
	return l.validate(e, l.trees[e.Tree]), nil
}

func (l *fakeLab) Review(context.Context, lab.Question) (string, call.Remarks, error) {
	l.asked = append(l.asked, "review")
	return l.answer, call.Remarks{}, nil
}

func (l *fakeLab) Store(content string) (git.Entry, error) {
	return git.Entry{Mode: "100644", ID: "=" + content}, nil
}

func (l *fakeLab) Blobs(names []string, _ int) (map[string]string, error) {
	blobs := map[string]string{}
	for _, name := range names {
		tree, path, _ := strings.Cut(name, ":")
		if content, isID := strings.CutPrefix(name, "="); isID {
			blobs[name] = content
		} else if content := l.trees[tree][path]; content != "" {
			blobs[name] = content
		}
	}
	return blobs, nil
}

func (l *fakeLab) Search(tree, word string) (paths []string, _ error) {
	for path, content := range l.trees[tree] {
		if strings.Contains(content, word) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func (l *fakeLab) Graft(tree string, edits []git.Edit) (string, error) {
	grafted := maps.Clone(l.trees[tree])
	for _, edit := range edits {
		grafted[edit.Path] = strings.TrimPrefix(edit.New.ID, "=")
	}
	id := fmt.Sprint("tree-", len(l.trees))
	l.trees[id] = grafted
	return id, nil
}

func (l *fakeLab) ChangedLines(_, _ string, edit git.Edit) (changed []int, _ error) {
	old := strings.Split(strings.TrimPrefix(edit.Old.ID, "="), "\n")
	for i, line := range strings.Split(strings.TrimPrefix(edit.New.ID, "="), "\n") {
		if !slices.Contains(old, line) {
			changed = append(changed, i+1)
		}
	}
	return changed, nil
}

func (l *fakeLab) WriteDiff(w io.Writer, from, to string) error {
	_, err := fmt.Fprint(w, l.trees[from], l.trees[to])
	return err
}

func (l *fakeLab) TreeOf(commit string) (string, error) { return commit, nil }

func (l *fakeLab) Compare(context.Context, compare.Request) (compare.Outcome, error) {
	l.asked = append(l.asked, "compare")
	return l.outcome, nil
}
func (l *fakeLab) RunScript(context.Context, lab.Script) (lab.ScriptResult, error) {
	l.asked = append(l.asked, "script")
	return lab.ScriptResult{}, nil
}

func (l *fakeLab) Find(context.Context, *lab.Finder, string) (goal.Sites, error) {
	l.asked = append(l.asked, "find")
	return goal.Sites{}, nil
}
