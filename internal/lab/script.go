package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/scratch"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/internal/validation"
)

// Script is a shell command that tells something of a tree.
type Script struct {
	// Name names its logs.
	Name, Command, Tree string
}

// ScriptResult is what it did.
type ScriptResult struct {
	goal.Output
	// Broke is why it has no exit code, or nil.
	Broke error
	// Excerpt is the end of its output, fit to be shown.
	Excerpt string
	dir     string
	left    []git.Edit
}

// Passed reports whether it exited with 0.
func (r ScriptResult) Passed() bool { return r.Broke == nil && r.Exit == 0 }

// RunScript runs one with the tree on disk and in git's index, or `git grep` would miss a new file.
func (l *Lab) RunScript(ctx context.Context, s Script) (result ScriptResult, err error) {
	temp, err := scratch.New()
	if err != nil {
		return result, err
	}
	defer temp.Remove()
	if err := l.WriteIndex(s.Tree, temp.Join("index")); err != nil {
		return result, err
	}
	left, err := l.Site.Visit(s.Tree, func(place git.Place) (err error) {
		env := proc.Env(l.Validation.Env).With("GIT_INDEX_FILE", temp.Join("index"))
		ran, err := l.Caller.Steps.Run(ctx, step.Step{Dir: l.Try.Logs, Name: s.Name, Timeout: l.Validation.Timeout, AlsoWrites: []string{temp.Path}},
			func(ctx context.Context, stdout, stderr io.Writer) error {
				dir := filepath.Join(place.Root, l.Subdir)
				if prepare := l.Validation.Prepare; prepare != nil {
					if result.Broke = prepare(ctx, dir, stdout, stderr); result.Broke != nil {
						return result.Broke
					}
				}
				result = runScript(ctx, s.Command, dir, env, stdout, stderr)
				return result.Broke
			})
		if result.Excerpt = ran.Output; ran.TimedOut {
			result.Broke = fmt.Errorf("it timed out after %s; --validation-timeout sets that limit", l.Validation.Timeout)
		}
		return err
	})
	result.left = left
	return result, err
}

func runScript(ctx context.Context, command, dir string, env []string, stdout, stderr io.Writer) ScriptResult {
	var out, complaints capped
	run, err := validation.Shell(command, env)
	if err == nil {
		err = run(ctx, dir, io.MultiWriter(&out, stdout), io.MultiWriter(&complaints, stderr))
	}
	result := ScriptResult{Output: goal.Output{Stdout: out.String(), Stderr: complaints.String()}, dir: dir}
	var exit *proc.ExitError
	switch {
	case out.full || complaints.full:
		result.Broke = fmt.Errorf("it printed more than the limit of %s", disk.Size(goal.OutputLimit))
	case errors.As(err, &exit) && exit.Code > 0 && ctx.Err() == nil:
		result.Exit = exit.Code
	default:
		result.Broke = err
	}
	return result
}

// capped keeps what is written, up to the limit.
type capped struct {
	strings.Builder
	full bool
}

func (c *capped) Write(p []byte) (int, error) {
	if c.full = c.full || c.Len()+len(p) > goal.OutputLimit; !c.full {
		c.Builder.Write(p)
	}
	return len(p), nil
}

// Finder is the command that prints a goal's sites. It remembers the latest trees, since
// each one that lands is the base of the next.
type Finder struct {
	Command string

	mu     sync.Mutex
	recent []foundIn
}

type foundIn struct {
	tree  string
	sites goal.Sites
}

// Known gives the sites of a tree that was looked at lately.
func (f *Finder) Known(tree string) (goal.Sites, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := slices.IndexFunc(f.recent, func(r foundIn) bool { return r.tree == tree })
	if i < 0 {
		return goal.Sites{}, false
	}
	found := f.recent[i]
	f.recent = append(slices.Delete(f.recent, i, i+1), found)
	return found.sites, true
}

func (f *Finder) remember(tree string, sites goal.Sites) {
	const remembered = 32
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recent = append(f.recent[max(0, len(f.recent)-remembered+1):], foundIn{tree, sites})
}

// FinderError is a finder that gave no answer.
type FinderError struct {
	Command string
	Cause   error
	Output  string
}

// Summary leaves the output out.
func (e *FinderError) Summary() string {
	return fmt.Sprintf("the finder `%s` failed: %v", text.Line(e.Command), e.Cause)
}

func (e *FinderError) Error() string {
	return strings.TrimSpace(e.Summary() + "; mend --find\n" + text.Indent(text.LastLines(e.Output, 10), "  | "))
}

func (f *Finder) read(result ScriptResult, tracked func(string) bool) (sites goal.Sites, err error) {
	// What it mends would be missing from its count, and then be taken back.
	if i := slices.IndexFunc(result.left, func(e git.Edit) bool { return e.Old != git.Entry{} }); i >= 0 {
		err = fmt.Errorf("it edits %s; have it only report, as ruff does with --no-fix", text.Line(result.left[i].Path))
	} else if err = result.Broke; err == nil {
		sites, err = goal.Read(result.Output, result.dir, tracked)
	}
	if err != nil {
		return sites, &FinderError{f.Command, err, result.Excerpt}
	}
	return sites, nil
}

// Find gives the sites of a tree. If the finder fails, the error is a *FinderError.
func (l *Lab) Find(ctx context.Context, f *Finder, tree string) (goal.Sites, error) {
	if sites, known := f.Known(tree); known {
		return sites, nil
	}
	files, err := l.Files(tree)
	if err != nil {
		return goal.Sites{}, err
	}
	result, err := l.RunScript(ctx, Script{Name: "find-" + git.Short(tree), Command: f.Command, Tree: tree})
	if err != nil {
		return goal.Sites{}, err
	}
	tracked := map[string]bool{}
	for _, file := range files {
		tracked[file.Path] = true
	}
	sites, err := f.read(result, func(name string) bool { return tracked[l.Subdir+name] })
	if err == nil {
		f.remember(tree, sites)
	}
	return sites, err
}
