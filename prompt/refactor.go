package prompt

// Refactor asks for one cleanup. ParseStatus reads the answer.
type Refactor struct {
	Target Target
	Taste  string
	Gate   Gate
	// Findings are a linter's, Leads the driver's own, and Outcomes those of
	// earlier tries at these files.
	Findings, Leads, Outcomes []string
	// Lessons are changes that people reverted, with their reasons.
	Lessons []string
	// Finder is the command whose sites the Findings are, or "".
	Finder string
	// Try counts from 1.
	Try int
	// Instructions and RetryInstructions replace the built-in ones if not empty.
	Instructions, RetryInstructions string
	// Retry is nil on the first try.
	Retry *Retry
}

func (p Refactor) String() string { return render("refactor", p) }

// Decision is what should become of a try.
type Decision string

// The decisions of a status block.
const (
	Commit   Decision = "commit"
	TryAgain Decision = "retry"
	Abandon  Decision = "abandon"
	Blocked  Decision = "blocked"
)

// Status is an editing agent's own account of its try. Any field may be empty.
type Status struct {
	Decision Decision
	// Recommendation is "same-target", "new-target", "none" or "human-review".
	Recommendation                                string
	Phase, FailureKind, Summary, Rationale, Focus string
}
