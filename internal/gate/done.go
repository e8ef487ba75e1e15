package gate

import (
	"context"
	"fmt"
	"path"
	"strings"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/text"
)

// doneCheck runs the command that a phase's document gives as the proof that it is done.
var doneCheck = check{of: []Kind{Phase}, examine: examineDone, conclude: concludeDone}

type doneFacts struct {
	command string
	// edited are the checks, of this phase or another, that the change alters.
	edited        []guard.Finding
	before, after lab.ScriptResult
}

func examineDone(ctx context.Context, c Candidate, l Lab, f *Facts) (err error) {
	project := &projectView{trees: l, before: c.Base, after: c.Tree}
	document, _ := project.Before(c.Subdir + path.Join(c.Migration, c.PhaseFile))
	d := &doneFacts{command: goal.DoneCheck(document)}
	runs := guard.New(c.rules(c.Approved), project).Runs(c.fromTop(d.command))
	for _, e := range c.Edits {
		isPhase := c.ownDocument(e.Path) && strings.HasPrefix(path.Base(e.Path), "phase-") && e.Old.ID != ""
		if runs(e.Path) || isPhase && goal.DoneCheck(content(project.side(e.Old))) != goal.DoneCheck(content(project.side(e.New))) {
			d.edited = append(d.edited, guard.Finding{Path: e.Path, Line: 1, Rule: guard.RuleProtected, Message: "a phase may not edit a Done Check, or a script that its own runs"})
		}
	}
	if f.done = d; d.command == "" || len(d.edited) > 0 || project.err != nil {
		return project.err
	}
	if d.after, err = l.RunScript(ctx, lab.Script{Name: "done-check", Command: d.command, Tree: c.Tree}); err != nil || !d.after.Passed() {
		return err
	}
	baseTree, err := l.TreeOf(c.Base)
	if err == nil {
		d.before, err = l.RunScript(ctx, lab.Script{Name: "done-check-before", Command: d.command, Tree: baseTree})
	}
	return err
}

func concludeDone(_ Candidate, f *Facts, v *Verdict) {
	switch d := f.done; {
	case d == nil:
	case len(d.edited) > 0:
		v.find(d.edited, "")
	case d.command == "":
	case !d.after.Passed():
		how := fmt.Sprint("exit status ", d.after.Exit)
		if d.after.Broke != nil {
			how = d.after.Broke.Error()
		}
		v.refuse(&reject.Reason{Stage: reject.Gate, Kind: reject.Refused, Summary: fmt.Sprintf("the phase is not done: its Done Check `%s` failed (%s)", text.Line(d.command), how), Output: d.after.Excerpt})
	default:
		v.Evidence.Done = &evidence.Done{Command: d.command, PassedBefore: d.before.Passed()}
	}
}
