// Package gate owns the judging of a change. Checks gather facts about a
// candidate through a lab, and one pure function says what those show. It knows nothing of
// journals, branches or commits.
package gate

import (
	"context"
	"io"
	"slices"

	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/compare"
	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/goal"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/policy"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/secret"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/prompt"
)

// checks are in the order in which they run: cheapest first, and each after those whose
// facts it reads.
var checks = []check{
	recordCheck,
	flipFlopCheck,
	diffCheck,
	harmCheck,
	silencingCheck,
	codeCheck,
	validationCheck,
	repairCheck,
	sitesCheck,
	doneCheck,
	partCheck,
	lostTestsCheck,
	coverageCheck,
	oldTestsCheck,
	compareCheck,
	levelCheck,
	reviewCheck,
}

// check is one question about a candidate. It lives in a file of its own.
type check struct {
	// of are the kinds of candidate that it is asked of.
	of []Kind
	// examine finds out, and notes what it found. It may read earlier facts, and is
	// nil if those are enough.
	examine func(context.Context, Candidate, Lab, *Facts) error
	// conclude adds to the verdict what the facts show. It is pure, and is
	// called only once the check has had its turn.
	conclude func(Candidate, *Facts, *Verdict)
}

// Kind is what a candidate is meant to be.
type Kind int

const (
	// Refactoring is an agent's change, or a patch from elsewhere.
	Refactoring Kind = iota
	// Phase carries out a part of a migration.
	Phase
	// Record holds a migration's files and no code, so it is not validated.
	Record
	// Audit is anyone's change under `check`. It is not validated, and no finding
	// cuts its judging short.
	Audit
	// Revert is a person's decision, which only validation can stand against.
	Revert
)

var (
	landing   = []Kind{Refactoring, Phase}
	validated = []Kind{Refactoring, Phase, Revert}
	anyCode   = []Kind{Refactoring, Phase, Audit}
)

// Terms are what all candidates of a run are held to.
type Terms struct {
	Policy policy.Policy
	// Command is the validation command, or "" if there is none to run.
	Command string
	// Detected says that the driver chose it.
	Detected bool
	// DoubtsRed has the base validated again before a change is blamed for red tests.
	DoubtsRed bool
	Baseline  *Baseline
	Secrets   secret.Set
	// Subdir is where in the tree the project is: "", or a path with a final slash.
	Subdir string
	// MigrationsDir, in the project, is off limits except to a migration's own work.
	MigrationsDir string
	Taste         string
	// Finder is nil unless the work has sites to count.
	Finder *lab.Finder
	Past   Past
}

// Candidate is a change to be judged.
type Candidate struct {
	Terms
	Kind Kind
	// Edits lead from the commit Base to Tree.
	Base, Tree string
	Edits      []git.Edit
	// Migration is the directory, in the project, of a Phase's or a Record's.
	Migration string
	// PhaseFile is the document, in Migration, of a Phase.
	PhaseFile string
	// Approved is what a person has allowed a Phase to change.
	Approved []string
	// About and Rationale are what a reviewer is told.
	About     prompt.Target
	Rationale string
	// Earlier is the verdict on an earlier form of the same change, or nil.
	Earlier *Verdict
	// AfterOutage says that its base has been red, and may have recovered at any moment.
	AfterOutage bool
}

// Trees reads and makes trees without touching any checkout.
type Trees interface {
	Blobs(names []string, limit int) (map[string]string, error)
	Search(tree, word string) ([]string, error)
	ChangedLines(from, to string, edit git.Edit) ([]int, error)
	WriteDiff(w io.Writer, from, to string) error
	TreeOf(commit string) (string, error)
	Store(content string) (git.Entry, error)
	Graft(tree string, edits []git.Edit) (string, error)
}

// Lab runs the experiments that checks ask for.
type Lab interface {
	Trees
	Validate(context.Context, lab.Experiment) (lab.Result, error)
	RunScript(context.Context, lab.Script) (lab.ScriptResult, error)
	Find(ctx context.Context, finder *lab.Finder, tree string) (goal.Sites, error)
	Compare(context.Context, compare.Request) (compare.Outcome, error)
	Review(context.Context, lab.Question) (answer string, remarks call.Remarks, err error)
}

// Facts are what the checks have found. A nil field is not known.
type Facts struct {
	objection  string
	diff       *diffFacts
	harm       *harmFacts
	code       *source.Change
	validation *lab.Result
	flakes     *evidence.Flakes
	outage     *reject.Reason
	repairs    []git.Edit
	silenced   []guard.Finding
	sites      *sitesFacts
	done       *doneFacts
	leftOut    []guard.Finding
	list       *listFacts
	scope      *compare.Scope
	comparison *compare.Outcome
	coverage   *coverageFacts
	oldTests   *oldTestsFacts
	review     *reviewFacts
	// examined counts the checks that have had their turn.
	examined int
}

// Judge takes a candidate through the checks, and stops at the first that
// refuses it. An error is the lab's.
func Judge(ctx context.Context, c Candidate, l Lab) (Verdict, error) {
	var facts Facts
	l = c.Baseline.lab(l)
	for _, check := range checks {
		if v := decide(c, &facts); c.Kind != Audit && (v.Refusal != nil || v.Repairs != nil) {
			break
		}
		if facts.examined++; check.examine == nil || !slices.Contains(check.of, c.Kind) {
			continue
		}
		if err := check.examine(ctx, c, l, &facts); err != nil {
			return Verdict{}, err
		}
	}
	return decide(c, &facts), nil
}

// decide says what the facts so far show.
func decide(c Candidate, facts *Facts) Verdict {
	var v Verdict
	for _, check := range checks[:facts.examined] {
		if slices.Contains(check.of, c.Kind) {
			check.conclude(c, facts, &v)
		}
	}
	return v
}
