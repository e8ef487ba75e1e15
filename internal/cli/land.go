package cli

import (
	"cmp"

	"continuous-refactoring/loop"
)

func land(in *invocation) error {
	in.run.Timeout = cmp.Or(in.run.Timeout, runTimeout)
	w, err := in.checkoutWorkplace()
	if err != nil {
		return err
	}
	for _, step := range []func(*workplace) error{in.chooseMigrations, in.readPrompts, in.chooseValidation, in.chooseGate} {
		if err := step(w); err != nil {
			return err
		}
	}
	return in.recorded(w, func(c loop.Config) (loop.Result, error) { return loop.Land(in.ctx, c, in.operands...) })
}
