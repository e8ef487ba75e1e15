package prompt

import (
	"fmt"
	"slices"
)

// Classify asks how wide a target's cleanup should be, and whether it fits one
// commit. Its Parse method reads the answer.
type Classify struct {
	Target     Target
	Taste      string
	Candidates []Candidate
}

// Candidate is a set of files that the work could cover.
type Candidate struct {
	// Kind is "seed", "local-cluster" or "cross-cluster".
	Kind        string   `json:"kind"`
	Files       []string `json:"files"`
	Directories []string `json:"cluster_labels"`
	Evidence    []string `json:"evidence_lines"`
	Tests       []string `json:"validation_surfaces"`
}

func (p Classify) String() string { return render("classify", p) }

// Parse gives the chosen candidate, which is the first if the agent names
// none, and the decision: "cohesive-cleanup" or "needs-plan".
func (p Classify) Parse(answer string) (selection, decision Verdict, err error) {
	if decision, err = lastVerdict(answer, "decision", false, "cohesive-cleanup", "needs-plan"); err != nil {
		return selection, decision, err
	}
	selection, err = lastVerdict(answer, "selected-candidate", false, "seed", "local-cluster", "cross-cluster")
	switch {
	case err != nil || len(p.Candidates) < 2:
		return Verdict{Word: "seed"}, decision, nil
	case !slices.ContainsFunc(p.Candidates, func(c Candidate) bool { return c.Kind == selection.Word }):
		return selection, decision, fmt.Errorf("the answer selects %s, which was not offered", selection.Word)
	}
	return selection, decision, nil
}
