package cli

import (
	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/loop"
)

// reasonLimit is in characters. A reason goes into every later prompt.
const reasonLimit = 4000

func drop(in *invocation) error {
	if text.Line(in.reason) == "" {
		return in.usageError("drop needs --reason TEXT, which later runs learn from")
	} else if text.Truncate(in.reason, reasonLimit) != in.reason {
		return badUsage("--reason is over the limit of %d characters; put lasting preferences in your taste", reasonLimit)
	}
	in.run.Timeout = runTimeout
	w, err := in.checkoutWorkplace()
	if err != nil {
		return err
	}
	if err := in.chooseValidation(w); err != nil {
		return err
	}
	return in.recorded(w, func(c loop.Config) (loop.Result, error) { return loop.Drop(in.ctx, c, in.reason, in.operands...) })
}

func stop(in *invocation) error {
	w, err := in.checkoutWorkplace()
	if err != nil {
		return err
	}
	runID, err := attempt.AskToStop(w.checkout)
	if err == nil {
		in.say(in.Stdout, "Run %s will finish what is under way, and then end.", runID)
	}
	return err
}
