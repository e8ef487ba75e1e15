package migration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Step is a place in the planning graph: a step to run, or one of its ends.
type Step string

// The steps of planning.
const (
	Approaches  Step = "approaches"
	PickBest    Step = "pick-best"
	Expand      Step = "expand"
	Review      Step = "review"
	Revise      Step = "revise"
	Review2     Step = "review-2"
	FinalReview Step = "final-review"

	endReady      Step = "terminal-ready"
	endNeedsHuman Step = "terminal-ready-awaiting-human"
	endSkipped    Step = "terminal-skipped"
)

// Terminal reports whether planning is over.
func (s Step) Terminal() bool { return strings.HasPrefix(string(s), "terminal-") }

// Outcome is how a step ended.
type Outcome string

// Reviews end in Clear or Findings, the final review in one of the last three,
// and the other steps in Completed.
const (
	Completed         Outcome = "completed"
	Clear             Outcome = "clear"
	Findings          Outcome = "findings"
	ApproveAuto       Outcome = "approve-auto"
	ApproveNeedsHuman Outcome = "approve-needs-human"
	Reject            Outcome = "reject"
)

var graph = map[Step]map[Outcome]Step{
	Approaches:  {Completed: PickBest},
	PickBest:    {Completed: Expand},
	Expand:      {Completed: Review},
	Review:      {Clear: FinalReview, Findings: Revise},
	Revise:      {Completed: Review2},
	Review2:     {Clear: FinalReview},
	FinalReview: {ApproveAuto: endReady, ApproveNeedsHuman: endNeedsHuman, Reject: endSkipped},
}

// position is what a walk of the graph has come to.
type position struct {
	next     Step
	findings string
	decision Outcome
}

func (p position) after(done completedStep) (position, error) {
	if done.Name != p.next {
		return p, problemf("Planning step '%s' is out of order; expected '%s'", done.Name, p.next)
	}
	next, ok := graph[done.Name][done.Outcome]
	if !ok {
		return p, problemf("Planning step '%s' cannot end in '%s'", done.Name, done.Outcome)
	}
	if p.next = next; done.Outcome == Findings {
		p.findings = done.Outputs.Stdout
	}
	if next.Terminal() {
		p.decision = done.Outcome
	}
	return p, nil
}

// acceptsAnchor reports whether there is a plan to send back to Revise.
func (p position) acceptsAnchor() bool {
	return slices.Contains([]Step{Review, Review2, FinalReview, endReady, endNeedsHuman}, p.next)
}

// replay walks the graph along the completed steps. Anchor k sends the walk
// back to Revise after k steps.
func replay(steps []completedStep, anchors []int) (position, error) {
	at := position{next: Approaches}
	for i, step := range steps {
		var err error
		if at, err = at.after(step); err != nil {
			return at, err
		}
		if len(anchors) > 0 && anchors[0] == i+1 {
			if !at.acceptsAnchor() {
				return at, problemf("Planning revision anchor %d falls on '%s', which cannot be revised", anchors[0], at.next)
			}
			at, anchors = position{next: Revise}, anchors[1:]
		}
	}
	if len(anchors) > 0 {
		return at, problemf("Planning revision anchor %d is out of order or out of range", anchors[0])
	}
	return at, nil
}

func (p position) check(s storedState) error {
	mismatch := func(field string, stored, replayed any) error {
		if stored == replayed {
			return nil
		}
		what := "value"
		if field == "next_step" {
			what = "cursor"
		}
		return problem(fmt.Sprintf("Planning state %s '%v' does not match replayed %s '%v'", field, stored, what, replayed))
	}
	stored := s.position()
	return cmp.Or(mismatch("next_step", stored.next, p.next), mismatch("review_findings", stored.findings, p.findings), mismatch("final_decision", stored.decision, p.decision))
}
