// Package policy declares the settings of the gate, once for all who read them.
package policy

import "continuous-refactoring/agent"

// Policy tunes what a change must pass besides validation. Its paths and globs
// are relative to the project's directory. It is released as loop.Gate.
type Policy struct {
	// Protect adds to the files that no change may touch, and Unprotect lifts
	// that. Tests adds to what counts as test material.
	Protect, Unprotect, Tests []string
	// TestEdits is "checked" (if empty too), "forbid" or "allow".
	TestEdits    string
	MaxDiffLines int
	// TestReport is a glob for the JUnit XML files that validation writes.
	TestReport string
	// KnownFailures lets the tests that fail on the untouched project go on failing.
	KnownFailures bool
	// FlakyRetries is how often a red validation is run again.
	FlakyRetries int
	// Compare is "report" or "refuse" to call the old code and the new side by side. It is
	// off if empty.
	Compare string
	// MinEvidence, if not empty, is "tested" or "compared".
	MinEvidence string
	// CoverageFile is a report that validation writes. MinCoverage is the
	// percentage of changed executable lines that it must show as run.
	CoverageFile string
	MinCoverage  float64
	// Reviewer, if not nil, must approve each change.
	Reviewer    agent.Agent
	ReviewModel string
}

// The values of TestEdits besides the usual one.
const (
	ForbidTestEdits = "forbid"
	AllowTestEdits  = "allow"
)

// The values of Compare that switch it on.
const (
	ReportDifferences = "report"
	RefuseDifferences = "refuse"
)

// Compares reports whether the old code and the new are called side by side.
func (p Policy) Compares() bool {
	return p.Compare == ReportDifferences || p.Compare == RefuseDifferences
}
