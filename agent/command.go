package agent

import "continuous-refactoring/internal/text"

// answerLimit is how much of the end of a command's output is its answer.
const answerLimit = 1 << 20

// The shell's statuses for a program that it cannot run or cannot find.
const notExecutable, notFound = 126, 127

// tryLater is EX_TEMPFAIL of sysexits.h.
const tryLater = 75

type command struct{ shell []string }

func (c command) batchArgs(Call, []string) []string { return c.shell }

func (command) newTranscript() transcript { return &commandTranscript{text.Tail{Limit: answerLimit}} }

type commandTranscript struct{ text.Tail }

func (*commandTranscript) progress() progress { return progress{} }

func (t *commandTranscript) result(exit *Failure) (Reply, error) {
	reply := Reply{Text: t.String()}
	switch {
	case exit == nil:
		return reply, nil
	case exit.ExitCode == tryLater:
		return reply, explain(exit, Transient, exit.Reason)
	case exit.ExitCode == notExecutable, exit.ExitCode == notFound:
		return reply, explain(exit, Unavailable, exit.Reason+" — check --agent-command")
	}
	return reply, exit
}
