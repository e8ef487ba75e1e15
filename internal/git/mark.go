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

// byAnyAgent reports whether an address is a mark, of whichever attempt.
func byAnyAgent(email string) bool {
	return strings.HasPrefix(email, "agent-") && strings.HasSuffix(email, "@continuous-refactoring.invalid")
}

// HoldsAgentsCommit reports whether a commit that an agent made by itself lies
// after from and up to to.
func (c *Checkout) HoldsAgentsCommit(from, to string) (bool, error) {
	out, err := c.run("log", "--format=%ce", to, "--not", from, "--")
	return slices.ContainsFunc(lines(out), byAnyAgent), err
}

// agentRan reports whether the agent ran one of the git commands, which are
// separated by spaces, with one of words among its arguments if any are given.
func (s *Snapshot) agentRan(commands string, words ...string) bool {
	return s.traced(func(command string, args []string) bool {
		return slices.Contains(strings.Fields(commands), command) &&
			(len(words) == 0 || slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(words, arg) }))
	})
}

// agentWroteSettings reports whether the agent ran a git command that changes them.
func (s *Snapshot) agentWroteSettings() bool {
	setsValue := func(command string, args []string) bool {
		operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
		return command == "config" && len(operands) > 1 && operands[0] != "get" && !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--get") })
	}
	return s.traced(setsValue) || s.agentRan("config", "--unset", "--unset-all", "--remove-section") ||
		s.agentRan("remote", "remove", "rm", "rename", "set-url") || s.agentRan("submodule--helper", "deinit") ||
		s.agentRan("branch", "-d", "-D", "-m", "-M", "--delete", "--move", "--unset-upstream")
}

func (s *Snapshot) traced(match func(command string, args []string) bool) bool {
	f, err := os.Open(s.Trace)
	if err != nil {
		return false
	}
	defer f.Close()
	for reader := bufio.NewReader(f); err == nil; {
		var line string
		line, err = reader.ReadString('\n')
		_, command, _ := strings.Cut(line, "built-in: git ")
		if words := strings.Fields(strings.ReplaceAll(command, "'", "")); len(words) > 0 && match(words[0], words[1:]) {
			return true
		}
	}
	return false
}
