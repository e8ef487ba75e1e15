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

// agentRan reports whether the agent ran a git command with one of words in it.
func (s *Snapshot) agentRan(words ...string) bool {
	f, err := os.Open(s.Trace)
	if err != nil {
		return false
	}
	defer f.Close()
	for reader := bufio.NewReader(f); ; {
		line, err := reader.ReadString('\n')
		_, command, _ := strings.Cut(line, "built-in: git ")
		if slices.ContainsFunc(strings.Fields(command), func(w string) bool { return slices.Contains(words, strings.Trim(w, "'")) }) {
			return true
		}
		if err != nil {
			return false
		}
	}
}
