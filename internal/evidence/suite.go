package evidence

import (
	"fmt"

	"continuous-refactoring/internal/text"
)

// KnownFailures are the tests that failed before the run, and were allowed to.
type KnownFailures struct {
	// Failing are those that still do, of so many Before.
	Failing []string
	Before  int
	// ByReport says that no probe got into the runner, so that its exit code was passed over.
	ByReport bool
}

func (k *KnownFailures) line() string {
	if k == nil {
		return ""
	} else if len(k.Failing) == 0 {
		return fmt.Sprintf("Of %s, none fails now.", text.Count(k.Before, "known failure"))
	}
	line := fmt.Sprintf("It passes apart from %s: %s.", text.Count(len(k.Failing), "known failure"), text.Some(k.Failing, 5, ", "))
	if k.ByReport {
		line += " If a script runs the tests, its later steps may not have run."
	}
	return line
}

// Flakes are the red runs that came before the green one, on the same tree.
type Flakes struct {
	Reds int
	// Tests are those that failed in them, as far as that is known.
	Tests []string
	// Crowded says that another worker's agent was at work meanwhile.
	Crowded bool
	// Watched says that the green run was the one in which no probe watched the code.
	Watched bool
}

// Line tells it.
func (f *Flakes) Line() string {
	if f == nil {
		return ""
	}
	line := "Flaky: it passed only after " + text.Count(f.Reds, "red run")
	if f.Crowded {
		line += ", beside other agents"
	}
	if f.Watched {
		line += ", in which the probes watched the code"
	}
	if len(f.Tests) == 0 {
		return line + "; no test is known to have failed."
	}
	return line + "; these flaked: " + text.Some(f.Tests, 10, ", ") + "."
}
