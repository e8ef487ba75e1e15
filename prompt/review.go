package prompt

// Review asks a second agent about a change that has passed the tests.
// ParseApproval reads the answer.
type Review struct {
	Target Target
	Taste  string
	// Rationale is the author's reason for the change.
	Rationale, Diff string
}

func (p Review) String() string { return render("review", p) }

// ParseApproval gives "approve" or "reject".
func ParseApproval(answer string) (Verdict, error) {
	verdict, err := lastVerdict(answer, "review", false, "approve", "reject")
	if verdict.Word == "approve" { // "approve if ..." is no approval.
		return lastVerdict(answer, "review", true, "approve", "reject")
	}
	return verdict, err
}
