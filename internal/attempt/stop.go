package attempt

import (
	"fmt"
	"os"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
)

// AskToStop asks the run that holds a checkout to start nothing new, and gives its id.
func AskToStop(c *git.Checkout) (runID string, err error) {
	var run runRecord
	if !disk.Held(c.Private(lockFile)) {
		return "", fmt.Errorf("no run is going on in %s", c.Root)
	} else if !disk.Exists(c.Private(runFile)) {
		return "", fmt.Errorf("the run in %s is just starting or ending; try again", c.Root)
	} else if err := readVersioned(c.Private(runFile), runVersion, &run); err != nil {
		return "", err
	}
	return run.RunID, os.WriteFile(c.Private(stopFile), []byte(run.RunID), 0o600)
}

// StopAsked reports whether that was done for this run.
func StopAsked(c *git.Checkout, runID string) bool {
	asked, _ := os.ReadFile(c.Private(stopFile))
	return string(asked) == runID
}
