package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// Checkout is the user's own, as a worker with another sees it.
type Checkout struct {
	Root string
	// Files are the project's tracked ones, from the top of the tree.
	Files []string
	// Named says that the validation command spells out Root.
	Named bool
}

// CheckTestsRunHere gives an error if validation is proved to test the user's
// checkout and not the worker's, and a warning if it only seems to.
func CheckTestsRunHere(ctx context.Context, t Terms, l Lab, tree string, users Checkout) (warning string, err error) {
	proved := func(how string) error {
		return fmt.Errorf("validation tests your own checkout, %s, and not the worker's, so every change would look green: %s. "+
			"Use paths from the project's directory, and leave out any --worktree-setup that links to your installed packages, or have it install them", users.Root, how)
	}
	project := &projectView{trees: l, before: tree}
	if ran := slices.DeleteFunc(slices.Clone(t.Baseline.foreign), func(path string) bool { return path != "." && !project.has(path) }); len(ran) > 0 {
		return "", proved("it ran " + text.Line(text.Some(ran, 3, ", ")) + " there")
	}
	code := slices.DeleteFunc(slices.Clone(users.Files), func(path string) bool {
		return !guard.IsSource(path) || guard.IsTestByName(path) || strings.Contains(t.Command, strings.TrimPrefix(path, t.Subdir)) && !strings.Contains(t.Command, users.Root+"/"+path)
	})
	// Where the probes saw no test, only a run on broken code can tell. A stray
	// script does not make a Python project.
	python := slices.DeleteFunc(slices.Clone(code), func(path string) bool { return source.LanguageOf(path) != source.Python })
	isPython := len(python) > 0 && (20*len(python) >= len(users.Files) || strings.Contains(t.Command, "py"))
	if t.Baseline.listed || len(code) == 0 || !users.Named && !isPython {
		return "", nil
	}
	if green, err := passesBroken(ctx, t.Baseline.lab(l), tree, code); err != nil || !green {
		return "", err
	} else if users.Named {
		return "", proved("the command names it, and passes with all the worker's code broken")
	}
	return fmt.Sprintf("validation passes in a worker's checkout even with its code broken. If that is an editable install of %s, "+
		"every change will look green; install into each checkout with --worktree-setup", users.Root), nil
}

func passesBroken(ctx context.Context, l Lab, tree string, paths []string) (bool, error) {
	canary, err := l.Store("broken on purpose, to see that the tests notice (\n")
	var edits []git.Edit
	for _, path := range paths {
		edits = append(edits, git.Edit{Path: path, New: canary})
	}
	broken, graftErr := l.Graft(tree, edits)
	if err := cmp.Or(err, graftErr); err != nil {
		return false, err
	}
	result, err := l.Validate(ctx, lab.Experiment{Purpose: lab.OfBaseline, Tree: broken})
	return result.Failure == nil, err
}
