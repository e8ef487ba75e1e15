package gate

import (
	"context"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/glob"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/text"
)

// RedBaseline reports that validation failed before any work.
type RedBaseline struct{ Summary, Output, Advice string }

func (r *RedBaseline) Error() string {
	message := "the baseline is red: " + r.Summary + ". " + r.Advice
	if r.Output != "" {
		message += " The end of its output:\n" + text.Indent(r.Output, "  | ")
	}
	return message
}

// Baseline is what validation does on the untouched project.
type Baseline struct {
	// litter is what it leaves behind in a project that does not ignore that. An
	// agent that runs the tests leaves the same.
	litter glob.Set
}

// TakeBaseline validates tree, which must be green.
func TakeBaseline(ctx context.Context, t Terms, l Lab, tree string) (Baseline, error) {
	result, err := l.Validate(ctx, lab.Experiment{Purpose: lab.OfBaseline, Tree: tree, CoverageFile: t.Policy.CoverageFile})
	if red := result.Failure; err == nil && red != nil {
		err = &RedBaseline{red.Summary, red.Output, "Mend the tests, or name another command with --validation-command."}
	}
	if err != nil {
		return Baseline{}, err
	}
	return Baseline{litter: litterOf(result.Left, &projectView{trees: l, before: tree})}, nil
}

func litterOf(left []git.Edit, project *projectView) glob.Set {
	var globs []string
	for _, edit := range left {
		if edit.Old != (git.Entry{}) {
			continue
		}
		top := edit.Path
		for dir := path.Dir(top); dir != "."; dir = path.Dir(dir) {
			if _, tracked := project.Before(dir); !tracked {
				top = dir
			}
		}
		// A cache such as __pycache__ appears wherever there is code.
		if name := path.Base(top); top != edit.Path && strings.ContainsAny(name[:1], "._") {
			top = "**/" + name
		}
		if !slices.Contains(globs, top) {
			globs = append(globs, top)
		}
	}
	return glob.Compile(globs...)
}

// Litter gives the edits that are no part of the work, and stay out of its commit.
func (b Baseline) Litter(edits []git.Edit) []git.Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(e git.Edit) bool { return e.Old != git.Entry{} || !b.litter.Covers(e.Path) })
}
