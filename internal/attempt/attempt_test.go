package attempt

import (
	"cmp"
	"testing"
	"time"

	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/step"
	"continuous-refactoring/internal/testenv"
	"continuous-refactoring/internal/validation"
	"continuous-refactoring/prompt"
)

// inPlace gives a worker whose agent is a script, and the events that it sends.
func inPlace(t *testing.T, script string) (*testenv.Repo, *Worker, *[]event.Event) {
	r, events := testenv.New(t), &[]event.Event{}
	checkout, err := git.Open(r.Dir, r.Env)
	run, shellErr := validation.Shell("sh check.sh", r.Env)
	if err := cmp.Or(err, shellErr); err != nil {
		t.Fatal(err)
	}
	sink := event.SinkFunc(func(e event.Event) { *events = append(*events, e) })
	p, err := Open(Options{
		Checkout: checkout, RunID: "run", Artifacts: r.Path("../logs"), Scratch: r.Scratch, Store: r.Store(), Events: sink, Now: time.Now,
		Agent: testenv.Scripted{Repo: r, Script: script}, Meter: call.NewMeter(call.Budget{}, time.Now, sink, func() bool { return false }),
		Terms: gate.Terms{Command: "sh check.sh"}, Validation: lab.Validation{Command: "sh check.sh", Run: run},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return r, p.InPlace(), events
}

func land(t *testing.T, w *Worker, retries Retries) Outcome {
	t.Helper()
	outcome, err := w.Land(t.Context(), step.Try{Action: 1, Retry: 1}.As("refactor", "refactor"), Refactoring{Edit: Edit{Subject: "tidy", Retries: retries}})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestARejectionComesBackSavedAndReported(t *testing.T) {
	r, w, events := inPlace(t, "echo broken >>a.txt")
	for retries, want := range map[Retries]prompt.Decision{{Left: true}: prompt.TryAgain, {AfterConflict: true}: prompt.Abandon} {
		rejection := land(t, w, retries).Rejection
		told := (*events)[len(*events)-1].Detail.(event.Rejection)
		if rejection.Stage != reject.Validation || rejection.Decision != want || told.Patch != rejection.Patch {
			t.Errorf("got %+v, and told %+v", rejection.Reason, told)
		}
		r.File(rejection.Patch).Has("+broken")
		r.File(told.Snapshot).Has("FAIL: a file is broken")
		r.WantClean()
	}
}

func TestAnAgentsOwnFailureKindIsOnlyShown(t *testing.T) {
	_, w, events := inPlace(t, `printf 'BEGIN_CONTINUOUS_REFACTORING_STATUS\ndecision: retry\nfailure_kind: conflict\nEND_CONTINUOUS_REFACTORING_STATUS\n'`)
	rejection := land(t, w, Retries{AfterConflict: true}).Rejection
	if told := (*events)[len(*events)-1].Detail.(event.Rejection); rejection.Decision != prompt.Abandon || told.Kind != "conflict" {
		t.Errorf("got %+v, and told %+v", rejection.Reason, told)
	}
}

func TestATreeThatAHookRewroteGetsItsOwnEvidence(t *testing.T) {
	r, w, _ := inPlace(t, "echo two >>a.txt")
	w.pipeline.Terms.Policy.Unprotect = []string{"check.sh"}
	r.Hook("pre-commit", "echo true >>check.sh; git add check.sh")
	r.Hook("commit-msg", "printf '\\nChange-Id: I1\\n' >>$1")
	r.Out("git rev-parse " + land(t, w, Retries{}).Commit).Is(r.Sh("git rev-parse HEAD"))
	r.Out("git log -1 --format=%B").Has("edited, with leave, in check.sh", "Change-Id: I1").Lacks("untouched")
	r.WantClean()
}

func TestAnInquiryLeavesTheCheckoutAsItWas(t *testing.T) {
	r, w, _ := inPlace(t, "echo meddling >>a.txt; echo answer")
	if answer, rejection, err := w.Inquire(t.Context(), step.Try{}.As("classify", "classify"), "?"); answer != "answer\n" || rejection != nil || err != nil {
		t.Errorf("got %q, %v, %v", answer, rejection, err)
	}
	r.Patches().Has("+meddling")
	r.WantClean()
}
