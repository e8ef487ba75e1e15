package cli

import (
	"errors"
	"slices"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/loop"
)

// detailedCodes are the exit codes that --detailed-exit-codes gives. Errors and
// signals keep their usual ones.
var detailedCodes = map[loop.Outcome]int{
	loop.Committed: 0, loop.Nothing: 3, loop.Rejected: 4, loop.BaselineFailed: 5, loop.AgentUnavailable: 6, loop.NeedsHuman: 7,
}

// conclude gives scripts the result of a command that lands changes, however it
// ended, and its exit code.
func (in *invocation) conclude(err error, code int) int {
	if in.command == nil || !in.command.lands || in.outcome == "" && err == nil {
		return code
	}
	outcome, problem := in.outcome, ""
	if err != nil {
		problem = text.Printable(err.Error())
	}
	switch missing := (*agent.Failure)(nil); {
	case outcome != "":
	case code > 128:
		outcome = loop.Interrupted
	case errors.As(err, &missing):
		outcome = loop.AgentUnavailable
	default:
		outcome = loop.Failed
	}
	// A command line that does not parse has set no flag.
	if in.json || code == 2 && slices.Contains(in.Args, "--json") {
		in.printJSON(in.totals.Result(string(outcome), problem))
	}
	if detailed, has := detailedCodes[outcome]; has && in.detailedExitCodes {
		return detailed
	}
	return code
}
