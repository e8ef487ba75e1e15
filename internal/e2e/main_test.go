// Package e2e tests the binary as its users run it: against real git, and stubs
// of codex and claude on PATH.
package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// each runs check for every case, in a repository of its own. A long table
// repeats the same goroutines in every case, so it goes without the race detector.
func each[Case any](t *testing.T, cases map[string]Case, check func(*testenv.Repo, Case)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r := testenv.New(t)
			if len(cases) > 4 {
				r.WithoutRaceDetector()
			}
			check(r, c)
		})
	}
}
