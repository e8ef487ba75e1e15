package git

import (
	"bufio"
	"crypto/rand"
	"os"
	"slices"
	"strings"
)

// Mark tells what one attempt does to git from what the user does meanwhile.
type Mark string

// NewMark gives one that no other attempt has.
func NewMark() Mark { return Mark(strings.ToLower(rand.Text()[:12])) }

func (m Mark) action() string { return "continuous-refactoring " + string(m) }
func (m Mark) email() string  { return "agent-" + string(m) + "@continuous-refactoring.invalid" }

// judged is the reflog action of the driver's own commit. It names the tree
// that passed the gate, so that recovery can tell whether the commit may stay.
func (m Mark) judged(tree string) string { return m.action() + " judged " + tree }

// agentTrace knows what one attempt's agent did with git.
type agentTrace struct {
	mark Mark
	// file is where git logs each of the agent's commands.
	file string
}

// moved reports whether a move is the attempt's and did not pass the gate.
func (t *agentTrace) moved(e reflogEntry) bool {
	if strings.HasPrefix(e.Message, t.mark.judged(e.tree)) {
		return false
	}
	return e.Email == t.mark.email() || strings.HasPrefix(e.Message, t.mark.action())
}

// env gives the variables that put the mark on an agent's use of git.
// Commands such as `git branch` ignore the reflog action but do record the
// committer, and a deletion leaves no reflog at all, so commands are traced.
func (t *agentTrace) env() []string {
	return []string{"GIT_REFLOG_ACTION=" + t.mark.action(), "GIT_COMMITTER_EMAIL=" + t.mark.email(), "GIT_TRACE=" + t.file}
}

// byAnyAgent reports whether an address is a mark, of whichever attempt.
func byAnyAgent(email string) bool {
	return strings.HasPrefix(email, "agent-") && strings.HasSuffix(email, "@continuous-refactoring.invalid")
}

// ran reports whether the agent ran one of the git commands, which are
// separated by spaces, with one of words among its arguments if any are given.
func (t *agentTrace) ran(commands string, words ...string) bool {
	return t.any(func(command string, args []string) bool {
		return slices.Contains(strings.Fields(commands), command) &&
			(len(words) == 0 || slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(words, arg) }))
	})
}

// wroteSettings reports whether the agent ran a git command that changes them.
func (t *agentTrace) wroteSettings() bool {
	setsValue := func(command string, args []string) bool {
		operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
		return command == "config" && len(operands) > 1 && operands[0] != "get" && !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--get") })
	}
	return t.any(setsValue) || t.ran("config", "--unset", "--unset-all", "--remove-section") ||
		t.ran("remote", "remove", "rm", "rename", "set-url") || t.ran("submodule--helper", "deinit") ||
		t.ran("branch", "-d", "-D", "-m", "-M", "--delete", "--move", "--unset-upstream")
}

func (t *agentTrace) any(match func(command string, args []string) bool) bool {
	f, err := os.Open(t.file)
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
