package cli

import (
	"cmp"
	"errors"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/loop"
	"continuous-refactoring/planning"
)

func newMigration(in *invocation) error {
	goal, plan, next := strings.TrimSpace(strings.Join(in.operands, "")), "", "To plan it and carry it out"
	if in.typed("plan") {
		var err error
		if plan, err = disk.ReadText(in.plan, instructionsLimit); err != nil {
			return badUsage("--plan: %w", err)
		} else if strings.TrimSpace(plan) == "" {
			return badUsage("--plan: %s is blank; write the goal and the phases in it", in.plan)
		}
		title, _, _ := strings.Cut(strings.TrimSpace(plan), "\n")
		goal, next = cmp.Or(goal, text.Ellipsize(text.Line(strings.Trim(title, "# \t")), 200)), "To carry it out"
	} else if len(in.operands) == 0 {
		return in.usageError("migration new needs GOAL, or --plan FILE")
	}
	if goal == "" {
		return badUsage("the goal is blank; say what the migration is to achieve")
	}
	if !in.typed("paths") {
		in.run.Targeting.Paths = nil
	}
	commit, err := in.amendWithAgent(loop.Amendment{Verb: "new", Text: goal, Plan: plan})
	if err == nil {
		slug := commit.Subject[strings.LastIndex(commit.Subject, " ")+1:]
		in.say(in.Stdout, "Started %s. %s:\n  %s run --focus-on-live-migrations", slug, next, program)
	}
	return err
}

func refineMigration(in *invocation) (err error) {
	a := loop.Amendment{Verb: "refine", Text: in.message, FromFile: in.typed("file")}
	if a.FromFile == in.typed("message") {
		return in.usageError("migration refine needs either --message or --file")
	}
	if a.FromFile {
		if a.Text, err = disk.ReadText(in.file, instructionsLimit); err != nil {
			return badUsage("--file: %w", err)
		}
	}
	if strings.TrimSpace(a.Text) == "" {
		return badUsage("the feedback is blank; say what is to change")
	}
	in.run.DefaultEffort = agent.High
	commit, err := in.amendWithAgent(a)
	if err == nil {
		in.say(in.Stdout, "Refined %s: %s", commit.Target, commit.Rationale)
	}
	return err
}

func reviewMigration(in *invocation) error {
	if in.approve && (in.typed("with") || in.typed("model")) {
		return in.usageError("--approve calls no agent; leave out --with and --model, or --approve")
	} else if in.approve {
		return in.amendQuietly(loop.Amendment{Verb: "approve"})
	} else if in.agent.Name == "" {
		return in.usageError("migration review needs --approve, or an agent to review with (--with and --model)")
	}
	in.run.DefaultEffort = agent.High
	a := loop.Amendment{Verb: "review", Attended: proc.IsTerminal(in.Stdin) && proc.IsTerminal(in.Stdout) && in.agent.Name != "command"}
	if _, err := in.prepareAmendment(&a, true); err != nil {
		return err
	}
	if a.Attended {
		in.run.Agent = in.run.Agent.(*agent.CLI).Interactive(in.Stdin, in.Stdout, in.Stderr)
	}
	return withAgentsCode(in.amendQuietly(a))
}

// withAgentsCode passes on the exit status of an agent that failed.
func withAgentsCode(err error) error {
	var failure *agent.Failure
	if errors.As(err, &failure) && failure.ExitCode != 0 {
		return &exitError{failure.ExitCode, err}
	}
	return err
}

func wakeMigration(in *invocation) error { return in.amendQuietly(loop.Amendment{Verb: "wake"}) }

func skipMigration(in *invocation) error {
	if in.reason == "" {
		return in.usageError("migration skip needs --reason TEXT, which is kept with the migration")
	}
	return in.amendQuietly(loop.Amendment{Verb: "skip", Text: in.reason})
}

// prepareAmendment completes in.run, and a with the migration's slug.
func (in *invocation) prepareAmendment(a *loop.Amendment, withAgent bool) (*workplace, error) {
	if withAgent {
		if err := cmp.Or(in.checkAgentFlags(), in.checkEfforts()); err != nil {
			return nil, err
		}
	}
	live, err := in.live(2)
	if err != nil {
		return nil, err
	}
	if a.Verb != "new" {
		m, err := in.named()
		if err != nil {
			return nil, err
		}
		a.Slug = m.Slug
	}
	w, err := in.checkoutWorkplace()
	in.run.MigrationsDir = live.Dir
	if !in.given("validation-timeout") {
		in.run.ValidationTimeout = cmp.Or(in.run.Timeout, runTimeout)
	}
	if err != nil || !withAgent {
		return w, err
	}
	taste, err := in.loadTaste(w)
	in.run.Taste = taste.Text
	return w, cmp.Or(err, in.resolvePaths(w), in.chooseAgent(w))
}

// amendWithAgent makes an amendment as a run of its own, and gives its commit.
func (in *invocation) amendWithAgent(a loop.Amendment) (event.Commit, error) {
	w, err := in.prepareAmendment(&a, true)
	if err != nil {
		return event.Commit{}, err
	}
	err = in.recorded(w, func(c loop.Config) (loop.Result, error) { return loop.Amend(in.ctx, c, a) })
	if err != nil || len(in.totals.Commits) == 0 {
		return event.Commit{}, cmp.Or(refusal(err), errors.New("nothing was committed; check that git does not ignore the migration's files"))
	}
	return in.totals.Commits[len(in.totals.Commits)-1], nil
}

// amendQuietly makes an amendment that leaves no artifacts, and shows only what
// a person must know.
func (in *invocation) amendQuietly(a loop.Amendment) error {
	w, err := in.prepareAmendment(&a, false)
	if err == nil {
		err = in.attachStore(w)
	}
	if err != nil {
		return err
	}
	in.run.Events = event.SinkFunc(func(e event.Event) {
		switch e.Name {
		case event.OutputLine:
			in.say(in.Stderr, "%s", e.Message)
		case event.Notice, event.SetAside, event.Waiting:
			in.warn("%s", e.Message)
		case event.Rejected:
			if output := e.Detail.(event.Rejection).Output; output != "" {
				in.say(in.Stderr, "%s", output)
			}
		}
	})
	_, err = loop.Amend(in.ctx, in.run, a)
	return refusal(err)
}

// refusal gives exit code 2 to a request that the migration's state rules out.
func refusal(err error) error {
	if errors.Is(err, planning.ErrNotAllowed) {
		return &exitError{2, err}
	}
	return err
}
