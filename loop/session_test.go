package loop

import (
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

func TestTheSandboxRefusesWhatItCannotConfine(t *testing.T) {
	r := testenv.New(t)
	_, err := Run(t.Context(), Config{Dir: r.Dir, Env: r.Env, Store: r.Store(), Sandbox: true, ValidationCommand: "true", Agent: testenv.Scripted{Repo: r, Script: "touch $STUB/ran"}})
	if err == nil || !strings.Contains(err.Error(), "cannot confine") || len(r.Glob("../ran")) > 0 {
		t.Errorf("got %v", err)
	}
}
