package gate

import (
	"cmp"
	"strings"

	"continuous-refactoring/internal/evidence"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/text"
)

// Verdict is the gate's answer.
type Verdict struct {
	// Refusal is the first reason against the change, or nil if it may land.
	Refusal *reject.Reason
	// Outage, if not nil, is how validation fails without the change too, so that
	// the refusal says nothing of the change.
	Outage *reject.Reason
	// Findings are all the rules that it breaks, with their places.
	Findings []guard.Finding
	Evidence evidence.Evidence
	// Repairs, if not nil, must be made to the change, which is then judged anew.
	Repairs []git.Edit

	// reviewed is the change as a second agent approved it.
	reviewed []git.Edit
}

func (v *Verdict) refuse(reason *reject.Reason) { v.Refusal = cmp.Or(v.Refusal, reason) }

// find refuses the change if there are findings. output is that of the run which
// led to them.
func (v *Verdict) find(findings []guard.Finding, output string) {
	if len(findings) == 0 {
		return
	}
	var lines []string
	for _, finding := range findings {
		lines = append(lines, text.Line(finding.String()))
	}
	if len(lines) > 1 {
		output = strings.TrimSpace(output + "\n" + text.Some(lines, 15, "\n"))
	}
	v.Findings = append(v.Findings, findings...)
	v.refuse(&reject.Reason{Stage: reject.Gate, Kind: reject.Refused, Summary: text.Some(lines, 1, "; "), Output: output})
}
