package git

import (
	"bufio"
	"os"
	"slices"
	"strings"
)

// Mark tells what one attempt does to git from what the user does meanwhile.
type Mark string

func (m Mark) action() string { return "continuous-refactoring " + string(m) }
func (m Mark) email() string  { return "agent-" + string(m) + "@continuous-refactoring.invalid" }

// judged is the reflog action of the driver's own commit. It names the tree
// that passed the gate, so that recovery can tell whether the commit may stay.
func (m Mark) judged(tree string) string { return m.action() + " judged " + tree }

// AgentEnv gives the variables that put the mark on an agent's use of git.
// Commands such as `git branch` ignore the reflog action but do record the
// committer, and a deletion leaves no reflog at all, so commands are traced.
func (s *Snapshot) AgentEnv() []string {
	return []string{"GIT_REFLOG_ACTION=" + s.Mark.action(), "GIT_COMMITTER_EMAIL=" + s.Mark.email(), "GIT_TRACE=" + s.Trace}
}

// agentRan reports whether the agent ran one of the git commands, which are
// separated by spaces, with one of words among its arguments if any are given.
func (s *Snapshot) agentRan(commands string, words ...string) bool {
	f, err := os.Open(s.Trace)
	if err != nil {
		return false
	}
	defer f.Close()
	for reader := bufio.NewReader(f); err == nil; {
		var line string
		line, err = reader.ReadString('\n')
		_, command, _ := strings.Cut(line, "built-in: git ")
		args := strings.Fields(strings.ReplaceAll(command, "'", ""))
		if len(args) > 0 && slices.Contains(strings.Fields(commands), args[0]) &&
			(len(words) == 0 || slices.ContainsFunc(args[1:], func(arg string) bool { return slices.Contains(words, arg) })) {
			return true
		}
	}
	return false
}
