package agent

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/scratch"
)

type opencode struct{}

// opencodeReader is the agent that opencodeSettings defines for read-only calls.
// The built-in "plan" has a shell.
const opencodeReader = "continuous-refactoring-reader"

// Without a title, opencode pays a model for one and does not report it.
func (opencode) batchArgs(call Call, extra []string) []string {
	args := []string{"opencode", "run", "--format", "json", "--title", "continuous-refactoring", "--model", call.Model}
	if flagIndex(extra, "--variant") < 0 {
		args = append(args, "--variant", string(call.Effort))
	}
	if call.ReadOnly {
		args, extra = append(args, "--agent", opencodeReader), withoutFlag(extra, flagIndex(extra, "--agent"))
	}
	return slices.Concat(args, []string{"--auto"}, extra)
}

// The interactive form has no flag for the effort, and refuses --variant.
func (opencode) interactiveArgs(call Call, extra []string) []string {
	return slices.Concat([]string{"opencode", "--model", call.Model, "--auto"}, withoutFlag(extra, flagIndex(extra, "--variant")), []string{"--prompt=" + call.Prompt})
}

// opencodeHasProvider reports whether there is a login, or a model other than the
// free ones that every opencode lists first.
func (c *CLI) opencodeHasProvider(ctx context.Context) bool {
	var logins map[string]json.RawMessage
	stored, _ := os.ReadFile(filepath.Join(opencodeData.users(proc.Env(c.options.Env)), opencodeData.login))
	if json.Unmarshal(stored, &logins) == nil && len(logins) > 0 {
		return true
	}
	// This command exits during an install, and the lock that it leaves would hold up the next call for a minute.
	locks, err := scratch.New()
	if err != nil {
		return false
	}
	defer locks.Remove()
	listed, err := c.ask(proc.Adjusting(ctx, func(e proc.Env) proc.Env {
		return e.With(opencodeState.variable, locks.Path).With("npm_config_offline", "true")
	}), "models")
	models := strings.Fields(listed)
	return err == nil && len(models) > 0 && !strings.HasPrefix(models[len(models)-1], "opencode/")
}
