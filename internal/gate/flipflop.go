package gate

import (
	"context"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/reject"
)

// Past keeps a refactoring from undoing an earlier one, or from repeating one
// that a person undid.
type Past interface {
	// Objection gives "" if it has none.
	Objection([]git.Edit) (string, error)
}

var flipFlopCheck = check{
	of: []Kind{Refactoring},
	examine: func(_ context.Context, c Candidate, _ Lab, f *Facts) (err error) {
		if c.Past != nil {
			f.objection, err = c.Past.Objection(c.Edits)
		}
		return err
	},
	conclude: func(_ Candidate, f *Facts, v *Verdict) {
		if f.objection != "" {
			v.refuse(&reject.Reason{Stage: reject.Gate, Kind: reject.FlipFlop, Summary: "flip-flop: " + f.objection})
		}
	},
}
